#include "views/tree/box_painter.h"

#include "model/analysis/colour_ranges.h"
#include "model/text/units.h"

#include <QCache>
#include <QPaintEngine>
#include <QPainter>

#include <cmath>

namespace capview {
namespace {

const Lettering* letteringOf(QFont font, QFont::Weight weight, bool isItalic = false) {
    font.setWeight(std::max(font.weight(), weight));
    font.setItalic(font.italic() != isItalic);
    return &Lettering::of(font);
}

void drawRounded(QPainter& painter, const QRectF& box, double radius, double frame, QColor frameColour, QColor fill) {
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(frameColour, frame));
    painter.setBrush(fill);
    painter.drawRoundedRect(box.adjusted(frame / 2, frame / 2, -frame / 2, -frame / 2), radius, radius);
    painter.setRenderHint(QPainter::Antialiasing, false);
}

/// Smooth corners are slow to draw and boxes have few sizes, so on a screen each size and pair of colours is drawn
/// once.
void stampRounded(QPainter& painter, const QRectF& box, double radius, double frame, QColor frameColour, QColor fill) {
    if (painter.paintEngine()->type() != QPaintEngine::Raster) {
        drawRounded(painter, box, radius, frame, frameColour, fill);
        return;
    }
    const double ratio = painter.device()->devicePixelRatioF();
    const QString key =
        QString::asprintf("box %g %g %g %x %x", box.width(), box.height(), ratio, frameColour.rgb(), fill.rgb());
    // Qt's own cache of pixmaps serves only the GUI thread, and pictures are exported on others.
    constexpr qsizetype kMostBytes = 10 << 20;
    thread_local QCache<QString, QImage> stamps(kMostBytes);
    if (const QImage* known = stamps.object(key))
        return painter.drawImage(box.topLeft(), *known);
    QImage stamp((box.size() * ratio).toSize(), QImage::Format_ARGB32_Premultiplied);
    stamp.setDevicePixelRatio(ratio);
    stamp.fill(Qt::transparent);
    {
        QPainter stampPainter(&stamp);
        drawRounded(stampPainter, {{}, box.size()}, radius, frame, frameColour, fill);
    }
    painter.drawImage(box.topLeft(), stamp);
    stamps.insert(key, new QImage(stamp), stamp.sizeInBytes());
}

} // namespace

BoxPainter::BoxPainter(QPainter& painter, const TreeContent& content, const TreeCamera& camera, const QPalette& palette)
    : painter_(painter), content_(content), scene_(content.scene()), camera_(camera), palette_(palette) {
    constexpr double kLeastText = 0.77;
    const double height = camera.boxSize().height(), em = camera.em;
    if (!camera.showsText())
        detail_ = Detail::None;
    else if (camera.scale >= TreeCamera::kLeastFullScale)
        detail_ = Detail::Full;
    else
        detail_ = height >= em * 2.2 ? Detail::Brief : Detail::Name;
    frame_ = std::clamp(std::round(height / 22), 1.0, 6.0);
    if (height >= 8)
        frame_ = std::max(frame_, 2.0);
    radius_ = height / (scene_.isClassic ? 16 : 10);
    overhang_ = std::max(1.0, std::floor(camera.gap().width() * 0.3));
    padding_ = frame_ + std::max(1.0, em * camera.scale * 0.35);
    const bool hasNineFields = scene_.isClassic && detail_ == Detail::Full;
    const double size = !scene_.isClassic || hasNineFields ? std::max(camera.scale, kLeastText)
                                                           : std::clamp(camera.scale * 1.7, kLeastText, 0.93);
    const QFont::Weight weight = hasNineFields ? QFont::DemiBold : QFont::Normal;
    name_ = letteringOf(camera.sized(scene_.font, size), weight);
    inlinedName_ = letteringOf(camera.sized(scene_.font, size), weight, true);
    small_ = letteringOf(camera.sized(scene_.font, std::max(size * (scene_.isClassic ? 0.86 : 0.92), kLeastText)),
                         QFont::Normal);
}

