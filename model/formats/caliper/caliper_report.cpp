#include "model/formats/caliper/caliper_report.h"

#include "model/io/scan.h"
#include "model/profile/tree_builder.h"
#include "model/text/units.h"

#include <algorithm>
#include <ranges>

namespace capview::caliper {
namespace {

/// The samples of a table's rows or, if they are given as a share, of the whole that they are cut from.
Count impliedTotal(Count samples, double percent) {
    return percent > 0 && percent < 99.995 ? roundedCost(static_cast<double>(samples) * 100 / percent) : samples;
}

Count sumOf(const auto& rows) {
    Count sum = 0;
    for (const auto& row : rows)
        addTo(sum, row.samples);
    return sum;
}

/// A thread's percentages may be of its process, so only a process's total is worked out from them.
Count totalOf(const Listing& listing, bool isThread) {
    for (const auto* rows : {&listing.modules, &listing.functions})
        if (!rows->empty())
            return impliedTotal(sumOf(*rows), isThread ? 0 : rows->back().cumulativePercent);
    if (listing.details.empty())
        return kUnknown;
    double percent = 0;
    for (const Detail& detail : listing.details)
        percent += detail.percent;
    return impliedTotal(sumOf(listing.details), isThread ? 0 : percent);
}

/// Gives each row of the Process Summary to its process, and makes a process of each row that has no report.
void matchProcesses(Report& report) {
    std::vector<Process>& processes = report.processes;
    // With --group-by none there is one set of tables for all the processes.
    if (processes.size() == 1 && processes.front().program.empty() && !report.processSummary.empty()) {
        if (Count& total = processes.front().whole.total; total == kUnknown)
            total = std::max(sumOf(report.processSummary), totalOf(processes.front().whole, false));
        return;
    }
    std::multimap<std::string, std::size_t> byName;
    for (std::size_t index = 0; index < processes.size(); ++index)
        byName.emplace(processes[index].program, index);
    for (const SummaryRow& row : report.processSummary) {
        const std::string program = row.name.substr(0, row.name.rfind(" ("));
        std::string_view last = row.name;
        last = takeLastWord(last);
        const std::string id(contains(row.name, ": ") ? last.substr(0, last.size() - 1) : "");
        const auto [first, end] = byName.equal_range(program);
        const auto match = std::find_if(first, end, [&](const auto& entry) {
            const std::string& known = processes[entry.second].id;
            return id.empty() || known.empty() || known == id;
        });
        Process& process = match != end ? processes[match->second] : processes.emplace_back(Process{program, id});
        if (process.whole.total == kUnknown)
            process.whole.total = row.samples;
    }
}

void completeTotals(Process& process) {
    for (const SummaryRow& row : process.threadSummary)
        if (Count& total = process.threads[row.name].total; total == kUnknown)
            total = row.samples;
    for (auto& [name, thread] : process.threads)
        if (thread.total == kUnknown)
            thread.total = totalOf(thread, true);
    if (process.whole.total == kUnknown)
        process.whole.total = totalOf(process.whole, false);
}

class ProfileBuilder {
public:
    ProfileBuilder(Profile& profile, Report& report) : profile_(profile), report_(report) {}

    void build() {
        matchProcesses(report_);
        std::ranges::for_each(report_.processes, completeTotals);
        chooseShapeAndMetric();
        for (Process& process : report_.processes)
            addProcess(process);
        if (report_.processes.empty())
            profile_.dumps.push_back({.facts = report_.facts});
        for (const auto& [function, lines] : lines_)
            for (const auto& [place, samples] : lines)
                profile_.details[function].buckets.emplace_back(
                    std::string(lastPathPart(place.first)) + ":" + std::to_string(place.second), samples);
    }

private:
    void chooseShapeAndMetric() {
        bool hasGraph = false, hasPaths = false, hasFunctions = false, hasSamples = false;
        const auto survey = [&](const Listing& listing) {
            hasGraph = hasGraph || !listing.entries.empty();
            hasPaths = hasPaths || (!listing.paths.empty() && !report_.isEstimated);
            hasFunctions = hasFunctions || !listing.functions.empty();
            hasSamples = hasSamples || listing.total != kUnknown;
            for (const SummaryRow& row : listing.functions)
                if (!row.file.empty())
                    files_.emplace(row.name, row.file);
        };
        for (const Process& process : report_.processes) {
            survey(process.whole);
            for (const auto& [name, thread] : process.threads)
                survey(thread);
        }
        profile_.shape = hasGraph ? Shape::Graph : hasPaths && !hasFunctions ? Shape::Tree : Shape::Flat;
        // Paths and call graphs hold only percentages, which make fractions of samples.
        const int decimals = profile_.shape == Shape::Flat ? 0 : 2;
        isInPercent_ = !hasSamples && decimals > 0;
        profile_.metrics = {isInPercent_
                                ? Metric{"hits", "percent", decimals}
                                : Metric{report_.metric.empty() ? "samples" : report_.metric, "samples", decimals}};
        // cstack samples the clock on the wall, and the others the processor or one of its events.
        Metric& metric = profile_.metrics.front();
        const bool isOfStacks = profile_.shape != Shape::Flat && !report_.isEstimated;
        const bool isOfEvent = !report_.metric.empty() && report_.metric != "IP samples";
        metric.kind = isOfStacks ? Metric::Kind::Elapsed : isOfEvent ? Metric::Kind::Events : Metric::Kind::Processor;
        metric.method = Metric::Method::Sampled;
    }

