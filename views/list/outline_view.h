#pragma once

#include "model/tables/call_tree_model.h"
#include "views/state/section_state.h"

#include <QTreeView>

namespace capview {

/// The calls as rows that open: bottom-up from each function to its callers, or top-down, which screen readers can
/// follow.
class OutlineView : public QTreeView {
    Q_OBJECT
public:
    OutlineView(SectionState& state, CallTreeModel::Direction direction, QWidget* parent = nullptr);

    void scrollTo(const QModelIndex& index, ScrollHint hint) override;

protected:
    void showEvent(QShowEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    void drawBranches(QPainter* painter, const QRect& rect, const QModelIndex& index) const override;

private:
    struct OpenRow {
        std::size_t parent; ///< 0 for a top row, and otherwise one more than the parent's place among the open rows.
        FunctionName function;
    };
    /// Parents first.
    using OpenRows = std::vector<OpenRow>;
    using Memory = std::map<CallTreeModel::Direction, OpenRows>;

    void rememberOpenRows();
    void reopenRows();
    /// Catches up with the state; a hidden view sleeps until it is shown.
    void refresh();
    /// Whether its rows are too much work for the GUI thread.
    bool isLarge() const;
    void load(CallTreeRows::Sorting sorting);
    void showRows(std::shared_ptr<CallTreeRows> rows);
    void sortBy(int column, Qt::SortOrder order);
    /// Deep rows are indented less, so that their names stay in view.
    void fitIndentation();
    /// Opens the rows below one, level by level, until there are more than anybody reads.
    void expandBelow(const QModelIndex& top);

    SectionState& state_;
    CallTreeModel::Direction direction_;
    CallTreeModel model_;
    SharedSlice wanted_; ///< The slice that the model has, or that its rows are being made of.
    LatestJob job_;
    bool isSelecting_ = false;
};

} // namespace capview
