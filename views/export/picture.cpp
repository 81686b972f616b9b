#include "views/export/picture.h"

#include "model/io/quoting.h"
#include "model/text/units.h"
#include "views/common/legend.h"
#include "views/common/lettering.h"
#include "views/common/widgets.h"
#include "views/export/box_summary.h"
#include "views/flame/flame_painter.h"
#include "views/graph/graph_painter.h"
#include "views/state/flame_widths.h"
#include "views/tree/tree_painter.h"

#include <QBuffer>
#include <QPainter>
#include <QSvgGenerator>
#include <QXmlStreamWriter>

#include <cmath>

namespace capview {
namespace {

constexpr int kMargin = TreeCamera::kMargin, kLeastWidth = 900, kFlameWidth = 1600;
constexpr double kLongestSide = 16'000, kMostPixels = 40e6;

/// Pictures go into documents and bug reports, so they are on white whatever the theme.
QPalette paperPalette() {
    QPalette palette(Qt::white, Qt::white);
    palette.setColor(QPalette::Base, Qt::white);
    palette.setColor(QPalette::Text, 0x1d232c);
    palette.setColor(QPalette::PlaceholderText, 0x626b78);
    return palette;
}

/// Sized in pixels, since an SVG file counts points differently from a screen.
QFont pixelFont(QFont font) {
    font.setPixelSize(QFontInfo(font).pixelSize());
    return font;
}

std::string totalOf(const Scene& scene) {
    const Slice& slice = *scene.slice;
    std::string caption = slice.metric().name == slice.metric().unit ? "" : slice.metric().name + ": ";
    if (scene.comparison)
        caption += formatCostWithUnit(scene.comparison->before->total(), slice.metric()) + " → ";
    caption += formatCostWithUnit(slice.total(), slice.metric());
    if (slice.scope().isMerged())
        caption += ", summed over " + slice.profile().sectionKind;
    if (slice.hasSharesOfFocus())
        caption += " · shares are of the focus, " + formatCostWithUnit(slice.shareBase(), slice.metric());
    return caption;
}

std::string captionOf(const Scene& scene) {
    return totalOf(scene) + (scene.slice->isTreeEstimated() ? " · estimated from a call graph" : "");
}

using Boxes = std::vector<std::pair<NodeId, QRectF>>;

/// Qt's generator cannot give a shape a title, so unseen rectangles that have one lie over the boxes.
QByteArray tooltipsOf(const Scene& scene, const Boxes& boxes, int top) {
    QByteArray text;
    QXmlStreamWriter svg(&text);
    svg.writeStartElement("g");
    svg.writeAttribute("fill", "none");
    svg.writeAttribute("pointer-events", "all");
    for (const auto& [node, box] : boxes) {
        svg.writeStartElement("rect");
        for (const auto& [name, value] :
             {std::pair{"x", box.x()}, {"y", box.y() + top}, {"width", box.width()}, {"height", box.height()}})
            svg.writeAttribute(name, QString::number(value));
        svg.writeTextElement("title", QString::fromStdString(printable(scene.slice->nameOf(node)) + '\n' +
                                                             printable(boxSummary(scene, node))));
        svg.writeEndElement();
    }
    svg.writeEndElement();
    return text;
}

/// `boxes` get tooltips in SVG.
QByteArray framed(const Scene& scene, const QString& title, const std::string& caption, QSize body,
                  PictureFormat format, const std::function<void(QPainter&)>& paintBody, const Boxes& boxes = {}) {
    const QFont font = pixelFont(scene.font);
    const Lettering &plain = Lettering::of(font), &bold = Lettering::of(bolder(font));
    const int line = static_cast<int>(plain.height()) + 4, top = kMargin + line * 2;
    const QSize size(std::max(body.width(), kLeastWidth), body.height() + top);
    const auto paint = [&](QPaintDevice& device) {
        QPainter painter(&device);
        painter.fillRect(QRect({}, size), Qt::white);
        const std::vector<Swatch> legend = scene.scale->legend();
        const double legendWidth = std::min(Legend::widthOf(legend, font), size.width() / 2.0);
        Legend::paint(painter, QRectF(size.width() - kMargin - legendWidth, kMargin, legendWidth, line), legend, font);
        const QRectF heading(kMargin, kMargin, size.width() - 3 * kMargin - legendWidth, line);
        painter.setPen(paperPalette().text().color());
        bold.draw(painter, heading, Qt::AlignLeft, bold.elided(title.toStdString(), heading.width()));
        plain.draw(painter, heading.translated(0, line), Qt::AlignLeft, caption);
        painter.translate(0, top);
        paintBody(painter);
    };
    QBuffer file;
    file.open(QIODevice::WriteOnly);
    if (format == PictureFormat::Svg) {
        QSvgGenerator svg;
        svg.setOutputDevice(&file);
        svg.setResolution(96);
        svg.setSize(size);
        svg.setViewBox(QRect({}, size));
        svg.setTitle("CapView");
        svg.setDescription("A call profile");
        paint(svg);
        file.buffer().insert(file.data().lastIndexOf("</svg>"), tooltipsOf(scene, boxes, top));
    } else {
        QImage image(size, QImage::Format_RGB32);
        paint(image);
        image.save(&file, "PNG");
    }
    return file.data();
}

} // namespace

std::optional<PictureFormat> pictureFormatOf(const QString& path) {
    if (path.endsWith(".svg", Qt::CaseInsensitive))
        return PictureFormat::Svg;
    return path.endsWith(".png", Qt::CaseInsensitive) ? std::optional(PictureFormat::Png) : std::nullopt;
}

QByteArray treePicture(const TreeContent& content, const QString& title, PictureFormat format) {
    TreeCamera camera = TreeCamera::of(content.scene().font, content.scene().isClassic);
    const QSizeF cells = content.layout().size();
    const QSizeF full(cells.width() * camera.pitch().width(), cells.height() * camera.pitch().height());
    camera.scale = std::min({1.0, kLongestSide / full.width(), kLongestSide / full.height(),
                             std::sqrt(kMostPixels / full.width() / full.height())});
    camera.leastPitch =
        QSizeF(kLeastWidth / cells.width(), kLeastWidth / cells.height()).boundedTo(camera.fullPitch() * 0.3);
    const QSize body(static_cast<int>(cells.width() * camera.pitch().width()) + 2 * kMargin,
                     static_cast<int>(cells.height() * camera.pitch().height()) + 2 * kMargin);
    const std::optional<double> pruned = content.scene().pruneBelow;
    const std::string caption =
        captionOf(content.scene()) + (pruned ? " · boxes under " + formatBound(*pruned) + " % are left out" : "");
    const Boxes boxes = camera.showsText() ? boxesOf(content, camera, body) : Boxes();
    return framed(
        content.scene(), title, caption, body, format,
        [&](QPainter& painter) { paintTree(painter, content, camera, body, paperPalette()); }, boxes);
}

QByteArray graphPicture(const DrawnGraph& graph, const Scene& scene, const QString& title, PictureFormat format) {
    const QSizeF full = graph.layout.size;
    const double scale = std::min({1.0, kLongestSide / full.width(), kLongestSide / full.height(),
                                   std::sqrt(kMostPixels / full.width() / full.height())});
    const QSize body = (full * scale).toSize().grownBy({kMargin, kMargin, kMargin, kMargin});
    const std::string caption = totalOf(scene) + " · " + captionOf(graph.excerpt, *scene.slice);
    return framed(scene, title, caption, body, format, [&](QPainter& painter) {
        paintGraph(painter, graph, scene, QTransform::fromTranslate(kMargin, kMargin).scale(scale, scale),
                   QRect({}, body), paperPalette());
    });
}

QByteArray flamePicture(const Scene& scene, const QString& title, PictureFormat format) {
    Scene printed = scene;
    printed.font = pixelFont(scene.font);
    const int rowHeight = flameRowHeight(printed.font);
    const auto mostLevels = static_cast<std::uint32_t>(kLongestSide / rowHeight);
    const std::vector<Cost> widths = *flameWidths(scene.slice, scene.comparison.get());
    const std::vector<FlameBox> boxes =
        flameBoxes(scene.slice->order(), widths, {0, std::max<double>(1, widths[kRoot]), kFlameWidth, 0, mostLevels});
    const std::uint32_t deepest = boxes.empty() ? 0 : std::ranges::max(boxes, {}, &FlameBox::depth).depth;
    const std::string caption = captionOf(scene) + (deepest == mostLevels ? " · deeper calls are left out" : "");
    const QSize body(kFlameWidth + 2 * kMargin, static_cast<int>(deepest + 1) * rowHeight + 2 * kMargin);
    Boxes calls;
    for (const FlameBox& box : boxes)
        if (box.node != kNoNode)
            calls.emplace_back(
                box.node, QRectF(kMargin + box.left, kMargin + box.depth * rowHeight, box.right - box.left, rowHeight));
    Scene keyed = scene;
    keyed.scale = scene.moduleScale ? scene.moduleScale : scene.scale;
    return framed(
        keyed, title, caption, body, format,
        [&](QPainter& painter) {
            painter.translate(kMargin, kMargin);
            paintFlame(painter, printed, boxes, 0, paperPalette());
        },
        calls);
}

} // namespace capview
