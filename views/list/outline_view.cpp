#include "views/list/outline_view.h"

#include "views/list/row_delegate.h"

#include <QHeaderView>
#include <QKeyEvent>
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
    header()->setSectionResizeMode(0, QHeaderView::Stretch);
    header()->setResizeContentsPrecision(0);
    header()->setMinimumSectionSize(fontMetrics().height() * 4);
    setSortingEnabled(true);
    for (const auto signal : {&SectionState::snapshotChanged, &SectionState::lookChanged,
                              &SectionState::selectionChanged, &SectionState::searchChanged})
        connect(&state, signal, this, &OutlineView::refresh);
    connect(this, &QTreeView::activated, this, [this](const QModelIndex& index) {
        const NodeId node = index.data(NodeRole).toUInt();
        if (direction_ == CallTreeModel::Direction::TopDown && state_.scene().isLump(node))
            state_.openSmallerCalls(model_.slice()->tree().parent[node]);
    });
    connect(&state, &SectionState::aboutToHide, this, &OutlineView::rememberOpenRows);
}

void OutlineView::rememberOpenRows() {
    if (!model_.slice())
        return;
    auto& paths = state_.memory<Memory>()[direction_] = {};
    std::vector<QModelIndex> parents{{}};
    for (std::size_t next = 0; next < parents.size(); ++next) {
        for (int row = 0; row < model_.rowCount(parents[next]); ++row) {
            if (const QModelIndex index = model_.index(row, 0, parents[next]); isExpanded(index)) {
                parents.push_back(index);
                paths.push_back(next == 0 ? std::vector<FunctionName>() : paths[next - 1]);
                paths.back().push_back(FunctionName::of(model_.slice()->names(), index.data(FunctionRole).toUInt()));
            }
        }
    }
}

void OutlineView::reopenRows() {
    if (!state_.memory<Memory>()[direction_].empty())
        scheduleDelayedItemsLayout();
    const FunctionTable& names = model_.slice()->names();
    for (const std::vector<FunctionName>& path : state_.memory<Memory>()[direction_]) {
        QModelIndex index;
        for (const FunctionName& name : path) {
            index = model_.childWith(index, name.in(names));
            if (!index.isValid())
                break;
        }
        expand(index);
    }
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
        rememberOpenRows();
        const Comparison* comparison = isVisible() ? state_.snapshot()->comparison.get() : nullptr;
        model_.setSlice(isVisible() ? slice : nullptr, direction_, comparison ? comparison->before : nullptr);
        header()->setSortIndicator(model_.sortColumn(), header()->sortIndicatorOrder());
        expand(model_.index(0, 0));
        if (isVisible())
            reopenRows();
    }
    if (!isVisible())
        return;
    setFont(state_.look().tree.font);
    const NodeId node = state_.selection().node;
    if (node != kNoNode && selectedIndexes().value(0).data(NodeRole) != node)
        setCurrentIndex(model_.indexOf(node));
    viewport()->update();
}

void OutlineView::expandBelow(const QModelIndex& top) {
    constexpr std::size_t kMostRows = 5000;
    // With a layout pending, Qt only notes each row, and does not lay all out again.
    scheduleDelayedItemsLayout();
    std::vector rows{top.siblingAtColumn(0)};
    for (std::size_t next = 0; next < rows.size() && rows.size() < kMostRows; ++next) {
        const QModelIndex parent = rows[next];
        expand(parent);
        for (int row = 0; row < model_.rowCount(parent) && rows.size() < kMostRows; ++row)
            rows.push_back(model_.index(row, 0, parent));
    }
}

void OutlineView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Asterisk)
        expandBelow(currentIndex());
    else
        QTreeView::keyPressEvent(event);
}

void OutlineView::fitIndentation() {
    int deepest = 1;
    for (QModelIndex row = indexAt({0, 0}); row.isValid() && visualRect(row).top() < viewport()->height();
         row = indexBelow(row)) {
        int level = 0;
        for (QModelIndex above = row; above.isValid(); above = above.parent())
            ++level;
        deepest = std::max(deepest, level);
    }
    const int em = fontMetrics().height(), width = columnWidth(0);
    setIndentation(std::min((width - std::min(em * 10, width * 2 / 3)) / deepest, em));
}

void OutlineView::scrollTo(const QModelIndex& index, ScrollHint hint) {
    QTreeView::scrollTo(index, hint);
    // A key selects a row by its place on screen, before the next painting.
    fitIndentation();
}

void OutlineView::paintEvent(QPaintEvent* event) {
    fitIndentation();
    QTreeView::paintEvent(event);
}

void OutlineView::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) {
    QTreeView::selectionChanged(selected, deselected);
    const QModelIndex current = selected.indexes().value(0);
    if (isSelecting_ || !current.isValid())
        return;
    const QScopedValueRollback selecting(isSelecting_, true);
    if (const NodeId node = current.data(NodeRole).toUInt(); node != kNoNode)
        state_.selectNode(node, SectionState::Step::Browse);
    else
        state_.selectFunction(current.data(FunctionRole).toUInt(), SectionState::Step::Browse);
}

void OutlineView::drawBranches(QPainter* painter, const QRect& rect, const QModelIndex& index) const {
    // The selection is an outline, so the style's highlight behind the branches is painted over.
    painter->fillRect(rect, palette().base());
    QTreeView::drawBranches(painter, rect, index);
}

} // namespace capview
