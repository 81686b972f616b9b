// Folded stacks: `outer;inner 12` on each line. A differential file has two counts, before and after.

#include "model/formats/facts.h"
#include "model/formats/format.h"
#include "model/io/line_reader.h"
#include "model/io/scan.h"
#include "model/profile/stack_builder.h"

#include <algorithm>
#include <array>
#include <set>

namespace capview {
namespace {

constexpr auto npos = std::string_view::npos;

bool holdsStack(std::string_view line) {
    return !line.empty() && !line.starts_with('#');
}

bool looksLikeTable(std::string_view line) {
    return contains(line, "  ") ||
           (line != kUnknownName && std::ranges::none_of(line, [](unsigned char c) { return c >= 'A'; }));
}

/// A line that ends in two numbers. The first is a count, or the end of a name such as `worker 2`.
struct TwoNumbers {
    std::uint64_t line;
    std::string stack, first;
};

struct Survey {
    std::size_t lines = 0, withCount = 0, withCaller = 0, tableRows = 0;
    bool endsInLongStack = false;
    std::vector<TwoNumbers> withTwoNumbers;
};

Survey survey(std::string_view head) {
    constexpr std::size_t kEnoughLines = 2000;
    constexpr std::size_t kLongLine = 32 << 10;
    Survey found;
    std::string scratch;
    LineReader lines(head);
    for (std::string_view line; found.lines < kEnoughLines && lines.next(line);) {
        const bool endsLikeCode = line.ends_with(';');
        line = unquoted(line, scratch);
        if (!holdsStack(line))
            continue;
        if (lines.isUnterminated() && head.size() > kLongLine) {
            found.endsInLongStack = line.size() > kLongLine && contains(line, ";") && !contains(line, "\":");
            if (found.withCount > 0 || !parseDecimal(line.substr(line.rfind(' ') + 1)))
                break;
        }
        ++found.lines;
        if (!parseDecimal(takeLastWord(line)) || trimmed(line).empty())
            continue;
        ++found.withCount;
        found.withCaller += contains(line, ";");
        found.tableRows += !contains(line, ";") && (endsLikeCode || looksLikeTable(trimmed(line)));
        if (const std::string_view first = takeLastWord(line); parseDecimal(first) && !trimmed(line).empty())
            found.withTwoNumbers.push_back({lines.number(), std::string(trimmed(line)), std::string(first)});
    }
    return found;
}

bool recognises(std::string_view head) {
    const Survey found = survey(head);
    // Many tables and logs end their lines in numbers, so a file with no calls in it must have next to nothing else.
    const bool mostlyStacks = found.withCaller > 0 ? (found.withCount - found.tableRows) * 2 >= found.lines
                                                   : (found.withCount - found.tableRows) * 10 >= found.lines * 9;
    return head.find('\0') == npos && (found.lines == 0 ? found.endsInLongStack : mostlyStacks);
}

std::string_view innermostOf(std::string_view stack) {
    return trimmed(stack.substr(findLast(stack, ';') + 1));
}

/// How many more of the lines show their first number to be a count than show it to be part of a name.
/// A function that ends one line is mostly a caller in another, where no count follows it.
int leadOfCounts(std::span<const TwoNumbers> lines) {
    std::set<std::string_view> callers;
    for (const TwoNumbers& line : lines)
        for (std::size_t start = 0, end = 0; (end = line.stack.find(';', start)) != npos; start = end + 1)
            callers.insert(trimmed(std::string_view(line.stack).substr(start, end - start)));
    int lead = 0;
    for (const TwoNumbers& line : lines) {
        const std::string name(innermostOf(line.stack));
        lead += callers.contains(name + " " + line.first) ? -1 : name.empty() || callers.contains(name);
    }
    return lead;
}

/// A differential file has one line for each stack, whereas `worker 1` and `worker 2` are two stacks.
bool repeatsAStack(std::span<const TwoNumbers> lines) {
    std::map<std::string_view, std::string_view> numberOfStack;
    return std::ranges::any_of(lines, [&](const TwoNumbers& line) {
        return numberOfStack.try_emplace(line.stack, line.first).first->second != line.first;
    });
}

/// Whether lines have two counts. Adds a notice if the file does not show it.
bool isDifferential(const Survey& found, Notices& notices) {
    constexpr std::size_t kTooManyForChance = 20;
    // A name can end in a number, and a line can be damaged, so nearly all lines must have two.
    const std::vector<TwoNumbers>& lines = found.withTwoNumbers;
    const std::size_t exceptions = found.withCount < 5 ? 0 : 1 + found.withCount / 50;
    if (lines.empty() || lines.size() + exceptions < found.withCount)
        return false;
    if (const int lead = leadOfCounts(lines); lead != 0)
        return lead > 0;
    const bool areCounts = !repeatsAStack(lines);
    const TwoNumbers& example = lines.front();
    if (lines.size() == found.withCount && (!areCounts || lines.size() < kTooManyForChance))
        notices.addDamage(example.line, "the " + example.first + " after " + std::string(innermostOf(example.stack)) +
                                            " may be a count or the end of that name, and is read as " +
                                            (areCounts ? "a count" : "part of the name") +
                                            ". To settle it, put a ; after the last name of each line");
    return areCounts;
}

/// Splits stacks into functions. Sorted files repeat most of the line before, and that part is not looked up again.
class StackSplitter {
public:
    explicit StackSplitter(FunctionTable& functions) : functions_(functions) {}

