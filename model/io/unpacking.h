#pragma once

#include "model/io/input.h"

namespace capview {

/// Unpacks `packed` if its `start` is that of gzip, zstd, xz or bzip2; otherwise null. Damage throws an `Error`.
std::unique_ptr<ByteSource> unpackerFor(std::string_view start, ByteSource& packed);

} // namespace capview
