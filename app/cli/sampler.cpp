#include "app/cli/sampler.h"

#include "app/cli/perf_process.h"
#include "app/recorder/host/child.h"
#include "model/base/counts.h"
#include "model/formats/load.h"
#include "model/formats/perf/data/perf_data.h"
#include "model/formats/perf/event_metrics.h"
#include "model/writers/cap_writer.h"

#include <QFile>
#include <QStandardPaths>

#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <algorithm>
#include <bit>
#include <csignal>
#include <filesystem>
#include <future>

namespace capview::cli {
namespace {

using recorder::Descriptor;

constexpr int kUsualFrequency = 499;

std::int64_t kernelSetting(const std::string& name) {
    return QByteArray::fromStdString(recorder::readFile("/proc/sys/kernel/" + name).value_or(""))
        .trimmed()
        .toLongLong();
}

/// Asks the kernel itself, since capabilities and security modules have a say as well as its settings.
bool maySample(int process, bool inKernel) {
    perf_event_attr event{};
    event.size = sizeof event;
    event.type = PERF_TYPE_SOFTWARE;
    event.config = PERF_COUNT_SW_CPU_CLOCK;
    event.disabled = event.exclude_hv = true;
    event.exclude_kernel = !inKernel;
    const Descriptor opened(
        static_cast<int>(syscall(SYS_perf_event_open, &event, process, -1, -1, PERF_FLAG_FD_CLOEXEC)));
    return opened || errno == ESRCH;
}

/// For each processor: as much as this user may lock in memory, within reason.
std::uint64_t bufferBytes() {
    constexpr std::uint64_t kMostEach = 16 << 20, kMostInAll = 256 << 20, kLeast = 128 << 10;
    const std::uint64_t processors = std::max(sysconf(_SC_NPROCESSORS_CONF), 1L), page = getpagesize();
    rlimit locked{};
    getrlimit(RLIMIT_MEMLOCK, &locked);
    const std::uint64_t own = geteuid() == 0 ? kMostInAll : std::min<std::uint64_t>(locked.rlim_cur, kMostInAll);
    const std::uint64_t each = own / processors + kernelSetting("perf_event_mlock_kb") * 1024;
    return std::bit_floor(std::clamp(each, kLeast + page, kMostEach + page) - page);
}

/// As much of the stack as fits in a sample, unless the buffer would then be full before perf can come to empty it, or
/// the copies would come faster than they can be passed on.
std::uint64_t stackBytes(std::uint64_t buffer, std::uint64_t samplesEachSecond, bool isKept) {
    constexpr std::uint64_t kLeast = 8 << 10, kMostKept = 32 << 10, kMost = 63 << 10;
    constexpr std::uint64_t kEmptyingsEachSecond = 30, kMostEachSecond = 128 << 20;
    const std::uint64_t each = std::min(buffer * kEmptyingsEachSecond, kMostEachSecond) / samplesEachSecond;
    return std::clamp(each, kLeast, isKept ? kMostKept : kMost) / 8 * 8;
}

/// See `perf::LiveRecording`. The pages stay untouched: all that the process gets is the shared page of zeros.
void touchStack(std::int32_t process, std::uint64_t start, std::uint64_t end) {
    std::vector<char> unwanted(end - start);
    const iovec here{unwanted.data(), unwanted.size()}, there{reinterpret_cast<void*>(start), unwanted.size()};
    process_vm_readv(process, &here, 1, &there, 1, 0);
}

/// What perf has said, but for its reports of progress and of losses, which the recording itself tells.
std::string warningsIn(const std::string& complaints) {
    QStringList kept;
    for (const QString& line : QString::fromLocal8Bit(complaints).split('\n'))
        if (!line.startsWith("[ perf record: ") && !line.startsWith("Events enabled"))
            kept += line;
    return kept.join(' ').section("Usage: perf", 0, 0).simplified().toStdString();
}

class Sampler {
public:
    Sampler(const Sampling& sampling, const std::string& output, const std::string& notice)
        : sampling_(sampling), output_(output), isKept_(output.ends_with(".data")), seesKernel_(maySample(0, true)),
          path_(QFile::encodeName(QStandardPaths::findExecutable("perf")).toStdString()) {
        if (path_.empty())
            throw CannotSample("--sample needs perf, which is not installed (Debian's package is linux-perf)");
        if (!notice.empty())
            profile_.notices.add(notice);
        if (!seesKernel_)
            profile_.notices.add("time in the kernel is left out, because this user may not sample it; "
                                 "'sysctl kernel.perf_event_paranoid=1' allows that");
    }
    Sampler(const Sampler&) = delete;
    Sampler& operator=(const Sampler&) = delete;
    ~Sampler() {
        progress_.cancel();
        if (perf_)
            perf_->stop();
    }

