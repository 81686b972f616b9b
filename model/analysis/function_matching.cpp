#include "model/analysis/function_matching.h"

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <algorithm>
#include <array>

namespace capview {
namespace {

using Key = std::array<std::string_view, 2>;

struct KeyHash {
    std::size_t operator()(const Key& key) const {
        const std::hash<std::string_view> hash;
        return hash(key[0]) * 31 + hash(key[1]);
    }
};

/// From the surest sign that two functions are the same to the weakest.
constexpr Key (*kKeys[])(const FunctionTable&, FunctionId) = {
    [](const FunctionTable& names, FunctionId id) { return Key{names.linkerName(id), names.file(id)}; },
    [](const FunctionTable& names, FunctionId id) { return Key{names.linkerName(id), names.module(id)}; },
    [](const FunctionTable& names, FunctionId id) { return Key{names.linkerName(id)}; },
    [](const FunctionTable& names, FunctionId id) { return Key{names.name(id)}; },
};

/// The function for each key; `kNoFunction` where several have it.
template <typename KeyOf>
tsl::robin_map<Key, FunctionId, KeyHash> byKey(const FunctionTable& names, std::span<const FunctionId> ids,
                                               KeyOf keyOf) {
    tsl::robin_map<Key, FunctionId, KeyHash> functions(2 * ids.size());
    for (const FunctionId id : ids)
        if (const auto [found, isNew] = functions.try_emplace(keyOf(names, id), id); !isNew)
            found.value() = kNoFunction;
    return functions;
}

/// The functions that one side uses, and their modules.
struct Side : UsedFunctions {
    tsl::robin_set<std::string_view> modules;

    explicit Side(const UsedFunctions& used) : UsedFunctions(used) {
        for (const FunctionId id : functions)
            modules.insert(names.module(id));
    }

    /// Those that the other side may have in another module or file. Unnamed code moves only with its whole module.
    std::vector<FunctionId> movable(const Side& other) const {
        std::vector<FunctionId> ids;
        std::ranges::copy_if(functions, std::back_inserter(ids), [&](FunctionId id) {
            return names.hasName(id) || !other.modules.contains(names.module(id));
        });
        return ids;
    }
};

/// A module that is gone was renamed to the new one that has most of its functions.
std::map<std::string_view, std::string_view> renamedModules(const Side& old, std::span<const FunctionId> ids,
                                                            const FunctionTable& common, const Side& now) {
    std::map<std::string_view, std::map<std::string_view, std::size_t>> moves;
    for (const FunctionId id : old.functions) {
        const std::string_view from = old.names.module(id), to = common.module(ids[id]);
        if (from != to && !from.empty() && !to.empty() && !now.modules.contains(from) && !old.modules.contains(to))
            ++moves[from][to];
    }
    std::map<std::string_view, std::string_view> renamed;
    for (const auto& [from, targets] : moves)
        renamed[from] = std::ranges::max_element(targets, {}, [](const auto& target) { return target.second; })->first;
    return renamed;
}

std::map<FunctionId, std::string> formerModules(const Side& old, std::span<const FunctionId> ids,
                                                const FunctionTable& common, const Side& now) {
    const auto renamed = renamedModules(old, ids, common, now);
    std::map<FunctionId, std::string> former;
    for (const FunctionId id : old.functions) {
        const auto later = renamed.find(old.names.module(id));
        if (const std::string_view module = later == renamed.end() ? old.names.module(id) : later->second;
            module != common.module(ids[id]))
            former[ids[id]] = module;
    }
    return former;
}

} // namespace

CommonIds matchFunctions(const UsedFunctions& before, const UsedFunctions& after, FunctionTable& common) {
    const Side old(before), now(after);
    CommonIds ids{std::vector(old.names.size(), kNoFunction), std::vector(now.names.size(), kNoFunction)};
    ids.before[kProgramFunction] = ids.after[kProgramFunction] = kProgramFunction;
    for (const FunctionId id : now.functions)
        ids.after[id] = common.intern(now.names.module(id), now.names.linkerName(id), now.names.file(id));

    std::vector<bool> isTaken(common.size());
    const auto pair = [&](FunctionId oldOne, FunctionId commonOne) {
        ids.before[oldOne] = commonOne;
        if (commonOne != kNoFunction)
            isTaken[commonOne] = true;
    };
    for (const FunctionId id : old.functions)
        pair(id, common.find(old.names.module(id), old.names.linkerName(id), old.names.file(id)));
    std::vector<FunctionId> oldOnes = old.movable(now), newOnes = now.movable(old);
    for (const auto keyOf : kKeys) {
        std::erase_if(oldOnes, [&](FunctionId id) { return ids.before[id] != kNoFunction; });
        std::erase_if(newOnes, [&](FunctionId id) { return isTaken[ids.after[id]]; });
        const auto candidates = byKey(now.names, newOnes, keyOf);
        for (const auto& [key, oldOne] : byKey(old.names, oldOnes, keyOf))
            if (const auto found = candidates.find(key);
                oldOne != kNoFunction && found != candidates.end() && found->second != kNoFunction)
                pair(oldOne, ids.after[found->second]);
    }
    for (const FunctionId id : old.functions)
        if (ids.before[id] == kNoFunction)
            ids.before[id] = common.intern(old.names.module(id), old.names.linkerName(id), old.names.file(id));
    ids.formerModules = formerModules(old, ids.before, common, now);
    return ids;
}

} // namespace capview
