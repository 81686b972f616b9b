#include "model/writers/cap_writer.h"

#include "model/formats/cap/cap_cells.h"
#include "model/io/quoting.h"
#include "model/io/scan.h"
#include "model/text/units.h"
#include "model/writers/cap_blocks.h"
#include "model/writers/writers.h"

#include <QDateTime>
#include <QRegularExpression>

#include <tsl/robin_set.h>

#include <algorithm>
#include <deque>
#include <numeric>

namespace capview {
namespace {

using cap::Block;
using cap::Thread;

/// Formats have many names for a command line, and some give it in a comment.
bool isPrivate(const Dump& dump, const std::string& label, const std::string& value) {
    static const QRegularExpression kWords("command|cmd|invocation|arguments|argv|environment",
                                           QRegularExpression::CaseInsensitiveOption);
    const std::string& command = dump.process.command;
    return QString::fromStdString(label + " " + value.substr(0, value.find_first_of(":= "))).contains(kWords) ||
           (contains(command, " ") && contains(value, command));
}

class CapWriter {
public:
    CapWriter(Output& out, const Slice& slice, PrivateFacts facts)
        : out_(out), slice_(slice), profile_(slice.profile()), keepsPrivateFacts_(facts == PrivateFacts::Kept),
          metrics_(slice.isTreeEstimated() ? std::vector{slice.metricIndex()} : knownMetrics(slice)),
          threads_(threadsToWrite()), numbers_(profile_, threads_) {
        // The lengths of calls are in the first metric.
        const bool hasLengths =
            std::ranges::any_of(threads_, [](const Thread& thread) { return !thread.tree->lengths.empty(); });
        listed_ = hasLengths ? metrics_.front() : slice.metricIndex();
        decimals_ = profile_.metrics[listed_].decimals + (profile_.metrics[listed_].isTime() ? 3 : 0);
        for (const Thread& thread : threads_)
            total_ += static_cast<double>(thread.tree->costs[listed_].total[kRoot]);
        spellRoutines();
    }

    void write() {
        std::vector<std::span<const Thread>> dumps;
        for (auto first = threads_.begin(); first != threads_.end(); first += std::ssize(dumps.back()))
            dumps.emplace_back(first, std::find_if(first, threads_.end(), [&](const Thread& thread) {
                                   return thread.section->dump != first->section->dump;
                               }));
        for (std::size_t part = 0; part < dumps.size(); ++part) {
            const Dump& dump = profile_.dumps[dumps[part].front().section->dump];
            writeFreeLines(dump, dumps[part], part, dumps.size());
            writeHeader(dump, dumps[part].size());
            if (part == 0)
                numbers_.writeTables(out_);
            for (std::size_t number = 0; const Thread& thread : dumps[part])
                writeThread(thread, ++number);
            out_ << "<<<< END OF LISTINGS >>>>\n";
        }
    }

private:
    std::vector<Thread> threadsToWrite() {
        const Scope& scope = slice_.scope();
        if (slice_.isDerived() || scope.sections.empty()) {
            const Section& first = profile_.sections[scope.sections.empty() ? 0 : scope.sections.front()];
            return {{&first, &slice_.tree(), scope.name, scope.sections.size() == 1 ? first.label : scope.name}};
        }
        std::vector<std::size_t> sections = scope.sections;
        // With those that the whole leaves out because others repeat them.
        if (sections == wholeScope(profile_).sections) {
            sections.resize(profile_.sections.size());
            std::iota(sections.begin(), sections.end(), 0);
        }
        std::vector<Thread> threads;
        for (const std::size_t index : sections) {
            const Section& section = profile_.sections[index];
            const CallTree* tree = &section.tree;
            if (profile_.shape != Shape::Tree)
                tree = &parts_.emplace_back(slice_.sharedProfile(), sectionScope(profile_, index), slice_.metricIndex())
                            .tree();
            threads.push_back({&section, tree, section.name, section.label});
        }
        return threads;
    }

