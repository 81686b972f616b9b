#pragma once

#include "model/io/input.h"
#include "model/io/json_place.h"

namespace capview {

/// Streams a document through its places. Flaws and a cut-off end become notices.
void readJson(Input& input, const JsonPlace& root, Notices& notices);

/// Streams a value on each line through the same place. A line with a flaw is skipped, with a notice.
void readJsonLines(Input& input, const JsonPlace& place, Notices& notices);

/// Whether the start of a document has any of these paths, such as `nodes/[]/id`.
bool hasJsonPath(std::string_view head, std::initializer_list<std::string_view> paths);

} // namespace capview
