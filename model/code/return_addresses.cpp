#include "model/code/return_addresses.h"

#include <cmath>

namespace capview::code {
namespace {

constexpr Address kPage = 4096;

/// A few may miss, as where a signal interrupted the code.
bool meetsCalls(const ElfFile& file, std::span<const Address> addresses, Address shift, std::size_t stride = 1) {
    std::size_t missesLeft = addresses.size() / stride / 16;
    for (std::size_t index = 0; index < addresses.size(); index += stride)
        if (!followsCall(file, addresses[index] + shift) && missesLeft-- == 0)
            return false;
    return true;
}

} // namespace

std::optional<Address> shiftToCalls(const ElfFile& file, std::vector<Address> addresses) {
    constexpr std::size_t kTriedFirst = 31;
    if (addresses.empty())
        return std::nullopt;
    std::ranges::sort(addresses);
    addresses.erase(std::ranges::unique(addresses).begin(), addresses.end());
    const Address first = addresses.front(), length = addresses.back() - first;
    std::vector<Address> shifts;
    double tries = 0;
    for (const ElfFile::Segment& segment : file.segments()) {
        const std::uint64_t size = segment.isCode ? file.bytesAt(segment.address).size() : 0;
        for (Address into = (first - segment.address) % kPage; into < size && length <= size - into; into += kPage) {
            // A file that is linked for an address of its own is loaded there.
            if (file.segments().front().address != 0 && segment.address + into != first)
                continue;
            ++tries;
            for (const Address shift : {segment.address + into - first, segment.address + into - first + 1})
                if (meetsCalls(file, addresses, shift, addresses.size() / kTriedFirst + 1) &&
                    meetsCalls(file, addresses, shift))
                    shifts.push_back(shift);
        }
    }
    // Fewer than one byte in eight looks like the end of a call.
    const bool isBeyondChance = std::pow(8, addresses.size()) > 500 * tries;
    return shifts.size() == 1 && isBeyondChance ? std::optional(shifts.front()) : std::nullopt;
}

} // namespace capview::code