    void attach(int process) {
        // An older kernel or perf lacks some options, and another recording may hold the memory.
        for (const bool isModest : {false, true}) {
            perf_.emplace(command(isModest), process);
            if (perf_->hasStarted())
                break;
            QFile::resize(QFile::decodeName(output_.c_str()), 0);
        }
        if (!perf_->hasStarted())
            throw CannotSample("perf cannot sample here. It says:\n" + warningsIn(perf_->complaints()) + "\n\n" +
                               advice(process));
        if (sampling_.duration)
            perf_->stopAfter(*sampling_.duration);
        contents_ = std::async(std::launch::async, [this, process] { return collect(process); });
    }

    bool hasEnded() const { return contents_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }

    bool isEmpty() const { return isEmpty_; }

    std::string finish() {
        perf_->stop();
        return contents_.get();
    }

private:
    Arguments command(bool isModest) const {
        constexpr std::uint64_t kModestBuffer = 256 << 10, kLikelyEventsEachSecond = 1'000'000;
        // Every hit of a tracepoint counts, unless the user asks for fewer.
        const bool takesAll = !sampling_.frequency && perf::isTracepoint(sampling_.event);
        const int frequency = sampling_.frequency.value_or(kUsualFrequency);
        const std::uint64_t buffer = isModest ? kModestBuffer : bufferBytes();
        const std::uint64_t stack = stackBytes(buffer, takesAll ? kLikelyEventsEachSecond : frequency, isKept_);
        Arguments words{path_,
                        "--output=" + (isKept_ ? output_ : "-"),
                        "--event=" + sampling_.event,
                        "--call-graph=" + (sampling_.followsFramePointers ? "fp" : "dwarf," + std::to_string(stack)),
                        "--mmap-pages=" + std::to_string(buffer / getpagesize()),
                        "--sample-cpu",
                        "--no-bpf-event"};
        if (!takesAll)
            words.push_back("--freq=" + std::to_string(frequency));
        if (!isModest)
            words.emplace_back("--switch-events");
        if (!isModest && !isKept_)
            words.emplace_back("--buildid-mmap");
        // Programs are to be opened, and stacks touched, while they are still there. Faster sampling fills the buffer
        // soon enough, and could not afford to wake perf each time.
        if (constexpr int kMostWakings = 2000; !isKept_ && !takesAll && frequency <= kMostWakings)
            words.emplace_back("--no-buffering");
        // perf leaves out the kernel's samples by itself, but still asks for its call chains, which some kernels
        // refuse.
        if (!seesKernel_)
            words.emplace_back("--user-callchains");
        return words;
    }

    std::string advice(int process) const {
        if (maySample(0, false) && !maySample(process, false))
            return "Process " + std::to_string(process) +
                   " is another user's, or has changed its rights. Sample it as root.";
        if (maySample(0, false) && sampling_.event != Sampling().event)
            return "'perf list' names the events of this machine. Tracepoints need 'sysctl "
                   "kernel.perf_event_paranoid=-1' "
                   "and the right to read /sys/kernel/tracing.";
        return "An administrator can allow it with 'sysctl kernel.perf_event_paranoid=2'; a container must also permit "
               "perf_event_open. Recording without --sample needs no such right.";
    }

