#pragma once

#include <filesystem>

namespace capview::recorder {

/// The file to write, with the previous one set aside as `.old`. If nothing takes its place, both are put back.
class FreshOutput {
public:
    /// Throws if the file could not be written.
    explicit FreshOutput(const std::filesystem::path& path);
    FreshOutput(const FreshOutput&) = delete;
    FreshOutput& operator=(const FreshOutput&) = delete;
    ~FreshOutput();

    /// Absolute, and without links.
    const std::filesystem::path& path() const { return path_; }
    bool isWritten() const;

private:
    std::filesystem::path path_, old_, older_;
    bool hadPrevious_, hadOlder_;
};

} // namespace capview::recorder
