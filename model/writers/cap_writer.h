#pragma once

#include "model/io/output.h"
#include "model/query/slice.h"

namespace capview {

/// Command lines, whose arguments may be secrets.
enum class PrivateFacts { LeftOut, Kept };

/// Writes a `.cap` file. An unchanged slice of a whole profile keeps all that the profile has.
void writeCap(Output& out, const Slice& slice, PrivateFacts facts);

} // namespace capview
