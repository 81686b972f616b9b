#pragma once

#include "model/analysis/search.h"
#include "model/base/progress.h"
#include "model/findings/findings.h"
#include "model/query/transforms.h"
#include "model/tables/lists.h"

#include <QStringList>

namespace capview {

/// The other side of a comparison.
struct Baseline {
    SharedProfile profile;
    Scope scope;
    QString name, ownName; ///< What to call each side.
    QStringList paths;     ///< Its files, which no export may replace.
    bool isLater = false;  ///< The baseline is the "after".

    QString label() const { return isLater ? ownName + " → " + name : name + " → " + ownName; }
    bool operator==(const Baseline&) const = default;
};

/// What a section's windows are asked to show.
struct Recipe {
    SharedProfile profile;
    Scope scope;
    std::size_t metric = 0;
    ChildOrder order = ChildOrder::ByCost;
    std::vector<Transform> transforms;
    std::optional<Baseline> baseline;
    bool groupsByModule = false;

    bool operator==(const Recipe&) const = default;
};

/// What a recipe gives. It is made on a worker, and never changes.
struct Snapshot {
    Recipe recipe;
    SharedSlice whole;   ///< Before the transforms.
    SharedSlice subject; ///< After them.
    std::shared_ptr<const Comparison> comparison;
    SharedSlice slice; ///< What the views draw: the subject, or the comparison's later side.
    SharedTable listing;

    /// For each node of the snapshot before, the same node in this one.
    std::vector<NodeId> carried;
    /// The tree answers another question than before, so it opens on that answer again.
    bool isNewSubject = true;
    std::vector<NodeId> openingEnds;
};

/// Reuses what it can of `previous`, which may be null. Throws an `Error` if the sides cannot be compared.
Snapshot snapshotOf(Recipe recipe, const Snapshot* previous, const Progress& progress);

/// What can follow a snapshot by a moment.
struct Insights {
    std::vector<Finding> findings;
    std::vector<FindingElsewhere> elsewhere;
    NameSearch nameSearch;

    explicit Insights(const Snapshot& snapshot);
};

} // namespace capview
