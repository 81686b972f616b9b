#include "model/formats/perf/data/naming.h"

#include "model/base/parallel.h"
#include "model/code/debug_info.h"
#include "model/code/listed_names.h"
#include "model/io/scan.h"
#include "model/text/units.h"

#include <QFile>
#include <QFileInfo>

#include <algorithm>
#include <thread>
#include <unordered_map>

namespace capview::perf {
namespace {

using code::Address;
using Kind = Module::Kind;

/// Locations that are looked up together: those of a module, of a part of a large one, or of the whole kernel.
struct Batch {
    Module* module;
    std::vector<LocationId> locations;
    std::vector<Address> addresses; ///< In order.
    bool isFurtherPart = false;     ///< The module's binary is in use by the batch before.

    std::vector<code::ListedName> listed;
    std::unique_ptr<code::ElfFile> ownDebugFile;
    std::unique_ptr<code::DebugInfo> debugInfo;
    std::vector<code::SourceFrames> frames;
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
    std::vector<Address> moved = batch.addresses;
    for (Address& address : moved)
        address = address + shift >= address || static_cast<std::int64_t>(shift) < 0 ? address + shift : ~Address{0};
    batch.listed = code::kernelNames(list, moved);
    for (std::size_t index = 0; index < moved.size(); ++index)
        if (shift != 0 && isInKernelModule(batch.locations[index]))
            batch.listed[index] = {};
}

void lookUp(Batch& batch, const Modules& modules, const Tasks& tasks) {
    const Module& module = *batch.module;
    if (module.kind == Kind::Kernel) {
        nameKernel(batch, modules, tasks.kernelLandmark());
    } else if (module.kind == Kind::Jit) {
        batch.listed = code::jitNames(contentOf(module.path), batch.addresses);
    } else if (module.binary) {
        if (const code::ElfFile* file = batch.isFurtherPart ? batch.ownDebugFile.get() : &module.binary->debugFile()) {
            batch.debugInfo = std::make_unique<code::DebugInfo>(*file);
            batch.frames = batch.debugInfo->framesAt(batch.addresses);
        }
        if (!batch.isFurtherPart) {
            module.binary->symbols();
            if (!module.binary->symbols().isComplete())
                module.binary->unwindRanges();
        }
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
            for (const LocationId id : batch.locations)
                batch.addresses.push_back(locations[id].address);
            batch.isFurtherPart = part > 0;
            if (batch.isFurtherPart)
                batch.ownDebugFile = module->binary->debugFile().reopened();
        }
    }
    return batches;
}

/// GCC numbers a constructor or destructor one way in its symbol, and another way where it is inlined.
std::string_view commonName(std::string_view symbol, std::string_view inSource) {
    const std::size_t at = std::ranges::mismatch(symbol, inSource).in1 - symbol.begin();
    const bool isVariant = at > 0 && at < symbol.size() && symbol.size() == inSource.size() &&
                           contains("C1 C2 D1 D2", symbol.substr(at - 1, 2)) &&
                           symbol.substr(at + 1) == inSource.substr(at + 1);
    return isVariant ? inSource : symbol;
}

/// Adds what was found to the profile.
class Namer {
public:
    Namer(Profile& profile, const Modules& modules, Address kernelStart)
        : functions_(profile.functions), sites_(profile.sites), modules_(modules), kernelStart_(kernelStart) {}

    NamedLocation name(const Batch& batch, std::size_t index) {
        const Location& location = modules_.locations()[batch.locations[index]];
        const Module& module = *location.module;
        const std::string_view key = keyOf(module);
        const auto frames = batch.frames.empty() ? std::span<const code::SourceFrame>() : batch.frames[index];
        const code::SourceFunction* source = frames.empty() ? nullptr : frames.front().function;
        const code::Symbol* symbol = module.binary ? module.binary->symbols().at(location.address) : nullptr;

        NamedLocation named;
        FunctionId function = kNoFunction;
        if (module.kind == Kind::KernelProgram)
            function = functions_.intern(key, module.path);
        else if (!batch.listed.empty() && !batch.listed[index].name.empty())
            function =
                startingAt(module.kind == Kind::Jit ? 0 : batch.listed[index].start, key, batch.listed[index].name);
        else if (symbol)
            function = ofSymbol(module, *symbol, source);
        else if (source && !source->name.empty())
            function = ofSource(key, source->name, *source);
        named.lacksName = function == kNoFunction;
        if (named.lacksName)
            function = withoutName(location);

        // Where the kernel or a JIT compiler had its code is a secret, and of no use later.
        const Address address = module.binary                                      ? location.address
                                : module.kind == Kind::Kernel && kernelStart_ != 0 ? location.address - kernelStart_
                                                                                   : 0;
        for (std::size_t depth = 0; depth < std::max<std::size_t>(frames.size(), 1); ++depth) {
            const code::SourceFrame frame = frames.empty() ? code::SourceFrame() : frames[depth];
            if (depth > 0) {
                function =
                    ofSource(key, frame.function->name.empty() ? kNoSymbolName : frame.function->name, *frame.function);
                functions_.mark(function, Trait::Inlined);
            }
            named.sites.push_back(sites_.intern(
                {function, frame.file.empty() ? 0 : sites_.internFile(frame.file), frame.line, depth > 0, address}));
        }
        return named;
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

    FunctionId ofSymbol(const Module& module, const code::Symbol& symbol, const code::SourceFunction* source) {
        const auto [found, isNew] = ofSymbol_.try_emplace(&symbol);
        if (isNew)
            found->second = source && !source->file.empty()
                                ? ofSource(keyOf(module), commonName(symbol.name, source->name), *source)
                                : startingAt(symbol.address, keyOf(module), symbol.name, symbol.file);
        return found->second;
    }

    /// Its copies in several object files are one function, and so are its inlined calls.
    FunctionId ofSource(std::string_view key, std::string_view name, const code::SourceFunction& source) {
        return functions_.intern(key, name, source.file, {source.line});
    }

    /// Namesakes of which no line is known are numbered.
    FunctionId startingAt(Address start, std::string_view key, std::string_view name, std::string_view file = {}) {
        for (std::uint32_t number = 0;; ++number) {
            const FunctionId function = functions_.intern(key, name, file, {0, number});
            if (starts_.try_emplace(function, start).first->second == start)
                return function;
        }
    }

    FunctionId withoutName(const Location& location) {
        const Module& module = *location.module;
        const code::UnwindRange* range = module.binary ? module.binary->unwindRangeAt(location.address) : nullptr;
        if (!range)
            return functions_.intern(keyOf(module), kNoSymbolName);
        return functions_.intern(keyOf(module),
                                 std::string(lastPathPart(module.path)) + "+" + hexAddress(range->address));
    }

    FunctionTable& functions_;
    SiteTable& sites_;
    const Modules& modules_;
    Address kernelStart_;
    std::map<const Module*, std::string_view> keys_;
    std::map<std::string_view, std::vector<std::string_view>> buildsOfPath_;
    std::unordered_map<const code::Symbol*, FunctionId> ofSymbol_;
    IdMap<FunctionId, Address> starts_;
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
        if (batch.module->binary)
            batch.listed = code::stubNames(*batch.module->binary, batch.addresses);
        for (std::size_t index = 0; index < batch.locations.size(); ++index)
            named[batch.locations[index]] = namer.name(batch, index);
    }
    return named;
}

} // namespace capview::perf
