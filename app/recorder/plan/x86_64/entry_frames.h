#pragma once

#include "model/code/elf_file.h"

#include <elf.h>

struct Dwarf_CFI_s;

namespace capview::recorder {

constexpr unsigned kMachine = EM_X86_64;

/// What a module's unwind table says of the stack at the start of each range.
class EntryFrames {
public:
    explicit EntryFrames(const code::ElfFile& file);

    /// Whether the stack holds nothing but a return address there, as just after a call.
    bool beginsAsFunction(code::Address address) const;

private:
    std::unique_ptr<Dwarf_CFI_s, int (*)(Dwarf_CFI_s*)> table_;
};

} // namespace capview::recorder
