#pragma once

#include "views/common/zoomable.h"
#include "views/graph/graph_canvas.h"

class QCheckBox;
class QLabel;

namespace capview {

/// The Graph tab: the callers and callees of the selection, or the heaviest functions.
class GraphView : public QWidget, public Zoomable {
    Q_OBJECT
public:
    explicit GraphView(SectionState& state, QWidget* parent = nullptr);

    static bool canShow(const Profile& profile) { return profile.shape != Shape::Flat; }
    /// The function that the section's Graph tab is, or would be, drawn around; `kNoFunction` for the heaviest.
    static FunctionId centreOf(SectionState& state);

    GraphCanvas& canvas() { return *canvas_; }
    bool isBusy() const { return job_.isRunning(); }
    void zoomBy(double factor) override { canvas_->zoomBy(factor); }
    void fitToWindow() override { canvas_->fitToWindow(); }

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Memory {
        bool followsSelection = true;
    };

    void refresh();

    SectionState& state_;
    GraphCanvas* canvas_;
    QLabel* caption_;
    QCheckBox* follows_;
    LatestJob job_;
    std::weak_ptr<const Slice> slice_;
    FunctionId centre_ = kNoFunction;
    /// A selection that is made in the graph leaves the graph as it is.
    bool isChoosing_ = false;
};

} // namespace capview
