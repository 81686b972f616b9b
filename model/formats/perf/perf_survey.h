#pragma once

#include <string_view>

/// What the first bytes of a file show about the text of `perf script`.
namespace capview::perf {

bool recognisesScript(std::string_view head);

/// Whether `-F` left the headers too few fields to be told by their words, and the text has perf's own columns.
bool goesByColumns(std::string_view head);

} // namespace capview::perf
