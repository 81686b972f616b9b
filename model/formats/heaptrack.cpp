// heaptrack's log of every allocation, once its interpreter has named the addresses. A line is a letter and hexadecimal
// numbers, which refer to earlier lines of other letters.

#include "model/formats/facts.h"
#include "model/formats/format.h"
#include "model/formats/memory_metrics.h"
#include "model/io/line_reader.h"
#include "model/profile/heap_builder.h"
#include "model/text/units.h"

#include <QRegularExpression>

#include <array>

namespace capview {
namespace {

constexpr std::uint64_t kNoNumber = ~std::uint64_t{0};

/// The value of each hexadecimal digit, and -1 for other bytes.
constexpr std::array<std::int8_t, 256> kDigits = [] {
    std::array<std::int8_t, 256> values{};
    for (std::size_t byte = 0; byte < values.size(); ++byte)
        values[byte] = static_cast<std::int8_t>(std::string_view("0123456789abcdef").find(static_cast<char>(byte)));
    return values;
}();

/// `kNoNumber`, which is no index of anything, unless the text starts with one.
std::uint64_t takeNumber(std::string_view& text) {
    return parseInteger<std::uint64_t>(takeWord(text), 16).value_or(kNoNumber);
}

class Reader {
public:
    explicit Reader(const Reading& reading) : profile_(reading.profile), lines_(reading.input) {}

    void read() {
        profile_.metrics = {heap::peak(), heap::leaked(), heap::bytes(), heap::blocks(),
                            blocksMetric("temporary", Metric::Memory::Temporary,
                                         "Allocations that were freed before the next was made")};
        profile_.dumps.emplace_back();
        profile_.sectionKind = "processes";
        for (std::string run; lines_.nextRun(run);)
            readRun(run);
        if (!hasEnd_)
            profile_.notices.addDamage("the file is cut off, so what had not been freed by then counts as leaked");
        describe(heap_.finish(profile_.addSection({}, {})));
    }

private:
    static constexpr HeapBuilder::StackId kNoStack = ~0U;

    struct Text {
        std::string text;
        std::optional<bool> isSuppressed;
    };
    struct Frame {
        FunctionId function;
        SiteId site;
    };
    /// An address in the code, with the calls that are inlined there.
    struct Place {
        std::size_t framesEnd = 0;
        bool mayLeak = false, isNew = false;
    };
    struct Trace {
        SectionBuilder::Call call;
        HeapBuilder::StackId stack = kNoStack;
        bool mayLeak = false;
    };
    /// Blocks of one size from one stack.
    struct Kind {
        Cost bytes;
        Count inUse;
        HeapBuilder::StackId stack;
    };

    void readRun(const std::string& run) {
        const char separator = separatorOf(run);
        for (const char *at = run.c_str(), *end = at + run.size(); at < end;) {
            ++line_;
            bool isSound = true;
            // Nearly all lines are like `+ 1f`. The zero that ends the string stops this at the latest.
            const char* digits = at + ((at[0] == '+' || at[0] == '-') && at[1] == ' ' ? 2 : 0);
            const char* after = digits;
            std::uint64_t index = 0;
            for (; kDigits[static_cast<unsigned char>(*after)] >= 0; ++after)
                index = index << 4 | kDigits[static_cast<unsigned char>(*after)];
            if (digits > at && *after == separator && after > digits && after - digits < 16) [[likely]] {
                isSound = readEvent(at[0] == '+', index);
            } else {
                after = std::find(at, end, separator);
                const std::string_view line = withoutCarriageReturns({at, after});
                isSound = line.empty() || readLine(line[0], line.substr(1));
            }
            if (!isSound) [[unlikely]]
                profile_.notices.addDamage(line_, "a line that makes no sense here is left out");
            at = after + 1;
        }
    }

