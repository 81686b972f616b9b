#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace capview::recorder {

/// A file that shows a run so far. It is replaced about once a second, or less often if that takes long.
class LiveFile {
public:
    explicit LiveFile(std::string path) : path_(std::move(path)) {}

    /// If it is time, makes it anew from the run's own file and from what `append` adds to a descriptor.
    void refresh(int runsFile, const std::function<void(int)>& append);
    void remove() const;

private:
    using Clock = std::chrono::steady_clock;

    std::string path_;
    Clock::time_point due_ = Clock::now() + std::chrono::milliseconds(500);
};

} // namespace capview::recorder
