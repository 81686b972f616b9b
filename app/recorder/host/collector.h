#pragma once

#include "app/recorder/host/child.h"
#include "app/recorder/host/listener.h"
#include "app/recorder/host/live_file.h"
#include "app/recorder/host/observer.h"
#include "app/recorder/host/plans.h"
#include "app/recorder/host/stand_ins.h"
#include "app/recorder/host/strangers.h"
#include "app/recorder/host/summary.h"
#include "app/recorder/shared/dump.h"

#include <chrono>
#include <list>
#include <string>

namespace capview::recorder {

/// Holds on to the recordings of a program and of all processes below it, and writes each one's dump when its process
/// is gone, however it went. Its report is a packed `Summary`.
class Collector : public Attendant {
public:
    /// The file must exist. It stays this run's, whatever name it comes to have.
    Collector(std::string program, std::string outputPath);

    const std::string& outputPath() const { return outputPath_; }
    const Contact& contact() const { return listener_.contact(); }

    /// For a program that cannot load the recorder: keeps just how long each of its threads computes and waits.
    void standInForProgram(std::string notice) { standInNotice_ = std::move(notice); }

    /// Keeps the run so far in another file as well, until the program ends.
    void showLiveIn(std::string path) { live_.emplace(std::move(path)); }

    int descriptor() const override { return listener_.descriptor(); }
    /// A process that is killed is taken to have ended when this notices.
    std::chrono::milliseconds serve(int program, bool hasReaped) override;
    /// Dumps what is left, the program last, since the viewer opens on the last dump.
    std::string conclude(int program, bool othersLiveOn) override;
    void finish() override;

private:
    using Clock = std::chrono::steady_clock;

    void answerWaiting();
    Reply fulfil(const Request& request, int process, Descriptor& file);
    /// `process` is zero if the recording is to be believed.
    void hold(std::optional<Segment> segment, int process);
    void holdStandIn(int program);
    void holdSystemV(int id, int process);
    void dumpEnded(int program);
    /// Takes those that pass the test out of `segments_`.
    std::list<Segment> take(const std::function<bool(const Segment&)>& test);
    /// For one that is then let go of.
    DumpResult dumpLast(const Segment& segment, const std::vector<std::string>& notices = {});
    void lookAround();
    DumpResult appendTo(int file, const Segment& segment, const std::vector<std::string>& notices = {});
    DumpResult dump(const Segment& segment, const std::vector<std::string>& notices = {});
    /// Those of the run that are in no dump yet.
    std::vector<std::string> takeNotices();
    void writeNotices(const std::vector<std::string>& notices, bool evenAlone);
    void noteDumpAt(off_t start);
    void setLastDumpsSequel(bool hasSequel);

    std::string program_;
    std::string outputPath_;
    Descriptor output_;
    Listener listener_;
    std::list<Segment> segments_; ///< The observer relies on their staying in place.
    Observer observer_;
    Plans plans_;
    std::optional<LiveFile> live_;
    SymbolCache symbols_;
    StandIns standIns_;
    std::optional<std::string> standInNotice_;
    Descriptor standInFile_; ///< Keeps that recording going.
    Strangers strangers_;
    std::size_t leftOut_ = 0;
    std::set<std::string> unwritten_;
    off_t ownBytes_ = 0;
    std::optional<off_t> lastDump_; ///< Where it starts.
    bool hasConcluded_ = false;
    Clock::time_point nextCheck_;
    Clock::time_point nextLook_;
    Summary summary_;
    std::map<std::uint64_t, std::size_t> dumpedThreads_; ///< By token, since a process may be dumped several times.
};

} // namespace capview::recorder
