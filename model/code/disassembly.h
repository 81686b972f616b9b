#pragma once

#include "model/code/binary.h"

namespace capview::code {

/// One instruction, for people to read.
struct Instruction {
    enum class Flow { Next, Call, Jump };

    Address address = 0;
    std::uint32_t size = 0;
    std::string text;
    Flow flow = Flow::Next;
    Address target = 0; ///< Of a direct call or jump; else 0.
};

/// Whether `disassemble` knows the file's processor.
bool canDisassemble(const ElfFile& file);

/// The code from `start` up to `end`, in the syntax of objdump and perf. A byte that is no instruction is `(bad)`.
std::vector<Instruction> disassemble(const ElfFile& file, Address start, Address end);

} // namespace capview::code
