#pragma once

#include "model/findings/findings.h"
#include "model/formats/format.h"
#include "model/query/query.h"
#include "model/tables/lists.h"
#include "views/state/expansion.h"

#include <QStringList>

namespace capview {

/// The other side of a comparison.
struct Baseline {
    SharedProfile profile;
    Scope scope;
    QString name, ownName;       ///< What to call each side.
    std::vector<Source> sources; ///< None if it is a section of the same file.
    bool isLater = false;        ///< The baseline is the "after".
    /// If two ranges of one run are compared. Otherwise both sides have the same.
    std::optional<TimeRange> range;

    QString label() const { return isLater ? ownName + " → " + name : name + " → " + ownName; }
    bool operator==(const Baseline&) const = default;
};

/// What a section's windows are asked to show.
struct Recipe : Query {
    std::optional<Baseline> baseline;
    std::optional<Grouping> grouping; ///< Of the list.
    std::vector<std::string> beside;  ///< Further metrics to show, by name.

    bool differsOnlyInOrder(Recipe other) const;
    bool operator==(const Recipe&) const = default;
};

/// What a recipe gives. It is made on a worker, and never changes.
struct Snapshot {
    Recipe recipe;
    Answer answer;
    SharedSlice subject; ///< The section after the transforms.
    std::shared_ptr<const Comparison> comparison;
    SharedSlice slice; ///< What the views draw: the subject, or the comparison's later side.
    /// In a comparison of a profile that has times: the node of `slice` for each of the subject's.
    std::vector<NodeId> comparedNodes;
    SharedTable listing;
    std::shared_ptr<const std::vector<Cost>> flameWidths;
    std::uint32_t deepest = 0; ///< The greatest depth in the tree.

    Lineage lineage;
    /// The tree answers another question than before, so it opens on that answer again.
    bool isNewSubject = true;
    std::vector<NodeId> openingEnds;

    /// Reuses what it can of `previous`, which may be null. Throws an `Error` if the sides cannot be compared.
    Snapshot(Recipe wanted, const Snapshot* previous);
};

/// What can follow a snapshot by a moment.
struct Insights {
    std::vector<Finding> findings;
    std::vector<FindingElsewhere> elsewhere;

    explicit Insights(const Snapshot& snapshot);
};

} // namespace capview
