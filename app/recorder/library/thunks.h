#pragma once

#include "app/recorder/library/x86_64/processor.h"

#include <array>
#include <atomic>

namespace capview::recorder {

/// Gives each call site its thunk, without a lock.
class Thunks {
public:
    /// The thunk that returns to `returnAddress`. Zero if all are taken, or if that address must stay on the stack.
    static Address returningTo(Address returnAddress) {
        // Neighbouring code gets neighbouring slots, which keeps the busy part of the index small.
        for (Address slot = returnAddress / 4;; ++slot) {
            const std::uint32_t thunk = index_[slot % index_.size()].load(std::memory_order_acquire);
            if (thunk == 0) [[unlikely]]
                return add(returnAddress, slot);
            if (returnAddresses_[thunk] == returnAddress) [[likely]]
                return thunkAddress(thunk);
            if (returnAddresses_[thunk] == ~returnAddress)
                return 0;
        }
    }

    /// Must run before the first probe does.
    static void prepare();

private:
    static Address add(Address returnAddress, Address slot);

    /// Read by the thunks and by the unwinder. An address that must stay has its bits inverted.
    static std::array<Address, kThunkCount> returnAddresses_ asm("capReturnAddresses");
    static std::array<std::atomic<std::uint32_t>, CAP_THUNK_INDEX_SIZE> index_ asm("capThunkIndex");
    static inline constinit std::atomic<std::uint32_t> used_ = 0;
};

} // namespace capview::recorder
