#pragma once

#include <QApplication>
#include <QDialog>
#include <QMainWindow>
#include <QMenu>
#include <QRandomGenerator>
#include <QRegularExpression>
#include <QTest>
#include <QTimer>

namespace capview::test {

/// Uses a window at random, through the same path as a real mouse and keyboard. It cancels every dialog, so it writes
/// no file and starts no editor.
class Monkey {
public:
    Monkey(QMainWindow& window, unsigned seed) : window_(window), random_(seed) {
        const QRegularExpression leadsAway("…|&Quit|About|Manual|Tour");
        for (QAction* action : window.findChildren<QAction*>(QRegularExpression("^[A-Z]"))) {
            if (action->text().contains(leadsAway) && !action->text().contains("Ranges"))
                QObject::disconnect(action, &QAction::triggered, nullptr, nullptr);
            else if (!action->text().contains(QRegularExpression("Open|Clo&se|&Light|&Dark|De&sktop")))
                commands_ += action;
        }
        // A menu or a dialog may have an event loop of its own, from which only a timer gets out.
        QObject::connect(&answering_, &QTimer::timeout, [this] { answer(); });
        answering_.start(2);
    }

    int below(qsizetype limit) { return random_.bounded(static_cast<int>(limit)); }
    template <typename List>
    auto anyOf(const List& all) {
        return std::data(all)[below(std::ssize(all))];
    }

    void act() {
        if (!window_.isActiveWindow())
            window_.activateWindow();
        using Deed = void (Monkey::*)();
        (this->*anyOf<std::initializer_list<Deed>>({&Monkey::click, &Monkey::click, &Monkey::click, &Monkey::drag,
                                                    &Monkey::turnWheel, &Monkey::pressKeys, &Monkey::pressKeys,
                                                    &Monkey::command, &Monkey::command, &Monkey::hover}))();
        if (below(60) == 0)
            window_.resize(300 + below(1200), 200 + below(700));
        // Unlike `processEvents`, this also deletes what was to be deleted later.
        do
            QTest::qWait(0);
        while (QApplication::activePopupWidget() || QApplication::activeModalWidget());
    }

    void note(const QString& deed) { deeds_ += deed; }
    QString lastDeeds() const { return deeds_.mid(std::max<qsizetype>(0, deeds_.size() - 12)).join("; "); }

private:
    /// In any widget on show, so that small ones get their turn, but more often in a large one.
    QPoint anyPoint(const QString& deed) {
        QWidgetList shown = window_.findChildren<QWidget*>();
        shown.removeIf([this](const QWidget* one) {
            return !one->isVisible() || one->window() != &window_ || one->rect().isEmpty() || one->layout() ||
                   one->childAt(one->rect().center());
        });
        const auto area = [](const QWidget* one) { return one->width() * one->height(); };
        QWidget* widget = anyOf(shown);
        for (int others = below(3) * below(12); others > 0; --others)
            widget = std::ranges::max(widget, anyOf(shown), {}, area);
        // Rows and boxes gather at the top.
        const int y = below(below(2) ? widget->height() : std::min(widget->height(), 90));
        const QPoint point = widget->mapTo(&window_, QPoint(below(widget->width()), y));
        const QWidget* hit = window_.childAt(point);
        note(deed + " " + (hit ? hit->metaObject()->className() : "nothing"));
        return point;
    }

    Qt::KeyboardModifiers anyModifiers() {
        return below(3) ? Qt::NoModifier : anyOf(std::array{Qt::ShiftModifier, Qt::ControlModifier, Qt::AltModifier});
    }

    void click() {
        const Qt::MouseButton button =
            below(4) ? Qt::LeftButton : anyOf(std::array{Qt::RightButton, Qt::MiddleButton, Qt::BackButton});
        const QTest::MouseAction action = below(4) ? QTest::MouseClick : QTest::MouseDClick;
        const Qt::KeyboardModifiers modifiers = anyModifiers();
        QTest::mouseEvent(action, window_.windowHandle(), button, modifiers, anyPoint("click"));
    }

