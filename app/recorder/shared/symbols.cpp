#include "app/recorder/shared/symbols.h"

#include "app/recorder/shared/files.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <tuple>

namespace capview::recorder {

Symbols::Symbols(const std::string& path, std::uint64_t version) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    struct stat status{};
    if (!file || fstat(file.get(), &status) != 0 || fileVersion(status) != version)
        return;
    void* bytes = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (bytes == MAP_FAILED)
        return;
    file_ = {static_cast<char*>(bytes), static_cast<std::size_t>(status.st_size)};
    readTables();
    // Among the names of one address, the plainest: `foo` before `foo.localalias`, and `read` before `__read`.
    std::ranges::sort(symbols_, {}, [](const Symbol& s) { return std::tuple(s.address, s.name.size(), s.name); });
    const auto aliases = std::ranges::unique(symbols_, {}, &Symbol::address);
    symbols_.erase(aliases.begin(), aliases.end());
}

Symbols::~Symbols() {
    if (wasRead())
        munmap(file_.data(), file_.size());
}

template <typename T>
std::span<const T> Symbols::arrayAt(std::uint64_t offset, std::uint64_t bytes) const {
    if (offset > file_.size() || bytes > file_.size() - offset || offset % alignof(T) != 0)
        return {};
    return {reinterpret_cast<const T*>(file_.data() + offset), bytes / sizeof(T)};
}

void Symbols::readTables() {
    const auto header = arrayAt<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr));
    if (header.empty())
        return;
    const auto sections = arrayAt<Elf64_Shdr>(header[0].e_shoff, header[0].e_shnum * sizeof(Elf64_Shdr));
    for (const Elf64_Shdr& table : sections) {
        if ((table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) || table.sh_link >= sections.size())
            continue;
        const auto names = arrayAt<char>(sections[table.sh_link].sh_offset, sections[table.sh_link].sh_size);
        for (const Elf64_Sym& symbol : arrayAt<Elf64_Sym>(table.sh_offset, table.sh_size)) {
            // Labels in assembly often have no type.
            const int type = ELF64_ST_TYPE(symbol.st_info);
            if ((type != STT_FUNC && type != STT_NOTYPE) || symbol.st_value == 0 || symbol.st_name >= names.size())
                continue;
            const char* start = &names[symbol.st_name];
            const std::string_view name(start, strnlen(start, names.size() - symbol.st_name));
            if (!name.empty())
                symbols_.push_back({symbol.st_value, symbol.st_size, name.substr(0, name.find('@'))});
        }
    }
}

std::string Symbols::nameAt(std::uint64_t address) const {
    // Enough to reach from a label without a size past the call of _penter.
    constexpr std::uint64_t kAssumedSize = 16;
    const auto after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
    if (after != symbols_.begin()) {
        const Symbol& symbol = after[-1];
        if (address - symbol.address < (symbol.size ? symbol.size : kAssumedSize))
            return std::string(symbol.name);
    }
    return hexadecimal(address);
}

std::string hexadecimal(std::uint64_t value) {
    std::array<char, 16> digits{};
    return "0x" + std::string(digits.data(), std::to_chars(digits.begin(), digits.end(), value, 16).ptr);
}

} // namespace capview::recorder
