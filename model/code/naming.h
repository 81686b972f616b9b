#pragma once

#include "model/code/debug_info.h"
#include "model/code/listed_names.h"
#include "model/profile/function_table.h"
#include "model/profile/id_map.h"
#include "model/profile/sites.h"

#include <unordered_map>

/// Turns the addresses of a profile into functions and sites, in two steps.
namespace capview::code {

/// The slow step, which can run for several modules at once.
struct Lookup {
    const Binary* binary = nullptr;
    std::vector<Address> addresses; ///< In order, as the binary has them.

    // Each is empty, or has an entry for each address.
    std::vector<ListedName> listed; ///< These come before the binary's symbols.
    std::vector<SourceFrames> frames;
    std::unique_ptr<DebugInfo> debugInfo;

    /// Reads all that the binary says. No other thread may use it meanwhile.
    void read();
    /// Reads only the frames, from the binary's debug file or a copy of it.
    void readFrames(const ElfFile& debugFile);
};

/// The step that adds to the profile. `module` is a key of its function table, and `index` is that of an address.
class Namer {
public:
    Namer(FunctionTable& functions, SiteTable& sites) : functions_(functions), sites_(sites) {}

    /// `kNoFunction` if nothing names it.
    FunctionId functionAt(std::string_view module, const Lookup& lookup, std::size_t index);
    /// For code without a name: `libmill.so+0x1a40`, after the start that the unwind tables give, or else `address`.
    FunctionId standIn(std::string_view module, std::string_view path, const Binary* binary, Address address);
    /// The site in `function`, then one for each call that was inlined there. They are given `address`.
    std::vector<SiteId> sitesAt(std::string_view module, const Lookup& lookup, std::size_t index, FunctionId function,
                                Address address);

private:
    FunctionId ofSymbol(std::string_view module, const Symbol& symbol, const SourceFunction* source);
    FunctionId ofSource(std::string_view module, std::string_view name, const SourceFunction& source);
    FunctionId startingAt(Address start, std::string_view module, std::string_view name, std::string_view file = {});

    FunctionTable& functions_;
    SiteTable& sites_;
    std::unordered_map<const Symbol*, FunctionId> ofSymbol_;
    IdMap<FunctionId, Address> starts_;
};

} // namespace capview::code
