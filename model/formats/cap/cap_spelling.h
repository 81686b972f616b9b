#pragma once

#include "model/formats/cap/cap_row.h"

/// What an editor or a spreadsheet has done to a dump.
namespace capview::cap {

/// Turns no-break spaces into blanks, and removes those between the groups of a cell's digits.
std::string withPlainSpaces(std::string text);

/// The dialect of the rows in a file's head. Throws an `Error` if its numbers can be read in two ways.
Dialect dialectOf(std::string_view head);

/// Whether a column heading names the usual columns first and last, as one with columns added or moved does not.
bool hasUsualColumns(std::string_view heading);

} // namespace capview::cap
