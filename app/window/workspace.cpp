#include "app/window/workspace.h"

#include "app/window/settings.h"
#include "app/window/sidebar.h"
#include "views/charts/charts_view.h"
#include "views/common/text.h"
#include "views/list/list_view.h"

#include <QApplication>
#include <QStackedWidget>

namespace capview {
namespace {

std::optional<Scope> scopeNamed(const Profile& profile, const Scope& old) {
    // Merged files may each have a section of that name.
    if (old.sections.size() == 1 && old.sections[0] < profile.sections.size() &&
        profile.sections[old.sections[0]].name == old.name)
        return sectionScope(profile, old.sections[0]);
    if (const auto section = std::ranges::find(profile.sections, old.name, &Section::name);
        section != profile.sections.end())
        return sectionScope(profile, section - profile.sections.begin());
    if (Scope whole = wholeScope(profile); whole.name == old.name)
        return whole;
    for (std::size_t dump = profile.dumps.size(); dump-- > 0;)
        if (Scope threads = dumpScope(profile, dump); threads.name.starts_with(old.name))
            return threads;
    return std::nullopt;
}

} // namespace

Workspace::Workspace(SharedProfile profile, const Scope& first, Settings& settings, QWidget* parent)
    : QSplitter(parent), profile_(std::move(profile)), settings_(settings), metric_(profile_->defaultMetric),
      sidebar_(new Sidebar(capitalised(toQString(profile_->sectionKind)))) {
    auto* sides = new QSplitter;
    sides->setChildrenCollapsible(false);
    for (QStackedWidget*& side : sides_)
        sides->addWidget(side = new QStackedWidget);
    sides_[1]->hide();
    addWidget(sidebar_);
    addWidget(sides);
    setCollapsible(1, false);
    setStretchFactor(1, 1);
    setSidebarShown(true);
    if (const auto saved = settings.get().layout.find("sidebar"); saved != settings.get().layout.end())
        restoreState(saved->second);

    connect(qApp, &QApplication::focusChanged, this, [this](QWidget*, const QWidget* focused) {
        if (isSideBySide() && sides_[1 - activeSide_]->isAncestorOf(focused))
            activate(1 - activeSide_);
    });
    connect(sidebar_, &Sidebar::scopeChosen, this, &Workspace::showScope);
    connect(sidebar_, &Sidebar::scopeChosenBeside, this, &Workspace::showScopeBeside);
    connect(sidebar_, &Sidebar::scopeChosenToCompare, this, &Workspace::compareWithSection);
    connect(sidebar_, &Sidebar::findingChosen, this, &Workspace::goTo);
    connect(this, &QSplitter::splitterMoved, this, &Workspace::changed);
    showScope(first);
}

Workspace::~Workspace() {
    // Focus moves as the children go, and must not call back.
    disconnect(qApp, nullptr, this, nullptr);
}

SectionPane& Workspace::pane() const {
    return *static_cast<SectionPane*>(sides_[activeSide_]->currentWidget());
}

std::map<std::string, QSplitter*> Workspace::splittersOf(SectionPane& pane) {
    return {{"tree and list", &pane.rows()}, {"list and callers", &pane.lowerColumns()}};
}

SectionPane* Workspace::paneFor(const Scope& scope) {
    for (SectionPane* existing : findChildren<SectionPane*>())
        if (existing->state().recipe().scope == scope)
            return existing;
    auto* made = new SectionPane({profile_, scope, metric_}, settings_);
    for (const auto& [name, splitter] : splittersOf(*made)) {
        if (sides_[0]->count() > 0)
            splitter->restoreState(
                splittersOf(*static_cast<SectionPane*>(sides_[0]->currentWidget()))[name]->saveState());
        else if (const auto saved = settings_.get().layout.find(name); saved != settings_.get().layout.end())
            splitter->restoreState(saved->second);
    }
    const auto whileActive = [this, made](auto act) {
        return [this, made, act] {
            if (made == &pane())
                act();
        };
    };
    connect(made, &SectionPane::changed, this, whileActive([this] { emit changed(); }));
    connect(&made->state(), &SectionState::snapshotChanged, this,
            whileActive([this] { sidebar_->present(pane().state()); }));
    connect(&made->state(), &SectionState::insightsChanged, this,
            whileActive([this] { sidebar_->present(pane().state()); }));
    connect(&made->state(), &SectionState::selectionChanged, this, whileActive([this] { sidebar_->updateDetails(); }));
    connect(&made->state(), &SectionState::failed, this, &Workspace::failed);
    // The chooser must name the metric that is on screen, also when another was refused.
    connect(&made->state(), &SectionState::failed, this,
            whileActive([this] { setMetric(pane().state().recipe().metric); }));
    connect(made, &SectionPane::menuRequested, this, &Workspace::menuRequested);
    connect(made, &SectionPane::scopeChosen, this, [this, made](const Scope& chosen) {
        if (!isUpToDate(*made))
            return;
        showScope(chosen);
        pane().setTab(SectionPane::Tab::Charts);
        pane().charts().setKind(made->charts().kind());
    });
    return made;
}

bool Workspace::isUpToDate(SectionPane& pane) const {
    return pane.state().snapshot() && pane.state().snapshot()->recipe.profile == profile_;
}

void Workspace::showScope(const Scope& scope) {
    SectionPane* shown = paneFor(scope);
    if (isSideBySide() && sides_[1 - activeSide_]->currentWidget() == shown)
        return activate(1 - activeSide_);
    if (shown->parentWidget() != sides_[activeSide_])
        sides_[activeSide_]->addWidget(shown);
    // Qt would hand the focus of the pane that goes to whatever comes first in the next.
    auto* last = static_cast<SectionPane*>(sides_[activeSide_]->currentWidget());
    const QWidget* focused = window()->focusWidget();
    sides_[activeSide_]->setCurrentWidget(shown);
    if (last != shown && last->isAncestorOf(focused))
        last->list().isAncestorOf(focused) ? shown->list().setFocus() : shown->setFocus();
    shown->state().change([this](Recipe& recipe) { recipe.metric = metric_; });
    activate(activeSide_);
}

void Workspace::showScopeBeside(const Scope& scope) {
    if (scope == pane().state().recipe().scope)
        return;
    if (!isSideBySide()) {
        sides_[1]->show();
        static_cast<QSplitter*>(widget(1))->setSizes({width(), width()});
    }
    activeSide_ = 1 - activeSide_;
    showScope(scope);
}

bool Workspace::isSideBySide() const {
    return !sides_[1]->isHidden();
}

void Workspace::setSideBySide(bool on) {
    if (on == isSideBySide())
        return;
    const Scope current = pane().state().recipe().scope;
    if (on) {
        const std::size_t count = profile_->sections.size();
        return showScopeBeside(
            sectionScope(*profile_, current.sections.size() == 1 ? (current.sections.front() + 1) % count : 0));
    }
    sides_[1]->hide();
    activeSide_ = 0;
    showScope(current);
}

void Workspace::stepSection(int direction) {
    sidebar_->stepSection(direction);
}

void Workspace::activate(int side) {
    activeSide_ = side;
    for (const QStackedWidget* each : sides_) {
        if (auto* shown = static_cast<SectionPane*>(each->currentWidget())) {
            shown->setMarked(isSideBySide() && shown == &pane());
            shown->setBesideAnother(isSideBySide());
        }
    }
    setFocusProxy(&pane());
    // The focus would otherwise bring the other side back when a dialog or a menu closes.
    if (sides_[1 - side]->isAncestorOf(window()->focusWidget()))
        pane().setFocus();
    sidebar_->present(pane().state());
    emit changed();
}

bool Workspace::isSidebarShown() const {
    return sizes().front() > 0;
}

void Workspace::setSidebarShown(bool shown) {
    if (!shown && sidebar_->isAncestorOf(window()->focusWidget()))
        pane().setFocus();
    setSizes({shown ? fontMetrics().height() * 15 : 0, 1});
}

void Workspace::showDetails() {
    if (!isSidebarShown())
        setSidebarShown(true);
    sidebar_->focusDetails();
}

void Workspace::setMetric(std::size_t metric) {
    metric_ = metric;
    for (const QStackedWidget* side : sides_)
        if (auto* shown = static_cast<SectionPane*>(side->currentWidget()))
            shown->state().change([metric](Recipe& recipe) { recipe.metric = metric; });
    activate(activeSide_);
}

void Workspace::setProfile(SharedProfile profile) {
    const auto sameMetric = std::ranges::find(profile->metrics, profile_->metrics[metric_].name, &Metric::name);
    metric_ = sameMetric == profile->metrics.end() ? profile->defaultMetric : sameMetric - profile->metrics.begin();
    profile_ = std::move(profile);
    for (SectionPane* each : findChildren<SectionPane*>()) {
        const std::optional<Scope> same = scopeNamed(*profile_, each->state().recipe().scope);
        if (!same && sides_[0]->currentWidget() != each && sides_[1]->currentWidget() != each) {
            delete each;
            continue;
        }
        each->state().change([&](Recipe& recipe) {
            // A section of the same file to compare with is reloaded too.
            if (recipe.baseline && recipe.baseline->profile == recipe.profile) {
                if (const std::optional<Scope> other = scopeNamed(*profile_, recipe.baseline->scope)) {
                    recipe.baseline->profile = profile_;
                    recipe.baseline->scope = *other;
                } else {
                    recipe.baseline.reset();
                }
            }
            recipe.profile = profile_;
            recipe.scope = same ? *same : openingScope(*profile_);
            recipe.metric = metric_;
        });
    }
    activate(activeSide_);
}

void Workspace::compareWithSection(const Scope& scope) {
    pane().state().change([&](Recipe& recipe) {
        recipe.baseline = {profile_,
                           scope,
                           toQString(scope.name),
                           toQString(recipe.scope.name),
                           {},
                           scope.sections > recipe.scope.sections};
    });
}

void Workspace::goTo(const Finding& finding, std::optional<std::size_t> section) {
    if (!isUpToDate(pane()))
        return;
    const ChildOrder order = pane().state().recipe().order;
    if (section)
        showScope(sectionScope(*profile_, *section));
    SectionPane* target = &pane();
    if (!section)
        return target->goTo(finding);
    // The finding's node is one of that section as it first opens.
    target->state().change([&](Recipe& recipe) { recipe = {profile_, recipe.scope, metric_, order}; });
    const auto go = [target, finding, recipe = target->state().recipe()] {
        if (target->state().snapshot()->recipe == recipe)
            target->goTo(finding);
    };
    if (target->state().isBusy())
        connect(&target->state(), &SectionState::snapshotChanged, target, go, Qt::SingleShotConnection);
    else
        go();
}

void Workspace::saveLayout() {
    settings_.change([this](Preferences& preferences) {
        preferences.layout["sidebar"] = saveState();
        for (const auto& [name, splitter] : splittersOf(pane()))
            if (!splitter->widget(1)->isHidden())
                preferences.layout[name] = splitter->saveState();
    });
}

} // namespace capview
