#include "views/list/table_view.h"

#include "views/common/lettering.h"
#include "views/common/viewport.h"
#include "views/common/widgets.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>

namespace capview {

TableView::TableView(const SectionState& state, const QString& name)
    : state_(state), delegate_(state, RowDelegate::Colours::OfList, nullptr) {
    setAccessibleName(name);
    setModel(&model_);
    setItemDelegate(&delegate_);
    setFrameShape(NoFrame);
    setShowGrid(false);
    setTabKeyNavigation(false);
    setSelectionBehavior(SelectRows);

    setSortingEnabled(true);
    horizontalHeader()->setHighlightSections(false);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(1);
    connect(&state, &SectionState::lookChanged, this, [this] {
        if (font() != state_.look().list.font)
            applyLook();
        viewport()->update();
    });
    connect(&model_, &TableModel::failed, &state, &SectionState::failed);
    connect(&state, &SectionState::searchChanged, viewport(), qOverload<>(&QWidget::update));
    applyLook();
}

void TableView::setTable(SharedTable table) {
    model_.setTable(std::move(table));
    horizontalHeader()->setSortIndicator(model_.sortColumn(), model_.sortOrder());
    applyLook();
}

void TableView::setHiddenColumns(const std::vector<bool>& isHidden) {
    bool hasChanged = false;
    for (int column = 0; column < model_.columnCount(); ++column) {
        hasChanged = hasChanged || isColumnHidden(column) != isHidden[column];
        setColumnHidden(column, isHidden[column]);
    }
    if (hasChanged)
        applyLook();
}

void TableView::setEmptyText(const QString& text) {
    emptyText_ = text;
    viewport()->update();
}

void TableView::applyLook() {
    setFont(state_.look().list.font);
    verticalHeader()->setDefaultSectionSize(RowDelegate::rowHeight(font()));
    for (int column = 1; column < model_.columnCount(); ++column)
        setColumnWidth(column, widthFor(column));
    fitColumns(model_.columnCount() > 0 ? widthFor(0) : 0);
}

int TableView::widthFor(int column) const {
    // Figures are longest at their extremes, so a sample of rows and those two give the width without reading all.
    constexpr std::size_t kSample = 200;
    const SortableTable& table = model_.table();
    const Column& cells = table.columns[column];
    const Lettering& lettering = Lettering::of(font());
    double widest = 0;
    const auto measure = [&](std::size_t row) { widest = std::max(widest, lettering.width(cells.text(row))); };
    for (std::size_t row = 0; row < table.rows; row += table.rows / kSample + 1)
        measure(row);
    if (table.rows > 0)
        std::ranges::for_each(table.extremes(column), measure);
    const bool isCrowded = model_.columnCount() - horizontalHeader()->hiddenSectionCount() > 6;
    if (!cells.figure && column > 0)
        widest = std::min(widest, lettering.height() * (isCrowded ? 6.5 : 10));
    constexpr double kSortMark = 7;
    return static_cast<int>(std::max(widest + 2, lettering.width(cells.heading) + kSortMark)) + 2 * kCellPadding;
}

void TableView::copy() const {
    QList<int> chosen;
    for (const QItemSelectionRange& range : selectionModel()->selection())
        for (int row = range.top(); row <= range.bottom(); ++row)
            chosen += row;
    std::ranges::sort(chosen);
    if (!chosen.isEmpty())
        QGuiApplication::clipboard()->setText(model_.textOf(chosen));
}

void TableView::paintEvent(QPaintEvent* event) {
    NamedRowsTable::paintEvent(event);
    if (model_.rowCount() > 0)
        return;
    QPainter painter(viewport());
    paintEmptyText(painter, *this, model_.isArranging() ? "Sorting…" : emptyText_);
}

void TableView::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Copy))
        copy();
    else
        NamedRowsTable::keyPressEvent(event);
}

} // namespace capview
