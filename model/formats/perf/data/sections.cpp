#include "model/formats/perf/data/sections.h"

#include "model/base/parallel.h"
#include "model/formats/facts.h"
#include "model/formats/perf/event_metrics.h"
#include "model/formats/perf/gaps.h"
#include "model/io/scan.h"
#include "model/profile/section_builder.h"
#include "model/text/units.h"

#include <QDateTime>

#include <linux/perf_event.h>

#include <algorithm>
#include <set>
#include <utility>

namespace capview::perf {
namespace {

using Weight = EventMetrics::Weight;

Weight weightOf(const Event& event) {
    if (event.isByFrequency && !(event.sampleFields & PERF_SAMPLE_PERIOD))
        return Weight::One;
    if (event.type == PERF_TYPE_SOFTWARE && event.config <= PERF_COUNT_SW_TASK_CLOCK)
        return Weight::ProcessorTime;
    if (weightByName(event.name) == Weight::WaitingTime)
        return Weight::WaitingTime;
    return !event.isByFrequency && event.periodOrFrequency == 1 ? Weight::Occurrences : Weight::Period;
}

/// Go starts and switches stacks in ways that its unwind tables do not describe.
bool startsAStack(std::string_view function) {
    constexpr std::string_view kStarts[] = {"runtime.goexit", "runtime.mstart",    "runtime.rt0_go",
                                            "runtime.mcall",  "runtime.morestack", "__start_context"};
    return std::ranges::any_of(kStarts, [&](std::string_view start) { return function.starts_with(start); });
}

class SectionsBuilder {
public:
    SectionsBuilder(const Recording& recording, Profile& profile) : recording_(recording), profile_(profile) {}

    void build(Progress& progress) {
        addMetrics();
        addDumps();
        findCutStacks();
        parallelFor(threads_.size(), [&](std::size_t index) {
            progress.throwIfCancelled();
            fill(profile_.sections[index], *threads_[index]);
        });
        addNotices();
    }

private:
    void addMetrics() {
        const std::deque<Event>& events = recording_.header.events;
        std::vector<Count> samples(events.size());
        std::set<std::int16_t> processors;
        for (const Thread& thread : recording_.threads) {
            for (const Sample& sample : thread.samples) {
                ++samples[sample.event];
                processors.insert(sample.processor);
            }
        }
        for (const std::int16_t processor : processors)
            labels_[processor] =
                processor < 0 ? kNoLabels : profile_.labels.intern({{"cpu", std::to_string(processor)}});

        EventMetrics metrics(profile_);
        std::map<std::string_view, int> uses;
        columns_.resize(events.size());
        for (const Event& event : events) {
            if (samples[event.index] == 0 && (!processors.empty() || event.index > 0))
                continue;
            // An event that is sampled twice must not count twice.
            const int use = ++uses[event.name];
            const std::string name = event.name + (use > 1 ? " #" + std::to_string(use) : "");
            columns_[event.index] = metrics.take(metrics.add(name, weightOf(event)), samples[event.index]);
        }
        metrics.finish();
    }

    void addDumps() {
        std::map<const Process*, std::size_t> order;
        for (Thread& thread : recording_.threads) {
            if (!thread.samples.empty()) {
                threads_.push_back(&thread);
                order.try_emplace(thread.process, order.size());
            }
        }
        std::ranges::stable_sort(threads_, {}, [&](const Thread* thread) { return order[thread->process]; });
        const Process* process = nullptr;
        for (Thread* thread : threads_) {
            if (std::exchange(process, thread->process) != thread->process)
                addDump(*process);
            Section& section = profile_.addSection({}, {});
            describeThread(section, thread->name, std::to_string(thread->id));
            section.running = std::move(thread->running);
        }
    }

    void addDump(const Process& process) {
        const Header& header = recording_.header;
        Dump& dump = profile_.dumps.emplace_back();
        dump.program = process.name;
        dump.title = trimmed(process.name + " " + std::to_string(process.id));
        dump.run = "perf " + std::to_string(threads_.front()->id) + " " +
                   std::to_string(threads_.front()->samples.front().time);
        dump.process = {std::max(process.id, 0), process.parentId, profile_.dumps.size() == 1 ? header.command : ""};
        if (header.savedAt != 0)
            dump.time = QDateTime::fromMSecsSinceEpoch(header.savedAt).toString("yyyy-MM-dd hh:mm:ss").toStdString();
        addFreeFact(dump.facts, "Started by", process.parent ? process.parent->name : "");
        if (profile_.dumps.size() > 1)
            return;
        addFreeFact(dump.facts, "Processor", header.processor);
        addFreeFact(dump.facts, "Kernel", header.kernelRelease);
        addFreeFact(dump.facts, "perf version", header.perfVersion);
    }

    void findCutStacks() {
        isCut_.resize(recording_.frames.size());
        callers_.resize(recording_.frames.size());
        StackId cutOff = Stacks::kEmpty;
        for (StackId stack = 1; stack < recording_.frames.size(); ++stack) {
            auto [caller, location] = recording_.frames[stack];
            const SiteId site = recording_.named[location].sites.front();
            const std::string_view name = profile_.functions.linkerName(profile_.sites[site].function);
            if (location == Modules::kCutOff)
                cutOff = stack;
            else if (isCut_[caller] && startsAStack(name))
                caller = Stacks::kEmpty;
            else if (isCut_[caller] && name.starts_with("runtime.systemstack"))
                caller = cutOff;
            callers_[stack] = caller;
            isCut_[stack] = stack == cutOff || isCut_[caller];
        }
    }

