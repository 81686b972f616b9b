#include "app/recorder/library/frame_sizes.h"

#include "app/recorder/library/interlude.h"

#include <unwind.h>

namespace capview::recorder {
namespace {

/// The stack pointer of the caller of the function that is at `probe`; zero without unwinding tables.
Address callersStack(Address probe) {
    struct Search {
        Address probe;
        bool isPast = false;
        Address stack = 0;
    } search{probe};
    _Unwind_Backtrace(
        [](_Unwind_Context* context, void* data) {
            Search& state = *static_cast<Search*>(data);
            if (state.isPast) {
                state.stack = _Unwind_GetCFA(context);
                return _URC_END_OF_STACK;
            }
            state.isPast = _Unwind_GetIP(context) == state.probe;
            return _URC_NO_REASON;
        },
        &search);
    return search.stack;
}

} // namespace

void FrameSizes::learn(Address probe, Address function, Address stack) {
    Address words = kUnknown;
    Interlude::run([&] {
        // Only at a function's first probe is the size always the same: later the function may have called alloca.
        if (isFirstProbeOf(function, probe))
            words = (callersStack(probe) - stack) / sizeof(Address) - 1;
    });
    const std::uint64_t entry = probe << kSizeBits | (words < kNotLearnt ? words : kUnknown);
    for (Address step = 0; step < kLongestSearch; ++step) {
        if (std::uint64_t found = 0; slot(probe, step).compare_exchange_strong(found, entry) || found == entry)
            return;
    }
}

void FrameSizes::forgetAll() {
    for (std::atomic<std::uint64_t>& entry : entries_) {
        if (entry.load(std::memory_order_relaxed))
            entry = 0;
    }
}

} // namespace capview::recorder
