#pragma once

#include <cstddef>
#include <optional>

/// All that the viewer asks of the operating system without Qt. Only the recorder needs more.
namespace capview::cli {

/// In characters: none if standard output is not a terminal.
std::optional<std::size_t> terminalWidth();

/// Whether a window can be opened.
bool hasDisplay();

} // namespace capview::cli
