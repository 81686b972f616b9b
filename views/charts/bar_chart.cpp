#include "views/charts/bar_chart.h"

#include "views/common/lettering.h"
#include "views/common/text.h"
#include "views/common/viewport.h"

#include <QBarSet>
#include <QGraphicsLayout>
#include <QHorizontalStackedBarSeries>
#include <QValueAxis>

#include <ranges>

namespace capview {
BarChart::BarChart(QWidget* parent) : QChartView(parent) {
    setAccessibleName("Bar chart");
    setFrameShape(NoFrame);
    viewport()->setBackgroundRole(QPalette::Base);
    setBackgroundBrush(Qt::NoBrush);
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    // The scene would swallow a file that is dropped on the window.
    setAcceptDrops(false);
    viewport()->setAcceptDrops(false);
    // The names and figures lie outside the bars, which are all that the scene would repaint when its layout moves.
    setViewportUpdateMode(FullViewportUpdate);
    chart()->legend()->hide();
    chart()->setBackgroundVisible(false);
    chart()->layout()->setContentsMargins(0, 0, 0, 0);
}

void BarChart::setBars(std::vector<Bar> bars, const ColourScale& scale) {
    bars_ = std::move(bars);
    chart()->removeAllSeries();
    qDeleteAll(chart()->axes());
    // A set has one colour, so there is one for each tone, with no length in the rows of other tones.
    auto* series = new QHorizontalStackedBarSeries;
    series->setBarWidth(0.78);
    for (std::size_t tone = 0; tone < scale.size(); ++tone) {
        auto* set = new QBarSet({});
        set->setColor(scale.swatch(static_cast<Tone>(tone)).colour);
        set->setPen(Qt::NoPen);
        for (const Bar& bar : std::views::reverse(bars_))
            set->append(scale.tone(bar.share) == tone ? bar.length : 0);
        series->append(set);
    }
    chart()->addSeries(series);
    longest_ = bars_.empty() ? 0 : std::ranges::max(bars_, {}, &Bar::length).length;
    auto* lengths = new QValueAxis;
    lengths->setVisible(false);
    chart()->addAxis(lengths, Qt::AlignBottom);
    series->attachAxis(lengths);
    lengths->setRange(0, longest_ > 0 ? longest_ : 1);

    fitMargins();
    setFixedHeight(static_cast<int>(static_cast<double>(bars_.size()) * (Lettering::of(font()).height() + 9)) + 12);
}

void BarChart::resizeEvent(QResizeEvent* event) {
    fitMargins();
    QChartView::resizeEvent(event);
}

void BarChart::fitMargins() {
    // Qt Charts would read names as HTML, so the margins are left free for text that is drawn here.
    const Lettering& lettering = Lettering::of(font());
    double widest = 0, widestFigure = 0;
    for (const Bar& bar : bars_) {
        widest = std::max(widest, lettering.width(bar.label));
        widestFigure = std::max(widestFigure, lettering.width(bar.figure));
    }
    chart()->setMargins({static_cast<int>(std::min({widest, lettering.height() * 16, width() * 0.35})) + 26, 6,
                         static_cast<int>(widestFigure) + 20, 6});
}

void BarChart::setCurrent(int index) {
    current_ = index;
    viewport()->update();
}

QRectF BarChart::rowOf(int index) const {
    const QRectF plot = chart()->plotArea();
    const double height = plot.height() / static_cast<double>(bars_.size());
    return {4, plot.top() + index * height, viewport()->width() - 8.0, height};
}

int BarChart::indexAt(QPointF point) const {
    for (int index = 0; index < std::ssize(bars_); ++index)
        if (rowOf(index).contains(point))
            return index;
    return -1;
}

void BarChart::drawForeground(QPainter* painter, const QRectF& /*rect*/) {
    const Lettering& lettering = Lettering::of(font());
    const QRectF plot = chart()->plotArea();
    for (int index = 0; index < std::ssize(bars_); ++index) {
        const Bar& bar = bars_[index];
        const QRectF row = rowOf(index), label(10, row.top(), plot.left() - 20, row.height());
        const double end = plot.left() + (longest_ > 0 ? plot.width() * bar.length / longest_ : 0);
        painter->setPen(palette().placeholderText().color());
        lettering.draw(*painter, {end + 8, row.top(), 0, row.height()}, Qt::AlignLeft, bar.figure);
        painter->setPen(palette().text().color());
        lettering.draw(*painter, label, Qt::AlignRight, lettering.fittedName(bar.label, label.width()));
        if (index == current_)
            painter->drawRect(row.toRect());
    }
}

void BarChart::mousePressEvent(QMouseEvent* event) {
    if (const int index = indexAt(event->position()); index >= 0) {
        setCurrent(index);
        emit chosen(index);
    }
}

void BarChart::keyPressEvent(QKeyEvent* event) {
    if ((event->key() == Qt::Key_Up || event->key() == Qt::Key_Down) && !bars_.empty()) {
        setCurrent(std::clamp<int>(current_ + (event->key() == Qt::Key_Up ? -1 : 1), 0, std::ssize(bars_) - 1));
        setAccessibleDescription(toQString(bars_[current_].label + ", " + bars_[current_].figure));
        emit chosen(current_);
    } else {
        event->ignore();
    }
}

bool BarChart::viewportEvent(QEvent* event) {
    if (event->type() == QEvent::Wheel) {
        event->ignore();
        return false;
    }
    const auto tooltipAt = [this](QPoint point) {
        const int index = indexAt(point);
        return index < 0 ? QString()
                         : "<qt>" + nameHeading(bars_[index].label) + "<br>" + escaped(bars_[index].figure) + "</qt>";
    };
    return answerTooltip(*event, *this, tooltipAt) || QChartView::viewportEvent(event);
}

} // namespace capview
