#include "model/analysis/search.h"

#include "model/base/parallel.h"
#include "model/text/caseless.h"

#include <QRegularExpression>

namespace capview {
namespace {

Matches matchesOf(const Slice& slice, const std::vector<char>& flags) {
    Matches matches{.functions = {flags.begin(), flags.end()}};
    const CallTree& tree = slice.tree();
    const std::vector<Cost>& total = slice.costs().total;
    NodeId countedUntil = 0;
    for (NodeId node = 1; node < tree.size(); ++node) {
        if (!flags[tree.function[node]])
            continue;
        matches.nodes.push_back(node);
        if (node >= countedUntil) {
            addTo(matches.total, total[node]);
            countedUntil = tree.end[node];
        }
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

NameSearch::NameSearch(SharedSlice slice) : slice_(std::move(slice)) {
    slice_->names().demangleAll();
    slice_->tree();
    slice_->functions();
}

Matches NameSearch::search(const QString& pattern, SearchSyntax syntax) const {
    const std::size_t functions = slice_->names().size();
    if (pattern.isEmpty())
        return {.functions = std::vector<bool>(functions)};
    const auto matching = [&](const auto& fits) {
        const FunctionTable& names = slice_->names();
        return matchesOf(*slice_, flagged(functions, [&](std::size_t id) {
            return id != kProgramFunction && fits(names.name(id));
        }));
    };
    if (syntax == SearchSyntax::Text)
        return matching([text = CaselessPattern(pattern)](std::string_view name) { return text.isIn(name); });
    const QRegularExpression expression(pattern, QRegularExpression::CaseInsensitiveOption);
    if (!expression.isValid())
        return {.functions = std::vector<bool>(functions),
                .error =
                    QString("%1, at character %2").arg(expression.errorString()).arg(expression.patternErrorOffset())};
    return matching([&](std::string_view name) {
        return expression
            .match(QString::fromUtf8(name), 0, QRegularExpression::NormalMatch,
                   QRegularExpression::DontCheckSubjectStringMatchOption)
            .hasMatch();
    });
}

} // namespace capview
