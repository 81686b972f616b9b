#include "views/panels/labels_panel.h"

#include "model/text/units.h"
#include "views/common/text.h"

#include <QHeaderView>

namespace capview {
namespace {

/// By key and value, whatever labels the query asks for.
auto costsOfLabels(const Query& query) {
    const Profile& profile = *query.profile;
    const Sieve sieve(profile, {.range = query.filter.range});
    std::vector<Cost> ofSet(profile.labels.size());
    for (const std::size_t index : query.scope.sections) {
        const Samples& samples = profile.sections[index].samples;
        sieve.forEachSample(samples, [&](std::size_t row) {
            stopIfCancelled(row);
            addTo(ofSet[samples.labels[row]], samples.weights[query.metric][row]);
        });
    }
    std::map<std::string, std::map<std::string, Cost>> costs;
    for (LabelSetId set = 0; set < ofSet.size(); ++set)
        for (const auto& [key, value] : profile.labels[set])
            addTo(costs[key][value], ofSet[set]);
    return costs;
}

} // namespace

LabelsPanel::LabelsPanel(QWidget* parent) : QTreeWidget(parent) {
    setAccessibleName("Labels");
    setFrameShape(NoFrame);
    setColumnCount(2);
    setHeaderHidden(true);
    setIndentation(12);
    // The names of classes and the paths of requests differ at their ends.
    setTextElideMode(Qt::ElideLeft);
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(0, QHeaderView::Stretch);
    header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
    viewport()->setBackgroundRole(QPalette::Window);
    connect(this, &QTreeWidget::itemChanged, this, &LabelsPanel::toggle);
}

void LabelsPanel::present(const Query& query) {
    query_ = query;
    refresh();
}

void LabelsPanel::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void LabelsPanel::refresh() {
    const Query wanted{.profile = query_.profile,
                       .scope = query_.scope,
                       .metric = query_.metric,
                       .filter = {.range = query_.filter.range}};
    showTicks();
    if (!isVisible() || !wanted.profile || wanted == counted_)
        return;
    counted_ = wanted;
    job_.start([this, wanted](Progress&) { return [this, costs = costsOfLabels(wanted)] { fill(costs); }; },
               [](const QString&) {});
}

void LabelsPanel::fill(const Costs& costs) {
    constexpr std::size_t kMostValues = 200;
    const QSignalBlocker blocker(this);
    clear();
    labels_.clear();
    for (const auto& [key, ofValue] : costs) {
        auto* heading = new QTreeWidgetItem(this, {toQString(key)});
        std::vector<std::pair<std::string, Cost>> values(ofValue.begin(), ofValue.end());
        std::ranges::stable_sort(values, std::greater(), [](const auto& value) { return value.second; });
        for (const auto& [value, cost] : std::span(values).first(std::min(values.size(), kMostValues))) {
            auto* item = new QTreeWidgetItem(
                heading, {toQString(value), toQString(formatCost(cost, counted_->profile->metrics[counted_->metric]))});
            item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
            item->setToolTip(0, plainTooltip(toQString(value)));
            labels_[item] = {key, value};
        }
        if (values.size() > kMostValues)
            (new QTreeWidgetItem(heading, {toQString(counted(std::ssize(values) - kMostValues, "smaller value"))}))
                ->setDisabled(true);
    }
    expandAll();
    showTicks();
}

void LabelsPanel::showTicks() {
    const QSignalBlocker blocker(this);
    for (const auto& [item, label] : labels_)
        item->setCheckState(0, std::ranges::count(query_.filter.labels, label) > 0 ? Qt::Checked : Qt::Unchecked);
}

void LabelsPanel::toggle(QTreeWidgetItem* item) {
    Labels labels = query_.filter.labels;
    if (std::erase(labels, labels_.at(item)) == 0)
        labels.push_back(labels_.at(item));
    query_.filter.labels = labels;
    emit chosen(labels);
}

} // namespace capview
