#pragma once

#include "app/recorder/shared/dump.h"

namespace capview::recorder {

enum class Action { Stop, Restart, Dump };

/// Does to a running program's recording what it could do itself with StopCAP, StartCAP or DumpCAP.
/// The result is empty but for `Action::Dump`.
DumpResult control(const Segment& segment, Action action);

/// Where `Action::Dump` writes.
std::string dumpPath(const Segment& segment);

} // namespace capview::recorder
