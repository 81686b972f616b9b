#pragma once

#include "model/formats/perf/data/fields.h"
#include "model/profile/id_map.h"

#include <deque>
#include <map>
#include <string>

namespace capview::perf {

/// What was sampled, and what each sample holds: the parts of a `perf_event_attr` that matter here.
struct Event {
    std::uint32_t index = 0; ///< In the header's list.
    std::string name;
    std::uint32_t type = 0;
    std::uint64_t config = 0, periodOrFrequency = 0;
    std::uint64_t sampleFields = 0, readFields = 0, branchFields = 0, userRegisters = 0;
    std::uint16_t mostFrames = 0;
    bool isInherited = false, isByFrequency = false, marksAllRecords = false, isWrittenBackwards = false;
};

/// What a recording says of itself. A file has it around its records, and a stream among them.
struct Header {
    bool isBigEndian = false;
    std::deque<Event> events;
    IdMap<std::uint64_t, std::uint32_t> eventOfId;
    std::map<std::string, std::string, std::less<>> buildIds; ///< By path.
    std::string host, kernelRelease, perfVersion, architecture, processor, command;
    bool isFolder = false;    ///< The samples are in further files beside this one.
    std::int64_t savedAt = 0; ///< In milliseconds since 1970; 0 for a stream.

    void addEvent(Fields attributes, Fields ids);
    /// One of the optional parts, by its number.
    void addFeature(std::uint64_t feature, Fields content);
    void addBuildId(std::uint16_t flags, Fields content);
    /// Null if the id is no event's.
    Event* eventWithId(std::uint64_t id);
};

} // namespace capview::perf
