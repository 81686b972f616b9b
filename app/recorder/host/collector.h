#pragma once

#include "app/recorder/shared/files.h"
#include "app/recorder/shared/segment.h"
#include "app/recorder/shared/settings.h"

#include <chrono>
#include <set>
#include <string>

namespace capview::recorder {

/// Holds on to the recordings of a program and its children, and writes each one's dump when its process is gone,
/// however it went.
class Collector {
public:
    struct Summary {
        std::size_t seen = 0; ///< Processes that loaded the library.
        std::size_t processes = 0;
        std::size_t threads = 0;
        std::size_t paths = 0;
        std::set<std::string> modules;
        std::set<std::string> notices;
        std::set<std::string> errors;
    };

    explicit Collector(std::string outputPath);

    const std::string& outputPath() const { return outputPath_; }
    const std::string& socketName() const { return socketName_; }
    /// Readable when a process is waiting for `serve`.
    int socket() const { return socket_.get(); }

    /// Takes on new processes and dumps those that have ended, but for the main one. To be called often: a process that
    /// is killed is taken to have ended when this notices.
    void serve(int mainProcess);

    /// Dumps what is left, the given process last, since the viewer opens on the last dump.
    Summary finish(int mainProcess);

private:
    void acceptWaiting();
    void dump(const Segment& segment, const std::string& notice = {});

    std::string outputPath_;
    std::string socketName_;
    Descriptor socket_;
    std::vector<Segment> segments_;
    std::chrono::steady_clock::time_point namesRead_;
    Summary summary_;
};

} // namespace capview::recorder
