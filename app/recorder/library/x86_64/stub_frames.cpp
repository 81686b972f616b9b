#include "app/recorder/library/x86_64/stub_frames.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

namespace capview::recorder {
namespace {

struct Bases {
    Address text;
    Address data;
    Address function; ///< The table's rows count from here.
};
using Finder = const void* (*)(Address, Bases*);

// See Stubs::add.
constexpr std::string_view kStubStart = "\x4c\x89\x5c\x24\xe8\x4c\x8d\x1d";
constexpr std::size_t kStubAlignment = 16;
constexpr std::size_t kAfterFunctionAddress = 24;
constexpr std::size_t kMovedAt = 30;
constexpr std::string_view kLandingMark = "\xf3\x0f\x1e\xfa";

constinit Finder unwindersFinder = nullptr;
constinit std::array<std::string_view, 1024> areas{};
constinit std::atomic<std::size_t> areaCount = 0;

/// From the start of the stub that holds an address, up to that address; null if there is none.
std::string_view stubUpTo(Address address) {
    for (const std::string_view area : std::span(areas).first(areaCount)) {
        const std::size_t offset = address - toAddress(area.data());
        for (std::size_t start = offset & -kStubAlignment; offset < area.size() && start > 0; start -= kStubAlignment) {
            if (area.substr(start).starts_with(kStubStart))
                return area.substr(start, offset - start);
        }
    }
    return {};
}

/// A moved jump or call is longer than it was, so what follows it no longer lies where the table says.
bool mayHaveGrown(std::string_view moved) {
    for (std::size_t at = 0; at + 5 <= moved.size(); ++at) {
        if (moved[at] == '\xe8' || moved[at] == '\xe9' || (moved[at] == '\x0f' && (moved[at + 1] & 0xf0) == 0x80))
            return true;
    }
    return false;
}

const void* findTable(Address address, Bases* bases) {
    if (const void* table = unwindersFinder(address, bases))
        return table;
    const std::string_view stub = stubUpTo(address);
    if (!stub.data())
        return nullptr;
    std::int32_t distance = 0;
    std::memcpy(&distance, stub.data() + kAfterFunctionAddress - sizeof distance, sizeof distance);
    const char* function = stub.data() + kAfterFunctionAddress + distance;
    const std::string_view moved = stub.substr(std::min(kMovedAt, stub.size()));
    const void* table = mayHaveGrown(moved) ? nullptr : unwindersFinder(toAddress(function), bases);
    const bool isMarked = std::string_view(function, kLandingMark.size()) == kLandingMark;
    bases->function = address - moved.size() - (isMarked ? kLandingMark.size() : 0);
    return table;
}

} // namespace

void noteStubs(std::string_view stubs) {
    if (areaCount < areas.size()) {
        areas[areaCount] = stubs;
        ++areaCount;
    }
}

void teachUnwinder(const LoadedModule& module) {
    constexpr std::string_view kName = "_Unwind_Find_FDE";
    const Elf64_Sym* finder = module.name().starts_with("libgcc_s.") ? module.definition(kName) : nullptr;
    for (const Elf64_Rela& relocation : finder ? module.callRelocations() : std::span<Elf64_Rela>()) {
        if (&module.symbolOf(relocation) == finder) {
            unwindersFinder = reinterpret_cast<Finder>(module.bias() + finder->st_value);
            module.write(module.bias() + relocation.r_offset, reinterpret_cast<Address>(findTable));
        }
    }
}

} // namespace capview::recorder
