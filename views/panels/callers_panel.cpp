#include "views/panels/callers_panel.h"

#include "model/tables/item_data.h"
#include "model/text/names.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

namespace capview {
namespace {

/// In a comparison, how each edge changed.
Neighbours neighboursIn(const Snapshot& snapshot, FunctionId function) {
    Neighbours after = neighboursOf(*snapshot.slice, function);
    if (!snapshot.comparison)
        return after;
    const Neighbours before = neighboursOf(*snapshot.comparison->before, function);
    return {edgeChanges(before.callers, std::move(after.callers)),
            edgeChanges(before.callees, std::move(after.callees))};
}

SharedTable listOf(const Snapshot& snapshot, const std::vector<Edge>& edges, const char* heading) {
    SharedTable list = snapshot.comparison ? edgeChangeList(snapshot.comparison, edges, heading)
                                           : edgeList(snapshot.slice, edges, heading);
    list->prepare();
    return list;
}

} // namespace

struct CallersPanel::Lists {
    Neighbours neighbours;
    SharedTable callers, callees;

    Lists(const Snapshot& snapshot, FunctionId function)
        : neighbours(function == kNoFunction ? Neighbours() : neighboursIn(snapshot, function)),
          callers(listOf(snapshot, neighbours.callers, "Callers")),
          callees(listOf(snapshot, neighbours.callees, "Callees")) {}
};

CallersPanel::CallersPanel(SectionState& state, QWidget* parent)
    : QWidget(parent), state_(state), title_(new ElidedLabel), callers_(new TableView(state, "Callers")),
      callees_(new TableView(state, "Callees")) {
    title_->setFont(bolder(font()));
    setMinimumWidth(fontMetrics().height() * 12);
    stack(this, {strip({title_}), callers_, rule(), callees_}, 1)->setStretch(3, 1);
    for (TableView* table : {callers_, callees_}) {
        table->setMinimumHeight(fontMetrics().height() * 3);
        table->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    }
    connect(&state, &SectionState::snapshotChanged, this, &CallersPanel::refresh);
    connect(&state, &SectionState::selectionChanged, this, &CallersPanel::refresh);
    connect(callers_, &QTableView::activated, this,
            [this](const QModelIndex& index) { goTo(lists_->neighbours.callers, index); });
    connect(callees_, &QTableView::activated, this,
            [this](const QModelIndex& index) { goTo(lists_->neighbours.callees, index); });
    if (state.snapshot())
        refresh();
}

void CallersPanel::refresh() {
    const SharedSlice slice = state_.snapshot()->slice;
    const FunctionId function = state_.selection().function;
    if (slice == slice_ && function == function_)
        return;
    // Rows of another slice must not stay until the answer comes: their ids mean something else now.
    const bool isNewSlice = std::exchange(slice_, slice) != slice;
    function_ = function;
    if (isNewSlice || function == kNoFunction) {
        job_.cancel();
        title_->setText("Callers and callees");
        present(nullptr, "Select a function to see who calls it.", "Select a function to see what it calls.");
    }
    if (function == kNoFunction)
        return;
    job_.start(
        [this, snapshot = state_.snapshot(), function](Progress&) {
            return [this, lists = makeLarge<Lists>(*snapshot, function)] {
                title_->setText(toQString(briefName(slice_->nameOfFunction(function_))));
                present(lists, "No caller is known.", "It calls nothing that the profile has.");
            };
        },
        [this](const QString& message) { present(nullptr, message, {}); });
}

/// Without lists, it shows only their headings.
void CallersPanel::present(std::shared_ptr<const Lists> lists, const QString& noCallers, const QString& noCallees) {
    if (!lists)
        lists = std::make_shared<Lists>(*state_.snapshot(), kNoFunction);
    callers_->setTable(lists->callers);
    callees_->setTable(lists->callees);
    lists_ = std::move(lists);
    callers_->setEmptyText(noCallers);
    callees_->setEmptyText(noCallees);
}

void CallersPanel::goTo(const std::vector<Edge>& edges, const QModelIndex& index) {
    const Edge edge = *std::ranges::find(edges, index.data(FunctionRole).toUInt(), &Edge::function);
    if (edge.node != kNoNode)
        state_.selectNode(edge.node);
    else
        state_.selectFunction(edge.function);
}

} // namespace capview
