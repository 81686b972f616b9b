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

/// Creates the recording. `collector` names the socket of `capview record`, if that started the program.
bool beginRecording(NodeIndex nodeCapacity, const std::string& collector);
/// Lets `capview record` and `capview control` see the recording, once it is filled in.
void publishRecording();
/// Gives a forked child a recording of its own, in place of its parent's.
void adoptFork();
bool wasForked();

/// Remembers what standard error is at the start.
void noteErrorOutput();
/// Writes one line to standard error, if it is still that.
void complain(std::initializer_list<std::string_view> parts);

} // namespace capview::recorder
