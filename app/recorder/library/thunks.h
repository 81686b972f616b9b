#pragma once

#include "app/recorder/library/x86_64/processor.h"

#include <array>
#include <atomic>

extern "C" {
/// Where each thunk returns to. Read by the thunks and by the unwinder.
[[gnu::visibility("hidden"),
  gnu::used]] inline constinit std::array<std::uintptr_t, CAP_THUNK_COUNT> capReturnAddresses{};
}

namespace capview::recorder {

/// Gives each call site its thunk, without a lock.
class Thunks {
public:
    /// The thunk that returns to `returnAddress`; zero if all are taken.
    static Address returningTo(Address returnAddress) {
        for (std::uint32_t slot = (returnAddress * 0x9e3779b97f4a7c15) >> 40;; ++slot) {
            std::atomic<std::uint32_t>& entry = index_[slot % index_.size()];
            std::uint32_t thunk = entry.load(std::memory_order_acquire);
            if (thunk == 0) [[unlikely]] {
                const std::uint32_t fresh = used_ < kThunkCount ? ++used_ : kThunkCount;
                if (fresh >= kThunkCount)
                    return 0;
                capReturnAddresses[fresh] = returnAddress;
                if (entry.compare_exchange_strong(thunk, fresh))
                    thunk = fresh;
            }
            if (capReturnAddresses[thunk] == returnAddress) [[likely]]
                return thunkAddress(thunk);
        }
    }

private:
    static inline constinit std::array<std::atomic<std::uint32_t>, 2 * kThunkCount> index_{};
    static inline constinit std::atomic<std::uint32_t> used_ = 0;
};

} // namespace capview::recorder
