#pragma once

#include "app/recorder/shared/segment.h"

#include <string>

// The profiled process's own recording.

namespace capview::recorder {

/// False in a program that is left alone. The recording exists only when it is true.
bool isRecording();
const Segment& segment();

inline Recording& recording() {
    return *segment();
}

/// All bits set, until the kernel clears them in a forked child. That catches even forks that run no fork handlers.
const std::uint32_t* notForkedMask();

/// Creates the recording, in memory that the collector holds if there is one.
bool beginRecording(NodeIndex nodeCapacity, const Contact& collector);
/// Whether `capview record` holds the recording, and is still there to dump it.
bool hasCollector();
/// Where address space is rationed, nearly all of it is left to the program.
std::uint64_t affordableNodes();

/// Gives a forked child a recording of its own, in place of its parent's.
void adoptFork(bool isRunning);
bool wasForked();

/// Remembers what standard error is at the start.
void noteErrorOutput();
/// Writes one line to standard error, if it is still that.
void complain(std::initializer_list<std::string_view> parts);

} // namespace capview::recorder
