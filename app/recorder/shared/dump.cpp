#include "app/recorder/shared/dump.h"

#include "app/recorder/shared/block.h"
#include "app/recorder/shared/files.h"
#include "app/recorder/shared/measures.h"
#include "app/recorder/shared/routine_names.h"
#include "app/recorder/shared/tick_length.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstring>
#include <ctime>
#include <system_error>

namespace capview::recorder {
namespace {

constexpr std::string_view kNotice = "Notice: ";

[[noreturn]] void throwErrno() {
    throw std::system_error(errno, std::generic_category());
}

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

std::string labelled(const std::string& notice) {
    return notice.starts_with(kDamage) ? notice : std::string(kNotice) + notice;
}

std::string localTime() {
    const std::time_t now = std::time(nullptr);
    std::tm parts{};
    std::array<char, 32> text{};
    return {text.data(), std::strftime(text.data(), text.size(), "%m/%d/%Y  %H:%M:%S", localtime_r(&now, &parts))};
}

std::string title(std::string_view program) {
    return "Call Profile of " + oneLine(program) + "  -  " + localTime() +
           "\n\nAll times are in microseconds.\nCapView format: 2\n";
}

std::string runLine(std::uint64_t run) {
    return "Run: " + hexadecimal(run).substr(2);
}

constexpr std::string_view kEnd = "\n<<<< END OF LISTINGS >>>>\n\n";

class Writer {
public:
    Writer(int file, const Segment& segment, const Snapshot& snapshot)
        : file_(file), segment_(segment), recording_(*segment), snapshot_(snapshot),
          names_(snapshot, recording_.program.nameLength), tick_(nanosecondsPerTick(recording_.program.clock)),
          measures_(snapshot, tick_) {}

    void write() {
        writeFacts();
        for (const Snapshot::Thread& thread : snapshot_.threads)
            writeThread(thread);
        text_ += kEnd;
        flush();
    }

private:
    void line(std::string_view text) { text_.append(oneLine(text)) += '\n'; }

    void writeFacts() {
        const Recording::Program& program = recording_.program;
        text_ += title(segment_.textAt(program.name));
        line("Command: " + std::string(segment_.textAt(program.command)));
        line(runLine(program.run));
        line("Process: " + std::to_string(recording_.process) + " (" + hexadecimal(recording_.token).substr(2) + ")");
        line("Restarts: " + std::to_string(snapshot_.state.restarts()));
        line(program.clock == Clock::Counter ? "Clock: time stamp counter" : "Clock: monotonic");
        const std::string counted = snapshot_.countingCost > 0
                                        ? ", and " +
                                              std::to_string(nanoseconds(static_cast<Ticks>(snapshot_.countingCost))) +
                                              " ns per call that was only counted"
                                        : "";
        line("Probe cost: " + std::to_string(nanoseconds(program.costs.compiled.whole)) + " ns per compiled call and " +
             std::to_string(nanoseconds(program.costs.wrapped.whole)) + " ns per patched call when last measured" +
             counted + "; already taken off");
        for (const std::string& fact : measures_.facts())
            line(fact);
        if (program.collector && recording_.keeper != getpid())
            line(kWrittenByProcess);
        for (const TextOffset note : recording_.usedNotes()) {
            if (!segment_.textAt(note).starts_with(kNotice))
                line(segment_.textAt(note));
        }
        for (const std::string& notice : snapshot_.notices)
            line(labelled(notice));
        text_ += "(The first call is left out of Min Time and Max Time.)\n\n";
        Block dump;
        dump.add({"Parent", std::to_string(recording_.parent)});
        dump.add({"Threads", std::to_string(snapshot_.threads.size())});
        text_ += dump.named("Dump") + measures_.metrics() + names_.blocks;
    }

