#include "app/window/keyboard_focus.h"

#include <QAbstractScrollArea>
#include <QEvent>
#include <QSplitter>
#include <QTabBar>
#include <QTabWidget>

namespace capview {
namespace {

/// Shows the focus on a view that may have no selection to show it by, until the focus or the mouse goes elsewhere.
class FocusRing : public QWidget {
public:
    explicit FocusRing(QAbstractScrollArea& view) : QWidget(&view) {
        setObjectName("Focus ring");
        setAttribute(Qt::WA_TransparentForMouseEvents);
        setBackgroundRole(QPalette::Highlight);
        setAutoFillBackground(true);
        view.installEventFilter(this);
        view.viewport()->installEventFilter(this);
        fit();
        show();
    }

    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::Resize || event->type() == QEvent::Move) {
            fit();
        } else if (event->type() == QEvent::FocusOut || event->type() == QEvent::MouseButtonPress) {
            hide();
            deleteLater();
        }
        return false;
    }

private:
    void fit() {
        // Inside the scroll bars and the headings, which would cover it.
        setGeometry(static_cast<QAbstractScrollArea*>(parentWidget())->viewport()->geometry());
        setMask(QRegion(rect()) - rect().adjusted(2, 2, -2, -2));
    }
};

/// In the order in which they stand on screen.
QList<QWidget*> partsOf(const QWidget& widget) {
    if (const auto* tabs = qobject_cast<const QTabWidget*>(&widget))
        return {tabs->tabBar(), tabs->currentWidget()};
    QList<QWidget*> parts = widget.findChildren<QWidget*>(Qt::FindDirectChildrenOnly);
    if (const auto* splitter = qobject_cast<const QSplitter*>(&widget)) {
        parts.removeIf([splitter](QWidget* part) { return splitter->sizes().value(splitter->indexOf(part)) == 0; });
        std::ranges::stable_sort(parts, {}, [splitter](QWidget* part) { return splitter->indexOf(part); });
    }
    return parts;
}

QList<QWidget*> stopsIn(const QWidget& window) {
    QList<QWidget*> stops, pending = partsOf(window);
    while (!pending.isEmpty()) {
        QWidget* widget = pending.takeFirst();
        if (!widget || !widget->isVisible() || !widget->isEnabled() || widget->isWindow())
            continue;
        if (widget->focusPolicy() & Qt::TabFocus && !widget->focusProxy())
            stops += widget;
        pending = partsOf(*widget) + pending;
    }
    return stops;
}

} // namespace

void stepFocus(QWidget& window, bool forward) {
    QList<QWidget*> stops = stopsIn(window);
    if (stops.isEmpty())
        return;
    if (!forward)
        std::ranges::reverse(stops);
    QWidget* next = stops[(stops.indexOf(window.focusWidget()) + 1) % stops.size()];
    window.setAttribute(Qt::WA_KeyboardFocusChange);
    next->setFocus(forward ? Qt::TabFocusReason : Qt::BacktabFocusReason);
    if (auto* view = qobject_cast<QAbstractScrollArea*>(next))
        new FocusRing(*view);
}

} // namespace capview
