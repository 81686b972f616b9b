#include "app/window/flat_style.h"

#include "views/common/colour_scale.h"
#include "views/common/icons.h"
#include "views/common/widgets.h"

#include <QAbstractScrollArea>
#include <QPainter>
#include <QPushButton>
#include <QStyleOption>

namespace capview {
namespace {

QColor shade(const QStyleOption& option, double amount) {
    return mixed(option.palette.window().color(), option.palette.text().color(), amount);
}

void drawRounded(QPainter& painter, const QRectF& rect, double radius, const QBrush& fill,
                 const QPen& pen = Qt::NoPen) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(pen);
    painter.setBrush(fill);
    painter.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
    painter.restore();
}

void underline(QPainter& painter, QRect rect, int thickness, const QBrush& brush) {
    rect.setTop(rect.bottom() + 1 - thickness);
    painter.fillRect(rect, brush);
}

void drawButton(QPainter& painter, const QStyleOption& option) {
    const bool isPressed = option.state & (QStyle::State_Sunken | QStyle::State_On);
    const bool isLit = isPressed || option.state & QStyle::State_MouseOver;
    const bool hasKeyFocus = option.state & QStyle::State_HasFocus && option.state & QStyle::State_KeyboardFocusChange;
    const auto* button = qstyleoption_cast<const QStyleOptionButton*>(&option);
    const bool isDefault =
        button && button->features & QStyleOptionButton::DefaultButton && option.state & QStyle::State_Enabled;
    const QColor accent = option.palette.highlight().color();
    const QColor fill = isLit ? shade(option, isPressed ? 0.14 : 0.06) : option.palette.button().color();
    drawRounded(painter, option.rect.adjusted(0, 1, 0, -1), 4, isDefault ? mixed(fill, accent, 0.18) : fill,
                hasKeyFocus ? accent : shade(option, 0.22));
}

/// The sort mark sits over the heading, which so lines up with the figures under it.
void drawHeading(QPainter& painter, const QStyleOptionHeader& option) {
    const bool isSorted = option.sortIndicator != QStyleOptionHeader::None;
    painter.fillRect(option.rect, option.palette.window());
    underline(painter, option.rect, 1, option.palette.mid());
    painter.setPen((isSorted ? option.palette.text() : option.palette.placeholderText()).color());
    QRect text;
    painter.drawText(option.rect.adjusted(kCellPadding, 0, -kCellPadding, 0), option.textAlignment | Qt::TextSingleLine,
                     option.text, &text);
    if (!isSorted)
        return;
    // Qt's names are the other way round: SortUp is for a descending order.
    const bool isAtRight = option.textAlignment & Qt::AlignRight;
    lineIcon(option.sortIndicator == QStyleOptionHeader::SortUp ? "down" : "up")
        .paint(&painter, isAtRight ? text.left() - 14 : text.right() + 2, option.rect.center().y() - 5, 12, 12);
}

void drawCheckBox(QPainter& painter, const QStyleOption& option) {
    const QRectF box = option.rect;
    const bool isOn = option.state & QStyle::State_On, isEnabled = option.state & QStyle::State_Enabled;
    const QColor accent = isEnabled ? option.palette.highlight().color() : shade(option, 0.25);
    drawRounded(painter, box, 3, isOn ? accent : option.palette.base(),
                isOn ? accent : shade(option, isEnabled ? 0.45 : 0.2));
    if (!isOn)
        return;
    const auto at = [&](double x, double y) { return box.topLeft() + QPointF(x * box.width(), y * box.height()); };
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(option.palette.base(), 1.7, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(QPolygonF({at(0.26, 0.52), at(0.43, 0.69), at(0.74, 0.33)}));
    painter.restore();
}

void drawRadioButton(QPainter& painter, const QStyleOption& option) {
    const QRectF box = option.rect;
    const bool isOn = option.state & QStyle::State_On;
    const QColor accent =
        option.state & QStyle::State_Enabled ? option.palette.highlight().color() : shade(option, 0.25);
    drawRounded(painter, box, box.width() / 2, isOn ? accent : option.palette.base(),
                isOn ? accent : shade(option, 0.45));
    if (const double inset = box.width() / 4; isOn)
        drawRounded(painter, box.adjusted(inset, inset, -inset, -inset), inset, option.palette.base());
}

/// A line between groups of a menu, after the group's name if it has one.
void drawSeparator(QPainter& painter, const QStyleOptionMenuItem& option) {
    const QRect room = option.rect.adjusted(8, 0, -8, 0);
    const int gap = option.text.isEmpty() ? 0 : painter.fontMetrics().horizontalAdvance(option.text) + 8;
    painter.setPen(option.palette.placeholderText().color());
    painter.drawText(room, Qt::AlignVCenter, option.text);
    painter.fillRect(room.left() + gap, room.center().y(), room.width() - gap, 1, option.palette.mid());
}

} // namespace

FlatStyle::FlatStyle() : QProxyStyle("Fusion") {}

void FlatStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                              const QWidget* widget) const {
    const bool isPressed = option->state & (State_Sunken | State_On);
    switch (element) {
    case PE_PanelButtonTool:
        if (isPressed || option->state & State_MouseOver)
            drawRounded(*painter, option->rect, 4, shade(*option, isPressed ? 0.14 : 0.07));
        return;
    case PE_PanelButtonCommand:
        return drawButton(*painter, *option);
    case PE_FrameLineEdit:
        return drawRounded(*painter, option->rect, 3, Qt::NoBrush,
                           option->state & State_HasFocus ? option->palette.highlight().color() : shade(*option, 0.22));
    case PE_IndicatorCheckBox:
        return drawCheckBox(*painter, *option);
    case PE_IndicatorRadioButton:
        return drawRadioButton(*painter, *option);
    case PE_FrameMenu:
        return painter->fillRect(option->rect, shade(*option, 0.25));
    case PE_IndicatorTabClose:
        return lineIcon("close").paint(painter, option->rect.adjusted(2, 2, -2, -2), Qt::AlignCenter,
                                       option->state & State_MouseOver ? QIcon::Normal : QIcon::Disabled);
    case PE_IndicatorToolBarSeparator:
        return painter->fillRect(option->rect.center().x(), option->rect.top() + 6, 1, option->rect.height() - 12,
                                 option->palette.mid());
    case PE_PanelScrollAreaCorner:
        return painter->fillRect(option->rect, option->palette.base());
    case PE_FrameTabBarBase:
    case PE_FrameTabWidget:
        return;
    default:
        QProxyStyle::drawPrimitive(element, option, painter, widget);
    }
}

