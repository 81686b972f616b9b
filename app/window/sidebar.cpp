#include "app/window/sidebar.h"

#include "views/common/widgets.h"
#include "views/panels/details_panel.h"
#include "views/panels/findings_panel.h"
#include "views/panels/section_list.h"

#include <QMenu>
#include <QTabWidget>

namespace capview {

Sidebar::Sidebar(const QString& heading)
    : sections_(new SectionList), findings_(new FindingsPanel), details_(new DetailsPanel), tabs_(new QTabWidget) {
    auto* label = new QLabel(heading);
    label->setFont(bolder(font()));
    label->setIndent(2);
    tabs_->setDocumentMode(true);
    tabs_->addTab(findings_, "Findings");
    tabs_->addTab(details_, "Details");
    stack(this, {strip({label}), sections_, rule(), tabs_}, 3)->insertSpacing(2, 6);

    sections_->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(sections_, &QWidget::customContextMenuRequested, this, &Sidebar::offerSectionMenu);
    connect(sections_, &SectionList::scopeChosen, this, &Sidebar::scopeChosen);
    connect(findings_, &FindingsPanel::chosen, this, &Sidebar::findingChosen);
    connect(tabs_, &QTabWidget::currentChanged, this, &Sidebar::updateDetails);
}

void Sidebar::present(const SectionState& state) {
    state_ = &state;
    sections_->setProfile(state.recipe().profile, state.recipe().metric);
    sections_->setCurrentScope(state.recipe().scope);
    findings_->present(state);
    updateDetails();
}

void Sidebar::updateDetails() {
    details_->present(*state_);
}

void Sidebar::focusDetails() {
    tabs_->setCurrentWidget(details_);
    details_->setFocus();
}

void Sidebar::stepSection(int direction) {
    for (int row = sections_->currentRow() + direction; row >= 0 && row < sections_->count(); row += direction)
        if (sections_->scopeOf(sections_->item(row)))
            return sections_->setCurrentRow(row);
}

void Sidebar::offerSectionMenu(QPoint point) {
    const std::optional<Scope> scope = sections_->scopeOf(sections_->itemAt(point));
    if (!scope)
        return;
    const SharedProfile offered = state_->recipe().profile;
    QMenu menu;
    const QAction* beside = menu.addAction("Show &Beside");
    menu.addAction("&Compare with the One Shown");
    for (QAction* action : menu.actions())
        action->setEnabled(*scope != state_->recipe().scope);
    const QAction* chosen = menu.exec(sections_->viewport()->mapToGlobal(point));
    // A reload may have ended while the menu was open.
    if (!chosen || offered != state_->recipe().profile)
        return;
    if (chosen == beside)
        emit scopeChosenBeside(*scope);
    else
        emit scopeChosenToCompare(*scope);
}

} // namespace capview
