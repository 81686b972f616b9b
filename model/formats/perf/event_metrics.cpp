#include "model/formats/perf/event_metrics.h"

#include "model/io/scan.h"

#include <algorithm>

namespace capview::perf {
namespace {

constexpr auto npos = std::string_view::npos;

/// `cycles:u` for `cpu_atom/cycles/u` and `cpu_core/cycles:u/`.
std::string onAnyCore(std::string_view event) {
    const std::size_t open = event.find('/'), close = event.rfind('/');
    if (open == close || !(event.starts_with("cpu_") || event.starts_with("armv") || event.starts_with("apple_")))
        return std::string(event);
    std::string name(event.substr(open + 1, close - open - 1));
    std::string_view modifiers = event.substr(close + 1);
    skipPrefix(modifiers, ":");
    return modifiers.empty() ? name : name.append(":").append(modifiers);
}

} // namespace

bool isTracepoint(std::string_view event) {
    const std::size_t colon = event.find(':');
    return colon != npos && !event.starts_with("mem:") && event.find('/') > colon &&
           event.find_first_not_of("ukhIGHpPSDWebRX/", colon + 1) != npos;
}

EventMetrics::Weight weightByName(std::string_view event) {
    using enum EventMetrics::Weight;
    if (event.starts_with("cpu-clock") || event.starts_with("task-clock"))
        return ProcessorTime;
    return event.starts_with("offcpu-time") ? WaitingTime : isTracepoint(event) ? Occurrences : Period;
}

std::size_t EventMetrics::add(std::string_view name, Weight weight) {
    Metric metric{.name = onAnyCore(name), .method = Metric::Method::Sampled};
    for (std::size_t index = 0; index < events_.size(); ++index)
        if (profile_.metrics[events_[index].columns.cost].name == metric.name)
            return index;

    Columns columns{profile_.metrics.size(), std::nullopt};
    const bool isTime = weight == Weight::ProcessorTime || weight == Weight::WaitingTime;
    metric.unit = weight == Weight::One ? "samples" : isTime ? "ns" : metric.name;
    if (isTime)
        metric.kind = weight == Weight::ProcessorTime ? Metric::Kind::Processor : Metric::Kind::Waiting;
    if (weight == Weight::Occurrences)
        metric.method = Metric::Method::Counted;
    else if (weight != Weight::One)
        metric.sampleCounts = columns.count = columns.cost + 1;
    profile_.addMetric(metric);
    if (columns.count)
        profile_.addMetric({.name = "samples of " + metric.name, .unit = "samples", .kind = metric.kind});
    events_.push_back({columns});
    return events_.size() - 1;
}

EventMetrics::Columns EventMetrics::take(std::size_t event, Count samples) {
    events_[event].samples += samples;
    return events_[event].columns;
}

void EventMetrics::finish() {
    if (events_.empty())
        add("samples", Weight::One);
    if (events_.size() == 1 && events_.front().columns.count)
        profile_.metrics.back().name = "samples";
    profile_.defaultMetric = std::ranges::max_element(events_, {}, [&](const Event& event) {
                                 const std::string& name = profile_.metrics[event.columns.cost].name;
                                 return std::pair(weightByName(name) == Weight::ProcessorTime, event.samples);
                             })->columns.cost;
}

} // namespace capview::perf
