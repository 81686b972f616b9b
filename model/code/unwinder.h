#pragma once

#include "model/code/binary.h"
#include "model/code/processor.h"

#include <array>

struct Dwarf;
struct Dwarf_CFI_s;

namespace capview::code {

/// How to get from one instruction's frame to its caller's.
struct UnwindRule {
    struct Operation {
        std::uint8_t code;
        std::uint64_t first, second;
    };
    using Expression = std::vector<Operation>;
    /// Where the caller's value of a register is: at an offset from the frame's base, or as an expression says.
    struct Saved {
        int number;
        std::int64_t offset;
        Expression expression;
    };

    Expression base;
    std::vector<Saved> saved;
    int returnRegister = 0;
    bool isOutermost = false;
    bool isSignalFrame = false; ///< Its caller was interrupted, and made no call.
};

/// The unwind tables of a binary.
class UnwindTables {
public:
    explicit UnwindTables(const Binary& binary);
    UnwindTables(const UnwindTables&) = delete;
    UnwindTables& operator=(const UnwindTables&) = delete;
    ~UnwindTables();

    /// Null if the tables do not cover the address.
    std::unique_ptr<UnwindRule> ruleAt(Address address, const Processor& processor);

private:
    const Binary& binary_;
    Dwarf_CFI_s* exceptionFrames_;
    std::optional<Dwarf*> debugData_;
};

/// A thread's registers and a copy of the inner end of its stack, stepping outwards one call at a time.
/// A step that fails changes nothing.
class StackWalk {
public:
    using Registers = std::array<std::uint64_t, 33>;

    StackWalk(const Processor& processor, const Registers& registers, std::uint64_t instruction, std::string_view copy);

    std::uint64_t instruction() const { return instruction_; }
    std::uint64_t stackPointer() const { return registers_[processor_.stackPointer]; }
    std::uint64_t framePointer() const { return registers_[processor_.framePointer]; }
    /// The stack pointer of the caller, as the last rule gave it, even if that lies beyond the copy.
    std::uint64_t frameBase() const { return base_; }

    bool step(const UnwindRule& rule);
    /// For code without tables, such as a JIT compiler's.
    bool stepByFramePointer();
    /// For a stub that has not touched the stack.
    bool stepOutOfStub();

    std::optional<std::uint64_t> wordAt(std::uint64_t address) const;

private:
    std::optional<std::uint64_t> evaluate(const UnwindRule::Expression& expression) const;

    const Processor& processor_;
    Registers registers_;
    std::uint64_t instruction_, copyStart_, base_ = 0;
    std::string_view copy_;
};

} // namespace capview::code
