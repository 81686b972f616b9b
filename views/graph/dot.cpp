#include "views/graph/dot.h"

#include "model/io/line_reader.h"
#include "model/io/quoting.h"
#include "model/io/tool.h"
#include "model/text/names.h"
#include "model/text/units.h"
#include "views/common/text.h"
#include "views/graph/graph_painter.h"

#include <QStandardPaths>
#include <QTextStream>

namespace capview {
namespace {

using Arc = GraphExcerpt::Arc;

constexpr double kPixelsPerInch = 72;

/// One quoted string of several lines.
QString quoted(const std::vector<std::string>& lines) {
    QStringList safe;
    for (const std::string& line : lines)
        safe += toQString(printable(line)).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    return '"' + safe.join("\\n") + '"';
}

QString arcsText(const GraphExcerpt& excerpt, const Metric& metric) {
    QString text;
    for (const Arc& arc : excerpt.arcs)
        QTextStream(&text) << "  n" << arc.caller << " -> n" << arc.callee << " [label=" << quoted(labelOf(arc, metric))
                           << ", penwidth=" << QString::number(thicknessOf(arc, excerpt), 'f', 1)
                           << ", weight=" << 1 + qRound(excerpt.weightOf(arc) * 20)
                           << (arc.isInCycle ? ", style=dashed" : "") << "];\n";
    return text;
}

QString shapesText(const GraphExcerpt& excerpt, const Metric& metric) {
    const QSizeF box = GraphLayout::kBox / kPixelsPerInch;
    QString text;
    // The limits keep a tangled graph from taking seconds.
    QTextStream(&text) << "digraph {\n  rankdir=LR; nodesep=0.16; ranksep=0.1; nslimit=4; mclimit=0.5;\n"
                       << "  node [shape=box, fixedsize=true, label=\"\", width=" << box.width()
                       << ", height=" << box.height() << "];\n  edge [fontsize=16, arrowsize=0.8];\n";
    for (std::size_t index = 0; index < excerpt.boxes.size(); ++index)
        QTextStream(&text) << "  n" << index << ";\n";
    return text + arcsText(excerpt, metric) + "}\n";
}

/// One line of Graphviz's "plain" format, in which y runs upwards.
void readLine(const QList<QByteArray>& words, const GraphExcerpt& excerpt, GraphLayout& layout) {
    const auto sizeAt = [&](qsizetype at) {
        return QSizeF(words.value(at).toDouble(), words.value(at + 1).toDouble()) * kPixelsPerInch;
    };
    const auto pointAt = [&](qsizetype at) {
        return QPointF(sizeAt(at).width(), layout.size.height() - sizeAt(at).height());
    };
    const auto boxAt = [&](qsizetype at) { return words.value(at).mid(1).toULongLong(); };
    if (words.front() == "graph") {
        layout.size = sizeAt(2);
    } else if (words.front() == "node" && boxAt(1) < layout.boxes.size()) {
        QRectF& box = layout.boxes[boxAt(1)] = QRectF({}, sizeAt(4));
        box.moveCenter(pointAt(2));
    } else if (words.front() == "edge") {
        const auto arc = std::ranges::find_if(
            excerpt.arcs, [&](const Arc& one) { return one.caller == boxAt(1) && one.callee == boxAt(2); });
        if (arc == excerpt.arcs.end())
            return;
        GraphLayout::Arc& drawn = layout.arcs[arc - excerpt.arcs.begin()];
        drawn.path.moveTo(pointAt(4));
        for (qsizetype at = 6; at < std::min<qsizetype>(4 + 2 * words.value(3).toInt(), words.size()); at += 6)
            drawn.path.cubicTo(pointAt(at), pointAt(at + 2), pointAt(at + 4));
        // A style and a colour follow the label's place.
        drawn.label = pointAt(words.size() - 4);
    }
}

} // namespace

double thicknessOf(const Arc& arc, const GraphExcerpt& excerpt) {
    return 1.2 + 7 * excerpt.weightOf(arc);
}

DrawnGraph laidOut(GraphExcerpt excerpt, const Metric& metric, Progress& progress) {
    if (QStandardPaths::findExecutable("dot").isEmpty())
        throw Error("the graph is laid out by the program dot. Install the package graphviz, which has it");
    QTemporaryFile file;
    if (!file.open() || file.write(shapesText(excerpt, metric).toUtf8()) < 0 || !file.flush())
        throw Error("the graph cannot be written for dot: " + file.errorString());
    GraphLayout layout{
        {}, std::vector<QRectF>(excerpt.boxes.size()), std::vector<GraphLayout::Arc>(excerpt.arcs.size())};
    Notices warnings;
    Input answer = runTool("dot", {"-Tplain", fileArgument(file.fileName())}, progress, warnings);
    LineReader lines(answer);
    for (std::string_view line; lines.next(line);)
        readLine(QByteArrayView(line).toByteArray().split(' '), excerpt, layout);
    if (std::ranges::any_of(layout.boxes, &QRectF::isEmpty))
        throw Error("dot did not lay out the whole graph");
    return {std::move(excerpt), std::move(layout)};
}

std::string dotText(const GraphExcerpt& excerpt, const Slice& slice, const ColourScale& scale) {
    const auto figure = [&](const char* label, Cost cost) {
        return label + formatCost(cost, slice.metric()) + " (" + formatShare(slice.share(cost)) + ")";
    };
    QString text = "digraph calls {\n  rankdir=LR; labelloc=t; fontname=sans;\n  label=" +
                   quoted({slice.scope().name, slice.metric().name + ". " + captionOf(excerpt, slice)}) +
                   ";\n  node [shape=box, style=\"rounded,filled\", fontname=sans];\n  edge [fontname=sans];\n";
    for (std::size_t index = 0; const FunctionCost& box : excerpt.boxes) {
        const Swatch& swatch = scale.swatch(slice.share(box.shownTotal()));
        QTextStream(&text) << "  n" << index++ << " [label="
                           << quoted({briefName(slice.nameOfFunction(box.function)), figure("self ", box.shownSelf()),
                                      figure("total ", box.shownTotal())})
                           << ", fillcolor=\"" << swatch.colour.name() << "\", fontcolor=\"" << swatch.text.name()
                           << "\"];\n";
    }
    return (text + arcsText(excerpt, slice.metric()) + "}\n").toStdString();
}

} // namespace capview
