#pragma once

#include "model/base/error.h"

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

class QCommandLineParser;

namespace capview::cli {

enum ExitStatus { Done = 0, Failed = 1, WrongUsage = 2, OverLimit = 3 };

/// The command line itself is wrong; ends the program with `WrongUsage`.
class UsageError : public Error {
public:
    using Error::Error;
};

/// What follows the command's name, as raw bytes, so that `record` can pass any argument on unchanged.
using Arguments = std::vector<std::string>;

struct Command {
    std::string_view name;
    std::string_view summary;
    int (*run)(const Arguments&);
    /// Whether these arguments ask for something drawn, which takes fonts. Null for never.
    bool (*draws)(const Arguments&) = nullptr;
};

std::span<const Command> commands();

/// Turns what `work` throws into a message and an exit status. `name` is what the user typed to ask for it.
int run(const std::string& name, const std::function<int()>& work);

/// Parses a command's arguments. Answers `--help` and exits; throws `UsageError` on a mistake.
void parse(QCommandLineParser& parser, std::string_view command, const Arguments& arguments);

/// Writes one line to standard error, after the program's name.
void tell(std::string_view message);

} // namespace capview::cli
