#pragma once

#include "model/code/binary.h"

#include <filesystem>

namespace capview::recorder {

/// Keeps plans in a folder, so that a module is decoded once. It works without one too, only more slowly.
class PlanCache {
public:
    /// In the user's own cache folder.
    PlanCache();
    explicit PlanCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

    /// The bytes of a `PlanView`.
    std::string planFor(const code::Binary& binary) const;

private:
    void store(const std::filesystem::path& path, const std::string& plan) const;
    void makeRoom() const;

    std::filesystem::path folder_;
};

} // namespace capview::recorder
