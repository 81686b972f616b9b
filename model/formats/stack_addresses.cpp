#include "model/formats/stack_addresses.h"

#include "model/base/parallel.h"
#include "model/code/return_addresses.h"

namespace capview {

using code::Address;

void StackAddresses::add(std::string_view path, Address address, std::size_t id, bool needsName) {
    auto found = modules_.find(path);
    if (found == modules_.end())
        found = modules_.emplace(path, Module()).first;
    Module& module = found->second;
    module.addresses.push_back(address);
    if (!needsName)
        return;
    module.unnamed.emplace_back(address, id);
    if (module.opening.valid())
        return;
    // The first few are read while the profile is.
    constexpr std::size_t kMostAtOnce = 8;
    lackingNames_.emplace_back(found->first, &module);
    module.opening = inBackground(
        [&path = found->first, &binary = module.binary] {
            binary = code::Binary::open(path);
            if (binary)
                binary->unwindRanges();
        },
        !path.empty() && lackingNames_.size() <= kMostAtOnce);
}

void StackAddresses::Module::place() {
    opening.get();
    const std::optional<Address> fitting = binary ? code::shiftToCalls(binary->file(), addresses) : std::nullopt;
    if (!fitting)
        return binary.reset();
    shift = *fitting;
    hasSymbols = binary->debugFile().section(".symtab") != nullptr && binary->symbols().isComplete();
}

FunctionId StackAddresses::Module::functionAt(Address address, std::string_view key, code::Namer& namer) const {
    if (!binary || !code::followsCall(binary->file(), address + shift))
        return kNoFunction;
    const Address call = address + shift - 1;
    const FunctionId named = hasSymbols ? namer.functionAt(key, {binary.get(), {call}}, 0) : kNoFunction;
    if (named != kNoFunction || !binary->unwindRangeAt(call))
        return named;
    return namer.standIn(key, binary->file().path(), binary.get(), call);
}

std::vector<FunctionId> StackAddresses::functions(Profile& profile, std::size_t count, std::string_view fallback) {
    parallelFor(lackingNames_.size(), [&](std::size_t index) { lackingNames_[index].second->place(); });
    std::vector<FunctionId> functions(count, kNoFunction);
    code::Namer namer(profile.functions, profile.sites);
    for (const auto& [path, module] : lackingNames_) {
        const std::string_view key = path.empty() ? path : profile.functions.addModule(path);
        for (const auto& [address, id] : module->unnamed) {
            const FunctionId function = module->functionAt(address, key, namer);
            functions[id] = function == kNoFunction ? profile.functions.intern(key, fallback) : function;
        }
    }
    return functions;
}

} // namespace capview
