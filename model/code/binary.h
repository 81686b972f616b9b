#pragma once

#include "model/code/symbol_table.h"
#include "model/code/unwind_ranges.h"

namespace capview::code {

/// A program or library, with what its separate debug file adds. Tables are read when first asked for, so one thread
/// uses it at a time.
class Binary {
public:
    /// The file at `path`. With a build id, only a file that has it will do: that one, or a copy in the caches of perf
    /// and debuginfod. Null if there is none.
    static std::unique_ptr<Binary> open(const std::string& path, std::string_view buildId = {});
    explicit Binary(std::unique_ptr<ElfFile> file) : file_(std::move(file)) {}

    const ElfFile& file() const { return *file_; }
    /// The file with the DWARF data: a separate one, found by build id or debug link, or else `file()`.
    const ElfFile& debugFile() const;

    const SymbolTable& symbols() const;
    /// By address.
    std::span<const UnwindRange> unwindRanges() const;
    /// The one that holds an address, or null.
    const UnwindRange* unwindRangeAt(Address address) const;

private:
    std::unique_ptr<ElfFile> file_;
    mutable std::optional<std::unique_ptr<ElfFile>> debugFile_;
    mutable std::optional<SymbolTable> symbols_;
    mutable std::optional<std::vector<UnwindRange>> unwindRanges_;
};

/// A file that perf has kept for a build id, as `elf`, `debug`, `vdso` or `kallsyms`. It may not exist.
std::string inPerfCache(std::string_view buildId, std::string_view name);

} // namespace capview::code
