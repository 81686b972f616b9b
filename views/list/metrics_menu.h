#pragma once

#include <functional>

class QHeaderView;
class QMenu;

namespace capview {

class SectionState;

/// Makes the menu of a table's header, which chooses the metrics to show beside the section's own.
/// `addOthers` may put entries before those, each time that it opens.
QMenu* addMetricsMenu(QHeaderView& header, SectionState& state, const std::function<void(QMenu&)>& addOthers = {});

} // namespace capview
