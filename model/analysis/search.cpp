#include "model/analysis/search.h"

#include "model/parallel.h"

#include <QRegularExpression>

#include <cstring>

namespace capview {
namespace {

/// A flag for each function. Bytes, so that threads can set neighbours.
template <typename Fits>
std::vector<char> flagged(std::size_t functions, Fits fits) {
    constexpr std::size_t kBatch = 4096;
    std::vector<char> flags(functions);
    parallelFor((functions + kBatch - 1) / kBatch, [&](std::size_t batch) {
        for (std::size_t id = std::max<std::size_t>(1, batch * kBatch); id < std::min(functions, (batch + 1) * kBatch);
             ++id)
            flags[id] = fits(id);
    });
    return flags;
}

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

SearchIndex::SearchIndex(SharedSlice slice) : slice_(std::move(slice)), foldedStarts_{0}, plainStarts_{0} {
    const FunctionTable& names = slice_->names();
    names.demangleAll();
    for (FunctionId function = 0; function < names.size(); ++function) {
        const std::string_view name = names.name(function);
        const QString text = QString::fromUtf8(name);
        plain_ += text;
        folded_ += text.toCaseFolded().toStdString();
        plainStarts_.push_back(plain_.size());
        foldedStarts_.push_back(folded_.size());
    }
    slice_->tree();
    slice_->functions();
}

Matches SearchIndex::search(const QString& pattern, SearchSyntax syntax) const {
    const std::size_t functions = slice_->names().size();
    if (pattern.isEmpty())
        return {.functions = std::vector<bool>(functions)};
    if (syntax == SearchSyntax::Text) {
        const std::string text = pattern.toCaseFolded().toStdString();
        return matchesOf(*slice_, flagged(functions, [&](std::size_t id) {
            const std::size_t start = foldedStarts_[id];
            return memmem(&folded_[start], foldedStarts_[id + 1] - start, text.data(), text.size()) != nullptr;
        }));
    }
    const QRegularExpression expression(pattern, QRegularExpression::CaseInsensitiveOption);
    if (!expression.isValid())
        return {.functions = std::vector<bool>(functions),
                .error =
                    QString("%1, at character %2").arg(expression.errorString()).arg(expression.patternErrorOffset())};
    return matchesOf(*slice_, flagged(functions, [&](std::size_t id) {
        const QString name =
            QString::fromRawData(plain_.data() + plainStarts_[id], plainStarts_[id + 1] - plainStarts_[id]);
        return expression
            .match(name, 0, QRegularExpression::NormalMatch, QRegularExpression::DontCheckSubjectStringMatchOption)
            .hasMatch();
    }));
}

} // namespace capview
