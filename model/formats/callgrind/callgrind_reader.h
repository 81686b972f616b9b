#pragma once

#include "model/io/input.h"
#include "model/profile/profile.h"

namespace capview::callgrind {

/// With `logs`, it also follows the position of each line, which is slower, and adds a log for each section.
void readText(Input& input, Profile& profile, std::vector<SiteLog>* logs = nullptr);

} // namespace capview::callgrind
