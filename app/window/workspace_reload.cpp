// How a workspace carries its sections over to a profile that was read again.

#include "app/window/workspace.h"
#include "model/analysis/activity.h"
#include "model/query/scope_rows.h"

namespace capview {
namespace {

/// Without what a profile that was read again no longer has.
Filter fittedTo(const Profile& profile, Filter filter) {
    if (!hasTimes(profile))
        filter.range.reset();
    if (profile.labels.size() == 1)
        filter.labels.clear();
    return filter;
}

} // namespace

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
    const SharedProfile old = std::exchange(profile_, std::move(profile));
    const auto sameScope = [&](const Scope& scope) { return sameScopeIn(*profile_, *old, scope); };

    const auto renewQuery = [&](Query& query) {
        const std::optional<Scope> same = sameScope(query.scope);
        query.filter = fittedTo(*profile_, query.filter);
        query.profile = profile_;
        query.scope = same ? *same : workingScope(*profile_);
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
        if (const std::optional<Scope> scope = isOwn ? sameScope(baseline->scope) : std::nullopt)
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
    std::erase_if(states_, [&](const std::unique_ptr<SectionState>& state) {
        const auto shows = [&](SectionPane* shown) { return shown && &shown->state() == state.get(); };
        return !sameScope(state->recipe().scope) && std::ranges::none_of(panes_, shows);
    });
    for (const std::unique_ptr<SectionState>& state : states_)
        state->renew(renewQuery, renewBaseline);
    activate(activeSide_);
}

} // namespace capview
