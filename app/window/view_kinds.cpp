#include "app/window/view_kinds.h"

#include "views/charts/charts_view.h"
#include "views/flame/flame_view.h"
#include "views/graph/graph_view.h"
#include "views/list/outline_view.h"
#include "views/source/source_view.h"
#include "views/time/time_view.h"
#include "views/tree/tree_view.h"

namespace capview {
namespace {

template <typename View, auto... kArguments>
QWidget* make(SectionState& state) {
    return new View(state, kArguments...);
}

/// Allocations say nothing of how long a call took.
bool hasCallsInTime(const Profile& profile) {
    return hasTimes(profile) && !std::ranges::all_of(profile.metrics, &Metric::isMemory);
}

constexpr ViewKind kKinds[] = {
    {"&Tree", "Ctrl+1", make<TreeView>},
    {"Fla&me", "Ctrl+2", make<FlameView>},
    {"Bottom-&up", "Ctrl+3", make<OutlineView, CallTreeModel::Direction::BottomUp>},
    {"Out&line", "Ctrl+4", make<OutlineView, CallTreeModel::Direction::TopDown>},
    {"Cha&rts", "Ctrl+5", make<ChartsView>, nullptr, true},
    {"Time", "Ctrl+8", make<TimeView>, hasCallsInTime},
    {"&Graph", "Ctrl+Shift+G", make<GraphView>, GraphView::canShow, true},
    {"Source", "Ctrl+9", make<SourceView>, SourceView::canShow, true},
};

} // namespace

std::span<const ViewKind> viewKinds() {
    return kKinds;
}

} // namespace capview
