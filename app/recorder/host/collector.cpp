#include "app/recorder/host/collector.h"

#include "app/recorder/shared/snapshot.h"

#include <fcntl.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <system_error>

namespace capview::recorder {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kStillRunning = " was still running.";

std::uint64_t inodeOf(const Descriptor& file, const std::string& path) {
    struct stat status{};
    if (fstat(file.get(), &status) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot write " + path);
    return status.st_ino;
}

/// Leaves enough for connections and for reading symbols.
bool canSpareDescriptor() {
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    const Descriptor lowestFree(open("/", O_PATH | O_CLOEXEC));
    return lowestFree && lowestFree.get() + Listener::kMostWaiting + 16 < files.rlim_cur;
}

/// Adds the dumps of processes that could not reach the collector, and wrote their own.
void countOwnDumps(int file, Summary& summary) {
    std::ifstream text(pathOfDescriptor(file));
    bool isOwn = false;
    for (std::string line; std::getline(text, line);) {
        if (line.starts_with("Call Profile of")) {
            isOwn = false;
        } else if (line == kWrittenByProcess) {
            isOwn = true;
            ++summary.seen;
            ++summary.processes;
        } else if (isOwn) {
            const std::size_t depthEnd = line.find_first_not_of(" 0123456789");
            summary.threads += line.starts_with("T h r e a d");
            summary.paths += depthEnd != 0 && depthEnd != std::string::npos && line[depthEnd] == '\t';
        }
    }
}

/// Fewer as the file grows, since a build runs a compiler hundreds of times. A limit that the user has set stands.
std::size_t mostPaths(const Recording& recording, off_t written) {
    if (!environmentValue("CAP_MAX_PATHS").empty())
        return recording.nodeCapacity;
    return written < (50 << 20) ? 250'000 : written < (150 << 20) ? 25'000 : 2'500;
}

/// Zero for the program itself, whose parent is the keeper.
int parentOf(int process) {
    const std::string status = readFile("/proc/" + std::to_string(process) + "/stat").value_or("");
    const std::size_t nameEnd = status.rfind(") ");
    const int parent = nameEnd == std::string::npos ? 0 : std::atoi(status.c_str() + nameEnd + 3);
    return parent == getpid() ? 0 : parent;
}

off_t sizeOf(const Descriptor& file) {
    return lseek(file.get(), 0, SEEK_END);
}

} // namespace

Collector::Collector(std::string program, std::string outputPath)
    : program_(std::move(program)), outputPath_(std::move(outputPath)),
      output_(open(outputPath_.c_str(), O_RDWR | O_APPEND | O_CLOEXEC)), listener_(inodeOf(output_, outputPath_)) {}

void Collector::answerWaiting() {
    listener_.serve(
        [this](const Request& request, int process, Descriptor& file) { return fulfil(request, process, file); });
}

Reply Collector::fulfil(const Request& request, int process, Descriptor& file) {
    Reply reply{};
    strangers_.forget(process);
    const auto isMeant = [&](const Segment& segment) { return segment->token == request.value; };
    switch (request.kind) {
    case Request::Memory:
        if (canSpareDescriptor())
            hold(Segment::createFile(std::min<std::uint64_t>(request.value, Segment::kMostNodes), file), process);
        break;
    case Request::Hold:
        holdSystemV(static_cast<int>(request.value), process);
        break;
    case Request::LeftOut:
        ++leftOut_;
        break;
    case Request::Plan:
        if (const auto segment = std::ranges::find_if(segments_, isMeant); segment != segments_.end())
            file = plans_.fileFor(*segment, request.module);
        break;
    case Request::Dump:
    case Request::End:
        if (const auto segment = std::ranges::find_if(segments_, isMeant); segment != segments_.end()) {
            const DumpResult result = request.kind == Request::End ? dumpLast(*segment) : dump(*segment);
            reply.paths = result.paths;
            result.error.copy(reply.error.data(), reply.error.size() - 1);
            if (request.kind == Request::End)
                segments_.erase(segment);
        }
    }
    return reply;
}

void Collector::hold(std::optional<Segment> segment, int process) {
    if (!segment)
        return;
    Recording& recording = **segment;
    if (process)
        recording.process = process;
    recording.parent = parentOf(recording.process);
    recording.keeper = getpid();
    recording.isAwaited = hasConcluded_;
    recording.collected = true;
    strangers_.forget(recording.process);
    // The process has replaced its program.
    for (const Segment& earlier : segments_) {
        if (earlier->process == recording.process && !earlier.isShared())
            earlier->stop();
    }
    observer_.watch(segments_.emplace_back(std::move(*segment)));
    ++summary_.seen;
}

void Collector::holdStandIn(int program) {
    constexpr NodeIndex kRoom = 1 << 16;
    const auto notice = std::exchange(standInNotice_, std::nullopt);
    if (auto segment = notice ? Segment::createFile(kRoom, standInFile_) : std::nullopt) {
        StandIns::describe(*segment, program_, program, contact());
        segment->addNotice(*notice);
        hold(std::move(segment), program);
    }
}

void Collector::holdSystemV(int id, int process) {
    // In another IPC namespace the number means other memory.
    if (auto segment = Segment::attach(id); segment && (*segment)->program.collector.requestKey == contact().requestKey)
        hold(std::move(segment), process);
}

std::chrono::milliseconds Collector::serve(int program, bool hasReaped) {
    holdStandIn(program);
    answerWaiting();
    // With thousands of processes, both are done less often and so stay a small part of the time.
    if (hasReaped || Clock::now() >= nextCheck_) {
        dumpEnded(program);
        nextCheck_ = Clock::now() + 10ms + segments_.size() * 20us;
    }
    if (const auto start = Clock::now(); start >= nextLook_) {
        lookAround();
        nextLook_ = Clock::now() + 20ms + (Clock::now() - start) * 50;
    }
    if (live_ && !hasConcluded_) {
        live_->refresh(output_.get(), [this](int file) {
            for (const Segment& segment : segments_)
                appendTo(file, segment);
        });
    }
    return std::chrono::ceil<std::chrono::milliseconds>(std::max<Clock::duration>(nextCheck_ - Clock::now(), 0ms));
}

void Collector::dumpEnded(int program) {
    for (const Segment& segment : segments_) {
        Recording& recording = *segment;
        if (const int offer = recording.offer) {
            holdSystemV(offer - 1, 0);
            recording.offer = 0;
        }
    }
    // All are stopped first, since a dump takes time.
    const auto isToBeDumped = [&](const Segment& segment) {
        const bool hasEnded = !segment.isShared();
        if (hasEnded)
            segment->stop();
        return hasEnded && (hasConcluded_ || segment->process != program);
    };
    for (const Segment& segment : take(isToBeDumped))
        dumpLast(segment);
}

std::list<Segment> Collector::take(const std::function<bool(const Segment&)>& test) {
    std::list<Segment> taken;
    for (auto next = segments_.begin(); next != segments_.end();) {
        if (const auto segment = next++; test(*segment))
            taken.splice(taken.end(), segments_, segment);
    }
    return taken;
}

void Collector::lookAround() {
    std::set<int> recorded;
    for (const Segment& segment : segments_) {
        if (!segment.isShared())
            continue;
        recorded.insert(segment->process);
        try {
            standIns_.look(segment);
            // A killed process cannot tell its threads' names any more.
            refreshThreadNames(segment, std::to_string(segment->process));
        } catch (const std::bad_alloc&) {
            unwritten_.insert("the recorder ran out of memory, so threads may be misnamed.");
        }
    }
    standIns_.forgetOthers();
    strangers_.look(recorded);
}

std::string Collector::conclude(int program, bool othersLiveOn) {
    holdStandIn(program);
    answerWaiting();
    dumpEnded(program);
    hasConcluded_ = true;
    if (live_)
        live_->remove();
    const std::list<Segment> programs = take([&](const Segment& segment) { return segment->process == program; });
    for (const Segment& segment : programs)
        segment->stop();
    for (const Segment& segment : segments_) {
        // The dump at its end replaces this one.
        segment->isAwaited = true;
        dump(segment, {"Process " + std::to_string(segment->process) + std::string(kStillRunning)});
    }
    for (const Segment& segment : programs)
        dumpLast(segment, &segment == &programs.back() ? takeNotices() : std::vector<std::string>());
    setLastDumpsSequel(false);
    if (sizeOf(output_) != ownBytes_)
        countOwnDumps(output_.get(), summary_);

    std::vector<std::string> notices = takeNotices();
    if (summary_.errors.empty() && summary_.seen > 0)
        summary_.notices.insert(notices.begin(), notices.end());
    if (othersLiveOn && sizeOf(output_) == 0)
        notices.push_back("The program had made no calls when it ended. Processes that it started were still running.");
    writeNotices(notices, othersLiveOn);
    summary_.othersLiveOn = othersLiveOn;
    if (!othersLiveOn)
        listener_.removeFile();
    return summary_.packed();
}

void Collector::finish() {
    for (const Segment& segment : segments_)
        segment->stop();
    for (const Segment& segment : std::exchange(segments_, {}))
        dumpLast(segment);
    writeNotices(takeNotices(), true);
    listener_.removeFile();
}

DumpResult Collector::appendTo(int file, const Segment& segment, const std::vector<std::string>& notices) {
    Observation observation = observer_.observationOf(segment);
    observation.mostPaths = mostPaths(*segment, ownBytes_);
    return appendDump(segment, file, symbols_, notices, observation);
}

DumpResult Collector::dumpLast(const Segment& segment, const std::vector<std::string>& notices) {
    DumpResult result = dump(segment, notices);
    // The program's own dump is still to come.
    if (!hasConcluded_)
        setLastDumpsSequel(true);
    observer_.forget(segment);
    return result;
}

DumpResult Collector::dump(const Segment& segment, const std::vector<std::string>& notices) {
    for (const ModuleRecord& module : segment->usedModules())
        summary_.modules.emplace(segment.textAt(module.name));
    const DumpResult result = appendTo(output_.get(), segment, notices);
    ownBytes_ += result.bytes;
    if (result.bytes > 0)
        noteDumpAt(result.start);
    if (!result.error.empty()) {
        summary_.errors.insert(result.error);
        unwritten_.insert(std::string(kDamage) + "the dump of process " + std::to_string(segment->process) +
                          " could not be written: " + result.error);
    } else if (result.paths > 0) {
        const auto [threads, isFirstDump] = dumpedThreads_.try_emplace(segment->token);
        summary_.processes += isFirstDump;
        if (result.threads > threads->second)
            summary_.threads += result.threads - std::exchange(threads->second, result.threads);
        summary_.paths += result.paths;
    }
    for (const std::string& notice : result.notices) {
        if (!notice.ends_with(kStillRunning))
            (result.bytes > 0 ? summary_.notices : unwritten_).insert(notice);
    }
    return result;
}

std::vector<std::string> Collector::takeNotices() {
    std::vector<std::string> notices(unwritten_.begin(), unwritten_.end());
    unwritten_.clear();
    if (const std::size_t count = std::exchange(leftOut_, 0))
        notices.push_back(missingProcesses(count));
    if (const std::string names = strangers_.takeNames(); !names.empty())
        notices.push_back(std::string(kDamage) +
                          "Not recorded, being static, 32-bit, set-uid or cut off from the recorder: " + names + '.');
    return notices;
}

void Collector::writeNotices(const std::vector<std::string>& notices, bool evenAlone) {
    if (!notices.empty() && (evenAlone || sizeOf(output_) > 0))
        noteDumpAt(appendNotices(output_.get(), program_, contact().run, notices));
}

void Collector::noteDumpAt(off_t start) {
    setLastDumpsSequel(true);
    lastDump_ = start;
}

void Collector::setLastDumpsSequel(bool hasSequel) {
    if (lastDump_)
        setSequel(output_.get(), *lastDump_, hasSequel);
}

} // namespace capview::recorder
