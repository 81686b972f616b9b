#pragma once

#include <cstdint>

namespace capview::recorder {

using Ticks = std::int64_t;

enum class Clock : std::uint32_t { Counter, Monotonic };

/// The processor's counter where the kernel trusts it, unless `CAP_CLOCK=monotonic` is set.
Clock chooseClock();
Ticks readClock(Clock clock);
/// Makes this process's monotonic clock agree with another's, which read `theirs` at some time since `asked`. They
/// differ between time namespaces.
void alignMonotonicClock(Ticks asked, Ticks theirs);

} // namespace capview::recorder
