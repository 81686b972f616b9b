#pragma once

#include "model/io/input.h"
#include "model/io/json_place.h"

namespace capview {

/// Streams a document through its places, parsing long arrays on all cores. Flaws become notices.
void readJson(Input& input, const JsonPlace& root, Notices& notices);

/// The same for the entries of `array` written one after another, as on a line each.
void readJsonLines(Input& input, const JsonPlace& array, Notices& notices);

/// Whether the start of a document has any of these paths, such as `nodes/[]/id`.
bool hasJsonPath(std::string_view head, std::initializer_list<std::string_view> paths);

} // namespace capview
