#include "app/recorder/plan/x86_64/entry_frames.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <array>
#include <cstdlib>

namespace capview::recorder {

EntryFrames::EntryFrames(const code::ElfFile& file) : table_(dwarf_getcfi_elf(file.handle()), dwarf_cfi_end) {}

bool EntryFrames::beginsAsFunction(code::Address address) const {
    constexpr Dwarf_Word kStackPointer = 7;
    constexpr Dwarf_Word kWord = 8;
    Dwarf_Frame* frame = nullptr;
    if (dwarf_cfi_addrframe(table_.get(), address, &frame) != 0)
        return false;
    const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner(frame, std::free);
    bool isSignalFrame = false;
    const int returnAddress = dwarf_frame_info(frame, nullptr, nullptr, &isSignalFrame);

    Dwarf_Op* steps = nullptr;
    std::size_t count = 0;
    if (isSignalFrame || dwarf_frame_cfa(frame, &steps, &count) != 0 || count != 1 || steps[0].atom != DW_OP_bregx ||
        steps[0].number != kStackPointer || steps[0].number2 != kWord)
        return false;
    std::array<Dwarf_Op, 3> room{};
    return dwarf_frame_register(frame, returnAddress, room.data(), &steps, &count) == 0 && count == 2 &&
           steps[0].atom == DW_OP_call_frame_cfa && steps[1].atom == DW_OP_plus_uconst && steps[1].number == -kWord;
}

} // namespace capview::recorder
