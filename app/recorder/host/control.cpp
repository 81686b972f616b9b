#include "app/recorder/host/control.h"

#include "app/recorder/shared/snapshot.h"

namespace capview::recorder {

DumpResult control(const Segment& segment, Action action) {
    action == Action::Restart ? segment->restart() : segment->stop();
    if (action != Action::Dump)
        return {};
    refreshThreadNames(segment, std::to_string(segment->process));
    return dumpTo(segment, dumpPath(segment));
}

std::string dumpPath(const Segment& segment) {
    return std::string(segment.textAt(segment->program.dumpPath));
}

} // namespace capview::recorder
