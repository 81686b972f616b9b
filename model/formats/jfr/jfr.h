#pragma once

#include "model/io/input.h"
#include "model/profile/profile.h"

namespace capview::jfr {

/// Starts a run of `jfr print`, whose complaints go to the notices.
using Printing = std::function<Input(Notices&)>;

/// Reads the events from the JSON and their stacks from the text, both at once.
void readPrinted(const Printing& json, const Printing& text, Profile& profile);

} // namespace capview::jfr
