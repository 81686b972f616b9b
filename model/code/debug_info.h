#pragma once

#include "model/code/elf_file.h"

#include <span>

namespace capview::code {

struct SourceFunction {
    std::string name;      ///< The linker's, or else the source's with its scopes.
    std::string_view file; ///< Where it is defined. Paths are absolute if the compiler said where it ran.
    std::uint32_t line;
};

/// A function, and the line of it that has been reached. What is not known is null, empty or 0.
struct SourceFrame {
    const SourceFunction* function = nullptr;
    std::string_view file;
    std::uint32_t line = 0;
};

/// The function that holds an instruction, then each call that was inlined there, outermost first.
using SourceFrames = std::vector<SourceFrame>;

/// Lines and inlining, from a file's DWARF data. What it hands out lives as long as it does.
class DebugInfo {
public:
    /// Uses the file, which no other thread may meanwhile. A file without such data answers with no frames.
    explicit DebugInfo(const ElfFile& file);
    ~DebugInfo();

    /// The frames for each of the addresses, which are in order. Asking for many at once is much quicker.
    std::vector<SourceFrames> framesAt(std::span<const Address> addresses);

private:
    class Reader;
    std::unique_ptr<Reader> reader_;
};

} // namespace capview::code
