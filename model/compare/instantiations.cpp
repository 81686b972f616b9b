#include "model/compare/instantiations.h"

#include "model/text/names.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

namespace capview {
namespace {

using Pairs = std::vector<std::pair<FunctionId, FunctionId>>;
using Words = std::vector<std::string_view>;

/// Empty for a name without template arguments.
std::string templateOf(std::string_view name) {
    if (name.find('<') == std::string_view::npos)
        return {};
    std::string bare = shorten(name, Shortening::NoTemplateArguments);
    // Rust's `<Type as Trait>::method` starts with a type, and not with arguments.
    return name.starts_with('<') || bare == shorten(name, Shortening::NoArguments) ? std::string() : bare;
}

Words sortedWordsOf(std::string_view name) {
    Words words;
    const auto isInWord = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
    for (auto at = name.begin(); (at = std::find_if(at, name.end(), isInWord)) != name.end();) {
        const auto end = std::find_if_not(at, name.end(), isInWord);
        words.emplace_back(at, end);
        at = end;
    }
    std::ranges::sort(words);
    return words;
}

double likeness(const Words& a, const Words& b) {
    Words shared;
    std::ranges::set_intersection(a, b, std::back_inserter(shared));
    return static_cast<double>(shared.size()) / static_cast<double>(a.size() + b.size() + 1);
}

struct Instantiation {
    FunctionId function;
    Words words;
};
using Group = std::array<std::vector<Instantiation>, 2>;

/// Of very many, only those are tried that are near each other in the order of their words.
void pairAlike(Group& group, Pairs& pairs) {
    constexpr std::size_t kNear = 16;
    auto& [olds, nows] = group;
    for (auto& side : group)
        std::ranges::stable_sort(side, {}, &Instantiation::words);
    std::vector<std::pair<double, Pairs::value_type>> candidates;
    for (std::size_t rank = 0; rank < olds.size(); ++rank) {
        const std::size_t middle = rank * nows.size() / olds.size();
        for (std::size_t other = middle - std::min(middle, kNear); other < std::min(middle + kNear, nows.size());
             ++other)
            candidates.push_back(
                {-likeness(olds[rank].words, nows[other].words), {olds[rank].function, nows[other].function}});
    }
    std::ranges::sort(candidates);
    std::set<FunctionId> pairedBefore, pairedAfter;
    for (const auto& [unlikeness, pair] : candidates) {
        if (pairedBefore.contains(pair.first) || pairedAfter.contains(pair.second))
            continue;
        pairedBefore.insert(pair.first);
        pairedAfter.insert(pair.second);
        pairs.push_back(pair);
    }
}

} // namespace

Pairs pairInstantiations(const UsedFunctions& before, const UsedFunctions& after) {
    std::map<std::string, Group> groups;
    for (const UsedFunctions* side : {&before, &after}) {
        for (const FunctionId function : side->functions) {
            const std::string_view name = side->names.name(function);
            if (const std::string bare = templateOf(name); !bare.empty() && (side == &before || groups.contains(bare)))
                groups[bare][side == &after].push_back({function, sortedWordsOf(name)});
        }
    }
    Pairs pairs;
    for (auto& [bare, group] : groups)
        pairAlike(group, pairs);
    return pairs;
}

} // namespace capview
