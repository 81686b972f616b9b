#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct Elf;

namespace capview::code {

/// An address as the linker gave it, before the file was moved in memory.
using Address = std::uint64_t;

/// Of stretches of code that are in order of `address` and have a `size`: the one that holds an address, or null.
template <typename Stretches>
const typename Stretches::value_type* holderOf(const Stretches& stretches, Address address) {
    const auto after = std::ranges::upper_bound(stretches, address, {}, &Stretches::value_type::address);
    return after != stretches.begin() && address - after[-1].address < after[-1].size ? &after[-1] : nullptr;
}

/// One ELF file, of any processor. All that it hands out lives as long as it does.
class ElfFile {
public:
    struct Section {
        std::string_view name;
        Address address;
        std::string_view bytes; ///< As they are stored.
        bool isCode, isCompressed;
    };
    struct Segment {
        Address address;
        std::uint64_t offset, size; ///< In the file.
        bool isCode;
    };

    /// Null unless the path names a regular file that can be read as ELF.
    static std::unique_ptr<ElfFile> open(const std::string& path);
    /// The same for an image in memory.
    static std::unique_ptr<ElfFile> fromBytes(std::string bytes);
    /// The same file once more, for another thread. Null if it has been replaced.
    std::unique_ptr<ElfFile> reopened() const;
    ElfFile(const ElfFile&) = delete;
    ElfFile& operator=(const ElfFile&) = delete;
    ~ElfFile();

    /// Empty for an image in memory.
    const std::string& path() const { return path_; }
    /// Whether the file has been written to since it was opened, after which nothing here may be used.
    bool wasOverwritten() const;
    /// In hexadecimal; empty if the linker gave none.
    const std::string& buildId() const { return buildId_; }
    /// One of the `EM_` numbers.
    unsigned machine() const { return machine_; }
    Address entry() const { return entry_; }

    const std::vector<Section>& sections() const { return sections_; }
    /// Null if there is none with contents.
    const Section* section(std::string_view name) const;
    const std::vector<Segment>& segments() const { return segments_; }

    std::string_view bytes() const { return bytes_; }
    /// From an address to the end of its segment; empty if the file holds nothing for it.
    std::string_view bytesAt(Address address) const;
    std::optional<Address> addressOfOffset(std::uint64_t offset) const;

    /// For libelf and libdw, neither of which may use it on two threads at once.
    Elf* handle() const { return elf_; }

private:
    ElfFile() = default;
    bool readHeaders();

    Elf* elf_ = nullptr;
    std::string path_, image_, buildId_;
    std::string_view bytes_;
    std::uint64_t inode_ = 0;
    std::int64_t changedAt_ = 0;
    unsigned machine_ = 0;
    Address entry_ = 0;
    std::vector<Section> sections_;
    std::vector<Segment> segments_;
};

/// Two hexadecimal digits for each byte, as build ids are written.
std::string hexDigits(std::string_view bytes);

} // namespace capview::code
