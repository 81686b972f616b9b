#include "model/code/binary.h"

#include "model/io/unpacking.h"
#include "model/io/whole_input.h"

#include <QDir>
#include <QProcess>
#include <QStandardPaths>

#include <elfutils/libdwelf.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <utility>

namespace capview::code {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDebugFolder = "/usr/lib/debug";

std::string folderFrom(const char* variable, const QString& fallback) {
    return QFile::encodeName(qEnvironmentVariable(variable, fallback)).toStdString();
}

std::string byBuildId(std::string_view folder, std::string_view id) {
    const std::size_t split = std::min<std::size_t>(2, id.size());
    return std::string(folder).append("/.build-id/").append(id.substr(0, split)).append("/").append(id.substr(split));
}

std::string inDebuginfodCache(std::string_view id, std::string_view name) {
    const QString cache = QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation);
    return folderFrom("DEBUGINFOD_CACHE_PATH", cache + "/debuginfod_client")
        .append("/")
        .append(id)
        .append("/")
        .append(name);
}

/// Has a server's file put into debuginfod's cache, but only if the user has asked for that.
bool download(std::string_view id, std::string_view name) {
    if (qEnvironmentVariableIntValue("CAPVIEW_DEBUGINFOD") == 0 || id.empty())
        return false;
    QProcess finder;
    finder.start("debuginfod-find", {QString::fromUtf8(name), QString::fromUtf8(id)});
    return finder.waitForFinished(-1) && finder.exitCode() == 0;
}

/// perf pads a short id with zeros, and cuts a long one.
bool isSameId(std::string_view own, std::string_view wanted) {
    constexpr std::size_t kPerfsDigits = 40;
    own = own.substr(0, std::max(kPerfsDigits, wanted.size()));
    return !own.empty() && wanted.starts_with(own) && wanted.find_first_not_of('0', own.size()) == std::string::npos;
}

bool hasDwarf(const ElfFile& file) {
    return file.section(".debug_info") || file.section(".zdebug_info");
}

std::unique_ptr<ElfFile> findDebugFile(const ElfFile& file) {
    const std::string& id = file.buildId();
    std::vector<std::string> paths;
    if (!id.empty())
        paths = {byBuildId(kDebugFolder, id) + ".debug", inPerfCache(id, "debug"), inDebuginfodCache(id, "debuginfo")};
    GElf_Word checksum = 0;
    if (const char* link = dwelf_elf_gnu_debuglink(file.handle(), &checksum)) {
        std::error_code ignored;
        const fs::path folder = fs::canonical(file.path(), ignored).parent_path();
        paths.insert(paths.end(),
                     {folder / link, folder / ".debug" / link, kDebugFolder / folder.relative_path() / link});
    }
    for (const std::string& path : paths) {
        auto found = ElfFile::open(path);
        if (!found || !(hasDwarf(*found) || found->section(".symtab")))
            continue;
        const std::string_view bytes = found->bytes();
        if (id.empty() ? crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) == checksum
                       : found->buildId() == id)
            return found;
    }
    return nullptr;
}

/// Fedora's and SUSE's stripped files carry their function names as a small, packed ELF file.
std::unique_ptr<ElfFile> embeddedSymbols(const ElfFile& file) try {
    constexpr std::size_t kMostBytes = 256 << 20;
    const ElfFile::Section* section = file.section(".gnu_debugdata");
    const std::string_view bytes = section ? section->bytes : std::string_view();
    MemorySource packed(bytes);
    const auto unpacker = unpackerFor(bytes, packed);
    std::string image;
    for (std::string_view block; unpacker && image.size() < kMostBytes && !(block = unpacker->read()).empty();)
        image += block;
    return image.empty() ? nullptr : ElfFile::fromBytes(std::move(image));
} catch (const Error&) {
    return nullptr;
}

std::unique_ptr<ElfFile> findBuild(const std::string& path, std::string_view id) {
    for (const std::string& candidate :
         {path, inPerfCache(id, "elf"), inPerfCache(id, "vdso"), inDebuginfodCache(id, "executable")})
        if (auto file = ElfFile::open(candidate); file && isSameId(file->buildId(), id))
            return file;
    return nullptr;
}

} // namespace

std::string inPerfCache(std::string_view buildId, std::string_view name) {
    return byBuildId(folderFrom("PERF_BUILDID_DIR", QDir::homePath() + "/.debug"), buildId).append("/").append(name);
}

std::unique_ptr<Binary> Binary::open(const std::string& path, std::string_view buildId) {
    auto file = buildId.empty() ? ElfFile::open(path) : findBuild(path, buildId);
    if (!file && download(buildId, "executable"))
        file = findBuild(path, buildId);
    return file ? std::make_unique<Binary>(std::move(file)) : nullptr;
}

const ElfFile& Binary::debugFile() const {
    if (!debugFile_) {
        debugFile_ = hasDwarf(*file_) ? nullptr : findDebugFile(*file_);
        if (!*debugFile_ && !hasDwarf(*file_))
            debugFile_ = download(file_->buildId(), "debuginfo") ? findDebugFile(*file_) : embeddedSymbols(*file_);
    }
    return *debugFile_ ? **debugFile_ : *file_;
}

const SymbolTable& Binary::symbols() const {
    if (!symbols_)
        symbols_ = SymbolTable({file_.get(), &debugFile() == file_.get() ? nullptr : &debugFile()});
    return *symbols_;
}

std::span<const UnwindRange> Binary::unwindRanges() const {
    if (!unwindRanges_)
        unwindRanges_ = readUnwindRanges(*file_);
    return *unwindRanges_;
}

const UnwindRange* Binary::unwindRangeAt(Address address) const {
    return holderOf(unwindRanges(), address);
}

} // namespace capview::code
