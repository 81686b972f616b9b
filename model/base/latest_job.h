#pragma once

#include "model/base/progress.h"

#include <QString>

#include <functional>
#include <memory>

namespace capview {

/// The one way to run work off the GUI thread. Only the latest request gets a reply, and none after this object is
/// gone.
class LatestJob {
public:
    /// What to do with the result, back on the GUI thread.
    using Reply = std::function<void()>;
    using Work = std::function<Reply(Progress&)>;
    using Failure = std::function<void(const QString& message)>;

    /// What becomes of work whose reply is no longer wanted.
    enum class Unwanted { Stops, Finishes };

    explicit LatestJob(Unwanted unwanted = Unwanted::Stops) : unwanted_(unwanted) {}
    LatestJob(const LatestJob&) = delete;
    LatestJob& operator=(const LatestJob&) = delete;
    ~LatestJob() { cancel(); }

    /// `work` may outlive its caller, so it must own all that it reads.
    void start(Work work, Failure failed);
    void cancel();

    bool isRunning() const { return progress_ != nullptr; }
    double fraction() const { return progress_ ? progress_->fraction() : 0; }

    /// Waits until no job of that kind is at work; false if the time ran out.
    static bool waitForAll(Unwanted kind, int milliseconds = -1);

private:
    Unwanted unwanted_;
    std::shared_ptr<Progress> progress_;
};

/// Runs `work` now or, on the GUI thread, on another.
void runOffGuiThread(std::function<void()> work);

/// Like `make_shared`, for something so large that giving its memory back would stall the window.
template <typename Large, typename... Arguments>
std::shared_ptr<Large> makeLarge(Arguments&&... arguments) {
    return {new Large(std::forward<Arguments>(arguments)...),
            [](const Large* large) { runOffGuiThread([large] { delete large; }); }};
}

/// What to tell the user of a failure.
QString messageOf(const std::exception& failure);

} // namespace capview
