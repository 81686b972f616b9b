#include "views/tree/tree_view.h"

#include "model/analysis/hot_paths.h"
#include "views/common/viewport.h"
#include "views/state/node_tooltip.h"
#include "views/state/opening_node.h"

#include <QKeyEvent>
#include <QScopedValueRollback>

namespace capview {

TreeView::TreeView(SectionState& state, QWidget* parent) : TreeCanvas(parent), state_(state) {
    setAccessibleName("Call tree");
    setFocusPolicy(Qt::StrongFocus);
    connect(this, &TreeView::cameraMoved, this, [this] { isFramed_ = false; });
    connect(&state, &SectionState::snapshotChanged, this, &TreeView::showTree);
    connect(&state, &SectionState::lookChanged, this, &TreeView::showLook);
    connect(&state, &SectionState::searchChanged, this, &TreeView::showLook);
    connect(&state, &SectionState::selectionChanged, this, &TreeView::showSelection);
    connect(&state, &SectionState::aboutToHide, this, [this] {
        state_.memory<Memory>() = {isFramed_ ? nullptr : content().scene().slice, camera(), content().markedEnd()};
    });
    if (state.snapshot())
        showTree();
}

void TreeView::showTree() {
    const Snapshot& snapshot = *state_.snapshot();
    // The content still has the tree before, and the selection in it.
    const bool staysPut = !content().isEmpty() && !snapshot.isNewSubject;
    const NodeId anchored = staysPut ? anchor() : kRoot;
    const QPointF corner = boxOf(anchored).topLeft();
    const NodeId kept =
        staysPut ? nodeAtPath(*snapshot.slice, callPathOf(*content().scene().slice, anchored)) : kNoNode;

    editContent().setTree(state_.scene(), state_.expanded());
    if (!snapshot.openingEnds.empty())
        editContent().markPath(snapshot.openingEnds.front());
    contentChanged();
    if (kept == kNoNode)
        frameOpeningPaths();
    else
        pin(kept, corner);
}

void TreeView::showEvent(QShowEvent* event) {
    TreeCanvas::showEvent(event);
    const Memory memory = std::exchange(state_.memory<Memory>(), {});
    if (!content().isEmpty() && memory.slice.lock() == content().scene().slice) {
        editContent().markPath(memory.markedEnd);
        restore(memory.camera);
    }
}

void TreeView::frameOpeningPaths() {
    const std::vector<NodeId>& ends = state_.snapshot()->openingEnds;
    framePath(openingNode(*state_.snapshot()), ends.empty() ? kRoot : ends.back());
    isFramed_ = true;
}

void TreeView::resizeEvent(QResizeEvent* event) {
    if (isFramed_)
        frameOpeningPaths();
    else
        TreeCanvas::resizeEvent(event);
}

void TreeView::showLook() {
    if (content().isEmpty())
        return;
    const bool isFramedAnew = isFramed_ && content().scene().isClassic != state_.look().isClassic;
    editAround(anchor(), [this](TreeContent& content) { content.setLook(state_.scene()); });
    if (isFramedAnew)
        frameOpeningPaths();
}

void TreeView::showSelection() {
    isFramed_ = false;
    editContent().setLook(state_.scene());
    viewport()->update();
    const NodeId node = state_.selection().node;
    if (node == kNoNode)
        return;
    setAccessibleDescription(spokenNode(content().scene(), node));
    if (!content().isNamed(node))
        editAround(content().shownFor(node), [node](TreeContent& content) { content.reveal(node); });
    if (!isClicking_)
        scrollTo(node);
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
            return content().shownFor(boxes.front().node);
    return kRoot;
}

void TreeView::editAround(NodeId kept, const std::function<void(TreeContent&)>& edit) {
    const QPointF corner = boxOf(kept).topLeft();
    edit(editContent());
    contentChanged();
    if (content().layout().isVisible(kept))
        pin(kept, corner);
    else
        scrollTo(kept);
}

void TreeView::toggle(NodeId node) {
    if (const BoxSharing::Run* run = content().layout().sharing().runOf(node);
        run && (node != run->calls.back() || content().tree().isLeaf(node))) {
        editAround(run->calls.front(), [node](TreeContent& content) { content.openRun(node); });
        return;
    }
    if (content().scene().isLump(node))
        state_.selectNode(node = content().tree().parent[node]);
    else
        editAround(node, [node](TreeContent& content) { content.setExpanded(node, content.isCollapsed(node)); });
    if (!content().isCollapsed(node))
        state_.openSmallerCalls(node);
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
    if (content().isEmpty())
        return;
    editAround(anchor(), [](TreeContent& content) { content.setSubtreeExpanded(kRoot, true); });
}

void TreeView::collapseAll() {
    if (content().isEmpty())
        return;
    editContent().setSubtreeExpanded(kRoot, false);
    const BoxSharing::Run* run = content().layout().sharing().runOf(kRoot);
    editContent().setExpanded(run ? run->calls.back() : kRoot, true);
    contentChanged();
    pin(kRoot, {TreeCamera::kMargin, TreeCamera::kMargin});
}

void TreeView::expandHotPath() {
    const NodeId start = state_.selection().node == kNoNode ? kRoot : state_.selection().node;
    if (content().isEmpty())
        return;
    const NodeId end = criticalPath(*content().scene().slice, start).back();
    editAround(content().shownFor(start), [end](TreeContent& content) {
        content.reveal(end);
        content.markPath(end);
    });
    scrollTo(end);
}

void TreeView::showPathTo(NodeId end) {
    editContent().reveal(end);
    editContent().markPath(end);
    contentChanged();
    framePath(end, end);
}

void TreeView::mousePressEvent(QMouseEvent* event) {
    TreeCanvas::mousePressEvent(event);
    const QScopedValueRollback clicking(isClicking_, true);
    if (const NodeId node = nodeAt(event->position()); node != kNoNode && event->button() != Qt::MiddleButton)
        state_.selectNode(node);
}

void TreeView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (const NodeId node = nodeAt(event->position()); node != kNoNode && event->button() == Qt::LeftButton) {
        const QScopedValueRollback clicking(isClicking_, true);
        state_.selectNode(node);
        toggle(node);
    }
}