    /// A routine gets its function's number unless its text alone leads back to the function.
    void spellRoutines() {
        const FunctionTable& names = profile_.functions;
        const auto isPlain = [](std::string_view text) {
            return !text.empty() && trimmed(text) == text &&
                   std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '#'; });
        };
        routines_.resize(names.size());
        tsl::robin_set<std::string_view> taken;
        for (const FunctionId function : numbers_.functions()) {
            const std::string_view module = names.module(function).empty() ? kUnknownName : names.module(function);
            const std::string label = replacing(module, ":*\"", '_');
            std::string& text = routines_[function] = label + ": " + printable(names.linkerName(function));
            if (label != module || !isPlain(module) || !isPlain(names.linkerName(function)) ||
                !taken.insert(text).second)
                text += " #" + std::to_string(numbers_.ofFunction(function));
        }
    }

    void writeFreeLines(const Dump& dump, std::span<const Thread> threads, std::size_t part, std::size_t parts) {
        const QDateTime taken = QDateTime::fromString(QString::fromStdString(dump.time), Qt::ISODate);
        out_ << cap::kTitle << " " << cap::escaped(programOf(dump)) << "  -  "
             << (taken.isValid() ? taken : QDateTime::currentDateTime()).toString("MM/dd/yyyy  HH:mm:ss").toStdString()
             << "\n\n";
        if (const Metric& metric = profile_.metrics[listed_]; metric.isTime())
            out_ << "All times are in microseconds.\n";
        else
            out_ << "Unit: " << printable(metric.unit) << "\nDecimals: " << std::to_string(decimals_) << "\n";
        out_ << cap::kVersionLabel << ": " << std::to_string(cap::kVersion) << "\n";
        if (parts > 1)
            out_ << cap::kPartLabel << ": " << std::to_string(part + 1) << " of " << std::to_string(parts) << "\n";
        if (std::ranges::any_of(threads, [](const Thread& thread) {
                return thread.tree->calls.empty() || std::ranges::count(thread.tree->calls, kUnknown) > 1;
            }))
            out_ << "Uncounted calls: 0\n";
        if (part == 0 && slice_.isTreeEstimated())
            out_ << "Notice: " << kEstimateNote << "\n";
        for (const Notices::Notice& notice : (part == 0 ? profile_.notices : Notices()).all())
            out_ << (notice.isDamage ? "Damage: " : "Notice: ") << printable(notice.text) << "\n";
        out_ << "\n";
    }

    std::string_view programOf(const Dump& dump) const {
        return slice_.isDerived() ? slice_.nameOfFunction(kProgramFunction) : dump.program;
    }

    /// 0 if it is not written.
    std::int64_t numberOf(std::optional<std::size_t> metric) const {
        const auto found = std::ranges::find_if(metrics_, [&](std::size_t written) { return written == metric; });
        return found == metrics_.end() ? 0 : found - metrics_.begin() + 1;
    }

    void writeHeader(const Dump& dump, std::size_t threads) {
        Block block;
        block.fact("Program", programOf(dump)).fact("Title", dump.title).line().text("Time").text(dump.time);
        // Changed figures repeat no other dump.
        block.fact("Run", dump.run).fact("Series", slice_.isDerived() ? "" : dump.series);
        block.fact("Process", dump.process.id).fact("Parent", dump.process.parent);
        block.fact("Command", keepsPrivateFacts_ ? dump.process.command : "");
        block.fact("Incomplete", dump.isIncomplete ? 1 : 0).fact("Sections", profile_.sectionKind);
        block.fact("Peak", dump.isPeak ? 1 : 0).fact("Threads", static_cast<Count>(threads));
        block.fact("Listed", numberOf(listed_)).fact("Default", numberOf(slice_.metricIndex()));
        for (const auto& [label, value] : dump.facts)
            if (keepsPrivateFacts_ || !isPrivate(dump, label, value))
                block.line().text("Fact").text(label).text(value);
        block.write(out_, "[Dump]");

        Block metrics;
        for (const std::size_t index : metrics_) {
            const Metric& metric = profile_.metrics[index];
            const Metric::Method method = slice_.isTreeEstimated() ? Metric::Method::Estimated : metric.method;
            metrics.line().number(numberOf(index)).text(metric.name).text(metric.unit).number(metric.decimals);
            metrics.text(cap::kKinds[static_cast<int>(metric.kind)]).text(cap::kMethods[static_cast<int>(method)]);
            metrics.number(numberOf(metric.sampleCounts)).text(cap::kMemories[static_cast<int>(metric.memory)]);
        }
        metrics.write(out_, "[Metrics]");
    }

