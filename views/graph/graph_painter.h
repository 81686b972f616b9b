#pragma once

#include "views/graph/dot.h"
#include "views/state/scene.h"

#include <QTransform>

class QPainter;

namespace capview {

/// `toDevice` scales and moves the layout. Only what lies in `visible` is drawn.
void paintGraph(QPainter& painter, const DrawnGraph& graph, const Scene& scene, const QTransform& toDevice,
                const QRectF& visible, const QPalette& palette);

/// The excerpt's caption, and how far its figures can be trusted.
std::string captionOf(const GraphExcerpt& excerpt, const Slice& slice);

} // namespace capview
