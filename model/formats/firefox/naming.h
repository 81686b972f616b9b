#pragma once

#include "model/formats/firefox/frames.h"
#include "model/formats/format.h"

namespace capview::firefox {

/// The calls that the frames of a table stand for. An address may be several, where calls were inlined.
struct NamedFrames {
    struct Call {
        FunctionId function;
        SiteId site;
    };

    std::vector<Call> calls;
    std::vector<std::uint32_t> starts{0}; ///< In `calls`, by frame, and then the end.

    /// Outermost first; none if there is no such frame.
    std::span<const Call> operator[](std::size_t frame) const {
        return frame < starts.size() - 1 ? std::span(calls).subspan(starts[frame], starts[frame + 1] - starts[frame])
                                         : std::span<const Call>();
    }
};

/// Adds the functions and sites of all frames to the profile. Bare addresses are looked up in the binaries that ran, or
/// else in samply's symbol file.
std::vector<NamedFrames> nameFrames(std::span<const FrameTable> tables, const Reading& reading);

} // namespace capview::firefox
