#pragma once

#include "views/tree/tree_content.h"

#include <QByteArray>

namespace capview {

struct DrawnGraph;

enum class PictureFormat { Svg, Png };

/// The format that a file name asks for, if any.
std::optional<PictureFormat> pictureFormatOf(const QString& path);

/// The boxes that show, under a title and the legend. A tree too large for one picture is drawn smaller.
QByteArray treePicture(const TreeContent& content, const QString& title, PictureFormat format);
QByteArray graphPicture(const DrawnGraph& graph, const Scene& scene, const QString& title, PictureFormat format);
QByteArray flamePicture(const Scene& scene, const QString& title, PictureFormat format);

} // namespace capview
