#include "model/formats/perf/data/header.h"

#include "model/base/limits.h"
#include "model/code/elf_file.h"

#include <linux/perf_event.h>

#include <array>

namespace capview::perf {
namespace {

enum Feature {
    BuildIds = 2,
    Host = 3,
    KernelRelease = 4,
    PerfVersion = 5,
    Architecture = 6,
    Processor = 8,
    CommandLine = 11,
    EventNames = 12,
    FolderFormat = 24,
};

/// For a file that has lost its end, where the names are.
std::string nameOf(const Event& event) {
    constexpr std::array kHardware{"cycles",       "instructions", "cache-references",
                                   "cache-misses", "branches",     "branch-misses"};
    constexpr std::array kSoftware{"cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations"};
    // The upper half names a kind of core.
    const auto number = static_cast<std::uint32_t>(event.config);
    if (event.type == PERF_TYPE_HARDWARE && number < kHardware.size())
        return kHardware[number];
    if (event.type == PERF_TYPE_SOFTWARE && number < kSoftware.size())
        return kSoftware[number];
    return "event " + std::to_string(event.type) + "/" + std::to_string(event.config);
}

} // namespace

void Header::addEvent(Fields attributes, Fields ids) {
    constexpr std::size_t kMostEvents = 65536;
    if (events.size() == kMostEvents)
        limits::refuse(kMostEvents, "events");
    Event& event = events.emplace_back();
    event.index = events.size() - 1;
    // Newer kernels only add fields at the end, and older ones lack fields that then read as zero.
    event.type = attributes.u32();
    attributes.u32();
    event.config = attributes.u64();
    event.periodOrFrequency = attributes.u64();
    event.sampleFields = attributes.u64();
    event.readFields = attributes.u64();
    const std::uint64_t flags = attributes.u64();
    const auto flag = [&](int bit) { return (flags >> (isBigEndian ? 63 - bit : bit) & 1) != 0; };
    event.isInherited = flag(1);
    event.isByFrequency = flag(10);
    event.marksAllRecords = flag(18);
    event.isWrittenBackwards = flag(27);
    attributes.bytes(offsetof(perf_event_attr, branch_sample_type) - offsetof(perf_event_attr, wakeup_events));
    event.branchFields = attributes.u64();
    event.userRegisters = attributes.u64();
    attributes.bytes(offsetof(perf_event_attr, sample_max_stack) - offsetof(perf_event_attr, sample_stack_user));
    event.mostFrames = attributes.u16();
    event.name = nameOf(event);
    while (ids.size() > 0)
        eventOfId[ids.u64()] = event.index;
}

void Header::addFeature(std::uint64_t feature, Fields content) {
    for (const auto& [number, text] : {std::pair(Host, &host),
                                       {KernelRelease, &kernelRelease},
                                       {PerfVersion, &perfVersion},
                                       {Architecture, &architecture},
                                       {Processor, &processor}})
        if (feature == number)
            *text = content.countedText();
    isFolder |= feature == FolderFormat && content.u64() > 0;
    if (feature == CommandLine) {
        for (std::uint32_t count = content.u32(); count > 0 && content.size() > 0; --count)
            command.append(command.empty() ? "" : " ").append(content.countedText());
    } else if (feature == BuildIds) {
        while (content.size() > 0) {
            content.u32();
            const std::uint16_t flags = content.u16(), size = content.u16();
            addBuildId(flags, content.part(size - sizeof(perf_event_header)));
        }
    } else if (feature == EventNames) {
        const std::uint32_t count = content.u32(), attributesSize = content.u32();
        for (std::size_t index = 0; index < std::min<std::size_t>(count, events.size()); ++index) {
            content.bytes(attributesSize);
            const std::uint32_t ids = content.u32();
            if (const std::string_view name = content.countedText(); !name.empty())
                events[index].name = name;
            content.bytes(ids, 8);
        }
    }
}

void Header::addBuildId(std::uint16_t flags, Fields content) {
    constexpr std::uint16_t kStatesSize = 1 << 15;
    constexpr std::size_t kLongest = 20;
    content.u32();
    const std::string_view id = content.bytes(24);
    const int mode = flags & PERF_RECORD_MISC_CPUMODE_MASK;
    if (!id.empty() && mode != PERF_RECORD_MISC_GUEST_KERNEL && mode != PERF_RECORD_MISC_GUEST_USER)
        buildIds[std::string(content.text())] = code::hexDigits(
            id.substr(0, flags & kStatesSize ? std::min<std::size_t>(id[kLongest], kLongest) : kLongest));
}

Event* Header::eventWithId(std::uint64_t id) {
    const auto found = eventOfId.find(id);
    return found == eventOfId.end() ? nullptr : &events[found->second];
}

} // namespace capview::perf
