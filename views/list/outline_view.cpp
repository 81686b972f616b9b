#include "views/list/outline_view.h"

#include "views/list/row_delegate.h"

#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>

namespace capview {

OutlineView::OutlineView(SectionState& state, CallTreeModel::Direction direction, QWidget* parent)
    : QTreeView(parent), state_(state), direction_(direction) {
    setAccessibleName(direction == CallTreeModel::Direction::BottomUp ? "Bottom-up tree" : "Outline of the call tree");
    setModel(&model_);
    setItemDelegate(new RowDelegate(state, RowDelegate::Colours::OfTree, this));
    setFrameShape(NoFrame);
    setUniformRowHeights(true);
    setIndentation(fontMetrics().height());
    header()->setSortIndicator(-1, Qt::DescendingOrder);
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    header()->setSectionResizeMode(CallTreeModel::Name, QHeaderView::Stretch);
    header()->setResizeContentsPrecision(0);
    header()->setMinimumSectionSize(fontMetrics().height() * 5);
    setSortingEnabled(true);
    for (const auto signal : {&SectionState::snapshotChanged, &SectionState::lookChanged,
                              &SectionState::selectionChanged, &SectionState::searchChanged})
        connect(&state, signal, this, &OutlineView::refresh);
}

void OutlineView::showEvent(QShowEvent* event) {
    QTreeView::showEvent(event);
    refresh();
}

void OutlineView::refresh() {
    if (isSelecting_ || !state_.snapshot())
        return;
    const QScopedValueRollback selecting(isSelecting_, true);
    if (const SharedSlice& slice = state_.snapshot()->slice; model_.slice() != slice) {
        model_.setSlice(isVisible() ? slice : nullptr, direction_);
        for (int column = 0; column < CallTreeModel::ColumnCount && isVisible(); ++column)
            setColumnHidden(column, !model_.isFilled(static_cast<CallTreeModel::Column>(column)));
        expand(model_.index(0, 0));
    }
    if (!isVisible())
        return;
    setFont(state_.look().tree.font);
    const NodeId node = state_.selection().node;
    if (node != kNoNode && selectedIndexes().value(0).data(CallTreeModel::NodeRole) != node)
        setCurrentIndex(model_.indexOf(node));
    viewport()->update();
}

void OutlineView::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) {
    QTreeView::selectionChanged(selected, deselected);
    const QModelIndex current = selected.indexes().value(0);
    if (isSelecting_ || !current.isValid())
        return;
    const QScopedValueRollback selecting(isSelecting_, true);
    if (const NodeId node = current.data(CallTreeModel::NodeRole).toUInt(); node != kNoNode)
        state_.selectNode(node, SectionState::Step::Browse);
    else
        state_.selectFunction(current.data(CallTreeModel::FunctionRole).toUInt(), SectionState::Step::Browse);
}

void OutlineView::drawBranches(QPainter* painter, const QRect& rect, const QModelIndex& index) const {
    // The selection is an outline, so the style's highlight behind the branches is painted over.
    painter->fillRect(rect, palette().base());
    QTreeView::drawBranches(painter, rect, index);
}

} // namespace capview
