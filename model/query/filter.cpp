#include "model/query/filter.h"

#include "model/base/counts.h"
#include "model/base/error.h"
#include "model/io/quoting.h"
#include "model/text/moments.h"

#include <set>

namespace capview {
namespace {

void widen(std::optional<TimeRange>& extent, TimeRange range) {
    extent = extent ? TimeRange{std::min(extent->start, range.start), std::max(extent->end, range.end)} : range;
}

Time laterBy(Time time, Time step) {
    return qAddOverflow(time, step, &time) ? kForever : time;
}

bool isKept(const Labels& own, const Labels& wanted) {
    return std::ranges::all_of(wanted, [&](const auto& one) {
        return std::ranges::any_of(
            own, [&](const auto& label) { return label.first == one.first && std::ranges::count(wanted, label) > 0; });
    });
}

std::string listed(const std::set<std::string>& words) {
    constexpr std::size_t kMost = 20;
    std::string text;
    for (std::size_t count = 0; const std::string& word : words) {
        if (count++ == kMost)
            return text + ", …";
        text += (count > 1 ? ", " : "") + printable(word);
    }
    return text;
}

} // namespace

std::string formatRange(TimeRange range) {
    if (range.end == kForever)
        return "from " + formatMoment(range.start, 1);
    const Time step = (range.end - range.start) / 100;
    return formatMoment(range.start, step) + " to " + formatMoment(range.end, step);
}

std::string Filter::text() const {
    std::string text = range ? formatRange(*range) : "";
    for (const auto& [key, value] : labels)
        text.append(text.empty() ? "" : ", ").append(key).append("=").append(value);
    return text;
}

std::size_t firstRowFrom(const Samples& samples, Time time) {
    const std::vector<Time>& times = samples.time.stored();
    if (times.empty() || time <= times.front())
        return 0;
    const std::size_t row = std::ranges::lower_bound(times, time) - times.begin();
    return row == times.size() ? samples.size() : row;
}

std::optional<TimeRange> extentOf(const Section& section) {
    std::optional<TimeRange> extent;
    const Samples& samples = section.samples;
    if (const std::size_t first = firstRowFrom(samples, kUnknown + 1); first < samples.size())
        extent = {samples.time[first], laterBy(samples.time[samples.size() - 1], 1)};
    if (const auto& levels = section.spans.byDepth; !levels.empty() && !levels.front().empty()) {
        const Span& last = levels.front().back();
        widen(extent, {levels.front().front().start, std::max(last.end, laterBy(last.start, 1))});
    }
    for (const Span& call : section.slowestCalls)
        widen(extent, {call.start, call.end});
    return extent;
}

std::optional<TimeRange> extentOf(const Profile& profile) {
    std::optional<TimeRange> extent;
    for (const Section& section : profile.sections)
        if (const std::optional<TimeRange> own = extentOf(section))
            widen(extent, *own);
    // Times that lie centuries apart are on no one clock, and their differences would overflow.
    constexpr double kLongest = 4e18;
    const bool fits = extent && static_cast<double>(extent->end) - static_cast<double>(extent->start) < kLongest;
    return fits && profile.shape == Shape::Tree ? extent : std::nullopt;
}

bool hasTimes(const Profile& profile) {
    return extentOf(profile).has_value();
}

void checkFilter(const Filter& filter, const Profile& profile) {
    if (filter.isEmpty())
        return;
    std::map<std::string, std::set<std::string>> values;
    std::set<std::string> keys;
    for (LabelSetId set = 0; set < profile.labels.size() && (!filter.labels.empty() || !hasTimes(profile)); ++set) {
        for (const auto& [key, value] : profile.labels[set]) {
            keys.insert(key);
            values[key].insert(value);
        }
    }
    const std::string ownKeys = keys.empty() ? "no labels" : "the labels " + listed(keys);
    if (filter.range && !hasTimes(profile))
        throw Error("the profile has no times, so it has no range of time. It has sums for " +
                    counted(std::ssize(profile.sections), "section") + ", and " + ownKeys);
    for (const auto& [key, value] : filter.labels) {
        if (!keys.contains(key))
            throw Error("there is no label '" + printable(key) + "'. The profile has " + ownKeys);
        if (!values[key].contains(value))
            throw Error("the label '" + printable(key) + "' is never '" + printable(value) +
                        "'. The profile has: " + listed(values[key]));
    }
}

Sieve::Sieve(const Profile& profile, const Filter& filter) {
    if (filter.range) {
        const Time origin = extentOf(profile).value_or(TimeRange{}).start;
        range_ = {laterBy(origin, filter.range->start),
                  filter.range->end == kForever ? kForever : laterBy(origin, filter.range->end)};
    }
    for (LabelSetId set = 0; set < profile.labels.size() && !filter.labels.empty(); ++set)
        keptSets_.push_back(static_cast<char>(isKept(profile.labels[set], filter.labels)));
}

Sieve Sieve::during(TimeRange range) const {
    Sieve other = *this;
    other.range_ = range;
    return other;
}

std::pair<std::size_t, std::size_t> Sieve::rowsOf(const Samples& samples) const {
    return {firstRowFrom(samples, range_.start), firstRowFrom(samples, std::max(range_.start, range_.end))};
}

std::span<const Span> Sieve::spansOf(std::span<const Span> level) const {
    if (!keptSets_.empty() || range_.end <= range_.start)
        return {};
    auto first = std::ranges::lower_bound(level, range_.start, {}, &Span::start);
    if (first != level.begin() && std::prev(first)->end > range_.start)
        --first;
    return {first, std::ranges::lower_bound(first, level.end(), range_.end, {}, &Span::start)};
}

} // namespace capview
