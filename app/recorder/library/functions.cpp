#include "app/recorder/library/functions.h"

#include "app/recorder/library/imports.h"
#include "app/recorder/library/modules.h"
#include "app/recorder/library/process.h"
#include "app/recorder/library/x86_64/stub_frames.h"
#include "app/recorder/shared/exemptions.h"
#include "app/recorder/shared/plan.h"
#include "app/recorder/shared/snapshot.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <map>

namespace capview::recorder {
namespace {

using Kind = ModuleRecord::Kind;
using Verdict = PlanHeader::Verdict;

/// The C and C++ runtimes are the system's wherever they lie, as in a package manager's own folders.
bool isSystems(std::string_view path) {
    return path.starts_with("/lib/") || path.starts_with("/lib64/") || path.starts_with("/usr/lib") ||
           matches({"libc", "libm", "libdl", "librt", "libpthread", "libgcc_s", "libstdc++", "libc++", "libc++abi",
                    "libunwind"},
                   fileName(path));
}

bool hasOwnRuntime(const LoadedModule& module) {
    return std::ranges::any_of(kRuntimeSymbols, [&](std::string_view name) { return module.definition(name); });
}

/// A debugger sets breakpoints in the instructions that a patch would move.
bool isTraced() {
    const std::string status = readFile("/proc/self/status").value_or("");
    const std::size_t label = status.find("TracerPid:\t");
    return label != std::string::npos && status[status.find('\t', label) + 1] != '0';
}

/// Within reach of a 32-bit distance from all of the module; null if there is no such place.
char* mapNear(const LoadedModule& module, std::size_t size) {
    constexpr Address kReach = (Address{1} << 31) - (1 << 20);
    const auto tryAt = [&](Address place) -> char* {
        void* found = mmap(reinterpret_cast<void*>(place & -kPageSize), size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        if (found == MAP_FAILED)
            return nullptr;
        if (std::max(module.end(), toAddress(found) + size) - std::min(module.start(), toAddress(found)) < kReach)
            return static_cast<char*>(found);
        munmap(found, size);
        return nullptr;
    };
    // The program's heap grows upwards from its end, so above it the place is the farthest.
    for (Address gap = size + kPageSize; gap < std::min(kReach, module.start()); gap *= 2) {
        if (char* found = tryAt(module.start() - gap))
            return found;
    }
    for (Address gap = size + 2 * kPageSize; gap < kReach; gap *= 2) {
        if (char* found = tryAt(module.start() + kReach - gap))
            return found;
    }
    return nullptr;
}

void addToWord(char* place, Address amount) {
    std::uint32_t word = 0;
    std::memcpy(&word, place, sizeof word);
    word += amount;
    std::memcpy(place, &word, sizeof word);
}

/// Null if there is no room, or the system forbids new code.
const char* installStubs(const LoadedModule& module, const PlanView& plan) {
    char* stubs = mapNear(module, plan.stubs.size());
    if (!stubs)
        return nullptr;
    std::ranges::copy(plan.stubs, stubs);
    *reinterpret_cast<StubExits*>(stubs) = {toAddress(capCount), toAddress(capPass)};
    for (const std::uint32_t fixup : plan.fixups)
        addToWord(stubs + fixup, module.bias() - toAddress(stubs));
    if (mprotect(stubs, plan.stubs.size(), PROT_READ | PROT_EXEC) == 0) {
        noteStubs({stubs, plan.stubs.size()});
        return stubs;
    }
    munmap(stubs, plan.stubs.size());
    return nullptr;
}

bool isAsPlanned(const LoadedModule& module, const PlanView& plan) {
    const auto parts = module.codePages();
    return std::ranges::all_of(plan.patches, [&](const Patch& patch) {
        const Address address = module.bias() + patch.address;
        return std::ranges::any_of(
                   parts, [&](const auto& part) { return address - part.start <= part.size - Patch::kSize; }) &&
               std::memcmp(reinterpret_cast<const void*>(address), patch.original.data(), Patch::kSize) == 0;
    });
}

/// The code stays executable throughout, since it may be the C library's, which does the work.
bool writePatches(const LoadedModule& module, const PlanView& plan, const char* stubs) {
    const auto parts = module.codePages();
    const auto protect = [](const LoadedModule::Pages& part, int more) {
        return mprotect(reinterpret_cast<void*>(part.start), part.size, part.protection | more) == 0;
    };
    const bool isWritable = std::ranges::all_of(parts, [&](const auto& part) { return protect(part, PROT_WRITE); });
    // Nearly every page gets a patch, and copying them all at once is quicker than a fault for each.
    for (const LoadedModule::Pages& part : parts) {
        if (plan.patches.size() > part.size / kPageSize)
            madvise(reinterpret_cast<void*>(part.start), part.size, MADV_POPULATE_WRITE);
    }
    for (const Patch& patch : isWritable ? plan.patches : std::span<const Patch>())
        writeJump(reinterpret_cast<char*>(module.bias() + patch.address), patch.opcode, stubs + patch.stub);
    for (const LoadedModule::Pages& part : parts)
        protect(part, 0);
    return isWritable;
}

/// Returns what stood in the way, if anything.
std::string_view carryOut(const LoadedModule& module, std::uint32_t record, const PlanView& plan) {
    // By record, so that loading a library over and over uses nothing up.
    static auto& installed = *new std::map<std::uint32_t, const char*>;
    if (plan.header.verdict == Verdict::OwnRuntime)
        return "it has a runtime that looks into its own stacks or code";
    if (plan.header.verdict == Verdict::NoFunctions)
        return "it has neither symbols nor unwind tables, or its code is rewritten as it is loaded";
    if (isTraced())
        return "the process is being traced or debugged";
    if (!isAsPlanned(module, plan))
        return "its code in memory is not that of its file";
    const char*& stubs = installed[record];
    if (!stubs)
        stubs = installStubs(module, plan);
    return stubs && writePatches(module, plan, stubs) ? "" : "there is no room for new code, or the system forbids it";
}

} // namespace

void patchFunctions(const LoadedModule& module, const std::optional<Patterns>& wanted) {
    const std::uint32_t index = moduleAt(module.start());
    if (index == kNoModule || !wanted || module.contains(toAddress(capCount)) || module.contains(getauxval(AT_BASE)))
        return;
    teachUnwinder(module);
    Recording& shared = recording();
    ModuleRecord& record = shared.modules[index];
    record.kind = hasOwnRuntime(module) ? Kind::OwnRuntime : Kind::Plain;
    if (!module.isProgram() && isSystems(segment().textAt(record.path)) && !isNamedBy(*wanted, module))
        return;

    Descriptor file;
    ask(shared.program.collector, {Request::Plan, shared.token, index}, &file);
    const Mapping mapping(file, MAP_POPULATE);
    const std::optional<PlanView> plan = PlanView::of(mapping.bytes());
    if (plan && plan->header.verdict == Verdict::HasHooks)
        return;
    if (module.isProgram())
        shared.program.showsAllTime = shared.program.isSampled;
    if (plan && plan->header.verdict == Verdict::OwnRuntime)
        record.kind = Kind::OwnRuntime;
    const std::string name = moduleLabel(module.name());
    const std::string_view obstacle = plan ? carryOut(module, index, *plan) : "capview record could not read it";
    if (!obstacle.empty())
        return segment().addNotice("the functions of " + name + " are not counted: " + std::string(obstacle) + '.');
    const PlanHeader& header = plan->header;
    record.kind = header.lacksUnwindTables ? Kind::PatchedWithoutUnwindTables : Kind::Patched;
    segment().addNote("Functions of " + name + ": " + std::to_string(header.counted) + " patched, " +
                      std::to_string(header.tooShort) + " too short, " + std::to_string(header.leftAlone) +
                      " left alone as unsafe");
}

} // namespace capview::recorder
