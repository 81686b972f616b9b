#include "app/recorder/library/interlude.h"

#include "app/recorder/library/thread.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <cerrno>
#include <csignal>

// System calls are made directly: a program may have functions of its own under the C library's names.

namespace capview::recorder {
namespace {

/// Keeps signals waiting, but for those that report a fault: the kernel ends a program outright if one of them is
/// blocked.
class SignalsHeld {
public:
    SignalsHeld() {
        constexpr auto bit = [](int signal) { return std::uint64_t{1} << (signal - 1); };
        const std::uint64_t blocked = ~(bit(SIGSEGV) | bit(SIGBUS) | bit(SIGSYS) | bit(SIGTRAP));
        systemCall(SYS_rt_sigprocmask, SIG_BLOCK, toAddress(&blocked), toAddress(&before_), sizeof blocked);
    }
    SignalsHeld(const SignalsHeld&) = delete;
    SignalsHeld& operator=(const SignalsHeld&) = delete;
    ~SignalsHeld() { systemCall(SYS_rt_sigprocmask, SIG_SETMASK, toAddress(&before_), 0, sizeof before_); }

private:
    std::uint64_t before_ = 0;
};

/// Borrowed from a few that all threads share.
class SpareStack {
public:
    SpareStack() {
        for (std::size_t index = 0; index < idle_.size() && !bottom_; ++index)
            bottom_ = idle_[index].exchange(0);
        if (bottom_)
            return;
        constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
        if (const long mapped = systemCall(SYS_mmap, 0, kSize, PROT_READ | PROT_WRITE, kFlags, ~Address{0});
            mapped > 0) {
            bottom_ = mapped;
            systemCall(SYS_mprotect, bottom_, kPageSize, PROT_NONE);
        }
    }
    SpareStack(const SpareStack&) = delete;
    SpareStack& operator=(const SpareStack&) = delete;
    ~SpareStack() {
        for (std::atomic<Address>& place : idle_) {
            if (Address none = 0; !bottom_ || place.compare_exchange_strong(none, bottom_))
                return;
        }
        systemCall(SYS_munmap, bottom_, kSize);
    }

    /// Zero if there was no memory for one.
    Address top() const { return bottom_ ? bottom_ + kSize : 0; }

private:
    static constexpr Address kSize = 128 << 10;
    static inline constinit std::array<std::atomic<Address>, 16> idle_{};

    Address bottom_ = 0;
};

} // namespace

void Interlude::perform(void (*function)(void*), void* argument, bool mutes) {
    if (Thread::isMuted_)
        return function(argument);

    struct Scope {
        explicit Scope(bool mutes) : isClocked(mutes && Thread::current_) {
            // A forked child's clock may be another, and its time starts with its recording.
            if (isClocked && Thread::current_->isInRecording()) {
                start = readClock(Thread::current_->program().clock);
                activity = Thread::current_->activity();
                Thread::current_->setActivity(Activity::Clocked);
            }
            pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelState);
        }
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;
        ~Scope() {
            if (Thread* thread = Thread::current_; thread && isClocked && thread->isInRecording()) {
                thread->addOverhead(readClock(thread->program().clock) -
                                    std::max<Ticks>(start, thread->recording_->restartedAt));
                thread->setActivity(activity);
            }
            errno = savedErrno;
            pthread_setcancelstate(cancelState, nullptr);
        }
        bool isClocked;
        Ticks start = 0;
        Activity activity = Activity::Program;
        int savedErrno = errno;
        int cancelState = 0;
    };
    struct Muting {
        explicit Muting(bool mutes) {
            Thread::isMuted_ = mutes;
            Thread::current_ = mutes ? nullptr : Thread::own_;
        }
        Muting(const Muting&) = delete;
        Muting& operator=(const Muting&) = delete;
        ~Muting() {
            Thread::isMuted_ = false;
            Thread::current_ = Thread::own_;
        }
    };
    const Scope scope(mutes);
    const SignalsHeld signalsHeld;
    const Muting muting(mutes);
    const SpareStack stack;
    capCallOnStack(argument, function, stack.top());
}

} // namespace capview::recorder
