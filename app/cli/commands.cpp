#include "app/cli/command.h"

namespace capview::cli {

int report(const Arguments&);

std::span<const Command> commands() {
    static const std::vector<Command> all{
        {"report", "Print a profile's functions, tree, callers or findings", report},
    };
    return all;
}

} // namespace capview::cli
