#pragma once

#include "views/list/table_view.h"

namespace capview {

class ElidedLabel;

/// Who calls the selected function and whom it calls, with the calls and the cost of each edge.
class CallersPanel : public QWidget {
    Q_OBJECT
public:
    explicit CallersPanel(SectionState& state, QWidget* parent = nullptr);

private:
    struct Lists;

    void refresh();
    void present(std::shared_ptr<const Lists> lists, const QString& noCallers, const QString& noCallees);
    void goTo(const std::vector<Edge>& edges, const QModelIndex& index);

    SectionState& state_;
    ElidedLabel* title_;
    TableView *callers_, *callees_;
    std::shared_ptr<const Lists> lists_;
    SharedSlice slice_;
    FunctionId function_ = kNoFunction;
    LatestJob job_;
};

} // namespace capview
