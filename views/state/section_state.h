#pragma once

#include "model/analysis/search.h"
#include "model/base/latest_job.h"
#include "views/state/scene.h"
#include "views/state/snapshot.h"

#include <QObject>

#include <any>
#include <map>
#include <typeindex>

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
/// It is light, and outlives the views, which are made only while the section is on show.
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
    /// After a reload: edits the recipe and every comparison that Undo would bring back, as no step of its own.
    void renew(const std::function<void(Query&)>& editQuery,
               const std::function<void(std::optional<Baseline>&)>& editBaseline);
    /// The present comparison, and those that Undo would bring back.
    std::vector<Baseline> baselines() const;

    /// In an estimated tree, has a box show its smaller calls one by one. False if it has none.
    bool openSmallerCalls(NodeId node);
    /// Which boxes of the tree are expanded.
    const std::shared_ptr<Expansion::Flags>& expanded() const { return expansion_.shown(); }

    /// Where a view keeps what it wants back when the section is next shown. It saves that on `aboutToHide`.
    template <typename Memory>
    Memory& memory() {
        return std::any_cast<Memory&>(memories_.try_emplace(typeid(Memory), Memory{}).first->second);
    }

    const Look& look() const { return look_; }
    void changeLook(const std::function<void(Look&)>& edit);
    Scene scene() const;
    const ColourScale& treeScale() const { return *treeScale_; }
    const ColourScale& listScale() const { return *listScale_; }

    using Step = SelectionHistory::Step;
    const Selection& selection() const { return history_.current(); }
    void selectNode(NodeId node, Step step = Step::Jump);
    /// Selects its heaviest box.
    void selectFunction(FunctionId function, Step step = Step::Jump);
    /// -1 is Back, and 1 is Forward.
    bool canGo(int direction) const { return history_.canGo(direction); }
    void go(int direction);

    const QString& pattern() const { return pattern_; }
    SearchSyntax syntax() const { return syntax_; }
    /// Null while there is no search. They follow the pattern off the GUI thread.
    const Matches* matches() const { return matches_.get(); }
    void search(const QString& pattern, SearchSyntax syntax);
    bool isSearching() const { return searchJob_.isRunning(); }
    /// Selects the next or the previous match, going round, as soon as the matches are known.
    void stepToMatch(int direction);

signals:
    void snapshotChanged();
    void insightsChanged();
    void lookChanged();
    void selectionChanged();
    void searchChanged();
    void busyChanged();
    void aboutToHide();
    void failed(const QString& message);

private:
    void rebuild();
    void adopt(std::shared_ptr<const Snapshot> snapshot);
    void startFollowingJobs();
    void makeScales();

    Recipe recipe_;
    std::vector<std::pair<std::vector<Transform>, std::optional<Baseline>>> undone_;
    std::shared_ptr<const Snapshot> snapshot_;
    std::shared_ptr<const Insights> insights_;
    LatestJob snapshotJob_, insightsJob_, preparingJob_, searchJob_;

    Look look_;
    std::shared_ptr<const ColourScale> treeScale_, listScale_;

    SelectionHistory history_;
    Expansion expansion_;
    std::map<std::type_index, std::any> memories_;

    QString pattern_;
    SearchSyntax syntax_ = SearchSyntax::Text;
    std::shared_ptr<const Matches> matches_;
    int stepAfterSearch_ = 0;
};

} // namespace capview
