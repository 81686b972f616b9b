#pragma once

#include "model/io/input.h"

namespace capview {

/// A file's bytes, unpacked if it is compressed; `-` is standard input.
std::unique_ptr<ByteSource> openFile(const QString& path, Progress& progress, Notices& notices);

} // namespace capview
