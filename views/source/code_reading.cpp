#include "views/source/code_reading.h"

#include "model/query/lookup.h"

#include <QEvent>
#include <QWidget>

#include <algorithm>

namespace capview {
namespace {

/// Keeps the binaries open from one function to the next.
struct Finders {
    std::shared_ptr<CodeFinder> finder;
    QStringList folders; ///< That the finder was given.
};

/// The sides of a comparison share a table of functions, which has no sites.
SharedSlice ownSliceOf(const Snapshot& snapshot) {
    return snapshot.comparison ? snapshot.subject : snapshot.slice;
}

} // namespace

bool hasSites(const Profile& profile) {
    return profile.sites.size() > 0 ||
           std::ranges::any_of(profile.sections, [](const Section& section) { return bool(section.graphSites); });
}

FunctionId translated(FunctionId function, const FunctionTable& from, const FunctionTable& to) {
    if (&from == &to || function == kNoFunction)
        return function;
    FunctionId found = FunctionName::of(from, function).in(to);
    for (FunctionId id = 1; found == kNoFunction && id < to.size(); ++id)
        if (to.linkerName(id) == from.linkerName(function))
            found = id;
    return found;
}

FunctionId functionToShow(const SectionState& state) {
    if (const FunctionId selected = state.selection().function; selected != kNoFunction && selected != kProgramFunction)
        return selected;
    const Slice& slice = *state.snapshot()->slice;
    const FunctionCost* heaviest = nullptr;
    for (const FunctionCost& row : slice.functions())
        if ((!heaviest || row.self > heaviest->self) && row.function != kProgramFunction &&
            !isBookkeeping(slice, row.function))
            heaviest = &row;
    return heaviest ? heaviest->function : kNoFunction;
}

CodeReading codeReading(SectionState& state, const QStringList& folders, FunctionId function, SiteDetail detail) {
    const std::shared_ptr<const Snapshot>& snapshot = state.snapshot();
    function = translated(function, snapshot->slice->names(), snapshot->recipe.profile->functions);
    if (function == kNoFunction)
        return {};
    Finders& kept = state.memory<Finders>();
    if (!kept.finder || kept.finder->profile() != snapshot->recipe.profile || kept.folders != folders)
        kept = {std::make_shared<CodeFinder>(snapshot->recipe.profile, folders), folders};
    return [snapshot, finder = kept.finder, function, detail](Progress& progress) {
        const SharedSlice slice = ownSliceOf(*snapshot);
        CodeRows rows =
            (detail == SiteDetail::Lines ? sourceRows : instructionRows)(*slice, function, *finder, progress);
        if (snapshot->comparison && detail == SiteDetail::Lines && !rows.rows.empty())
            rows.notices.push_back("These are the costs of " + snapshot->recipe.baseline->ownName.toStdString() +
                                   " alone, and their colours show cost, not change.");
        return std::make_shared<const ShownCode>(slice, std::move(rows), detail,
                                                 besideNamed(*slice, snapshot->recipe.beside));
    };
}

ReadAhead::ReadAhead(SectionState& state, QWidget& tabs, std::function<QStringList()> folders)
    : QObject(&tabs), state_(state), folders_(std::move(folders)) {
    tabs.installEventFilter(this);
    connect(&state, &SectionState::selectionChanged, this, [this] {
        if (state_.canGo(-1))
            start();
    });
}

bool ReadAhead::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::Enter)
        start();
    return false;
}

void ReadAhead::start() {
    if (!state_.snapshot())
        return;
    const SharedProfile& profile = state_.snapshot()->recipe.profile;
    if (std::exchange(started_, profile).lock() == profile || !hasSites(*profile))
        return;
    // What goes wrong is told when the code is asked for.
    if (CodeReading read = codeReading(state_, folders_(), functionToShow(state_), SiteDetail::Instructions))
        job_.start([read = std::move(read)](Progress& progress) { return [shown = read(progress)] {}; },
                   [](const QString&) {});
}

} // namespace capview
