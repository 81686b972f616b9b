#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace capview::recorder {

/// The function names in an ELF file and in its debug file, static ones too.
///
/// Read with <elf.h> alone: a library such as libelf would load itself and its own dependencies into the profiled
/// program, where they could displace the versions which that program ships.
class Symbols {
public:
    struct Function {
        std::string name; ///< The linker's, or else the address in hexadecimal.
        /// For a static function that shares its name: its source file, and its number from 1 among those of that name
        /// and file.
        std::string file;
        unsigned namesake = 0;
    };

    /// Stays empty unless the file is still at the given `fileVersion`.
    Symbols(const std::string& path, std::uint64_t version);

    bool wasRead() const { return wasRead_; }
    /// In hexadecimal; empty if the file has none.
    const std::string& buildId() const { return buildId_; }
    /// The function that holds an address of the file.
    Function at(std::uint64_t address) const;

private:
    class File;
    struct Symbol {
        std::uint64_t address;
        std::uint64_t size;
        std::string_view name;
        std::string_view file;
        bool isLocal;
        unsigned namesake = 0;
    };

    /// Returns whether the file has a full table, and not just that of its exports.
    bool readTables(const File& file);
    void readDebugFile(const File& file, const std::string& path);
    void numberNamesakes();

    bool wasRead_ = false;
    std::string buildId_;
    /// Copies, since a file may be rebuilt in place while this is kept.
    std::vector<std::vector<char>> names_;
    std::vector<Symbol> symbols_;
};

/// Reads each file once, however many processes have loaded it.
class SymbolCache {
public:
    std::shared_ptr<const Symbols> of(const std::string& path, std::uint64_t version);

private:
    std::map<std::pair<std::string, std::uint64_t>, std::shared_ptr<const Symbols>> known_;
};

} // namespace capview::recorder
