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
    header()->setSortIndicatorShown(true);
    header()->setSectionsClickable(true);
    connect(header(), &QHeaderView::sortIndicatorChanged, this, &OutlineView::sortBy);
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
    OpenRows& open = state_.memory<Memory>()[direction_] = {};
    std::vector<std::pair<QModelIndex, std::size_t>> parents{{}};
    for (std::size_t next = 0; next < parents.size(); ++next) {
        const auto [parent, place] = parents[next];
        for (int row = 0, rows = model_.rowCount(parent); row < rows; ++row) {
            const QModelIndex index = model_.index(row, 0, parent);
            if (!isExpanded(index))
                continue;
            const bool isGroup = CallTreeModel::isGroup(index);
            if (!isGroup)
                open.push_back({place, FunctionName::of(model_.slice()->names(), index.data(FunctionRole).toUInt())});
            parents.emplace_back(index, isGroup ? place : open.size());
        }
    }
}

void OutlineView::reopenRows() {
    if (!state_.memory<Memory>()[direction_].empty())
        scheduleDelayedItemsLayout();
    const FunctionTable& names = model_.slice()->names();
    std::vector<QModelIndex> rows{{}};
    for (const auto& [parent, function] : state_.memory<Memory>()[direction_]) {
        const bool hasParent = parent == 0 || rows[parent].isValid();
        expand(rows.emplace_back(hasParent ? model_.childWith(rows[parent], function.in(names)) : QModelIndex()));
    }
}

void OutlineView::showEvent(QShowEvent* event) {
    QTreeView::showEvent(event);
    refresh();
}

bool OutlineView::isLarge() const {
    constexpr std::size_t kMostFunctions = 10'000, kMostNodes = 500'000;
    if (!wanted_)
        return false;
    // Top-down, only a long run of siblings is much work, and each of them is another function.
    return direction_ == CallTreeModel::Direction::TopDown
               ? wanted_->functions().size() > CallTreeModel::kGroupSize
               : wanted_->functions().size() > kMostFunctions || wanted_->tree().size() > kMostNodes;
}

void OutlineView::load(CallTreeRows::Sorting sorting) {
    rememberOpenRows();
    job_.cancel();
    const std::shared_ptr<const Comparison> comparison = wanted_ ? state_.scene().comparison : nullptr;
    const auto make = [slice = wanted_, direction = direction_, comparison, sorting = std::move(sorting)] {
        return makeLarge<CallTreeRows>(slice, direction, comparison ? comparison->before : nullptr, sorting);
    };
    if (!isLarge())
        return showRows(make());
    // Rows of another slice must not stay until the answer comes: their ids mean something else now.
    if (model_.slice() != wanted_)
        model_.setSlice(nullptr, direction_);
    job_.start(
        [this, make, open = state_.memory<Memory>()[direction_]](Progress&) {
            const std::shared_ptr<CallTreeRows> rows = make();
            rows->workOutBelowLarge(CallTreeModel::kGroupSize);
            // The rows that will be open are worked out here too. The first always is.
            if (!rows->root().children.empty())
                rows->childrenOf(*rows->root().children.front());
            std::vector items{&rows->root()};
            for (const auto& [parent, function] : open) {
                const FunctionId id = function.in(rows->slice()->names());
                items.push_back(items[parent] ? rows->childWith(*items[parent], id) : nullptr);
                if (items.back())
                    rows->childrenOf(*items.back());
            }
            return [this, rows] {
                rememberOpenRows();
                showRows(rows);
                refresh();
            };
        },
        [this](const QString& message) { emit state_.failed(message); });
}

void OutlineView::showRows(std::shared_ptr<CallTreeRows> rows) {
    const QScopedValueRollback selecting(isSelecting_, true);
    model_.setRows(std::move(rows));
    if (!model_.slice())
        return;
    header()->setSortIndicator(model_.sortColumn(), model_.sorting().order);
    expand(model_.index(0, 0));
    reopenRows();
}

void OutlineView::sortBy(int column, Qt::SortOrder order) {
    if (isSelecting_)
        return;
    if (isLarge())
        load(model_.sortingBy(column, order));
    else
        model_.sort(column, order);
}

void OutlineView::refresh() {
    if (isSelecting_ || !state_.snapshot())
        return;
    const QScopedValueRollback selecting(isSelecting_, true);
    if (wanted_ != state_.snapshot()->slice && (isVisible() || wanted_)) {
        wanted_ = isVisible() ? state_.scene().slice : nullptr;
        load(model_.sortingBy(header()->sortIndicatorSection(), header()->sortIndicatorOrder()));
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
    if (isSelecting_ || !current.isValid() || CallTreeModel::isGroup(current))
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
