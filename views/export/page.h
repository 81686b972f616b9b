#pragma once

#include "model/io/output.h"
#include "views/state/scene.h"

namespace capview {

/// One web page that needs nothing else: the findings, a flame graph and the list, and the comparison if there is one.
/// A comparison must have its `sources`.
void writePage(Output& out, const Scene& scene, const QString& title);

inline bool namesPage(const QString& path) {
    return path.endsWith(".html", Qt::CaseInsensitive);
}

} // namespace capview
