#include "app/recorder/plan/x86_64/stubs.h"

#include "app/recorder/shared/x86_64/red_zone.h"

#include <algorithm>
#include <cstring>

namespace capview::recorder {
namespace {

using Flow = Instruction::Flow;

constexpr std::uint8_t kTrap = 0xcc;
constexpr std::size_t kAlignment = 16;

} // namespace

void Stubs::setDistance(std::size_t place, std::uint64_t target, std::size_t from) {
    const auto distance = static_cast<std::uint32_t>(target - from);
    std::memcpy(&code_[place], &distance, sizeof distance);
}

void Stubs::writeDistance(std::size_t place) {
    code_.append(4, '\0');
    setDistance(code_.size() - 4, place, code_.size());
}

void Stubs::writeDistanceToModule(code::Address target) {
    fixups_.push_back(code_.size());
    writeDistance(target);
}

void Stubs::copy(const Instruction& instruction, std::string_view bytes) {
    const std::size_t start = code_.size();
    code_ += bytes.substr(0, instruction.size);
    if (instruction.base == Instruction::Base::Code) {
        fixups_.push_back(start + instruction.distanceAt);
        setDistance(fixups_.back(), instruction.target, code_.size());
    }
    // The call's return address is in place already, so it becomes a jump: operation 4 in place of 2.
    if (instruction.flow == Flow::IndirectCall)
        code_[start + instruction.operandsAt] += 0x10;
}

/// A moved call returns to where it always did, so that exceptions and backtraces find their way. The address comes
/// from a real call, or the processor would mispredict every return further up as well.
void Stubs::pushReturnAddress(code::Address address) {
    write({0xe8, 1, 0, 0, 0}); // call 1f
    const std::size_t pushed = code_.size();
    write({kTrap, 0x48, 0x81, 0x04, 0x24, 0, 0, 0, 0}); // 1: addq $distance, (%rsp)
    fixups_.push_back(code_.size() - 4);
    setDistance(fixups_.back(), address, pushed);
}

Stubs::Stub Stubs::add(code::Address function, std::span<const Instruction> moved, std::string_view bytes,
                       bool isCounted) {
    code_.append(-code_.size() % kAlignment, static_cast<char>(kTrap));
    const std::uint32_t start = code_.size();
    write({0x4c, 0x89, 0x5c, 0x24, CAP_SAVED_R11 & 0xff}); // mov %r11, SAVED_R11(%rsp)
    write({0x4c, 0x8d, 0x1d, 0, 0, 0, 0});                 // lea moved(%rip), %r11
    const std::size_t afterLea = code_.size();
    write({0x4c, 0x89, 0x5c, 0x24, CAP_TARGET & 0xff}); // mov %r11, TARGET(%rsp)
    write({0x4c, 0x8d, 0x1d});                          // lea function(%rip), %r11
    writeDistanceToModule(function);
    write({0xff, 0x25}); // jmp *exit(%rip)
    writeDistance(isCounted ? offsetof(StubExits, count) : offsetof(StubExits, pass));
    setDistance(afterLea - 4, code_.size(), afterLea);

    std::vector<std::uint32_t> copies;
    std::vector<std::pair<std::size_t, std::size_t>> loops; // The place of a distance, and the instruction meant.
    for (const Instruction& instruction : moved) {
        copies.push_back(code_.size());
        if (instruction.isCall())
            pushReturnAddress(instruction.end());
        if (!instruction.isDirect()) {
            copy(instruction, bytes.substr(instruction.address - moved.front().address));
            continue;
        }
        if (instruction.flow == Flow::Branch)
            write({0x0f, static_cast<std::uint8_t>(0x80 | (instruction.opcode & 0xf))});
        else
            write({kJump});
        const code::Address target = instruction.target == function ? moved.front().address : instruction.target;
        const auto inside = std::ranges::find(moved, target, &Instruction::address);
        if (inside == moved.end() || instruction.isCall()) {
            writeDistanceToModule(instruction.target);
        } else {
            loops.emplace_back(code_.size(), inside - moved.begin());
            writeDistance(0);
        }
    }
    for (const auto& [place, instruction] : loops)
        setDistance(place, copies[instruction], place + 4);
    if (moved.back().goesOn() && !moved.back().isCall()) {
        write({kJump});
        writeDistanceToModule(moved.back().end());
    }
    return {start, copies};
}

} // namespace capview::recorder
