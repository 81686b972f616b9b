#pragma once

#include "model/formats/perf/data/header.h"
#include "model/profile/samples.h"

#include <memory>

namespace capview::perf {

/// The kinds of record that `<linux/perf_event.h>` may lack: newer ones, and those that perf itself adds.
enum RecordType : std::uint32_t {
    DeferredChain = 22,
    FirstOfPerf = 64,
    EventAttributes = 64,
    TracingData = 66,
    BuildId = 67,
    EndOfRound = 68,
    HardwareTrace = 71,
    EventUpdate = 78,
    HeaderFeature = 80,
    Compressed = 81,
    PaddedCompressed = 83,
};

struct Record {
    std::uint32_t type = 0;
    std::uint16_t flags = 0;
    Fields body;
    std::shared_ptr<const char[]> storage;

    // What `identify` finds. It takes these from the front of a sample's body.
    const Event* event = nullptr;
    Time time = kUnknown;
    std::int32_t process = -1, thread = -1, processor = -1;
    std::uint64_t instruction = 0;
};

/// Finds out where and when one of the kernel's records arose. False if it is malformed.
bool identify(Record& record, Header& header);

/// The rest of a sample. What it does not hold is empty.
struct SampleContent {
    std::uint64_t period = 1;
    /// For an event that reads its group's counters: the id and the count so far of each.
    std::vector<std::pair<std::uint64_t, std::uint64_t>> counters;
    Fields chain;    ///< Addresses, innermost first.
    Fields branches; ///< Three words each, of which the first is where it came from.
    bool isProgram32Bit = false;
    Fields registers;
    std::string_view stack;
    std::uint64_t stackAskedFor = 0;

    /// False if the record is malformed.
    bool read(const Record& record);
};

} // namespace capview::perf
