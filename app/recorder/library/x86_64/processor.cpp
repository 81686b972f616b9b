#include "app/recorder/library/x86_64/processor.h"

#include <cpuid.h>
#include <emmintrin.h>

#include <algorithm>
#include <cstring>

extern "C" {
constinit bool capHasXsave = false;
}

namespace capview::recorder {
namespace {

/// Where the 32-bit displacement that ends an instruction points.
Address targetOf(const unsigned char* instructionEnd) {
    std::int32_t displacement = 0;
    std::memcpy(&displacement, instructionEnd - 4, 4);
    return reinterpret_cast<Address>(instructionEnd) + displacement;
}

/// `call *slot(%rip)` or `jmp *slot(%rip)`
bool branchesThroughSlot(const unsigned char* end) {
    return end[-6] == 0xff && (end[-5] == 0x15 || end[-5] == 0x25);
}

bool isCall(const unsigned char* end) {
    return end[-5] == 0xe8 || branchesThroughSlot(end);
}

/// Whether any of 16 instructions, the first of which ends at `end`, may point to `first` or up to `span` above it.
bool anyMayPointInto(const unsigned char* end, Address first, Address span) {
    // The comparison is a signed one, so both sides are moved by half the range.
    constexpr Address kHalf = Address{1} << 31;
    const __m128i limit = _mm_set1_epi32(static_cast<int>(span + 1 + kHalf));
    __m128i ends =
        _mm_add_epi32(_mm_set1_epi32(static_cast<int>(toAddress(end) - first + kHalf)), _mm_setr_epi32(0, 4, 8, 12));
    __m128i found = _mm_setzero_si128();
    for (int shift = 0; shift < 4; ++shift) {
        const __m128i distances = _mm_loadu_si128(reinterpret_cast<const __m128i*>(end - 4 + shift));
        found = _mm_or_si128(found, _mm_cmplt_epi32(_mm_add_epi32(distances, ends), limit));
        ends = _mm_add_epi32(ends, _mm_set1_epi32(1));
    }
    return _mm_movemask_epi8(found) != 0;
}

} // namespace

void detectProcessor() {
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    capHasXsave = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_OSXSAVE);
}

void findSlotUses(std::span<const unsigned char> code, std::unordered_map<Address, SlotUse>& uses) {
    if (uses.empty())
        return;
    const auto [lowest, highest] = std::ranges::minmax_element(uses, {}, [](const auto& use) { return use.first; });
    const Address first = lowest->first;
    const Address span = highest->first - first;
    // Trying every offset needs no disassembler. Bytes that only look like a use can but leave a slot unpatched.
    for (std::size_t offset = 6; offset <= code.size(); ++offset) {
        while (offset % 16 == 0 && offset + 16 <= code.size() && !anyMayPointInto(code.data() + offset, first, span))
            offset += 16;
        const unsigned char* end = code.data() + offset;
        const bool isRelativeOperand = (end[-5] & 0xc7) == 0x05;
        if (targetOf(end) - first > span || !isRelativeOperand)
            continue;
        if (const auto use = uses.find(targetOf(end)); use != uses.end())
            (branchesThroughSlot(end) ? use->second.called : use->second.addressTaken) = true;
    }
}

bool isFirstProbeOf(Address function, Address probe) {
    constexpr Address kLongestPrologue = 256;
    const auto* end = reinterpret_cast<const unsigned char*>(probe);
    if (probe - function > kLongestPrologue || probe - function < 6 || !isCall(end))
        return false;
    for (const auto* earlier = reinterpret_cast<const unsigned char*>(function) + 6; earlier < end; ++earlier) {
        if (isCall(earlier) && targetOf(earlier) == targetOf(end))
            return false;
    }
    return true;
}

} // namespace capview::recorder
