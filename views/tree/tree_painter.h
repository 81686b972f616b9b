#pragma once

#include "views/tree/tree_camera.h"
#include "views/tree/tree_content.h"

#include <QPalette>

namespace capview {

/// Draws the part of the tree that the camera puts within `size`.
void paintTree(QPainter& painter, const TreeContent& content, const TreeCamera& camera, QSize size,
               const QPalette& palette);

/// The calls that `paintTree` names, each with its box or its line of a shared one. None if the boxes are too small.
std::vector<std::pair<NodeId, QRectF>> boxesOf(const TreeContent& content, const TreeCamera& camera, QSize size);

} // namespace capview
