// What the library does when it is loaded, when other modules are, when the program asks, and when it ends.

#include "app/recorder/library/calibration.h"
#include "app/recorder/library/functions.h"
#include "app/recorder/library/imports.h"
#include "app/recorder/library/interlude.h"
#include "app/recorder/library/modules.h"
#include "app/recorder/library/process.h"
#include "app/recorder/library/thread.h"
#include "app/recorder/library/thunks.h"
#include "app/recorder/shared/dump.h"
#include "app/recorder/shared/files.h"
#include "app/recorder/shared/handshake.h"
#include "app/recorder/shared/snapshot.h"

#pragma GCC visibility push(default)
#include "app/recorder/include/capview/cap.h"
#include "app/recorder/shared/text.h"
#pragma GCC visibility pop

#include <pthread.h>
#include <sys/auxv.h>

#include <charconv>
#include <cstdlib>

namespace capview::recorder {
namespace {

// Only constant initialisers here: `start` can run before this library's own constructors.
constinit bool hasStarted = false;
constinit Patcher* patcher = nullptr;
constinit const std::vector<std::string>* toldMistakes = nullptr;
constinit const std::optional<Patterns>* wantedFunctions = nullptr;
constinit std::uint32_t startupModules = 0;

NodeIndex nodeCapacity() {
    constexpr std::uint64_t kDefault = 8'000'000;
    constexpr std::uint64_t kMost = 200'000'000;
    // The lost node, the main thread's record and root, and those of calibration.
    constexpr std::uint64_t kOwnNodes = 7;
    std::uint64_t paths = kDefault;
    const std::string wanted = environmentValue("CAP_MAX_PATHS");
    std::from_chars(wanted.data(), wanted.data() + wanted.size(), paths);
    return std::min(paths, kMost) + kOwnNodes;
}

/// A user who sets a limit wants all paths up to about there.
std::uint32_t foldingLimit() {
    const NodeIndex most = recording().nodeCapacity / 4 * 3;
    return environmentValue("CAP_MAX_PATHS").empty() ? std::min<NodeIndex>(most, 250'000) : most;
}

std::string commandLine() {
    std::string command = readFile("/proc/self/cmdline").value_or("").substr(0, 4096);
    std::ranges::replace(command, '\0', ' ');
    return command.substr(0, command.find_last_not_of(' ') + 1);
}

void describeProgram(const std::string& name, const Settings& settings, const Contact& collector, Clock clock) {
    Recording& shared = recording();
    const std::string output = environmentValue(kOutputVariable);
    const std::string base = resolvedPath(".") + '/' + name;
    shared.program = {.run = collector ? collector.run : shared.token,
                      .clock = clock,
                      .collector = collector,
                      .isSampled = settings.functions && shared.collected,
                      .foldAt = foldingLimit(),
                      .nameLength = settings.nameLength,
                      .name = segment().addText(name),
                      .command = segment().addText(commandLine()),
                      .dumpPath = segment().addText(output.empty() ? base + ".cap" : output),
                      .exitPath = segment().addText(output.empty() ? base + ".end" : output)};
    shared.restartedAt = readClock(clock);
    shared.stateWord = State::of(0, true).word;
    for (const std::string& mistake : settings.mistakes)
        segment().addNotice(mistake);
}

/// The recording, once it is sure to be this process's own and not its parent's.
Recording* ownRecording() {
    if (isRecording() && !*notForkedMask())
        Thread::upToDate();
    return isRecording() && *notForkedMask() ? &recording() : nullptr;
}

/// `isLast`: the process is ending.
void dump(bool isLast) {
    const Recording& own = recording();
    const std::string_view path = segment().textAt(isLast ? own.program.exitPath : own.program.dumpPath);
    try {
        // The dynamic linker raises this when it makes a second namespace.
        if (isLast && _r_debug.r_version > 1)
            segment().addNotice("libraries in a namespace of their own, as dlmopen makes, are not recorded.");
        refreshThreadNames(segment(), "self");
        if (isLast && hasCollector()) {
            if (own.isAwaited)
                ask(own.program.collector, {Request::End, own.token});
            return;
        }
        const DumpResult result = dumpTo(segment(), std::string(path));
        for (const std::string& notice : result.notices) {
            if (!toldMistakes || std::ranges::count(*toldMistakes, notice) == 0)
                complain({notice});
        }
        if (!result.error.empty())
            complain({"cannot write ", path, ": ", result.error});
        else if (result.paths == 0 && !wasForked() && !own.program.collector)
            complain({"no calls were recorded. Compile with -finstrument-functions, or name modules under "
                      "[PATCH IMPORTS] or [PATCH CALLERS] in CAP.INI."});
    } catch (const std::bad_alloc&) {
        complain({"cannot write ", path, ": out of memory"});
    }
}

void atExit(int /*status*/, void* /*unused*/) {
    Recording* own = ownRecording();
    if (!own)
        return;
    own->stop();
    Interlude::run([] { dump(true); });
}

/// What applies to this program; nothing if it is to be left alone.
std::optional<Settings> chooseSettings(const std::vector<LoadedModule>& modules) {
    Settings settings = findSettings(modules.front().path());
    const bool isCollected = !environmentValue(kCollectorVariable).empty();
    const bool isLinked = std::ranges::any_of(modules, [](const auto& module) { return module.needs("libcapprof."); });
    const bool isListed = settings.programs && isNamedBy(*settings.programs, modules.front());
    // Not from every program, which is what the library is loaded into after `capview setup`. `capview record` tells
    // them itself.
    if (!isCollected && (isLinked || isListed || !environmentValue("CAP_INI").empty())) {
        toldMistakes = new std::vector(settings.mistakes);
        for (const std::string& mistake : settings.mistakes)
            complain({mistake});
    }
    if (!isCollected)
        return (settings.programs ? isListed : isLinked) ? std::optional(settings) : std::nullopt;
    if (settings.programs && !isListed)
        settings = {.mistakes = settings.mistakes};
    if (const std::string names = environmentValue(kFunctionsVariable); !names.empty())
        settings.functions = split(names.substr(1), kNameSeparator);
    std::ranges::copy(split(environmentValue(kImportsVariable), kNameSeparator), std::back_inserter(settings.imports));
    std::ranges::copy(split(environmentValue(kCallersVariable), kNameSeparator), std::back_inserter(settings.callers));
    return settings;
}

/// Readies a module that is in the recording's list, before its code runs.
void prepare(const LoadedModule& module, std::span<const LoadedModule> loaded) {
    claimHooks(module, loaded);
    patcher->patch(module, moduleAt(module.start()), loaded);
}

void start() {
    hasStarted = true;
    detectProcessor();
    Thunks::prepare();
    noteErrorOutput();
    // A set-uid program must not write files or patch itself on its caller's word.
    if (getauxval(AT_SECURE))
        return;
    const auto modules = LoadedModule::all();
    // Valgrind would report the probes' ways with the stack as the program's errors.
    if (std::ranges::any_of(modules,
                            [](const auto& module) { return module.name().starts_with("vgpreload_memcheck"); }))
        return;
    const auto settings = chooseSettings(modules);
    if (!settings)
        return;
    Interlude::run([&] {
        const Contact collector = Contact::fromText(environmentValue(kCollectorVariable));
        const Clock clock = chooseClock();
        if (beginRecording(nodeCapacity(), collector)) {
            describeProgram(modules.front().name(), *settings, collector, clock);
            Thread::watchThreadEnds();
        } else if (!collector) {
            complain({"this program is not recorded: there is no shared memory for it"});
        }
    });
    if (!isRecording())
        return;
    if (Thread* thread = Thread::upToDate())
        calibrate(*thread);
    Interlude::run([&] {
        patcher = new Patcher(settings->imports, settings->callers, modules.size());
        for (const LoadedModule& module : modules)
            noteModule(module);
        wantedFunctions = new std::optional(settings->functions);
        // All functions first, since an import of a patched one is left as it is.
        for (const LoadedModule& module : modules)
            patchFunctions(module, *wantedFunctions);
        for (const LoadedModule& module : modules)
            prepare(module, modules);
        startupModules = recording().moduleCount;
        const auto catchUp = [] { Thread::upToDate(); };
        pthread_atfork(catchUp, nullptr, catchUp);
        // Registered this early, it runs after every module's destructors.
        on_exit(atExit, nullptr);
    });
}

void onModuleLoaded(Address inModule) {
    if (!ownRecording() || !patcher || moduleAt(inModule) < startupModules)
        return;
    Interlude::run([&] {
        const auto modules = LoadedModule::all();
        // The others too: one may never call, if it was linked without the usual start files.
        for (const LoadedModule& module : modules) {
            if (module.contains(inModule) || !isNoted(module))
                noteModule(module);
        }
        for (const LoadedModule& module : modules) {
            if (module.contains(inModule)) {
                patchFunctions(module, *wantedFunctions);
                prepare(module, modules);
            }
        }
    });
}

[[gnu::noinline]] void onInitialise(Address inModule) {
    // Until the C library has set up the environment, it is too early for anything.
    if (!environ && !hasStarted)
        return;
    const int savedErrno = errno;
    try {
        hasStarted ? onModuleLoaded(inModule) : start();
    } catch (const std::bad_alloc&) {
        complain({"out of memory; calls may be missing"});
    }
    errno = savedErrno;
}

[[gnu::constructor]] void onLibraryLoaded() {
    onInitialise(stubAddress(0));
}

} // namespace
} // namespace capview::recorder

using namespace capview::recorder;

/// Every module's start files call this, if it exists, after relocation and before the module's constructors, and
/// with the dynamic linker's lock held. So late libraries are seen without wrapping dlopen, which looks at its caller.
extern "C" [[gnu::visibility("default")]] void __gmon_start__() {
    onInitialise(reinterpret_cast<Address>(__builtin_return_address(0)));
}

/// Holds when a script overwrites ASAN_OPTIONS. That variable serves the programs that define this function themselves.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
    return kAsanAllowsPreloading;
}

void StartCAP() {
    if (Recording* own = ownRecording())
        own->restart();
}

void StopCAP() {
    if (Recording* own = ownRecording())
        own->stop();
}

void DumpCAP() {
    if (Recording* own = ownRecording()) {
        own->stop();
        Interlude::run([] { dump(false); });
    }
}