    void writeThread(const Snapshot::Thread& thread) {
        line("T h r e a d  #" + std::to_string(thread.number) + ":   (pid|tid=" + hexadecimal(recording_.process) +
             '|' + hexadecimal(thread.id) + "   Client:pid|tid=0x0|0x0)" +
             (thread.name.empty() ? "" : "   Name: " + thread.name) +
             (thread.successors ? " and " + std::to_string(thread.successors) + " more" : ""));
        text_ += "\t\t\t--- Rtn + Callees ---\t--- Rtn - Callees ---\n"
                 "Depth\tRoutine\tCalls\tTot Time\tTime/Call\tTot Time\tTime/Call\tFirst Time\tMin Time\tMax Time\n\n";
        const auto& rows = snapshot_.rows;
        std::vector<std::uint32_t> written;
        int depth = 0;
        for (std::uint32_t index = rows[thread.root].firstChild; index != Snapshot::kNone;) {
            writeRow(rows[index], depth);
            written.push_back(index);
            if (rows[index].firstChild) {
                index = rows[index].firstChild;
                ++depth;
                continue;
            }
            for (; depth > 0 && !rows[index].nextSibling; --depth)
                index = rows[index].parent;
            index = rows[index].nextSibling;
        }
        text_.append("\n").append(measures_.blocksOf(thread, written));
    }

    void writeRow(const Snapshot::Row& row, int depth) {
        text_.append(depth < 10 ? 2 : depth < 100 ? 1 : 0, ' ').append(std::to_string(depth));
        text_.append(row.unfinished ? "\t* " : "\t ").append(names_.routines[row.routine]) += '\t';
        text_ += std::to_string(row.calls);
        for (const Ticks time : {row.total, row.total - row.inCallees}) {
            writeTime(nanoseconds(time));
            writeTime((nanoseconds(time) + row.calls / 2) / row.calls);
        }
        if (row.isSampled)
            text_ += "\tn/a";
        else
            writeTime(nanoseconds(row.first));
        if (row.calls == 1 || row.isSampled) {
            text_ += "\tn/a\tn/a";
        } else {
            writeTime(nanoseconds(row.shortest));
            writeTime(nanoseconds(row.longest));
        }
        text_ += '\n';
        if (text_.size() > 1 << 16)
            flush();
    }

    std::uint64_t nanoseconds(Ticks time) const {
        return static_cast<std::uint64_t>(static_cast<double>(time) * tick_ * 2 + 1) / 2;
    }

    /// In whole numbers, because printf would follow the profiled program's locale.
    void writeTime(std::uint64_t time) {
        text_.append("\t").append(std::to_string(time / 1000)).append(std::to_string(1000 + time % 1000));
        text_[text_.size() - 4] = '.';
    }

    void flush() {
        if (!writeAll(file_, text_))
            throwErrno();
        text_.clear();
    }

    int file_;
    const Segment& segment_;
    const Recording& recording_;
    const Snapshot& snapshot_;
    RoutineNames names_;
    double tick_;
    Measures measures_;
    std::string text_;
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

/// A library of which only the entry points were timed, if it did most of the computing of more than a moment.
std::string libraryWithMostTime(const Snapshot& snapshot) {
    constexpr Ticks kLeastSamples = 100;
    std::vector<Ticks> times(snapshot.modules.size());
    Ticks whole = 0;
    for (const Snapshot::Row& row : snapshot.rows) {
        if (const Ticks time = row.total - row.inCallees - row.waiting; row.calls > 0) {
            times[snapshot.routines[row.routine].module] += time;
            whole += time;
        }
    }
    for (std::size_t index = 0; index < times.size() && whole > kLeastSamples * snapshot.sampleInterval; ++index) {
        const Snapshot::Module& module = snapshot.modules[index];
        if (times[index] > whole / 3 * 2 && !module.isSeenInto && !module.label.starts_with("libc.so") &&
            !module.path.empty())
            return module.label;
    }
    return {};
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
    if (const std::string library = segment->program.showsAllTime ? libraryWithMostTime(snapshot) : "";
        !library.empty())
        notices.push_back("Most of the work is done inside " + library + ". To see into it, add --functions " +
                          library.substr(0, library.find(".so")));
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
            result.bytes = appendWhole(descriptor, [&] { Writer(descriptor, segment, snapshot).write(); });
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

void appendNotices(int file, const std::string& program, std::uint64_t run, const std::vector<std::string>& notices) {
    std::string text = title(program) + runLine(run) + '\n';
    for (const std::string& notice : notices)
        text.append(oneLine(labelled(notice))) += '\n';
    appendWhole(file, [&] {
        const off_t size = lseek(file, 0, SEEK_END);
        [[maybe_unused]] const bool isClean = writeAll(file, text.append(kEnd)) || ftruncate(file, size) == 0;
    });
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
