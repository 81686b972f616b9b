#pragma once

#include "model/base/cost.h"

#include <vector>

namespace capview {

/// How many calls had each length, to within about 3 %.
class LengthSpread {
public:
    struct Bucket {
        Cost length; ///< The middle of those that it holds.
        Count calls;
        bool operator==(const Bucket&) const = default;
    };

    void add(Cost length, Count calls = 1);
    void merge(const LengthSpread& other);

    /// Shortest first.
    const std::vector<Bucket>& buckets() const { return buckets_; }
    Count calls() const;
    /// The length that `percent` of the calls do not exceed; `kUnknown` if there are none.
    Cost percentile(int percent) const;

    bool operator==(const LengthSpread&) const = default;

private:
    std::vector<Bucket> buckets_;
};

} // namespace capview
