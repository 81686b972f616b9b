#include "model/code/listed_names.h"

#include <QtEndian>

#include <gelf.h>

#include <algorithm>
#include <map>

namespace capview::code {
namespace {

/// The function whose address the dynamic linker puts into each of these slots.
void nameSlots(const Binary& binary, std::map<Address, std::string_view>& targets) {
    Elf* elf = binary.file().handle();
    std::size_t sections = 0;
    elf_getshdrnum(elf, &sections);
    const auto isUnnamed = [](const auto& slot) { return slot.second.empty(); };
    // The stubs' own table comes last, after one that may have millions of entries.
    while (sections-- > 1 && std::ranges::any_of(targets, isUnnamed)) {
        Elf_Scn* table = elf_getscn(elf, sections);
        GElf_Shdr header, symbolsHeader;
        if (!gelf_getshdr(table, &header) || header.sh_type != SHT_RELA)
            continue;
        Elf_Scn* symbols = elf_getscn(elf, header.sh_link);
        Elf_Data* data = elf_getdata(table, nullptr);
        GElf_Rela entry;
        for (int index = 0; gelf_getrela(data, index, &entry); ++index) {
            const auto slot =
                GELF_R_TYPE(entry.r_info) == R_X86_64_RELATIVE ? targets.end() : targets.find(entry.r_offset);
            if (slot == targets.end())
                continue;
            if (GElf_Sym symbol; GELF_R_TYPE(entry.r_info) == R_X86_64_IRELATIVE) {
                if (const Symbol* chooser = binary.symbols().at(entry.r_addend))
                    slot->second = chooser->name;
            } else if (gelf_getshdr(symbols, &symbolsHeader) &&
                       gelf_getsym(elf_getdata(symbols, nullptr), GELF_R_SYM(entry.r_info), &symbol)) {
                if (const char* name = elf_strptr(elf, symbolsHeader.sh_link, symbol.st_name))
                    slot->second = name;
            }
        }
    }
}

} // namespace

std::vector<ListedName> stubNames(const Binary& binary, std::span<const Address> addresses) {
    constexpr std::string_view kJump = "\xff\x25";
    constexpr std::size_t kJumpBytes = 6;
    std::vector<ListedName> names(addresses.size());
    std::vector<Address> slotOf(addresses.size());
    std::map<Address, std::string_view> targets;
    for (const ElfFile::Section& section : binary.file().sections()) {
        if (binary.file().machine() != EM_X86_64 || !section.name.starts_with(".plt"))
            continue;
        const std::size_t size = section.name == ".plt.got" && section.bytes.starts_with(kJump) ? 8 : 16;
        for (auto at = std::ranges::lower_bound(addresses, section.address);
             at != addresses.end() && *at - section.address < section.bytes.size(); ++at) {
            const std::size_t start = (*at - section.address) / size * size, index = at - addresses.begin();
            const std::string_view stub = section.bytes.substr(start, size);
            if (const std::size_t jump = stub.find(kJump); jump < size && jump + kJumpBytes <= stub.size()) {
                names[index].start = section.address + start;
                slotOf[index] = names[index].start + jump + kJumpBytes + qFromLittleEndian<qint32>(&stub[jump + 2]);
                targets[slotOf[index]];
            }
        }
    }
    if (!targets.empty())
        nameSlots(binary, targets);
    for (std::size_t index = 0; index < addresses.size(); ++index)
        if (slotOf[index] != 0 && !targets[slotOf[index]].empty())
            names[index].name = std::string(targets[slotOf[index]]) + "@plt";
    return names;
}

} // namespace capview::code
