// Valgrind's massif: snapshots of the heap, some with a tree that goes from the allocations out to their callers.

#include "model/base/parallel.h"
#include "model/base/room.h"
#include "model/formats/facts.h"
#include "model/formats/format.h"
#include "model/formats/memory_metrics.h"
#include "model/formats/valgrind/valgrind_frames.h"
#include "model/io/line_reader.h"
#include "model/text/units.h"

#include <QFileInfo>

namespace capview {
namespace {

enum Column : std::size_t { Heap, Total };

using Stack = ValgrindFrames::Stack;

struct Held {
    Stack stack;
    FunctionId outermost; ///< Stands for callers that the file does not name.
    Cost bytes;
    bool isHeap;
};

struct Snapshot {
    std::string number;
    Decimal time;
    Cost heap = 0, extra = 0, stacks = 0;
    Cost belowThreshold = 0, total = 0;
    bool hasTreeLine = false, isDetailed = false, isMarked = false;
    std::vector<Held> held;
};

class Reader {
public:
    explicit Reader(const Reading& reading)
        : profile_(reading.profile), lines_(reading.input), frames_(profile_),
          // The snapshots of one file repeat each other, and those of two files do not.
          common_{.run = "massif " + std::to_string(qHash(QFileInfo(reading.source.path).absoluteFilePath())),
                  .series = "heap"} {}

    void read() {
        profile_.metrics = {
            bytesMetric("heap", Metric::Memory::InUse, "Bytes that the program had asked for and not yet freed"),
            bytesMetric("total", Metric::Memory::InUse, "The heap, the allocator's overhead and the stacks")};
        profile_.sectionKind = "snapshots";
        bool endsInRule = false;
        for (std::string_view line; lines_.next(line);) {
            // Each level of a tree adds a blank, so blanks are much of the file.
            while (line.starts_with("        "))
                line.remove_prefix(8);
            const std::string_view text = trimmed(line);
            if (text.empty())
                continue;
            endsInRule = text[0] == '#' && text.find_first_not_of('-', 1) == text.npos;
            if (text[0] != '#' && !readLine(text))
                profile_.notices.addDamage(lines_.number(), "a line that makes no sense here is left out");
        }
        // A rule is the first line of a snapshot.
        if (endsInRule)
            profile_.notices.addDamage(lines_.number(), "the file is cut off at the start of a snapshot");
        endSnapshot();
        frames_.nameTheRest();
        parallelFor(snapshots_.size(), [&](std::size_t index) { build(snapshots_[index], profile_.sections[index]); });
        if (!snapshots_.empty())
            choosePeak();
    }

private:
    /// An entry of the tree whose callers are still being read.
    struct Open {
        Count callersDue;
        Cost bytesLeft;
        Stack stack = ValgrindFrames::kEmptyStack;
    };

    bool readLine(std::string_view text) {
        // An argument of the command may have many lines, as the script of `python -c` does.
        isInCommand_ = isInCommand_ && !text.starts_with("time_unit:") && !text.starts_with("snapshot=");
        if (isInCommand_) {
            common_.process.command.append(" ").append(text);
            return true;
        }
        if (text[0] == 'n')
            return !snapshots_.empty() && readEntry(text.substr(1));
        if (skipPrefix(text, "snapshot=")) {
            endSnapshot();
            snapshots_.push_back({std::string(text)});
            return true;
        }
        // heaptrack writes the header among the snapshots.
        return readHeader(text) || (!snapshots_.empty() && readFigure(text));
    }

    bool readHeader(std::string_view text) {
        if (text == "desc: xtree.produce_report")
            throw Error("this is an execution tree in massif's layout. Have Valgrind write it in callgrind's, with "
                        "--xtree-memory-file=NAME.kcg");
        isInCommand_ = skipPrefix(text, "cmd:");
        if (isInCommand_)
            describeCommand(common_, text);
        else if (skipPrefix(text, "time_unit:"))
            timeUnit_ = trimmed(text);
        else
            return text.starts_with("desc:");
        return true;
    }

