#include "app/recorder/shared/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <memory>
#include <system_error>

namespace capview::recorder {

Mapping::Mapping(const Descriptor& file, int furtherFlags) {
    const off_t size = file ? lseek(file.get(), 0, SEEK_END) : 0;
    if (void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | furtherFlags, file.get(), 0); start != MAP_FAILED)
        bytes_ = {static_cast<const char*>(start), static_cast<std::size_t>(size)};
}

Mapping::~Mapping() {
    if (!bytes_.empty())
        munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

std::string pathOfDescriptor(int descriptor) {
    return "/proc/self/fd/" + std::to_string(descriptor);
}

std::optional<std::string> readFile(const std::string& path) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!file)
        return std::nullopt;
    std::string text;
    std::array<char, 1024> block{};
    while (text.size() < 1 << 20) {
        const ssize_t size = TEMP_FAILURE_RETRY(read(file.get(), block.data(), block.size()));
        if (size < 0)
            return std::nullopt;
        if (size == 0)
            break;
        text.append(block.data(), size);
    }
    return text;
}

std::vector<std::string> namesIn(const std::string& folder) {
    std::vector<std::string> names;
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
    while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
        if (const std::string_view name = entry->d_name; name != "." && name != "..")
            names.emplace_back(name);
    }
    return names;
}

void throwErrno() {
    throw std::system_error(errno, std::generic_category());
}

bool writeAll(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t size = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
        if (size < 0)
            return false;
        bytes.remove_prefix(size);
    }
    return true;
}

std::uint64_t fileVersion(const struct stat& status) {
    const std::uint64_t modified = status.st_mtim.tv_sec * 1'000'000'000ULL + status.st_mtim.tv_nsec;
    return modified ^ static_cast<std::uint64_t>(status.st_size) << 32;
}

std::string_view fileName(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

std::string resolvedPath(const std::string& path) {
    const std::unique_ptr<char, decltype(&std::free)> resolved(realpath(path.c_str(), nullptr), std::free);
    return resolved ? resolved.get() : path;
}

std::string environmentValue(const char* name) {
    // Not getenv: a shell defines its own, which need not work before its main function has run.
    const std::string prefix = std::string(name) + '=';
    for (char** entry = environ; entry && *entry; ++entry) {
        if (std::string_view(*entry).starts_with(prefix))
            return *entry + prefix.size();
    }
    return {};
}

} // namespace capview::recorder
