#include "views/export/title.h"

#include "views/common/text.h"

#include <QStringList>

namespace capview {

QString titleOf(const Query& query) {
    QStringList parts{toQString(query.scope.name)};
    if (!query.filter.isEmpty())
        parts += toQString(query.filter.text());
    for (const Transform& transform : query.transforms)
        parts += toQString(transform.label());
    return parts.join(" · ");
}

} // namespace capview
