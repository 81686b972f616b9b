#include "model/code/elf_file.h"

#include <QByteArray>

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace capview::code {
namespace {

void startLibelf() {
    [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
}

std::string_view partOf(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
    return offset <= bytes.size() ? bytes.substr(offset, size) : std::string_view();
}

std::int64_t changeTimeOf(const struct stat& status) {
    return status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1'000'000;
}

} // namespace

std::unique_ptr<ElfFile> ElfFile::open(const std::string& path) {
    // The path may come from a profile, and merely opening a device or a pipe has effects.
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return nullptr;
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return nullptr;
    startLibelf();
    std::unique_ptr<ElfFile> file(new ElfFile);
    file->path_ = path;
    file->inode_ = status.st_ino;
    file->changedAt_ = changeTimeOf(status);
    file->elf_ = elf_begin(descriptor, ELF_C_READ_MMAP, nullptr);
    const bool isElf = file->readHeaders();
    elf_cntl(file->elf_, ELF_C_FDDONE);
    close(descriptor);
    return isElf ? std::move(file) : nullptr;
}

std::unique_ptr<ElfFile> ElfFile::fromBytes(std::string bytes) {
    startLibelf();
    std::unique_ptr<ElfFile> file(new ElfFile);
    file->image_ = std::move(bytes);
    file->elf_ = elf_memory(file->image_.data(), file->image_.size());
    return file->readHeaders() ? std::move(file) : nullptr;
}

std::unique_ptr<ElfFile> ElfFile::reopened() const {
    auto file = open(path_);
    return file && file->inode_ == inode_ && file->changedAt_ == changedAt_ ? std::move(file) : nullptr;
}

bool ElfFile::wasOverwritten() const {
    struct stat status{};
    return stat(path_.c_str(), &status) == 0 && status.st_ino == inode_ && changeTimeOf(status) != changedAt_;
}

ElfFile::~ElfFile() {
    elf_end(elf_);
}

bool ElfFile::readHeaders() {
    GElf_Ehdr header;
    std::size_t size = 0, count = 0, names = 0;
    if (!gelf_getehdr(elf_, &header))
        return false;
    const char* start = elf_rawfile(elf_, &size);
    bytes_ = {start, size};
    machine_ = header.e_machine;
    entry_ = header.e_entry;

    elf_getphdrnum(elf_, &count);
    for (std::size_t index = 0; index < count; ++index)
        if (GElf_Phdr segment; gelf_getphdr(elf_, index, &segment) && segment.p_type == PT_LOAD)
            segments_.push_back({segment.p_vaddr, segment.p_offset, segment.p_filesz, (segment.p_flags & PF_X) != 0});

    elf_getshdrstrndx(elf_, &names);
    for (Elf_Scn* at = nullptr; (at = elf_nextscn(elf_, at));) {
        GElf_Shdr section;
        if (const char* name = gelf_getshdr(at, &section) ? elf_strptr(elf_, names, section.sh_name) : nullptr)
            sections_.push_back({name, section.sh_addr,
                                 partOf(bytes_, section.sh_offset, section.sh_type == SHT_NOBITS ? 0 : section.sh_size),
                                 (section.sh_flags & SHF_EXECINSTR) != 0, (section.sh_flags & SHF_COMPRESSED) != 0});
    }

    const void* id = nullptr;
    if (const ssize_t length = dwelf_elf_gnu_build_id(elf_, &id); length > 0)
        buildId_ = hexDigits({static_cast<const char*>(id), static_cast<std::size_t>(length)});
    return true;
}

const ElfFile::Section* ElfFile::section(std::string_view name) const {
    const auto found = std::ranges::find(sections_, name, &Section::name);
    return found != sections_.end() && !found->bytes.empty() ? &*found : nullptr;
}

std::string_view ElfFile::bytesAt(Address address) const {
    for (const Segment& segment : segments_)
        if (const std::uint64_t into = address - segment.address; into < segment.size)
            return partOf(bytes_, segment.offset + into, segment.size - into);
    return {};
}

std::optional<Address> ElfFile::addressOfOffset(std::uint64_t offset) const {
    for (const Segment& segment : segments_)
        if (const std::uint64_t into = offset - segment.offset; into < segment.size)
            return segment.address + into;
    return std::nullopt;
}

std::string hexDigits(std::string_view bytes) {
    return QByteArray::fromRawData(bytes.data(), bytes.size()).toHex().toStdString();
}

} // namespace capview::code
