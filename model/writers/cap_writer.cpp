#include "model/io/quoting.h"
#include "model/io/scan.h"
#include "model/text/units.h"
#include "model/writers/stacks.h"
#include "model/writers/writers.h"

#include <QDateTime>

#include <algorithm>

namespace capview {
namespace {

class CapWriter {
public:
    CapWriter(Output& out, const Slice& slice)
        : out_(out), slice_(slice), profile_(slice.profile()), routines_(slice.names().size()),
          decimals_(slice.metric().decimals + (slice.metric().isTime() ? 3 : 0)) {}

    void write() {
        std::optional<std::size_t> dump;
        forEachThread(slice_, [&](const Slice& thread) {
            const std::size_t section = thread.scope().sections.empty() ? 0 : thread.scope().sections.front();
            if (dump != profile_.sections[section].dump) {
                out_ << (dump ? kEnd : "");
                dump = profile_.sections[section].dump;
                writePreamble(thread, profile_.dumps[*dump]);
            }
            writeThreadLine(thread.scope().isMerged() ? thread.scope().name : profile_.sections[section].label);
            writeRows(thread);
        });
        out_ << kEnd;
    }

private:
    static constexpr const char* kEnd = "<<<< END OF LISTINGS >>>>\n";

    void writePreamble(const Slice& thread, const Dump& dump) {
        // Facts tell which dumps repeat which, and that holds only for a CAP file's own.
        const Facts facts = profile_.format == "cap" && !slice_.isDerived() ? dump.facts : Facts();
        const auto taken = std::ranges::find(facts, "Taken", &Facts::value_type::first);
        const QString time = taken == facts.end() ? QDateTime::currentDateTime().toString("MM/dd/yyyy HH:mm:ss")
                                                  : QString::fromStdString(printable(taken->second));
        out_ << "Call Profile of " << printable(thread.nameOf(kRoot)) << "  -  "
             << QString(time).replace(' ', "  ").toStdString() << "\n\n";
        if (slice_.metric().isTime())
            out_ << "All times are in microseconds.\n";
        else
            out_ << "Unit: " << printable(slice_.metric().unit) << "\nDecimals: " << std::to_string(decimals_) << "\n";
        if (slice_.metric().name != "time")
            out_ << "Metric: " << printable(slice_.metric().name) << "\n";
        out_ << "Uncounted calls: 0\n";
        if (slice_.isTreeEstimated())
            out_ << "Notice: " << kEstimateNote << "\n";
        for (const auto& [label, value] : facts) {
            std::string_view key = label;
            const bool isCalibration = skipPrefix(key, "Calibration, ");
            if (key != "Taken")
                out_ << printable(key) << (isCalibration ? " = " : ": ") << printable(value) << "\n";
        }
        out_ << "\n";
        threads_ = 0;
    }

    void writeThreadLine(std::string_view label) {
        std::string number = std::to_string(++threads_);
        // A CAP file's threads are labelled `Thread 3`, or `3 worker`.
        if (profile_.format == "cap" && !(slice_.isDerived() && slice_.scope().isMerged())) {
            skipPrefix(label, "Thread ");
            number = takeWord(label);
        }
        out_ << "T h r e a d  #" << printable(number) << ":   (pid|tid=0x0|0x0   Client:pid|tid=0x0|0x0)";
        if (!trimmed(label).empty())
            out_ << "   Name: " << printable(trimmed(label));
        out_ << "\n\t\t\t--- Rtn + Callees ---\t--- Rtn - Callees ---\n"
                "Depth\tRoutine\tCalls\tTot Time\tTime/Call\tTot Time\tTime/Call\tFirst Time\tMin Time\tMax Time\n\n";
    }

    const std::string& routine(FunctionId function) {
        std::string& text = routines_[function];
        if (text.empty()) {
            const std::string_view module = slice_.names().module(function);
            text = replacing(module.empty() ? kUnknownName : module, ":*\"", '_') + ": " +
                   printable(slice_.names().linkerName(function));
        }
        return text;
    }

    void writeCost(Cost cost) { out_ << "\t" << (cost == kUnknown ? "n/a" : formatExact(cost, decimals_)); }

    void writeRow(std::uint32_t depth, const FunctionCost& row) {
        out_ << (depth < 10    ? "  "
                 : depth < 100 ? " "
                               : "")
             << std::to_string(depth) << (row.marks & Incomplete ? "\t* " : "\t") << routine(row.function) << "\t"
             << std::to_string(std::max<Count>(row.calls, 0));
        for (const Cost cost : {row.shownTotal(), row.shownSelf()}) {
            writeCost(cost);
            writeCost(cost == kUnknown || row.calls <= 0 ? kUnknown : cost / row.calls);
        }
        writeCost(row.lengths.first);
        // These two leave out the first call. Where it is one of them, the runner-up is not known, and it stands in.
        writeCost(row.calls > 1 ? row.lengths.shortest : kUnknown);
        writeCost(row.calls > 1 ? row.lengths.longest : kUnknown);
        out_ << "\n";
    }

    void writeRows(const Slice& thread) {
        const CallTree& tree = thread.tree();
        const CostColumns& costs = thread.costs();
        refuseNegative(costs.self, "a CAP dump");
        const bool hasLengths = thread.hasCallLengths();
        for (NodeId node = 1; node < tree.size(); ++node)
            writeRow(tree.depth[node] - 1, {.function = tree.function[node],
                                            .marks = tree.marks[node],
                                            .calls = tree.shownCalls(node),
                                            .self = costs.self[node],
                                            .total = costs.total[node],
                                            .lengths = hasLengths ? tree.lengths[node] : CallLengths()});
        if (costs.self[kRoot] != 0)
            writeRow(0, {.function = kProgramFunction, .self = costs.self[kRoot], .total = costs.self[kRoot]});
        out_ << "\n\n";
    }

    Output& out_;
    const Slice& slice_;
    const Profile& profile_;
    std::vector<std::string> routines_;
    int decimals_;
    std::size_t threads_ = 0;
};

} // namespace

extern const Writer kCapWriter{.title = "CAP dump", .extension = ".cap", .write = [](Output& out, const Slice& slice) {
                                   CapWriter(out, slice).write();
                               }};

} // namespace capview
