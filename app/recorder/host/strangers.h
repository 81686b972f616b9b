#pragma once

#include <map>
#include <set>
#include <string>

namespace capview::recorder {

/// Finds the processes below this one that run without the recorder. It can only look now and then, so it misses those
/// that are gone in a few hundredths of a second.
class Strangers {
public:
    void look(const std::set<int>& recorded);
    /// The process has loaded the recorder. What was seen of it since it was last started was only its start.
    void forget(int process);
    /// The names of their programs, as a list; each is given once.
    std::string takeNames();

private:
    struct Sighting {
        std::string program;
        int looks = 0;
    };

    void settle(const Sighting& sighting);

    std::map<int, Sighting> sightings_;
    std::set<std::string> found_;
    std::set<std::string> told_;
};

} // namespace capview::recorder
