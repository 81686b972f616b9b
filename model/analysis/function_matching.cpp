#include "model/analysis/function_matching.h"

#include <tsl/robin_map.h>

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
    /// Only these can be found in another module or file. Unnamed code moves only with its whole module.
    std::vector<FunctionId> named;
    tsl::robin_map<std::string_view, std::size_t> namedInModule;

    explicit Side(const UsedFunctions& used) : UsedFunctions(used) {
        for (const FunctionId id : functions) {
            namedInModule[names.module(id)] += names.hasName(id);
            if (names.hasName(id))
                named.push_back(id);
        }
    }
};

/// A module that is gone was renamed to a new one if the two share most of their functions. One or two prove nothing:
/// every library has an `_init`.
Renames renamedModules(const Side& old, std::span<const FunctionId> ids, const FunctionTable& common, const Side& now) {
    std::map<Key, std::size_t> moves;
    for (const FunctionId id : old.named)
        if (ids[id] != kNoFunction && old.names.module(id) != common.module(ids[id]))
            ++moves[{old.names.module(id), common.module(ids[id])}];
    Renames renamed;
    for (const auto& [modules, shared] : moves) {
        const auto [from, to] = modules;
        if (!from.empty() && !to.empty() && !now.namedInModule.contains(from) && !old.namedInModule.contains(to) &&
            4 * shared > old.namedInModule.at(from) + now.namedInModule.at(to))
            renamed.emplace(from, to);
    }
    return renamed;
}

std::string_view laterName(const Renames& renamed, std::string_view module) {
    const auto later = renamed.find(module);
    return later == renamed.end() ? module : later->second;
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
    std::vector<FunctionId> oldOnes = old.named, newOnes = now.named;
    for (const auto keyOf : kKeys) {
        std::erase_if(oldOnes, [&](FunctionId id) { return ids.before[id] != kNoFunction; });
        std::erase_if(newOnes, [&](FunctionId id) { return isTaken[ids.after[id]]; });
        const auto candidates = byKey(now.names, newOnes, keyOf);
        for (const auto& [key, oldOne] : byKey(old.names, oldOnes, keyOf))
            if (const auto found = candidates.find(key);
                oldOne != kNoFunction && found != candidates.end() && found->second != kNoFunction)
                pair(oldOne, ids.after[found->second]);
    }
    ids.renamedModules = renamedModules(old, ids.before, common, now);
    for (const FunctionId id : old.functions) {
        const std::string_view module = laterName(ids.renamedModules, old.names.module(id)),
                               name = old.names.linkerName(id), file = old.names.file(id);
        if (ids.before[id] == kNoFunction) {
            if (const FunctionId same = common.find(module, name, file); same < isTaken.size() && !isTaken[same])
                pair(id, same);
            else
                ids.before[id] = common.intern(old.names.module(id), name, file);
        }
        if (module != common.module(ids.before[id]))
            ids.formerModules[ids.before[id]] = module;
    }
    return ids;
}

} // namespace capview