    std::span<const FunctionId> split(std::string_view stack) {
        const std::size_t shared = sharedLength(stack);
        ends_.erase(std::ranges::lower_bound(ends_, shared), ends_.end());
        path_.resize(ends_.size());
        for (std::size_t start = ends_.empty() ? 0 : ends_.back() + 1; start < stack.size();) {
            const std::size_t end = std::min(stack.find(';', start), stack.size());
            const std::string_view name = trimmed(stack.substr(start, end - start));
            path_.push_back(functions_.intern({}, name.empty() ? kUnknownName : name));
            ends_.push_back(end);
            start = end + 1;
        }
        previous_ = stack;
        return path_;
    }

private:
    std::size_t sharedLength(std::string_view stack) const {
        constexpr std::size_t kStep = 16;
        const std::size_t most = std::min(stack.size(), previous_.size());
        std::size_t at = 0;
        while (at + kStep <= most && std::memcmp(&stack[at], &previous_[at], kStep) == 0)
            at += kStep;
        while (at < most && stack[at] == previous_[at])
            ++at;
        return at;
    }

    FunctionTable& functions_;
    std::string previous_;
    std::vector<std::size_t> ends_;
    std::vector<FunctionId> path_;
};

/// Once the functions outgrow the processor's cache, several lines' lookups are made to wait for memory together.
void expectInnermostNames(const LineReader& lines, const FunctionTable& functions) {
    constexpr std::size_t kLinesAhead = 16, kManyFunctions = 200'000;
    if (lines.number() % kLinesAhead != 0 || functions.size() < kManyFunctions)
        return;
    LineReader ahead(lines.upcoming());
    for (std::string_view line; ahead.number() < kLinesAhead && ahead.next(line);) {
        takeLastWord(line);
        functions.expect(FunctionTable::keyOf({}, innermostOf(line)));
    }
}

/// The format names no unit, but Austin's first comments say whether it measured microseconds or bytes.
Metric metricOf(std::string_view head) {
    if (!head.starts_with("# austin: "))
        return {"samples", "samples"};
    LineReader lines(head);
    for (std::string_view line; lines.next(line) && line.starts_with('#');) {
        line = trimmedRight(line);
        if (line == "# mode: wall" || line == "# mode: cpu")
            return {line.ends_with("cpu") ? "cpu" : "time", "ns"};
        if (line == "# mode: memory")
            return {"memory", "bytes"};
    }
    return {"samples", "samples"};
}

void read(const Reading& reading) {
    constexpr int kMicroseconds = 3;
    Profile& profile = reading.profile;
    const std::size_t counts = isDifferential(survey(reading.input.head()), profile.notices) ? 2 : 1;
    if (counts == 2)
        profile.metrics = {{"before", "samples"}, {"after", "samples"}};
    else
        profile.metrics = {metricOf(reading.input.head())};
    profile.defaultMetric = counts - 1;
    const bool isTime = profile.metrics[0].isTime();

    profile.addSection({}, {});
    Facts& facts = profile.dumps.back().facts;
    StackBuilder builder(profile);
    StackSplitter splitter(profile.functions);
    std::string scratch;
    LineReader lines(reading.input);
    for (std::string_view line; lines.next(line);) {
        expectInnermostNames(lines, profile.functions);
        line = unquoted(line, scratch);
        if (!holdsStack(line)) {
            if (const std::size_t colon = line.find(": "); colon != npos && profile.functions.size() == 1)
                addFreeFact(facts, trimmed(line.substr(1, colon - 1)), trimmed(line.substr(colon + 1)));
            continue;
        }
        std::array<std::optional<Decimal>, 2> values;
        for (std::size_t metric = counts; metric-- > 0;)
            values[metric] = parseDecimal(takeLastWord(line));
        if (!values[0] || !values[counts - 1]) {
            profile.notices.addDamage(lines.number(), "skipped, because it does not end in a count such as 12 or 1.5");
            continue;
        }
        builder.addStack(0, splitter.split(trimmedRight(line)));
        for (std::size_t metric = 0; metric < counts; ++metric)
            builder.addCost(metric, isTime ? Decimal{values[metric]->scaled(kMicroseconds)} : *values[metric]);
    }
    builder.finish();
}

} // namespace

extern const Format kFoldedFormat{"folded", "folded stacks", recognises, read};

} // namespace capview