void BoxPainter::paint(NodeId node, const QRectF& box) {
    const BoxSharing& sharing = content_.layout().sharing();
    if (sharing.roleOf(node) == BoxSharing::Role::ForCold)
        return paintCold(node, box);
    const BoxSharing::Run* run = sharing.runOf(node);
    const Swatch& swatch = scene_.scale->swatch(scene_.fillTone(node));
    const QColor frame = scene_.scale->swatch(scene_.frameTone(node)).colour;
    const auto isDimmed = [this](NodeId call) { return scene_.isDimmed(call); };
    if (isDimmed(node) && (!run || std::ranges::all_of(run->calls, isDimmed))) {
        text_ = palette_.placeholderText().color();
        paintBackground(box, dimmed(frame, palette_), dimmed(swatch.colour, palette_));
    } else {
        text_ = swatch.text;
        paintBackground(box, frame, swatch.colour);
    }
    if (detail_ <= Detail::Name && content_.layout().isCollapsed(node)) {
        const double y = std::floor(box.bottom() - camera_.boxSize().height() / 2);
        painter_.fillRect(QRectF(box.right(), y, overhang_, 1), palette_.text());
    }
    if (detail_ == Detail::None)
        return;
    QRectF line = (run ? paintRun(*run, box) : box).adjusted(padding_, frame_, -padding_, -frame_);
    if (detail_ != Detail::Name)
        line = scene_.isClassic && detail_ == Detail::Full ? paintFields(node, line) : paintBrief(node, line);
    paintName(node, line);
}

void BoxPainter::paintBackground(const QRectF& box, QColor frame, QColor fill) {
    fill_ = fill;
    if (detail_ != Detail::None)
        quietText_ = mixed(text_, fill, scene_.isClassic ? 0.2 : 0.14);
    if (detail_ > Detail::Name)
        return stampRounded(painter_, box, radius_, frame_, frame, fill);
    painter_.fillRect(box, frame);
    if (fill != frame)
        painter_.fillRect(box.adjusted(frame_, frame_, -frame_, -frame_), fill);
}

void BoxPainter::paintCold(NodeId first, const QRectF& box) {
    const QColor grey = mixed(palette_.base().color(), palette_.text().color(), 0.09);
    text_ = palette_.text().color();
    paintBackground(box, grey, grey);
    if (box.height() < small_->height())
        return;
    const BoxSharing::Cold& cold = content_.layout().sharing().cold().at(first);
    const QRectF line = box.adjusted(padding_, 0, -padding_, 0);
    const std::string text = formatCount(cold.count) + " more under " + formatBound(content_.coldBelow()) + " %";
    const std::string sum = scene_.comparison ? formatChange(cold.total - cold.totalBefore, scene_.slice->metric())
                                              : formatShare(scene_.slice->share(cold.total));
    painter_.setPen(mixed(text_, grey, 0.2));
    small_->draw(painter_, line, Qt::AlignLeft, small_->elided(text, line.width()));
    if (small_->width(text) + small_->width(sum) + padding_ <= line.width())
        small_->draw(painter_, line, Qt::AlignRight, sum);
}

QRectF BoxPainter::paintRun(const BoxSharing::Run& run, const QRectF& box) {
    const std::size_t lines = run.lineCount();
    for (std::size_t index = 0; index + 1 < lines && detail_ > Detail::Name; ++index) {
        QRectF line = camera_.partOf(box, index, lines).adjusted(padding_, 0, -padding_, 0);
        line.setTop(line.bottom() - camera_.lineHeight());
        painter_.setPen(quietText_);
        if (index == 1 && run.leftOut() > 0) {
            small_->draw(painter_, line, Qt::AlignLeft,
                         "… " + formatCount(static_cast<Count>(run.leftOut())) + " more calls");
            continue;
        }
        const std::string share = scene_.textOf(run.callOn(index)).share;
        small_->draw(painter_, line, Qt::AlignRight, share);
        paintName(run.callOn(index), line.adjusted(0, 0, -small_->width(share) - padding_, 0));
    }
    return box.adjusted(0, box.height() - std::round(camera_.boxSize().height()), 0, 0);
}

