#include "views/common/widgets.h"

#include "views/common/icons.h"
#include "views/common/text.h"

#include <QEvent>
#include <QLineEdit>
#include <QNativeGestureEvent>
#include <QPainter>
#include <QRegularExpression>
#include <QScreen>
#include <QStyle>
#include <QToolButton>

namespace capview {

ElidedLabel::ElidedLabel(const QString& text) : QLabel(text) {
    setTextFormat(Qt::PlainText);
}

QSize ElidedLabel::minimumSizeHint() const {
    return {0, QLabel::minimumSizeHint().height()};
}

void ElidedLabel::setParts(const QString& start, const QString& end) {
    end_ = end;
    setText(start + end);
}

QString ElidedLabel::shownText() const {
    if (sizeHint().width() <= width())
        return text();
    static const QRegularExpression cutNumber(R"(\b\d[\d.,]* ?\w?…$)");
    const QFontMetrics metrics = fontMetrics();
    const QString end = text().endsWith(end_) ? end_ : QString();
    const int room = contentsRect().width(),
              startRoom = std::max(room - metrics.horizontalAdvance(end), metrics.height() * 3);
    const QString start =
        end.isEmpty()
            ? text()
            : metrics.elidedText(text().chopped(end.size()), Qt::ElideRight, startRoom).replace(cutNumber, "…");
    const QString shown = metrics.elidedText(start + end, Qt::ElideRight, room).replace(cutNumber, "…");
    return shown == "…" ? QString() : shown;
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    style()->drawItemText(&painter, contentsRect(), static_cast<int>(alignment()) | Qt::TextSingleLine, palette(), true,
                          shownText(), foregroundRole());
}

bool ElidedLabel::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip)
        setToolTip(sizeHint().width() > width() ? plainTooltip(text()) : QString());
    return QLabel::event(event);
}

QToolButton* iconButton(const QString& icon, const QString& name) {
    auto* button = new QToolButton;
    button->setIcon(lineIcon(icon));
    button->setIconSize({18, 18});
    button->setAutoRaise(true);
    button->setToolTip(name);
    button->setAccessibleName(name);
    return button;
}

QLineEdit* findField(const QString& icon, const QString& placeholder, const QString& name) {
    auto* field = new QLineEdit;
    field->setPlaceholderText(placeholder);
    field->setAccessibleName(name);
    field->setClearButtonEnabled(true);
    field->setAcceptDrops(false);
    field->addAction(lineIcon(icon), QLineEdit::LeadingPosition);
    return field;
}

QWidget* rule(Qt::Orientation orientation) {
    auto* line = new QWidget;
    line->setBackgroundRole(QPalette::Mid);
    line->setAutoFillBackground(true);
    if (orientation == Qt::Horizontal)
        line->setFixedHeight(1);
    else
        line->setFixedWidth(1);
    return line;
}

QVBoxLayout* stack(QWidget* parent, std::initializer_list<QWidget*> parts, int stretched) {
    auto* layout = new QVBoxLayout(parent);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    for (QWidget* part : parts)
        layout->addWidget(part, layout->count() == stretched);
    return layout;
}

QWidget* strip(std::initializer_list<QWidget*> parts) {
    auto* widget = new QWidget;
    widget->setMinimumHeight(widget->fontMetrics().height() + 15);
    auto* layout = new QHBoxLayout(widget);
    layout->setContentsMargins(8, 2, 8, 2);
    layout->setSpacing(6);
    for (QWidget* part : parts) {
        if (part)
            layout->addWidget(part);
        else
            layout->addStretch();
    }
    return widget;
}

QFont bolder(QFont font) {
    font.setWeight(QFont::DemiBold);
    return font;
}

const QNativeGestureEvent* pinchOf(const QEvent& event) {
    const auto* gesture =
        event.type() == QEvent::NativeGesture ? static_cast<const QNativeGestureEvent*>(&event) : nullptr;
    return gesture && gesture->gestureType() == Qt::ZoomNativeGesture ? gesture : nullptr;
}

void resizeWithinScreen(QWidget& window, QSize wanted) {
    window.resize(wanted.boundedTo(window.screen()->availableSize() * 0.9));
}

} // namespace capview
