#include "model/formats/heaptrack/lines.h"

#include "model/base/room.h"
#include "model/io/line_reader.h"
#include "model/io/scan.h"

#include <array>
#include <utility>

namespace capview::heaptrack {
namespace {

/// The value of each hexadecimal digit, and -1 for other bytes.
constexpr std::array<std::int8_t, 256> kDigits = [] {
    std::array<std::int8_t, 256> values{};
    for (std::size_t byte = 0; byte < values.size(); ++byte)
        values[byte] = static_cast<std::int8_t>(std::string_view("0123456789abcdef").find(static_cast<char>(byte)));
    return values;
}();

int digitOf(char byte) {
    return kDigits[static_cast<unsigned char>(byte)];
}

} // namespace

std::uint64_t takeNumber(std::string_view& text) {
    text = trimmedLeft(text);
    std::uint64_t number = 0;
    std::size_t size = 0;
    for (; size < text.size() && digitOf(text[size]) >= 0; ++size)
        number = number << 4 | digitOf(text[size]);
    text.remove_prefix(size);
    const bool isWhole = text.empty() || isBlank(text[0]) || takeWord(text).empty();
    return isWhole && size > 0 && size <= 16 ? number : kNoNumber;
}

void Lines::parse() {
    constexpr int kShortestEvent = 4, kMostDigits = 7;
    const char separator = separatorOf(text);
    events.resize(std::max(events.size(), text.size() / kShortestEvent));
    others.clear();
    Event* next = events.data();
    for (const char *at = text.c_str(), *end = at + text.size(); at < end; ++at) {
        // `+` and `-` are two apart. The zero that ends the string stops this at the latest.
        while (((at[0] - '+') & ~2) == 0 && at[1] == ' ' && digitOf(at[2]) >= 0 && hasEvents) {
            Event index = digitOf(at[2]);
            const char* after = at + 3;
            for (; digitOf(*after) >= 0; ++after)
                index = index << 4 | digitOf(*after);
            if (*after != separator || after - at > 2 + kMostDigits)
                break;
            *next++ = 2 * index + (at[0] == '+');
            at = after + 1;
        }
        if (at == end)
            break;
        const char* const start = std::exchange(at, std::find(at, end, separator));
        append(others, {static_cast<std::size_t>(next - events.data()), withoutCarriageReturns({start, at})});
    }
    eventCount = next - events.data();
}

} // namespace capview::heaptrack