void FlatStyle::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                            const QWidget* widget) const {
    switch (element) {
    case CE_TabBarTabShape:
        if (option->state & (State_Selected | State_MouseOver))
            underline(*painter, option->rect.adjusted(4, 0, -4, 0), 2,
                      option->state & State_Selected ? option->palette.highlight() : option->palette.mid());
        return;
    case CE_MenuItem:
        if (const auto* item = qstyleoption_cast<const QStyleOptionMenuItem*>(option);
            item && item->menuItemType == QStyleOptionMenuItem::Separator)
            return drawSeparator(*painter, *item);
        return QProxyStyle::drawControl(element, option, painter, widget);
    case CE_ToolBar:
    case CE_HeaderEmptyArea:
        painter->fillRect(option->rect, option->palette.window());
        return underline(*painter, option->rect, 1, option->palette.mid());
    case CE_Header:
        return drawHeading(*painter, *qstyleoption_cast<const QStyleOptionHeader*>(option));
    case CE_MenuBarEmptyArea:
        return painter->fillRect(option->rect, option->palette.window());
    case CE_MenuBarItem:
        painter->fillRect(option->rect,
                          option->state & State_Selected ? shade(*option, 0.12) : option->palette.window());
        // NOLINTNEXTLINE(bugprone-parent-virtual-call): the common style draws the text alone.
        return QCommonStyle::drawControl(element, option, painter, widget);
    case CE_Splitter:
        return painter->fillRect(option->rect, option->palette.mid());
    default:
        QProxyStyle::drawControl(element, option, painter, widget);
    }
}

void FlatStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                                   const QWidget* widget) const {
    if (const auto* button = qstyleoption_cast<const QStyleOptionToolButton*>(option)) {
        QStyleOptionToolButton withoutArrow = *button;
        withoutArrow.features &= ~QStyleOptionToolButton::HasMenu;
        return QProxyStyle::drawComplexControl(control, &withoutArrow, painter, widget);
    }
    if (control != CC_ScrollBar)
        return QProxyStyle::drawComplexControl(control, option, painter, widget);
    const auto* area =
        widget && widget->parent() ? qobject_cast<const QAbstractScrollArea*>(widget->parent()->parent()) : nullptr;
    painter->fillRect(option->rect, option->palette.brush(area ? area->viewport()->backgroundRole() : QPalette::Base));
    drawRounded(*painter, subControlRect(control, option, SC_ScrollBarSlider, widget).adjusted(2, 2, -2, -2), 3.5,
                shade(*option, option->state & (State_MouseOver | State_Sunken) ? 0.42 : 0.24));
}

QRect FlatStyle::subControlRect(ComplexControl control, const QStyleOptionComplex* option, SubControl part,
                                const QWidget* widget) const {
    const auto* bar = qstyleoption_cast<const QStyleOptionSlider*>(option);
    if (control != CC_ScrollBar || !bar)
        return QProxyStyle::subControlRect(control, option, part, widget);
    // There are no arrow buttons, so the slider has the whole length.
    const bool isUpright = bar->orientation == Qt::Vertical;
    const QRect whole = isUpright ? bar->rect.transposed() : bar->rect;
    const double pages =
        (static_cast<double>(bar->maximum) - bar->minimum + bar->pageStep) / std::max(1, bar->pageStep);
    const int length = std::min(whole.width(), std::max(28, static_cast<int>(whole.width() / std::max(1.0, pages))));
    const int start = sliderPositionFromValue(bar->minimum, bar->maximum, bar->sliderPosition, whole.width() - length,
                                              bar->upsideDown);
    const auto stretch = [&](int from, int to) {
        return isUpright ? QRect(0, from, whole.height(), to - from) : QRect(from, 0, to - from, whole.height());
    };
    switch (part) {
    case SC_ScrollBarGroove:
        return stretch(0, whole.width());
    case SC_ScrollBarSubPage:
        return stretch(0, start);
    case SC_ScrollBarSlider:
        return stretch(start, start + length);
    case SC_ScrollBarAddPage:
        return stretch(start + length, whole.width());
    default:
        return {};
    }
}

int FlatStyle::pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const {
    switch (metric) {
    case PM_ButtonMargin:
        return qobject_cast<const QPushButton*>(widget) ? 10 : QProxyStyle::pixelMetric(metric, option, widget);
    case PM_ScrollBarExtent:
        return 12;
    case PM_MenuPanelWidth:
    case PM_SplitterWidth:
        return 1;
    case PM_ToolBarIconSize:
        return 18;
    case PM_ToolBarItemSpacing:
        return 3;
    case PM_TabBarTabShiftVertical:
    case PM_TabBarTabShiftHorizontal:
        return 0;
    default:
        return QProxyStyle::pixelMetric(metric, option, widget);
    }
}

int FlatStyle::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                         QStyleHintReturn* data) const {
    if (hint == SH_DialogButtonBox_ButtonsHaveIcons || hint == SH_EtchDisabledText ||
        hint == SH_ItemView_ActivateItemOnSingleClick)
        return 0;
    return QProxyStyle::styleHint(hint, option, widget, data);
}

QIcon FlatStyle::standardIcon(StandardPixmap icon, const QStyleOption* option, const QWidget* widget) const {
    return icon == SP_LineEditClearButton ? lineIcon("close") : QProxyStyle::standardIcon(icon, option, widget);
}

} // namespace capview
