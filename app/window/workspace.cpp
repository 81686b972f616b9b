#include "app/window/workspace.h"

#include "app/window/settings.h"
#include "app/window/sidebar.h"
#include "app/window/view_kinds.h"
#include "model/query/scope_rows.h"
#include "views/charts/charts_view.h"
#include "views/common/text.h"
#include "views/list/list_view.h"
#include "views/time/time_chart.h"
#include "views/time/time_view.h"
#include "views/time/timeline.h"

#include <QApplication>
#include <QVBoxLayout>

namespace capview {
namespace {

Look defaultLook(const Preferences& preferences) {
    const WindowLook window{preferences.ranges.value_or(presets().front().ranges),
                            preferences.font.value_or(QApplication::font())};
    return {.tree = window, .list = window, .isClassic = preferences.hasClassicTree};
}

/// Async spans have a metric of their own, so going to them, or back to threads, would otherwise show no cost.
std::size_t metricFor(const Profile& profile, const Scope& scope, std::size_t current) {
    const auto isAsync = [&](std::size_t metric) {
        return metric != 0 && std::ranges::any_of(profile.sections, [&](const Section& section) {
                   return section.spans.metric == metric;
               });
    };
    if (scope.sections.empty() || totalOf(profile, scope, current) != 0)
        return current;
    const std::size_t own = profile.sections[scope.sections.front()].spans.metric;
    return isAsync(own) ? own : isAsync(current) ? profile.defaultMetric : current;
}

} // namespace

Workspace::Workspace(SharedProfile profile, const Scope& first, Settings& settings, QWidget* parent)
    : QSplitter(parent), profile_(std::move(profile)), settings_(settings), metric_(profile_->defaultMetric),
      sidebar_(new Sidebar(capitalised(toQString(profile_->sectionKind)))), timeline_(new Timeline) {
    auto* sides = new QSplitter;
    sides->setChildrenCollapsible(false);
    for (QWidget*& side : sides_) {
        sides->addWidget(side = new QWidget);
        (new QVBoxLayout(side))->setContentsMargins({});
    }
    sides_[1]->hide();
    addWidget(sidebar_);
    auto* rows = new QSplitter(Qt::Vertical);
    rows->setChildrenCollapsible(false);
    rows->addWidget(timeline_);
    rows->addWidget(sides);
    rows->setStretchFactor(1, 1);
    addWidget(rows);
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
    connect(sidebar_, &Sidebar::labelsChosen, this, [this](const Labels& labels) {
        pane().state().change([&](Recipe& recipe) { recipe.filter.labels = labels; });
    });
    connect(timeline_, &Timeline::scopeChosen, this, &Workspace::showScope);
    connect(timeline_, &Timeline::runningChanged, this, [this] { sidebar_->setRunning(timeline_->running()); });
    connect(timeline_, &Timeline::sizeHintChanged, this,
            [this, rows] { rows->setSizes({timeline_->sizeHint().height(), 1}); });
    connect(this, &QSplitter::splitterMoved, this, &Workspace::changed);
    showScope(first);
}

Workspace::~Workspace() {
    // Focus moves as the children go, and must not call back.
    disconnect(qApp, nullptr, this, nullptr);
    // The views refer to the states, so they go first.
    delete widget(1);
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
    connect(&state, &SectionState::callChosen, this, &Workspace::goToCall);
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
    SectionPane* last = panes_[activeSide_];
    if (!isSideBySide())
        metric_ = metricFor(*profile_, scope, metric_);
    SectionPane* model = last ? last : panes_[0];
    const Filter filter = model ? model->state().recipe().filter : Filter();
    state.change([&](Recipe& recipe) {
        recipe.metric = metric_;
        recipe.filter.labels = filter.labels;
    });
    state.setRange(filter.range);
    if (!isOn(activeSide_)) {
        SectionPane* shown = makePane(state);
        sides_[activeSide_]->layout()->addWidget(shown);
        shown->setBesideAnother(isSideBySide());
        // Whoever follows a moment from thread to thread stays in the view of time.
        if (last && qobject_cast<TimeView*>(&last->view()))
            shown->showView(last->viewKind());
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
        static_cast<QSplitter*>(sides_[0]->parentWidget())->setSizes({width(), width()});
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
    timeline_->present(pane().state());
    emit changed();
}

bool Workspace::isSidebarShown() const {
    return sizes().front() > 0;
}

void Workspace::setSidebarShown(bool shown) {
    if (!shown && sidebar_->isAncestorOf(window()->focusWidget()))
        pane().setFocus();
    setSizes({shown ? fontMetrics().height() * 17 : 0, 1});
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

void Workspace::chooseMetric(std::size_t metric) {
    setMetric(metric);
    const Recipe& recipe = pane().state().recipe();
    if (isSideBySide() || recipe.baseline || recipe.scope.sections.empty() ||
        totalOf(*profile_, recipe.scope, metric) != 0)
        return;
    if (const Scope run = runScope(*profile_, recipe.scope.sections.front()); totalOf(*profile_, run, metric) != 0)
        showScope(run);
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
    if (!section && !finding.metric) {
        target->goTo(finding);
        const Recipe& recipe = target->state().recipe();
        if (finding.moment && !recipe.filter.range && !recipe.baseline)
            target->state().setRange(rangeAround(*profile_, *finding.moment));
        return;
    }
    if (finding.metric)
        setMetric(*finding.metric);
    // The finding's node is one of that section as it first opens.
    if (section)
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

void Workspace::goToCall(std::size_t section, const Span& call) {
    showScope(runScope(*profile_, section));
    pane().state().setRange(rangeAround(*profile_, {section, call}));
    if (auto* view = qobject_cast<TimeView*>(&pane().view()))
        view->chart().showCall({section, call});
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
