#pragma once

#include <cstddef>
#include <cstdint>

/// Input past these is refused. The manual's page on formats states them.
namespace capview::limits {

constexpr std::size_t kNodes = 100'000'000;
constexpr std::size_t kFunctions = 30'000'000;
constexpr std::size_t kDepth = 2'000'000;
constexpr std::size_t kSections = 200'000;
constexpr std::size_t kMetrics = 256;
constexpr std::size_t kJsonDepth = 1'000'000;
constexpr std::size_t kJsonDepthAtFlaw = 100;
constexpr std::size_t kNameBytes = 1 << 20;
constexpr std::size_t kLineBytes = 128 << 20;
constexpr std::size_t kJsonValueBytes = 512 << 20;
constexpr std::uint64_t kPprofBytes = 4ULL << 30;
constexpr std::uint64_t kInputBytes = 64ULL << 30;

/// A file that has unpacked to more than `kFreelyUnpackedBytes`, at more than this ratio, is a decompression bomb.
constexpr std::uint64_t kUnpackRatio = 500;
constexpr std::uint64_t kFreelyUnpackedBytes = 256 << 20;

/// Throws an `Error` that names the limit.
[[noreturn]] void refuse(std::uint64_t limit, const char* what);

inline void checkDepth(std::size_t depth) {
    if (depth > kDepth)
        refuse(kDepth, "nested calls");
}

inline void checkSections(std::size_t count) {
    if (count > kSections)
        refuse(kSections, "sections");
}

} // namespace capview::limits
