#include "app/recorder/plan/obstacle.h"

#include "app/recorder/plan/module_code.h"
#include "app/recorder/plan/x86_64/entry_frames.h"
#include "app/recorder/shared/files.h"
#include "app/recorder/shared/text.h"

#include <sys/mman.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace capview::recorder {
namespace {

std::string onPath(const std::string& program) {
    if (program.find('/') != std::string::npos)
        return program;
    for (const std::string& folder : split(environmentValue("PATH"), ':')) {
        const std::string path = (folder.empty() ? "." : folder) + '/' + program;
        if (struct stat status{};
            stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && access(path.c_str(), X_OK) == 0)
            return path;
    }
    return program;
}

/// The program itself, unless it is a script.
std::string interpreterOf(const std::string& path) {
    std::string start(256, '\0');
    std::ifstream(path).read(start.data(), std::ssize(start));
    if (!start.starts_with("#!"))
        return path;
    std::istringstream words(start.substr(2, start.find('\n') - 2));
    std::string word;
    while (words >> word && (fileName(word) == "env" || word.starts_with('-'))) {
    }
    return onPath(word);
}

/// Such a program is a few lines that start the runtime in a library.
bool isLauncher(const code::ElfFile& file) {
    const code::ElfFile::Section* names = file.section(".dynstr");
    return names && std::ranges::any_of(std::array{"JLI_Launch", "libnode.so", "hostfxr_main"}, [&](const char* name) {
               return names->bytes.find(name) != std::string_view::npos;
           });
}

/// The program inherits what this process is forbidden.
bool mayWriteCode() {
    const auto size = static_cast<std::size_t>(getpagesize());
    void* page = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const bool may = mprotect(page, size, PROT_READ | PROT_WRITE | PROT_EXEC) == 0;
    munmap(page, size);
    return may;
}

} // namespace

std::optional<Obstacle> obstacleToPatching(const std::string& program) {
    using Verdict = PlanHeader::Verdict;
    const std::string path = interpreterOf(onPath(program));
    const auto file = code::ElfFile::open(path);
    if (!file)
        return std::nullopt;
    if (file->machine() != kMachine)
        return Obstacle{"is built for another kind of processor", false};
    if (!isDynamic(*file))
        return fileName(path).starts_with("ld-") ? std::nullopt
                                                 : std::optional(Obstacle{"is linked statically", false});
    const Verdict verdict = verdictOn(*file);
    if (verdict == Verdict::HasHooks)
        return std::nullopt;
    if (verdict == Verdict::OwnRuntime || isLauncher(*file))
        return Obstacle{"has a runtime that looks into its own stacks or code", true};
    if (verdict == Verdict::NoFunctions)
        return Obstacle{"has code that is rewritten as it is loaded", true};
    if (!file->section(".eh_frame") && !file->section(".symtab"))
        return Obstacle{"has neither symbols nor unwind tables", true};
    if (!mayWriteCode())
        return Obstacle{"runs on a system that forbids changing code", true};
    return std::nullopt;
}

} // namespace capview::recorder
