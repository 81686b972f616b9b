#pragma once

#include "app/recorder/shared/observation.h"
#include "app/recorder/shared/segment.h"

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

namespace capview::recorder {

/// Looks at the recorded processes from a thread of its own, and notes where each of their threads is and whether it
/// runs. That tells computing from waiting, and gives their time to the calls that are only counted.
class Observer {
public:
    Observer();
    ~Observer();

    /// The thread starts with the first process, since the observer is made before the keeper is forked. A segment must
    /// stay where it is until it is forgotten.
    void watch(const Segment& segment);
    void forget(const Segment& segment);
    Observation observationOf(const Segment& segment);

private:
    class ProcessWatch;

    void run(const std::stop_token& stop);

    std::mutex mutex_;
    std::condition_variable_any hasWork_;
    std::map<const Segment*, std::unique_ptr<ProcessWatch>> watches_;
    std::jthread thread_;
};

} // namespace capview::recorder
