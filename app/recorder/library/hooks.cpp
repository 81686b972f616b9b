#include "app/recorder/library/hooks.h"

#include "app/recorder/library/calibration.h"
#include "app/recorder/library/nesting.h"
#include "app/recorder/library/thunks.h"
#include "app/recorder/shared/x86_64/counter.h"

#include <sys/syscall.h>

#include <csignal>

// Each event has a quick path for the ordinary case, which calls nothing, and a careful one that handles every case.
// This file is compiled without vector registers, so that the trampolines need not save them.

namespace capview::recorder {
namespace {

/// What a trampoline does next: have `thunk` call `target`, or jump there if `thunk` is zero.
struct Route {
    Address target;
    Address thunk;
};

Thread* readyThread() {
    Thread* thread = Thread::current();
    return thread && thread->isReady() ? thread : nullptr;
}

Ticks carefulNow(const Thread& thread) {
    return readClock(thread.program().clock);
}

/// A signal stack may lie above the thread's own, where a handler would seem to have outlived every call under way.
/// Its positions are then replaced by offsets, which are lower than any address. Returns whether that was done.
bool placeOnSignalStack(const Thread& thread, Address& position) {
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

void popBelow(Thread& thread, Address position, Ticks now) {
    for (Frame* top = thread.top(); top->stack < position; top = thread.top())
        thread.pop(top, now);
}

bool pushQuickly(Thread& thread, Frame* parent, Frame call, const ProbeCost& cost) {
    call.node = thread.find(parent->node, call.key);
    if (call.node == kLostNode || !thread.hasRoomAbove(parent) || thread.isDueForCalibration()) [[unlikely]]
        return false;
    thread.push(parent, call);
    if (thread.isCounting()) [[likely]]
        thread.start(call.node, readCounter(), cost);
    return true;
}

void pushCarefully(Thread& thread, Frame call, const ProbeCost& cost) {
    if (!thread.makeRoom(1))
        return Thread::countLostCall();
    if (thread.isDueForCalibration())
        calibrate(thread);
    call.node = thread.findOrAdd(thread.top()->node, call.key);
    thread.push(thread.top(), call);
    if (call.node == kLostNode)
        Thread::countLostCall();
    else if (thread.isCounting())
        thread.start(call.node, carefulNow(thread), cost);
}

/// A function reached both ways counts once: its compiled hooks take over the frame of the patched import.
void takeOver(Thread& thread, Frame& wrapped, const Frame& call) {
    wrapped = {call.stack, call.key, call.returnAddress, call.probe, wrapped.node, false};
    thread.addOverhead(thread.costs.compiled.inside);
}

void finishProbe(Thread& thread, const ProbeCost& cost) {
    thread.addOverhead(cost.whole - cost.inside);
}

[[gnu::noinline]] void enterCompiledCarefully(Address stack, Address function, Address returnAddress, Address probe) {
    Thread* thread = Thread::upToDate();
    if (!thread)
        return Thread::countLostCall();
    Frame call{stack, function, returnAddress, probe};
    if (FrameSizes::at(probe) == FrameSizes::kNotLearnt)
        FrameSizes::learn(probe, function, stack);
    Address returnSlot = returnSlotOf(call, FrameSizes::at(probe));
    const bool onStack = !placeOnSignalStack(*thread, call.stack);
    if (returnSlot)
        returnSlot -= stack - call.stack;
    Relation relation{};
    while ((relation = relateCompiled(*thread, *thread->top(), call, returnSlot, onStack)) == Relation::Ended)
        thread->pop(thread->top(), carefulNow(*thread));
    if (relation == Relation::Same)
        return takeOver(*thread, *thread->top(), call);
    if (relation == Relation::Inlined)
        call.stack = thread->top()->stack;
    pushCarefully(*thread, call, thread->costs.compiled);
}

/// `isTailCall`: the function has taken down its frame and jumped to the hook, so `stack` is already its caller's.
[[gnu::noinline]] void exitCompiledCarefully(Address stack, Address function, Address returnAddress, bool isTailCall) {
    // An exit without a frame, as after a switch of fibers, must not search a deep stack each time.
    constexpr int kLongestSearch = 64;
    Thread* thread = Thread::upToDate();
    if (!thread)
        return;
    const Ticks now = carefulNow(*thread);
    placeOnSignalStack(*thread, stack);
    popBelow(*thread, stack, now);
    const bool wasTooDeep = !thread->makeRoom(1) && stack < thread->top()->stack;
    if (!isTailCall && !wasTooDeep) {
        Frame* frame = thread->top();
        for (int step = 0; step < kLongestSearch && frame->key; ++step, --frame) {
            if (frame->key == function && (step == 0 || frame->returnAddress == returnAddress)) {
                for (; step >= 0; --step)
                    thread->pop(thread->top(), now);
                break;
            }
        }
    }
    finishProbe(*thread, thread->costs.compiled);
}

/// A call arriving at a trampoline.
struct WrappedCall {
    WrappedCall(Address* returnSlot, Address which)
        : slot(returnSlot), isTailCall(isInThunk(*slot)),
          route{which < kImportCount ? Address{imports[which].target} : which,
                isTailCall ? 0 : Thunks::returningTo(*slot)},
          frame{toAddress(slot),
                which < kImportCount ? kImportKey | imports[which].label : which,
                isTailCall ? *slot : route.thunk + kThunkCallSize,
                which,
                kLostNode,
                true} {}

    bool canBeTimed() const { return isTailCall || route.thunk; }
    /// Done before the frame is pushed, or a signal handler would take it for one that has ended.
    void redirectReturn() const { *slot = frame.returnAddress; }

    Address* slot;
    bool isTailCall;
    Route route;
    Frame frame;
};

} // namespace

extern "C" {

[[gnu::flatten]] void capEnter(void* function, void* returnAddress) {
    Frame call{toAddress(__builtin_dwarf_cfa()), toAddress(function), toAddress(returnAddress),
               toAddress(__builtin_return_address(0))};
    const Address frameSize = FrameSizes::at(call.probe);
    if (Thread* thread = readyThread(); thread && frameSize != FrameSizes::kNotLearnt) [[likely]] {
        Frame* top = thread->top();
        const Relation relation = relateCompiled(*thread, *top, call, returnSlotOf(call, frameSize));
        if (relation == Relation::Same) [[unlikely]]
            return takeOver(*thread, *top, call);
        if (relation == Relation::Inlined)
            call.stack = top->stack;
        if (relation != Relation::Ended && pushQuickly(*thread, top, call, thread->costs.compiled)) [[likely]]
            return;
    }
    enterCompiledCarefully(toAddress(__builtin_dwarf_cfa()), call.key, call.returnAddress, call.probe);
}

[[gnu::flatten]] void capExit(void* function, void* returnAddress) {
    const Address stack = toAddress(__builtin_dwarf_cfa());
    const bool isTailCall = __builtin_return_address(0) == returnAddress;
    if (Thread* thread = readyThread()) [[likely]] {
        const Ticks now = readCounter();
        Frame* top = thread->top();
        if (top->key == toAddress(function) &&
            (isTailCall ? top->stack < stack && top[-1].stack >= stack : top->stack == stack)) [[likely]] {
            thread->pop(top, now);
            return finishProbe(*thread, thread->costs.compiled);
        }
    }
    exitCompiledCarefully(stack, toAddress(function), toAddress(returnAddress), isTailCall);
}

[[gnu::flatten, gnu::used]] Route capEnterQuickly(Address* returnSlot, Address which) {
    Thread* thread = readyThread();
    if (!thread) [[unlikely]]
        return {};
    const Address returnAddress = *returnSlot;
    const WrappedCall call(returnSlot, which);
    Frame* top = thread->top();
    if (!call.canBeTimed() || relateWrapped(*thread, *top, call.frame, call.isTailCall) != Relation::Called)
        [[unlikely]]
        return {};
    call.redirectReturn();
    if (pushQuickly(*thread, top, call.frame, thread->costs.wrapped)) [[likely]]
        return call.route;
    *returnSlot = returnAddress;
    return {};
}

[[gnu::used]] Route capEnterCarefully(Address* returnSlot, Address which) {
    WrappedCall call(returnSlot, which);
    Thread* thread = Thread::upToDate();
    if (!thread || !call.canBeTimed()) {
        Thread::countLostCall();
        return {call.route.target, 0};
    }
    const bool onStack = !placeOnSignalStack(*thread, call.frame.stack);
    Relation relation{};
    while ((relation = relateWrapped(*thread, *thread->top(), call.frame, call.isTailCall, onStack)) == Relation::Ended)
        thread->pop(thread->top(), carefulNow(*thread));
    call.redirectReturn();
    if (relation == Relation::Called)
        pushCarefully(*thread, call.frame, thread->costs.wrapped);
    return call.route;
}

[[gnu::flatten, gnu::used]] Address capLeaveQuickly(Address returnSlot) {
    Thread* thread = readyThread();
    if (!thread) [[unlikely]]
        return 0;
    const Ticks now = readCounter();
    if (thread->top()->stack < returnSlot) [[unlikely]]
        return 0;
    popBelow(*thread, returnSlot + 1, now);
    finishProbe(*thread, thread->costs.wrapped);
    return 1;
}

[[gnu::used]] void capLeaveCarefully(Address returnSlot) {
    if (Thread* thread = Thread::upToDate()) {
        const Ticks now = carefulNow(*thread);
        placeOnSignalStack(*thread, returnSlot);
        popBelow(*thread, returnSlot + 1, now);
        finishProbe(*thread, thread->costs.wrapped);
    }
}

} // extern "C"

} // namespace capview::recorder

// The C library has empty hooks of these names. Its version serves programs into which this library is preloaded; ours
// binds a library that was linked to this one, even where the C library comes first in the search order.
asm(".symver capEnter, __cyg_profile_func_enter@GLIBC_2.2.5\n"
    ".symver capEnter, __cyg_profile_func_enter@@CAPPROF_1\n"
    ".symver capExit, __cyg_profile_func_exit@GLIBC_2.2.5\n"
    ".symver capExit, __cyg_profile_func_exit@@CAPPROF_1");
