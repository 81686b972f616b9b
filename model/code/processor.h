#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

// The processors that a profile may come from, whichever one CapView runs on. Each has a folder.

namespace capview::code {

/// What unwinding needs to know of a kind of processor. Registers have their DWARF numbers.
struct Processor {
    unsigned machine; ///< One of the `EM_` numbers.
    int wordSize, registerCount, stackPointer, framePointer, instructionPointer;
    std::optional<int> linkRegister; ///< Where a call leaves its return address, if not on the stack.
    std::uint64_t addressMask;       ///< Clears the signature of a return address.
    /// The DWARF number of each of perf's registers, or -1. Empty if the two agree.
    std::span<const std::int8_t> perfRegisters;
};

/// Each is null unless the architecture, as `uname -m` or Qt names it, is of its family.
const Processor* x86Processor(std::string_view architecture, bool isProgram32Bit);
const Processor* armProcessor(std::string_view architecture, bool isProgram32Bit);

/// Null for one whose stacks cannot be unwound.
inline const Processor* processorNamed(std::string_view architecture, bool isProgram32Bit) {
    const Processor* processor = x86Processor(architecture, isProgram32Bit);
    return processor ? processor : armProcessor(architecture, isProgram32Bit);
}

/// The bit of a symbol's value that marks Thumb code and is no part of its address; 0 on other machines.
std::uint64_t thumbBit(unsigned machine);

} // namespace capview::code
