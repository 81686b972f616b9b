// What the library does when it is loaded, when other modules are, when the program asks, and when it ends.

#include "app/recorder/library/calibration.h"
#include "app/recorder/library/imports.h"
#include "app/recorder/library/modules.h"
#include "app/recorder/library/process.h"
#include "app/recorder/library/thread.h"
#include "app/recorder/shared/dump.h"
#include "app/recorder/shared/files.h"
#include "app/recorder/shared/handshake.h"
#include "app/recorder/shared/snapshot.h"

#pragma GCC visibility push(default)
#include "app/recorder/include/capview/cap.h"
#pragma GCC visibility pop

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>

#include <charconv>
#include <cstdlib>

namespace capview::recorder {
namespace {

// Only constant initialisers here: `start` can run before this library's own constructors.
constinit bool hasStarted = false;
constinit Patcher* patcher = nullptr;
constinit std::uint32_t startupModules = 0;

NodeIndex nodeCapacity() {
    constexpr std::uint64_t kDefault = 8'000'000;
    constexpr std::uint64_t kMost = 200'000'000;
    // The lost node, the main thread's root and those of calibration.
    constexpr std::uint64_t kOwnNodes = 6;
    std::uint64_t paths = kDefault;
    const std::string wanted = environmentValue("CAP_MAX_PATHS");
    std::from_chars(wanted.data(), wanted.data() + wanted.size(), paths);
    // Where address space is rationed, nearly all of it is left to the program.
    rlimit space{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &space);
    return std::min<std::uint64_t>({paths, kMost, space.rlim_cur / 32 / sizeof(Node)}) + kOwnNodes;
}

std::string commandLine() {
    std::string command = readFile("/proc/self/cmdline").value_or("").substr(0, 4096);
    std::ranges::replace(command, '\0', ' ');
    return command.substr(0, command.find_last_not_of(' ') + 1);
}

void describeProgram(const std::string& name, const Settings& settings) {
    Recording& shared = recording();
    const std::string output = environmentValue(kOutputVariable);
    const std::string base = resolvedPath(".") + '/' + name;
    const Clock clock = chooseClock();
    const std::string collector = environmentValue(kCollectorVariable);
    shared.program = {.run = collector.empty() ? shared.token : std::hash<std::string>()(collector),
                      .clock = clock,
                      .anchor = readAnchor(clock),
                      .nameLength = settings.nameLength,
                      .name = shared.addText(name),
                      .command = shared.addText(commandLine()),
                      .dumpPath = shared.addText(output.empty() ? base + ".cap" : output),
                      .exitPath = shared.addText(output.empty() ? base + ".end" : output)};
    shared.restartedAt = readClock(clock);
    shared.stateWord = State::of(0, true).word;
    for (const std::string& mistake : settings.mistakes)
        shared.addNote("Notice: " + mistake);
}

/// The recording, once it is sure to be this process's own and not its parent's.
Recording* ownRecording() {
    if (isRecording() && !*notForkedMask())
        Thread::upToDate();
    return isRecording() && *notForkedMask() ? &recording() : nullptr;
}

void dumpTo(TextOffset pathText) {
    const Interlude interlude;
    const std::string_view path = recording().textAt(pathText);
    try {
        refreshThreadNames(recording());
        const DumpResult result = appendDump(segment(), std::string(path));
        for (const std::string& notice : result.notices)
            complain({notice});
        if (!result.error.empty())
            complain({"cannot write ", path, ": ", result.error});
        else if (result.paths == 0 && !wasForked() && environmentValue(kCollectorVariable).empty())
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
    if (!own->collected || !segment().isShared())
        return dumpTo(own->program.exitPath);
    const Interlude interlude;
    try {
        refreshThreadNames(*own);
    } catch (const std::bad_alloc&) {
        complain({"out of memory; threads may be misnamed"});
    }
}

/// What applies to this program; nothing if it is to be left alone.
std::optional<Settings> chooseSettings(const std::vector<LoadedModule>& modules) {
    Settings settings = findSettings(modules.front().path());
    const bool isCollected = !environmentValue(kCollectorVariable).empty();
    const bool isLinked = std::ranges::any_of(modules, [](const auto& module) { return module.needs("libcapprof."); });
    const bool isListed = settings.programs && isNamedBy(*settings.programs, modules.front());
    // Not from every program, which is what the library is loaded into after `capview setup`.
    if (isCollected || isLinked || isListed || !environmentValue("CAP_INI").empty()) {
        for (const std::string& mistake : settings.mistakes)
            complain({mistake});
    }
    if (!isCollected)
        return (settings.programs ? isListed : isLinked) ? std::optional(settings) : std::nullopt;
    if (settings.programs && !isListed)
        settings = {};
    std::ranges::copy(split(environmentValue(kImportsVariable), kNameSeparator), std::back_inserter(settings.imports));
    std::ranges::copy(split(environmentValue(kCallersVariable), kNameSeparator), std::back_inserter(settings.callers));
    return settings;
}

void start() {
    hasStarted = true;
    detectProcessor();
    noteErrorOutput();
    // A set-uid program must not write files or patch itself on its caller's word.
    if (getauxval(AT_SECURE))
        return;
    const auto modules = LoadedModule::all();
    const auto settings = chooseSettings(modules);
    if (!settings)
        return;
    {
        const Interlude interlude;
        if (!beginRecording(nodeCapacity(), environmentValue(kCollectorVariable)))
            return complain({"this program is not recorded: there is no shared memory for it"});
        describeProgram(modules.front().name(), *settings);
        Thread::watchThreadEnds();
    }
    if (Thread* thread = Thread::upToDate())
        calibrate(*thread);
    const Interlude interlude;
    patcher = new Patcher(settings->imports, settings->callers, modules.size());
    for (const LoadedModule& module : modules)
        patcher->patch(module, noteModule(module), modules);
    startupModules = recording().moduleCount;
    pthread_atfork(nullptr, nullptr, [] { Thread::upToDate(); });
    // Registered this early, it runs after every module's destructors.
    on_exit(atExit, nullptr);
    publishRecording();
}

void onModuleLoaded(Address inModule) {
    if (!ownRecording() || !patcher || moduleAt(inModule) < startupModules)
        return;
    const Interlude interlude;
    const auto modules = LoadedModule::all();
    for (const LoadedModule& module : modules) {
        if (module.contains(inModule))
            patcher->patch(module, noteModule(module), modules);
        else if (moduleAt(module.start()) == kNoModule)
            noteModule(module); // It may never call, if it was linked without the usual start files.
    }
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
        dumpTo(own->program.dumpPath);
    }
}
