#pragma once

#include "model/query/slice.h"

#include <functional>

namespace capview::test {

/// A query, an analysis, a report or an export. It throws a `std::logic_error` if its result is not well formed.
using Use = std::function<void(const SharedSlice&)>;

/// None opens a file that the profile names, so source text and instructions are left out.
std::span<const Use> everyUse();

} // namespace capview::test
