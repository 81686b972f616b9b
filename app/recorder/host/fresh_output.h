#pragma once

#include "app/recorder/shared/files.h"

#include <filesystem>

namespace capview::recorder {

/// The file to write, with the previous one set aside as `.old`. If nothing takes its place, both are put back.
/// It starts out empty, only its owner can read it, and no other recording can take it while this lasts.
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
    void setPreviousAside(const std::string& name);
    void putBack();

    std::filesystem::path path_, old_, older_;
    bool hadPrevious_ = false;
    bool hadOlder_ = false;
    Descriptor claim_;
};

} // namespace capview::recorder
