#pragma once

#include "app/recorder/host/child.h"
#include "app/recorder/host/collector.h"
#include "app/recorder/shared/settings.h"

namespace capview::recorder {

/// What a program's environment needs so that it loads the recorder, patches what the settings name, and reports to
/// `collector`.
Child::Variables variablesFor(const Collector& collector, const Settings& settings);

} // namespace capview::recorder
