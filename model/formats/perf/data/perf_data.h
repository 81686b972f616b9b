#pragma once

#include "model/base/progress.h"
#include "model/formats/perf/data/record_reader.h"
#include "model/formats/perf/data/stacks.h"
#include "model/profile/profile.h"

namespace capview::perf {

/// Reads what `perf record -o -` writes, from its first byte. `live` is null unless perf is still writing it.
void readStream(const RecordBytes& bytes, const LiveRecording* live, Profile& profile, Progress& progress,
                std::int64_t savedAt = 0);

} // namespace capview::perf
