#include "model/analysis/function_matching.h"

#include <tsl/robin_map.h>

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

std::vector<FunctionId> usedFunctions(const Slice& slice) {
    std::vector<bool> isUsed(slice.names().size());
    for (const FunctionId function : slice.tree().function)
        isUsed[function] = true;
    for (const FunctionCost& row : slice.functions())
        isUsed[row.function] = true;
    std::vector<FunctionId> used;
    for (FunctionId function = 1; function < isUsed.size(); ++function)
        if (isUsed[function])
            used.push_back(function);
    return used;
}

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

} // namespace

CommonIds matchFunctions(const Slice& before, const Slice& after, FunctionTable& common) {
    const FunctionTable &oldNames = before.names(), &newNames = after.names();
    CommonIds ids{std::vector(oldNames.size(), kNoFunction), std::vector(newNames.size(), kNoFunction)};
    ids.before[kProgramFunction] = ids.after[kProgramFunction] = kProgramFunction;
    std::vector<FunctionId> oldOnes = usedFunctions(before), newOnes = usedFunctions(after);
    for (const FunctionId id : newOnes)
        ids.after[id] = common.intern(newNames.module(id), newNames.linkerName(id), newNames.file(id));

    std::vector<bool> isTaken(common.size());
    const auto pair = [&](FunctionId oldOne, FunctionId commonOne) {
        ids.before[oldOne] = commonOne;
        if (commonOne != kNoFunction)
            isTaken[commonOne] = true;
    };
    for (const FunctionId id : oldOnes)
        pair(id, common.find(oldNames.module(id), oldNames.linkerName(id), oldNames.file(id)));
    for (const auto keyOf : kKeys) {
        std::erase_if(oldOnes, [&](FunctionId id) { return ids.before[id] != kNoFunction; });
        std::erase_if(newOnes, [&](FunctionId id) { return isTaken[ids.after[id]]; });
        const auto candidates = byKey(newNames, newOnes, keyOf);
        for (const auto& [key, oldOne] : byKey(oldNames, oldOnes, keyOf))
            if (const auto found = candidates.find(key);
                oldOne != kNoFunction && found != candidates.end() && found->second != kNoFunction)
                pair(oldOne, ids.after[found->second]);
    }
    for (const FunctionId id : oldOnes)
        if (ids.before[id] == kNoFunction)
            ids.before[id] = common.intern(oldNames.module(id), oldNames.linkerName(id), oldNames.file(id));
    return ids;
}

} // namespace capview
