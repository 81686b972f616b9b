#pragma once

#include "views/tree/tree_camera.h"
#include "views/tree/tree_content.h"

#include <QWidget>

namespace capview {

/// The whole tree in small, with a frame around the part in view. A click or a drag moves the view there.
class Minimap : public QWidget {
    Q_OBJECT
public:
    Minimap(const TreeContent& content, QWidget* parent);

    /// The boxes or their colours have changed.
    void redraw();
    /// The part in view, in the layout's cells.
    void setCellsInView(const QRectF& cells);

signals:
    void cellChosen(QPointF cell);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    TreeCamera camera() const;

    const TreeContent& content_;
    QImage picture_;
    QRectF cells_;
};

} // namespace capview
