#pragma once

#include "model/query/slice.h"

/// The runs of a recording that repeats its program.
namespace capview {

/// Makes the profile of one run part of a recording of several. `number` counts from 1.
void markAsRepeat(Profile& profile, const std::string& recording, int number);

/// The slice as each of its runs would give it alone, which add up to it. Empty unless there are several.
std::vector<SharedSlice> runsOf(const Slice& slice);

} // namespace capview
