#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace capview::recorder {

/// Names of programs or modules. They match in any letter case, may hold `*` and `?`, and may leave off endings:
/// `libz` matches `libz.so.1`.
using Patterns = std::vector<std::string>;

bool matches(const Patterns& patterns, std::string_view fileName);

/// What CAP.INI says.
struct Settings {
    std::optional<Patterns> programs; ///< Absent without an [EXES] section.
    /// From `capview record` alone: patch the functions of the program, of its own libraries and of these.
    std::optional<Patterns> functions;
    Patterns imports;
    Patterns callers;
    unsigned nameLength = 0; ///< Zero for whole names.
    std::vector<std::string> mistakes;
};

/// `path` is only for the messages.
Settings parseSettings(std::string_view text, const std::string& path);

/// CapView's folder in the one that a variable names, or else in one below the home; empty if there is no home.
std::string userFolder(const char* variable, const std::string& belowHome);
/// The user's folder for CapView's settings.
std::string configFolder();

/// Reads CAP.INI, also as cap.ini, CAP.ini or Cap.ini, if the folder has one.
std::optional<Settings> settingsIn(const std::string& folder);

/// Reads `$CAP_INI`, else CAP.INI beside the program, else the user's.
Settings findSettings(const std::string& programPath);

} // namespace capview::recorder
