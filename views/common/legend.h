#pragma once

#include "views/common/colour_scale.h"

#include <QAbstractButton>

namespace capview {

/// Shows what the colours mean. It is a button, since the natural way to change them is to click it.
class Legend : public QAbstractButton {
public:
    explicit Legend(QWidget* parent = nullptr);

    void setScale(const ColourScale& scale);
    QSize sizeHint() const override;

    /// Draws a scale from the rectangle's left, for exported pictures too.
    static void paint(QPainter& painter, QRectF rect, const std::vector<Swatch>& entries, const QFont& font);
    static double widthOf(const std::vector<Swatch>& entries, const QFont& font);

protected:
    void paintEvent(QPaintEvent* event) override;
    bool event(QEvent* event) override;

private:
    std::vector<Swatch> entries_;
};

} // namespace capview
