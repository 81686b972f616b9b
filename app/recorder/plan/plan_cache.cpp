#include "app/recorder/plan/plan_cache.h"

#include "app/recorder/plan/planner.h"
#include "app/recorder/shared/files.h"
#include "app/recorder/shared/settings.h"

#define XXH_INLINE_ALL
#include <fcntl.h>
#include <xxhash.h>

#include <algorithm>

namespace capview::recorder {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMostBytes = 256 << 20;

std::string hashOf(std::string_view bytes, std::uint64_t seed) {
    const XXH64_hash_t hash = XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
    return {reinterpret_cast<const char*>(&hash), sizeof hash};
}

/// A build id is not enough: a module may have none, and keeps it when it is stripped or its code is edited.
std::string nameFor(const code::Binary& binary) {
    std::string contents =
        std::to_string(binary.file().bytes().size()) + CAPVIEW_VERSION + binary.debugFile().buildId();
    contents += std::to_string(binary.debugFile().bytes().size());
    for (const code::ElfFile::Segment& segment : binary.file().segments()) {
        if (segment.isCode || binary.file().buildId().empty())
            contents += hashOf(binary.file().bytesAt(segment.address), 0);
    }
    return binary.file().buildId().substr(0, 64) + '-' + code::hexDigits(hashOf(contents, PlanHeader::kMagic));
}

/// A plan becomes code in the program, so it counts only if it is this user's own, and whole.
std::optional<std::string> readPlan(const fs::path& path) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    struct stat status{};
    std::string hash(sizeof(XXH64_hash_t), '\0');
    if (fstat(file.get(), &status) != 0 || status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) ||
        read(file.get(), hash.data(), hash.size()) != std::ssize(hash) || status.st_size < std::ssize(hash))
        return std::nullopt;
    std::string plan(status.st_size - hash.size(), '\0');
    if (read(file.get(), plan.data(), plan.size()) != std::ssize(plan) || hash != hashOf(plan, 0) ||
        !PlanView::of(plan))
        return std::nullopt;
    futimens(file.get(), nullptr);
    return plan;
}

} // namespace

PlanCache::PlanCache() {
    if (const std::string own = userFolder("XDG_CACHE_HOME", ".cache"); !own.empty())
        folder_ = own + "/plans";
}

std::string PlanCache::planFor(const code::Binary& binary) const {
    if (folder_.empty())
        return makePlan(readModuleCode(binary));
    const fs::path path = folder_ / nameFor(binary);
    if (auto plan = readPlan(path))
        return std::move(*plan);
    std::string plan = makePlan(readModuleCode(binary));
    store(path, plan);
    return plan;
}

void PlanCache::store(const fs::path& path, const std::string& plan) const {
    std::error_code ignored;
    if (fs::create_directories(folder_, ignored))
        fs::permissions(folder_, fs::perms::owner_all, ignored);
    // A file that was cut off fails its hash, so there is no need to wait for the disk.
    std::string temporary = path.string() + ".XXXXXX";
    const Descriptor file(mkostemp(temporary.data(), O_CLOEXEC));
    if (file && (!writeAll(file.get(), hashOf(plan, 0)) || !writeAll(file.get(), plan) ||
                 rename(temporary.c_str(), path.c_str()) != 0))
        unlink(temporary.c_str());
    makeRoom();
}

/// Removes those that were used longest ago.
void PlanCache::makeRoom() const {
    std::error_code ignored;
    std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored)) {
        if (const std::uintmax_t size = entry.file_size(ignored); !ignored)
            files.emplace_back(entry.last_write_time(ignored), size, entry.path());
    }
    std::ranges::sort(files, std::greater());
    std::uintmax_t kept = 0;
    for (const auto& [time, size, path] : files) {
        kept += size;
        if (kept > kMostBytes)
            fs::remove(path, ignored);
    }
}

} // namespace capview::recorder
