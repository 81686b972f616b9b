// heaptrack's log of every allocation, once its interpreter has named the addresses. A line is a letter and hexadecimal
// numbers, which refer to earlier lines of other letters.

#include "model/base/room.h"
#include "model/formats/facts.h"
#include "model/formats/format.h"
#include "model/formats/heaptrack/lines.h"
#include "model/formats/heaptrack/stacks.h"
#include "model/formats/memory_metrics.h"
#include "model/io/line_batches.h"
#include "model/text/units.h"

#include <QRegularExpression>

namespace capview {
namespace {

using heaptrack::kNoNumber;
using heaptrack::Lines;
using heaptrack::takeNumber;

/// The line about the machine, which follows the command.
bool hasSystemLine(std::string_view text) {
    static const QRegularExpression line(R"((^|[\r\n])I [0-9a-f]+ [0-9a-f]+[ \t]*([\r\n]|$))");
    constexpr std::size_t kLongestHeader = 6000;
    return line.match(QString::fromLatin1(text.substr(0, kLongestHeader))).hasMatch();
}

class Reader {
public:
    explicit Reader(const Reading& reading)
        : profile_(reading.profile), lines_(reading.input), hasHeader_(hasSystemLine(reading.input.head())) {}

    void read() {
        profile_.metrics = {heap::peak(), heap::leaked(), heap::bytes(), heap::blocks(),
                            blocksMetric("temporary", Metric::Memory::Temporary,
                                         "Allocations that were freed before the next was made")};
        profile_.dumps.emplace_back();
        profile_.sectionKind = "processes";
        readHeader();
        readInBatches<Lines>(
            lines_, [&](Lines& run) { run.hasEvents = version_ > 0; }, [&](const Lines& run) { readRun(run); });
        if (!hasEnd_)
            profile_.notices.addDamage("the file is cut off, so what had not been freed by then counts as leaked");
        kinds_ = decltype(kinds_)();
        stacks_.finish();
        describe(heap_.finish(profile_.addSection({}, {})));
    }

private:
    /// Blocks of one size from one stack.
    struct Kind {
        Cost bytes;
        HeapBuilder::StackId stack;
        std::uint32_t inUse = 0;
    };

    /// An argument of the command may have many lines, as the script of `python -c` does.
    void readHeader() {
        std::string command;
        for (std::string_view line; lines_.next(line);) {
            line_ = lines_.number();
            const bool isLast = hasHeader_ ? hasSystemLine(line) : !trimmed(line).empty();
            if (!isLast && (line.starts_with('X') || !command.empty()))
                command.append(line).push_back(' ');
            else
                readLine(line);
            if (isLast)
                break;
        }
        readLine(command);
    }

    void readRun(const Lines& run) {
        const std::span events(run.events.data(), run.eventCount);
        std::size_t done = 0;
        for (const auto& [eventsBefore, text] : run.others) {
            readEvents(events.subspan(done, eventsBefore - done));
            done = eventsBefore;
            ++line_;
            readLine(text);
        }
        readEvents(events.subspan(done));
    }

    void readEvents(std::span<const Lines::Event> events) {
        for (const Lines::Event& event : events)
            if (!readEvent(event % 2, event / 2)) [[unlikely]]
                noticeDamage(line_ + (&event - events.data()) + 1);
        line_ += events.size();
    }

    void readLine(std::string_view line) {
        if (!line.empty() && !readLine(line[0], line.substr(1)))
            noticeDamage(line_);
    }

    [[gnu::noinline]] void noticeDamage(std::uint64_t line) {
        profile_.notices.addDamage(line, "a line that makes no sense here is left out");
    }

    bool readLine(char letter, std::string_view text) {
        switch (letter) {
        case '+':
        case '-':
            return version_ > 0 ? readEvent(letter == '+', takeNumber(text)) : readOldEvent(letter == '+', text);
        case 's':
            return stacks_.readText(text, version_);
        case 'i':
            return stacks_.readPlace(text, version_);
        case 't':
            return stacks_.readTrace(text);
        case 'a':
            return readKind(text);
        case 'c':
        case 'R':
        case 'I':
            return readMeasure(letter, takeNumber(text));
        case 'v':
            return readVersion(text);
        case 'X':
            describeCommand(profile_.dumps.back(), text);
            return true;
        case 'S':
            stacks_.suppress(trimmed(text));
            return true;
        case 'A':
            profile_.notices.add("heaptrack was attached to a running program, so what that held by then is left out");
            return true;
        case 'x':
        case 'm':
            if (!stacks_.hasPlaces())
                throw Error("this is heaptrack's raw data, which has no names yet. On the machine that recorded it, "
                            "run `heaptrack --interpret FILE`, or with an older heaptrack `zstd -dc FILE | "
                            "/usr/lib/heaptrack/libexec/heaptrack_interpret > OUT`, and open the result");
            return false;
        default:
            hasEnd_ = hasEnd_ || (letter == '#' && text.starts_with(" ips:"));
            return letter == '#' || (isBlank(letter) && trimmed(text).empty());
        }
    }

