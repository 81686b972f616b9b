#include "model/text/distinct_names.h"

#include "model/text/names.h"

#include <algorithm>
#include <cctype>

namespace capview {
namespace {

/// A character outside ASCII is never cut.
bool isOfWord(unsigned char c) {
    return std::isalnum(c) || c == '_' || c >= 0x80;
}

std::size_t commonStart(std::string_view a, std::string_view b) {
    return std::ranges::mismatch(a, b).in1 - a.begin();
}

/// The words of `name` from where it leaves `other`, without the end that they share.
std::string differenceOf(std::string_view name, std::string_view other) {
    constexpr std::size_t kLongest = 24;
    const std::size_t fork = commonStart(name, other);
    std::size_t start = fork, end = name.size();
    for (std::size_t rest = other.size(); end > fork && rest > fork && name[end - 1] == other[rest - 1]; --rest)
        --end;
    // If the other only has more, the word before that stands for this one.
    if (start == end)
        for (end = std::min(end + 1, name.size()); start > 0 && !isOfWord(name[start - 1]);)
            --start;
    while (start > 0 && isOfWord(name[start - 1]))
        --start;
    end = std::min(end, fork + kLongest);
    while (end < name.size() && isOfWord(name[end]))
        ++end;
    return std::string(start > 0 ? "…" : "")
        .append(name.substr(start, end - start))
        .append(end < name.size() ? "…" : "");
}

} // namespace

std::vector<std::string> distinctNames(std::span<const std::string> names) {
    std::vector<std::string> scoped, distinct;
    for (const std::string& name : names)
        scoped.push_back(shorten(name, Shortening::OneScope));
    for (std::size_t own = 0; own < names.size(); ++own) {
        const std::string& name = names[own];
        const std::string* nearest = nullptr;
        for (std::size_t other = 0; other < names.size(); ++other)
            if (scoped[other] == scoped[own] && names[other] != name &&
                (!nearest || commonStart(name, names[other]) > commonStart(name, *nearest)))
                nearest = &names[other];
        distinct.push_back(nearest ? shorten(name, Shortening::NoScopes) + " " + differenceOf(name, *nearest)
                                   : scoped[own]);
    }
    return distinct;
}

} // namespace capview
