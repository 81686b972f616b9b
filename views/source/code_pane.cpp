#include "views/source/code_pane.h"

#include "model/io/quoting.h"
#include "model/text/units.h"
#include "views/common/lettering.h"
#include "views/common/text.h"
#include "views/common/viewport.h"
#include "views/common/widgets.h"
#include "views/list/metrics_menu.h"
#include "views/source/syntax.h"
#include "views/state/section_state.h"

#include <QClipboard>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QHeaderView>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

namespace capview {

using Kind = CodeRow::Kind;

class CodePane::Delegate : public QStyledItemDelegate {
public:
    explicit Delegate(CodePane& pane) : QStyledItemDelegate(&pane), pane_(pane) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const CodeRow& row = pane_.rows()[index.row()];
        const Column& column = pane_.shown().table.columns[index.column()];
        const QPalette& palette = pane_.palette();
        const Lettering& lettering = Lettering::of(pane_.font());
        const QRectF room = option.rect.adjusted(kCellPadding, 0, -kCellPadding, 0);
        const bool isMarked = option.state & QStyle::State_Selected || pane_.isLinked(index.row());
        painter->fillRect(option.rect, isMarked ? mixed(palette.base().color(), palette.link().color(), 0.13)
                                       : row.kind == Kind::Heading ? palette.alternateBase().color()
                                                                   : palette.base().color());
        painter->setPen(palette.placeholderText().color());
        if (row.kind == Kind::Heading) {
            const QString text = row.text.empty() ? "…" : toQString(printable(row.text));
            const int width = std::min<int>(room.width(), pane_.viewport()->width() - 2 * kCellPadding);
            lettering.draw(*painter, room, Qt::AlignLeft,
                           pane_.fontMetrics().elidedText(text, Qt::ElideLeft, width).toStdString());
        } else if (column.key == "text") {
            paintText(*painter, room.adjusted(pane_.shown().arrows.width(), 0, 0, 0), index.row());
        } else {
            const std::string text = column.text(index.row());
            if (index.column() > 0 && row.kind == Kind::Code)
                painter->setPen(palette.text().color());
            if (!text.empty() && (column.key == "self" || column.key == "total"))
                paintSwatch(*painter, option.rect, roundedCost(column.figure(index.row()).value_or(0)));
            if (index.column() == 0 && pane_.isLinked(index.row()))
                painter->fillRect(QRect(option.rect.topLeft(), QSize(3, option.rect.height())), palette.link());
            lettering.draw(*painter, room, Qt::AlignRight, text);
        }
    }

private:
    void paintSwatch(QPainter& painter, const QRect& cell, Cost cost) const {
        const Swatch& swatch = pane_.costScale_.swatch(shareOf(cost, pane_.shown().code.shareBase));
        painter.fillRect(cell.adjusted(1, 0, -1, -1), swatch.colour);
        painter.setPen(swatch.text);
    }

    void paintText(QPainter& painter, QRectF room, int index) const {
        const CodeRow& row = pane_.rows()[index];
        const QPalette& palette = pane_.palette();
        const Lettering &code = Lettering::of(pane_.codeFont_), &plain = Lettering::of(pane_.font());
        const auto write = [&](const Lettering& lettering, std::string_view text, const QColor& colour) {
            painter.setPen(colour);
            if (room.width() > 0)
                lettering.draw(painter, room, Qt::AlignLeft, text);
            room.setLeft(room.left() + lettering.width(text));
        };
        const std::string text = printable(row.text), remark = remarkOn(row);
        if (row.kind == Kind::Call) {
            while (pane_.rows()[index].kind == Kind::Call)
                --index;
            const std::size_t indent = pane_.rows()[index].text.find_first_not_of(' ');
            write(code, std::string((indent == std::string::npos ? 0 : indent) + 2, ' '), {});
            write(plain, "→ ", palette.placeholderText().color());
            const double visible = std::min<double>(room.right(), pane_.viewport()->width()) - room.left();
            write(plain, plain.fittedName(text, std::max(visible - plain.width(remark), plain.height() * 8)),
                  palette.link().color());
        } else {
            paintMatches(painter, room, toQString(text));
            const bool isSource = pane_.shown().detail == SiteDetail::Lines;
            for (const Token& token : isSource ? tokensOfSource(text) : tokensOfInstruction(text))
                write(code, token.text, colourOf(token.kind, palette));
        }
        write(plain, remark, palette.placeholderText().color());
    }