    [[gnu::always_inline]] bool readEvent(bool isAllocation, std::uint64_t index) {
        if (index >= kinds_.size())
            return false;
        if (Kind& kind = kinds_[index]; isAllocation) {
            ++kind.inUse;
            heap_.allocate(kind.stack, kind.bytes);
            lastAllocated_ = index;
        } else if (kind.inUse > 0) {
            --kind.inUse;
            heap_.release(kind.stack, kind.bytes, index == lastAllocated_);
            lastAllocated_ = kNoNumber;
        } else {
            return false;
        }
        return true;
    }

    /// Layout 0 has `+ size trace address` and `- address`.
    bool readOldEvent(bool isAllocation, std::string_view text) {
        const std::optional<Kind> kind = isAllocation ? takeKind(text) : std::nullopt;
        const std::uint64_t address = takeNumber(text);
        if (address == kNoNumber || (isAllocation && !kind))
            return false;
        if (kind) {
            blocks_[address] = *kind;
            heap_.allocate(kind->stack, kind->bytes);
        } else if (const auto block = blocks_.find(address); block != blocks_.end()) {
            heap_.release(block->second.stack, block->second.bytes, address == lastAllocated_);
            blocks_.erase(block);
        }
        lastAllocated_ = isAllocation ? address : kNoNumber;
        return true;
    }

    bool readVersion(std::string_view text) {
        // The first two layouts do not give their numbers, but only this build of heaptrack wrote layout 1 that way.
        constexpr std::uint64_t kNewest = 3, kBuildOfLayout1 = 0x10200;
        const std::uint64_t build = takeNumber(text);
        version_ = trimmed(text).empty() ? build == kBuildOfLayout1 : takeNumber(text);
        if (version_ > kNewest)
            profile_.notices.add("the file's layout is newer than those that CapView knows");
        return version_ != kNoNumber;
    }

    bool readMeasure(char letter, std::uint64_t number) {
        constexpr std::uint64_t kLargest = 1ULL << 40;
        if (number > kLargest)
            return false;
        const auto value = static_cast<Cost>(number);
        if (letter == 'c') {
            end_ = std::max(end_, value * 1'000'000);
            heap_.advanceTo(end_);
        } else {
            Cost& most = letter == 'R' ? residentPages_ : pageBytes_;
            most = std::max(most, value);
        }
        return true;
    }

    std::optional<Kind> takeKind(std::string_view& text) {
        const auto bytes = static_cast<Cost>(takeNumber(text));
        const std::uint64_t trace = takeNumber(text);
        return bytes >= 0 && stacks_.hasTrace(trace) ? std::optional(Kind{bytes, stacks_.stackOf(trace)})
                                                     : std::nullopt;
    }

    /// A damaged line adds one too, so that later ones keep their numbers.
    bool readKind(std::string_view text) {
        const std::optional<Kind> kind = takeKind(text);
        append(kinds_, kind ? *kind : Kind{0, stacks_.stackOf(0)});
        return kind.has_value();
    }

    void describe(Cost suppressedBytes) {
        const Metric time{.unit = "ns"}, &bytes = profile_.metrics[HeapBuilder::Peak];
        Facts& facts = profile_.dumps.back().facts;
        facts = {{"Duration", formatCost(end_, time)}, {"Peak after", formatCost(heap_.peakTime(), time)}};
        if (residentPages_ > 0 && pageBytes_ > 0)
            facts.emplace_back("Most resident", formatCost(multiplied(residentPages_, pageBytes_), bytes));
        if (heap_.blur() > 0)
            profile_.notices.add("figures for a range of time are estimates, since the run is so long that small "
                                 "allocations are placed only to about " +
                                 formatCost(heap_.blur(), time));
        if (suppressedBytes > 0)
            profile_.notices.add("leaked leaves out " + formatCost(suppressedBytes, bytes) +
                                 " that libraries keep on purpose, or that the program's suppressions name");
    }

    Profile& profile_;
    LineReader lines_;
    HeapBuilder heap_;
    heaptrack::Stacks stacks_{profile_, heap_};
    std::vector<Kind> kinds_;
    IdMap<std::uint64_t, Kind> blocks_; ///< Of layout 0, by address.
    std::uint64_t line_ = 0, version_ = 0, lastAllocated_ = kNoNumber;
    Cost end_ = 0, residentPages_ = 0, pageBytes_ = 0;
    bool hasHeader_, hasEnd_ = false;
};

bool recognises(std::string_view head) {
    // The oldest files have no version, and start with the command and the path of the program.
    static const QRegularExpression start(
        R"(\A\s*(v [0-9a-f]{5,6}( [0-9a-f]+)?[ \t]*[\r\n]\s*[XxIAmsS]\s|X [^\r\n]+[\r\n]+(A\s+)?s /))");
    return start.match(QString::fromLatin1(head.substr(0, 5000))).hasMatch();
}

} // namespace

extern const Format kHeaptrackFormat{"heaptrack", "heaptrack", recognises,
                                     [](const Reading& reading) { Reader(reading).read(); }};

} // namespace capview