    bool readLine(char letter, std::string_view text) {
        switch (letter) {
        case '+':
        case '-':
            return readEvent(letter == '+', takeNumber(text));
        case 's':
            return readText(text);
        case 'i':
            return readPlace(text);
        case 't':
            return readTrace(text);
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
            suppress(trimmed(text));
            return true;
        case 'A':
            profile_.notices.add("heaptrack was attached to a running program, so what that held by then is left out");
            return true;
        case 'x':
        case 'm':
            if (places_.size() == 1)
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
        if (index >= kinds_.size() || (!isAllocation && kinds_[index].inUse == 0))
            return false;
        Kind& kind = kinds_[index];
        kind.inUse += isAllocation ? 1 : -1;
        if (isAllocation)
            heap_.allocate(kind.stack, kind.bytes);
        else
            heap_.release(kind.stack, kind.bytes, index == lastAllocated_);
        lastAllocated_ = isAllocation ? index : kNoNumber;
        return true;
    }

    bool readVersion(std::string_view text) {
        constexpr std::uint64_t kNewest = 3;
        takeNumber(text);
        // The first layout does not give its number.
        version_ = trimmed(text).empty() ? 1 : takeNumber(text);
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

    // Each of the next four adds an entry even for a damaged line, so that later ones keep their numbers.

    bool readText(std::string_view text) {
        const bool isSound = version_ < 3 || takeNumber(text) != kNoNumber;
        texts_.push_back({std::string(trimmed(text))});
        return isSound;
    }

    /// An address and its module, then a function, a file and a line for each call, the innermost first.
    bool readPlace(std::string_view text) {
        bool isSound = takeNumber(text) != kNoNumber;
        Place place;
        const auto takeText = [&]() -> std::string_view {
            const std::uint64_t index = trimmed(text).empty() ? 0 : takeNumber(text);
            isSound = isSound && index < texts_.size();
            Text& found = texts_[index < texts_.size() ? index : 0];
            place.mayLeak = place.mayLeak || isSuppressed(found);
            return found.text;
        };
        FunctionTable& names = profile_.functions;
        const std::string_view path = takeText(), module = path.empty() ? path : names.addModule(path);
        do {
            const std::string_view written = takeText(), file = takeText();
            const std::uint64_t line = takeNumber(text);
            const bool isInlined = !trimmed(text).empty();
            const std::string_view name = isInlined ? withoutHost(written, text) : written;
            place.isNew = !isInlined && (name.starts_with("operator new(") || name.starts_with("operator new[]("));
            if (place.isNew)
                break;
            // The first layout has no inlined calls, and gives their files as their callers'.
            const FunctionId function = name.empty() ? names.intern(module, kUnknownName)
                                                     : names.intern(module, name, version_ > 1 ? file : "");
            if (isInlined)
                names.mark(function, Trait::Inlined);
            const auto known = static_cast<std::uint32_t>(line == kNoNumber ? 0 : line);
            const Site site{function, profile_.sites.internFile(file), known, isInlined};
            frames_.push_back({function, known > 0 || isInlined ? profile_.sites.intern(site) : kNoSite});
        } while (!trimmed(text).empty());
        place.framesEnd = frames_.size();
        places_.push_back(place);
        return isSound;
    }

    /// heaptrack 1.5 writes a C function that is inlined into `host` as `host::name`. `callers` end with that host.
    std::string_view withoutHost(std::string_view name, std::string_view callers) const {
        std::uint64_t host = kNoNumber;
        for (; !trimmed(callers).empty(); takeWord(callers), takeWord(callers))
            host = takeNumber(callers);
        const std::size_t first = name.find("::");
        const bool isInHost = first != name.npos && host < texts_.size() && name.substr(0, first) == texts_[host].text;
        return isInHost && !contains(name, "(") ? name.substr(name.rfind("::") + 2) : name;
    }

    bool readTrace(std::string_view text) {
        const std::uint64_t index = takeNumber(text), caller = takeNumber(text);
        const bool isSound = index < places_.size() && caller < traces_.size();
        Trace trace = traces_[isSound ? caller : 0];
        trace.stack = kNoStack;
        if (!isSound || index == 0) {
            trace.call = heap_.section().child(trace.call, profile_.functions.intern({}, kUnknownName));
        } else if (const Place& place = places_[index]; !place.isNew) {
            trace.mayLeak = trace.mayLeak || place.mayLeak;
            for (std::size_t frame = place.framesEnd; frame-- > places_[index - 1].framesEnd;)
                trace.call = heap_.section().child(trace.call, frames_[frame].function, frames_[frame].site);
        }
        traces_.push_back(trace);
        return isSound;
    }

    bool readKind(std::string_view text) {
        const auto bytes = static_cast<Cost>(takeNumber(text));
        const std::uint64_t index = takeNumber(text);
        const bool isSound = bytes >= 0 && index < traces_.size();
        Trace& trace = traces_[isSound ? index : 0];
        if (trace.stack == kNoStack)
            trace.stack = heap_.addStack(trace.call.node != kRoot
                                             ? trace.call
                                             : heap_.section().child({}, profile_.functions.intern({}, kNoStackName)),
                                         trace.mayLeak);
        kinds_.push_back({isSound ? bytes : 0, 0, trace.stack});
        return isSound;
    }

    /// A rule of LeakSanitizer's that the program came with, as `leak:^cache_*`.
    void suppress(std::string_view rule) {
        if (!skipPrefix(rule, "leak:") || rule.empty())
            return;
        const QString pattern = QRegularExpression::escape(QString::fromUtf8(rule));
        suppressed_.setPattern(suppressed_.pattern() + "|" +
                               QString(pattern).replace("\\*", ".*").replace("\\^", "^").replace("\\$", "$"));
    }

    bool isSuppressed(Text& text) const {
        if (!text.isSuppressed)
            text.isSuppressed = !text.text.empty() && suppressed_.match(QString::fromStdString(text.text)).hasMatch();
        return *text.isSuppressed;
    }

    void describe(Cost suppressedBytes) {
        const Metric time{.unit = "ns"}, &bytes = profile_.metrics[HeapBuilder::Peak];
        Facts& facts = profile_.dumps.back().facts;
        facts = {{"Duration", formatCost(end_, time)}, {"Peak after", formatCost(heap_.peakTime(), time)}};
        if (residentPages_ > 0 && pageBytes_ > 0)
            facts.emplace_back("Most resident", formatCost(multiplied(residentPages_, pageBytes_), bytes));
        if (heap_.grain() > 1)
            facts.emplace_back("Times are kept to", formatCost(heap_.grain(), time));
        if (suppressedBytes > 0)
            profile_.notices.add("leaked leaves out " + formatCost(suppressedBytes, bytes) +
                                 " that libraries keep on purpose, or that the program's suppressions name");
    }

    Profile& profile_;
    LineReader lines_;
    HeapBuilder heap_;
    // These three count from 1.
    std::vector<Text> texts_{1};
    std::vector<Place> places_{1};
    std::vector<Trace> traces_{1};
    std::vector<Frame> frames_;
    std::vector<Kind> kinds_;
    /// At first, what heaptrack's own reports pass over: the memory that glibc and GLib keep to the end.
    QRegularExpression suppressed_{"__nss_module_allocate|__gconv_read_conf|__new_exitfn|tzset_internal|"
                                   "dl_open_worker|g_main_context_new|g_thread_self"};
    std::uint64_t line_ = 0, version_ = 1, lastAllocated_ = kNoNumber;
    Cost end_ = 0, residentPages_ = 0, pageBytes_ = 0;
    bool hasEnd_ = false;
};

bool recognises(std::string_view head) {
    static const QRegularExpression start(R"(\A\s*v [0-9a-f]{5,6}( [0-9a-f]+)?[ \t]*[\r\n]\s*[XxIAmsS]\s)");
    return start.match(QString::fromUtf8(head.substr(0, 100))).hasMatch();
}

} // namespace

extern const Format kHeaptrackFormat{"heaptrack", "heaptrack", recognises,
                                     [](const Reading& reading) { Reader(reading).read(); }};

} // namespace capview
