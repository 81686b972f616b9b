#pragma once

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

/// Whether the call's return address lies where the frame's calls usually put theirs.
inline bool isCalledDirectly(const Thread& thread, const Frame& frame, const Frame& call) {
    const Address place = frame.stack - sizeof(Address);
    return isReadable(thread, place, call) && wordAt(place) == call.returnAddress;
}

/// Whether the call's return address lies below the frame. It does for a true callee, whatever their frames' sizes.
inline bool returnsBelow(const Thread& thread, const Frame& frame, const Frame& call) {
    constexpr Address kLongestSearch = 64 << 10;
    if (isCalledDirectly(thread, frame, call)) [[likely]]
        return true;
    if (frame.stack - call.stack > kLongestSearch)
        return true;
    // Going upwards, the search ends at the return address at the latest, so it stays on the call's own stack.
    for (Address place = call.stack; place < frame.stack; place += sizeof(Address)) {
        if (wordAt(place) == call.returnAddress)
            return true;
    }
    return false;
}

/// A hook cannot be reached again from within itself in one machine frame; if it is, the earlier call has ended.
inline bool isProbeUnderWay(const Frame& top, const Frame& call) {
    for (const Frame* frame = &top; frame->stack == top.stack; --frame) {
        if (frame->probe == call.probe)
            return true;
    }
    return false;
}

/// Whether a frame further up has made this call, in the place of one that was under way. `returnsBelow` can be fooled
/// by a stale copy of the return address in a large frame; this is the second opinion before a new path is added.
inline bool isCalledByAncestor(const Thread& thread, const Frame& top, const Frame& call) {
    constexpr int kLongestSearch = 256;
    if (!top.key || isCalledDirectly(thread, top, call))
        return false;
    const Frame* child = &top;
    for (int step = 0; step < kLongestSearch && child->key; ++step, --child) {
        const Frame& ancestor = child[-1];
        if (child->returnAddress == call.returnAddress)
            return false;
        if (ancestor.key && ancestor.stack != child->stack && isCalledDirectly(thread, ancestor, call))
            return true;
    }
    return false;
}

inline const Import* importOf(const Frame& frame) {
    return frame.wrapped && frame.probe < kImportCount ? &imports[frame.probe] : nullptr;
}

/// `onStack` is false if the call's stack position is not an address; see `placeOnSignalStack`.
inline Relation relateCompiled(const Thread& thread, const Frame& top, const Frame& call, bool onStack = true) {
    if (top.stack < call.stack) [[unlikely]]
        return Relation::Ended;
    if (top.wrapped) [[unlikely]] {
        if (onStack && hasLeftThunk(thread, top, call))
            return Relation::Ended;
        const Import* import = importOf(top);
        const bool isTarget = import && (import->target == call.key || import->alias == call.key);
        return isTarget && call.returnAddress == top.returnAddress ? Relation::Same : Relation::Called;
    }
    if (top.stack != call.stack && (!onStack || returnsBelow(thread, top, call)))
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
    const Import* import = importOf(top);
    return import && call.probe - import->target <= kPenterCallSize ? Relation::Same : Relation::Called;
}

} // namespace capview::recorder
