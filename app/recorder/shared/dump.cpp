#include "app/recorder/shared/dump.h"

#include "app/recorder/shared/files.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace capview::recorder {
namespace {

/// Makes a write past the limit on file sizes fail, where it would otherwise end the program.
class FileSizeSignalGuard {
public:
    FileSizeSignalGuard() {
        sigemptyset(&signal_);
        sigaddset(&signal_, SIGXFSZ);
        pthread_sigmask(SIG_BLOCK, &signal_, &before_);
    }
    FileSizeSignalGuard(const FileSizeSignalGuard&) = delete;
    FileSizeSignalGuard& operator=(const FileSizeSignalGuard&) = delete;
    ~FileSizeSignalGuard() {
        const timespec noWait{};
        sigtimedwait(&signal_, nullptr, &noWait);
        pthread_sigmask(SIG_SETMASK, &before_, nullptr);
    }

private:
    sigset_t signal_{};
    sigset_t before_{};
};

/// Returns how many bytes `write` added.
template <typename Write>
off_t appendWhole(int file, Write write) {
    const FileSizeSignalGuard guard;
    TEMP_FAILURE_RETRY(flock(file, LOCK_EX));
    const off_t size = lseek(file, 0, SEEK_END);
    try {
        write();
    } catch (...) {
        [[maybe_unused]] const int ignored = ftruncate(file, size);
        flock(file, LOCK_UN);
        throw;
    }
    const off_t added = lseek(file, 0, SEEK_END) - size;
    flock(file, LOCK_UN);
    return added;
}

/// How to see more, if most of the computing of more than a moment was in one library of which only the entry points
/// were timed, or outside all calls.
std::string adviceOnHiddenWork(const Snapshot& snapshot) {
    constexpr Ticks kLeastSamples = 100;
    std::vector<Ticks> times(snapshot.modules.size());
    Ticks whole = 0, outside = 0;
    for (const Snapshot::Row& row : snapshot.rows) {
        if (const Ticks time = row.total - row.inCallees - row.waiting; row.calls > 0) {
            const Snapshot::Routine& routine = snapshot.routines[row.routine];
            (routine.isSynthetic ? outside : times[routine.module]) += time;
            whole += time;
        }
    }
    if (whole <= kLeastSamples * snapshot.sampleInterval)
        return {};
    for (std::size_t index = 0; index < times.size(); ++index) {
        const Snapshot::Module& module = snapshot.modules[index];
        if (times[index] > whole / 3 * 2 && !module.isSeenInto && !module.label.starts_with("libc.so") &&
            !module.path.empty())
            return "Most of the work is done inside " + module.label + ". To see into it, add --functions " +
                   module.label.substr(0, module.label.find(".so"));
    }
    return outside > whole / 2 ? "Most of the work is done outside all recorded calls, as in the threads of a library. "
                                 "To see into it, name the library with --functions, or use --sample."
                               : "";
}

/// What the recording leaves out.
void addNotices(const Segment& segment, Snapshot& snapshot) {
    auto& notices = snapshot.notices;
    for (const TextOffset note : segment->usedNotes()) {
        if (const std::string_view line = segment.textAt(note); line.starts_with(kNotice))
            notices.emplace_back(line.substr(kNotice.size()));
    }
    if (const std::uint32_t lost = segment->lostNotes)
        notices.push_back("There was no room for " + std::to_string(lost) + " more notes of what is left out.");
    if (const std::uint64_t lost = segment->lostCalls)
        notices.push_back(std::string(kDamage) + std::to_string(lost) +
                          " calls are missing because the recorder ran out of room; their time "
                          "counts as their callers' own.");
    if (const std::uint64_t calls = segment->unframedCalls)
        notices.push_back(
            std::to_string(calls) +
            " calls came from code whose return addresses must stay as they are, such as code "
            "made at run time. They are counted, but their time and their callees count as their callers'.");
    if (std::string advice = segment->program.showsAllTime ? adviceOnHiddenWork(snapshot) : ""; !advice.empty())
        notices.push_back(std::move(advice));
    if (const std::uint32_t lost = segment->lostChildren)
        notices.push_back(missingProcesses(lost));
    if (std::ranges::any_of(snapshot.threads, &Snapshot::Thread::successors))
        notices.emplace_back("There were so many threads that later ones share the trees of those that had ended.");
}

/// The file of the recording's run, which a later run may have set aside; or for a program that records itself, any.
Descriptor openOutput(const Recording& recording, const std::string& path) {
    constexpr int kFlags = O_WRONLY | O_APPEND | O_CLOEXEC;
    struct stat status{};
    if (!recording.program.collector) {
        Descriptor file(open(path.c_str(), kFlags | O_CREAT, 0600));
        if (file && fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode))
            fchmod(file.get(), status.st_mode & 0700);
        return file;
    }
    for (const char* ending : {"", ".old", ".old.replaced"}) {
        const std::string candidate = path + ending;
        if (stat(candidate.c_str(), &status) == 0 && status.st_ino == recording.program.collector.outputInode)
            return Descriptor(open(candidate.c_str(), kFlags));
    }
    errno = ENOENT;
    return Descriptor();
}

