#include "model/analysis/function_code.h"

#include "model/code/definitions.h"
#include "model/code/listed_names.h"
#include "model/io/scan.h"
#include "model/text/demangling.h"

#include <QFileInfo>

#include <algorithm>

namespace capview {
namespace {

using code::Address;
/// The end of each stretch of code, by its start.
using Stretches = std::map<Address, Address>;

QStringList foldersOf(const Profile& profile) {
    QStringList folders;
    for (const std::string& path : profile.paths)
        folders += QFileInfo(QString::fromStdString(path)).absolutePath();
    folders.removeDuplicates();
    return folders;
}

Stretches stretchesAround(const code::Binary& binary, const FunctionSites& sites) {
    Stretches stretches;
    for (const auto& [place, costs] : sites.costs) {
        if (place.address == 0)
            continue;
        if (const code::Symbol* symbol = binary.symbols().at(place.address))
            stretches[symbol->address] = symbol->address + symbol->size;
        else if (const code::UnwindRange* range = binary.unwindRangeAt(place.address))
            stretches[range->address] = range->address + range->size;
    }
    return stretches;
}

/// Nothing if the name does not tell which of several functions is meant.
Stretches stretchesNamed(const code::Binary& binary, const FunctionTable& names, FunctionId function) {
    const std::string spelled = code::spelledName(names.name(function));
    const std::string_view file = lastPathPart(names.file(function));
    Stretches stretches;
    for (const code::Symbol& symbol : binary.symbols().all()) {
        const bool isNamed =
            symbol.name == names.linkerName(function) ||
            (!spelled.empty() && contains(symbol.name, spelled) && readableName(symbol.name) == names.name(function));
        if (isNamed && (file.empty() || symbol.file.empty() || lastPathPart(symbol.file) == file))
            stretches[symbol.address] = symbol.address + symbol.size;
    }
    return stretches.size() == 1 ? stretches : Stretches();
}

/// Without a build id, the proof that this is the code that ran: every cost lies at the start of an instruction. A few
/// may do so by chance, and then the name has to agree too.
bool fits(const FunctionCode& found, const FunctionSites& sites, const code::Binary& binary, std::string_view name) {
    constexpr int kBeyondChance = 6;
    int exact = 0;
    bool isNamed = false;
    for (const auto& [place, costs] : sites.costs) {
        // The address of a call may be any of its bytes.
        if (place.address == 0 || costs.self != costs.total)
            continue;
        const FunctionCode::Step* step = found.at(place.address);
        if (step && step->address != place.address && step->flow != code::Instruction::Flow::Call)
            return false;
        exact += step != nullptr;
    }
    const std::string spelled = code::spelledName(name);
    for (const FunctionCode::Step& step : found.steps) {
        const code::Symbol* symbol = binary.symbols().at(step.address);
        isNamed = isNamed || (symbol && contains(symbol->name, spelled)) ||
                  std::ranges::any_of(step.frames, [&](const code::SourceFrame& frame) {
                      return frame.function && contains(frame.function->name, spelled);
                  });
    }
    return exact >= kBeyondChance || isNamed;
}

void nameTargets(FunctionCode& found, const code::Binary& binary) {
    const auto leaves = [&](const FunctionCode::Step& step) {
        return step.target != 0 && (step.flow == code::Instruction::Flow::Call || !found.at(step.target));
    };
    std::vector<Address> targets;
    for (const FunctionCode::Step& step : found.steps)
        if (leaves(step))
            targets.push_back(step.target);
    std::ranges::sort(targets);
    targets.erase(std::ranges::unique(targets).begin(), targets.end());
    const auto stubs = code::stubNames(binary, targets);
    for (FunctionCode::Step& step : found.steps) {
        if (!leaves(step))
            continue;
        const std::size_t index = std::ranges::lower_bound(targets, step.target) - targets.begin();
        if (index < stubs.size() && !stubs[index].name.empty())
            step.targetName = readableName(stubs[index].name.substr(0, stubs[index].name.rfind('@')));
        else if (const code::Symbol* symbol = binary.symbols().at(step.target))
            step.targetName = readableName(symbol->name);
    }
}

} // namespace

const FunctionCode::Step* FunctionCode::at(Address address) const {
    return code::holderOf(steps, address);
}

struct CodeFinder::Opened {
    std::unique_ptr<code::Binary> binary;
    code::DebugInfo debugInfo{binary->debugFile()};
};

CodeFinder::CodeFinder(SharedProfile profile, const QStringList& folders)
    : profile_(std::move(profile)), sources_(foldersOf(*profile_), folders) {
    for (const std::string& path : profile_->paths)
        if (const QFileInfo file(QString::fromStdString(path)); file.isFile())
            saved_ = std::max(saved_, file.lastModified());
}

std::shared_ptr<CodeFinder::Opened> CodeFinder::open(const ModuleFile& module) {
    std::shared_ptr<Opened>& opened = opened_[&module];
    if (opened && !opened->binary->file().wasOverwritten())
        return opened;
    if (module.path.empty())
        throw Error("The profile does not say which binary holds this function.");
    auto binary = code::Binary::open(module.path, module.buildId);
    // A build id shows whether a copy beside the profile is the same program.
    for (const QString& folder : module.buildId.empty() ? QStringList() : foldersOf(*profile_))
        if (!binary)
            binary =
                code::Binary::open(folder.toStdString().append("/").append(lastPathPart(module.path)), module.buildId);
    if (!binary)
        throw Error(module.path + (code::ElfFile::open(module.path)
                                       ? " is not the build that was profiled: its build id differs."
                                       : " was not found."));
    if (module.buildId.empty() && saved_.isValid() &&
        QFileInfo(QString::fromStdString(module.path)).lastModified() > saved_)
        throw Error(module.path + " is newer than the profile, so it may not be the build that was profiled.");
    if (!code::canDisassemble(binary->file()))
        throw Error(module.path + " is not for x86-64, the one processor whose instructions CapView can show.");
    return opened = std::make_shared<Opened>(std::move(binary));
}

FunctionCode CodeFinder::codeOf(FunctionId function, const FunctionSites& sites) {
    constexpr Address kLongestFunction = 4 << 20;
    const FunctionTable& names = profile_->functions;
    const ModuleFile& module = names.moduleOf(function);
    const std::lock_guard lock(reading_);
    std::shared_ptr<Opened> opened;
    try {
        opened = open(module);
    } catch (const Error& error) {
        return {.trouble = error.what()};
    }
    const code::Binary& binary = *opened->binary;
    const bool hasAddresses = std::ranges::any_of(sites.costs, [](const auto& site) { return site.first.address; });
    FunctionCode found{.owner = opened};
    std::vector<Address> addresses;
    for (const auto& [start, end] :
         hasAddresses ? stretchesAround(binary, sites) : stretchesNamed(binary, names, function))
        for (code::Instruction& next : code::disassemble(binary.file(), start, std::min(end, start + kLongestFunction)))
            if (addresses.empty() || next.address > addresses.back()) {
                addresses.push_back(next.address);
                found.steps.push_back({std::move(next)});
            }
    if (addresses.empty())
        return {.trouble = "The function's code was not found in " + module.path + "."};
    std::vector<code::SourceFrames> frames = opened->debugInfo.framesAt(addresses);
    for (std::size_t index = 0; index < frames.size(); ++index)
        found.steps[index].frames = std::move(frames[index]);
    if (hasAddresses && module.buildId.empty() && !fits(found, sites, binary, names.name(function)))
        return {.trouble = "The profile's addresses do not fit the code in " + module.path + "."};
    nameTargets(found, binary);
    return found;
}

std::string CodeFinder::olderThanSource(FunctionId function, const QDateTime& changed) const {
    const QFileInfo binary(QString::fromStdString(profile_->functions.moduleOf(function).path));
    if (binary.isFile() && changed > binary.lastModified())
        return "the binary";
    return saved_.isValid() && changed > saved_ ? "the profile" : "";
}

} // namespace capview
