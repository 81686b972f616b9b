#include "views/charts/charts_view.h"

#include "views/charts/bar_chart.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

#include <QComboBox>
#include <QScopedValueRollback>
#include <QScrollArea>

namespace capview {

ChartsView::ChartsView(SectionState& state, QWidget* parent)
    : QWidget(parent), state_(state), kinds_(new QComboBox), title_(new ElidedLabel), area_(new QScrollArea) {
    kinds_->setAccessibleName("Chart");
    kinds_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    title_->setForegroundRole(QPalette::PlaceholderText);
    area_->setFrameShape(QFrame::NoFrame);
    area_->setWidgetResizable(true);
    area_->setFocusPolicy(Qt::NoFocus);
    area_->viewport()->setBackgroundRole(QPalette::Base);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    setFocusProxy(kinds_);
    stack(this, {strip({kinds_, title_, nullptr}), area_}, 1);

    connect(kinds_, &QComboBox::activated, this, &ChartsView::refresh);
    connect(&state, &SectionState::snapshotChanged, this, &ChartsView::listKinds);
    connect(&state, &SectionState::lookChanged, this, &ChartsView::refresh);
    connect(&state, &SectionState::selectionChanged, this, [this] {
        if (isChoosing_)
            return;
        if (kind() == ChartKind::AcrossDumps || kind() == ChartKind::Buckets)
            refresh();
        else if (chart_)
            outlineSelection();
    });
    connect(&state, &SectionState::aboutToHide, this, [this] { state_.memory<ChartKind>() = kind(); });
    setKind(state.memory<ChartKind>());
    if (state.snapshot())
        listKinds();
}

ChartKind ChartsView::kind() const {
    return static_cast<ChartKind>(kinds_->currentData().toInt());
}

void ChartsView::setKind(ChartKind kind) {
    if (kinds_->count() == 0)
        kinds_->addItem({}, static_cast<int>(kind));
    kinds_->setCurrentIndex(std::max(0, kinds_->findData(static_cast<int>(kind))));
    refresh();
}

void ChartsView::listKinds() {
    using enum ChartKind;
    const ChartKind wanted = kind();
    const Snapshot& snapshot = *state_.snapshot();
    kinds_->clear();
    for (const auto& [chart, name] : {std::pair{TopFunctions, "Top functions"},
                                      {Modules, "Modules"},
                                      {Sections, "Threads or processors"},
                                      {AcrossDumps, "Function across dumps"},
                                      {Buckets, "Hits by place"}})
        if (chart == TopFunctions || (!snapshot.comparison && hasChart(*snapshot.recipe.profile, chart)))
            kinds_->addItem(name, static_cast<int>(chart));
    if (chart_)
        present({});
    setKind(wanted);
}

void ChartsView::showEvent(QShowEvent* /*event*/) {
    if (!chart_) {
        area_->setWidget(chart_ = new BarChart);
        setTabOrder(kinds_, chart_);
        connect(chart_, &BarChart::chosen, this, &ChartsView::choose);
    }
    refresh();
}

void ChartsView::refresh() {
    job_.cancel();
    if (!isVisible() || !chart_ || !state_.snapshot())
        return;
    job_.start(
        [this, snapshot = state_.snapshot(), kind = kind(), function = state_.selection().function](Progress&) {
            return [this, chart = snapshot->comparison ? chartOf(*snapshot->comparison)
                                                       : chartOf(kind, *snapshot->slice, function)] { present(chart); };
        },
        [this](const QString& message) { present({message.toStdString()}); });
}

void ChartsView::present(const Chart& chart) {
    title_->setText(toQString(chart.title));
    chart_->setFont(state_.look().tree.font);
    chart_->setBars(chart.bars, state_.treeScale());
    outlineSelection();
}

void ChartsView::outlineSelection() {
    const std::vector<Bar>& bars = chart_->bars();
    const auto selected = std::ranges::find_if(bars, [this](const Bar& bar) {
        return bar.scope ? *bar.scope == state_.recipe().scope
                         : bar.function == state_.selection().function && kind() != ChartKind::Buckets;
    });
    chart_->setCurrent(selected == bars.end() ? -1 : static_cast<int>(selected - bars.begin()));
}

void ChartsView::choose(int index) {
    const QScopedValueRollback choosing(isChoosing_, true);
    area_->ensureVisible(0, static_cast<int>(chart_->rowOf(index).center().y()), 0, fontMetrics().height());
    if (const Bar bar = chart_->bars()[index]; bar.scope) {
        outlineSelection();
        emit scopeChosen(*bar.scope);
    } else {
        state_.selectFunction(bar.function);
    }
}

} // namespace capview
