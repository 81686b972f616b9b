#include "model/formats/perf/data/record.h"

#include <linux/perf_event.h>

#include <bit>

namespace capview::perf {
namespace {

constexpr std::uint64_t kReadsLostCount = 1 << 4, kHasBranchIndex = 1 << 17, kHasBranchCounters = 1 << 19;

std::size_t wordsOf(const Event& event, std::uint64_t fields) {
    return std::popcount(event.sampleFields & fields);
}

/// perf sees to it that all events have their id in the same place.
const Event* eventOf(const Record& record, Header& header) {
    const Event& first = header.events.front();
    if (header.events.size() == 1 || !wordsOf(first, PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER))
        return &first;
    const bool isAtTheEdge = first.sampleFields & PERF_SAMPLE_IDENTIFIER;
    Fields body = record.body;
    if (record.type == PERF_RECORD_SAMPLE) {
        body.bytes(isAtTheEdge ? 0
                               : wordsOf(first, PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR),
                   8);
        return header.eventWithId(body.u64());
    }
    body.bytes(body.size() - 8 * (1 + (isAtTheEdge ? 0 : wordsOf(first, PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU))));
    const Event* event = header.eventWithId(body.u64());
    return event ? event : &first;
}

void readCounters(Fields& body, std::uint64_t format, SampleContent& sample) {
    const int times = std::popcount(format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
    const bool isGroup = format & PERF_FORMAT_GROUP;
    const std::uint64_t count = isGroup ? body.u64() : 1;
    body.bytes(isGroup ? times : 0, 8);
    for (std::uint64_t index = 0; index < count && !body.isShort(); ++index) {
        const std::uint64_t value = body.u64();
        body.bytes(isGroup ? 0 : times, 8);
        if (format & PERF_FORMAT_ID)
            sample.counters.emplace_back(body.u64(), value);
        body.bytes(format & kReadsLostCount ? 8 : 0);
    }
}

} // namespace

bool identify(Record& record, Header& header) {
    record.event = header.events.empty() ? nullptr : eventOf(record, header);
    if (!record.event)
        return false;
    const Event& event = *record.event;
    const bool isSample = record.type == PERF_RECORD_SAMPLE;
    if (!isSample && !event.marksAllRecords)
        return true;
    Fields tail = record.body;
    Fields& fields = isSample ? record.body : tail;
    if (isSample) {
        fields.bytes(wordsOf(event, PERF_SAMPLE_IDENTIFIER), 8);
        record.instruction = event.sampleFields & PERF_SAMPLE_IP ? fields.u64() : 0;
    } else {
        tail.bytes(tail.size() - 8 * wordsOf(event, PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                                                        PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
                                                        PERF_SAMPLE_IDENTIFIER));
    }
    if (event.sampleFields & PERF_SAMPLE_TID) {
        record.process = fields.u32();
        record.thread = fields.u32();
    }
    // perf's made-up records have the time 0, and the waiting times that it sums up have one that no clock reaches.
    if (const Time time = event.sampleFields & PERF_SAMPLE_TIME ? fields.u64() : 0; time > 0)
        record.time = time;
    fields.bytes(wordsOf(event, (isSample ? PERF_SAMPLE_ADDR : 0) | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID), 8);
    if (event.sampleFields & PERF_SAMPLE_CPU)
        record.processor = fields.part(8).u32();
    return !fields.isShort();
}

bool SampleContent::read(const Record& record) {
    const Event& event = *record.event;
    const auto has = [&](std::uint64_t field) { return (event.sampleFields & field) != 0; };
    Fields body = record.body;
    period = has(PERF_SAMPLE_PERIOD) ? body.u64() : event.isByFrequency ? 1 : event.periodOrFrequency;
    if (has(PERF_SAMPLE_READ))
        readCounters(body, event.readFields, *this);
    if (has(PERF_SAMPLE_CALLCHAIN))
        chain = body.part(body.u64(), 8);
    if (has(PERF_SAMPLE_RAW))
        body.bytes(body.u32());
    if (has(PERF_SAMPLE_BRANCH_STACK)) {
        const std::uint64_t count = body.u64();
        body.bytes(event.branchFields & kHasBranchIndex ? 8 : 0);
        branches = body.part(count, 24);
        body.bytes(event.branchFields & kHasBranchCounters ? count : 0, 8);
    }
    if (const std::uint64_t kind = has(PERF_SAMPLE_REGS_USER) ? body.u64() : 0) {
        isProgram32Bit = kind == PERF_SAMPLE_REGS_ABI_32;
        registers = body.part(std::popcount(event.userRegisters), 8);
    }
    stackAskedFor = has(PERF_SAMPLE_STACK_USER) ? body.u64() : 0;
    if (stackAskedFor != 0) {
        stack = body.bytes(stackAskedFor);
        stack = stack.substr(0, body.u64());
    }
    return !body.isShort();
}

} // namespace capview::perf
