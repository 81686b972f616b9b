#include "views/state/scene.h"

#include "model/analysis/modules.h"
#include "model/compare/noise.h"
#include "model/query/graph_trees.h"
#include "model/text/units.h"

#include <QPalette>

namespace capview {

bool Scene::isLump(NodeId node) const {
    return isSmallerCalls(slice->names(), slice->tree().function[node]);
}

Tone Scene::frameTone(NodeId node) const {
    return comparison || isLump(node) ? totalTone(node) : scale->tone(fields.frame({*slice, node}));
}

inline Tone Scene::fillTone(const CallTree& tree, NodeId node) const {
    if (!comparison)
        return scale->tone(fields.fill({*slice, tree, node}));
    return fields.parentRelative
               ? scale->tone(comparison->before->share(verdictOnNode(*comparison, node, Part::Self).sureChange()))
               : totalTone(node);
}

Tone Scene::fillTone(NodeId node) const {
    return isLump(node) ? 0 : fillTone(slice->tree(), node);
}

Tone Scene::totalTone(NodeId node) const {
    if (isLump(node))
        return 0;
    return scale->tone(comparison
                           ? comparison->before->share(verdictOnNode(*comparison, node, Part::Total).sureChange())
                           : slice->share(slice->tree().shownTotal(node, slice->metricIndex())));
}

Tone Scene::flameTone(NodeId node) const {
    if (!moduleScale)
        return totalTone(node);
    const std::string_view module = slice->names().module(slice->tree().function[node]);
    return node == kRoot || isLump(node) ? 0 : moduleScale->toneOfKind(moduleLabel(module));
}

void Scene::fillTones(NodeId first, std::span<Tone> tones) const {
    const CallTree& tree = slice->tree();
    const FunctionId lump = slice->names().find({}, kSmallerCallsName);
    for (NodeId node = first; Tone & tone : tones) {
        const FunctionId function = tree.function[node];
        tone = function != lump && (!matches || matches->functions[function]) ? fillTone(tree, node) : 0;
        ++node;
    }
}

BoxText Scene::textOf(NodeId node) const {
    if (comparison)
        return changeTextOf(node);
    const BoxFields box(*slice, node);
    const std::string share = formatShare(box.totalOfProgram()), cost = formatBriefCost(box.total(), slice->metric());
    return {node == kRoot ? slice->baseName() : std::string(slice->names().module(slice->tree().function[node])),
            box.calls() == kUnknown ? "" : formatCount(box.calls()) + "×",
            {"self",
             {formatShare(box.selfOfTotal()), formatShare(box.selfOfProgram()),
              formatBriefCost(box.self(), slice->metric())}},
            {"total", {formatShare(box.totalOfParent()), share, cost}},
            share,
            cost};
}

BoxText Scene::changeTextOf(NodeId node) const {
    const BoxFields before(*comparison->before, node), after(*slice, node);
    const auto cost = [this](Cost value) { return formatBriefCost(value, slice->metric()); };
    const Verdict verdict = verdictOnNode(*comparison, node, Part::Total);
    const std::string change = formatChange(verdict.change(), slice->metric());
    const Presence presence = comparison->presenceOfNode(node);
    const std::string status = presence == Presence::New ? "new" : presence == Presence::Gone ? "gone" : "";
    const std::string growth = status.empty() ? verdict.growthText() : status;
    const bool hasCalls = before.calls() != kUnknown && after.calls() != kUnknown;
    return {node == kRoot    ? slice->baseName()
            : status.empty() ? std::string(slice->names().module(slice->tree().function[node]))
                             : status,
            !hasCalls ? ""
                      : (before.calls() == after.calls() ? "" : formatCount(before.calls()) + " → ") +
                            formatCount(after.calls()) + "×",
            {"total", {"", "", cost(before.total()) + " → " + cost(after.total())}},
            {"change", {"", growth, change}},
            !status.empty()    ? status + " " + change
            : verdict.isSame() ? growth
                               : change,
            status.empty() && !verdict.isSame() ? growth : ""};
}

QColor dimmed(const QColor& colour, const QPalette& palette) {
    return mixed(colour, palette.base().color(), 0.82);
}

} // namespace capview
