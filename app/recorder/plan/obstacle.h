#pragma once

#include <optional>
#include <string>

namespace capview::recorder {

/// Why the functions of a program cannot be patched at all.
struct Obstacle {
    std::string reason; ///< A clause that follows the program's name.
    bool loadsRecorder;
};

/// For the program of that name or path, or the interpreter of that script. Nothing if there is none that is known
/// before it runs.
std::optional<Obstacle> obstacleToPatching(const std::string& program);

} // namespace capview::recorder
