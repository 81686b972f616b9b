#pragma once

#include "views/common/lettering.h"
#include "views/state/scene.h"
#include "views/tree/tree_camera.h"

#include <QPalette>

namespace capview {

/// Draws boxes at one size, with as much text as that size has room for.
class BoxPainter {
public:
    BoxPainter(QPainter& painter, const Scene& scene, const TreeCamera& camera, const QPalette& palette);

    void paint(NodeId node, const QRectF& box, bool isCollapsed);

private:
    enum class Detail { None, Name, Brief, Full };

    /// These two return the line that they leave for the name.
    QRectF paintFields(NodeId node, const QRectF& inside);
    QRectF paintBrief(NodeId node, const QRectF& inside);
    /// The count of boxes that a collapsed one hides, over its right edge. Returns where that starts.
    double paintBadge(NodeId node, QPointF edge);
    void paintFigures(const QRectF& line, const FigureLine& figures);

    QPainter& painter_;
    const Scene& scene_;
    const QPalette& palette_;
    Detail detail_;
    double frame_, radius_, padding_, overhang_;
    const Lettering *name_, *small_;
    QColor text_, quietText_;
};

} // namespace capview
