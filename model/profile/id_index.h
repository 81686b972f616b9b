#pragma once

#include "model/base/pages.h"
#include "model/base/prefetch.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace capview {

/// The ids of up to `kMostKeys` keys, from which `Hash` makes 32 even bits. A large profile spends most of its reading
/// time waiting for such tables, so this has what the library's map lacks: slots that can be fetched ahead, and a size
/// that need not be a power of two.
template <typename Key, typename Hash, std::size_t kMostKeys>
class IdIndex {
public:
    static constexpr std::uint32_t kAbsent = ~0U;

    std::uint32_t find(const Key& key) const { return slots_[placeOf(key)].id; }
    /// Makes a lookup that follows soon quicker.
    void expect(const Key& key) const { prefetch(&slots_[homeOf(key)]); }

    /// The key must be new.
    void add(const Key& key, std::uint32_t id) {
        if (++count_ > slots_.size() / 2 && slots_.size() < kMostSlots)
            grow();
        else if (count_ == slots_.size() / 16 * 7 && slots_.size() >= 8 * kLarge)
            room_.keep(slots_, slots_.size(), 2 * slots_.size());
        slots_[placeOf(key)] = {key, id};
    }

private:
    static constexpr std::size_t kMostSlots = kMostKeys / 3 * 4;
    static constexpr std::size_t kLarge = 16 << 10;
    /// A handful, from which doubling comes to `kMostSlots` without a small last step.
    static constexpr std::size_t kFirstSlots = (kMostSlots >> (std::bit_width(kMostSlots) - 3)) + 1;

    struct Slot {
        Key key{};
        std::uint32_t id = kAbsent;
    };

    std::size_t homeOf(const Key& key) const { return (Hash()(key) & 0xffffffffULL) * slots_.size() >> 32; }

    /// The slot that has the key, or else the free one for it.
    std::size_t placeOf(const Key& key) const {
        std::size_t place = homeOf(key);
        while (slots_[place].key != key && slots_[place].id != kAbsent)
            place = place + 1 == slots_.size() ? 0 : place + 1;
        return place;
    }

    /// Where the slots lie, since new memory is dear. Homes only move up, so the keys are moved from the top down.
    void grow() {
        const std::size_t old = slots_.size(), size = std::min(2 * old, kMostSlots);
        if (size > slots_.capacity() && size >= kLarge)
            slots_.reserve(std::min(8 * size, kMostSlots));
        slots_.resize(size);
        std::vector<Slot> late; // Those whose search would pass over keys that have not moved yet.
        for (std::size_t from = old; from-- > 0;) {
            if (slots_[from].id == kAbsent)
                continue;
            const Slot slot = std::exchange(slots_[from], {});
            const std::size_t home = homeOf(slot.key);
            if (const std::size_t place = placeOf(slot.key); from <= home && home <= place)
                slots_[place] = slot;
            else
                late.push_back(slot);
        }
        for (const Slot& slot : late)
            slots_[placeOf(slot.key)] = slot;
    }

    std::vector<Slot> slots_ = std::vector<Slot>(kFirstSlots);
    std::size_t count_ = 0;
    RoomAhead room_;
};

} // namespace capview
