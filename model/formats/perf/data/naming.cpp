#include "model/formats/perf/data/naming.h"

#include "model/base/parallel.h"
#include "model/code/naming.h"

#include <QFile>
#include <QFileInfo>

#include <algorithm>
#include <thread>

namespace capview::perf {
namespace {

using code::Address;
using Kind = Module::Kind;

/// Locations that are looked up together: those of a module, of a part of a large one, or of the whole kernel.
struct Batch {
    Module* module;
    std::vector<LocationId> locations;
    bool isFurtherPart = false; ///< The module's binary is in use by the batch before.
    std::unique_ptr<code::ElfFile> ownDebugFile;
    code::Lookup lookup;
};

std::string contentOf(const std::string& path) {
    QFile file(QFile::decodeName(path.c_str()));
    return QFileInfo(file).isFile() && file.open(QIODevice::ReadOnly) ? file.readAll().toStdString() : "";
}

/// The kernel moves with each start of the system. Its modules move apart from it, so only their own start names them.
void nameKernel(Batch& batch, const Modules& modules, const std::pair<std::string, Address>& landmark) {
    const auto isInKernelModule = [&](LocationId id) { return modules.locations()[id].module->kind != Kind::Kernel; };
    std::string list =
        batch.module->buildId.empty() ? "" : contentOf(code::inPerfCache(batch.module->buildId, "kallsyms"));
    Address now = code::kernelAddressOf(list, landmark.first);
    // perf's copy is far quicker to read than the kernel's own list, but may be older than a module.
    if ((now == 0 || std::ranges::any_of(batch.locations, isInKernelModule)) && modules.isOfThisKernel(*batch.module)) {
        std::string own = contentOf("/proc/kallsyms");
        if (const Address address = code::kernelAddressOf(own, landmark.first);
            now == 0 || address == landmark.second) {
            list = std::move(own);
            now = address;
        }
    }
    const Address shift = now != 0 && landmark.second != 0 ? now - landmark.second : 0;
    std::vector<Address> moved = batch.lookup.addresses;
    for (Address& address : moved)
        address = address + shift >= address || static_cast<std::int64_t>(shift) < 0 ? address + shift : ~Address{0};
    batch.lookup.listed = code::kernelNames(list, moved);
    for (std::size_t index = 0; index < moved.size(); ++index)
        if (shift != 0 && isInKernelModule(batch.locations[index]))
            batch.lookup.listed[index] = {};
}

void lookUp(Batch& batch, const Modules& modules, const Tasks& tasks) {
    const Module& module = *batch.module;
    if (module.kind == Kind::Kernel) {
        nameKernel(batch, modules, tasks.kernelLandmark());
    } else if (module.kind == Kind::Jit) {
        batch.lookup.listed = code::jitNames(contentOf(module.path), batch.lookup.addresses);
        // A function that was compiled again is still the same one.
        for (code::ListedName& listed : batch.lookup.listed)
            listed.start = 0;
    } else if (batch.ownDebugFile) {
        batch.lookup.readFrames(*batch.ownDebugFile);
    } else if (module.binary && !batch.isFurtherPart) {
        batch.lookup.read();
    }
}

/// Each part reads the debug file for itself, which pays unless that has to be unpacked.
std::size_t partsFor(const Module& module, std::size_t locations) {
    constexpr std::size_t kLeastLocations = 200, kLeastBytes = 1 << 20;
    const code::ElfFile::Section* data = module.binary ? module.binary->debugFile().section(".debug_info") : nullptr;
    if (!data || data->isCompressed || data->bytes.size() < kLeastBytes)
        return 1;
    return std::clamp<std::size_t>(locations / kLeastLocations, 1, std::max(1U, std::thread::hardware_concurrency()));
}

std::vector<Batch> batchesOf(const Modules& modules, Tasks& tasks) {
    const std::vector<Location>& locations = modules.locations();
    std::vector<std::pair<Module*, std::vector<LocationId>>> groups;
    std::map<Module*, std::size_t> groupOf;
    for (LocationId id = Modules::kNowhere; id < locations.size(); ++id) {
        Module* module =
            locations[id].module->kind == Kind::KernelModule ? &tasks.kernelModule() : locations[id].module;
        const auto [found, isNew] = groupOf.try_emplace(module, groups.size());
        if (isNew)
            groups.push_back({module, {}});
        groups[found->second].second.push_back(id);
    }
    std::vector<Batch> batches;
    for (auto& [module, ids] : groups) {
        if (module->binary && module->binary->file().wasOverwritten()) {
            module->unwindTables.reset();
            module->binary.reset();
        }
        std::ranges::sort(ids, {}, [&](LocationId id) { return locations[id].address; });
        const std::size_t parts = partsFor(*module, ids.size());
        for (std::size_t part = 0; part < parts; ++part) {
            Batch& batch = batches.emplace_back(Batch{module});
            batch.locations.assign(ids.begin() + ids.size() * part / parts,
                                   ids.begin() + ids.size() * (part + 1) / parts);
            batch.lookup.binary = module->binary.get();
            for (const LocationId id : batch.locations)
                batch.lookup.addresses.push_back(locations[id].address);
            batch.isFurtherPart = part > 0;
            if (batch.isFurtherPart)
                batch.ownDebugFile = module->binary->debugFile().reopened();
        }
    }
    return batches;
}

/// Adds what was found to the profile.
class Namer {
public:
    Namer(Profile& profile, const Modules& modules, Address kernelStart)
        : functions_(profile.functions), namer_(profile.functions, profile.sites), modules_(modules),
          kernelStart_(kernelStart) {}

