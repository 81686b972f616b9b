#include "model/tables/beside.h"

#include "model/text/units.h"

#include <algorithm>
#include <cmath>

namespace capview {
namespace {

std::optional<Beside> oneNamed(const Profile& profile, const std::string& name) {
    if (const auto metric = profile.metricNamed(name))
        return Beside{name, *metric};
    // The names of perf's events may hold slashes of their own.
    for (std::size_t slash = name.find('/'); slash != std::string::npos; slash = name.find('/', slash + 1)) {
        const auto part = profile.metricNamed(name.substr(0, slash));
        if (const auto whole = profile.metricNamed(name.substr(slash + 1)); part && whole)
            return Beside{name, *part, whole};
    }
    return std::nullopt;
}

} // namespace

std::vector<Beside> besideChoices(const Profile& profile) {
    std::vector<std::string> names;
    names.reserve(profile.metrics.size());
    for (const Metric& metric : profile.metrics)
        names.push_back(metric.name);
    for (const Metric& metric : profile.metrics)
        if (!metric.outOf.empty())
            names.push_back(metric.name + "/" + metric.outOf);
    return besideNamed(profile, names);
}

std::vector<Beside> besideNamed(const Profile& profile, std::span<const std::string> names) {
    std::vector<Beside> all;
    for (const std::string& name : names)
        if (const auto beside = oneNamed(profile, name); beside && std::ranges::count(all, name, &Beside::name) == 0)
            all.push_back(*beside);
    return all;
}

std::vector<Beside> besideNamed(const Slice& slice, std::span<const std::string> names) {
    std::vector<Beside> all = besideNamed(slice.profile(), names);
    std::erase_if(all, [&](const Beside& beside) { return !beside.outOf && beside.metric == slice.metricIndex(); });
    return all;
}

std::string keyBeside(std::string_view figure, const Beside& beside) {
    return std::string(figure) + ":" + beside.name;
}

Column besideColumn(ColumnLabel label, const Beside& beside, const Profile& profile,
                    const std::function<Cells<Cost>(std::size_t metric)>& costsIn) {
    if (const std::string meaning = meaningOf(beside, profile); !meaning.empty())
        label.meaning = meaning + ". " + label.meaning;
    if (!beside.outOf)
        return costColumn(std::move(label), costsIn(beside.metric), profile.metrics[beside.metric]);
    const double scale =
        std::pow(10, profile.metrics[*beside.outOf].decimals - profile.metrics[beside.metric].decimals);
    const auto ratio = [scale, part = costsIn(beside.metric), whole = costsIn(*beside.outOf)](std::size_t row) {
        return part(row) == kUnknown || whole(row) == kUnknown ? Share() : shareOf(part(row) * scale, whole(row));
    };
    return {std::move(label), [ratio](std::size_t row) { return formatShare(ratio(row)); },
            [ratio](std::size_t row) { return Value::of(ratio(row)); }, ratio};
}

std::string meaningOf(const Beside& beside, const Profile& profile) {
    const Metric& metric = profile.metrics[beside.metric];
    if (!beside.outOf)
        return metric.meaning;
    return (metric.meaning.empty() ? metric.name : metric.meaning) + ", in percent of " +
           profile.metrics[*beside.outOf].name;
}

} // namespace capview
