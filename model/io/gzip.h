#pragma once

#include "model/io/output.h"

namespace capview {

/// Compresses what `write` puts out.
void writeGzipped(Output& out, const Writing& write);

} // namespace capview