    /// Commands and keys come in the middle of some.
    void drag() {
        const Qt::KeyboardModifiers modifiers = anyModifiers();
        QPoint point = anyPoint("drag");
        QTest::mousePress(window_.windowHandle(), Qt::LeftButton, modifiers, point);
        for (int moves = 1 + below(3); moves > 0; --moves) {
            point += QPoint{below(400) - 200, below(120) - 60};
            QTest::mouseMove(window_.windowHandle(), point);
            if (below(6) == 0)
                below(2) ? command() : pressKeys();
        }
        QTest::mouseRelease(window_.windowHandle(), Qt::LeftButton, modifiers, point);
    }

    void hover() {
        const QPoint point = anyPoint("hover");
        QTest::mouseMove(window_.windowHandle(), point);
        if (QWidget* widget = window_.childAt(point)) {
            QHelpEvent event(QEvent::ToolTip, widget->mapFrom(&window_, point), window_.mapToGlobal(point));
            QApplication::sendEvent(widget, &event);
        }
    }

    void turnWheel() {
        const QPoint point = anyPoint("wheel"), turn(0, 120 * anyOf(std::array{-40, -3, -1, 1, 3, 40}));
        QWheelEvent event(point, window_.mapToGlobal(point), {}, below(5) ? turn : turn.transposed(), Qt::NoButton,
                          anyModifiers(), Qt::NoScrollPhase, false);
        QApplication::sendEvent(window_.windowHandle(), &event);
    }

    void pressKeys() {
        static constexpr std::array kKeys{
            Qt::Key_Up,    Qt::Key_Down, Qt::Key_Left,   Qt::Key_Right,     Qt::Key_Home,     Qt::Key_End,
            Qt::Key_Space, Qt::Key_Tab,  Qt::Key_Return, Qt::Key_Escape,    Qt::Key_PageDown, Qt::Key_PageUp,
            Qt::Key_Menu,  Qt::Key_F3,   Qt::Key_Delete, Qt::Key_Backspace, Qt::Key_Backtab};
        static constexpr std::string_view kSigns = "abcdefghijklmnopqrstuvwxyz0123456789+-=*/[](),.\\";
        const Qt::KeyboardModifiers modifiers = anyModifiers();
        const Qt::Key key = below(3) ? anyOf(kKeys) : QTest::asciiToKey(anyOf(kSigns));
        const QWidget* focused = window_.focusWidget();
        note(QKeySequence(QKeyCombination(modifiers, key)).toString() + " in " +
             (focused ? focused->metaObject()->className() : "nothing"));
        for (int times = 1 + below(3); times > 0; --times)
            QTest::keyClick(window_.windowHandle(), key, modifiers);
    }

    void command() {
        // Each view gets its turn.
        QAction* action = anyOf(commands_);
        for (int tries = below(4) ? 0 : 100; tries > 0 && !action->actionGroup(); --tries)
            action = anyOf(commands_);
        note(action->objectName());
        if (action->isEnabled() && !QApplication::activePopupWidget() && !QApplication::activeModalWidget())
            action->trigger();
    }

    void answer() {
        if (QWidget* popup = QApplication::activePopupWidget()) {
            auto* menu = qobject_cast<QMenu*>(popup);
            if (menu && !menu->isEmpty() && below(4)) {
                QAction* action = anyOf(menu->actions());
                note("choose " + action->text());
                // What it opens needs this timer to go on.
                QTimer::singleShot(0, menu, [menu, point = menu->actionGeometry(action).center()] {
                    if (!menu->isVisible())
                        return;
                    QMouseEvent move(QEvent::MouseMove, point, menu->mapToGlobal(point), {}, {}, {});
                    QApplication::sendEvent(menu, &move);
                    menu->setActiveAction(menu->actionAt(point));
                    QTest::keyClick(menu, Qt::Key_Return);
                });
            } else if (!menu && below(4)) {
                QTest::keyClick(popup, anyOf(std::array{Qt::Key_Down, Qt::Key_Up, Qt::Key_Return}));
            } else {
                popup->close();
            }
        } else if (auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget())) {
            dialog->reject();
        }
    }

    QMainWindow& window_;
    QRandomGenerator random_;
    QList<QAction*> commands_;
    QStringList deeds_;
    QTimer answering_;
};

} // namespace capview::test
