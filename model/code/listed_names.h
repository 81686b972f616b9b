#pragma once

#include "model/code/binary.h"

/// Names for code that has no symbol in an ELF file. Each function takes addresses in order, and answers for each.
namespace capview::code {

/// An empty name for an address that has none.
struct ListedName {
    Address start = 0;
    std::string name;
};

/// From the text of `/proc/kallsyms`.
std::vector<ListedName> kernelNames(std::string_view list, std::span<const Address> addresses);
/// 0 if the list lacks the symbol, or hides its addresses.
Address kernelAddressOf(std::string_view list, std::string_view symbol);

/// From the `/tmp/perf-PID.map` of a JIT compiler. Where it used memory again, the later line holds.
std::vector<ListedName> jitNames(std::string_view list, std::span<const Address> addresses);

/// For the stubs through which x86-64 code calls other modules, such as `malloc@plt`.
std::vector<ListedName> stubNames(const Binary& binary, std::span<const Address> addresses);

} // namespace capview::code
