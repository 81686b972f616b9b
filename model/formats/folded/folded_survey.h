#pragma once

#include "model/base/notices.h"

#include <string_view>

/// What the first lines of a file say about all of it. The format has no signature and no header.
namespace capview::folded {

bool recognises(std::string_view head);
/// Whether most lines end in a count, whatever else they look like.
bool canBeRead(std::string_view head);

/// Whether lines have two counts. Adds a notice if the file does not show it.
bool isDifferential(std::string_view head, Notices& notices);

/// Whether its frames name source lines, as py-spy's and Austin's do.
bool hasSourceLines(std::string_view head);

} // namespace capview::folded