    void fill(Section& section, const Thread& thread) const {
        SectionBuilder builder({.metrics = profile_.metrics.size()});
        IdMap<StackId, SectionBuilder::Call> calls{{Stacks::kEmpty, {}}};
        std::vector<StackId> missing;
        for (const Sample& sample : thread.samples) {
            StackId stack = sample.stack;
            for (; stack != Stacks::kEmpty && !calls.contains(stack); stack = callers_[stack])
                missing.push_back(stack);
            SectionBuilder::Call call = calls[stack];
            for (; !missing.empty(); missing.pop_back()) {
                for (const SiteId site : recording_.named[recording_.frames[missing.back()].location].sites)
                    call = builder.child(call, profile_.sites[site].function, site);
                calls[missing.back()] = call;
            }
            builder.addSample(call.node == kRoot ? builder.child(call, noStack_) : call,
                              {sample.time, labels_.at(sample.processor)});
            const EventMetrics::Columns& columns = columns_[sample.event];
            builder.addCost(columns.cost, sample.period);
            if (columns.count)
                builder.addCost(*columns.count, 1);
        }
        builder.finish(section);
    }

    void addNotices() {
        // A module whose file is gone has cost the names of its calls too, so its share is that of all stacks through
        // it.
        std::vector<const Module*> blamed(recording_.frames.size());
        for (StackId stack = 1; stack < recording_.frames.size(); ++stack) {
            const auto [caller, location] = recording_.frames[stack];
            if (recording_.named[location].lacksName && location != Modules::kNowhere)
                blamed[stack] = recording_.modules.locations()[location].module;
            else if (blamed[caller] && isGone(*blamed[caller]))
                blamed[stack] = blamed[caller];
        }
        double total = 0, cut = 0;
        std::map<const Module*, double> unnamed;
        for (const Thread* thread : threads_) {
            for (const Sample& sample : thread->samples) {
                const double cost = columns_[sample.event].cost == profile_.defaultMetric ? sample.period : 0;
                total += cost;
                cut += isCut_[sample.stack] ? cost : 0;
                if (blamed[sample.stack])
                    unnamed[blamed[sample.stack]] += cost;
            }
        }
        if (shareOf(cut, total) >= kLeastNoticed)
            profile_.notices.add(formatShare(shareOf(cut, total)) + " of the cost is under " +
                                 std::string(kCutOffName) + ", because its outer callers are not known: " + whyCut());
        noticeUnnamed(unnamed, total);
    }

    std::string whyCut() const {
        const auto copiesStacks = [](const Event& event) { return (event.sampleFields & PERF_SAMPLE_STACK_USER) != 0; };
        return std::ranges::any_of(recording_.header.events, copiesStacks)
                   ? "the stack was deeper than the part that was copied, or led through code that cannot be unwound"
                   : "the stack was deeper than the setting kernel.perf_event_max_stack allows";
    }

    static bool isGone(const Module& module) { return module.kind == Module::Kind::File && !module.binary; }

    static std::string_view adviceFor(const Module& module) {
        if (isGone(module))
            return "The file that ran is missing or has been rebuilt; 'perf archive' carries such files to another "
                   "machine";
        if (module.kind == Module::Kind::Jit)
            return "Have the JIT compiler write /tmp/perf-PID.map, as 'node --perf-basic-prof' does";
        if (module.kind >= Module::Kind::Kernel)
            return "Kernel symbols need the same kernel, and kernel.kptr_restrict=0 or root";
        return "Install the debug symbols (a package that ends in -dbgsym, -dbg or -debuginfo), or do not strip the "
               "file";
    }

    void noticeUnnamed(const std::map<const Module*, double>& costs, double total) {
        std::map<std::string_view, std::map<std::string_view, double>> byAdvice;
        for (const auto& [module, cost] : costs)
            if (module->kind != Module::Kind::Vdso && module->kind != Module::Kind::Unknown)
                byAdvice[adviceFor(*module)]
                        [module->kind == Module::Kind::Jit ? "[JIT]" : lastPathPart(module->path)] += cost;
        std::string text;
        for (const auto& [advice, modules] : byAdvice) {
            std::vector<std::pair<std::string_view, double>> largest(modules.begin(), modules.end());
            std::ranges::stable_sort(largest, std::greater(), [](const auto& module) { return module.second; });
            std::string list;
            for (const auto& [name, cost] : largest)
                if (shareOf(cost, total) >= kLeastNoticed)
                    list.append(list.empty() ? "" : ", ").append(name) +=
                        " (" + formatShare(shareOf(cost, total)) + ")";
            if (!list.empty())
                text += (text.empty() ? "no symbols for code in " : ". Nor for code in ") +
                        list.append(". ").append(advice);
        }
        if (!text.empty())
            profile_.notices.add(text);
    }

    const Recording& recording_;
    Profile& profile_;
    const FunctionId noStack_ = profile_.functions.intern({}, kNoStackName);
    std::vector<EventMetrics::Columns> columns_; ///< By event.
    IdMap<std::int16_t, LabelSetId> labels_;     ///< By processor.
    std::vector<Thread*> threads_;               ///< By section.
    std::vector<StackId> callers_;               ///< By stack, without what was unwound beyond its true end.
    std::vector<bool> isCut_;                    ///< By stack.
};

} // namespace

void addSections(const Recording& recording, Profile& profile, Progress& progress) {
    SectionsBuilder(recording, profile).build(progress);
}

} // namespace capview::perf
