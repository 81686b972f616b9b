#pragma once

#include "views/tree/tree_camera.h"
#include "views/tree/tree_content.h"

#include <QImage>

namespace capview {

/// The tree where many boxes share a pixel. Each pixel shows its costliest box, so that a hot path never vanishes.
QImage rasterOf(const TreeContent& content, const TreeCamera& camera, QSize size, QColor background);

} // namespace capview
