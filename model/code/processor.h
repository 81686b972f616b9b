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

/// What a recording says of its processor.
struct ProcessorClues {
    std::string_view architecture; ///< As `uname -m` names it. A file that is cut off has lost it.
    std::uint64_t perfRegisters;   ///< A bit for each that was sampled. Each family has its own usual set.
    bool isProgram32Bit;
};

/// Each is null unless the processor is of its family.
const Processor* x86Processor(const ProcessorClues& clues);
const Processor* armProcessor(const ProcessorClues& clues);

/// Null for one whose stacks cannot be unwound.
inline const Processor* processorOf(const ProcessorClues& clues) {
    const Processor* processor = x86Processor(clues);
    return processor ? processor : armProcessor(clues);
}

/// The bit of a symbol's value that marks Thumb code and is no part of its address; 0 on other machines.
std::uint64_t thumbBit(unsigned machine);

} // namespace capview::code
