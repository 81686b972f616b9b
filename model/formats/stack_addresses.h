#pragma once

#include "model/code/elf_file.h"
#include "model/profile/profile.h"

#include <map>

namespace capview {

/// The addresses in a heap profiler's stacks, by which the code that it could not name is found in the binaries.
class StackAddresses {
public:
    /// Those that have a name count too, since they help to tell where the module was loaded.
    void add(std::string_view path, code::Address address, std::size_t id, bool needsName);
    /// The function of each id below `count` that needs a name, or `kNoFunction` for the others. What no binary names
    /// is called `fallback`, in its module.
    std::vector<FunctionId> functions(Profile& profile, std::size_t count, std::string_view fallback) const;

private:
    struct Module {
        std::vector<code::Address> addresses;
        std::vector<std::pair<code::Address, std::size_t>> unnamed; ///< With their ids.
    };

    std::map<std::string, Module, std::less<>> modules_; ///< By path.
};

} // namespace capview
