#pragma once

#include "model/query/query.h"

#include <QString>

namespace capview {

/// For a picture or a page: the scope, and each thing that the query does to it.
QString titleOf(const Query& query);

} // namespace capview
