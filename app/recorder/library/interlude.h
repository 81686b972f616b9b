#pragma once

#include <utility>

namespace capview::recorder {

/// The recorder at work on a program's thread. Calls made meanwhile are not recorded, signals and cancellation wait,
/// `errno` and the vector registers are kept, and the time does not count. The work runs on a spare stack, since the
/// thread's own may be nearly full.
///
/// Whatever a probe does outside an interlude must need little stack and call nothing in the C library.
class Interlude {
public:
    template <typename Work>
    static void run(Work work) {
        perform(invoke<Work>, &work, true);
    }

    /// The same, but the work's calls are recorded and its time counts.
    template <typename Work>
    static void runRecorded(Work work) {
        perform(invoke<Work>, &work, false);
    }

private:
    template <typename Work>
    static void invoke(void* work) {
        (*static_cast<Work*>(work))();
    }
    static void perform(void (*function)(void*), void* argument, bool mutes);
};

} // namespace capview::recorder