    bool readFigure(std::string_view text) {
        Snapshot& snapshot = snapshots_.back();
        if (skipPrefix(text, "heap_tree=")) {
            snapshot.isMarked = text == "peak";
            snapshot.isDetailed = snapshot.isMarked || text == "detailed";
            isRootDue_ = snapshot.isDetailed;
            return (snapshot.isDetailed || text == "empty") && !std::exchange(snapshot.hasTreeLine, true);
        }
        if (skipPrefix(text, "time=")) {
            const std::optional<Decimal> time = parseDecimal(text);
            snapshot.time = time.value_or(Decimal());
            return time.has_value();
        }
        for (const auto& [key, figure] : {std::pair{"mem_heap_B=", &snapshot.heap},
                                          {"mem_heap_extra_B=", &snapshot.extra},
                                          {"mem_stacks_B=", &snapshot.stacks}})
            if (skipPrefix(text, key)) {
                const Cost value = parseInteger(text).value_or(-1);
                *figure = std::max<Cost>(value, 0);
                return value >= 0;
            }
        return false;
    }

    /// `2: 4096 0x4A1: parse (read.c:12)`, which two callers follow.
    bool readEntry(std::string_view text) {
        constexpr std::size_t kMostDigits = std::numeric_limits<Cost>::digits10;
        Count callers = 0;
        Cost bytes = 0;
        const bool isSound = takeDigitsInto(callers, text, kMostDigits) > 0 && skipPrefix(text, ":") &&
                             takeDigitsInto(bytes, text = trimmedLeft(text), kMostDigits) > 0 &&
                             (text.empty() || isBlank(text[0]));
        text = trimmedLeft(text);
        if (!isSound || (open_.empty() && !std::exchange(isRootDue_, false)))
            return false;
        const bool isSum = text.starts_with("in ") && contains(text, " threshold (");
        if (lines_.isUnterminated() && !text.ends_with(')') && !text.ends_with("???") && !text.ends_with("etc."))
            return false;
        if (open_.empty()) {
            open_.push_back({callers, bytes});
        } else {
            --open_.back().callersDue;
            if (bytes > open_.back().bytesLeft)
                profile_.notices.addDamage(lines_.number(), "the callers hold more than their callee");
            const Cost held = std::min(bytes, open_.back().bytesLeft);
            open_.back().bytesLeft -= held;
            if (isSum) {
                snapshots_.back().belowThreshold += held;
                addStack(held, synthetic("(below threshold)"));
            } else {
                limits::checkDepth(open_.size());
                append(open_, {callers, held, frames_.withCaller(open_.back().stack, frames_.intern(text))});
            }
        }
        while (!open_.empty() && open_.back().callersDue == 0)
            closeEntry();
        return true;
    }

    /// What no caller holds is on a stack that ends here.
    void closeEntry() {
        if (open_.back().bytesLeft > 0)
            addStack(open_.back().bytesLeft, open_.back().callersDue > 0 ? synthetic(kCutOffName) : kNoFunction);
        open_.pop_back();
    }

    FunctionId synthetic(std::string_view name) {
        const FunctionId function = profile_.functions.intern({}, name);
        profile_.functions.mark(function, Trait::Synthetic);
        return function;
    }

    void addStack(Cost bytes, FunctionId outermost, bool isHeap = true) {
        if (bytes <= 0)
            return;
        const Stack stack = open_.empty() ? ValgrindFrames::kEmptyStack : open_.back().stack;
        append(snapshots_.back().held, {stack, outermost, bytes, isHeap});
        addTo(snapshots_.back().total, bytes);
    }

    void build(const Snapshot& snapshot, Section& section) const {
        SectionBuilder builder({.metrics = profile_.metrics.size()});
        for (const auto& [stack, outermost, bytes, isHeap] : snapshot.held) {
            const auto caller = outermost == kNoFunction ? SectionBuilder::Call() : builder.child({}, outermost);
            builder.addSample(frames_.addStack(builder, stack, caller));
            builder.addCost(Total, bytes);
            if (isHeap)
                builder.addCost(Heap, bytes);
        }
        builder.finish(section);
    }

