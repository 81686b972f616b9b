#include "tests/support/graphs.h"

#include "model/base/error.h"
#include "tests/support/profiles.h"

#include <QRandomGenerator>

namespace capview::test {
namespace {

QString nameOf(const Slice& slice, FunctionId function) {
    const std::string_view module = slice.names().module(function);
    return (module.empty() ? "" : QString::fromUtf8(module) + "!") + QString::fromUtf8(slice.names().name(function));
}

QString figure(Cost cost, Cost unit) {
    return " " + QString::number(static_cast<double>(cost) / static_cast<double>(unit), 'g', 15);
}

QString ending(Count calls) {
    return calls == kUnknown ? "\n" : " x" + QString::number(calls) + "\n";
}

QString inconsistencyOf(const Slice& slice) {
    const CostColumns& costs = slice.costs();
    if (costs.total[kRoot] != slice.total())
        return "the tree does not add up to the total";
    if (std::ranges::any_of(slice.functions(), [](const FunctionCost& row) { return row.self < 0; }))
        return {};
    for (const FunctionCost& row : slice.functions())
        if (row.total < row.self || row.total > slice.total())
            return "the total of " + nameOf(slice, row.function) + " is out of bounds";
    for (NodeId node = 1; node < slice.tree().size(); ++node)
        if (costs.self[node] < 0 || costs.total[node] > costs.total[slice.tree().parent[node]])
            return "a node of " + nameOf(slice, slice.tree().function[node]) + " is out of bounds";
    return {};
}

QByteArray mutated(const QByteArray& text, QRandomGenerator& random) {
    static const QByteArrayList kPieces = {"",  " ", "\n", "-", "(", ")",
                                           "[", "]", ":",  ".", "0", "9223372036854775807"};
    QByteArrayList lines = text.split('\n');
    for (int changes = random.bounded(1, 4); changes > 0; --changes) {
        QByteArray& line = lines[random.bounded(lines.size())];
        if (random.bounded(3) == 0)
            line = random.bounded(2) ? QByteArray() : lines.at(random.bounded(lines.size()));
        else
            line.replace(random.bounded(line.size() + 1), random.bounded(3), kPieces[random.bounded(kPieces.size())]);
    }
    return lines.join('\n');
}

} // namespace

QString listing(const Slice& slice, Cost unit) {
    QStringList lines;
    for (const FunctionCost& row : slice.functions())
        lines += nameOf(slice, row.function) + figure(row.self, unit) + figure(row.total, unit) + ending(row.calls);
    lines.sort();
    return lines.join("");
}

QString arcListing(const Slice& slice, Cost unit) {
    const CallGraph& graph = *slice.graph();
    QStringList lines;
    for (ArcId arc = 0; arc < graph.arcs.size(); ++arc)
        lines += nameOf(slice, graph.function[graph.arcs.caller[arc]]) + " > " +
                 nameOf(slice, graph.function[graph.arcs.callee[arc]]) +
                 figure(graph.arcs.costs[slice.metricIndex()][arc], unit) + ending(graph.arcs.calls[arc]);
    lines.sort();
    return lines.join("");
}

QString factsText(const Facts& facts) {
    std::string text;
    for (const auto& [label, value] : facts)
        text.append(label).append(": ").append(value).append("\n");
    return QString::fromStdString(text);
}

QString detailsOf(const Slice& slice, std::string_view name) {
    const FunctionDetails& details = slice.profile().details.at(rowOf(slice, name).function);
    QStringList buckets;
    for (const auto& [place, hits] : details.buckets)
        buckets += QString::fromStdString(place) + "=" + QString::number(hits);
    return factsText(details.facts) + buckets.join(' ');
}

QString inconsistencyOf(const SharedProfile& profile) {
    std::vector<Scope> scopes{wholeScope(*profile)};
    for (std::size_t section = 0; section < profile->sections.size(); ++section)
        scopes.push_back(sectionScope(*profile, section));
    for (const Scope& scope : scopes)
        for (std::size_t metric = 0; metric < profile->metrics.size(); ++metric)
            if (QString fault = inconsistencyOf(Slice(profile, scope, metric)); !fault.isEmpty())
                return fault;
    return {};
}

QString faultUnderDamage(const QByteArray& text, unsigned seed) {
    constexpr int kMutations = 400;
    QByteArrayList inputs;
    QRandomGenerator random(seed);
    for (qsizetype end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1))
        inputs << text.left(end + 1) << text.left(end + random.bounded(2, 30));
    for (int count = 0; count < kMutations; ++count)
        inputs += mutated(text, random);
    int refused = 0;
    for (const QByteArray& input : inputs) {
        try {
            if (const QString fault = inconsistencyOf(load(input)); !fault.isEmpty())
                return fault + " in:\n" + input;
        } catch (const Error&) {
            ++refused;
        }
    }
    return refused * 4 > inputs.size() ? QString("%1 of %2 were refused").arg(refused).arg(inputs.size()) : QString();
}

} // namespace capview::test
