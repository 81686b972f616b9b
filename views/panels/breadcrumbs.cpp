#include "views/panels/breadcrumbs.h"

#include "model/query/narrowing.h"
#include "model/text/units.h"
#include "views/common/icons.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

#include <QCheckBox>
#include <QPushButton>
#include <QScrollBar>

namespace capview {

Breadcrumbs::Breadcrumbs(SectionState& state, QWidget* parent) : QScrollArea(parent), state_(state) {
    setAccessibleName("Comparison and transforms");
    setFrameShape(NoFrame);
    setWidgetResizable(true);
    setFocusPolicy(Qt::NoFocus);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    hide();
    connect(&state, &SectionState::snapshotChanged, this, &Breadcrumbs::refresh);
    connect(horizontalScrollBar(), &QScrollBar::rangeChanged, this, [this](int, int overhang) {
        setFixedHeight(widget()->sizeHint().height() + (overhang > 0 ? horizontalScrollBar()->sizeHint().height() : 0));
    });
    if (state.snapshot())
        refresh();
}

void Breadcrumbs::addButton(QHBoxLayout& row, const QString& text, const QString& icon, const QString& tooltip,
                            std::function<void()> act) {
    auto* button = new QPushButton(
        lineIcon(icon), menuText(fontMetrics().elidedText(text, Qt::ElideMiddle, fontMetrics().height() * 28)));
    button->setToolTip(tooltip);
    connect(button, &QPushButton::clicked, this, [this, act = std::move(act)] {
        if (!state_.isBusy())
            act();
    });
    row.addWidget(button);
}

void Breadcrumbs::addCrumb(QHBoxLayout& row, const QString& text, const QString& icon, const QString& tooltip,
                           std::function<void(Recipe&)> edit) {
    addButton(row, text, icon, tooltip, [this, edit = std::move(edit)] { state_.change(edit); });
}

void Breadcrumbs::addFilter(QHBoxLayout& row, const Recipe& recipe) {
    for (const auto& label : recipe.filter.labels)
        addCrumb(row, toQString(Filter{{label}}.text()), "close", "Remove this label",
                 [label](Recipe& edited) { std::erase(edited.filter.labels, label); });
    // Two ranges that are compared are named by their comparison.
    if (!recipe.filter.range || (recipe.baseline && recipe.baseline->range))
        return;
    addButton(row, toQString(formatRange(*recipe.filter.range)), "close", "Show the whole run",
              [this] { state_.setRange(std::nullopt); });
    if (!recipe.baseline)
        addButton(row, "Compare", "compare", "Compare this range with the next one that you choose",
                  [this] { state_.compareRanges(); });
}

void Breadcrumbs::refresh() {
    const Snapshot& snapshot = *state_.snapshot();
    const Recipe& recipe = snapshot.recipe;
    QWidget* crumbs = strip({});
    auto& row = *static_cast<QHBoxLayout*>(crumbs->layout());
    if (recipe.baseline) {
        addCrumb(row, recipe.baseline->label(), "close", "Stop comparing",
                 [](Recipe& edited) { edited.baseline.reset(); });
        addCrumb(row, "Swap", "compare", "Swap before and after",
                 [](Recipe& edited) { edited.baseline->isLater ^= true; });
    }
    addFilter(row, recipe);
    for (std::size_t index = 0; index < recipe.transforms.size(); ++index)
        addCrumb(row, toQString(recipe.transforms[index].label()), "close", "Remove this step",
                 [index](Recipe& edited) { edited.transforms.erase(edited.transforms.begin() + index); });
    if (const Slice& slice = *snapshot.subject; !recipe.transforms.empty()) {
        const Cost shown = slice.costs().total[kRoot];
        auto* label = new QLabel(toQString((slice.isListEstimated() ? "An estimated " : "") +
                                           formatCostWithUnit(shown, slice.metric()) + " in view, " +
                                           formatShare(shareOf(shown, slice.total())) + " of the program"));
        label->setTextFormat(Qt::PlainText);
        label->setForegroundRole(QPalette::PlaceholderText);
        row.addWidget(label);
    }
    for (const std::string& caveat : filterCaveats(*snapshot.subject)) {
        auto* label = new ElidedLabel(toQString(caveat));
        label->setForegroundRole(QPalette::BrightText);
        row.addWidget(label);
    }
    row.addStretch();
    if (recipe.hasFocus()) {
        auto* shares = new QCheckBox("Shares of the focus");
        shares->setToolTip("On: shares and colours are of the focus. Off: of the whole program.");
        shares->setChecked(!recipe.keepsProgramShares);
        connect(shares, &QCheckBox::clicked, this,
                [this](bool on) { state_.change([on](Recipe& edited) { edited.keepsProgramShares = !on; }); });
        row.insertWidget(row.count() - 1, shares);
    }
    setWidget(crumbs);
    setFixedHeight(crumbs->sizeHint().height() +
                   (horizontalScrollBar()->maximum() > 0 ? horizontalScrollBar()->sizeHint().height() : 0));
    setVisible(recipe.baseline || !recipe.filter.isEmpty() || !recipe.transforms.empty());
}

} // namespace capview
