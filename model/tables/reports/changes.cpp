#include "model/tables/reports/changes.h"

#include "model/analysis/callers.h"
#include "model/analysis/hot_paths.h"
#include "model/analysis/modules.h"
#include "model/text/caseless.h"

#include <map>

namespace capview::reports {
namespace {

Change rowOf(const FunctionChange& row) {
    const auto side = [](const FunctionCost* cost) { return cost ? SideCosts(*cost) : SideCosts(); };
    return {row.function, side(row.before), side(row.after)};
}

Change rowOf(const Comparison& comparison, TreeRow place) {
    const auto side = [&](const Slice& slice, Presence without) {
        return comparison.nodes[place.node] == without ? SideCosts()
                                                       : costsOfNode(slice.tree(), slice.metricIndex(), place.node);
    };
    return {comparison.after->tree().function[place.node], side(*comparison.before, Presence::New),
            side(*comparison.after, Presence::Gone), place};
}

/// Pairs the rows that `rowsOf` gives for each side, by `keyOf`.
template <typename RowsOf, typename KeyOf>
Changes paired(const Comparison& comparison, RowsOf rowsOf, KeyOf keyOf) {
    std::map<std::invoke_result_t<KeyOf, const Slice&, FunctionId>, Change> byKey;
    for (const auto side : {&Change::before, &Change::after}) {
        const Slice& slice = side == &Change::before ? *comparison.before : *comparison.after;
        for (const FunctionCost& row : rowsOf(slice)) {
            Change& change = byKey[keyOf(slice, row.function)];
            change.function = row.function;
            change.*side = row;
        }
    }
    Changes changes(byKey.size());
    std::ranges::transform(byKey, changes.begin(), [](const auto& entry) { return entry.second; });
    return changes;
}

class ChangeLister {
public:
    ChangeLister(const Comparison& comparison, DiffView view, const RowChoice& choice, const Figure& figure)
        : comparison_(comparison), names_(comparison.after->names()), view_(view), choice_(choice), figure_(figure),
          sortFigure_(figureOf(choice.sortOr(figure.key))) {}

    Changes list() {
        switch (view_) {
        case DiffView::Functions:
            return functions();
        case DiffView::Modules:
            return modules();
        case DiffView::Callers:
            return edges();
        default:
            return nodes();
        }
    }
    std::size_t unlisted() const { return unlisted_; }

private:
    bool isBefore(const Change& a, const Change& b) const {
        if (!sortFigure_)
            return view_ == DiffView::Modules ? sortsBefore(a.moduleIn(comparison_), b.moduleIn(comparison_))
                                              : sortsBefore(names_.name(a.function), names_.name(b.function));
        if (sortFigure_->exact)
            return a.size(*sortFigure_) > b.size(*sortFigure_);
        const auto mean = [&](const SideCosts& side) { return side ? sortFigure_->mean(*side).value_or(0) : 0; };
        return std::abs(mean(a.after) - mean(a.before)) > std::abs(mean(b.after) - mean(b.before));
    }

    Changes chosen(Changes all) {
        std::ranges::stable_sort(all, [&](const Change& a, const Change& b) { return isBefore(a, b); });
        double whole = 0, listed = 0;
        for (const Change& change : all)
            whole += std::max<double>(change.size(figure_), 0);
        Changes kept;
        for (const Change& change : all) {
            const double size = std::max<double>(change.size(figure_), 0);
            if (kept.size() >= choice_.top || (choice_.cumulative && 100 * listed >= *choice_.cumulative * whole))
                break;
            if (100 * size >= choice_.minPercent * std::abs(comparison_.before->shareBase())) {
                kept.push_back(change);
                listed += size;
            }
        }
        unlisted_ += all.size() - kept.size();
        return kept;
    }

    Change chosenFunction() const {
        const FunctionId id = choice_.function;
        return rowOf({id, comparison_.before->costOf(id), comparison_.after->costOf(id)});
    }