void BoxPainter::paintName(NodeId node, const QRectF& line) {
    const Lettering& lettering = scene_.isInlined(node) ? *inlinedName_ : *name_;
    const std::string mark = scene_.isIncomplete(node) ? "* " : "";
    // In a run that a search has found, the other calls are the dim ones.
    painter_.setPen(scene_.isDimmed(node) && text_ != palette_.placeholderText().color() ? mixed(text_, fill_, 0.5)
                                                                                         : text_);
    const double room = line.width() - lettering.width(mark);
    lettering.draw(painter_, line, Qt::AlignLeft,
                   mark + content_.names().fitted(node, lettering, room, !scene_.isClassic));
}

QRectF BoxPainter::paintBrief(NodeId node, const QRectF& inside) {
    // Some fonts' lines are so tight that an underscore would touch the figures.
    const double height = scene_.isClassic
                              ? std::max(small_->height(), std::min(inside.height() / 2, name_->height() * 1.15))
                              : camera_.lineHeight();
    const QRectF whole(inside.left(), inside.center().y(), inside.width(), height);
    const BoxText text = scene_.textOf(node);
    const Share self = scene_.comparison ? Share() : BoxFields(*scene_.slice, node).selfOfProgram();
    const bool showsSelf = self >= content_.coldBelow() && !content_.tree().isLeaf(node) && !scene_.isClassic;
    const bool hasRoom = small_->width(text.share) + small_->height() * 3.5 < whole.width();
    const QRectF line = hasRoom ? paintBadge(node, whole) : whole;
    painter_.setPen(quietText_);
    small_->drawFigures(painter_, line,
                        std::array<std::string, 5>{text.share, showsSelf ? "self " + formatShare(self) : "", text.cost,
                                                   text.calls, scene_.isInlined(node) ? "inlined" : ""});
    return whole.translated(0, -height);
}

QRectF BoxPainter::paintFields(NodeId node, const QRectF& inside) {
    const BoxText text = scene_.textOf(node);
    const double unit = inside.height() / 4.3;
    const QRectF top(inside.left(), inside.top() + unit * 0.05, inside.width(), unit);
    const QRectF rest = paintBadge(node, top);
    painter_.setPen(quietText_);
    small_->draw(painter_, rest, Qt::AlignRight, text.calls);
    small_->draw(painter_, rest, Qt::AlignLeft,
                 small_->elided(text.module, rest.width() - small_->width(text.calls) - 6));
    paintFigures(top.translated(0, unit * 2.2), text.upper);
    paintFigures(top.translated(0, unit * 3.2), text.lower);
    return top.translated(0, unit * 1.05);
}

void BoxPainter::paintFigures(const QRectF& line, const FigureLine& figures) {
    // Each figure ends at its tab stop, unless the one to its right is long. The label gives way first.
    constexpr double kTabStops[] = {0.42, 0.70, 1};
    const double gap = small_->height() / 4;
    painter_.setPen(text_);
    double right = line.right();
    for (std::size_t index = figures.values.size(); index-- > 0;) {
        if (figures.values[index].empty())
            continue;
        right = std::min(right, line.left() + line.width() * kTabStops[index]);
        const double width = small_->width(figures.values[index]);
        if (right - width < line.left() - padding_)
            return;
        small_->draw(painter_, {right - width, line.top(), width, line.height()}, Qt::AlignLeft, figures.values[index]);
        right -= width + gap;
    }
    painter_.setPen(quietText_);
    if (line.left() + small_->width(figures.label) <= right + gap / 2)
        small_->draw(painter_, line, Qt::AlignLeft, figures.label);
}

QRectF BoxPainter::paintBadge(NodeId node, const QRectF& line) {
    if (!content_.layout().isCollapsed(node))
        return line;
    const Count hidden = content_.tree().end[node] - node - 1;
    const std::string count = "+" + (hidden < 1000 ? formatCount(hidden) : formatCount(hidden / 1000) + "k");
    const double height = std::floor(std::min(small_->height() - 1, line.height()));
    const double width = std::ceil(small_->width(count) + height / 2);
    const QRectF badge(std::round(line.right() + padding_ / 2 - width), std::round(line.center().y() - height / 2),
                       width, height);
    const QColor colour = mixed(fill_, text_, 0.14);
    stampRounded(painter_, badge, height / 2.5, 1, colour, colour);
    painter_.setPen(text_);
    small_->draw(painter_, badge, Qt::AlignHCenter, count);
    return line.adjusted(0, 0, badge.left() - line.right() - 3, 0);
}

} // namespace capview
