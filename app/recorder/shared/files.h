#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Plain system calls: streams would set up a second copy of the C++ locales inside the profiled program.

namespace capview::recorder {

/// Owns a file descriptor.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor() {
        if (number_ >= 0)
            close(number_);
    }

    int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_;
};

/// A file's contents, for as long as this lasts. Empty if they cannot be had.
class Mapping {
public:
    explicit Mapping(const Descriptor& file, int furtherFlags = 0);
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;
    ~Mapping();

    std::string_view bytes() const { return bytes_; }

private:
    std::string_view bytes_;
};

/// A name by which this process can open the same file anew.
std::string pathOfDescriptor(int descriptor);

/// Reads up to a megabyte, which is plenty for settings and for the kernel's files.
std::optional<std::string> readFile(const std::string& path);
/// Without `.` and `..`; empty if the folder cannot be read.
std::vector<std::string> namesIn(const std::string& folder);
[[noreturn]] void throwErrno();

bool writeAll(int descriptor, std::string_view bytes);

/// Differs when a file was rebuilt or replaced.
std::uint64_t fileVersion(const struct stat& status);

std::string_view fileName(std::string_view path);
/// The path without links; unchanged if there is no such file.
std::string resolvedPath(const std::string& path);

/// Empty if the variable is not set.
std::string environmentValue(const char* name);
} // namespace capview::recorder
