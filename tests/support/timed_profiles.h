#pragma once

#include "model/profile/profile.h"

#include <QByteArray>

/// Made-up runs whose every sample and call is known, to check what is computed from them.
namespace capview::test {

struct KnownEvent {
    std::size_t thread = 0;
    Time start = 0, end = 0; ///< The same for a sample.
    std::vector<std::string> path;
    Cost weight = 0; ///< Of a sample.
    Labels labels;
};

struct KnownRun {
    SharedProfile profile;
    std::vector<KnownEvent> events;
    Time origin = 0, length = 0;
};

KnownRun sampledRun(unsigned seed, std::size_t samples, bool keepsEvents = true);
KnownRun tracedRun(unsigned seed, std::size_t calls, bool keepsEvents = true);

/// A trace of 100 ms. `main` sleeps, and four workers take turns of 10 ms in `serve`. From 40 to 70 ms, worker-2 is in
/// `rebuild` and the others wait for a lock.
QByteArray poolTrace();

} // namespace capview::test
