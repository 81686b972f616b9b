#include "app/recorder/library/hooks.h"

#include "app/recorder/library/probing.h"

namespace capview::recorder {
namespace {

/// A function reached both ways counts once: its compiled hooks take over the frame of the patched import.
void takeOver(Thread& thread, Frame& wrapped, const Frame& call) {
    wrapped.stack = call.stack;
    wrapped.key = call.key;
    wrapped.returnAddress = call.returnAddress;
    wrapped.probe = call.probe;
    wrapped.wrapped = false;
    thread.addOverhead(thread.costs.compiled.inside);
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

} // extern "C"

} // namespace capview::recorder

// The C library has empty hooks of these names. Its version serves programs into which this library is preloaded; ours
// binds a library that was linked to this one, even where the C library comes first in the search order.
asm(".symver capEnter, __cyg_profile_func_enter@" CAP_FIRST_GLIBC "\n"
    ".symver capEnter, __cyg_profile_func_enter@@CAPPROF_1\n"
    ".symver capExit, __cyg_profile_func_exit@" CAP_FIRST_GLIBC "\n"
    ".symver capExit, __cyg_profile_func_exit@@CAPPROF_1");
