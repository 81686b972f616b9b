#include "views/list/row_delegate.h"

#include "model/tables/item_data.h"
#include "views/common/lettering.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/state/node_tooltip.h"

#include <QAbstractItemView>
#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace capview {
namespace {

void outlineRow(QPainter& painter, const QStyleOptionViewItem& option, const QModelIndex& index) {
    const QRect cell = option.rect;
    const QBrush& brush = option.palette.text();
    const int thickness = option.widget && option.widget->hasFocus() ? 2 : 1;
    painter.fillRect(cell.left(), cell.top(), cell.width(), thickness, brush);
    painter.fillRect(cell.left(), cell.bottom() + 1 - thickness, cell.width(), thickness, brush);
    if (index.column() == 0)
        painter.fillRect(cell.left(), cell.top(), thickness, cell.height(), brush);
    if (index.column() + 1 == index.model()->columnCount())
        painter.fillRect(cell.right() + 1 - thickness, cell.top(), thickness, cell.height(), brush);
}

} // namespace

RowDelegate::RowDelegate(const SectionState& state, Colours colours, QObject* parent)
    : QStyledItemDelegate(parent), state_(state), colours_(colours) {}

int RowDelegate::rowHeight(const QFont& font) {
    return static_cast<int>(Lettering::of(font).height()) + 6;
}

bool RowDelegate::isFunction(const QModelIndex& index) const {
    return rowsAreFunctions_ && index.data(FunctionRole).isValid();
}

void RowDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
    const Lettering& lettering = Lettering::of(option.font);
    const QPalette& palette = option.palette;
    const Matches* matches = state_.matches();
    const bool isDimmed = matches && matches->error.isEmpty() && isFunction(index) &&
                          !matches->functions[index.data(FunctionRole).toUInt()];
    const bool isSelected = option.state & QStyle::State_Selected;
    const std::string text = index.data().toString().toStdString();
    const QRectF room = option.rect.adjusted(kCellPadding, 0, -kCellPadding, 0);

    painter->fillRect(option.rect, isSelected ? palette.alternateBase() : palette.base());
    painter->setPen((isDimmed ? palette.placeholderText() : palette.text()).color());
    if (index.column() == 0) {
        const QVariant share = index.data(ShareRole);
        const ColourScale& scale = colours_ == Colours::OfTree ? state_.treeScale() : state_.listScale();
        const Swatch& swatch = scale.swatch(share.isValid() ? Share(share.toDouble()) : Share());
        // A gap inside the outline, which would else be lost against a colour as light or as dark as itself.
        painter->fillRect(isSelected ? option.rect.adjusted(3, 2, 0, -2) : option.rect.adjusted(0, 0, 0, -1),
                          isDimmed ? dimmed(swatch.colour, palette) : swatch.colour);
        if (!isDimmed)
            painter->setPen(swatch.text);
        lettering.draw(*painter, room, Qt::AlignLeft, lettering.fittedName(text, room.width()));
    } else if (index.data(Qt::TextAlignmentRole).toInt() & Qt::AlignRight) {
        lettering.draw(*painter, room, Qt::AlignRight, text);
    } else {
        painter->setPen(palette.placeholderText().color());
        lettering.draw(*painter, room, Qt::AlignLeft, lettering.elided(text, room.width()));
    }
    if (isSelected)
        outlineRow(*painter, option, index);
}

QSize RowDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const {
    const double width = Lettering::of(option.font).width(index.data().toString().toStdString());
    return {static_cast<int>(width) + 1 + 2 * kCellPadding, rowHeight(option.font)};
}

bool RowDelegate::helpEvent(QHelpEvent* event, QAbstractItemView* view, const QStyleOptionViewItem& option,
                            const QModelIndex& index) {
    const bool isCut = index.isValid() && sizeHint(option, index).width() > option.rect.width();
    QString html = isCut ? nameHeading(index.data().toString().toStdString()) : "";
    // Its place is all that tells a function from another of the same name.
    if (index.column() == 0 && isFunction(index)) {
        const FunctionTable& names = state_.snapshot()->slice->names();
        const FunctionId function = index.data(FunctionRole).toUInt();
        const std::uint32_t line = names.position(function).line;
        if (!names.file(function).empty())
            html += (isCut ? "<br>" : "") + wrappableName(names.file(function)) +
                    (line > 0 ? ":" + QString::number(line) : "");
    }
    if (const auto samples = isFunction(index) ? samplesBehind(*state_.snapshot()->slice) : std::nullopt)
        html += (html.isEmpty() ? "Samples: " : "<br>Samples: ") +
                escaped(samplesOfFunction(*samples, index.data(FunctionRole).toUInt()));
    QToolTip::showText(event->globalPos(), html.isEmpty() ? html : "<qt>" + html + "</qt>", view);
    return true;
}

} // namespace capview
