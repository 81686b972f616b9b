#include "model/code/unwinder.h"

#include <QtEndian>

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstdlib>
#include <utility>

namespace capview::code {

namespace {

UnwindRule::Expression expressionOf(const Dwarf_Op* operations, std::size_t count) {
    UnwindRule::Expression expression;
    for (const Dwarf_Op& operation : std::span(operations, count))
        expression.push_back({operation.atom, operation.number, operation.number2});
    return expression;
}

std::unique_ptr<UnwindRule> ruleOf(Dwarf_Frame* frame, const Processor& processor) {
    auto rule = std::make_unique<UnwindRule>();
    rule->returnRegister = dwarf_frame_info(frame, nullptr, nullptr, &rule->isSignalFrame);
    Dwarf_Op* operations = nullptr;
    std::size_t count = 0;
    if (rule->returnRegister < 0 || rule->returnRegister >= processor.registerCount ||
        dwarf_frame_cfa(frame, &operations, &count) != 0 || count == 0)
        return nullptr;
    rule->base = expressionOf(operations, count);
    for (int number = 0; number < processor.registerCount; ++number) {
        Dwarf_Op room[3];
        if (dwarf_frame_register(frame, number, room, &operations, &count) != 0 || number == processor.stackPointer)
            continue;
        if (count == 0)
            rule->isOutermost |= operations && number == rule->returnRegister;
        else if (count == 2 && operations[0].atom == DW_OP_call_frame_cfa && operations[1].atom == DW_OP_plus_uconst)
            rule->saved.push_back({number, static_cast<std::int64_t>(operations[1].number), {}});
        else
            rule->saved.push_back({number, 0, expressionOf(operations, count)});
    }
    return rule;
}

std::optional<std::uint64_t> combined(std::uint8_t code, std::uint64_t left, std::uint64_t right) {
    switch (code) {
    case DW_OP_plus:
        return left + right;
    case DW_OP_minus:
        return left - right;
    case DW_OP_mul:
        return left * right;
    case DW_OP_and:
        return left & right;
    case DW_OP_shl:
        return left << (right & 63);
    case DW_OP_ge:
        return static_cast<std::int64_t>(left) >= static_cast<std::int64_t>(right);
    case DW_OP_drop:
        return left;
    default:
        return std::nullopt;
    }
}

} // namespace

UnwindTables::UnwindTables(const Binary& binary)
    : binary_(binary), exceptionFrames_(dwarf_getcfi_elf(binary.file().handle())) {}

UnwindTables::~UnwindTables() {
    dwarf_cfi_end(exceptionFrames_);
    dwarf_end(debugData_.value_or(nullptr));
}

std::unique_ptr<UnwindRule> UnwindTables::ruleAt(Address address, const Processor& processor) {
    Dwarf_Frame* frame = nullptr;
    if (binary_.file().machine() != processor.machine)
        return nullptr;
    if (dwarf_cfi_addrframe(exceptionFrames_, address, &frame) != 0) {
        if (!debugData_) {
            const ElfFile& file = binary_.debugFile();
            const bool hasFrames = file.section(".debug_frame") || file.section(".zdebug_frame");
            debugData_ = hasFrames ? dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr) : nullptr;
        }
        if (dwarf_cfi_addrframe(dwarf_getcfi(*debugData_), address, &frame) != 0)
            return nullptr;
    }
    const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner(frame, std::free);
    return ruleOf(frame, processor);
}

StackWalk::StackWalk(const Processor& processor, const Registers& registers, std::uint64_t instruction,
                     std::string_view copy)
    : processor_(processor), registers_(registers), instruction_(instruction), copyStart_(stackPointer()), copy_(copy) {
}

std::optional<std::uint64_t> StackWalk::wordAt(std::uint64_t address) const {
    const std::uint64_t offset = address - copyStart_;
    if (offset >= copy_.size() || offset + processor_.wordSize > copy_.size())
        return std::nullopt;
    return processor_.wordSize == 8 ? qFromLittleEndian<quint64>(&copy_[offset])
                                    : qFromLittleEndian<quint32>(&copy_[offset]);
}

