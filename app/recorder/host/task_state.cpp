#include "app/recorder/host/task_state.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace capview::recorder {
namespace {

/// Beyond this, files are opened for each look, so that thousands of threads leave descriptors for the recordings.
int highestKeptDescriptor() {
    static const int highest = static_cast<int>(std::min(sysconf(_SC_OPEN_MAX) / 4, 4096L));
    return highest;
}

std::string_view firstBytes(const Descriptor& file, std::array<char, 128>& room) {
    return {room.data(),
            static_cast<std::size_t>(std::max<ssize_t>(0, pread(file.get(), room.data(), room.size(), 0)))};
}

} // namespace

TaskState::TaskState(int process, int thread)
    : folder_("/proc/" + std::to_string(process) + "/task/" + std::to_string(thread)) {
    processorShare();
    share_ = 1;
}

TaskState::Doing TaskState::doing() {
    if (!stat_)
        stat_ = Descriptor(open((folder_ + "/stat").c_str(), O_RDONLY | O_CLOEXEC));
    std::array<char, 128> room{};
    const std::string_view line = firstBytes(stat_, room);
    if (stat_.get() > highestKeptDescriptor())
        stat_ = Descriptor();
    // The state follows the name, which may hold any letter.
    const std::size_t nameEnd = line.rfind(')');
    if (nameEnd == std::string_view::npos || nameEnd + 2 >= line.size())
        return wasSeen_ ? Doing::Ended : Doing::Unknown;
    wasSeen_ = true;
    const char state = line[nameEnd + 2];
    return state == 'R' ? Doing::Running : state == 'Z' || state == 'X' ? Doing::Ended : Doing::Waiting;
}

double TaskState::processorShare(double seenRunning) {
    std::array<char, 128> room{};
    const std::string_view line =
        firstBytes(Descriptor(open((folder_ + "/schedstat").c_str(), O_RDONLY | O_CLOEXEC)), room);
    std::int64_t ran = 0;
    std::int64_t queued = 0;
    const char* blank = std::from_chars(line.begin(), line.end(), ran).ptr;
    if (blank != line.end() && std::from_chars(blank + 1, line.end(), queued).ec == std::errc() && ran > ran_) {
        share_ = static_cast<double>(ran - ran_) / static_cast<double>(ran - ran_ + queued - queued_);
        // The kernel wakes sleepers together with the observer where it can, so they are seen awake too often.
        if (seenRunning > 0)
            share_ = std::min(1.0, static_cast<double>(ran - ran_) / seenRunning);
        ran_ = ran;
        queued_ = queued;
    }
    return share_;
}

} // namespace capview::recorder
