#pragma once

#include "model/analysis/graph_excerpt.h"

#include <QPainterPath>

/// What Graphviz is given, and what it answers.
namespace capview {

class ColourScale;

/// In pixels at full size, for a font of `kEm` pixels.
struct GraphLayout {
    static constexpr double kEm = 13, kMargin = 14;
    static constexpr QSizeF kBox{196, 42};

    struct Arc {
        QPainterPath path; ///< From the caller, to where the arrow's head starts.
        QPointF label;
    };

    QSizeF size;
    std::vector<QRectF> boxes;
    std::vector<Arc> arcs;
};

struct DrawnGraph {
    GraphExcerpt excerpt;
    GraphLayout layout;
};

/// Runs `dot`, which is told sizes and no names. Throws an `Error` that says what to install if it is missing.
DrawnGraph laidOut(GraphExcerpt excerpt, const Metric& metric, Progress& progress);

/// A file for Graphviz, with names, figures and colours.
std::string dotText(const GraphExcerpt& excerpt, const Slice& slice, const ColourScale& scale);

/// In pixels at full size.
double thicknessOf(const GraphExcerpt::Arc& arc, const GraphExcerpt& excerpt);

} // namespace capview
