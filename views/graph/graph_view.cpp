#include "views/graph/graph_view.h"

#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/graph/graph_painter.h"

#include <QCheckBox>
#include <QScopedValueRollback>

namespace capview {

GraphView::GraphView(SectionState& state, QWidget* parent)
    : QWidget(parent), state_(state), canvas_(new GraphCanvas(state)), caption_(new ElidedLabel),
      follows_(new QCheckBox("Around the selection")) {
    caption_->setForegroundRole(QPalette::PlaceholderText);
    follows_->setToolTip("On: the callers and callees of the selection. Off: the heaviest functions.");
    follows_->setChecked(state.memory<Memory>().followsSelection);
    stack(this, {strip({caption_, nullptr, follows_}), canvas_}, 1);
    setFocusProxy(canvas_);

    connect(&state, &SectionState::snapshotChanged, this, &GraphView::refresh);
    connect(&state, &SectionState::selectionChanged, this, &GraphView::refresh);
    connect(follows_, &QCheckBox::toggled, this, [this](bool follows) {
        state_.memory<Memory>().followsSelection = follows;
        refresh();
    });
    connect(canvas_, &GraphCanvas::chosen, this, [this](FunctionId function, SectionState::Step step) {
        const QScopedValueRollback choosing(isChoosing_, true);
        if (function != state_.selection().function)
            state_.selectFunction(function, step);
    });
    connect(canvas_, &GraphCanvas::activated, this, [this] {
        follows_->setChecked(true);
        refresh();
    });
}

FunctionId GraphView::centreOf(SectionState& state) {
    const FunctionId selected = state.selection().function;
    return state.memory<Memory>().followsSelection && state.snapshot()->slice->costOf(selected) ? selected
                                                                                                : kNoFunction;
}

void GraphView::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void GraphView::refresh() {
    if (!state_.snapshot())
        return;
    const SharedSlice slice = state_.snapshot()->slice;
    // The boxes of another slice must not stay until the answer comes: their ids mean something else now.
    const bool isNewSlice = slice != slice_.lock();
    if (isNewSlice) {
        job_.cancel();
        slice_.reset();
        caption_->clear();
        canvas_->showMessage("Laying out…");
    }
    if (!isVisible())
        return;
    if (isChoosing_ || (!isNewSlice && centreOf(state_) == centre_))
        return canvas_->reveal(state_.selection().function);
    slice_ = slice;
    centre_ = centreOf(state_);
    job_.start(
        [this, slice, centre = centre_](Progress& progress) -> LatestJob::Reply {
            return
                [this, slice,
                 graph = std::make_shared<DrawnGraph>(laidOut(excerptOf(*slice, centre), slice->metric(), progress))] {
                    caption_->setText(toQString(captionOf(graph->excerpt, *slice)));
                    canvas_->showGraph(graph);
                };
        },
        [this](const QString& message) {
            // So that it is tried again, once what was missing may have been installed.
            slice_.reset();
            caption_->clear();
            canvas_->showMessage(capitalised(message) + ".");
        });
}

} // namespace capview
