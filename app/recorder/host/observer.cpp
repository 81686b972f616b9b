#include "app/recorder/host/observer.h"

#include "app/recorder/host/thread_watch.h"
#include "app/recorder/shared/tick_length.h"

#include <sys/prctl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <list>
#include <random>

namespace capview::recorder {
namespace {

using namespace std::chrono_literals;

/// For each process. With so many, every other one goes.
constexpr std::size_t kMostSamples = 1 << 16;

/// On a busy machine a thread that asks for short turns gets the processor when it wakes. Older kernels ignore this.
void askForPromptWaking() {
    struct {
        std::uint32_t size = sizeof *this, policy = SCHED_OTHER;
        std::uint64_t flags = 0;
        std::int32_t nice = ::nice(0);
        std::uint32_t priority = 0;
        std::uint64_t turn = 100'000, deadline = 0, period = 0;
    } attributes;
    if (sched_getscheduler(0) == SCHED_OTHER)
        syscall(SYS_sched_setattr, 0, &attributes, 0);
    prctl(PR_SET_TIMERSLACK, 1000);
}

std::chrono::nanoseconds ownProcessorTime() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

void thin(std::vector<Observation::Sample>& samples) {
    std::size_t kept = 0;
    for (std::size_t index = 0; index < samples.size(); index += 2) {
        Observation::Sample joined = samples[std::min(index + 1, samples.size() - 1)];
        joined.time = samples[index].time;
        if (index + 1 < samples.size())
            joined.times += samples[index].times;
        samples[kept++] = joined;
    }
    samples.resize(kept);
}

} // namespace

class Observer::ProcessWatch {
public:
    explicit ProcessWatch(const Segment& segment) : segment_(segment), recording_(*segment) {}

    void look() {
        const State state = recording_.state();
        if (!state.running())
            return;
        if (state.word != state_.word)
            restart(state);
        const Ticks now = readClock(recording_.program.clock);
        findNewThreads();
        const ThreadWatch::Look look{segment_.usedNodes(), now, now - lookedAt_, observation_.looks, stride_};
        observation_.span += look.interval;
        lookedAt_ = now;
        threads_.remove_if([&](Watched& thread) { return !thread.watch.look(look) && retire(thread); });
        if (++observation_.looks % 64 == 0)
            boundSamples();
    }

    Observation observation() {
        if (recording_.state().restarts() != state_.restarts())
            return {};
        for (Watched& thread : threads_)
            thread.watch.settle();
        return observation_;
    }

private:
    struct Watched {
        Watched(int process, ThreadRecord& record, Observation& observation, Ticks millisecond)
            : record(&record), watch(process, record, observation, millisecond) {}

        ThreadRecord* record;
        ThreadWatch watch;
    };

    void restart(State state) {
        threads_.clear();
        observation_ = {};
        lastThread_ = kLostNode;
        stride_ = 1;
        state_ = state;
        lookedAt_ = recording_.restartedAt;
        millisecond_ = static_cast<Ticks>(1e6 / nanosecondsPerTick(recording_.program.clock));
    }

    void findNewThreads() {
        const NodeIndex last = recording_.lastThread;
        const std::span<Node> nodes = segment_.usedNodes();
        std::size_t count = 0;
        for (NodeIndex index = last;
             index != lastThread_ && index != kLostNode && index < nodes.size() && ++count < nodes.size();) {
            ThreadRecord& record = ThreadRecord::in(nodes[index]);
            threads_.emplace_back(recording_.process, record, observation_, millisecond_);
            index = record.previous;
        }
        lastThread_ = last;
        std::erase_if(retired_, [&](ThreadRecord* record) {
            return !record->ended &&
                   (threads_.emplace_back(recording_.process, *record, observation_, millisecond_), true);
        });
    }

    /// A later thread may carry on in its tree.
    bool retire(Watched& thread) {
        thread.watch.settle();
        if (thread.record->ended && thread.record->isReusable)
            retired_.push_back(thread.record);
        return true;
    }

    void boundSamples() {
        std::size_t count = 0;
        for (const auto& [root, thread] : observation_.threads)
            count += thread.samples.size() - !thread.samples.empty();
        if (count < kMostSamples)
            return;
        stride_ *= 2;
        for (auto& [root, thread] : observation_.threads)
            thin(thread.samples);
    }

    const Segment& segment_;
    const Recording& recording_;
    Observation observation_;
    std::list<Watched> threads_;
    std::vector<ThreadRecord*> retired_;
    State state_{};
    NodeIndex lastThread_ = kLostNode;
    Ticks lookedAt_ = 0;
    Ticks millisecond_ = 0;
    std::uint64_t stride_ = 1;
};

Observer::Observer() = default;
Observer::~Observer() = default;

void Observer::watch(const Segment& segment) {
    const std::scoped_lock lock(mutex_);
    watches_[&segment] = std::make_unique<ProcessWatch>(segment);
    hasWork_.notify_one();
    if (!thread_.joinable())
        thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Observer::forget(const Segment& segment) {
    const std::scoped_lock lock(mutex_);
    watches_.erase(&segment);
}

Observation Observer::observationOf(const Segment& segment) {
    const std::scoped_lock lock(mutex_);
    const auto watch = watches_.find(&segment);
    return watch == watches_.end() ? Observation() : watch->second->observation();
}

void Observer::run(const std::stop_token& stop) {
    askForPromptWaking();
    std::minstd_rand random;
    // Uneven steps do not fall in with a program's own rhythm.
    std::uniform_real_distribution unevenly(0.5, 1.5);
    const auto start = std::chrono::steady_clock::now();
    std::chrono::duration<double> usualCost{};
    for (auto spent = ownProcessorTime(); !stop.stop_requested();) {
        std::unique_lock lock(mutex_);
        hasWork_.wait(lock, stop, [this] { return !watches_.empty(); });
        try {
            for (const auto& [segment, watch] : watches_)
                watch->look();
        } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): the next look stands for this one's time too.
        }
        lock.unlock();
        // A long run needs fewer samples, and many threads must not take more than a tenth of a processor.
        const auto before = std::exchange(spent, ownProcessorTime());
        usualCost += (spent - before - usualCost) / 16;
        const std::chrono::duration<double> age = std::chrono::steady_clock::now() - start;
        const auto step = std::clamp<std::chrono::duration<double>>(age / 50'000, 200us, 2ms);
        std::this_thread::sleep_for(std::max(step, usualCost * 10) * unevenly(random));
    }
}

} // namespace capview::recorder
