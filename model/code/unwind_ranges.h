#pragma once

#include "model/code/elf_file.h"

namespace capview::code {

/// The code that one entry of the unwind table covers: a function, or a part that the compiler moved out of one.
struct UnwindRange {
    Address address;
    std::uint64_t size;
    Address exceptionTable; ///< Where its landing pads are listed; 0 if it has none.
};

/// From `.eh_frame`, which stripping leaves in place. By address.
std::vector<UnwindRange> readUnwindRanges(const ElfFile& file);

} // namespace capview::code
