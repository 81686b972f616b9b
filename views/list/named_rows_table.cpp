#include "views/list/named_rows_table.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QScopedValueRollback>
#include <QScrollBar>

#include <algorithm>

namespace capview {

NamedRowsTable::NamedRowsTable() {
    // The bar's range and value are set here, in columns. In this mode Qt leaves the heading's offset alone.
    setHorizontalScrollMode(ScrollPerPixel);
    horizontalScrollBar()->setSingleStep(1);
    connect(horizontalHeader(), &QHeaderView::sortIndicatorChanged, this, &NamedRowsTable::showSortedColumn);
    connect(horizontalHeader(), &QHeaderView::sectionResized, this, [this](int column, int, int width) {
        if (column == 0 && !isPlacing_)
            draggedNameWidth_ = width;
    });
}

void NamedRowsTable::scrollTo(const QModelIndex& index, ScrollHint hint) {
    QTableView::scrollTo(index.siblingAtColumn(0), hint);
}

void NamedRowsTable::fitColumns(int widestName) {
    widestName_ = widestName;
    showSortedColumn();
}

int NamedRowsTable::leastNameWidth() const {
    const int usual = fontMetrics().height() * 10;
    return draggedNameWidth_ ? std::min(draggedNameWidth_, viewport()->width() * 3 / 4)
                             : std::min(usual, viewport()->width() / 2);
}

int NamedRowsTable::stepsToShow(int column) const {
    int room = viewport()->width() - leastNameWidth() - columnWidth(column);
    while (column > 1 && (room -= columnWidth(column - 1)) >= 0)
        --column;
    return std::max(column - 1, 0);
}

void NamedRowsTable::showSortedColumn() {
    updateGeometries();
    if (const int sorted = horizontalHeader()->sortIndicatorSection(); sorted > 0)
        horizontalScrollBar()->setValue(std::clamp(horizontalScrollBar()->value(), stepsToShow(sorted), sorted - 1));
    placeName();
}

void NamedRowsTable::placeName() {
    QHeaderView& header = *horizontalHeader();
    if (header.count() == 0)
        return;
    const QScopedValueRollback placing(isPlacing_, true);
    const int steps = std::min(horizontalScrollBar()->value(), header.count() - 1);
    int room = viewport()->width(), next = steps + 1;
    for (; next < header.count() && room - columnWidth(next) >= leastNameWidth(); ++next)
        room -= columnWidth(next);
    if (steps == 0 && next == header.count())
        room = std::min(room, std::max({widestName_, draggedNameWidth_, fontMetrics().height() * 20}));
    setColumnWidth(0, room);
    // The columns that have scrolled out of view stand before the name.
    header.moveSection(header.visualIndex(0), steps);
    header.setOffset(header.sectionPosition(0));
    viewport()->update();
}

void NamedRowsTable::updateGeometries() {
    QScrollBar& bar = *horizontalScrollBar();
    const int value = bar.value(), last = horizontalHeader()->count() - 1;
    {
        const QScopedValueRollback placing(isPlacing_, true);
        QTableView::updateGeometries();
        bar.setRange(0, stepsToShow(last));
        bar.setPageStep(std::max(1, last - bar.maximum()));
        bar.setValue(value);
    }
    if (bar.value() != value)
        placeName();
}

void NamedRowsTable::scrollContentsBy(int dx, int dy) {
    if (dx != 0 && !isPlacing_)
        placeName();
    QTableView::scrollContentsBy(0, dy);
}

void NamedRowsTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    if (event->size().width() != event->oldSize().width())
        showSortedColumn();
}

void NamedRowsTable::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right)
        horizontalScrollBar()->triggerAction(event->key() == Qt::Key_Left ? QScrollBar::SliderSingleStepSub
                                                                          : QScrollBar::SliderSingleStepAdd);
    else
        QTableView::keyPressEvent(event);
}

} // namespace capview
