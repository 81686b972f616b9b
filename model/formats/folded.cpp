// Folded stacks: `outer;inner 12` on each line. A differential file has two counts, before and after.

#include "model/formats/format.h"
#include "model/io/line_reader.h"
#include "model/profile/stack_builder.h"

#include <algorithm>
#include <array>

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

struct Survey {
    std::size_t lines = 0, withCount = 0, withTwoCounts = 0, withCaller = 0, tableRows = 0;
    bool endsInLongStack = false;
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
        found.withTwoCounts += parseDecimal(takeLastWord(line)) && !trimmed(line).empty();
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

void read(const Reading& reading) {
    Profile& profile = reading.profile;
    const Survey found = survey(reading.input.head());
    // A name can end in a number, and a line can be damaged, so nearly all lines must have two counts.
    const std::size_t exceptions = found.withCount < 5 ? 0 : 1 + found.withCount / 50;
    const std::size_t counts = found.withCount > 0 && found.withTwoCounts + exceptions >= found.withCount ? 2 : 1;
    if (counts == 2)
        profile.metrics = {{"before", "samples"}, {"after", "samples"}};
    else
        profile.metrics = {{"samples", "samples"}};
    profile.defaultMetric = counts - 1;

    profile.addSection({}, {});
    Facts& facts = profile.dumps.back().facts;
    StackBuilder builder(profile);
    StackSplitter splitter(profile.functions);
    std::string scratch;
    LineReader lines(reading.input);
    for (std::string_view line; lines.next(line);) {
        line = unquoted(line, scratch);
        if (!holdsStack(line)) {
            if (const std::size_t colon = line.find(": ");
                colon != npos && profile.functions.size() == 1 && facts.size() < 100)
                facts.emplace_back(trimmed(line.substr(1, colon - 1)), trimmed(line.substr(colon + 1)));
            continue;
        }
        std::array<std::optional<Decimal>, 2> values;
        for (std::size_t metric = counts; metric-- > 0;)
            values[metric] = parseDecimal(takeLastWord(line));
        if (!values[0] || !values[counts - 1]) {
            profile.notices.add(lines.number(), "skipped, because it does not end in a count such as 12 or 1.5");
            continue;
        }
        builder.addStack(0, splitter.split(trimmedRight(line)));
        for (std::size_t metric = 0; metric < counts; ++metric)
            builder.addCost(metric, *values[metric]);
    }
    builder.finish();
}

} // namespace

extern const Format kFoldedFormat{"folded", "folded stacks", recognises, read};

} // namespace capview