    void endSnapshot() {
        if (snapshots_.empty())
            return;
        Snapshot& snapshot = snapshots_.back();
        const bool isCutOff = !open_.empty() || std::exchange(isRootDue_, false) || !snapshot.hasTreeLine;
        if (isCutOff)
            profile_.notices.addDamage(lines_.number(), "snapshot " + snapshot.number + " is cut off");
        while (!open_.empty())
            closeEntry();
        if (snapshot.total > snapshot.heap)
            profile_.notices.addDamage("the tree of snapshot " + snapshot.number + " holds more than its heap");
        addStack(snapshot.heap - snapshot.total, synthetic(snapshot.isDetailed ? kNotListedName : "(no details)"));
        addStack(snapshot.extra, synthetic("(allocator overhead)"), false);
        addStack(snapshot.stacks, synthetic("(stacks)"), false);

        Dump& dump = profile_.dumps.emplace_back(common_);
        const Metric& bytes = profile_.metrics[Heap];
        const std::optional<int> exponent = nanosecondExponentOf(timeUnit_);
        const Metric clock{.unit = exponent           ? "ns"
                                   : timeUnit_ == "B" ? "bytes"
                                   : timeUnit_ == "i" ? "instructions"
                                                      : timeUnit_};
        const std::string when = formatCostWithUnit(snapshot.time.scaled(exponent.value_or(0)), clock);
        dump.title = "Snapshot " + snapshot.number;
        dump.facts = {{"Heap", formatCost(snapshot.heap, bytes)},
                      {"Allocator overhead", formatCost(snapshot.extra, bytes)}};
        if (!timeUnit_.empty())
            dump.facts.emplace_back("After", timeUnit_ == "B" ? when + " allocated and freed" : when);
        if (snapshot.stacks > 0)
            dump.facts.emplace_back("Stacks", formatCost(snapshot.stacks, bytes));
        profile_.addSection(dump.program.empty() ? dump.title : dump.program + " snapshot " + snapshot.number,
                            snapshot.number + (snapshot.isDetailed ? "" : ", no details"));
    }

    /// Massif marks a peak only when memory is freed, and to within 1 %. A program may grow past that until it ends.
    void choosePeak() {
        const auto isAbove = [](const Snapshot& one, const Snapshot& other) {
            return one.total - other.total > other.total / 100;
        };
        auto peak = std::ranges::max_element(snapshots_, {},
                                             [](const Snapshot& one) { return std::pair(one.isDetailed, one.total); });
        for (auto marked = snapshots_.begin(); marked != snapshots_.end(); ++marked)
            if (marked->isMarked && !isAbove(*peak, *marked))
                peak = marked;
        const std::size_t index = peak - snapshots_.begin();
        profile_.dumps[index].isPeak = true;
        profile_.sections[index].name += " (peak)";
        profile_.sections[index].label += ", peak";
        profile_.defaultMetric = peak->heap == 0 && peak->total > 0 ? Total : Heap;

        if (const Snapshot& largest = *std::ranges::max_element(snapshots_, {}, &Snapshot::total);
            isAbove(largest, *peak))
            profile_.notices.add("snapshot " + largest.number + " is larger than the peak that is shown, at " +
                                 formatCost(largest.total, profile_.metrics[Total]) +
                                 " in all, but has no details. Run massif with --detailed-freq=1 to get them");
        if (const Share share = shareOf(peak->belowThreshold, peak->heap); share >= 5)
            profile_.notices.add(formatShare(share) +
                                 " of the peak is under (below threshold), where massif left out the outer calls, so "
                                 "totals may be too low. Run it with a lower --threshold to get them");
    }

    Profile& profile_;
    LineReader lines_;
    ValgrindFrames frames_;
    Dump common_;
    std::string timeUnit_;
    std::vector<Snapshot> snapshots_;
    bool isRootDue_ = false, isInCommand_ = false;
    std::vector<Open> open_;
};

bool recognises(std::string_view head) {
    LineReader lines(head);
    // The command may have any number of lines.
    for (std::string_view line; lines.next(line) && (lines.number() < 30 || head.starts_with("desc: "));)
        if (trimmedLeft(line).starts_with("time_unit: ") || trimmedLeft(line).starts_with("mem_heap_B="))
            return true;
    return false;
}

} // namespace

extern const Format kMassifFormat{"massif", "massif", recognises,
                                  [](const Reading& reading) { Reader(reading).read(); }};

} // namespace capview
