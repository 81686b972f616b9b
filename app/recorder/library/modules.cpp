#include "app/recorder/library/modules.h"

#include "app/recorder/library/frame_sizes.h"
#include "app/recorder/library/process.h"
#include "app/recorder/shared/files.h"

namespace capview::recorder {
namespace {

/// Keeps a retired module's nodes from being found by calls of whatever now has their addresses.
void setRetired(std::uint32_t module, bool retired) {
    if (recording().modules[module].retired == retired)
        return;
    recording().modules[module].retired = retired;
    FrameSizes::forgetAll();
    for (Node& node : segment().usedNodes()) {
        if (node.module == module && node.parent != kLostNode)
            node.key = retired ? node.key | kRetiredKey : node.key & ~kRetiredKey;
    }
}

} // namespace

std::uint32_t moduleAt(Address address) {
    const auto modules = recording().usedModules();
    for (std::uint32_t index = 0; index < modules.size(); ++index) {
        if (address >= modules[index].start && address < modules[index].end && !modules[index].retired)
            return index;
    }
    return kNoModule;
}

ModuleRecord::Kind kindOfModule(std::uint32_t index) {
    using Kind = ModuleRecord::Kind;
    return index == kNoModule ? Kind::Plain : Kind{recording().modules[index].kind};
}

bool isNoted(const LoadedModule& module) {
    const std::uint32_t index = moduleAt(module.start());
    return index != kNoModule && recording().modules[index].start == module.start() &&
           (module.isProgram() || segment().textAt(recording().modules[index].name) == module.name());
}

std::uint32_t noteModule(const LoadedModule& module) {
    Recording& shared = recording();
    // Resolved now, since the program may change its folder before the dump.
    const std::string path = resolvedPath(module.path());
    struct stat status{};
    const std::uint64_t version = stat(path.c_str(), &status) == 0 ? fileVersion(status) : 0;

    std::uint32_t found = kNoModule;
    const auto known = shared.usedModules();
    for (std::uint32_t index = 0; index < known.size(); ++index) {
        const ModuleRecord& other = known[index];
        if (other.start >= module.end() || other.end <= module.start())
            continue;
        if (other.start == module.start() && other.version == version && segment().textAt(other.path) == path)
            found = index;
        setRetired(index, found != index);
    }
    if (found != kNoModule)
        return found;
    if (known.size() == shared.modules.size()) {
        segment().addNotice("there were too many modules, so the functions of the last ones show as addresses.");
        return kNoModule;
    }

    ModuleRecord& record = shared.modules[known.size()];
    record.bias = module.bias();
    record.start = module.start();
    record.end = module.end();
    record.version = version;
    record.name = segment().addText(module.name());
    record.path = segment().addText(path);
    const std::string opened = module.path();
    const std::string folder = opened.substr(0, opened.rfind('/') + 1);
    record.openedPath = segment().addText(resolvedPath(folder + '.') + '/' + module.name());
    return shared.moduleCount++;
}

} // namespace capview::recorder
