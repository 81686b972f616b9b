#pragma once

#include "app/recorder/shared/recording.h"

#include <algorithm>
#include <bit>

namespace capview::recorder {

/// Tells of a path's calls whose lengths lie between one power of two and the next. It takes the place of a child node,
/// so it is found and cleared as those are, and only the lengths that occur take any room.
struct LongCalls {
    /// About a microsecond and a half, by the processor's counter.
    static constexpr Ticks kShortest = 1 << 12;
    /// From here on, single calls are kept.
    static constexpr Ticks kSlow = 1 << 15;
    static constexpr int kBuckets = 12;
    static constexpr std::uint64_t kSlowestKey = 1 << 8;
    static constexpr std::uint64_t kCountedKey = 1 << 9;

    struct Call {
        Published<Ticks> start;
        /// Without and with the recorder's own time, in `unit`s.
        Published<std::uint32_t> length, elapsed;
    };

    static LongCalls& in(Node& place) { return reinterpret_cast<LongCalls&>(place); }
    static const LongCalls& in(const Node& place) { return reinterpret_cast<const LongCalls&>(place); }

    static int powerOf(Ticks length) { return std::bit_width(static_cast<std::uint64_t>(length)) - 1; }
    static std::uint64_t keyOf(Ticks length) { return kLongCallsKey | powerOf(length); }
    static int bucketOf(Ticks length) { return static_cast<int>(length * kBuckets >> powerOf(length)) - kBuckets; }
    Ticks middleOf(int bucket) const { return (Ticks{1} << key % 64) / (2 * kBuckets) * (2 * (kBuckets + bucket) + 1); }
    /// Leaves a length 24 bits, and so room for an elapsed time that is 256 times as long.
    Ticks unit() const { return std::max<Ticks>(Ticks{1} << key % 64 >> 23, 1); }

    void keepIfSlowest(Ticks start, Ticks end, Ticks length) {
        const auto inUnits = [&](Ticks time) {
            return static_cast<std::uint32_t>(std::min<Ticks>(time / unit(), ~0U));
        };
        Call& least = *std::ranges::min_element(slowest, {}, [](const Call& call) { return +call.length; });
        if (least.length < inUnits(length))
            least = {start, inUnits(length), inUnits(end - start)};
    }

    Published<std::uint64_t> key;
    union {
        std::array<Published<std::uint32_t>, kBuckets> calls;
        std::array<Call, 3> slowest; ///< With `kSlowestKey`.
        /// With `kCountedKey`: the counted calls within calls of all lengths, whose own paths may be folded away.
        Published<std::uint64_t> countedWithin;
    };
};
static_assert(sizeof(LongCalls) <= offsetof(Node, parent));

} // namespace capview::recorder
