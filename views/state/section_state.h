#pragma once

#include "views/common/latest_job.h"
#include "views/state/scene.h"
#include "views/state/snapshot.h"

#include <QObject>

namespace capview {

/// The ranges and the font of one window.
struct WindowLook {
    ColourRanges ranges;
    QFont font;
};

struct Look {
    WindowLook tree, list; ///< The flame graph and the charts share the tree's.
    ColourFields fields;
    bool prunes = false;
};

/// All that the views of one section share: what they show, how, what is selected and what is searched for.
class SectionState : public QObject {
    Q_OBJECT
public:
    SectionState(Recipe recipe, Look look, QObject* parent = nullptr);

    /// What was last asked for. The snapshot follows it off the GUI thread, and is null at first.
    const Recipe& recipe() const { return recipe_; }
    const std::shared_ptr<const Snapshot>& snapshot() const { return snapshot_; }
    const Insights* insights() const { return insights_.get(); }
    bool isBusy() const { return snapshotJob_.isRunning(); }
    void change(const std::function<void(Recipe&)>& edit);

    void addTransform(Transform transform);
    bool canUndo() const { return !undone_.empty(); }
    /// Takes back the last change to the transforms or the comparison.
    void undo();

    const Look& look() const { return look_; }
    void changeLook(const std::function<void(Look&)>& edit);
    Scene scene() const;
    const ColourScale& treeScale() const { return *treeScale_; }
    const ColourScale& listScale() const { return *listScale_; }

    /// A run of `Browse` steps, as with arrow keys, is one step for Back.
    enum class Step { Jump, Browse };
    const Selection& selection() const { return history_[place_]; }
    void selectNode(NodeId node, Step step = Step::Jump);
    /// Selects its heaviest box.
    void selectFunction(FunctionId function, Step step = Step::Jump);
    /// -1 is Back, and 1 is Forward.
    bool canGo(int direction) const { return direction < 0 ? place_ > 1 : place_ + 1 < history_.size(); }
    void go(int direction);

    const QString& pattern() const { return pattern_; }
    SearchSyntax syntax() const { return syntax_; }
    /// Null while there is no search.
    const Matches* matches() const { return matches_.get(); }
    void search(const QString& pattern, SearchSyntax syntax);
    /// Selects the next or the previous match, going round.
    void stepToMatch(int direction);

signals:
    void snapshotChanged();
    void insightsChanged();
    void lookChanged();
    void selectionChanged();
    void searchChanged();
    void busyChanged();
    void failed(const QString& message);

private:
    void rebuild();
    void adopt(std::shared_ptr<const Snapshot> snapshot);
    Selection carriedInto(const Snapshot& next) const;
    void select(Selection selection, Step step);
    void makeScales();

    Recipe recipe_;
    std::vector<std::pair<std::vector<Transform>, std::optional<Baseline>>> undone_;
    std::shared_ptr<const Snapshot> snapshot_;
    std::shared_ptr<const Insights> insights_;
    LatestJob snapshotJob_, insightsJob_;

    Look look_;
    std::shared_ptr<const ColourScale> treeScale_, listScale_;

    std::vector<Selection> history_{Selection{}}; ///< The first is always "nothing".
    std::size_t place_ = 0;
    Step lastStep_ = Step::Jump;

    QString pattern_;
    SearchSyntax syntax_ = SearchSyntax::Text;
    std::shared_ptr<const Matches> matches_;
};

} // namespace capview
