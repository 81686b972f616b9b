#pragma once

#include "app/recorder/library/x86_64/sizes.h"

#include <elf.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>

// All that the library knows about the processor, beside the assembly.

/// The version of the C library's oldest symbols, as in `exports.map`.
#define CAP_FIRST_GLIBC "GLIBC_2.2.5"

extern "C" {
[[gnu::visibility("hidden")]] extern const char capStubs[];
[[gnu::visibility("hidden")]] extern const char capThunks[];
[[gnu::visibility("hidden")]] extern const char capCount[];
[[gnu::visibility("hidden")]] extern const char capPass[];
/// Calls a function on another stack, or on this one if `top` is zero, and keeps the vector registers.
[[gnu::visibility("hidden")]] void capCallOnStack(void* argument, void (*function)(void*), std::uintptr_t top);
}

namespace capview::recorder {

using Address = std::uintptr_t;

constexpr std::size_t kPageSize = 4096;
constexpr std::uint32_t kImportCount = CAP_IMPORT_COUNT;
constexpr std::uint32_t kThunkCount = CAP_THUNK_COUNT;
/// From the start of a thunk to the return address of its call.
constexpr Address kThunkCallSize = CAP_THUNK_CALL_SIZE;
/// The most from the start of a function to the end of its call of `_penter`.
constexpr Address kPenterCallSize = 10;

constexpr std::uint32_t kCallRelocation = R_X86_64_JUMP_SLOT;
constexpr std::uint32_t kAddressRelocation = R_X86_64_GLOB_DAT;

inline Address toAddress(const void* pointer) {
    return reinterpret_cast<Address>(pointer);
}

/// Returns minus the error's number on failure, and leaves `errno` alone.
inline long systemCall(long number, Address first, Address second, Address third = 0, Address fourth = 0,
                       Address fifth = 0) {
    asm volatile("mov %4, %%r10; mov %5, %%r8; xor %%r9d, %%r9d; syscall"
                 : "+a"(number)
                 : "D"(first), "S"(second), "d"(third), "g"(fourth), "g"(fifth)
                 : "rcx", "r8", "r9", "r10", "r11", "memory");
    return number;
}

inline Address stubAddress(std::uint32_t import) {
    return reinterpret_cast<Address>(capStubs) + import * Address{CAP_STUB_SIZE};
}

inline Address thunkAddress(std::uint32_t thunk) {
    return reinterpret_cast<Address>(capThunks) + thunk * Address{CAP_THUNK_SIZE};
}

inline bool isInThunk(Address address) {
    return address - thunkAddress(0) < kThunkCount * Address{CAP_THUNK_SIZE};
}

/// Must run before the first trampoline does.
void detectProcessor();

struct SlotUse {
    bool called = false;
    bool addressTaken = false;
};

/// Finds out what a module's code does with the given slots of its global offset table.
void findSlotUses(std::span<const unsigned char> code, std::unordered_map<Address, SlotUse>& uses);

/// Whether the call that returns to `probe` is surely the first of its kind in `function`. The entry hook is then
/// being called by the function itself, and not by a copy of it that was inlined elsewhere.
bool isFirstProbeOf(Address function, Address probe);

} // namespace capview::recorder
