#include "views/text.h"

namespace capview {

QString escaped(std::string_view text) {
    return QString::fromUtf8(text.data(), text.size()).toHtmlEscaped();
}

} // namespace capview