    void paintMatches(QPainter& painter, const QRectF& room, const QString& text) const {
        const QString& sought = pane_.sought_;
        const Lettering& code = Lettering::of(pane_.codeFont_);
        for (qsizetype at = -1; !sought.isEmpty() && (at = text.indexOf(sought, at + 1, Qt::CaseInsensitive)) >= 0;)
            painter.fillRect(QRectF(room.left() + code.width(text.left(at).toStdString()), room.top() + 1,
                                    code.width(sought.toStdString()), room.height() - 2),
                             mixed(pane_.palette().base().color(), 0xf0c020, 0.45));
    }

    const CodePane& pane_;
};

CodePane::CodePane(SectionState& state, const QString& name) : state_(state), costScale_(state.look().tree.ranges) {
    addMetricsMenu(*horizontalHeader(), state);
    setAccessibleName(name);
    setModel(&model_);
    setItemDelegate(new Delegate(*this));
    setFrameShape(NoFrame);
    setShowGrid(false);
    setTabKeyNavigation(false);
    setSelectionBehavior(SelectRows);
    setSelectionMode(ContiguousSelection);
    setHorizontalScrollMode(ScrollPerPixel);
    horizontalHeader()->setSectionsClickable(false);
    horizontalHeader()->setHighlightSections(false);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(1);
    connect(&state, &SectionState::lookChanged, this, &CodePane::applyLook);
    applyLook();
}

void CodePane::showCode(std::shared_ptr<const ShownCode> shown, const QString& emptyText) {
    emptyText_ = emptyText;
    linked_.clear();
    jumpedFrom_.clear();
    clearSpans();
    model_.show(std::move(shown));
    for (int row = 0; row < model_.rowCount(); ++row)
        if (rows()[row].kind == Kind::Heading)
            setSpan(row, 0, 1, model_.columnCount());
    applyLook();
}

void CodePane::applyLook() {
    costScale_ = ColourScale(state_.look().tree.ranges);
    setFont(state_.look().list.font);
    codeFont_ = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    codeFont_.setPixelSize(std::max(1, qRound(QFontInfo(font()).pixelSize() * 0.93)));
    const Lettering &plain = Lettering::of(font()), &code = Lettering::of(codeFont_);
    verticalHeader()->setDefaultSectionSize(static_cast<int>(plain.height()) + 3);
    horizontalHeader()->setStretchLastSection(false);
    for (int column = 0; column < model_.columnCount(); ++column) {
        const std::string& longest = shown().longest[column];
        const double cells =
            column + 1 < model_.columnCount() ? plain.width(longest) + 3 : code.width(longest) + shown().arrows.width();
        const double heading = plain.width(shown().table.columns[column].heading) + 2;
        setColumnWidth(column, static_cast<int>(std::max(cells, heading)) + 2 * kCellPadding);
    }
    horizontalHeader()->setStretchLastSection(true);
    viewport()->update();
}

const CodeRow* CodePane::current() const {
    return currentIndex().isValid() ? &rows()[currentIndex().row()] : nullptr;
}

void CodePane::reveal(int row) {
    const int top = rowViewportPosition(row), margin = 2 * rowHeight(row);
    if (top < margin / 2 || top + margin > viewport()->height())
        scrollTo(model_.index(row, 0), PositionAtCenter);
}

