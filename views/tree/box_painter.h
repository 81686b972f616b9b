#pragma once

#include "views/common/lettering.h"
#include "views/tree/tree_camera.h"
#include "views/tree/tree_content.h"

#include <QPalette>

namespace capview {

/// Draws boxes at one size, with as much text as that size has room for.
class BoxPainter {
public:
    BoxPainter(QPainter& painter, const TreeContent& content, const TreeCamera& camera, const QPalette& palette);

    void paint(NodeId node, const QRectF& box);

private:
    enum class Detail { None, Name, Brief, Full };

    void paintBackground(const QRectF& box, QColor frame, QColor fill);
    void paintCold(NodeId first, const QRectF& box);
    /// The calls before a run's last. Returns the part of the box that is left for that one.
    QRectF paintRun(const BoxSharing::Run& run, const QRectF& box);
    /// These two return the line that they leave for the name.
    QRectF paintFields(NodeId node, const QRectF& inside);
    QRectF paintBrief(NodeId node, const QRectF& inside);
    void paintName(NodeId node, const QRectF& line);
    /// The count of boxes that a collapsed one hides, at the end of a line. Returns the rest of the line.
    QRectF paintBadge(NodeId node, const QRectF& line);
    void paintFigures(const QRectF& line, const FigureLine& figures);

    QPainter& painter_;
    const TreeContent& content_;
    const Scene& scene_;
    const TreeCamera& camera_;
    const QPalette& palette_;
    Detail detail_;
    double frame_, radius_, padding_, overhang_;
    const Lettering *name_, *inlinedName_, *small_;
    QColor fill_, text_, quietText_;
};

} // namespace capview