    Changes functions() {
        if (choice_.function != kNoFunction)
            return {chosenFunction()};
        Changes all(comparison_.rows.size());
        std::ranges::transform(comparison_.rows, all.begin(), [](const FunctionChange& row) { return rowOf(row); });
        return chosen(std::move(all));
    }

    Changes modules() {
        const auto moduleOf = [&](const Slice& slice, FunctionId function) {
            return &slice == comparison_.before.get() ? comparison_.moduleBefore(function) : names_.module(function);
        };
        const auto rowsOf = [&](const Slice& slice) {
            std::vector<FunctionCost> rows;
            for (const ModuleCost& module : moduleCosts(slice, [&](FunctionId id) { return moduleOf(slice, id); }))
                if (choice_.function == kNoFunction || module.name == chosenFunction().moduleIn(comparison_))
                    rows.push_back(costsOf(module));
            return rows;
        };
        return chosen(paired(comparison_, rowsOf, moduleOf));
    }

    Changes edges() {
        Changes all;
        const auto add = [&](Relation relation, std::vector<Edge> Neighbours::* which) {
            const auto rowsOf = [&](const Slice& slice) {
                std::vector<FunctionCost> rows;
                const Neighbours neighbours = neighboursOf(slice, choice_.function);
                for (const Edge& edge : neighbours.*which)
                    rows.push_back(costsOf(edge));
                return rows;
            };
            for (const Change& change :
                 chosen(paired(comparison_, rowsOf, [](const Slice&, FunctionId function) { return function; })))
                all.emplace_back(change).relation = relation;
        };
        add(Relation::Caller, &Neighbours::callers);
        all.push_back(chosenFunction());
        add(Relation::Callee, &Neighbours::callees);
        return all;
    }

    Changes nodes() {
        const CallTree& tree = comparison_.after->tree();
        // A node weighs as much as the biggest change in it or below it, since changes below can cancel out.
        CostColumns sizes{std::vector<Cost>(tree.size()), std::vector<Cost>(tree.size())};
        const Figure &self = *figureOf("self"), &total = *figureOf("total");
        for (NodeId node = tree.size(); node-- > kRoot;) {
            const Change change = rowOf(comparison_, {node});
            sizes.self[node] = std::max<Cost>(change.size(self), 0);
            sizes.total[node] = std::max(sizes.total[node], change.size(total));
            if (node != kRoot)
                sizes.total[tree.parent[node]] = std::max(sizes.total[tree.parent[node]], sizes.total[node]);
        }
        std::vector<bool> listed(tree.size());
        if (view_ == DiffView::Tree) {
            listed = chosenNodes(tree, sizes, comparison_.before->total(), choice_);
        } else {
            for (const NodeId node : criticalPath(*comparison_.after, sizes.total))
                listed[node] =
                    tree.depth[node] <= choice_.top &&
                    100. * sizes.total[node] >= choice_.minPercent * std::abs(comparison_.before->shareBase());
        }
        Changes changes;
        for (const TreeRow row : inPreOrder(comparison_.after->order(), listed, [&](NodeId a, NodeId b) {
                 return isBefore(rowOf(comparison_, {a}), rowOf(comparison_, {b}));
             }))
            changes.push_back(rowOf(comparison_, row));
        unlisted_ = view_ == DiffView::Tree ? tree.size() - changes.size() : 0;
        return changes;
    }

    const Comparison& comparison_;
    const FunctionTable& names_;
    DiffView view_;
    const RowChoice& choice_;
    const Figure& figure_;
    const Figure* sortFigure_; ///< Null for names.
    std::size_t unlisted_ = 0;
};

} // namespace

ChangeList changesOf(const Comparison& comparison, DiffView view, const RowChoice& choice, const Figure& figure) {
    ChangeLister lister(comparison, view, choice, figure);
    Changes rows = lister.list();
    return {std::move(rows), lister.unlisted()};
}

} // namespace capview::reports
