// What the mouse and the keys do in the tree.

#include "views/common/viewport.h"
#include "views/state/node_tooltip.h"
#include "views/tree/tree_view.h"

#include <QKeyEvent>
#include <QScopedValueRollback>

namespace capview {

void TreeView::mousePressEvent(QMouseEvent* event) {
    TreeCanvas::mousePressEvent(event);
    const QScopedValueRollback clicking(isClicking_, true);
    if (const NodeId node = nodeAt(event->position()); node != kNoNode && event->button() != Qt::MiddleButton)
        select(node);
}

void TreeView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (const NodeId node = nodeAt(event->position()); node != kNoNode && event->button() == Qt::LeftButton) {
        const QScopedValueRollback clicking(isClicking_, true);
        select(node);
        inTurn([this, call = Call{content().scene().slice, node}] {
            if (const NodeId now = nodeOf(call); content().layout().isVisible(now))
                toggle(now);
        });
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
    if (node == kNoNode || content().layout().isNamed(node))
        return node == kNoNode ? QString() : nodeTooltip(content().scene(), node);
    return content().layout().isVisible(node) ? "Calls that only pass their cost on. Click to see them."
                                              : "The smaller callees, with their sum. Click to see them.";
}

NodeId TreeView::boxAt(const Cursor& cursor) const {
    const NodeId node = nodeOf(*cursor);
    return node == kNoNode ? kRoot : content().layout().shownFor(node);
}

void TreeView::moveCursor(const Cursor& cursor, NodeId target) {
    const NodeId node = cursor->node != kNoNode && target != kNoNode ? target : boxAt(cursor);
    *cursor = {content().scene().slice, node};
    if (cursor == cursor_) {
        const QScopedValueRollback moving(isMovingCursor_, true);
        select(node, SectionState::Step::Browse);
    }
    reveal(node, cursor == cursor_);
}

void TreeView::keyPressEvent(QKeyEvent* event) {
    const auto act = [this](const auto& deed) { inTurn([this, deed, cursor = cursor_] { deed(boxAt(cursor)); }); };
    const auto go = [this, cursor = cursor_](NodeId target) { moveCursor(cursor, target); };
    switch (event->key()) {
    case Qt::Key_Left:
        return act([this, go](NodeId node) { go(content().tree().parent[node]); });
    case Qt::Key_Right:
        act([this](NodeId node) {
            if (content().layout().isCollapsed(node))
                toggle(node);
        });
        return act([this, go](NodeId node) {
            if (content().scene().isLump(node))
                return toggle(node);
            for (const NodeId child : content().scene().slice->order().children(node))
                if (content().layout().isVisible(child))
                    return go(child);
            go(node);
        });
    case Qt::Key_Up:
        return act([this, go](NodeId node) { go(neighbour(node, -1)); });
    case Qt::Key_Down:
        return act([this, go](NodeId node) { go(neighbour(node, 1)); });
    case Qt::Key_Home:
        return act([go](NodeId) { go(kRoot); });
    case Qt::Key_Space:
    case Qt::Key_Return:
    case Qt::Key_Enter:
        return act([this](NodeId node) { toggle(node); });
    case Qt::Key_Asterisk:
        return act([this](NodeId node) {
            editAround(node, [node](TreeArranger& tree) { tree.setSubtreeExpanded(node, true); });
        });
    default:
        if (!content().isEmpty())
            TreeCanvas::keyPressEvent(event);
    }
}

bool TreeView::viewportEvent(QEvent* event) {
    return answerTooltip(*event, *this, [this](QPoint point) { return tooltipOf(nodeAt(point)); }) ||
           TreeCanvas::viewportEvent(event);
}

} // namespace capview