    NamedLocation name(const Batch& batch, std::size_t index) {
        const Location& location = modules_.locations()[batch.locations[index]];
        const Module& module = *location.module;
        const std::string_view key = keyOf(module);
        FunctionId function = module.kind == Kind::KernelProgram ? functions_.intern(key, module.path)
                                                                 : namer_.functionAt(key, batch.lookup, index);
        const bool lacksName = function == kNoFunction;
        if (lacksName)
            function = module.binary && module.binary->unwindRangeAt(location.address)
                           ? namer_.standIn(key, module.path, module.binary.get(), location.address)
                           : functions_.intern(key, kNoSymbolName);

        // Where the kernel or a JIT compiler had its code is a secret, and of no use later.
        const Address address = module.binary                                      ? location.address
                                : module.kind == Kind::Kernel && kernelStart_ != 0 ? location.address - kernelStart_
                                                                                   : 0;
        return {namer_.sitesAt(key, batch.lookup, index, function, address), lacksName};
    }

private:
    std::string_view keyOf(const Module& module) {
        if (module.kind == Kind::Jit || module.kind == Kind::KernelProgram)
            return module.kind == Kind::Jit ? "[JIT]" : "[bpf]";
        if (module.kind != Kind::File)
            return module.path;
        const auto [found, isNew] = keys_.try_emplace(&module);
        if (isNew) {
            // A program that is rebuilt during the recording is another module.
            std::vector<std::string_view>& builds = buildsOfPath_[module.path];
            const std::size_t build = std::ranges::find(builds, module.buildId) - builds.begin();
            if (build == builds.size())
                builds.push_back(module.buildId);
            found->second =
                functions_.addModule(module.path + (build ? " #" + std::to_string(build + 1) : ""), module.buildId);
        }
        return found->second;
    }

    FunctionTable& functions_;
    code::Namer namer_;
    const Modules& modules_;
    Address kernelStart_;
    std::map<const Module*, std::string_view> keys_;
    std::map<std::string_view, std::vector<std::string_view>> buildsOfPath_;
};

} // namespace

std::vector<NamedLocation> nameLocations(const Modules& modules, Tasks& tasks, Profile& profile, Progress& progress) {
    std::vector<Batch> batches = batchesOf(modules, tasks);
    parallelFor(batches.size(), [&](std::size_t index) {
        progress.throwIfCancelled();
        lookUp(batches[index], modules, tasks);
    });

    std::vector<NamedLocation> named(modules.locations().size());
    named[Modules::kCutOff].sites = {profile.sites.intern({profile.functions.intern({}, kCutOffName)})};
    Namer namer(profile, modules, tasks.kernelLandmark().second);
    for (Batch& batch : batches) {
        progress.throwIfCancelled();
        if (batch.isFurtherPart)
            batch.lookup.listed = code::stubNames(*batch.module->binary, batch.lookup.addresses);
        for (std::size_t index = 0; index < batch.locations.size(); ++index)
            named[batch.locations[index]] = namer.name(batch, index);
    }
    return named;
}

} // namespace capview::perf