NodeId TreeView::neighbour(NodeId node, int step) const {
    const TreeLayout& layout = content().layout();
    if (const BoxSharing::Run* run = layout.sharing().runOf(node);
        run && node != (step < 0 ? run->calls.front() : run->calls.back())) {
        const std::size_t line = run->lineOf(node) + step;
        return run->callOn(line == 1 && run->leftOut() > 0 ? line + step : line);
    }
    const std::uint32_t column = layout.columnOf(node);
    const auto boxes = layout.column(column);
    const auto index = std::ssize(boxes) - std::ssize(layout.columnFrom(column, layout.rowOf(node))) + step;
    if (index < 0 || index >= std::ssize(boxes))
        return node;
    const BoxSharing::Run* run = layout.sharing().runOf(boxes[index].node);
    return run && step > 0 ? run->calls.front() : boxes[index].node;
}

QString TreeView::tooltipOf(NodeId node) const {
    if (node == kNoNode || content().isNamed(node))
        return node == kNoNode ? QString() : nodeTooltip(content().scene(), node);
    return content().layout().isVisible(node) ? "Calls that only pass their cost on. Click to see them."
                                              : "The smaller callees, with their sum. Click to see them.";
}

void TreeView::keyPressEvent(QKeyEvent* event) {
    if (content().isEmpty())
        return;
    const bool hasSelection = state_.selection().node != kNoNode;
    const NodeId node = hasSelection ? content().shownFor(state_.selection().node) : kRoot;
    const auto go = [&](NodeId target) {
        state_.selectNode(hasSelection && target != kNoNode ? target : node, SectionState::Step::Browse);
    };
    switch (event->key()) {
    case Qt::Key_Left:
        return go(content().tree().parent[node]);
    case Qt::Key_Right:
        if (content().scene().isLump(node))
            return toggle(node);
        if (content().isCollapsed(node))
            toggle(node);
        for (const NodeId child : content().scene().slice->order().children(node))
            if (content().layout().isVisible(child))
                return go(child);
        return go(node);
    case Qt::Key_Up:
        return go(neighbour(node, -1));
    case Qt::Key_Down:
        return go(neighbour(node, 1));
    case Qt::Key_Home:
        return go(kRoot);
    case Qt::Key_Space:
    case Qt::Key_Return:
    case Qt::Key_Enter:
        return toggle(node);
    case Qt::Key_Asterisk:
        return editAround(node, [node](TreeContent& content) { content.setSubtreeExpanded(node, true); });
    default:
        TreeCanvas::keyPressEvent(event);
    }
}

bool TreeView::viewportEvent(QEvent* event) {
    return answerTooltip(*event, *this, [this](QPoint point) { return tooltipOf(nodeAt(point)); }) ||
           TreeCanvas::viewportEvent(event);
}

} // namespace capview
