#include "app/recorder/plan/x86_64/instruction.h"

#include <Zydis/Zydis.h>

#include <algorithm>
#include <array>

namespace capview::recorder {
namespace {

using Flow = Instruction::Flow;
using Base = Instruction::Base;
using Effect = Instruction::Effect;
using Flags = Instruction::Flags;

constexpr int kStackPointer = 4;
constexpr int kFramePointer = 5;

ZydisDecoder makeDecoder(bool isMinimal) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, isMinimal);
    return decoder;
}

/// Reads the fields as they are encoded, which is several times quicker than having the operands decoded.
class Fields {
public:
    explicit Fields(const ZydisDecodedInstruction& decoded) : decoded_(decoded), raw_(decoded.raw) {}

    Instruction at(code::Address address) const {
        Instruction result{.address = address,
                           .size = decoded_.length,
                           .opcode = decoded_.opcode,
                           .operandsAt = raw_.modrm.offset,
                           .flow = flow(),
                           .flags = flags(),
                           .isPadding = is(ZYDIS_MNEMONIC_NOP) || is(ZYDIS_MNEMONIC_INT3),
                           .isLandingMark = is(ZYDIS_MNEMONIC_ENDBR64)};
        if (result.isDirect())
            result.target = result.end() + raw_.imm[0].value.s;
        if (has(ZYDIS_ATTRIB_HAS_MODRM) && raw_.modrm.mod != 3 && !result.isPadding)
            readMemoryOperand(result);
        readEffect(result);
        result.isMovable = isMovable(result);
        return result;
    }

private:
    bool is(ZydisMnemonic mnemonic) const { return decoded_.mnemonic == mnemonic; }
    bool has(ZydisInstructionAttributes attribute) const { return decoded_.attributes & attribute; }
    bool isLegacy() const { return decoded_.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY; }
    bool isInRow(ZydisOpcodeMap map, int row) const {
        return isLegacy() && decoded_.opcode_map == map && (decoded_.opcode & 0xf0) == row;
    }
    bool isConditionalJump() const {
        return isInRow(ZYDIS_OPCODE_MAP_DEFAULT, 0x70) || isInRow(ZYDIS_OPCODE_MAP_0F, 0x80);
    }

    /// What a prefix adds to the number of the register in the `rm` or `base` field.
    int baseExtension() const {
        switch (decoded_.encoding) {
        case ZYDIS_INSTRUCTION_ENCODING_VEX:
            return raw_.vex.B ? 0 : 8;
        case ZYDIS_INSTRUCTION_ENCODING_EVEX:
            return raw_.evex.B ? 0 : 8;
        default:
            return !isLegacy() || raw_.rex.B ? 8 : 0;
        }
    }

    Flow flow() const {
        const bool isRelative = raw_.imm[0].is_relative;
        switch (decoded_.mnemonic) {
        case ZYDIS_MNEMONIC_CALL:
            return isRelative ? Flow::Call : Flow::IndirectCall;
        case ZYDIS_MNEMONIC_JMP:
            return isRelative ? Flow::Jump : Flow::IndirectJump;
        case ZYDIS_MNEMONIC_RET:
        case ZYDIS_MNEMONIC_UD2:
        case ZYDIS_MNEMONIC_HLT:
            return Flow::End;
        default:
            return isRelative ? Flow::Branch : Flow::Next;
        }
    }

    Flags flags() const {
        switch (decoded_.mnemonic) {
        case ZYDIS_MNEMONIC_MOV:
        case ZYDIS_MNEMONIC_MOVZX:
        case ZYDIS_MNEMONIC_LEA:
        case ZYDIS_MNEMONIC_PUSH:
        case ZYDIS_MNEMONIC_POP:
        case ZYDIS_MNEMONIC_ENDBR64:
            return Flags::Kept;
        case ZYDIS_MNEMONIC_ADC:
        case ZYDIS_MNEMONIC_SBB:
        case ZYDIS_MNEMONIC_ADCX:
        case ZYDIS_MNEMONIC_ADOX:
        case ZYDIS_MNEMONIC_RCL:
        case ZYDIS_MNEMONIC_RCR:
        case ZYDIS_MNEMONIC_LAHF:
        case ZYDIS_MNEMONIC_PUSHFQ:
            return Flags::Read;
        default:
            // The two rows are those of cmov and set.
            return isConditionalJump() || isInRow(ZYDIS_OPCODE_MAP_0F, 0x40) || isInRow(ZYDIS_OPCODE_MAP_0F, 0x90)
                       ? Flags::Read
                       : Flags::Other;
        }
    }