void CodePane::goTo(int row) {
    if (row < 0 || row >= model_.rowCount())
        return;
    executeDelayedItemsLayout();
    reveal(row);
    selectionModel()->setCurrentIndex(model_.index(row, 0),
                                      QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

void CodePane::jumpTo(int row) {
    if (row >= 0)
        jumpedFrom_.push_back(currentIndex().row());
    goTo(row);
}

bool CodePane::jumpBack() {
    if (jumpedFrom_.empty())
        return false;
    goTo(jumpedFrom_.back());
    jumpedFrom_.pop_back();
    return true;
}

void CodePane::stepByCost(int direction) {
    const std::vector<std::size_t>& order = shown().hottest;
    if (order.empty())
        return;
    const std::size_t place = std::ranges::find(order, currentIndex().row()) - order.begin();
    goTo(static_cast<int>(order[place == order.size() ? 0 : (place + order.size() + direction) % order.size()]));
}

bool CodePane::find(const QString& text, int firstStep) {
    sought_ = text;
    viewport()->update();
    const int count = model_.rowCount(), start = std::max(currentIndex().row(), 0) + firstStep + count;
    for (int step = 0; step < count && !text.isEmpty(); ++step) {
        const int row = (start + (firstStep < 0 ? count - step : step)) % count;
        if (rows()[row].kind != Kind::Heading && toQString(rows()[row].text).contains(text, Qt::CaseInsensitive)) {
            goTo(row);
            return true;
        }
    }
    return false;
}

void CodePane::markLinked(const std::function<bool(const CodeRow&)>& isLinked) {
    linked_.assign(rows().size(), false);
    for (std::size_t row = 0; isLinked && row < rows().size(); ++row)
        linked_[row] = rows()[row].kind == Kind::Code && isLinked(rows()[row]);
    const auto hottest = std::ranges::find_if(shown().hottest, [this](std::size_t row) { return linked_[row]; });
    const std::size_t row =
        hottest != shown().hottest.end() ? *hottest : std::ranges::find(linked_, true) - linked_.begin();
    if (row < rows().size())
        goTo(static_cast<int>(row));
    else if (isLinked)
        clearSelection();
    viewport()->update();
}

void CodePane::copy() const {
    std::string text;
    for (const QItemSelectionRange& range : selectionModel()->selection())
        for (int row = range.top(); row <= range.bottom(); ++row)
            if (rows()[row].kind == Kind::Code || range.height() == 1)
                text += (rows()[row].address ? hexAddress(rows()[row].address) + "  " : "") +
                        printable(rows()[row].text) + "\n";
    if (!text.empty())
        QGuiApplication::clipboard()->setText(toQString(text));
}

void CodePane::scrollTo(const QModelIndex& index, ScrollHint hint) {
    const int left = horizontalScrollBar()->value();
    QTableView::scrollTo(index, hint);
    horizontalScrollBar()->setValue(left);
}

void CodePane::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTableView::currentChanged(current, previous);
    viewport()->update();
    emit currentRowChanged();
}

void CodePane::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    QPainter painter(viewport());
    if (rows().empty()) {
        paintEmptyText(painter, *this, emptyText_);
        return;
    }
    const int height = rowHeight(0), first = std::max(rowAt(0), 0), top = rowViewportPosition(first);
    const auto topOf = [&](int row) { return top + (row - first) * height; };
    // Outside the rows, where it hides no underscore.
    painter.setPen(QPen(palette().text(), hasFocus() ? 2 : 1, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    for (const QItemSelectionRange& range : selectionModel()->selection())
        painter.drawRect(hasFocus(), topOf(range.top()) - 1, viewport()->width() - 1 - hasFocus(),
                         range.height() * height + 1 + hasFocus());
    const int right = columnViewportPosition(model_.columnCount() - 1) + shown().arrows.width() + kCellPadding - 3;
    shown().arrows.paint(
        painter, right, first, first + viewport()->height() / height + 1, currentIndex().row(),
        [&](int row) { return topOf(row) + height / 2; }, palette());
}

} // namespace capview
