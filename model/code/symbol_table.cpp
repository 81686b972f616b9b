#include "model/code/symbol_table.h"

#include "model/code/processor.h"

#include <gelf.h>

#include <algorithm>
#include <tuple>

namespace capview::code {
namespace {

struct Candidate {
    Symbol symbol;
    bool isLocal, isOutdated;

    /// `read` before `__read`, `free` before the old `cfree`, `open` before `open64`, `f` before `f.localalias`.
    auto rank() const {
        const std::string_view name = symbol.name;
        // Among local names the longest is taken, as perf does.
        return std::tuple(!symbol.isFunction, isOutdated, isLocal, name.find('.') != std::string_view::npos,
                          name.find_first_not_of('_'), isLocal ? ~name.size() : name.size(), name);
    }
};

void readTable(const ElfFile& file, Elf_Scn* table, const GElf_Shdr& header, std::vector<Candidate>& found) {
    Elf* elf = file.handle();
    Elf_Data* data = elf_getdata(table, nullptr);
    std::string_view source;
    GElf_Sym entry;
    for (int index = 0; data && gelf_getsym(data, index, &entry); ++index) {
        const int type = GELF_ST_TYPE(entry.st_info);
        const bool isFunction = type == STT_FUNC || type == STT_GNU_IFUNC;
        const char* text = isFunction || type == STT_NOTYPE || type == STT_FILE
                               ? elf_strptr(elf, header.sh_link, entry.st_name)
                               : nullptr;
        if (!text)
            continue;
        const std::string_view name = text;
        if (type == STT_FILE)
            source = name;
        // Arm and RISC-V mark stretches of code and data with names such as `$x`.
        if (GElf_Shdr section; !name.empty() && name[0] != '$' && entry.st_shndx < SHN_LORESERVE &&
                               gelf_getshdr(elf_getscn(elf, entry.st_shndx), &section) &&
                               (section.sh_flags & SHF_EXECINSTR)) {
            const Address address = entry.st_value & ~thumbBit(file.machine());
            if (address - section.sh_addr >= section.sh_size)
                continue;
            const bool isLocal = GELF_ST_BIND(entry.st_info) == STB_LOCAL;
            const std::size_t version = name.find('@');
            found.push_back({{address, entry.st_size ? entry.st_size : section.sh_addr + section.sh_size - address,
                              name.substr(0, version), isLocal ? source : "", isFunction && entry.st_size != 0},
                             isLocal,
                             version != std::string_view::npos && version == name.rfind('@')});
        }
    }
}

} // namespace

SymbolTable::SymbolTable(std::initializer_list<const ElfFile*> files) {
    std::vector<Candidate> found;
    for (const ElfFile* file : files) {
        for (Elf_Scn* table = nullptr; file && (table = elf_nextscn(file->handle(), table));) {
            GElf_Shdr header;
            if (gelf_getshdr(table, &header) && (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)) {
                readTable(*file, table, header, found);
                isComplete_ |= header.sh_type == SHT_SYMTAB;
            }
        }
    }
    std::ranges::sort(found, [](const Candidate& a, const Candidate& b) {
        return a.symbol.address != b.symbol.address ? a.symbol.address < b.symbol.address : a.rank() < b.rank();
    });
    for (const Candidate& candidate : found) {
        const Symbol& symbol = candidate.symbol;
        if (!symbols_.empty()) {
            Symbol& last = symbols_.back();
            const std::uint64_t distance = symbol.address - last.address;
            // A label inside a function is no function of its own.
            if (distance == 0 || (last.isFunction && !symbol.isFunction && distance < last.size))
                continue;
            if (!last.isFunction)
                last.size = std::min(last.size, distance);
        }
        symbols_.push_back(symbol);
    }
}

const Symbol* SymbolTable::at(Address address) const {
    return holderOf(symbols_, address);
}

} // namespace capview::code