    /// Whether `[Nodes]` holds the tree, because rows would be too long for it or cannot hold its costs.
    bool needsNodes(const Thread& thread) const {
        constexpr NodeId kFewNodes = 100;
        if (hasNegative(thread.tree->costs[listed_].self))
            return true;
        const bool isSampled = thread.section->samples.size() > 0 || thread.section->sitePaths.size() > 0;
        return isSampled && thread.tree->calls.empty() && thread.tree->size() > kFewNodes;
    }

    void writeThread(const Thread& thread, std::size_t number) {
        const Section& section = *thread.section;
        const bool isAlone = !slice_.isDerived() || slice_.scope().sections.size() == 1;
        const std::string& name = isAlone && !section.threadName.empty() ? section.threadName : thread.label;
        out_ << "T h r e a d  #" << std::to_string(number)
             << ":   (pid|tid=" << hexAddress(profile_.dumps[section.dump].process.id) << "|"
             << hexAddress(isAlone ? section.threadId : 0)
             << "   Client:pid|tid=0x0|0x0)   Name: " << cap::escaped(name)
             << "\n\t\t\t--- Rtn + Callees ---\t--- Rtn - Callees ---\n"
                "Depth\tRoutine\tCalls\tTot Time\tTime/Call\tTot Time\tTime/Call\tFirst Time\tMin Time\tMax Time\n\n";
        const bool hasNodes = needsNodes(thread);
        Block block;
        block.fact("Rows", writeRows(*thread.tree, hasNodes)).fact("Name", thread.name).fact("Label", thread.label);
        block.line().text("Thread name").text(isAlone ? section.threadName : "");
        block.fact("Summary", section.isSummary && !slice_.isDerived() ? 1 : 0);
        block.fact("Spans metric",
                   thread.isWhole() && !section.spans.byDepth.empty() ? numberOf(section.spans.metric) : 0);
        if (isAlone && !section.shareBases.empty()) {
            block.line().text("Share bases");
            for (const std::size_t metric : metrics_)
                block.number(section.shareBases[metric]);
        }
        block.write(out_, "[Thread]");
        if (hasNodes)
            writeNodes(*thread.tree);
        writeCosts(*thread.tree, hasNodes);
        writeSpreads(*thread.tree);
        if (thread.isWhole())
            cap::writeTimesAndSites(out_, section, numbers_);
    }

    void writeCost(Cost cost) { out_ << "\t" << (cost == kUnknown ? "n/a" : formatExact(cost, decimals_)); }