    void readMemoryOperand(Instruction& result) const {
        const bool hasSib = has(ZYDIS_ATTRIB_HAS_SIB);
        const int base = hasSib ? raw_.sib.base : raw_.modrm.rm;
        const bool isIndexed = hasSib && (raw_.sib.index != kStackPointer || (isLegacy() && raw_.rex.X));
        result.offset = raw_.disp.value;
        result.base = Base::Other;
        // A locked `or` of zero into the top of the stack is how compilers write a fence.
        const bool isFence = is(ZYDIS_MNEMONIC_OR) && raw_.prefix_count > 0 && raw_.prefixes[0].value == 0xf0;
        result.onlyTakesAddress = is(ZYDIS_MNEMONIC_LEA) || isFence;
        if (raw_.modrm.mod == 0 && base == kFramePointer) {
            result.base = hasSib ? Base::Table : Base::Code;
            result.target = (hasSib ? 0 : result.end()) + raw_.disp.value;
            result.distanceAt = raw_.disp.offset;
        } else if (!isIndexed && baseExtension() == 0 && (base == kStackPointer || base == kFramePointer)) {
            result.base = base == kStackPointer ? Base::Stack : Base::Frame;
        }
    }

    void readEffect(Instruction& result) const {
        const auto grow = [&](std::int64_t bytes) {
            result.effect = Effect::Grows;
            result.growth = bytes;
        };
        if (is(ZYDIS_MNEMONIC_PUSH) || is(ZYDIS_MNEMONIC_PUSHFQ))
            return grow(8);
        if (is(ZYDIS_MNEMONIC_POP) || is(ZYDIS_MNEMONIC_POPFQ))
            return grow(-8);
        if (is(ZYDIS_MNEMONIC_LEAVE))
            result.effect = Effect::Leaves;
        const bool isArithmetic = is(ZYDIS_MNEMONIC_ADD) || is(ZYDIS_MNEMONIC_SUB) || is(ZYDIS_MNEMONIC_AND);
        if (!has(ZYDIS_ATTRIB_HAS_MODRM) || !(isArithmetic || is(ZYDIS_MNEMONIC_MOV) || is(ZYDIS_MNEMONIC_LEA)) ||
            !raw_.rex.W)
            return;
        const int inRm = raw_.modrm.mod == 3 ? raw_.modrm.rm + baseExtension() : -1;
        const int inReg = raw_.modrm.reg + 8 * raw_.rex.R;
        const bool hasImmediate = raw_.imm[0].size != 0;
        const bool writesReg = is(ZYDIS_MNEMONIC_LEA) || (!hasImmediate && (decoded_.opcode & 2));
        const int written = writesReg ? inReg : inRm;
        if (written == kFramePointer && is(ZYDIS_MNEMONIC_MOV) && (writesReg ? inRm : inReg) == kStackPointer)
            result.effect = Effect::SetsFrame;
        else if (written != kStackPointer)
            return;
        else if (hasImmediate && (is(ZYDIS_MNEMONIC_SUB) || is(ZYDIS_MNEMONIC_ADD)))
            grow(is(ZYDIS_MNEMONIC_SUB) ? raw_.imm[0].value.s : -raw_.imm[0].value.s);
        else if (is(ZYDIS_MNEMONIC_LEA) && result.base == Base::Stack)
            grow(-result.offset);
        else
            result.effect = Effect::LosesStack;
    }

    bool isMovable(const Instruction& result) const {
        // Whoever handles a trap or a system call sees where it came from.
        if (is(ZYDIS_MNEMONIC_INT3) || is(ZYDIS_MNEMONIC_INT) || is(ZYDIS_MNEMONIC_UD2) || is(ZYDIS_MNEMONIC_HLT) ||
            is(ZYDIS_MNEMONIC_SYSCALL))
            return false;
        if (result.base == Base::Code && decoded_.address_width != 64)
            return false;
        if (result.flow == Flow::IndirectCall) {
            const bool usesStack = raw_.modrm.rm == kStackPointer && baseExtension() == 0 &&
                                   (raw_.modrm.mod == 3 || raw_.sib.base == kStackPointer);
            return raw_.modrm.reg == 2 && !usesStack;
        }
        // Padded calls are those of thread-local storage, and `loop` and its like have no long form.
        return result.flow == Flow::Branch ? isConditionalJump() : !result.isDirect() || decoded_.length <= 6;
    }

    const ZydisDecodedInstruction& decoded_;
    const ZydisDecodedInstructionRaw& raw_;
};

} // namespace

std::optional<Instruction> decode(std::string_view bytes, code::Address address) {
    static const ZydisDecoder decoder = makeDecoder(true);
    ZydisDecodedInstruction decoded;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, nullptr, bytes.data(), bytes.size(), &decoded)))
        return std::nullopt;
    return Fields(decoded).at(address);
}

bool readsMemory(std::string_view bytes) {
    static const ZydisDecoder decoder = makeDecoder(false);
    ZydisDecodedInstruction decoded;
    std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands{};
    return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes.data(), bytes.size(), &decoded, operands.data())) &&
           std::any_of(operands.begin(), operands.begin() + decoded.operand_count_visible, [](const auto& operand) {
               return operand.type == ZYDIS_OPERAND_TYPE_MEMORY && (operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ);
           });
}

} // namespace capview::recorder
