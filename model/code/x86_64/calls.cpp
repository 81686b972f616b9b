#include "model/code/return_addresses.h"

#include <QtEndian>

#include <elf.h>

namespace capview::code {
namespace {

/// In bytes, from its opcode on. `operand` and `index` are the two bytes after that.
std::size_t lengthOfIndirectCall(std::uint8_t operand, std::uint8_t index) {
    const int mode = operand >> 6;
    const bool hasIndex = mode != 3 && (operand & 7) == 4;
    const bool isAbsolute = mode == 0 && ((hasIndex ? index : operand) & 7) == 5;
    return 2 + hasIndex + (mode == 1 ? 1 : mode == 2 || isAbsolute ? 4 : 0);
}

} // namespace

bool followsCall(const ElfFile& file, Address address) {
    constexpr std::size_t kLongest = 7;
    const std::string_view bytes = file.bytesAt(address - kLongest);
    if ((file.machine() != EM_X86_64 && file.machine() != EM_386) || bytes.size() < kLongest)
        return false;
    const auto back = [&](std::size_t count) { return static_cast<std::uint8_t>(bytes[kLongest - count]); };
    if (back(5) == 0xe8 && !file.bytesAt(address + qFromLittleEndian<std::int32_t>(&bytes[kLongest - 4])).empty())
        return true;
    for (std::size_t length = 2; length <= kLongest; ++length)
        if (back(length) == 0xff && (back(length - 1) >> 3 & 7) == 2 &&
            lengthOfIndirectCall(back(length - 1), length > 2 ? back(length - 2) : 0) == length)
            return true;
    return false;
}

} // namespace capview::code
