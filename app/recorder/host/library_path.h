#pragma once

#include <filesystem>

namespace capview::recorder {

/// The recorder's library, found from where this program lies: in the build tree or under any prefix.
/// Throws if it is missing.
std::filesystem::path libraryPath();

} // namespace capview::recorder
