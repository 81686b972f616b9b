#pragma once

#include "model/formats/callgrind/callgrind_formulas.h"
#include "model/io/input.h"

namespace capview::callgrind {

/// With `logs`, it also follows the position of each line, which is slower, and adds a log for each section. The logs
/// include the `formulas` that a reading without them has returned.
std::vector<Formula> readText(Input& input, Profile& profile, bool keepsContexts, std::vector<SiteLog>* logs = nullptr,
                              std::span<const Formula> formulas = {});

} // namespace capview::callgrind
