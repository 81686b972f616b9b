#include "app/recorder/host/plans.h"

#include "app/recorder/plan/plan_cache.h"

#include <sys/mman.h>

namespace capview::recorder {
namespace {

std::string planOf(const std::string& path, std::uint64_t version) {
    const auto binary = code::Binary::open(path);
    struct stat status{};
    if (!binary || stat(path.c_str(), &status) != 0 || fileVersion(status) != version)
        return {};
    try {
        return PlanCache().planFor(*binary);
    } catch (const std::exception&) {
        return {}; // The process says what is missing, and runs on.
    }
}

} // namespace

Descriptor Plans::fileFor(const Segment& segment, std::uint64_t module) {
    if (module >= segment->usedModules().size())
        return Descriptor();
    const std::string path(segment.textAt(segment->modules[module].path));
    const std::uint64_t version = segment->modules[module].version;
    const auto [plan, isNew] = known_.try_emplace({path, version});
    if (isNew)
        plan->second = planOf(path, version);
    Descriptor file(memfd_create("capview-plan", MFD_CLOEXEC));
    return file && writeAll(file.get(), plan->second) ? std::move(file) : Descriptor();
}

} // namespace capview::recorder
