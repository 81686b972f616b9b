#include "model/code/processor.h"

#include <elf.h>

namespace capview::code {

const Processor* armProcessor(const ProcessorClues& clues) {
    static constexpr Processor kArm64{EM_AARCH64, 8, 32, 31, 29, 32, 30, 0xffff'ffff'ffff, {}};
    constexpr std::uint64_t kUsualRegisters = 0x1'ffff'ffff;
    const bool fits = clues.architecture.empty() ? (clues.perfRegisters & kUsualRegisters) == kUsualRegisters
                                                 : clues.architecture == "aarch64" || clues.architecture == "arm64";
    return fits && !clues.isProgram32Bit ? &kArm64 : nullptr;
}

std::uint64_t thumbBit(unsigned machine) {
    return machine == EM_ARM ? 1 : 0;
}

} // namespace capview::code
