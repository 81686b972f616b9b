#pragma once

#include <set>
#include <string>

namespace capview::recorder {

/// What a run had come to when its program ended.
struct Summary {
    std::size_t seen = 0; ///< Processes that loaded the library.
    std::size_t processes = 0;
    std::size_t threads = 0;
    std::size_t paths = 0;
    bool othersLiveOn = false;
    std::set<std::string> modules;
    std::set<std::string> notices;
    std::set<std::string> errors;

    /// For the way from the keeper to `capview record`.
    std::string packed() const;
    static Summary unpacked(const std::string& bytes);
};

} // namespace capview::recorder
