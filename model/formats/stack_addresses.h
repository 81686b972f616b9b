#pragma once

#include "model/code/naming.h"
#include "model/profile/profile.h"

#include <future>
#include <map>

namespace capview {

/// The addresses in a heap profiler's stacks, by which the code that it could not name is found in the binaries.
class StackAddresses {
public:
    /// Those that have a name count too, since they help to tell where the module was loaded.
    void add(std::string_view path, code::Address address, std::size_t id, bool needsName);
    /// The function of each id below `count` that needs a name, or `kNoFunction` for the others. What no binary names
    /// is called `fallback`, in its module. Call it once.
    std::vector<FunctionId> functions(Profile& profile, std::size_t count, std::string_view fallback);

private:
    struct Module {
        std::vector<code::Address> addresses;
        std::vector<std::pair<code::Address, std::size_t>> unnamed; ///< With their ids.
        std::unique_ptr<code::Binary> binary;
        code::Address shift = 0;
        bool hasSymbols = false;   ///< More than the exported ones, which the profiler has already used.
        std::future<void> opening; ///< Last, so that it is waited for before the rest goes.

        /// Keeps the binary only if it is the one that ran.
        void place();
        FunctionId functionAt(code::Address address, std::string_view key, code::Namer& namer) const;
    };

    std::map<std::string, Module, std::less<>> modules_; ///< By path.
    std::vector<std::pair<std::string_view, Module*>> lackingNames_;
};

} // namespace capview
