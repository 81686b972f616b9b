#pragma once

#include "app/recorder/shared/segment.h"

#include <chrono>
#include <set>

namespace capview::recorder {

/// Enters in a recording the threads that make no counted call, such as those of a system library, so that the observer
/// finds them and their time is not left out.
class StandIns {
public:
    /// A thread is taken to be such a one if it has no record at two looks in a row.
    void look(const Segment& segment);
    /// Ends a round of looks.
    void forgetOthers() { silent_ = std::exchange(stillSilent_, {}); }

    /// Fills in a new recording for a process that cannot load the recorder.
    static void describe(const Segment& segment, const std::string& program, int process, const Contact& collector);

private:
    std::set<int> silent_;
    std::set<int> stillSilent_;
};

/// Replaces a file's contents with a dump of one row, for a run of which nothing is known but its length.
void dumpWholeRun(const std::string& path, const std::string& program, std::chrono::nanoseconds elapsed,
                  std::chrono::nanoseconds computing, const std::string& notice);

} // namespace capview::recorder
