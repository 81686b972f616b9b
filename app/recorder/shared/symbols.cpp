#include "app/recorder/shared/symbols.h"

#include "app/recorder/shared/files.h"
#include "app/recorder/shared/text.h"

#include <elf.h>
#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <tuple>

namespace capview::recorder {
namespace {

std::string_view textAt(std::span<const char> texts, std::size_t offset) {
    return offset < texts.size() ? std::string_view(&texts[offset], strnlen(&texts[offset], texts.size() - offset))
                                 : "";
}

} // namespace

/// Empty if it cannot be read.
class Symbols::File {
public:
    explicit File(const std::string& path) : File(Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK))) {}

    explicit operator bool() const { return !mapping_.bytes().empty(); }

    template <typename T>
    std::span<const T> contents(std::size_t section) const {
        return section < sections.size() && sections[section].sh_type != SHT_NOBITS
                   ? arrayAt<T>(sections[section].sh_offset, sections[section].sh_size)
                   : std::span<const T>();
    }

    std::span<const char> contents(std::string_view name) const {
        const auto isNamed = [&](const Elf64_Shdr& section) { return textAt(sectionNames_, section.sh_name) == name; };
        return contents<char>(std::ranges::find_if(sections, isNamed) - sections.begin());
    }

    std::string buildId() const {
        constexpr std::size_t kNoteHeadSize = sizeof(Elf64_Nhdr) + sizeof "GNU";
        const auto note = contents(".note.gnu.build-id");
        std::string digits;
        for (const unsigned char byte : note.subspan(std::min(kNoteHeadSize, note.size())))
            digits += twoHexDigits(byte);
        return digits;
    }

    /// CRC-32, by which a debug link knows its file.
    std::uint32_t checksum() const {
        std::uint32_t sum = ~0U;
        for (const unsigned char byte : mapping_.bytes()) {
            sum ^= byte;
            for (int bit = 0; bit < 8; ++bit)
                sum = sum >> 1 ^ (sum & 1) * 0xedb8'8320;
        }
        return ~sum;
    }

    std::uint64_t version = 0;
    std::span<const Elf64_Shdr> sections;

private:
    explicit File(const Descriptor& file) : mapping_(file) {
        if (struct stat status{}; fstat(file.get(), &status) == 0)
            version = fileVersion(status);
        for (const Elf64_Ehdr& header : arrayAt<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr))) {
            sections = arrayAt<Elf64_Shdr>(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
            sectionNames_ = contents<char>(header.e_shstrndx);
        }
    }

    /// Empty if it would reach outside the file.
    template <typename T>
    std::span<const T> arrayAt(std::uint64_t offset, std::uint64_t size) const {
        const std::string_view bytes = mapping_.bytes();
        if (offset > bytes.size() || size > bytes.size() - offset || offset % alignof(T) != 0)
            return {};
        return {reinterpret_cast<const T*>(bytes.data() + offset), size / sizeof(T)};
    }

    Mapping mapping_;
    std::span<const char> sectionNames_;
};

Symbols::Symbols(const std::string& path, std::uint64_t version) {
    const File file(path);
    if (!file || file.version != version)
        return;
    wasRead_ = true;
    buildId_ = file.buildId();
    if (!readTables(file))
        readDebugFile(file, path);
    // Among the names of one address, the plainest: `foo` before `foo.localalias`, and `read` before `__read`.
    std::ranges::sort(symbols_, {},
                      [](const Symbol& s) { return std::tuple(s.address, s.name.size(), s.name, s.isLocal); });
    const auto aliases = std::ranges::unique(symbols_, {}, &Symbol::address);
    symbols_.erase(aliases.begin(), aliases.end());
    numberNamesakes();
}

bool Symbols::readTables(const File& file) {
    bool isFull = false;
    for (std::size_t index = 0; index < file.sections.size(); ++index) {
        const Elf64_Shdr& table = file.sections[index];
        if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM)
            continue;
        isFull |= table.sh_type == SHT_SYMTAB;
        const auto mapped = file.contents<char>(table.sh_link);
        const std::vector<char>& names = names_.emplace_back(mapped.begin(), mapped.end());
        std::string_view source;
        for (const Elf64_Sym& symbol : file.contents<Elf64_Sym>(index)) {
            const int type = ELF64_ST_TYPE(symbol.st_info);
            const std::string_view name = textAt(names, symbol.st_name);
            if (type == STT_FILE)
                source = name;
            const bool isLocal = ELF64_ST_BIND(symbol.st_info) == STB_LOCAL;
            // Labels in assembly often have no type.
            if ((type == STT_FUNC || type == STT_NOTYPE) && symbol.st_value != 0 && !name.empty())
                symbols_.push_back(
                    {symbol.st_value, symbol.st_size, name.substr(0, name.find('@')), isLocal ? source : "", isLocal});
        }
    }
    return isFull;
}

/// Looks where GDB does.
void Symbols::readDebugFile(const File& file, const std::string& path) {
    const std::string root = "/usr/lib/debug";
    std::vector<std::string> candidates;
    if (buildId_.size() > 2)
        candidates.push_back(root + "/.build-id/" + buildId_.substr(0, 2) + '/' + buildId_.substr(2) + ".debug");
    // A name, and last the checksum.
    const auto link = file.contents(".gnu_debuglink");
    std::uint32_t checksum = 0;
    if (link.size() > sizeof checksum) {
        std::memcpy(&checksum, link.last(sizeof checksum).data(), sizeof checksum);
        const std::string folder = path.substr(0, path.rfind('/') + 1);
        for (const std::string& place : {folder, folder + ".debug/", root + folder})
            candidates.push_back(place + std::string(textAt(link, 0)));
    }
    for (const std::string& candidate : candidates) {
        const File debug(candidate);
        if (debug && (buildId_.empty() ? debug.checksum() == checksum : debug.buildId() == buildId_) &&
            readTables(debug))
            return;
    }
}

void Symbols::numberNamesakes() {
    std::vector<Symbol*> byName;
    byName.reserve(symbols_.size());
    for (Symbol& symbol : symbols_)
        byName.push_back(&symbol);
    // An exported function comes first, and keeps the bare name by which other modules call it.
    std::ranges::sort(byName, {}, [](const Symbol* s) { return std::tuple(s->name, s->isLocal, s->file, s->address); });
    for (std::size_t index = 1; index < byName.size(); ++index) {
        Symbol& before = *byName[index - 1];
        Symbol& symbol = *byName[index];
        if (before.name != symbol.name)
            continue;
        if (before.isLocal && before.namesake == 0)
            before.namesake = 1;
        symbol.namesake = before.file == symbol.file ? before.namesake + 1 : 1;
    }
}

Symbols::Function Symbols::at(std::uint64_t address) const {
    // Enough to reach from a label without a size past the call of _penter.
    constexpr std::uint64_t kAssumedSize = 16;
    const auto after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
    if (after != symbols_.begin()) {
        const Symbol& symbol = after[-1];
        if (address - symbol.address < (symbol.size ? symbol.size : kAssumedSize))
            return {std::string(symbol.name), std::string(symbol.namesake ? symbol.file : ""), symbol.namesake};
    }
    return {hexadecimal(address), {}};
}

std::shared_ptr<const Symbols> SymbolCache::of(const std::string& path, std::uint64_t version) {
    constexpr std::size_t kMostFiles = 512;
    if (known_.size() >= kMostFiles)
        known_.clear();
    auto& symbols = known_[{path, version}];
    if (!symbols)
        symbols = std::make_shared<Symbols>(path, version);
    return symbols;
}

} // namespace capview::recorder
