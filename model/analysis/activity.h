#pragma once

#include "model/analysis/track.h"
#include "model/query/scope.h"

#include <functional>

/// When each thread ran, and when it was in certain functions.
namespace capview {

/// Stretches of time that do not overlap.
class Stretches {
public:
    /// In order of start. What overlaps the last one joins it.
    void add(TimeRange range);
    /// Adds to each of the axis's pixels the part of it that is covered, from 0 to 1.
    void addShares(const TimeAxis& axis, std::span<float> shares) const;

private:
    Time endOf(std::size_t index) const { return starts_[index] + before_[index + 1] - before_[index]; }

    std::vector<Time> starts_;
    std::vector<Time> before_{0}; ///< The summed length of those before each, and last that of all.
};

/// Stretches for each section of a profile that has times.
class Coverage {
public:
    /// When each thread had a processor or, if the profile does not say, was in a call that is not known as a wait.
    static Coverage running(const Profile& profile);
    /// When one of the functions, flagged by their ids, was on each thread's stack.
    static Coverage onStack(const Profile& profile, std::size_t metric, const std::vector<bool>& functions);

    /// For each pixel, how many of the sections it covers on average.
    std::vector<float> shares(const TimeAxis& axis, std::span<const std::size_t> sections) const;
    /// The same for all threads of the profile, quickly however many they are.
    std::vector<float> sumOfThreads(const TimeAxis& axis) const;

private:
    Coverage(const Profile& profile, const std::function<Stretches(std::size_t section)>& stretchesOf);

    std::vector<Stretches> sections_;
    std::vector<std::size_t> threads_;
    TimeAxis overview_;
    std::vector<double> overviewBefore_{0}; ///< The running sum of `sumOfThreads` on that fine axis.
};

/// The height at which to cut off a drawing of shares, so that a few peaks do not flatten the rest. It is never 0.
float usualPeak(std::vector<float> shares);

/// Where a look starts: the thread or the group of them that did the most work in the last run. Waiting is no work.
Scope workingScope(const Profile& profile);

} // namespace capview
