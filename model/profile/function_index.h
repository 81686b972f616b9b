#pragma once

#include "model/limits.h"
#include "model/prefetch.h"
#include "model/profile/function_table.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace capview {

/// The ids of functions by their keys. A large profile spends most of its reading time waiting for this table, so it
/// has what the library's map lacks: slots that can be fetched ahead, and a size that need not be a power of two.
class FunctionIndex {
public:
    using Key = FunctionTable::Key;

    FunctionId find(const Key& key) const { return slots_[placeOf(key)].id; }
    void expect(const Key& key) const { prefetch(&slots_[homeOf(key)]); }

    /// The key must be new, and the index below the limit on functions.
    void add(const Key& key, FunctionId id) {
        if (++count_ > slots_.size() / 2 && slots_.size() < kMostSlots)
            for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(std::min(2 * slots_.size(), kMostSlots))))
                if (slot.id != kNoFunction)
                    slots_[placeOf(slot.key)] = slot;
        slots_[placeOf(key)] = {key, id};
    }

private:
    static constexpr std::size_t kMostSlots = limits::kFunctions / 3 * 4;

    struct Slot {
        Key key{};
        FunctionId id = kNoFunction;
    };

    std::size_t homeOf(const Key& key) const { return std::uint64_t{key.bits[0]} * slots_.size() >> 32; }

    /// The slot that has the key, or else the free one for it.
    std::size_t placeOf(const Key& key) const {
        std::size_t place = homeOf(key);
        while (slots_[place].key != key && slots_[place].id != kNoFunction)
            place = place + 1 == slots_.size() ? 0 : place + 1;
        return place;
    }

    /// Doubling from here comes to `kMostSlots` in whole steps.
    std::vector<Slot> slots_ = std::vector<Slot>((kMostSlots >> 19) + 1);
    std::size_t count_ = 0;
};

} // namespace capview
