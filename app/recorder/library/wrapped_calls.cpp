// The calls of patched functions and imports that x86_64/probes.S does not deal with by itself.

#include "app/recorder/library/probing.h"
#include "app/recorder/library/process.h"
#include "app/recorder/library/thunks.h"

extern "C" {
[[gnu::visibility("hidden")]] extern const char __ehdr_start[];
[[gnu::visibility("hidden")]] extern const char __etext[];
}

namespace capview::recorder {
namespace {

/// A call arriving at a probe.
struct WrappedCall {
    WrappedCall(Address* returnSlot, std::uint64_t key)
        : slot(returnSlot), isTailCall(isInThunk(*slot)), thunk(isTailCall ? 0 : Thunks::returningTo(*slot)),
          frame{.stack = toAddress(slot),
                .key = key,
                .returnAddress = thunk ? thunk + kThunkCallSize : *slot,
                .wrapped = true} {}

    /// Done before the frame is pushed, or a signal handler would take it for one that has ended.
    void redirectReturn() const { *slot = frame.returnAddress; }

    Address* slot;
    bool isTailCall;
    Address thunk;
    Frame frame;
};

/// With the C library's functions patched, the recorder's own calls of them arrive here too.
bool isRecordersOwn(Address returnAddress, std::uint64_t key) {
    return returnAddress >= toAddress(__ehdr_start) && returnAddress < toAddress(__etext) &&
           !isInThunk(returnAddress) && key != kImportKey;
}

/// Reads the clock only if that will be of use, since it is slow beside a call that is only counted.
void popTop(Thread& thread) {
    thread.pop(thread.top(), thread.top()->counted ? 0 : carefulNow(thread));
}

/// For a call whose return cannot be seen. Its time and its callees count as its caller's.
void countWithoutFrame(Thread& thread, const Frame& call) {
    const NodeIndex node = thread.findOrAdd(thread.top()->node, call.key, true);
    if (node == kLostNode)
        return Thread::countLostCall();
    if (thread.isCounting()) {
        thread.count(node);
        ++recording().unframedCalls;
    }
}

void enter(Thread& thread, WrappedCall& call) {
    const bool onStack = !placeOnSignalStack(thread, call.frame.stack);
    Relation relation{};
    while ((relation = relateWrapped(thread, *thread.top(), call.frame, call.isTailCall, onStack)) == Relation::Ended)
        popTop(thread);
    if (!call.thunk && !call.isTailCall)
        return countWithoutFrame(thread, call.frame);
    call.redirectReturn();
    if (relation != Relation::Called)
        return;
    if (thread.top()->stack == call.frame.stack) {
        // An interpreter may go from one jump to the next without end.
        if (thread.top()->tailCalls >= CAP_MOST_TAIL_CALLS)
            popTop(thread);
        call.frame.tailCalls = thread.top()->tailCalls + 1;
    }
    pushCarefully(thread, call.frame, thread.costs.wrapped);
}

[[gnu::noinline]] Address enterCarefully(Address* returnSlot, std::uint64_t key) {
    const bool isOwn = isRecordersOwn(*returnSlot, key);
    Thread* thread = isOwn ? Thread::current() : readyThread();
    if (!isOwn && !thread)
        thread = Thread::upToDate();
    if (!isOwn && !thread)
        Thread::countLostCall();
    if (!thread)
        return 0;
    Address thunk = 0;
    if (!isOwn) {
        WrappedCall call(returnSlot, key);
        enter(*thread, call);
        thunk = call.thunk;
    }
    thread->setActivity(Activity::Program);
    return thunk;
}

} // namespace

/// Returns the thunk that is to call the function, or zero if the probe is to jump to it.
extern "C" [[gnu::flatten, gnu::used]] Address capEnterWrapped(Address* returnSlot, std::uint64_t key) {
    const Address returnAddress = *returnSlot;
    if (Thread* thread = readyThread(); thread && !isRecordersOwn(returnAddress, key)) [[likely]] {
        const WrappedCall call(returnSlot, key);
        Frame* top = thread->top();
        if (call.thunk && relateWrapped(*thread, *top, call.frame, false) == Relation::Called) [[likely]] {
            call.redirectReturn();
            if (pushQuickly(*thread, top, call.frame, thread->costs.wrapped)) [[likely]] {
                thread->setActivity(Activity::Program);
                return call.thunk;
            }
            *returnSlot = returnAddress;
        }
    }
    return enterCarefully(returnSlot, key);
}

extern "C" [[gnu::flatten, gnu::used]] void capLeaveWrapped(Address returnSlot) {
    Thread* thread = readyThread();
    const bool isReady = thread;
    if (!isReady) [[unlikely]]
        thread = Thread::upToDate();
    if (!thread) [[unlikely]]
        return;
    const Ticks now = isReady ? readCounter() : carefulNow(*thread);
    placeOnSignalStack(*thread, returnSlot);
    int timed = 0;
    for (Frame* top = thread->top(); top->stack <= returnSlot; top = thread->top()) {
        timed += !top->counted;
        thread->pop(top, now);
    }
    thread->addOverhead(timed * (thread->costs.wrapped.whole - thread->costs.wrapped.inside));
    thread->setActivity(Activity::Program);
}

} // namespace capview::recorder
