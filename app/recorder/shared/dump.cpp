#include "app/recorder/shared/dump.h"

#include "app/recorder/shared/files.h"
#include "app/recorder/shared/snapshot.h"
#include "app/recorder/shared/symbols.h"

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

std::string oneLine(std::string_view text) {
    std::string line(text);
    std::ranges::replace_if(line, [](unsigned char letter) { return letter < ' '; }, ' ');
    return line;
}

std::string localTime() {
    const std::time_t now = std::time(nullptr);
    std::tm parts{};
    std::array<char, 32> text{};
    return {text.data(), std::strftime(text.data(), text.size(), "%m/%d/%Y  %H:%M:%S", localtime_r(&now, &parts))};
}

class Writer {
public:
    Writer(int file, const Recording& recording, const Snapshot& snapshot)
        : file_(file), recording_(recording), snapshot_(snapshot),
          tick_(nanosecondsPerTick(recording.program.clock, recording.program.anchor)) {}

    void write() {
        writeFacts();
        for (const Snapshot::Thread& thread : snapshot_.threads)
            writeThread(thread);
        text_ += "\n<<<< END OF LISTINGS >>>>\n\n";
        flush();
    }

private:
    void line(std::string_view text) { text_.append(oneLine(text)) += '\n'; }

    void writeFacts() {
        const Recording::Program& program = recording_.program;
        line("Call Profile of " + std::string(recording_.textAt(program.name)) + "  -  " + localTime());
        text_ += "\nAll times are in microseconds.\n";
        line("Command: " + std::string(recording_.textAt(program.command)));
        line("Run: " + hexadecimal(program.run).substr(2));
        line("Process: " + std::to_string(recording_.process) + " (" + hexadecimal(recording_.token).substr(2) + ")");
        line("Restarts: " + std::to_string(snapshot_.state.restarts()));
        line(program.clock == Clock::Counter ? "Clock: time stamp counter" : "Clock: monotonic");
        line("Probe cost: " + std::to_string(nanoseconds(program.costs.compiled.whole)) + " ns per compiled call and " +
             std::to_string(nanoseconds(program.costs.wrapped.whole)) +
             " ns per patched call when last measured; already taken off");
        for (std::size_t i = 0; i < std::min<std::size_t>(recording_.noteCount, recording_.notes.size()); ++i)
            line(recording_.textAt(recording_.notes[i]));
        for (const std::string& notice : snapshot_.notices)
            line("Notice: " + notice);
        text_ += "(The first call is left out of Min Time and Max Time.)\n\n";
    }

    void writeThread(const Snapshot::Thread& thread) {
        line("T h r e a d  #" + std::to_string(thread.number) + ":   (pid|tid=" + hexadecimal(recording_.process) +
             '|' + hexadecimal(thread.id) + "   Client:pid|tid=0x0|0x0)" +
             (thread.name.empty() ? "" : "   Name: " + thread.name));
        text_ += "\t\t\t--- Rtn + Callees ---\t--- Rtn - Callees ---\n"
                 "Depth\tRoutine\tCalls\tTot Time\tTime/Call\tTot Time\tTime/Call\tFirst Time\tMin Time\tMax Time\n\n";
        const auto& rows = snapshot_.rows;
        int depth = 0;
        for (std::uint32_t index = rows[thread.root].firstChild; index != Snapshot::kNone;) {
            writeRow(rows[index], depth);
            if (rows[index].firstChild) {
                index = rows[index].firstChild;
                ++depth;
                continue;
            }
            for (; depth > 0 && !rows[index].nextSibling; --depth)
                index = rows[index].parent;
            index = rows[index].nextSibling;
        }
        text_ += '\n';
    }

    void writeRow(const Snapshot::Row& row, int depth) {
        text_.append(depth < 10 ? 2 : depth < 100 ? 1 : 0, ' ').append(std::to_string(depth));
        text_.append(row.unfinished ? "\t* " : "\t ").append(routine(row.routine)) += '\t';
        text_ += std::to_string(row.calls);
        for (const Ticks time : {row.total, row.total - row.inCallees}) {
            writeTime(nanoseconds(time));
            writeTime((nanoseconds(time) + row.calls / 2) / row.calls);
        }
        writeTime(nanoseconds(row.first));
        if (row.calls == 1) {
            text_ += "\tn/a\tn/a";
        } else {
            writeTime(nanoseconds(row.shortest));
            writeTime(nanoseconds(row.longest));
        }
        text_ += '\n';
        if (text_.size() > 1 << 16)
            flush();
    }

    std::string routine(std::uint32_t index) const {
        const std::string_view whole = snapshot_.routines[index];
        const std::size_t length = recording_.program.nameLength;
        return oneLine(length ? whole.substr(0, whole.find(':') + 1 + length) : whole);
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
    const Recording& recording_;
    const Snapshot& snapshot_;
    double tick_;
    std::string text_;
};

void appendWhole(const std::string& path, const Recording& recording, const Snapshot& snapshot) {
    const FileSizeSignalGuard guard;
    const Descriptor file(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666));
    if (!file)
        throwErrno();
    TEMP_FAILURE_RETRY(flock(file.get(), LOCK_EX));
    const off_t size = lseek(file.get(), 0, SEEK_END);
    try {
        Writer(file.get(), recording, snapshot).write();
    } catch (...) {
        [[maybe_unused]] const int ignored = ftruncate(file.get(), size);
        throw;
    }
    // A child forked meanwhile shares the lock, so closing would not release it.
    flock(file.get(), LOCK_UN);
}

} // namespace

DumpResult appendDump(const Segment& segment, const std::string& path, const std::string& notice) {
    DumpResult result;
    try {
        Snapshot snapshot = takeSnapshot(segment);
        if (const std::uint64_t lost = segment->lostCalls)
            snapshot.notices.push_back(std::to_string(lost) + " calls are missing because the recorder ran out of "
                                                              "room; their time counts as their callers' own.");
        if (!notice.empty())
            snapshot.notices.push_back(notice);
        result = {snapshot.threads.size(), snapshot.paths, snapshot.notices};
        if (result.paths > 0)
            appendWhole(path, *segment, snapshot);
    } catch (const std::system_error& error) {
        result.error = error.code().message();
    } catch (const std::bad_alloc&) {
        result.error = "out of memory"; // Short enough to need no allocation.
    }
    return result;
}

} // namespace capview::recorder