    void writeRow(const CallTree& tree, NodeId node) {
        const std::uint32_t depth = tree.depth[node] - 1;
        const Count calls = tree.shownCalls(node);
        out_ << (depth < 10    ? "  "
                 : depth < 100 ? " "
                               : "")
             << std::to_string(depth) << (tree.marks[node] & Incomplete ? "\t* " : "\t")
             << routines_[tree.function[node]] << "\t" << std::to_string(std::max<Count>(calls, 0));
        for (const Cost cost : {tree.shownTotal(node, listed_), tree.shownSelf(node, listed_)}) {
            writeCost(cost);
            writeCost(cost == kUnknown || calls <= 0 ? kUnknown : cost / calls);
        }
        const CallLengths lengths = tree.lengths.empty() || listed_ != 0 ? CallLengths() : tree.lengths[node];
        writeCost(lengths.first);
        // These two leave out the first call. Where it is one of them, the runner-up is not known, and it stands in.
        writeCost(calls > 1 ? lengths.shortest : kUnknown);
        writeCost(calls > 1 ? lengths.longest : kUnknown);
        out_ << "\n";
    }

    /// Returns their number.
    Count writeRows(const CallTree& tree, bool isExcerpt) {
        constexpr double kLeastShare = 0.05;
        constexpr Count kMostInExcerpt = 50;
        const CostColumns& costs = tree.costs[listed_];
        Count rows = 0;
        for (NodeId node = 1; node < tree.size() && (!isExcerpt || rows < kMostInExcerpt);) {
            const bool isListed = !isExcerpt || (std::min(costs.self[node], costs.total[node]) >= 0 &&
                                                 static_cast<double>(costs.total[node]) >= kLeastShare * total_);
            if (isListed)
                writeRow(tree, node);
            rows += isListed ? 1 : 0;
            node = isListed ? node + 1 : tree.end[node];
        }
        out_ << "\n";
        return rows;
    }

    void writeNodes(const CallTree& tree) {
        Block block;
        for (NodeId node = 1; node < tree.size(); ++node)
            block.line()
                .number(numbers_.ofFunction(tree.function[node]))
                .number(tree.depth[node] - 1, tree.depth[node - 1]);
        block.write(out_, "[Nodes]");
    }

    /// All that the rows do not say.
    void writeCosts(const CallTree& tree, bool hasNodes) {
        Block block;
        for (NodeId node = kRoot; node < tree.size(); ++node) {
            const bool hasRow = !hasNodes && node != kRoot;
            const unsigned marks = tree.marks[node] & (hasRow ? ~(Incomplete | SelfUnknown | TotalUnknown) : ~0);
            const auto selfIn = [&](std::size_t metric) {
                return hasRow && metric == listed_ ? 0 : tree.costs[metric].self[node];
            };
            if (marks == 0 && std::ranges::none_of(metrics_, [&](std::size_t metric) { return selfIn(metric) != 0; }))
                continue;
            block.line().number(node).text(cap::lettersOf(marks, cap::kMarkLetters));
            for (const std::size_t metric : metrics_)
                block.number(selfIn(metric));
        }
        block.write(out_, "[Costs]");
    }

    void writeSpreads(const CallTree& tree) {
        Block block;
        for (NodeId node = 1; node < tree.spreads.size(); ++node) {
            if (!tree.spreads[node].buckets().empty())
                block.line().number(node);
            for (const LengthSpread::Bucket& bucket : tree.spreads[node].buckets())
                block.number(bucket.length).number(bucket.calls);
        }
        block.write(out_, "[Spreads]");
    }

    Output& out_;
    const Slice& slice_;
    const Profile& profile_;
    bool keepsPrivateFacts_;
    std::vector<std::size_t> metrics_;
    std::deque<Slice> parts_; ///< Hold the trees that are made from graphs.
    std::vector<Thread> threads_;
    cap::Numbers numbers_;
    std::vector<std::string> routines_;
    std::size_t listed_ = 0; ///< The metric of the rows.
    int decimals_ = 0;
    double total_ = 0;
};

} // namespace

void writeCap(Output& out, const Slice& slice, PrivateFacts facts) {
    CapWriter(out, slice, facts).write();
}

extern const Writer kCapWriter{.title = "CAP dump", .extension = ".cap", .write = [](Output& out, const Slice& slice) {
                                   writeCap(out, slice, PrivateFacts::LeftOut);
                               }};

} // namespace capview
