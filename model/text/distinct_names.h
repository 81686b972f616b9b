#pragma once

#include <span>
#include <string>
#include <vector>

namespace capview {

/// Short forms of names that all shorten to the same, each with a part that tells it from the others: its scope, as in
/// `Reader::run`, or else the words where it first differs, as in `sort …Order…`. Equal names get equal forms.
std::vector<std::string> distinctNames(std::span<const std::string> names);

} // namespace capview
