#include "model/formats/perf/data/modules.h"

#include "model/io/scan.h"

#include <QFile>
#include <QSysInfo>

#include <elf.h>
#include <linux/fs.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <utility>

namespace capview::perf {
namespace {

/// The code that this kernel maps into every process.
std::unique_ptr<code::ElfFile> ownVdso() {
    const auto* start = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
    if (!start || start->e_ident[EI_CLASS] != ELFCLASS64)
        return nullptr;
    return code::ElfFile::fromBytes(
        {reinterpret_cast<const char*>(start), start->e_shoff + start->e_shnum * sizeof(Elf64_Shdr)});
}

/// A file system may give a new file the number of one just deleted, and then counts up.
std::optional<std::uint32_t> generationOf(const std::string& path) {
    QFile file(QFile::decodeName(path.c_str()));
    long generation = 0;
    if (!file.open(QIODevice::ReadOnly) || ioctl(file.handle(), FS_IOC_GETVERSION, &generation) != 0)
        return std::nullopt;
    return generation;
}

bool isEmptyOr(const std::string& recorded, const QString& own) {
    return recorded.empty() || recorded == own.toStdString();
}

} // namespace

Modules::Modules(const Header& header, bool isLive) : header_(header), isLive_(isLive) {
    Module& none = add(Module::Kind::Unknown, {}, 0);
    locations_.push_back({&none, 0});
    locations_.push_back({&none, 0});
}

Module& Modules::add(Module::Kind kind, std::string_view path, std::int32_t process, std::string_view buildId,
                     Module::Inode inode) {
    const auto [found, isNew] = modules_.try_emplace({kind, std::string(path), std::string(buildId), inode});
    if (isNew)
        found->second = {kind, std::string(path), std::string(buildId), inode, process};
    return found->second;
}

LocationId Modules::locate(Module& module, std::uint64_t offset) {
    const auto [found, isNew] = locationIds_.try_emplace({&module, offset}, locations_.size());
    if (isNew) {
        if (!std::exchange(module.wasLookedFor, true))
            findBinary(module);
        locations_.push_back(
            {&module, module.binary ? module.binary->file().addressOfOffset(offset).value_or(0) : offset});
    }
    return found->second;
}

const code::UnwindRule* Modules::ruleAt(LocationId id, const code::Processor& processor) {
    Location& location = locations_[id];
    if (Module& module = *location.module; !std::exchange(location.hasLookedForRule, true) && module.binary) {
        if (!module.unwindTables)
            module.unwindTables = std::make_unique<code::UnwindTables>(*module.binary);
        location.rule = module.unwindTables->ruleAt(location.address, processor);
    }
    return location.rule.get();
}

bool Modules::isOfThisKernel(const Module& kernel) const {
    if (kernel.buildId.empty())
        return isEmptyOr(header_.kernelRelease, QSysInfo::kernelVersion());
    QFile notes("/sys/kernel/notes");
    return notes.open(QIODevice::ReadOnly) && contains(notes.readAll().toHex().toStdString(), kernel.buildId);
}

void Modules::findBinary(Module& module) const {
    const auto listed = header_.buildIds.find(module.path);
    if (module.buildId.empty() && listed != header_.buildIds.end())
        module.buildId = listed->second;
    if (module.kind == Module::Kind::Vdso && module.buildId.empty()) {
        if (auto image = isOfThisKernel(module) ? ownVdso() : nullptr)
            module.binary = std::make_unique<code::Binary>(std::move(image));
    } else if (module.kind == Module::Kind::Vdso) {
        auto image = ownVdso();
        module.binary = image && image->buildId() == module.buildId ? std::make_unique<code::Binary>(std::move(image))
                                                                    : code::Binary::open({}, module.buildId);
    } else if (module.kind == Module::Kind::File) {
        std::vector paths{module.path};
        // The process may be in a container, or its program deleted.
        if (const std::string process = "/proc/" + std::to_string(module.process); isLive_)
            paths.insert(paths.end(),
                         {process + "/root" + module.path, module.buildId.empty() ? "" : process + "/exe"});
        for (const std::string& path : paths)
            if (!module.binary && (!module.buildId.empty() || seemsUnchanged(module, path)))
                module.binary = code::Binary::open(path, module.buildId);
    }
    if (module.binary)
        module.buildId = module.binary->file().buildId();
}

/// Without a build id, the file must be older than the recording and, on the same disk, the very one that ran.
bool Modules::seemsUnchanged(const Module& module, const std::string& path) const {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    if (header_.savedAt != 0 && status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1'000'000 > header_.savedAt)
        return false;
    const Module::Inode& ran = module.inode;
    if (ran.device != status.st_dev || !isEmptyOr(header_.host, QSysInfo::machineHostName()))
        return true;
    return ran.number == status.st_ino &&
           (ran.generation == 0 || generationOf(path).value_or(ran.generation) == ran.generation);
}

} // namespace capview::perf
