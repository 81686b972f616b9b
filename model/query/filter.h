#pragma once

#include "model/profile/profile.h"

#include <limits>

namespace capview {

/// The end of a range that has none.
constexpr Time kForever = std::numeric_limits<Time>::max();

/// Which of a scope's samples and calls count.
struct Filter {
    /// A sample must have one of the given values of each given key.
    Labels labels;
    /// Counted from the profile's first event. It keeps the samples taken in it, and that part of each call.
    std::optional<TimeRange> range;

    bool isEmpty() const { return labels.empty() && !range; }
    /// `1.2 s to 1.35 s, cpu=3`.
    std::string text() const;
    bool operator==(const Filter&) const = default;
};

/// `1.2 s to 1.35 s`.
std::string formatRange(TimeRange range);

/// From the first event to just past the last, on the input's clock. None without times.
std::optional<TimeRange> extentOf(const Section& section);
std::optional<TimeRange> extentOf(const Profile& profile);
bool hasTimes(const Profile& profile);

/// Throws an `Error` that says what the profile has, if it lacks the filter's times or one of its labels.
void checkFilter(const Filter& filter, const Profile& profile);

/// A filter, ready for the sections of one profile.
class Sieve {
public:
    Sieve(const Profile& profile, const Filter& filter);

    /// On the input's clock. Without a range it is all of time, and samples that have no time.
    TimeRange range() const { return range_; }
    Sieve during(TimeRange range) const;

    /// The first row in the range, and the one after the last.
    std::pair<std::size_t, std::size_t> rowsOf(const Samples& samples) const;
    /// Those of one depth that start in the range, after the one that lasts into it. Calls have no labels.
    std::span<const Span> spansOf(std::span<const Span> level) const;
    Span clipped(const Span& span) const {
        return {std::max(span.start, range_.start), std::min(span.end, range_.end), span.node};
    }

    /// Calls `visit(row)` for each sample that is kept.
    template <typename Visit>
    void forEachSample(const Samples& samples, Visit visit) const {
        for (auto [row, end] = rowsOf(samples); row < end; ++row)
            if (keptSets_.empty() || keptSets_[samples.labels[row]])
                visit(row);
    }

private:
    TimeRange range_{kUnknown, kForever};
    std::vector<char> keptSets_; ///< By `LabelSetId`; empty if all are kept.
};

/// The first row that was taken at that time or later.
std::size_t firstRowFrom(const Samples& samples, Time time);

} // namespace capview
