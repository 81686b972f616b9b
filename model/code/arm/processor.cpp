#include "model/code/processor.h"

#include <elf.h>

namespace capview::code {

const Processor* armProcessor(std::string_view architecture, bool isProgram32Bit) {
    static constexpr Processor kArm64{EM_AARCH64, 8, 32, 31, 29, 32, 30, 0xffff'ffff'ffff, {}};
    return (architecture == "aarch64" || architecture == "arm64") && !isProgram32Bit ? &kArm64 : nullptr;
}

std::uint64_t thumbBit(unsigned machine) {
    return machine == EM_ARM ? 1 : 0;
}

} // namespace capview::code
