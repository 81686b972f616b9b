#include "app/recorder/library/loaded_module.h"

#include "app/recorder/shared/files.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>

namespace capview::recorder {
namespace {

Address pageOf(Address address) {
    return address & ~(kPageSize - 1);
}

} // namespace

std::vector<LoadedModule> LoadedModule::all() {
    // Counted first: running out of memory inside the callback would leave the dynamic linker's lock held.
    std::size_t count = 0;
    dl_iterate_phdr([](dl_phdr_info*, std::size_t, void* total) { return ++*static_cast<std::size_t*>(total), 0; },
                    &count);
    std::vector<LoadedModule> modules;
    modules.reserve(count);
    dl_iterate_phdr(
        [](dl_phdr_info* info, std::size_t, void* data) {
            auto& list = *static_cast<std::vector<LoadedModule>*>(data);
            const LoadedModule module(*info);
            if (list.size() < list.capacity() && !module.contains(getauxval(AT_SYSINFO_EHDR)))
                list.push_back(module);
            return 0;
        },
        &modules);
    return modules;
}

LoadedModule::LoadedModule(const dl_phdr_info& info)
    : bias_(info.dlpi_addr), path_(info.dlpi_name), segments_(info.dlpi_phdr, info.dlpi_phnum) {
    for (const Elf64_Phdr& segment : segments_) {
        if (segment.p_type == PT_LOAD) {
            start_ = std::min(start_, bias_ + segment.p_vaddr);
            end_ = std::max(end_, bias_ + segment.p_vaddr + segment.p_memsz);
        } else if (segment.p_type == PT_DYNAMIC) {
            dynamic_ = reinterpret_cast<const Elf64_Dyn*>(bias_ + segment.p_vaddr);
        }
    }
    strings_ = table<const char>(DT_STRTAB);
    symbols_ = table<const Elf64_Sym>(DT_SYMTAB);
    gnuHashTable_ = table<const std::uint32_t>(DT_GNU_HASH);
    systemVHashTable_ = table<const std::uint32_t>(DT_HASH);
}

std::string LoadedModule::path() const {
    return isProgram() ? resolvedPath("/proc/self/exe") : path_;
}

std::string LoadedModule::name() const {
    return std::string(fileName(path()));
}

Address LoadedModule::entry(Elf64_Sxword tag) const {
    for (const Elf64_Dyn* item = dynamic_; item && item->d_tag != DT_NULL; ++item) {
        if (item->d_tag == tag)
            return item->d_un.d_val;
    }
    return 0;
}

template <typename T>
T* LoadedModule::table(Elf64_Sxword tag) const {
    // The dynamic linker adds the bias in place, unless the dynamic section is read-only.
    const Address address = entry(tag);
    return reinterpret_cast<T*>(address == 0 || contains(address) ? address : bias_ + address);
}

std::span<Elf64_Rela> LoadedModule::callRelocations() const {
    return {table<Elf64_Rela>(DT_JMPREL), entry(DT_PLTRELSZ) / sizeof(Elf64_Rela)};
}

std::span<Elf64_Rela> LoadedModule::dataRelocations() const {
    return {table<Elf64_Rela>(DT_RELA), entry(DT_RELASZ) / sizeof(Elf64_Rela)};
}

const Elf64_Sym& LoadedModule::symbolOf(const Elf64_Rela& relocation) const {
    return symbols_[ELF64_R_SYM(relocation.r_info)];
}

std::vector<std::span<const unsigned char>> LoadedModule::code() const {
    std::vector<std::span<const unsigned char>> parts;
    for (const Elf64_Phdr& segment : segments_) {
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) && (segment.p_flags & PF_R))
            parts.emplace_back(reinterpret_cast<const unsigned char*>(bias_ + segment.p_vaddr), segment.p_filesz);
    }
    return parts;
}

