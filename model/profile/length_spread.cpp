#include "model/profile/length_spread.h"

#include <algorithm>
#include <bit>

namespace capview {

void LengthSpread::add(Cost length, Count calls) {
    constexpr int kKeptBits = 5;
    length = std::max<Cost>(length, 0);
    if (const int dropped = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(length))) - kKeptBits;
        dropped > 0)
        length = (length >> dropped << dropped) | Cost{1} << (dropped - 1);

    auto bucket = std::ranges::lower_bound(buckets_, length, {}, &Bucket::length);
    if (bucket == buckets_.end() || bucket->length != length)
        bucket = buckets_.insert(bucket, {length, 0});
    addTo(bucket->calls, calls);
}

void LengthSpread::merge(const LengthSpread& other) {
    for (const Bucket& bucket : other.buckets_)
        add(bucket.length, bucket.calls);
}

Count LengthSpread::calls() const {
    Count sum = 0;
    for (const Bucket& bucket : buckets_)
        addTo(sum, bucket.calls);
    return sum;
}

Cost LengthSpread::percentile(int percent) const {
    const double wanted = static_cast<double>(calls()) * percent / 100;
    double seen = 0;
    for (const Bucket& bucket : buckets_) {
        seen += static_cast<double>(bucket.calls);
        if (seen >= wanted)
            return bucket.length;
    }
    return kUnknown;
}

} // namespace capview
