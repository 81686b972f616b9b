#include "model/compare/function_matching.h"

#include "model/compare/instantiations.h"
#include "model/compare/namesakes.h"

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

/// The one module without any named function that `side` has and `other` lacks; empty unless there is just one.
std::string_view loneStrippedModule(const Side& side, const Side& other) {
    std::vector<std::string_view> found;
    for (const auto& [module, named] : side.namedInModule)
        if (named == 0 && !other.namedInModule.contains(module))
            found.push_back(module);
    return found.size() == 1 ? found.front() : "";
}

/// A module that is gone was renamed to the new one that has most of its functions, if the two share `main` or more
/// than half of all. A few prove nothing: every library has an `_init`.
Renames renamedModules(const Side& old, std::span<const FunctionId> ids, const FunctionTable& common, const Side& now) {
    struct Shared {
        bool hasMain = false;
        std::size_t functions = 0;
        auto operator<=>(const Shared&) const = default;
    };
    std::map<std::string_view, std::map<std::string_view, Shared>> moves;
    for (const FunctionId id : old.named) {
        const std::string_view from = old.names.module(id), to = ids[id] == kNoFunction ? "" : common.module(ids[id]);
        if (from != to && !from.empty() && !to.empty() && !now.namedInModule.contains(from) &&
            !old.namedInModule.contains(to)) {
            Shared& shared = moves[from][to];
            shared = {shared.hasMain || old.names.linkerName(id) == "main", shared.functions + 1};
        }
    }
    Renames renamed;
    for (const auto& [from, targets] : moves) {
        const auto& [to, shared] =
            *std::ranges::max_element(targets, {}, [](const auto& target) { return target.second; });
        if (shared.hasMain || 4 * shared.functions > old.namedInModule.at(from) + now.namedInModule.at(to))
            renamed[from] = to;
    }
    if (const auto from = loneStrippedModule(old, now), to = loneStrippedModule(now, old); !from.empty() && !to.empty())
        renamed[from] = to;
    return renamed;
}

/// For a function that is gone. Another may have taken its place, and must not become one with it.
FunctionId addGone(FunctionTable& common, const FunctionTable& names, FunctionId id) {
    if (common.find(names, id) == kNoFunction)
        return common.intern(names.module(id), names, id);
    Position free = names.position(id);
    while (common.find(names.module(id), names.linkerName(id), names.file(id), free) != kNoFunction)
        ++free.column;
    return common.intern(names.module(id), names.linkerName(id), names.file(id), free);
}

} // namespace

std::string_view CommonIds::laterName(std::string_view module) const {
    const auto later = renamedModules.find(module);
    return later == renamedModules.end() ? module : later->second;
}

CommonIds matchFunctions(const UsedFunctions& before, const UsedFunctions& after, FunctionTable& common) {
    const Side old(before), now(after);
    CommonIds ids{std::vector(old.names.size(), kNoFunction), std::vector(now.names.size(), kNoFunction)};
    ids.before[kProgramFunction] = ids.after[kProgramFunction] = kProgramFunction;
    for (const FunctionId id : now.functions)
        ids.after[id] = common.intern(now.names.module(id), now.names, id);

    std::vector<bool> isTaken(common.size());
    const auto pair = [&](FunctionId oldOne, FunctionId commonOne) {
        ids.before[oldOne] = commonOne;
        if (commonOne != kNoFunction)
            isTaken[commonOne] = true;
    };
    const Namesakes namesakes = pairNamesakes(before, after);
    for (const auto& [oldOne, newOne] : namesakes.pairs)
        pair(oldOne, ids.after[newOne]);
    for (const FunctionId id : now.functions)
        if (namesakes.isSettledAfter[id])
            isTaken[ids.after[id]] = true;
    for (const FunctionId id : old.functions)
        if (!namesakes.isSettledBefore[id])
            pair(id, common.find(old.names, id));
    std::vector<FunctionId> oldOnes = old.named, newOnes = now.named;
    std::erase_if(oldOnes, [&](FunctionId id) { return namesakes.isSettledBefore[id]; });
    const auto dropPaired = [&] {
        std::erase_if(oldOnes, [&](FunctionId id) { return ids.before[id] != kNoFunction; });
        std::erase_if(newOnes, [&](FunctionId id) { return isTaken[ids.after[id]]; });
    };
    for (const auto keyOf : kKeys) {
        dropPaired();
        const auto candidates = byKey(now.names, newOnes, keyOf);
        for (const auto& [key, oldOne] : byKey(old.names, oldOnes, keyOf))
            if (const auto found = candidates.find(key);
                oldOne != kNoFunction && found != candidates.end() && found->second != kNoFunction)
                pair(oldOne, ids.after[found->second]);
    }
    ids.renamedModules = renamedModules(old, ids.before, common, now);
    dropPaired();
    for (const auto& [oldOne, newOne] : pairInstantiations({old.names, oldOnes}, {now.names, newOnes}))
        pair(oldOne, ids.after[newOne]);
    for (const FunctionId id : old.functions) {
        const std::string_view module = ids.laterName(old.names.module(id)), name = old.names.linkerName(id),
                               file = old.names.file(id);
        if (ids.before[id] == kNoFunction) {
            // In the tree of a flat profile, a module's name is that of a function without one.
            const FunctionId same =
                common.find(module, module.empty() ? ids.laterName(name) : name, file, old.names.position(id));
            if (same < isTaken.size() && !isTaken[same])
                pair(id, same);
            else
                ids.before[id] = addGone(common, old.names, id);
        }
        if (module != common.module(ids.before[id]))
            ids.formerModules[ids.before[id]] = module;
    }
    return ids;
}

} // namespace capview
