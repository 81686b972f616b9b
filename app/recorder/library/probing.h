#pragma once

#include "app/recorder/library/calibration.h"
#include "app/recorder/library/nesting.h"
#include "app/recorder/shared/x86_64/counter.h"

#include <sys/syscall.h>

#include <csignal>

// What the compiler's hooks and the probes of wrapped calls share. Each event has a quick path for the ordinary case,
// and a careful one that handles every case. Both are compiled without vector registers, so that none need be saved.

namespace capview::recorder {

inline Thread* readyThread() {
    Thread* thread = Thread::current();
    return thread && thread->isReady() ? thread : nullptr;
}

inline Ticks carefulNow(const Thread& thread) {
    return readClock(thread.program().clock);
}

/// A signal stack may lie above the thread's own, where a handler would seem to have outlived every call under way.
/// Its positions are then replaced by offsets, which are lower than any address. Returns whether that was done.
inline bool placeOnSignalStack(const Thread& thread, Address& position) {
    stack_t signalStack{};
    const Address top = thread.top()->stack;
    if (top >= position)
        return false;
    if (systemCall(SYS_sigaltstack, 0, toAddress(&signalStack)) != 0 || !(signalStack.ss_flags & SS_ONSTACK) ||
        top >= toAddress(signalStack.ss_sp))
        return false;
    position -= toAddress(signalStack.ss_sp);
    return true;
}

inline void popBelow(Thread& thread, Address position, Ticks now) {
    for (Frame* top = thread.top(); top->stack < position; top = thread.top())
        thread.pop(top, now);
}

inline bool pushQuickly(Thread& thread, Frame* parent, Frame call, const ProbeCost& cost) {
    call.node = thread.find(parent->node, call.key);
    if (call.node == kLostNode || (call.wrapped && thread.node(call.node).credit == 0) ||
        !thread.hasRoomAbove(parent) || thread.isDueForCalibration()) [[unlikely]]
        return false;
    thread.push(parent, call);
    if (thread.isCounting()) [[likely]]
        thread.start(parent + 1, readCounter(), cost);
    return true;
}

inline void pushCarefully(Thread& thread, Frame call, const ProbeCost& cost) {
    if (!thread.makeRoom(1))
        return Thread::countLostCall();
    if (thread.isDueForCalibration())
        calibrate(thread);
    call.node = thread.findOrAdd(thread.top()->node, call.key, call.wrapped);
    call.counted = call.node != kLostNode && thread.node(call.node).credit == 0;
    thread.push(thread.top(), call);
    if (call.node == kLostNode)
        Thread::countLostCall();
    else if (thread.isCounting())
        call.counted ? thread.count(call.node) : thread.start(thread.top(), carefulNow(thread), cost);
}

inline void finishProbe(Thread& thread, const ProbeCost& cost) {
    thread.addOverhead(cost.whole - cost.inside);
}

} // namespace capview::recorder
