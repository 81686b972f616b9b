#pragma once

#include "model/profile/profile.h"

namespace capview::perf {

/// Makes a profile's metrics from perf's events: one for each event's periods, and one that counts its samples.
class EventMetrics {
public:
    struct Columns {
        std::size_t cost;
        std::optional<std::size_t> count; ///< None if the cost is itself a count.
    };
    /// What a sample of an event weighs.
    enum class Weight { One, Occurrences, Period, ProcessorTime, WaitingTime };

    explicit EventMetrics(Profile& profile) : profile_(profile) {}

    /// Finds or adds an event. The same event on different kinds of core is one.
    std::size_t add(std::string_view name, Weight weight);
    /// Notes samples of an event, and says where they go.
    Columns take(std::size_t event, Count samples = 1);
    /// Chooses the default metric: a clock, or else the event with most samples.
    void finish();

private:
    struct Event {
        Columns columns;
        Count samples = 0;
    };

    Profile& profile_;
    std::vector<Event> events_;
};

/// As far as the name of an event with periods shows.
EventMetrics::Weight weightByName(std::string_view event);

/// Whether the name is like `sched:sched_switch`, and not like `cycles:u`.
bool isTracepoint(std::string_view event);

} // namespace capview::perf
