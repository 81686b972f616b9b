#pragma once

#include "model/code/elf_file.h"

#include <span>

/// For profiles that give neither a module's build id nor where it was loaded.
namespace capview::code {

/// Whether the instruction that ends at this address may be a call. False unless the code is for x86.
bool followsCall(const ElfFile& file, Address address);

/// Takes addresses from the stacks of a running program, each where a call returns to or the byte before. Returns what
/// to add to get the ends of those calls in the file. None unless exactly one place to load the file fits them, and too
/// well for chance, which also shows that this is the file that ran.
std::optional<Address> shiftToCalls(const ElfFile& file, std::vector<Address> addresses);

} // namespace capview::code
