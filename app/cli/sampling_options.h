#pragma once

#include <chrono>
#include <optional>
#include <string>

class QCommandLineParser;

namespace capview::cli {

/// How `record --sample` samples.
struct Sampling {
    int process = 0; ///< One that is already running; 0 if a program is to be started.
    std::optional<std::chrono::nanoseconds> duration;
    std::optional<int> frequency;
    std::string event = "cpu-clock";
    bool followsFramePointers = false;

    static void addOptions(QCommandLineParser& parser);
    /// Throws `UsageError` on a mistake. `hasCommand`: a program is named.
    static Sampling of(const QCommandLineParser& parser, bool hasCommand);

    /// The name of the running process, fit for a file's.
    std::string processName() const;
};

} // namespace capview::cli
