#pragma once

#include "model/profile/profile.h"

namespace capview {

/// For each function, whether it came with the system or the language: the kernel, installed libraries, and standard
/// libraries, also where these were compiled into the program. A library that is named after the program is its own.
std::vector<char> systemFunctions(const Profile& profile);

} // namespace capview
