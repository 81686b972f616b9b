#pragma once

#include "app/recorder/library/frame_sizes.h"
#include "app/recorder/library/imports.h"
#include "app/recorder/library/thread.h"

// Not every call reports its end: longjmp skips the exit hooks, and so do exceptions in Clang's code. So each new call
// is checked against the stack to see whether the latest call under way can still be its caller.

namespace capview::recorder {

enum class Relation {
    Called,  ///< The new call was made within the frame, directly or not.
    Inlined, ///< The same, and the two share a machine frame.
    Same,    ///< The frame is a patched import of this very function.
    Ended,   ///< The frame has gone from the stack.
};

inline Address wordAt(Address address) {
    return *reinterpret_cast<const Address*>(address);
}

/// A frame may lie on a fiber's stack that has been freed since.
inline bool isReadable(const Thread& thread, Address address, const Frame& call) {
    return thread.isOnOwnStack(address) || (address ^ call.stack) < kPageSize;
}

inline bool hasLeftThunk(const Thread& thread, const Frame& wrapped, const Frame& call) {
    return isReadable(thread, wrapped.stack, call) && wordAt(wrapped.stack) != wrapped.returnAddress;
}

/// Whether the call's return address lies below the frame, as a true callee's does, going by a search. A stale copy of
/// the address can fool that, so it is only for calls whose frame size is unknown.
inline bool returnsBelow(const Frame& frame, const Frame& call) {
    constexpr Address kLongestSearch = 64 << 10;
    if (frame.stack - call.stack > kLongestSearch)
        return true;
    // Going upwards, the search ends at the return address at the latest, so it stays on the call's own stack.
    for (Address place = call.stack; place < frame.stack; place += sizeof(Address)) {
        if (wordAt(place) == call.returnAddress)
            return true;
    }
    return false;
}

/// Where a compiled call's return address lies; zero if that is not known.
inline Address returnSlotOf(const Frame& call, Address frameSize) {
    const Address place = call.stack + frameSize * sizeof(Address);
    // A function that aligns its stack has no fixed size.
    return frameSize < FrameSizes::kNotLearnt && wordAt(place) == call.returnAddress ? place : 0;
}

/// A hook cannot be reached again from within itself in one machine frame; if it is, the earlier call has ended.
inline bool isProbeUnderWay(const Frame& top, const Frame& call) {
    for (const Frame* frame = &top; frame->stack == top.stack; --frame) {
        if (frame->probe == call.probe && !frame->wrapped)
            return true;
    }
    return false;
}

inline const Import* importOf(const Frame& frame) {
    return frame.wrapped && (frame.key & kImportKey) ? &imports[(frame.key >> 32) % kImportCount] : nullptr;
}

/// `onStack` is false if the call's stack position is not an address; see `placeOnSignalStack`.
inline Relation relateCompiled(const Thread& thread, const Frame& top, const Frame& call, Address returnSlot,
                               bool onStack = true) {
    if (top.stack < std::max(call.stack, returnSlot)) [[unlikely]]
        return Relation::Ended;
    if (top.wrapped) [[unlikely]] {
        if (onStack && hasLeftThunk(thread, top, call))
            return Relation::Ended;
        const Import* import = importOf(top);
        const bool isTarget = import && (import->target == call.key || import->alias == call.key);
        return isTarget && call.returnAddress == top.returnAddress ? Relation::Same : Relation::Called;
    }
    if (returnSlot) [[likely]]
        return returnSlot < top.stack ? Relation::Called : Relation::Ended;
    if (top.stack != call.stack && (!onStack || returnsBelow(top, call)))
        return Relation::Called;
    return call.returnAddress == top.returnAddress && !isProbeUnderWay(top, call) ? Relation::Inlined : Relation::Ended;
}

/// A tail call is one that finds a thunk's return address already in place.
inline Relation relateWrapped(const Thread& thread, const Frame& top, const Frame& call, bool isTailCall,
                              bool onStack = true) {
    if (top.stack > call.stack) [[likely]]
        return top.wrapped && onStack && hasLeftThunk(thread, top, call) ? Relation::Ended : Relation::Called;
    if (top.stack < call.stack || !isTailCall)
        return Relation::Ended;
    // One function seen twice: through an import and then `_penter`, or through a library's import and the program's.
    const Import* first = importOf(top);
    const Import* second = importOf(call);
    return first && (second ? second->alias == first->target : call.key - first->target <= kPenterCallSize)
               ? Relation::Same
               : Relation::Called;
}

} // namespace capview::recorder
