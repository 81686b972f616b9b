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
    bool isClassic = false; ///< The tree has a box of nine fields for every call.
    bool coloursFlameByModule = false;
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
    /// Whether that snapshot is the first, or of a file that has nothing of what was selected.
    bool hasStartedOver() const { return hasStartedOver_; }
    const Insights* insights() const { return insights_.get(); }
    bool isBusy() const { return snapshotJob_.isRunning(); }
    void change(const std::function<void(Recipe&)>& edit);

    void addTransform(Transform transform);
    /// Adds it, or takes it away if it is among the steps.
    void switchTransform(const Transform& transform);
    bool hasTransform(const Transform& transform) const;
    /// `Dragged` goes on with the last change, as no step of its own. It lets the work under way finish, so that the
    /// views keep up with a drag however fast it is.
    enum class RangeStep { New, Dragged };
    void setRange(std::optional<TimeRange> range, RangeStep step = RangeStep::New);
    /// Keeps the present range as one side of a comparison. The next range that is chosen is the other.
    void compareRanges();
    bool canUndo() const { return !undone_.empty(); }
    /// Takes back the last change to the filter, the transforms or the comparison.
    void undo();
    /// After a reload: edits the recipe and every comparison that Undo would bring back, as no step of its own.
    void renew(const std::function<void(Query&)>& editQuery,
               const std::function<void(std::optional<Baseline>&)>& editBaseline);
    /// The present comparison, and those that Undo would bring back.
    std::vector<Baseline> baselines() const;

    /// In an estimated tree, has a box show its smaller calls one by one. False if it has none.
    bool openSmallerCalls(NodeId node);

    /// Where a view keeps what it wants back when the section is next shown. It saves that on `aboutToHide`.
    template <typename Memory>
    Memory& memory() {
        return std::any_cast<Memory&>(memories_.try_emplace(typeid(Memory), Memory{}).first->second);
    }

    const Look& look() const { return look_; }
    void changeLook(const std::function<void(Look&)>& edit);
    Scene scene() const;
    const ColourScale& treeScale() const { return *treeScale_; }
    const ColourScale& flameScale() const { return moduleScale_ ? *moduleScale_ : *treeScale_; }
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
    /// A view asks to see this call among all threads.
    void callChosen(std::size_t section, const capview::Span& call);
    void failed(const QString& message);

private:
    /// The parts of a recipe that Undo brings back.
    struct Steps {
        Filter filter;
        std::vector<Transform> transforms;
        std::optional<Baseline> baseline;

        static Steps of(const Recipe& recipe) { return {recipe.filter, recipe.transforms, recipe.baseline}; }
        bool operator==(const Steps&) const = default;
    };

    void rebuild();
    /// Off the GUI thread, makes a snapshot and finds the selection in it.
    void await(std::function<std::shared_ptr<const Snapshot>()> make);
    void adopt(std::shared_ptr<const Snapshot> snapshot, Selection found);
    void startFollowingJobs();
    void makeScales();

    Recipe recipe_;
    std::vector<Steps> undone_;
    std::shared_ptr<const Snapshot> snapshot_;
    bool hasStartedOver_ = false;
    std::shared_ptr<const Insights> insights_;
    LatestJob snapshotJob_, insightsJob_, preparingJob_, searchJob_;

    Look look_;
    std::shared_ptr<const ColourScale> treeScale_, listScale_, moduleScale_;

    SelectionHistory history_;
    std::map<std::type_index, std::any> memories_;

    QString pattern_;
    SearchSyntax syntax_ = SearchSyntax::Text;
    std::shared_ptr<const Matches> matches_;
    int stepAfterSearch_ = 0;
};

} // namespace capview