/// `file` gives the descriptor, and is not called unless there is something to write.
template <typename File>
DumpResult dumpInto(File file, const Segment& segment, SymbolCache& symbols, const std::vector<std::string>& notices,
                    const Observation* observation) {
    DumpResult result;
    try {
        Snapshot snapshot = takeSnapshot(segment, symbols, observation);
        addNotices(segment, snapshot);
        snapshot.notices.insert(snapshot.notices.end(), notices.begin(), notices.end());
        result = {.threads = snapshot.threads.size(), .paths = snapshot.paths, .notices = snapshot.notices};
        if (result.paths > 0) {
            const int descriptor = file();
            result.bytes = appendWhole(descriptor, [&] {
                result.start = lseek(descriptor, 0, SEEK_END);
                // Only the collector has an observation, and only it knows of the run's other dumps.
                writeDump(descriptor, segment, snapshot, observation != nullptr);
            });
        }
    } catch (const std::system_error& error) {
        result.error = error.code().message();
    } catch (const std::bad_alloc&) {
        result.error = "out of memory"; // Short enough to need no allocation.
    }
    return result;
}

} // namespace

DumpResult appendDump(const Segment& segment, int file, SymbolCache& symbols, const std::vector<std::string>& notices,
                      const Observation& observation) {
    return dumpInto([&] { return file; }, segment, symbols, notices, &observation);
}

off_t appendNotices(int file, const std::string& program, std::uint64_t run, const std::vector<std::string>& notices) {
    const std::string text = dumpOfNotices(program, run, notices);
    off_t start = 0;
    appendWhole(file, [&] {
        start = lseek(file, 0, SEEK_END);
        [[maybe_unused]] const bool isClean = writeAll(file, text) || ftruncate(file, start) == 0;
    });
    return start;
}

void setSequel(int file, off_t start, bool hasSequel) {
    std::string head(8 << 10, ' ');
    head.resize(std::max<ssize_t>(pread(file, head.data(), head.size(), start), 0));
    const std::size_t place =
        std::min(head.find("\n" + std::string(kSequel)), head.find("\n" + std::string(kNoSequel)));
    if (place == std::string::npos)
        return;
    const std::string line(hasSequel ? kSequel : kNoSequel);
    // While the file is set to append, even `pwrite` goes to its end.
    const int flags = fcntl(file, F_GETFL);
    fcntl(file, F_SETFL, flags & ~O_APPEND);
    [[maybe_unused]] const ssize_t ignored =
        pwrite(file, line.data(), line.size(), start + static_cast<off_t>(place) + 1);
    fcntl(file, F_SETFL, flags);
}

std::string missingProcesses(std::size_t count) {
    return std::string(kDamage) + std::to_string(count) + (count == 1 ? " process is" : " processes are") +
           " missing because there was no shared memory that the recorder could reach.";
}

DumpResult dumpTo(const Segment& segment, const std::string& path) {
    if (const auto reply =
            segment->collected ? ask(segment->program.collector, {Request::Dump, segment->token}) : std::nullopt)
        return {.paths = reply->paths, .error = reply->error.data()};
    SymbolCache symbols;
    Descriptor output;
    const auto file = [&] {
        output = openOutput(*segment, path);
        if (!output)
            throwErrno();
        return output.get();
    };
    return dumpInto(file, segment, symbols, {}, nullptr);
}

} // namespace capview::recorder
