#pragma once

#include "model/code/elf_file.h"

#include <span>

namespace capview::code {

struct Symbol {
    Address address;
    std::uint64_t size;    ///< A label without a size reaches to the next symbol, or to the end of its section.
    std::string_view name; ///< The linker's, without a version.
    std::string_view file; ///< The source file of a local symbol, which tells namesakes apart; else empty.
    bool isFunction;       ///< Declared as one, with a size. Labels in assembly often are not.
};

/// The names of code, one for each address: of several, the one that a programmer would have written.
class SymbolTable {
public:
    SymbolTable() = default;
    /// From the static and dynamic tables of a file and of its debug file. Null ones are passed over.
    explicit SymbolTable(std::initializer_list<const ElfFile*> files);

    /// By address.
    std::span<const Symbol> all() const { return symbols_; }
    /// The one that holds an address, or null.
    const Symbol* at(Address address) const;
    /// False for stripped code, which names only what it exports.
    bool isComplete() const { return isComplete_; }

private:
    std::vector<Symbol> symbols_;
    bool isComplete_ = false;
};

} // namespace capview::code
