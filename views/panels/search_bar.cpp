#include "views/panels/search_bar.h"

#include "model/text/units.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

#include <QKeyEvent>
#include <QLineEdit>
#include <QToolButton>

namespace capview {
namespace {

QString summaryOf(const SectionState& state) {
    const Matches& matches = *state.matches();
    const Slice& slice = *state.snapshot()->slice;
    if (!matches.error.isEmpty())
        return matches.error;
    const std::string untested =
        matches.untested == 0 ? "" : " · too slow to try on " + counted(static_cast<Count>(matches.untested), "name");
    if (matches.count == 0 && matches.nodes.empty())
        return toQString("No match" + untested);
    const NodeId selected = state.selection().node;
    const bool isOnMatch = std::ranges::binary_search(matches.nodes, selected);
    return toQString(
        (isOnMatch ? formatCount(static_cast<Count>(matches.countBefore(slice.order(), selected)) + 1) + " of " : "") +
        formatCount(std::ssize(matches.nodes)) + (matches.nodes.size() == 1 ? " box · " : " boxes · ") +
        (matches.isTotalEstimated ? "estimated " : "") + formatCostWithUnit(matches.total, slice.metric()) + " · " +
        formatShare(slice.share(matches.total)) + (state.snapshot()->comparison ? " (after)" : "") + untested);
}

} // namespace

SearchBar::SearchBar(QWidget* parent)
    : QWidget(parent), result_(new ElidedLabel), field_(findField("search", "Search functions", "Search functions")),
      expression_(iconButton("expression", "Regular expression")),
      previous_(iconButton("up", "Previous match (Shift+F3)")), next_(iconButton("down", "Next match (F3)")) {
    field_->setMaximumWidth(fontMetrics().height() * 15);
    field_->setMinimumWidth(fontMetrics().height() * 7);
    expression_->setCheckable(true);
    result_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    result_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(4, 0, 2, 0);
    row->setSpacing(2);
    row->addWidget(result_, 1);
    row->addSpacing(6);
    row->addWidget(field_, 2);
    for (QToolButton* button : {expression_, previous_, next_})
        row->addWidget(button);

    connect(field_, &QLineEdit::textChanged, this, &SearchBar::search);
    connect(expression_, &QToolButton::clicked, this, &SearchBar::search);
    connect(previous_, &QToolButton::clicked, this, [this] { state_->stepToMatch(-1); });
    connect(next_, &QToolButton::clicked, this, [this] { state_->stepToMatch(1); });
}

void SearchBar::search() {
    const auto syntax = expression_->isChecked() ? SearchSyntax::RegularExpression : SearchSyntax::Text;
    if (state_ && (state_->pattern() != field_->text() || state_->syntax() != syntax))
        state_->search(field_->text(), syntax);
}

void SearchBar::present(SectionState* state) {
    state_ = state;
    setEnabled(state != nullptr);
    expression_->setChecked(state && state->syntax() == SearchSyntax::RegularExpression);
    if (const QString pattern = state ? state->pattern() : QString(); pattern != field_->text())
        field_->setText(pattern);
    const Matches* matches = state ? state->matches() : nullptr;
    result_->setText(matches ? summaryOf(*state) : QString());
    // Short of room, the answer matters more than a wide field.
    static_cast<QHBoxLayout*>(layout())->setStretchFactor(result_, matches ? 4 : 1);
    result_->setForegroundRole(matches && !matches->error.isEmpty() ? QPalette::BrightText : QPalette::PlaceholderText);
    for (QToolButton* button : {previous_, next_})
        button->setEnabled(matches && !matches->nodes.empty());
}

void SearchBar::focusField() {
    field_->setFocus();
    field_->selectAll();
}

void SearchBar::endSearch() {
    field_->clear();
}

void SearchBar::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        state_->stepToMatch(event->modifiers() & Qt::ShiftModifier ? -1 : 1);
    } else if (event->key() == Qt::Key_Escape) {
        endSearch();
        emit dismissed();
    } else {
        QWidget::keyPressEvent(event);
    }
}

} // namespace capview
