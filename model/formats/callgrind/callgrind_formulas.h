#pragma once

#include "model/profile/profile.h"

/// Events that are worked out from others.
namespace capview::callgrind {

/// A metric that is a weighted sum of earlier ones.
struct Formula {
    std::size_t metric = 0;
    std::vector<std::pair<std::size_t, Cost>> terms;
};

/// Adds a metric, with its costs, for each of the file's definitions such as `Sum = Ir + 2 Dr : Long name`, and for the
/// usual sums of Valgrind's events. Also says what those events mean.
std::vector<Formula> addFormulas(Profile& profile, std::span<const std::string> definitions);

/// Extends the costs of one line to the formulas' metrics.
void applyFormulas(std::span<const Formula> formulas, std::vector<Cost>& costs);

} // namespace capview::callgrind
