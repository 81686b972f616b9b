#include "model/formats/stack_addresses.h"

#include "model/base/parallel.h"
#include "model/code/naming.h"
#include "model/code/return_addresses.h"

namespace capview {
namespace {

using code::Address;

/// A module's file, if it is the one that ran.
struct Found {
    std::unique_ptr<code::Binary> binary;
    Address shift = 0;
    bool hasSymbols = false; ///< More than the exported ones, which the profiler has already used.

    void open(const std::string& path, const std::vector<Address>& addresses) {
        auto file = code::Binary::open(path);
        const std::optional<Address> fitting = file ? code::shiftToCalls(file->file(), addresses) : std::nullopt;
        if (!fitting)
            return;
        binary = std::move(file);
        shift = *fitting;
        hasSymbols = binary->debugFile().section(".symtab") != nullptr && binary->symbols().isComplete();
        binary->unwindRanges();
    }

    FunctionId functionAt(Address address, std::string_view module, std::string_view path, code::Namer& namer) const {
        if (!binary || !code::followsCall(binary->file(), address + shift))
            return kNoFunction;
        const Address call = address + shift - 1;
        const FunctionId named = hasSymbols ? namer.functionAt(module, {binary.get(), {call}}, 0) : kNoFunction;
        return named == kNoFunction && binary->unwindRangeAt(call) ? namer.standIn(module, path, binary.get(), call)
                                                                   : named;
    }
};

} // namespace

void StackAddresses::add(std::string_view path, Address address, std::size_t id, bool needsName) {
    auto found = modules_.find(path);
    if (found == modules_.end())
        found = modules_.emplace(path, Module()).first;
    found->second.addresses.push_back(address);
    if (needsName)
        found->second.unnamed.emplace_back(address, id);
}

std::vector<FunctionId> StackAddresses::functions(Profile& profile, std::size_t count,
                                                  std::string_view fallback) const {
    std::vector<decltype(modules_)::const_pointer> lacking;
    for (const auto& module : modules_)
        if (!module.second.unnamed.empty())
            lacking.push_back(&module);
    std::vector<Found> files(lacking.size());
    parallelFor(lacking.size(),
                [&](std::size_t index) { files[index].open(lacking[index]->first, lacking[index]->second.addresses); });

    std::vector<FunctionId> functions(count, kNoFunction);
    code::Namer namer(profile.functions, profile.sites);
    for (std::size_t index = 0; index < lacking.size(); ++index) {
        const auto& [path, module] = *lacking[index];
        const std::string_view key = path.empty() ? std::string_view() : profile.functions.addModule(path);
        for (const auto& [address, id] : module.unnamed) {
            const FunctionId function = files[index].functionAt(address, key, path, namer);
            functions[id] = function == kNoFunction ? profile.functions.intern(key, fallback) : function;
        }
    }
    return functions;
}

} // namespace capview
