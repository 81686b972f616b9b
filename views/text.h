#pragma once

#include <QString>

#include <string_view>

namespace capview {

/// Profile text made safe to place in a rich-text tooltip or label.
QString escaped(std::string_view text);

} // namespace capview
