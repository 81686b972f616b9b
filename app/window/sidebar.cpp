#include "app/window/sidebar.h"

#include "views/common/widgets.h"
#include "views/panels/details_panel.h"
#include "views/panels/findings_panel.h"
#include "views/panels/labels_panel.h"
#include "views/panels/section_list.h"

#include <QMenu>
#include <QTabWidget>

namespace capview {

Sidebar::Sidebar(const QString& heading)
    : sections_(new SectionList), findings_(new FindingsPanel), details_(new DetailsPanel), labels_(new LabelsPanel),
      tabs_(new QTabWidget) {
    auto* label = new QLabel(heading);
    label->setFont(bolder(font()));
    label->setIndent(2);
    tabs_->setDocumentMode(true);
    tabs_->addTab(findings_, "Findings");
    tabs_->addTab(details_, "Details");
    tabs_->addTab(labels_, "Labels");
    stack(this, {strip({label}), sections_, rule(), tabs_}, 3)->insertSpacing(2, 6);

    sections_->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(sections_, &QWidget::customContextMenuRequested, this, &Sidebar::offerSectionMenu);
    connect(sections_, &SectionList::scopeChosen, this, &Sidebar::scopeChosen);
    connect(labels_, &LabelsPanel::chosen, this, &Sidebar::labelsChosen);
    connect(findings_, &FindingsPanel::chosen, this, &Sidebar::findingChosen);
    connect(tabs_, &QTabWidget::currentChanged, this, &Sidebar::updateDetails);
}

void Sidebar::present(const SectionState& state) {
    state_ = &state;
    sections_->present(state.recipe());
    labels_->present(state.recipe());
    tabs_->setTabVisible(tabs_->indexOf(labels_), state.recipe().profile->labels.size() > 1);
    findings_->present(state);
    updateDetails();
}

void Sidebar::setRunning(std::shared_ptr<const Coverage> running) {
    sections_->setRunning(std::move(running));
}

void Sidebar::updateDetails() {
    if (state_)
        details_->present(*state_);
}

void Sidebar::focusDetails() {
    tabs_->setCurrentWidget(details_);
    details_->setFocus();
}

void Sidebar::stepSection(int direction) {
    sections_->step(direction);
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
