#pragma once

#include <QBoxLayout>
#include <QLabel>

class QLineEdit;
class QNativeGestureEvent;
class QToolButton;

/// Small widgets that several panels are made of.
namespace capview {

/// To each side of the text in a table's cells and headings.
constexpr int kCellPadding = 7;

/// One line of plain text that gives way when room is short, and is then whole in its tooltip.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(const QString& text = {});
    /// The start gives way before the end does.
    void setParts(const QString& start, const QString& end);
    /// What fits. A number is there whole or not at all.
    QString shownText() const;
    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    bool event(QEvent* event) override;

private:
    QString end_;
};

/// A flat button that shows an icon, with a name for tooltips and screen readers.
QToolButton* iconButton(const QString& icon, const QString& name);

/// A field for a few letters to look for. A file dropped on it goes to the window.
QLineEdit* findField(const QString& icon, const QString& placeholder, const QString& name);

/// Gives a window that size or, on a small screen, as much of it as leaves room for the frame.
void resizeWithinScreen(QWidget& window, QSize wanted);

/// A line across or down a layout.
QWidget* rule(Qt::Orientation orientation = Qt::Horizontal);

/// Top to bottom with no gaps; the part at `stretched` takes the spare room.
QVBoxLayout* stack(QWidget* parent, std::initializer_list<QWidget*> parts, int stretched);
/// A strip of controls from left to right. A null part takes the spare room.
QWidget* strip(std::initializer_list<QWidget*> parts);

QFont bolder(QFont font);

/// Null unless the event is a step of a pinch on a touchpad.
const QNativeGestureEvent* pinchOf(const QEvent& event);

} // namespace capview
