#pragma once

#include <filesystem>
#include <functional>

namespace capview::cli {

struct Repeats {
    int runs = 0;       ///< That are in the file.
    int waitStatus = 0; ///< Of the last one.
};

/// Has `recordOnce` record into a file of its own up to `times` times, and adds each run to `output`. It stops after
/// a run that recorded nothing, that a signal ended, or whose status is not that of the first.
Repeats recordRepeats(int times, const std::filesystem::path& output,
                      const std::function<int(const std::filesystem::path&)>& recordOnce);

} // namespace capview::cli
