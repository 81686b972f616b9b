#include "model/code/disassembly.h"

#include "model/base/progress.h"

#include <Zydis/Zydis.h>
#include <elf.h>

#include <array>

namespace capview::code {
namespace {

ZydisFormatter makeFormatter() {
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    for (const auto padding : {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_FORMATTER_PROP_DISP_PADDING,
                               ZYDIS_FORMATTER_PROP_IMM_PADDING})
        ZydisFormatterSetProperty(&formatter, padding, ZYDIS_PADDING_DISABLED);
    // An operand in memory that is shown as a bare address would read as a direct call or jump.
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE);
    return formatter;
}

Instruction::Flow flowOf(ZydisInstructionCategory category) {
    if (category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR)
        return Instruction::Flow::Jump;
    return category == ZYDIS_CATEGORY_CALL ? Instruction::Flow::Call : Instruction::Flow::Next;
}

} // namespace

bool canDisassemble(const ElfFile& file) {
    return file.machine() == EM_X86_64;
}

std::vector<Instruction> disassemble(const ElfFile& file, Address start, Address end) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    const ZydisFormatter formatter = makeFormatter();
    std::vector<Instruction> all;
    for (std::string_view bytes = file.bytesAt(start); start < end && !bytes.empty(); stopIfCancelled(all.size())) {
        Instruction& next = all.emplace_back(Instruction{start, 1, "(bad)"});
        ZydisDecodedInstruction decoded;
        std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;
        std::array<char, 256> text{};
        if (ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes.data(), bytes.size(), &decoded, operands.data()))) {
            ZydisFormatterFormatInstruction(&formatter, &decoded, operands.data(), decoded.operand_count_visible,
                                            text.data(), text.size(), start, nullptr);
            next = {start, decoded.length, text.data(), flowOf(decoded.meta.category)};
            if (next.flow != Instruction::Flow::Next && decoded.raw.imm[0].is_relative)
                next.target = start + decoded.length + decoded.raw.imm[0].value.s;
        }
        start += next.size;
        bytes.remove_prefix(next.size);
    }
    return all;
}

} // namespace capview::code
