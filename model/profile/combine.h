#pragma once

#include "model/profile/profile.h"

namespace capview {

/// Joins profiles into one that has the dumps and sections of all, and the metrics that they have in common.
/// Function details describe one run and would be wrong beside a sum of several, so they are left out.
class Combiner {
public:
    /// Throws an `Error` if the profile's figures cannot be added to the earlier ones.
    void add(Profile profile, const std::string& fileName);
    Profile finish();

private:
    void alignMetrics(Profile& profile, const std::string& fileName);

    Profile whole_;
};

} // namespace capview
