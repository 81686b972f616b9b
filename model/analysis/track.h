#pragma once

#include "model/query/filter.h"

#include <utility>

namespace capview {

/// A range of time laid across a number of pixels.
struct TimeAxis {
    TimeRange range;
    int width = 1;

    Time length() const { return range.end - range.start; }
    double xOf(Time time) const {
        return static_cast<double>(time - range.start) * width / static_cast<double>(length());
    }
    Time timeAt(double x) const { return range.start + static_cast<Time>(x * static_cast<double>(length()) / width); }
};

/// The first index from `from` on at which `isPast` holds. It looks outwards from `guess`, so that a walk in even steps
/// through a huge column touches little of it.
template <typename IsPast>
std::size_t searchNear(std::size_t from, std::size_t guess, std::size_t size, IsPast isPast) {
    std::size_t low = std::clamp(guess, from, size), high = low;
    for (std::size_t step = 1; high < size && !isPast(high); step *= 2)
        low = std::exchange(high, std::min(size, high + step)) + 1;
    for (std::size_t step = 1; low > from && isPast(low - 1); step *= 2)
        high = std::exchange(low, low - std::min(step, low - from)) - 1;
    while (low < high) {
        const std::size_t middle = low + (high - low) / 2;
        isPast(middle) ? high = middle : low = middle + 1;
    }
    return low;
}

/// A section's calls in order of time: its spans, or else its samples, each drawn out over the time that it stands for.
/// What it gives for an axis takes time by the pixels, however many calls there are.
class Track {
public:
    /// `metric` chooses if the section has both spans and samples.
    Track(const Profile& profile, std::size_t section, std::size_t metric);

    const Section& section() const { return *section_; }
    bool hasSpans() const { return hasSpans_; }

    /// A row for each depth from `first`, the outermost being 0. Of calls that share a few pixels, one stands for all.
    std::vector<std::vector<Span>> rows(const TimeAxis& axis, std::size_t first, std::size_t count) const;
    /// The call that was running by itself at each time.
    std::vector<Span> innermost(const TimeAxis& axis) const;
    /// The whole of the call that a piece of those rows belongs to. For samples, the run of those that have it.
    Span wholeCall(const Span& piece) const;

    /// It ends where the next begins, unless there is a gap.
    Span sample(std::size_t row) const { return sample(row, row + 1); }
    /// The same, as if the rows before `next` were not there.
    Span sample(std::size_t row, std::size_t next) const;
    /// Whether it only marks an event of another metric than the default, such as an allocation among samples of time.
    bool isOtherEvent(std::size_t row) const;
    /// How much of that the thread had a processor, from 0 to 1; none if the profile does not say.
    std::optional<double> runningPartOf(std::size_t row) const;

private:
    Time weightOf(std::optional<std::size_t> metric, std::size_t row) const;
    Time lengthOf(std::size_t row) const;
    std::vector<Span> samplesIn(const TimeAxis& axis, Time grain) const;

    const Section* section_;
    bool hasSpans_;
    std::optional<std::size_t> elapsed_, processor_, waiting_; ///< Metrics of time that the samples have weights in.
    std::optional<std::size_t> sampled_;                       ///< The default metric, unless that is of memory.
    Time usualGap_ = 1'000'000;
};

} // namespace capview
