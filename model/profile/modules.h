#pragma once

#include <map>
#include <string>

namespace capview {

/// A program or library.
struct ModuleFile {
    std::string name;    ///< Unique in its profile: the file's name, after as many folders as that takes.
    std::string path;    ///< Empty where the input gives only a name.
    std::string buildId; ///< In hexadecimal; empty where it is not known.
};

/// The modules of a profile. While it is read, each goes by a key: its path, or else its name.
class ModuleTable {
public:
    /// Returns the key. Two files of one name are two modules, unless they have the same build id.
    std::string_view addFile(std::string_view path, std::string_view buildId);
    /// Finds or adds the module of a function.
    const ModuleFile& use(std::string_view key);
    /// Gives their names to the files that have functions.
    void nameFiles();
    /// The key of the module that has this name or key.
    std::string_view keyOf(std::string_view name) const;

private:
    struct Entry {
        ModuleFile module;
        bool isUsed = false;
    };
    using Keys = std::map<std::string, std::string_view, std::less<>>;

    std::map<std::string, Entry, std::less<>> entries_;
    Keys keyOfBuild_, keyOfName_;
};

} // namespace capview
