#include "app/recorder/host/strangers.h"

#include "app/recorder/shared/files.h"
#include "app/recorder/shared/handshake.h"
#include "app/recorder/shared/text.h"

#include <charconv>
#include <vector>

namespace capview::recorder {
namespace {

std::vector<int> descendants() {
    std::vector<int> found{getpid()};
    for (std::size_t index = 0; index < found.size(); ++index) {
        const std::string tasks = "/proc/" + std::to_string(found[index]) + "/task/";
        for (const std::string& task : namesIn(tasks)) {
            for (const std::string& child : split(readFile(tasks + task + "/children").value_or(""), ' '))
                std::from_chars(child.data(), child.data() + child.size(), found.emplace_back());
        }
    }
    found.erase(found.begin());
    return found;
}

/// Empty for a process that is ending, or has yet to leave this program.
std::string programIn(const std::string& folder) {
    std::string name = readFile(folder + "/comm").value_or("");
    name.erase(name.find_last_not_of('\n') + 1);
    return name == kKeeperName || readFile(folder + "/cmdline").value_or("").empty() ? "" : name;
}

bool hasRecorder(const std::string& folder) {
    return readFile(folder + "/maps").value_or("").find("/libcapprof.so") != std::string::npos;
}

} // namespace

void Strangers::look(const std::set<int>& recorded) {
    auto before = std::exchange(sightings_, {});
    for (const int process : descendants()) {
        const std::string folder = "/proc/" + std::to_string(process);
        Sighting sighting{recorded.contains(process) ? "" : programIn(folder), 1};
        if (sighting.program.empty())
            continue;
        if (const auto earlier = before.find(process);
            earlier != before.end() && earlier->second.program == sighting.program) {
            sighting.looks += earlier->second.looks;
            before.erase(earlier);
        }
        if (!hasRecorder(folder))
            sightings_[process] = sighting;
    }
    for (const auto& [process, sighting] : before)
        settle(sighting);
}

void Strangers::settle(const Sighting& sighting) {
    if (sighting.looks > 1 && !told_.contains(sighting.program))
        found_.insert(sighting.program);
}

void Strangers::forget(int process) {
    sightings_.erase(process);
}

std::string Strangers::takeNames() {
    for (const auto& [process, sighting] : sightings_)
        settle(sighting);
    std::string names = joined(found_, ", ");
    told_.merge(found_);
    return names;
}

} // namespace capview::recorder
