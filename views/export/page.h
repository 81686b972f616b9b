#pragma once

#include "model/io/output.h"
#include "views/state/scene.h"

namespace capview {

/// One web page that needs nothing else: the findings, a flame graph and the list, and the comparison if there is one.
/// A comparison must have its `sources`. Only with `sourceFolders`, even none, does it hold source text.
void writePage(Output& out, const Scene& scene, const QString& title, const std::optional<QStringList>& sourceFolders);

inline bool namesPage(const QString& path) {
    return path.endsWith(".html", Qt::CaseInsensitive);
}

} // namespace capview
