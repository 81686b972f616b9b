#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace capview::recorder {

/// The function names in an ELF file, static ones too.
///
/// Read with <elf.h> alone: a library such as libelf would load itself and its own dependencies into the profiled
/// program, where they could displace the versions which that program ships.
class Symbols {
public:
    /// Stays empty unless the file is still at the given `fileVersion`.
    Symbols(const std::string& path, std::uint64_t version);
    Symbols(const Symbols&) = delete;
    Symbols& operator=(const Symbols&) = delete;
    ~Symbols();

    bool wasRead() const { return !file_.empty(); }
    /// The linker name of the function that holds an address of the file, or else the address in hexadecimal.
    std::string nameAt(std::uint64_t address) const;

private:
    struct Symbol {
        std::uint64_t address;
        std::uint64_t size;
        std::string_view name;
    };

    /// Empty if it would reach outside the file.
    template <typename T>
    std::span<const T> arrayAt(std::uint64_t offset, std::uint64_t bytes) const;
    void readTables();

    std::span<char> file_;
    std::vector<Symbol> symbols_;
};

std::string hexadecimal(std::uint64_t value);

} // namespace capview::recorder
