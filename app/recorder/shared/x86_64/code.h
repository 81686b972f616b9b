#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace capview::recorder {

/// The pattern of the names in libunwind, which include the processor's.
constexpr const char* kUnwinderNames = "_U*x86_64_*";

/// An opcode, and a 32-bit distance from the jump's end.
constexpr std::size_t kJumpSize = 5;

inline void writeJump(char* place, std::uint8_t opcode, const char* target) {
    const auto distance = static_cast<std::int32_t>(target - (place + kJumpSize));
    std::memcpy(place + 1, &distance, sizeof distance);
    *place = static_cast<char>(opcode);
}

} // namespace capview::recorder
