#pragma once

#include "views/state/section_state.h"
#include "views/tree/tree_canvas.h"

namespace capview {

/// The tree window: a section's boxes, with expanding and selecting by mouse and keyboard.
class TreeView : public TreeCanvas {
    Q_OBJECT
public:
    explicit TreeView(SectionState& state, QWidget* parent = nullptr);

    /// The Zoom switch: small boxes of colour alone, or full ones.
    bool showsSmallBoxes() const { return !camera().showsText(); }
    void setSmallBoxes(bool small);
    void zoomBy(double factor) override;

    void expandAll();
    void collapseAll();
    /// From the selected box, or from the program.
    void expandHotPath();
    /// Expands and marks the way to a box, and shows as much of it as fits.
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
        NodeId markedEnd = kRoot;
    };

    void showTree();
    void showLook();
    void showSelection();
    void frameOpeningPaths();

    /// The box that should not move: the selected one if it is in view, else one near the top left.
    NodeId anchor() const;
    /// Edits the content so that `kept` stays where it is.
    void editAround(NodeId kept, const std::function<void(TreeContent&)>& edit);
    void toggle(NodeId node);
    NodeId neighbour(NodeId node, int step) const;
    QString tooltipOf(NodeId node) const;

    SectionState& state_;
    /// Nothing has moved since the opening paths were framed, so a new size may frame them again.
    bool isFramed_ = false;
    bool isClicking_ = false;
};

} // namespace capview
