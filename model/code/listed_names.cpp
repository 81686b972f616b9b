#include "model/code/listed_names.h"

#include "model/io/line_reader.h"
#include "model/io/scan.h"

#include <algorithm>

namespace capview::code {
namespace {

std::optional<Address> takeAddress(std::string_view& line) {
    std::string_view word = takeWord(line);
    skipPrefix(word, "0x");
    return parseInteger<Address>(word, 16);
}

} // namespace

std::vector<ListedName> kernelNames(std::string_view list, std::span<const Address> addresses) {
    // The list has no sizes, so code that it lacks must not go to whatever comes before.
    constexpr Address kLargestFunction = 256 << 10;
    std::vector<std::pair<Address, std::string_view>> nearest(addresses.size());
    LineReader lines(list);
    for (std::string_view line; lines.next(line);) {
        const Address start = takeAddress(line).value_or(0);
        const std::size_t next = std::ranges::lower_bound(addresses, start) - addresses.begin();
        if (start == 0 || next == addresses.size() || start < nearest[next].first)
            continue;
        if (const std::string_view type = takeWord(line); type.size() == 1 && contains("tTwW", type))
            nearest[next] = {start, takeWord(line)};
    }
    std::vector<ListedName> names(addresses.size());
    for (std::size_t index = 0; index < addresses.size(); ++index) {
        if (index > 0 && nearest[index].first == 0)
            nearest[index] = nearest[index - 1];
        if (const auto& [start, name] = nearest[index]; addresses[index] - start < kLargestFunction && name != "_etext")
            names[index] = {start, std::string(name)};
    }
    return names;
}

Address kernelAddressOf(std::string_view list, std::string_view symbol) {
    const std::size_t found = list.find(' ' + std::string(symbol) + '\n');
    if (found == std::string_view::npos)
        return 0;
    std::string_view line = list.substr(list.rfind('\n', found) + 1);
    return takeAddress(line).value_or(0);
}

std::vector<ListedName> jitNames(std::string_view list, std::span<const Address> addresses) {
    std::vector<ListedName> names(addresses.size());
    LineReader lines(list);
    for (std::string_view line; lines.next(line);) {
        const auto start = takeAddress(line), size = takeAddress(line);
        if (!start || !size)
            continue;
        for (auto at = std::ranges::lower_bound(addresses, *start); at != addresses.end() && *at - *start < *size; ++at)
            names[at - addresses.begin()] = {*start, std::string(trimmed(line))};
    }
    return names;
}

} // namespace capview::code
