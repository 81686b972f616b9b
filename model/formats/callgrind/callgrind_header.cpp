#include "model/formats/callgrind/callgrind_header.h"

#include "model/io/scan.h"

#include <QString>

#include <algorithm>

namespace capview::callgrind {
namespace {

constexpr auto npos = std::string_view::npos;

/// The text in the brackets at the end of `Time_(10ns)` or `cpu(ms)`, or else all of it.
std::string_view unitIn(std::string_view name) {
    const std::size_t open = name.rfind('(');
    if (open == npos || !name.ends_with(')'))
        return name;
    std::string_view inside = name.substr(open + 1, name.size() - open - 2);
    return takeLastWord(inside);
}

/// The nanoseconds in a unit such as `ms` or `10ns`; none if it is not one of time.
std::optional<Cost> nanosecondsIn(std::string_view unit) {
    const std::size_t digits = std::min(unit.find_first_not_of("0123456789"), unit.size());
    const std::string name = QString::fromUtf8(unit.substr(digits)).toLower().toStdString();
    // Events often have names of one letter.
    const std::optional<int> exponent = name == "s" ? std::nullopt : nanosecondExponentOf(name);
    if (!exponent)
        return std::nullopt;
    return shifted(parseInteger<std::int32_t>(unit.substr(0, digits)).value_or(1), *exponent);
}

struct Meaning {
    std::string_view name, unit;
};

/// What an event measures, for the writers that do not say so or that name it wrongly.
std::optional<Meaning> impliedMeaning(std::string_view creator, std::string_view event) {
    // ruby-prof does not give its own name either.
    constexpr struct {
        std::string_view creator, event;
        Meaning meaning;
    } kKnown[] = {{"xdebug 2", "Time", {"Time", "us"}},   {"xdebug 2", "Memory", {"Memory", "bytes"}},
                  {"yappi", "Ticks", {"time", "us"}},     {"stackprof", "Instructions", {"samples", ""}},
                  {"", "wall_time", {"wall_time", "us"}}, {"", "process_time", {"cpu", "us"}}};
    for (const auto& known : kKnown)
        if (event == known.event && (known.creator.empty() ? creator.empty() : creator.starts_with(known.creator)))
            return known.meaning;
    return std::nullopt;
}

Metric::Kind kindOf(const Metric& metric, std::string_view creator) {
    const QString name = QString::fromStdString(metric.name);
    // yappi's clock is the processor's unless it is told otherwise, and gperftools has no other.
    if (metric.isTime())
        return name.contains("cpu", Qt::CaseInsensitive) || creator == "yappi" ? Metric::Kind::Processor
                                                                               : Metric::Kind::Elapsed;
    return name == "Hits" && creator.empty() ? Metric::Kind::Processor : Metric::Kind::Unstated;
}

} // namespace

std::string_view keyOf(std::string_view line) {
    const std::size_t end = line.find_first_not_of("abcdefghijklmnopqrstuvwxyz");
    return end != npos && line[end] == ':' ? line.substr(0, end) : std::string_view();
}

void Header::read(std::string_view key, std::string_view value, Profile& profile) {
    const auto keep = [&](std::string& field, const char* label) { facts.emplace_back(label, field = value); };
    const std::size_t colon = value.find(':');
    const std::string_view before = trimmed(value.substr(0, colon));
    const std::string_view after = colon == npos ? "" : trimmed(value.substr(colon + 1));
    hasCallgrindsKeys_ = hasCallgrindsKeys_ || (key != "desc" && key != "cmd" && key != "events");
    if (key == "version" && value == "0.9.6" && creator.empty()) {
        // Up to 2.0, Xdebug gives this version of the format in place of its own name.
        creator = "xdebug 2.0";
    } else if (key == "creator") {
        keep(creator, "Creator");
    } else if (key == "cmd") {
        keep(command, "Command");
    } else if (key == "pid") {
        keep(process, "Process");
    } else if (key == "part") {
        part = value;
    } else if (key == "thread") {
        thread = value;
    } else if (key == "events") {
        readEvents(value, profile);
    } else if (key == "event" && contains(before, "=")) {
        if (std::ranges::count(formulas, value) == 0)
            facts.emplace_back("Event", formulas.emplace_back(value));
    } else if (key == "event" && !after.empty()) {
        if (longNames_.emplace(before, after).second)
            facts.emplace_back("Event " + std::string(before), after);
    } else if (key == "desc" && !before.empty() && (colon == npos || !after.empty())) {
        // An export of samples has to give each call a count, and says that they mean nothing.
        deniesCalls_ = deniesCalls_ || value == "Calls: not counted";
        isDifference_ = isDifference_ || before == "Files compared";
        facts.emplace_back(colon == npos ? "Description" : before, colon == npos ? before : after);
    }
}

void Header::readEvents(std::string_view names, Profile& profile) {
    const std::vector<Metric>& metrics = profile.metrics;
    events.clear();
    // These write samples, or guesses, where the number of calls belongs. The one without a name is gperftools.
    isSamplers_ = isStackprofs() || creator == "rbspy" || (creator.empty() && names == "Hits");
    hasCachegrindsEvents_ = names == "Ir" || names.starts_with("Ir ");
    for (std::string_view name; !(name = takeWord(names)).empty();) {
        std::string_view unit = unitIn(name);
        if (const std::optional<Meaning> implied = impliedMeaning(creator, name)) {
            name = implied->name;
            unit = implied->unit;
        }
        std::optional<Cost> factor = nanosecondsIn(unit);
        if (const auto longName = longNames_.find(name); !factor && longName != longNames_.end())
            factor = nanosecondsIn(unitIn(longName->second));
        if (const std::size_t open = name.rfind('('); open != npos && open > 1 && name.ends_with(')'))
            name = name.substr(0, open - (name[open - 1] == '_'));
        if (factor)
            unit = "ns";
        Metric metric{std::string(nanosecondsIn(name) ? "time" : name), std::string(unit.empty() ? name : unit)};
        metric.kind = kindOf(metric, creator);
        if (const auto longName = longNames_.find(name); longName != longNames_.end())
            metric.meaning = longName->second;
        if (isSamplers_)
            metric.method = Metric::Method::Sampled;

        std::size_t index = 0;
        while (index < metrics.size() && (metrics[index].name != metric.name || metrics[index].unit != metric.unit ||
                                          std::ranges::count(events, index, &Event::metric) > 0))
            ++index;
        if (index == metrics.size())
            profile.addMetric(metric);
        events.push_back({index, factor.value_or(1)});
    }
}

bool Header::expectsNegativeCosts() const {
    // Xdebug's memory can shrink, and cg_diff subtracts one run from another.
    return isDifference_ || isXdebugs();
}

std::string Header::program() const {
    std::string_view words = command;
    return std::string(lastPathPart(takeWord(words)));
}

std::string Header::label(std::size_t partNumber) const {
    return "Part " + (part.empty() ? std::to_string(partNumber) : part) + (thread.empty() ? "" : ", thread " + thread);
}

} // namespace capview::callgrind
