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
    /// The rows that are open, parents first, by direction. Each is the functions on the way to it from a top row.
    using Memory = std::map<CallTreeModel::Direction, std::vector<std::vector<FunctionName>>>;

    void rememberOpenRows();
    void reopenRows();
    /// Catches up with the state; a hidden view sleeps until it is shown.
    void refresh();
    /// Deep rows are indented less, so that their names stay in view.
    void fitIndentation();
    /// Opens the rows below one, level by level, until there are more than anybody reads.
    void expandBelow(const QModelIndex& top);

    SectionState& state_;
    CallTreeModel::Direction direction_;
    CallTreeModel model_;
    bool isSelecting_ = false;
};

} // namespace capview
