#include "app/window/workspace.h"

#include "app/window/settings.h"
#include "app/window/sidebar.h"
#include "app/window/view_kinds.h"
#include "views/charts/charts_view.h"
#include "views/common/text.h"
#include "views/list/list_view.h"

#include <QApplication>
#include <QVBoxLayout>

namespace capview {
namespace {

Look defaultLook(const Preferences& preferences) {
    const WindowLook window{preferences.ranges.value_or(presets().front().ranges),
                            preferences.font.value_or(QApplication::font())};
    return {window, window};
}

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
    for (QWidget*& side : sides_) {
        sides->addWidget(side = new QWidget);
        (new QVBoxLayout(side))->setContentsMargins({});
    }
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
    // The views refer to the states, so they go first.
    delete sides_[0]->parentWidget();
}

SectionPane& Workspace::pane() const {
    return *panes_[activeSide_];
}

std::map<std::string, QSplitter*> Workspace::splittersOf(SectionPane& pane) {
    return {{"tree and list", &pane.rows()}, {"list and callers", &pane.lowerColumns()}};
}

SectionState& Workspace::stateFor(const Scope& scope) {
    for (const std::unique_ptr<SectionState>& existing : states_)
        if (existing->recipe().scope == scope)
            return *existing;

    SectionState& state = *states_.emplace_back(
        std::make_unique<SectionState>(Recipe{{profile_, scope, metric_}}, defaultLook(settings_.get())));
    const auto whileActive = [this, &state](auto signal, auto act) {
        connect(&state, signal, this, [this, &state, act] {
            if (&state == &pane().state())
                act();
        });
    };
    whileActive(&SectionState::snapshotChanged, [this] { sidebar_->present(pane().state()); });
    whileActive(&SectionState::insightsChanged, [this] { sidebar_->present(pane().state()); });
    whileActive(&SectionState::selectionChanged, [this] { sidebar_->updateDetails(); });
    connect(&state, &SectionState::failed, this, &Workspace::failed);
    // The chooser must name the metric that is on screen, also when another was refused.
    whileActive(&SectionState::failed, [this] { setMetric(pane().state().recipe().metric); });
    return state;
}

SectionPane* Workspace::makePane(SectionState& state) {
    auto* made = new SectionPane(state, settings_);
    SectionPane* model = panes_[activeSide_] ? panes_[activeSide_] : panes_[0];
    for (const auto& [name, splitter] : splittersOf(*made)) {
        if (model)
            splitter->restoreState(splittersOf(*model)[name]->saveState());
        else if (const auto saved = settings_.get().layout.find(name); saved != settings_.get().layout.end())
            splitter->restoreState(saved->second);
    }

    connect(made, &SectionPane::changed, this, [this, made] {
        if (made == panes_[activeSide_])
            emit changed();
    });
    connect(made, &SectionPane::menuRequested, this, &Workspace::menuRequested);
    connect(made, &SectionPane::scopeChosen, this, [this, made](const Scope& chosen) {
        if (!isUpToDate(*made))
            return;
        showScope(chosen);
        pane().showView(made->viewKind());
        static_cast<ChartsView&>(pane().view()).setKind(static_cast<ChartsView&>(made->view()).kind());
    });
    return made;
}

void Workspace::closePane(int side) {
    SectionPane* closed = std::exchange(panes_[side], nullptr);
    if (!closed)
        return;
    emit closed->state().aboutToHide();
    // One of its own widgets may be what asked for this, so it goes later, and hears nothing more until then.
    closed->state().disconnect(closed);
    for (QObject* part : closed->findChildren<QObject*>())
        closed->state().disconnect(part);
    closed->hide();
    closed->deleteLater();
}

bool Workspace::isUpToDate(SectionPane& pane) const {
    return pane.state().snapshot() && pane.state().snapshot()->recipe.profile == profile_;
}

void Workspace::showScope(const Scope& scope) {
    SectionState& state = stateFor(scope);
    const auto isOn = [&](int side) { return panes_[side] && &panes_[side]->state() == &state; };
    if (isOn(1 - activeSide_))
        return activate(1 - activeSide_);
    state.change([this](Recipe& recipe) { recipe.metric = metric_; });
    if (!isOn(activeSide_)) {
        SectionPane* shown = makePane(state);
        SectionPane* last = panes_[activeSide_];
        sides_[activeSide_]->layout()->addWidget(shown);
        shown->setBesideAnother(isSideBySide());
        // Qt would hand the focus of the pane that goes to whatever comes first in the window.
        if (const QWidget* focused = window()->focusWidget(); last && last->isAncestorOf(focused))
            last->list().isAncestorOf(focused) ? shown->list().setFocus() : shown->setFocus();
        closePane(activeSide_);
        panes_[activeSide_] = shown;
        shown->show();
    }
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
    const bool hadFocus = sides_[1]->isAncestorOf(window()->focusWidget());
    activeSide_ = 0;
    sides_[1]->hide();
    closePane(1);
    showScope(current);
    if (hadFocus)
        pane().setFocus();
}

void Workspace::stepSection(int direction) {
    sidebar_->stepSection(direction);
}

void Workspace::activate(int side) {
    activeSide_ = side;
    for (SectionPane* shown : panes_) {
        if (shown) {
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
    for (SectionPane* shown : panes_)
        if (shown)
            shown->state().change([metric](Recipe& recipe) { recipe.metric = metric; });
    activate(activeSide_);
}

std::vector<std::vector<Source>> Workspace::otherFiles() const {
    std::vector<std::vector<Source>> files;
    for (const std::unique_ptr<SectionState>& state : states_)
        for (const Baseline& baseline : state->baselines())
            if (!baseline.sources.empty() && std::ranges::count(files, baseline.sources) == 0)
                files.push_back(baseline.sources);
    return files;
}

void Workspace::setProfile(SharedProfile profile, const OtherFiles& others) {
    const auto sameMetric = std::ranges::find(profile->metrics, profile_->metrics[metric_].name, &Metric::name);
    metric_ = sameMetric == profile->metrics.end() ? profile->defaultMetric : sameMetric - profile->metrics.begin();
    profile_ = std::move(profile);

    const auto renewQuery = [this](Query& query) {
        const std::optional<Scope> same = scopeNamed(*profile_, query.scope);
        query.profile = profile_;
        query.scope = same ? *same : openingScope(*profile_);
        query.metric = metric_;
    };
    const auto renewBaseline = [&](std::optional<Baseline>& baseline) {
        if (!baseline)
            return;
        const auto other = std::ranges::find(others, baseline->sources, &OtherFiles::value_type::first);
        const bool isOwn = baseline->sources.empty();
        if (!isOwn && other == others.end())
            return;
        baseline->profile = isOwn ? profile_ : other->second;
        if (const std::optional<Scope> scope = isOwn ? scopeNamed(*profile_, baseline->scope) : std::nullopt)
            baseline->scope = *scope;
        else if (!isOwn && baseline->profile)
            baseline->scope = lastRunScope(*baseline->profile);
        else
            baseline.reset();
    };

    // A closed pane may still refer to a state that is about to go.
    for (SectionPane* each : findChildren<SectionPane*>())
        if (std::ranges::count(panes_, each) == 0)
            delete each;
    std::erase_if(states_, [this](const std::unique_ptr<SectionState>& state) {
        const auto shows = [&](SectionPane* shown) { return shown && &shown->state() == state.get(); };
        return !scopeNamed(*profile_, state->recipe().scope) && std::ranges::none_of(panes_, shows);
    });
    for (const std::unique_ptr<SectionState>& state : states_)
        state->renew(renewQuery, renewBaseline);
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
    if (section)
        showScope(sectionScope(*profile_, *section));
    SectionPane* target = &pane();
    if (!section)
        return target->goTo(finding);
    // The finding's node is one of that section as it first opens.
    target->state().change([&](Recipe& recipe) { recipe = {{profile_, recipe.scope, metric_, recipe.order}}; });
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