/// Knows the operations that compilers, linkers and hand-written assembly put into unwind tables.
std::optional<std::uint64_t> StackWalk::evaluate(const UnwindRule::Expression& expression) const {
    std::array<std::uint64_t, 8> values{};
    std::size_t count = 0;
    const auto inRegister = [&](std::uint64_t number, std::uint64_t offset) {
        return number < registers_.size() ? std::optional(registers_[number] + offset) : std::nullopt;
    };
    for (const auto& [code, first, second] : expression) {
        std::optional<std::uint64_t> value;
        if (code == DW_OP_bregx || code == DW_OP_regx)
            value = inRegister(first, code == DW_OP_bregx ? second : 0);
        else if (code >= DW_OP_breg0 && code <= DW_OP_breg31)
            value = inRegister(code - DW_OP_breg0, first);
        else if (code == DW_OP_call_frame_cfa)
            value = base_;
        else if (code >= DW_OP_lit0 && code <= DW_OP_lit31)
            value = code - DW_OP_lit0;
        else if (code >= DW_OP_const1u && code <= DW_OP_consts)
            value = first;
        else if (count >= 1 && code == DW_OP_deref)
            value = wordAt(values[--count]);
        else if (count >= 1 && (code == DW_OP_plus_uconst || code == DW_OP_stack_value))
            value = values[--count] + (code == DW_OP_plus_uconst ? first : 0);
        else if (const std::size_t left = count - 2; count >= 2)
            value = combined(code, values[left], values[std::exchange(count, left) - 1]);
        if (!value || count == values.size())
            return std::nullopt;
        values[count++] = *value;
    }
    return values[count - 1];
}

bool StackWalk::step(const UnwindRule& rule) {
    const auto base = evaluate(rule.base);
    base_ = base.value_or(0);
    if (!base || (*base < stackPointer() && !rule.isSignalFrame))
        return false;
    Registers restored;
    std::size_t count = 0;
    std::uint64_t next = registers_[rule.returnRegister];
    for (const UnwindRule::Saved& saved : rule.saved) {
        const bool isPlain = saved.expression.empty();
        std::optional<std::uint64_t> value = isPlain ? base_ + saved.offset : evaluate(saved.expression);
        // An epilogue has already taken back what lies below the stack pointer, though the tables seldom say so.
        if (value && (isPlain || (saved.expression.back().code != DW_OP_stack_value &&
                                  saved.expression.back().code != DW_OP_regx)))
            value = *value < copyStart_ ? registers_[saved.number] : wordAt(*value);
        if (saved.number == rule.returnRegister && !value)
            return false;
        if (saved.number == rule.returnRegister)
            next = *value;
        restored[count++] = value.value_or(0);
    }
    next &= processor_.addressMask;
    if (base_ == stackPointer() && next == instruction_)
        return false;
    for (std::size_t index = 0; index < count; ++index)
        registers_[rule.saved[index].number] = restored[index];
    registers_[processor_.stackPointer] = base_;
    instruction_ = next;
    return true;
}

bool StackWalk::stepByFramePointer() {
    const std::uint64_t frame = framePointer();
    const auto outer = wordAt(frame), next = wordAt(frame + processor_.wordSize);
    if (frame < stackPointer() || !outer || !next)
        return false;
    registers_[processor_.framePointer] = *outer;
    registers_[processor_.stackPointer] = base_ = frame + 2 * processor_.wordSize;
    instruction_ = *next & processor_.addressMask;
    return true;
}

bool StackWalk::stepOutOfStub() {
    const bool isOnStack = !processor_.linkRegister;
    const auto next = isOnStack ? wordAt(stackPointer()) : registers_[*processor_.linkRegister];
    if (!next)
        return false;
    base_ = registers_[processor_.stackPointer] += isOnStack ? processor_.wordSize : 0;
    instruction_ = *next & processor_.addressMask;
    return true;
}

} // namespace capview::code
