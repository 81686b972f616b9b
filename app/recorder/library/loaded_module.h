#pragma once

#include "app/recorder/library/x86_64/processor.h"

#include <link.h>

#include <string>
#include <string_view>
#include <vector>

namespace capview::recorder {

/// The program or one of its libraries, as the dynamic linker has laid it out in memory.
class LoadedModule {
public:
    /// In the order of loading, the program first. The kernel's own vDSO is left out.
    static std::vector<LoadedModule> all();

    Address bias() const { return bias_; }
    Address start() const { return start_; }
    Address end() const { return end_; }
    bool contains(Address address) const { return address >= start_ && address < end_; }

    bool isProgram() const { return *path_ == '\0'; }
    /// As it was opened, so perhaps a link or relative.
    std::string path() const;
    std::string name() const;

    std::span<Elf64_Rela> callRelocations() const;
    std::span<Elf64_Rela> dataRelocations() const;
    const Elf64_Sym& symbolOf(const Elf64_Rela& relocation) const;
    const char* nameOf(const Elf64_Sym& symbol) const { return strings_ + symbol.st_name; }
    std::vector<std::span<const unsigned char>> code() const;

    bool needs(std::string_view libraryPrefix) const;
    /// The module's exported symbol of that name, if it has one.
    const Elf64_Sym* definition(std::string_view name) const;

    /// The segments that hold code, in whole pages, with their protection.
    struct Pages {
        Address start;
        std::size_t size;
        int protection;
    };
    std::vector<Pages> codePages() const;

    /// Writes a word, lifting the page's protection for that moment if need be.
    bool write(Address address, Address value) const;

private:
    explicit LoadedModule(const dl_phdr_info& info);

    Address entry(Elf64_Sxword tag) const;
    template <typename T>
    T* table(Elf64_Sxword tag) const;
    bool defines(std::uint32_t symbol, std::string_view name) const;
    const Elf64_Sym* findByGnuHash(std::string_view name) const;
    const Elf64_Sym* findBySystemVHash(std::string_view name) const;
    int protectionAt(Address address) const;

    Address bias_;
    const char* path_;
    std::span<const Elf64_Phdr> segments_;
    Address start_ = ~Address{0};
    Address end_ = 0;
    const Elf64_Dyn* dynamic_ = nullptr;
    const char* strings_;
    const Elf64_Sym* symbols_;
    const std::uint32_t* gnuHashTable_;
    const std::uint32_t* systemVHashTable_;
};

} // namespace capview::recorder
