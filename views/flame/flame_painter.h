#pragma once

#include "views/flame/flame_layout.h"
#include "views/state/scene.h"

#include <QPalette>

namespace capview {

int flameRowHeight(const QFont& font);

/// Draws boxes with the program on top, scrolled up by `scroll` pixels.
void paintFlame(QPainter& painter, const Scene& scene, std::span<const FlameBox> boxes, double scroll,
                const QPalette& palette);

} // namespace capview
