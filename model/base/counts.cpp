#include "model/base/counts.h"

namespace capview {

std::string grouped(std::string number) {
    const std::size_t firstDigit = number.starts_with('-');
    for (std::size_t at = std::min(number.find('.'), number.size()); at > firstDigit + 3;)
        number.insert(at -= 3, 1, ',');
    return number;
}

std::string formatCount(Count count) {
    return count == kUnknown ? kDash : grouped(std::to_string(count));
}

std::string counted(Count count, std::string_view noun) {
    return formatCount(count).append(" ").append(noun).append(count == 1 ? "" : noun.ends_with('s') ? "es" : "s");
}

} // namespace capview
