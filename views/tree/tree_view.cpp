#include "views/tree/tree_view.h"

#include "model/analysis/hot_paths.h"
#include "views/state/node_tooltip.h"
#include "views/state/opening_node.h"

#include <QScopedValueRollback>

namespace capview {

NodeId TreeView::Call::in(const Slice& other) const {
    return node == kNoNode || other.sharesTreeWith(*slice) ? node : nodeNearPath(other, callPathOf(*slice, node));
}

TreeView::TreeView(SectionState& state, QWidget* parent)
    : TreeCanvas(parent), state_(state), tree_(TreeState::of(state)) {
    setAccessibleName("Call tree");
    setFocusPolicy(Qt::StrongFocus);
    connect(this, &TreeView::cameraMoved, this, [this] { isFramed_ = false; });
    connect(&tree_, &TreeState::arranged, this, &TreeView::showArrangement);
    connect(&tree_, &TreeState::becameIdle, this, &TreeView::takeTurns);
    connect(&state, &SectionState::snapshotChanged, this, [this] { *cursor_ = selected(); });
    connect(&state, &SectionState::selectionChanged, this, &TreeView::showSelection);
    connect(&state, &SectionState::aboutToHide, this,
            [this] { state_.memory<Memory>() = {isFramed_ ? nullptr : content().scene().slice, camera()}; });
    if (state.snapshot())
        *cursor_ = selected();
    if (tree_.arrangement())
        showTree(false);
}

void TreeView::showArrangement(TreeState::Cause cause) {
    using enum TreeState::Cause;
    if (cause == SameSubject || cause == NewSubject)
        return showTree(cause == SameSubject && !content().isEmpty());
    const Sequel sequel = cause == Edit ? std::exchange(sequel_, {}) : Sequel();
    const bool isFramedAnew = isFramed_ && content().scene().isClassic != tree_.arrangement()->scene.isClassic;
    // Only now, because the user may have scrolled meanwhile.
    const NodeId kept = sequel.kept == kNoNode ? anchor() : sequel.kept;
    const QPointF corner = boxOf(kept).topLeft();
    showArranged(tree_.arrangement());
    outlineSelection();
    if (isFramedAnew)
        frameOpeningPaths();
    else if (content().layout().isVisible(kept))
        pin(kept, corner);
    else
        scrollTo(kept);
    if (sequel.then)
        sequel.then();
}

void TreeView::showTree(bool staysPut) {
    // The content still has the tree before, and the selection in it.
    const NodeId anchored = staysPut ? anchor() : kRoot;
    const QPointF corner = boxOf(anchored).topLeft();
    const NodeId kept =
        staysPut ? nodeAtPath(*tree_.snapshot()->slice, callPathOf(*content().scene().slice, anchored)) : kNoNode;

    showArranged(tree_.arrangement());
    outlineSelection();
    if (kept == kNoNode)
        frameOpeningPaths();
    else
        pin(kept, corner);
}

void TreeView::showEvent(QShowEvent* event) {
    TreeCanvas::showEvent(event);
    const Memory memory = std::exchange(state_.memory<Memory>(), {});
    if (!content().isEmpty() && memory.slice.lock() == content().scene().slice)
        restore(memory.camera);
}

void TreeView::frameOpeningPaths() {
    const std::vector<NodeId>& ends = tree_.snapshot()->openingEnds;
    framePath(openingNode(*tree_.snapshot()), ends.empty() ? kRoot : ends.back());
    isFramed_ = true;
}

void TreeView::resizeEvent(QResizeEvent* event) {
    if (isFramed_)
        frameOpeningPaths();
    else
        TreeCanvas::resizeEvent(event);
}

TreeView::Call TreeView::selected() const {
    return {state_.scene().slice, state_.selection().node};
}

void TreeView::select(NodeId node, SectionState::Step step) {
    if (const NodeId now = Call{content().scene().slice, node}.in(*state_.snapshot()->slice); now != kNoNode)
        state_.selectNode(now, step);
}

void TreeView::outlineSelection() {
    if (tree_.snapshot() == state_.snapshot())
        return showSelected(state_.selection());
    const NodeId node = nodeOf(selected());
    showSelected(node == kNoNode ? Selection() : Selection{node, content().tree().function[node]});
}

void TreeView::showSelection() {
    isFramed_ = false;
    if (!content().isEmpty())
        outlineSelection();
    if (state_.selection().node != kNoNode)
        setAccessibleDescription(spokenNode(state_.scene(), state_.selection().node));
    if (isMovingCursor_)
        return;
    cursor_ = std::make_shared<Call>(selected());
    inTurn([this, cursor = cursor_, isClicked = isClicking_] {
        // Of a run of selections in another view, only the last is worth the wait.
        if (const NodeId node = isClicked || cursor == cursor_ ? nodeOf(*cursor) : kNoNode; node != kNoNode)
            reveal(node, !isClicked);
    });
}

void TreeView::inTurn(Deed deed) {
    deeds_.push_back(std::move(deed));
    takeTurns();
}

void TreeView::takeTurns() {
    if (isTakingTurns_)
        return;
    const QScopedValueRollback taking(isTakingTurns_, true);
    while (!deeds_.empty() && !tree_.isBusy()) {
        const Deed deed = std::move(deeds_.front());
        deeds_.pop_front();
        if (!content().isEmpty())
            deed();
    }
}

NodeId TreeView::anchor() const {
    const NodeId selected = content().scene().selection.node;
    if (boxOf(selected).intersects(viewport()->rect()))
        return selected;
    const TreeLayout& layout = content().layout();
    const QRectF cells = camera().cellsIn(viewport()->rect());
    const CellSpan columns = layout.columnsIn(cells), rows = layout.rowsIn(cells);
    for (std::uint32_t column = columns.first; column < columns.last; ++column)
        if (const auto boxes = layout.columnFrom(column, rows.first); !boxes.empty() && boxes.front().row < rows.last)
            return layout.shownFor(boxes.front().node);
    return kRoot;
}

void TreeView::editAround(NodeId kept, TreeState::Edit edit, Deed then) {
    sequel_ = {kept, std::move(then)};
    tree_.edit(std::move(edit));
}

void TreeView::reveal(NodeId node, bool scrolls) {
    const auto scroll = [this, node, scrolls] {
        if (scrolls)
            scrollTo(node);
    };
    if (content().layout().isNamed(node))
        return scroll();
    editAround(content().layout().shownFor(node), [node](TreeArranger& tree) { tree.reveal(node); }, scroll);
}

void TreeView::toggle(NodeId node) {
    const TreeLayout& layout = content().layout();
    if (const BoxSharing::Run* run = layout.sharing().runOf(node);
        run && (node != run->calls.back() || content().tree().isLeaf(node)))
        return editAround(run->calls.front(), [node](TreeArranger& tree) { tree.openRun(node); });
    const bool isLump = content().scene().isLump(node), expands = layout.isCollapsed(node);
    const Call opened{content().scene().slice, isLump ? content().tree().parent[node] : node};
    if (isLump)
        select(opened.node);
    else
        editAround(node, [node, expands](TreeArranger& tree) { tree.setExpanded(node, expands); });
    if (const NodeId now = opened.in(*state_.snapshot()->slice); (isLump || expands) && now != kNoNode)
        state_.openSmallerCalls(now);
}

void TreeView::setSmallBoxes(bool small) {
    zoomBy((small ? TreeCamera::kSmallScale : 1) / camera().scale);
}

void TreeView::zoomBy(double factor) {
    if (content().isEmpty())
        return;
    const NodeId kept = anchor();
    zoomTo(camera().scale * factor, boxOf(kept).topLeft());
    settle();
    scrollTo(kept);
}

void TreeView::expandAll() {
    inTurn([this] { editAround(kNoNode, [](TreeArranger& tree) { tree.setSubtreeExpanded(kRoot, true); }); });
}

void TreeView::collapseAll() {
    inTurn([this] {
        editAround(kRoot, &TreeArranger::collapseAll,
                   [this] { pin(kRoot, {TreeCamera::kMargin, TreeCamera::kMargin}); });
    });
}

void TreeView::expandHotPath() {
    inTurn([this, cursor = cursor_] {
        const NodeId chosen = nodeOf(*cursor), start = chosen == kNoNode ? kRoot : chosen;
        const NodeId end = criticalPath(*content().scene().slice, start).back();
        editAround(
            content().layout().shownFor(start), [end](TreeArranger& tree) { tree.showPath(end); },
            [this, end] { scrollTo(end); });
    });
}

void TreeView::showPathTo(NodeId end) {
    inTurn([this, call = Call{state_.scene().slice, end}] {
        if (const NodeId node = nodeOf(call); node != kNoNode)
            editAround(
                kRoot, [node](TreeArranger& tree) { tree.showPath(node); }, [this, node] { framePath(node, node); });
    });
}

} // namespace capview