std::vector<LoadedModule::Pages> LoadedModule::codePages() const {
    std::vector<Pages> parts;
    for (const auto& part : code()) {
        const Address start = pageOf(toAddress(part.data()));
        const Address end = pageOf(toAddress(part.data()) + part.size() + kPageSize - 1);
        parts.push_back({start, end - start, protectionAt(toAddress(part.data()))});
    }
    return parts;
}

bool LoadedModule::needs(std::string_view libraryPrefix) const {
    for (const Elf64_Dyn* item = dynamic_; item && item->d_tag != DT_NULL; ++item) {
        if (item->d_tag == DT_NEEDED && fileName(strings_ + item->d_un.d_val).starts_with(libraryPrefix))
            return true;
    }
    return false;
}

const Elf64_Sym* LoadedModule::definition(std::string_view name) const {
    if (gnuHashTable_ && gnuHashTable_[0] != 0)
        return findByGnuHash(name);
    return systemVHashTable_ && systemVHashTable_[0] != 0 ? findBySystemVHash(name) : nullptr;
}

bool LoadedModule::defines(std::uint32_t symbol, std::string_view name) const {
    return symbols_[symbol].st_shndx != SHN_UNDEF && name == nameOf(symbols_[symbol]);
}

const Elf64_Sym* LoadedModule::findBySystemVHash(std::string_view name) const {
    std::uint32_t hash = 0;
    for (const unsigned char letter : name) {
        hash = (hash << 4) + letter;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fff'ffff;
    }
    // DT_HASH: two counts, the buckets, then for each symbol the next in its bucket.
    const std::uint32_t bucketCount = systemVHashTable_[0];
    const std::uint32_t* buckets = systemVHashTable_ + 2;
    for (std::uint32_t index = buckets[hash % bucketCount]; index != STN_UNDEF; index = buckets[bucketCount + index]) {
        if (defines(index, name))
            return &symbols_[index];
    }
    return nullptr;
}

const Elf64_Sym* LoadedModule::findByGnuHash(std::string_view name) const {
    std::uint32_t hash = 5381;
    for (const unsigned char letter : name)
        hash = hash * 33 + letter;
    // DT_GNU_HASH: four counts, a Bloom filter of 64-bit words, the buckets, then a hash for each exported symbol.
    const std::uint32_t bucketCount = gnuHashTable_[0];
    const std::uint32_t firstSymbol = gnuHashTable_[1];
    const std::uint32_t* buckets = gnuHashTable_ + 4 + 2 * std::size_t{gnuHashTable_[2]};
    const std::uint32_t* hashes = buckets + bucketCount;
    for (std::uint32_t index = buckets[hash % bucketCount]; index != 0; ++index) {
        const std::uint32_t stored = hashes[index - firstSymbol];
        if ((stored | 1) == (hash | 1) && defines(index, name))
            return &symbols_[index];
        if (stored & 1)
            break;
    }
    return nullptr;
}

int LoadedModule::protectionAt(Address address) const {
    int protection = PROT_NONE;
    for (const Elf64_Phdr& segment : segments_) {
        const Address first = bias_ + segment.p_vaddr;
        const Address last = first + segment.p_memsz;
        if (segment.p_type == PT_GNU_RELRO && address >= pageOf(first) && address < pageOf(last))
            return PROT_READ;
        if (segment.p_type == PT_LOAD && address >= first && address < last)
            protection =
                PROT_READ | (segment.p_flags & PF_W ? PROT_WRITE : 0) | (segment.p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

bool LoadedModule::write(Address address, Address value) const {
    const int protection = protectionAt(address);
    const bool isProtected = !(protection & PROT_WRITE);
    void* page = reinterpret_cast<void*>(pageOf(address));
    if (isProtected && mprotect(page, kPageSize, protection | PROT_WRITE) != 0)
        return false;
    std::atomic_ref(*reinterpret_cast<Address*>(address)).store(value);
    if (isProtected)
        mprotect(page, kPageSize, protection);
    return true;
}

} // namespace capview::recorder
