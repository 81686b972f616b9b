#pragma once

#include "model/tables/chart_bars.h"
#include "views/state/section_state.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QScrollArea;

namespace capview {

class BarChart;

/// The charts that the profile has data for, one at a time. A click on a bar selects what it stands for.
class ChartsView : public QWidget {
    Q_OBJECT
public:
    explicit ChartsView(SectionState& state, QWidget* parent = nullptr);

    ChartKind kind() const;
    void setKind(ChartKind kind);

signals:
    void scopeChosen(const capview::Scope& scope);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void listKinds();
    /// Catches up with the state; a hidden view sleeps until it is shown.
    void refresh();
    void present(const Chart& chart);
    void outlineSelection();
    void choose(int index);

    SectionState& state_;
    QComboBox* kinds_;
    QLabel* title_;
    QScrollArea* area_;
    BarChart* chart_ = nullptr; ///< Made when first shown, since that takes a while.
    LatestJob job_;
    bool isChoosing_ = false;
};

} // namespace capview
