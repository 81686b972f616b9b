#pragma once

#include "views/tree/tree_camera.h"
#include "views/tree/tree_content.h"

#include <QPalette>

namespace capview {

/// Draws the lines from callers to callees that cross a picture of `size`. They fan out from the caller's edge, so that
/// a column reads as siblings.
void paintLinks(QPainter& painter, const TreeContent& content, const TreeCamera& camera, QSize size,
                const QPalette& palette);

} // namespace capview
