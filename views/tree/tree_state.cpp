#include "views/tree/tree_state.h"

namespace capview {
namespace {

constexpr int kPatienceMs = 100;

std::size_t nodesOf(const Snapshot& snapshot) {
    return std::max<std::size_t>(snapshot.slice->tree().size(), snapshot.lineage.boxes.size());
}

} // namespace

TreeState& TreeState::of(SectionState& state) {
    auto* existing = state.findChild<TreeState*>();
    return existing ? *existing : *new TreeState(state);
}

TreeState::TreeState(SectionState& state) : QObject(&state), state_(state) {
    patience_.setSingleShot(true);
    connect(&patience_, &QTimer::timeout, this, [this] {
        isSlow_ = true;
        emit slowChanged();
    });
    connect(&state, &SectionState::snapshotChanged, this, &TreeState::takeSnapshot);
    connect(&state, &SectionState::lookChanged, this, &TreeState::takeLook);
    connect(&state, &SectionState::searchChanged, this, &TreeState::takeLook);
    takeLook();
}

TreeState::~TreeState() {
    runOffGuiThread([workbench = std::move(workbench_)] {});
}

void TreeState::takeSnapshot() {
    arrivals_.push_back({state_.snapshot(), state_.snapshot()->isNewSubject || state_.hasStartedOver()});
    catchUp();
}

void TreeState::takeLook() {
    isLookStale_ = state_.snapshot() != nullptr;
    catchUp();
}

void TreeState::edit(Edit edit) {
    if (workbench_)
        run(Cause::Edit, snapshot_->slice->tree().size(),
            [edit = std::move(edit)](Workbench& bench) { edit(bench.arranger); });
}

void TreeState::catchUp() {
    if (isBusy())
        return;
    if (!workbench_ && (isLookStale_ || !arrivals_.empty())) {
        workbench_ = std::make_shared<Workbench>();
        arrivals_ = {{state_.snapshot(), true}};
    }
    const bool hasNewLook = std::exchange(isLookStale_, false);
    if (!arrivals_.empty())
        return follow(std::exchange(arrivals_, {}));
    if (hasNewLook)
        return run(Cause::Look, snapshot_->slice->tree().size(),
                   [scene = state_.scene()](Workbench& bench) { bench.arranger.setLook(scene); });
    patience_.stop();
    if (std::exchange(isSlow_, false))
        emit slowChanged();
    emit becameIdle();
}

void TreeState::follow(std::vector<Arrival> arrivals) {
    std::size_t nodes = snapshot_ ? nodesOf(*snapshot_) : 0;
    bool isNewSubject = false;
    for (const Arrival& arrival : arrivals) {
        nodes = std::max(nodes, nodesOf(*arrival.snapshot));
        isNewSubject = isNewSubject || arrival.snapshot->isNewSubject;
    }
    run(isNewSubject ? Cause::NewSubject : Cause::SameSubject, nodes,
        [arrivals = std::move(arrivals), scene = state_.scene()](Workbench& bench) {
            for (const auto& [snapshot, opensPaths] : arrivals) {
                bench.expansion.moveOn(bench.snapshot ? &bench.snapshot->lineage : nullptr, snapshot->lineage);
                bench.snapshot = snapshot;
                for (NodeId node : snapshot->openingEnds)
                    while (opensPaths && node != kRoot)
                        (*bench.expansion.shown())[node = snapshot->slice->tree().parent[node]] |= Expansion::Expanded;
            }
            bench.arranger.setTree(scene, bench.expansion.shown());
            if (!bench.snapshot->openingEnds.empty())
                bench.arranger.markPath(bench.snapshot->openingEnds.front());
        });
}

void TreeState::run(Cause cause, std::size_t nodes, std::function<void(Workbench&)> work) {
    const auto job = [this, cause, bench = std::move(workbench_), work = std::move(work)](Progress&) {
        work(*bench);
        return [this, cause, bench, arrangement = bench->arranger.arrange()] {
            workbench_ = bench;
            snapshot_ = bench->snapshot;
            arrangement_ = arrangement;
            emit arranged(cause);
            catchUp();
        };
    };
    if (Progress progress; nodes <= kMostAtOnce)
        return job(progress)();
    job_.start(job, [this](const QString& message) {
        emit state_.failed(message);
        catchUp();
    });
    if (!patience_.isActive())
        patience_.start(kPatienceMs);
}

} // namespace capview