    void addProcess(Process& process) {
        Dump& dump = profile_.dumps.emplace_back(Dump{.program = process.program, .facts = report_.facts});
        dump.title = process.id.empty() ? process.program : process.program + " (pid " + process.id + ")";
        dump.process.id = parseInteger(process.id).value_or(0);
        if (report_.processes.size() > 1)
            dump.run = "caliper " + report_.processes.front().id;
        std::ranges::move(process.facts, std::back_inserter(dump.facts));

        // The process's own tables repeat its threads'. Without them, it stands for what the threads leave out.
        const bool isSummary = !process.whole.isEmpty() && !process.threads.empty();
        if (!process.whole.isEmpty() || process.threads.empty())
            addListing(process.whole, isSummary ? "All threads" : "", true).isSummary = isSummary;
        Count rest = std::max<Count>(process.whole.total, 0);
        for (auto& [name, thread] : process.threads) {
            addListing(thread, "Thread " + name, !isSummary);
            rest -= std::clamp<Count>(thread.total, 0, rest);
        }
        if (Listing others{.total = rest}; rest > 0 && !isSummary && !process.threads.empty())
            addListing(others, "Other threads", false);
    }

    Section& addListing(Listing& listing, const std::string& label, bool keepsDetails) {
        if (listing.total == kUnknown)
            listing.total = isInPercent_ && !listing.isEmpty() ? 100 : 0;
        const std::string& title = profile_.dumps.back().title;
        Section& section = profile_.addSection(std::string(trimmed(title + " " + label)), label);
        std::vector<FunctionId> detailed;
        if (profile_.shape == Shape::Tree) {
            section.tree = treeOf(listing);
            for (const Detail& detail : listing.details) {
                const auto [module, name] = splitName(detail.name);
                detailed.push_back(profile_.functions.find(module, name));
            }
        } else {
            detailed = fillGraph(section, listing, files_, report_.isEstimated, profile_);
            if (keepsDetails)
                addPathFacts(listing, label);
        }
        for (std::size_t index = 0; keepsDetails && index < detailed.size(); ++index)
            if (detailed[index] != kNoFunction)
                addDetail(listing.details[index], detailed[index]);
        return section;
    }

    CallTree treeOf(const Listing& listing) {
        TreeBuilder builder;
        const Cost total = shifted(listing.total, profile_.metrics.front().decimals);
        Cost rest = total;
        for (const Path& path : listing.paths) {
            NodeId node = kRoot;
            for (const std::string& frame : std::views::reverse(path.frames)) {
                const auto [module, name] = splitName(frame);
                node = builder.child(node, profile_.functions.intern(module, name));
            }
            const Cost cost = std::clamp<Cost>(roundedCost(static_cast<double>(total) * path.percent / 100), 0, rest);
            builder.addSelf(node, 0, cost);
            rest -= cost;
        }
        if (rest > 0)
            builder.addSelf(builder.child(kRoot, profile_.functions.intern({}, kNotListedName)), 0, rest);
        return builder.finish();
    }

    void addPathFacts(const Listing& listing, const std::string& label) {
        for (const Path& path : listing.paths) {
            std::string text;
            for (const std::string& frame : std::views::reverse(path.frames))
                text.append(text.empty() ? "" : " > ").append(splitName(frame).second);
            std::string name = report_.isEstimated ? "Estimated hot path, " : "Hot path, ";
            name.append(formatShare(path.percent)).append(label.starts_with("Thread") ? " of " + label : "");
            profile_.dumps.back().facts.emplace_back(name, text);
        }
    }

    void addDetail(const Detail& detail, FunctionId function) {
        Facts& facts = profile_.details[function].facts = {{"Address", detail.address}};
        if (!detail.file.empty())
            facts.emplace_back("Source", detail.file + (detail.firstLine.empty() ? "" : ":" + detail.firstLine));
        for (const auto& [place, samples] : detail.lines)
            addTo(lines_[function][place], samples);
    }

    Profile& profile_;
    Report& report_;
    std::map<std::string, std::string> files_;
    std::map<FunctionId, decltype(Detail::lines)> lines_;
    bool isInPercent_ = false;
};

} // namespace

void build(Profile& profile, Report report) {
    ProfileBuilder(profile, report).build();
}

} // namespace capview::caliper
