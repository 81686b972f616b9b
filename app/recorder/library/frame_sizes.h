#pragma once

#include "app/recorder/library/x86_64/processor.h"

#include <array>
#include <atomic>

namespace capview::recorder {

/// For each place that calls the entry hook, how far above the stack pointer the function's return address lies.
/// Worked out once from the unwinding tables, and shared by all threads without a lock.
class FrameSizes {
public:
    /// The hook is called from an inlined copy of the function, or there is no telling.
    static constexpr Address kUnknown = (1 << 20) - 1;
    /// `learn` has yet to look.
    static constexpr Address kNotLearnt = kUnknown - 1;

    /// In words.
    static Address at(Address probe) {
        for (Address step = 0; step < kLongestSearch; ++step) {
            const std::uint64_t entry = slot(probe, step).load(std::memory_order_relaxed);
            if ((entry ^ probe << kSizeBits) <= kUnknown) [[likely]]
                return entry & kUnknown;
            if (entry == 0)
                return kNotLearnt;
        }
        return kUnknown;
    }

    /// Must be called from within the hook. `stack` is the function's stack pointer.
    static void learn(Address probe, Address function, Address stack);

    /// For when other code takes the place of a library's.
    static void forgetAll();

private:
    /// The probe's top bits make way for these. Two probes would have to lie 16 TB apart to the byte to be confused.
    static constexpr int kSizeBits = 20;
    static constexpr Address kLongestSearch = 16;

    /// Neighbouring code gets neighbouring slots, which keeps the table's busy part small.
    static std::atomic<std::uint64_t>& slot(Address probe, Address step) {
        return entries_[(probe / 32 + step) % entries_.size()];
    }

    static inline constinit std::array<std::atomic<std::uint64_t>, 1 << 18> entries_{};
};

} // namespace capview::recorder
