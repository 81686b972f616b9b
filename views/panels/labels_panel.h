#pragma once

#include "model/base/latest_job.h"
#include "model/query/query.h"

#include <QTreeWidget>

namespace capview {

/// The labels of a profile's samples, with the cost of each value. Ticking values keeps only their samples.
class LabelsPanel : public QTreeWidget {
    Q_OBJECT
public:
    explicit LabelsPanel(QWidget* parent = nullptr);

    void present(const Query& query);

signals:
    void chosen(const capview::Labels& labels);

protected:
    void showEvent(QShowEvent* event) override;

private:
    using Costs = std::map<std::string, std::map<std::string, Cost>>;

    void refresh();
    void fill(const Costs& costs);
    void showTicks();
    void toggle(QTreeWidgetItem* item);

    Query query_;
    std::optional<Query> counted_; ///< What the costs are of.
    std::map<QTreeWidgetItem*, Labels::value_type> labels_;
    LatestJob job_;
};

} // namespace capview
