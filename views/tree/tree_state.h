#pragma once

#include "views/state/section_state.h"
#include "views/tree/tree_arranger.h"

#include <QTimer>

namespace capview {

/// Keeps a section's tree arranged, as the section's state and the user's edits ask. It lasts as long as that state,
/// and so do the boxes that are expanded. A large tree is arranged off the GUI thread, and a small one at once.
class TreeState : public QObject {
    Q_OBJECT
public:
    /// A tree of more nodes is large.
    static constexpr std::size_t kMostAtOnce = 50'000;

    using Edit = std::function<void(TreeArranger&)>;
    enum class Cause { Edit, Look, SameSubject, NewSubject };

    /// Made when it is first asked for.
    static TreeState& of(SectionState& state);
    ~TreeState() override;

    /// The last that was finished, and the snapshot that it is of. Both are null at first.
    const std::shared_ptr<const Arrangement>& arrangement() const { return arrangement_; }
    const std::shared_ptr<const Snapshot>& snapshot() const { return snapshot_; }

    /// Unless it is busy, the arrangement is of the state as that is now.
    bool isBusy() const { return job_.isRunning(); }
    /// Busy for long enough that the user should be told.
    bool isSlow() const { return isSlow_; }
    /// Only while it is not busy. The edit's nodes are the arrangement's, and it must own all that it reads.
    void edit(Edit edit);

signals:
    void arranged(capview::TreeState::Cause cause);
    void becameIdle();
    void slowChanged();

private:
    /// What only a job touches. It is handed to each job, and comes back with the reply.
    struct Workbench {
        Expansion expansion;
        TreeArranger arranger;
        std::shared_ptr<const Snapshot> snapshot;
    };
    struct Arrival {
        std::shared_ptr<const Snapshot> snapshot;
        bool opensPaths;
    };

    explicit TreeState(SectionState& state);

    void takeSnapshot();
    void takeLook();
    void catchUp();
    void follow(std::vector<Arrival> arrivals);
    void run(Cause cause, std::size_t nodes, std::function<void(Workbench&)> work);

    SectionState& state_;
    std::shared_ptr<Workbench> workbench_; ///< Null during a job, and after one that failed.
    std::shared_ptr<const Arrangement> arrangement_;
    std::shared_ptr<const Snapshot> snapshot_;
    std::vector<Arrival> arrivals_; ///< Not yet followed. Each says how it relates to the one before.
    bool isLookStale_ = false, isSlow_ = false;
    QTimer patience_;
    LatestJob job_;
};

} // namespace capview
