#pragma once

#include "app/cli/command.h"
#include "app/cli/sampling_options.h"

#include <chrono>

namespace capview::cli {

/// perf is missing or may not sample. The program has not been started.
struct CannotSample : Error {
    using Error::Error;
};

struct SampledRun {
    int waitStatus = 0;   ///< The program's, as `waitpid` gives it.
    std::string contents; ///< What the file holds, in a few words.
    bool isEmpty = false;
    /// Roughly, and for a program that was started here.
    std::chrono::nanoseconds elapsed{}, computing{};
};

/// Samples a program with perf, in the fullest way that the system allows this user, and tells the notices. The output
/// is a `.cap` file, or perf's own if its name ends in `.data`. `notice`, if any, is stored in the former.
/// Throws a `CannotSample` that says what to do.
SampledRun sample(const Sampling& sampling, const Arguments& command, const std::string& output,
                  const std::string& notice = {});

} // namespace capview::cli
