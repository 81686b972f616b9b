#pragma once

#include "model/io/input.h"
#include "model/profile/profile.h"

namespace capview::jfr {

/// An event that has a cost.
struct EventType {
    std::string_view name;
    std::string_view field; ///< That holds its cost; empty if it counts as 1.
    std::string_view metric, unit;
    Metric::Kind kind;
    std::string_view meaning;
};

/// The metric of the first that a recording has is its default.
std::span<const EventType> eventTypes();
/// Its place among them; their number if it is none of them.
std::size_t eventTypeOf(std::string_view name);

/// All that a recording says but its stacks.
struct Recording {
    struct Thread {
        std::string name;
        std::int64_t id = 0, javaId = 0;

        auto operator<=>(const Thread&) const = default;
    };
    struct Event {
        Time time;
        Cost cost;
        std::uint32_t thread;
        LabelSetId labels;
        std::uint8_t type;
        bool isCutOff;
    };

    std::vector<Event> events;
    std::vector<Thread> threads;
    LabelTable labels;
    ProcessFacts process;
    std::string machine;
    Notices notices;
};

/// The events that `readEvents` wants besides `eventTypes`.
constexpr std::string_view kOtherEvents = "jdk.JVMInformation,jdk.DataLoss";

/// Reads what `jfr print --json` prints.
void readEvents(Input& input, Recording& events);

} // namespace capview::jfr
