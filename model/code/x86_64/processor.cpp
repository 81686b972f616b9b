#include "model/code/processor.h"

#include <elf.h>

namespace capview::code {
namespace {

constexpr std::int8_t kAmd64Numbers[] = {0,  3,  2,  1,  4, 5, 6,  7,  16, -1, -1, -1,
                                         -1, -1, -1, -1, 8, 9, 10, 11, 12, 13, 14, 15};
constexpr std::int8_t kI386Numbers[] = {0, 3, 1, 2, 6, 7, 5, 4, 8};

constexpr Processor kAmd64{EM_X86_64, 8, 17, 7, 6, 16, std::nullopt, ~0ULL, kAmd64Numbers};
constexpr Processor kI386{EM_386, 4, 9, 4, 5, 8, std::nullopt, 0xffff'ffff, kI386Numbers};

} // namespace

const Processor* x86Processor(const ProcessorClues& clues) {
    constexpr std::uint64_t kUsualRegisters = 0xff'0fff;
    const bool fits = clues.architecture.empty() ? clues.perfRegisters == kUsualRegisters
                                                 : clues.architecture == "x86_64" || clues.architecture.ends_with("86");
    if (!fits)
        return nullptr;
    return clues.isProgram32Bit ? &kI386 : &kAmd64;
}

} // namespace capview::code
