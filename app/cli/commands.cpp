#include "app/cli/command.h"

namespace capview::cli {

std::span<const Command> commands() {
    static const std::vector<Command> all{
    };
    return all;
}

} // namespace capview::cli
