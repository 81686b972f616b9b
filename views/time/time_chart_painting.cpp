#include "model/text/units.h"
#include "views/common/fold_mark.h"
#include "views/common/lettering.h"
#include "views/common/text.h"
#include "views/common/viewport.h"
#include "views/time/time_chart.h"

namespace capview {
namespace {

std::string lengthText(const Span& span) {
    return formatCost(span.end - span.start, {.unit = "ns"});
}

} // namespace

void TimeChart::paintEvent(QPaintEvent* /*event*/) {
    if (!snapshot_)
        return;
    QPainter painter(viewport());
    if (threads_.empty())
        return paintEmptyText(painter, *this, "This section has no times. Choose another thread.");
    for (auto thread = threadFrom(rulerHeight()); thread != threads_.end() && topOf(*thread) < viewport()->height();
         ++thread)
        paintThread(painter, *thread);
    if (const Thread* thread = chosen_ ? threadOf(chosen_->section) : nullptr;
        thread && thread->track.section().tree.function[chosen_->span.node] == selected_) {
        painter.setClipRect(gutter() - 1, 0, viewport()->width(), viewport()->height());
        painter.setPen(QPen(palette().text(), 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
        painter.drawRect(boxOf(*chosen_));
        painter.setClipping(false);
    }
    paintRuler(painter);
    if (followed_)
        paintVeil(painter, {onClock(*followed_)}, viewport()->height());
}

void TimeChart::paintThread(QPainter& painter, const Thread& thread) const {
    const Lettering& lettering = smallLettering();
    const int top = topOf(thread), height = rowHeightOf(thread);
    // The name stays in view for as long as any of its rows is.
    const QRectF name(kMargin + 12, std::min(std::max(top, rulerHeight()), top + (thread.rows - 1) * height),
                      gutter() - kMargin - 16, height);
    painter.setPen(palette().placeholderText().color());
    paintFoldMark(painter, {kMargin + 3, name.center().y()}, isOpen(thread));
    painter.setPen(palette().text().color());
    lettering.draw(painter, name, Qt::AlignLeft, lettering.elided(thread.lane.label, name.width()));
    if (!isOpen(thread))
        return paintRow(painter, thread, thread.track.innermost(axis()), top);
    const int first = std::max(0, (rulerHeight() - top) / height);
    const int end = std::min(thread.rows, (viewport()->height() - top) / height + 1);
    for (int row = first; const std::vector<Span>& calls : thread.track.rows(axis(), first, std::max(0, end - first)))
        paintRow(painter, thread, calls, top + height * row++);
}

void TimeChart::paintRow(QPainter& painter, const Thread& thread, std::span<const Span> calls, int top) const {
    if (calls.empty())
        return;
    const TimeAxis across = axis();
    const int left = gutter(), height = rowHeightOf(thread) - 1;
    const Lettering& lettering = rowHeightOf(thread) == openHeight_ ? Lettering::of(scene_.font) : smallLettering();
    const std::vector<FunctionId>& functions = thread.track.section().tree.function;
    const QRgb leftOut = mixed(palette().base().color(), palette().text().color(), 0.16).rgb(),
               ink = palette().text().color().rgb();
    struct Wide {
        const Span* call;
        QRect rect;
        QColor text;
    };
    std::vector<Wide> wide;
    // A row may have a call at every other pixel, so it is one picture, with a line under it for those that are
    // selected.
    QImage strip(across.width, 2, QImage::Format_ARGB32_Premultiplied);
    strip.fill(0);
    auto *fills = reinterpret_cast<QRgb*>(strip.scanLine(0)), *marks = reinterpret_cast<QRgb*>(strip.scanLine(1));
    const auto pixelOf = [&](Time time) {
        return static_cast<int>(std::clamp<double>(across.xOf(time) + 0.5, 0, across.width));
    };
    // In a loop of their own, the waits for memory overlap.
    std::vector<NodeId> places(calls.size());
    std::ranges::transform(calls, places.begin(), [&](const Span& call) { return placeOf(thread, call.node); });
    for (const Span& call : calls) {
        const int start = std::min(pixelOf(call.start), across.width - 1), whole = pixelOf(call.end) - start;
        const int width = whole > 4 ? whole - 1 : std::min(std::max(whole, 2), across.width - start);
        const NodeId place = places[&call - calls.data()];
        const Swatch* swatch = place == kNoNode ? nullptr : &scene_.scale->swatch(scene_.totalTone(place));
        const bool isDimmed = swatch && scene_.isDimmed(place);
        std::fill_n(fills + start, width,
                    !swatch ? leftOut : (isDimmed ? dimmed(swatch->colour, palette()) : swatch->colour).rgb());
        if (functions[call.node] == selected_)
            std::fill_n(marks + start, width, ink);
        if (width > 2 * height)
            wide.push_back({&call,
                            {left + start, top, width, height},
                            swatch && !isDimmed ? swatch->text : palette().placeholderText().color()});
    }
    painter.drawImage(QRect(left, top, across.width, height), strip, QRect(0, 0, across.width, 1));
    const int line = rowHeightOf(thread) == openHeight_ ? 2 : 1;
    painter.drawImage(QRect(left, top + height - line, across.width, line), strip, QRect(0, 1, across.width, 1));
    const TimeRange times = followed_ ? onClock(*followed_) : across.range;
    const QRect range(QPoint(left + pixelOf(times.start), top), QPoint(left + pixelOf(times.end), top + height));
    for (const auto& [call, rect, text] : wide) {
        // Outside the range a name is hard to read.
        const QRect inside = rect & range;
        const QRectF room = (inside.width() * 2 > rect.width() ? inside : rect).adjusted(4, 0, -4, 0);
        painter.setPen(text);
        lettering.drawName(painter, room, snapshot_->subject->names().name(functions[call->node]), [&, &span = *call] {
            return isOpen(thread) && thread.track.hasSpans() ? lengthText(span) : "";
        });
    }
}

QString TimeChart::tooltipAt(QPoint point) const {
    const Profile* profile = snapshot_ ? snapshot_->recipe.profile.get() : nullptr;
    const std::optional<TimedCall> call = callAt(point);
    if (const auto thread = threadFrom(point.y()); point.x() < gutter() && thread != threads_.end())
        return "<qt>" + nameHeading(thread->lane.label) +
               processText(*profile, profile->dumps[thread->track.section().dump]) +
               "<p>Click to open or fold its calls.</p></qt>";
    if (!call)
        return {};
    const Thread& thread = *threadOf(call->section);
    const CallTree& tree = thread.track.section().tree;
    const NodeId caller = tree.parent[call->span.node];
    return "<qt>" + nameHeading(profile->functions.name(tree.function[call->span.node])) +
           (caller == kRoot || caller == kNoNode
                ? ""
                : "<br>from " + wrappableName(profile->functions.name(tree.function[caller]))) +
           "<p>" +
           escaped((thread.track.hasSpans() ? "" : "About ") + lengthText(call->span) + ", from " +
                   formatRange(fromOrigin({call->span.start, call->span.end})) + ", in " + thread.lane.label + ".") +
           (thread.track.hasSpans() ? "" : "<br>These are samples in a row, which may be of several calls.") +
           "</p></qt>";
}

} // namespace capview
