#pragma once

#include "views/tree/tree_canvas.h"
#include "views/tree/tree_state.h"

#include <deque>

namespace capview {

/// The tree window: a section's boxes, with expanding and selecting by mouse and keyboard.
/// While a large tree is being arranged, the last picture stays, and commands wait their turn.
class TreeView : public TreeCanvas {
    Q_OBJECT
public:
    explicit TreeView(SectionState& state, QWidget* parent = nullptr);

    bool isBusy() const { return tree_.isBusy(); }

    /// The Zoom switch: small boxes of colour alone, or full ones.
    bool showsSmallBoxes() const { return !camera().showsText(); }
    void setSmallBoxes(bool small);
    void zoomBy(double factor) override;

    void expandAll();
    void collapseAll();
    /// From the selected box, or from the program.
    void expandHotPath();
    /// Expands and marks the way to a node of the state's snapshot, and shows as much of it as fits.
    void showPathTo(NodeId end);

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    struct Memory {
        std::weak_ptr<const Slice> slice;
        TreeCamera camera;
    };
    /// A node with its tree, since the picture can be of an earlier tree than the state.
    struct Call {
        SharedSlice slice;
        NodeId node = kNoNode;

        /// `kNoNode` if that tree does not have it.
        NodeId in(const Slice& other) const;
    };
    /// What keys act on. A new selection makes a new one, so that keys which still wait keep theirs.
    using Cursor = std::shared_ptr<Call>;
    using Deed = std::function<void()>;
    /// What to do with the picture of the edit under way.
    struct Sequel {
        NodeId kept = kNoNode;
        Deed then;
    };

    void showArrangement(TreeState::Cause cause);
    void showTree(bool staysPut);
    void showSelection();
    void outlineSelection();
    void frameOpeningPaths();
    Call selected() const;
    /// Both take or give a node of the picture.
    void select(NodeId node, SectionState::Step step = SectionState::Step::Jump);
    NodeId nodeOf(const Call& call) const { return call.in(*content().scene().slice); }

    /// Does it now or, if the tree is busy, after all that waits. A deed may make one edit.
    void inTurn(Deed deed);
    void takeTurns();
    /// The box that should not move: the selected one if it is in view, else one near the top left.
    NodeId anchor() const;
    /// Edits the tree so that `kept`, or for `kNoNode` the anchor, stays where it is.
    void editAround(NodeId kept, TreeState::Edit edit, Deed then = {});
    void reveal(NodeId node, bool scrolls);
    void toggle(NodeId node);
    NodeId boxAt(const Cursor& cursor) const;
    void moveCursor(const Cursor& cursor, NodeId target);
    NodeId neighbour(NodeId node, int step) const;
    QString tooltipOf(NodeId node) const;

    SectionState& state_;
    TreeState& tree_;
    std::deque<Deed> deeds_;
    Sequel sequel_;
    Cursor cursor_ = std::make_shared<Call>();
    /// Nothing has moved since the opening paths were framed, so a new size may frame them again.
    bool isFramed_ = false;
    bool isClicking_ = false, isMovingCursor_ = false, isTakingTurns_ = false;
};

} // namespace capview
