#include "app/recorder/shared/dump_text.h"

#include "app/recorder/shared/block.h"
#include "app/recorder/shared/files.h"
#include "app/recorder/shared/measures.h"
#include "app/recorder/shared/routine_names.h"
#include "app/recorder/shared/text.h"
#include "app/recorder/shared/tick_length.h"

#include <array>
#include <ctime>

namespace capview::recorder {
namespace {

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
    return "Run: " + hexDigits(run);
}

constexpr std::string_view kEnd = "\n<<<< END OF LISTINGS >>>>\n\n";

class Writer {
public:
    Writer(int file, const Segment& segment, const Snapshot& snapshot)
        : file_(file), segment_(segment), recording_(*segment), snapshot_(snapshot),
          names_(snapshot, recording_.program.nameLength),
          measures_(snapshot, nanosecondsPerTick(recording_.program.clock)) {}

    void write(bool hasSequelLine) {
        text_ += title(segment_.textAt(recording_.program.name));
        if (hasSequelLine)
            line(kNoSequel);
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
        line("Command: " + std::string(segment_.textAt(program.command)));
        line(runLine(program.run));
        line("Process: " + std::to_string(recording_.process) + " (" + hexDigits(recording_.token) + ")");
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

    std::uint64_t nanoseconds(Ticks time) const { return measures_.nanoseconds(time); }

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
    Measures measures_;
    std::string text_;
};

} // namespace

void writeDump(int file, const Segment& segment, const Snapshot& snapshot, bool hasSequelLine) {
    Writer(file, segment, snapshot).write(hasSequelLine);
}

std::string dumpOfNotices(const std::string& program, std::uint64_t run, const std::vector<std::string>& notices) {
    std::string text = title(program).append(kNoSequel) + '\n' + runLine(run) + '\n';
    for (const std::string& notice : notices)
        text.append(oneLine(labelled(notice))) += '\n';
    return text.append(kEnd);
}

} // namespace capview::recorder
