#pragma once

#include "model/formats/perf/data/naming.h"
#include "model/formats/perf/data/stacks.h"

namespace capview::perf {

/// A recording whose records have all been read, and whose locations have their names.
struct Recording {
    const Header& header;
    const Modules& modules;
    std::deque<Thread>& threads;
    std::span<const Stacks::Frame> frames;
    std::span<const NamedLocation> named;
};

/// Adds the metrics, a dump for each process that has samples, and a section for each such thread. Says in notices how
/// much lacks a name or its callers.
void addSections(const Recording& recording, Profile& profile, Progress& progress);

} // namespace capview::perf
