#include "model/analysis/search.h"

#include "model/base/parallel.h"
#include "model/profile/outermost_calls.h"
#include "model/text/caseless.h"

#include <QRegularExpression>

#include <algorithm>
#include <atomic>

namespace capview {
namespace {

Matches matchesAmong(const Slice& slice, const std::vector<char>& flags) {
    Matches matches{.functions = {flags.begin(), flags.end()}};
    const CallTree& tree = slice.tree();
    const std::vector<Cost>& total = slice.costs().total;
    OutermostCalls outermost;
    for (NodeId node = 1; node < tree.size(); stopIfCancelled(++node)) {
        if (!flags[tree.function[node]])
            continue;
        matches.nodes.push_back(node);
        if (outermost.admit(tree, node))
            addTo(matches.total, total[node]);
    }

    Cost lastTotal = 0;
    for (const FunctionCost& row : slice.functions()) {
        if (flags[row.function]) {
            ++matches.count;
            lastTotal = row.total;
        }
    }
    // A graph has the exact total of each function, but not how those of several overlap.
    if (slice.isTreeEstimated() && matches.count == 1)
        matches.total = lastTotal;
    matches.isTotalEstimated = matches.count == 1 ? slice.isListEstimated() || slice.areTotalsEstimated()
                                                  : matches.count > 1 && slice.isTreeEstimated();
    return matches;
}

} // namespace

std::size_t Matches::countBefore(const TreeOrder& order, NodeId node) const {
    return std::ranges::count_if(nodes,
                                 [&, rank = order.rankOf(node)](NodeId match) { return order.rankOf(match) < rank; });
}

NodeId Matches::next(const TreeOrder& order, NodeId node, int direction) const {
    // Unsigned distances wrap round, so the nearest is also right past either end.
    const NodeId from = node == kNoNode ? 0 : order.rankOf(node);
    return std::ranges::min(nodes, {}, [&](NodeId match) -> NodeId {
        return (direction > 0 ? order.rankOf(match) - from : from - order.rankOf(match)) - 1;
    });
}

Matches matchesOf(const Slice& slice, const QString& pattern, SearchSyntax syntax) {
    const FunctionTable& names = slice.names();
    if (pattern.isEmpty())
        return {.functions = std::vector<bool>(names.size())};

    const auto matching = [&](const auto& fits) {
        return matchesAmong(slice, flagged(names.size(), [&](std::size_t id) {
                                return id != kProgramFunction && fits(names.name(id));
                            }));
    };
    if (syntax == SearchSyntax::Text)
        return matching([text = CaselessPattern(pattern)](std::string_view name) { return text.isIn(name); });

    if (const QRegularExpression given(pattern); !given.isValid())
        return {.functions = std::vector<bool>(names.size()),
                .error = QString("%1, at character %2").arg(given.errorString()).arg(given.patternErrorOffset())};
    // Some expressions backtrack for seconds on one name, and nothing else can interrupt that.
    const QRegularExpression expression("(*LIMIT_MATCH=500000)" + pattern, QRegularExpression::CaseInsensitiveOption);
    std::atomic<std::size_t> untested = 0;
    Matches matches = matching([&](std::string_view name) {
        stopIfCancelled();
        const QRegularExpressionMatch match =
            expression.match(QString::fromUtf8(name), 0, QRegularExpression::NormalMatch,
                             QRegularExpression::DontCheckSubjectStringMatchOption);
        if (!match.isValid())
            ++untested;
        return match.hasMatch();
    });
    matches.untested = untested;
    return matches;
}

} // namespace capview
