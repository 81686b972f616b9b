#pragma once

#include "model/code/elf_file.h"

namespace capview::recorder {

/// What the planner needs to know of one instruction.
struct Instruction {
    /// Where it goes on. The first three name their `target`.
    enum class Flow : std::uint8_t { Call, Jump, Branch, IndirectCall, IndirectJump, Next, End };
    /// What `offset` counts from, if it has an operand in memory.
    enum class Base : std::uint8_t { None, Stack, Frame, Code, Table, Other };
    /// What it does to the stack pointer and the frame pointer.
    enum class Effect : std::uint8_t { None, Grows, SetsFrame, Leaves, LosesStack };
    enum class Flags : std::uint8_t { Read, Kept, Other };

    code::Address address = 0;
    /// Of a direct call, jump or branch; or of an operand in memory whose base is `Code` or `Table`.
    code::Address target = 0;
    std::int64_t offset = 0;
    std::int64_t growth = 0; ///< Of the stack, in bytes.
    std::uint8_t size = 0;
    std::uint8_t opcode = 0;
    std::uint8_t operandsAt = 0; ///< The byte that selects the operands.
    std::uint8_t distanceAt = 0; ///< The 32-bit distance to `target`, if the base is `Code`.
    Flow flow = Flow::Next;
    Base base = Base::None;
    Effect effect = Effect::None;
    Flags flags = Flags::Other;
    bool onlyTakesAddress = false; ///< It neither reads nor writes its operand in memory.
    bool isPadding = false;
    bool isLandingMark = false; ///< `endbr64`
    bool isMovable = true;

    code::Address end() const { return address + size; }
    bool isDirect() const { return flow <= Flow::Branch; }
    bool isCall() const { return flow == Flow::Call || flow == Flow::IndirectCall; }
    bool goesOn() const { return flow != Flow::Jump && flow != Flow::IndirectJump && flow != Flow::End; }
};

/// Nothing if the bytes begin with no instruction.
std::optional<Instruction> decode(std::string_view bytes, code::Address address);

/// Whether the instruction that the bytes begin with reads its operand in memory. Slower than `decode`.
bool readsMemory(std::string_view bytes);

} // namespace capview::recorder
