#pragma once

#include "app/cli/command.h"

#include <QStringList>

namespace capview::cli {

/// Runs programs under `perf record`, in the fullest way that the system allows this user.
class Sampler {
public:
    /// Throws an `Error` that says what to do if perf is missing, or may not sample at all.
    Sampler();

    /// Whether the time that a program spends in the kernel is sampled too.
    bool seesKernel() const { return seesKernel_; }
    /// Returns the program's status as `waitpid` gives it.
    int run(const Arguments& command, const std::string& output) const;

private:
    QString perf_;
    bool seesKernel_ = false;
};

} // namespace capview::cli
