#pragma once

#include "model/profile/profile.h"

#include <set>

namespace capview {

bool isKernelCode(const FunctionTable& names, FunctionId function);

/// Tells what came with the system or the language: the kernel, installed libraries, and standard libraries, also where
/// these were compiled into the program. A library that is named after the program is its own.
class SystemCode {
public:
    explicit SystemCode(const Profile& profile);

    bool has(FunctionId function) const;
    /// The part that programs use without choosing to: all but the other installed libraries.
    bool isRuntime(FunctionId function) const;

private:
    const FunctionTable& names_;
    std::set<std::string_view> programs_;
};

} // namespace capview