    /// Takes all that perf writes, and leaves the file.
    std::string collect(int process) try {
        if (isKept_) {
            for (char unwanted[256]; perf_->read(unwanted) > 0;) {
            }
        } else {
            const perf::LiveRecording live{touchStack, sampling_.process ? 0 : process};
            perf::readStream([&](std::span<char> room) { return perf_->read(room); }, &live, profile_, progress_);
        }
        progress_.throwIfCancelled();
        const bool hasFailed = !perf_->finish();
        const std::string warnings = warningsIn(perf_->complaints());
        if (hasFailed)
            profile_.notices.addDamage("perf failed before the end" + (warnings.empty() ? "" : ": " + warnings));
        else if (!warnings.empty())
            profile_.notices.add("perf warns: " + warnings);
        const std::vector<std::string> notices = profile_.notices.lines();
        const std::string contents = isKept_ ? "perf's own file, with copies of the program's stack" : write();
        std::ranges::for_each(notices, tell);
        return contents + (seesKernel_ ? "" : ", without time in the kernel");
    } catch (...) {
        perf_->stop();
        throw;
    }

    std::string write() {
        Count samples = 0;
        for (const Section& section : profile_.sections)
            samples += static_cast<Count>(section.samples.size());
        isEmpty_ = samples == 0;
        std::string contents = counted(samples, "sample") + " in " + counted(profile_.sections.size(), "thread");
        if (profile_.dumps.size() > 1)
            contents += " of " + counted(profile_.dumps.size(), "process");
        // Loading the file will tell anew what this step finds.
        const Notices notices = profile_.notices;
        complete(profile_, std::filesystem::path(output_).stem());
        profile_.notices = notices;
        const auto whole = std::make_shared<const Profile>(std::move(profile_));
        const Slice slice(whole, wholeScope(*whole), whole->defaultMetric);
        writeWhole(QFile::decodeName(output_.c_str()), {},
                   [&](Output& out) { writeCap(out, slice, PrivateFacts::Kept); });
        return contents;
    }

    const Sampling& sampling_;
    std::string output_;
    bool isKept_, seesKernel_, isEmpty_ = false;
    std::string path_;
    Profile profile_;
    Progress progress_;
    std::optional<PerfProcess> perf_;
    std::future<std::string> contents_; ///< Last, so that it is waited for before the rest goes.
};

/// That includes earlier runs, and the perf that sampled them.
std::chrono::nanoseconds computingOfEndedChildren() {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return std::chrono::seconds(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           std::chrono::microseconds(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

/// The signals stay blocked, so that a second Ctrl-C cannot lose the recording.
void sampleRunning(Sampler& sampler, int process) {
    sigset_t endings;
    sigemptyset(&endings);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP})
        sigaddset(&endings, signal);
    pthread_sigmask(SIG_BLOCK, &endings, nullptr);
    sampler.attach(process);
    tell("sampling process " + std::to_string(process) + "; Ctrl-C stops");
    for (const timespec patience{0, 20'000'000};
         !sampler.hasEnded() && sigtimedwait(&endings, nullptr, &patience) < 0;) {
    }
}

} // namespace

SampledRun sample(const Sampling& sampling, const Arguments& command, const std::string& output,
                  const std::string& notice) {
    Sampler sampler(sampling, output, notice);
    if (sampling.process != 0) {
        sampleRunning(sampler, sampling.process);
        return {0, sampler.finish()};
    }
    // perf is not to start the program: it would change its environment, its output and its signals.
    recorder::Child child(command, {}, nullptr, [&](int process) { sampler.attach(process); });
    const auto computedBefore = computingOfEndedChildren();
    const auto start = std::chrono::steady_clock::now();
    SampledRun run{.waitStatus = child.wait(), .elapsed = std::chrono::steady_clock::now() - start};
    run.computing = computingOfEndedChildren() - computedBefore;
    run.contents = sampler.finish();
    run.isEmpty = sampler.isEmpty();
    return run;
}

} // namespace capview::cli
