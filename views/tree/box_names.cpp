#include "views/tree/box_names.h"

#include "model/query/lookup.h"
#include "model/text/distinct_names.h"
#include "model/text/names.h"

#include <algorithm>
#include <map>

namespace capview {
namespace {

/// Of one caller. A frame must not wait for a million names.
constexpr std::size_t kMostCompared = 60;

std::string placeOf(const FunctionTable& names, FunctionId function) {
    const std::uint32_t line = names.position(function).line;
    return std::string(fileNameOf(names, function)) + (line > 0 ? ":" + std::to_string(line) : "");
}

} // namespace

const BoxNames::Forms& BoxNames::formsOf(NodeId node) const {
    const auto [entry, isNew] = forms_.try_emplace(slice_->tree().function[node]);
    if (Forms& forms = entry->second; isNew) {
        forms.plain = shorten(slice_->nameOf(node), Shortening::NoTemplateArguments);
        // The end of a lambda's name says nothing, so it goes by the function that it stands in.
        if (const std::size_t lambda = std::min(forms.plain.find("::{lambda"), forms.plain.find("::'lambda"));
            lambda != std::string::npos && forms.plain.ends_with("operator()"))
            forms.plain.replace(lambda, std::string::npos, "·lambda");
        const bool hasScope = forms.plain.find("::") != std::string::npos;
        forms.scoped = hasScope ? shorten(forms.plain, Shortening::OneScope) : forms.plain;
        forms.bare = hasScope ? shorten(forms.scoped, Shortening::NoScopes) : forms.plain;
    }
    return entry->second;
}

void BoxNames::nameTwins(std::span<const NodeId> twins) const {
    const FunctionTable& table = slice_->names();
    const std::vector<FunctionId>& functions = slice_->tree().function;
    std::vector<std::string> names;
    for (const NodeId twin : twins)
        names.emplace_back(slice_->nameOf(twin));
    const std::vector<std::string> distinct = distinctNames(names);
    for (std::size_t own = 0; own < twins.size(); ++own) {
        const FunctionId function = functions[twins[own]];
        std::string place;
        for (std::size_t other = 0; other < twins.size(); ++other)
            if (other != own && names[other] == names[own])
                place = table.module(function) == table.module(functions[twins[other]]) ? placeOf(table, function)
                                                                                        : table.module(function);
        distinct_[twins[own]] = distinct[own] + (place.empty() ? "" : " · " + place);
    }
}

const std::string* BoxNames::distinctName(NodeId node) const {
    const CallTree& tree = slice_->tree();
    if (node != kRoot && comparedCallers_.insert(tree.parent[node]).second) {
        std::map<std::string_view, std::vector<NodeId>> byName;
        std::size_t count = 0;
        for (const NodeId sibling : slice_->order().children(tree.parent[node])) {
            if (++count > kMostCompared)
                break;
            byName[formsOf(sibling).bare].push_back(sibling);
        }
        for (const auto& [name, twins] : byName)
            if (twins.size() > 1)
                nameTwins(twins);
    }
    const auto found = distinct_.find(node);
    return found == distinct_.end() ? nullptr : &found->second;
}

double BoxNames::wantedWidth(NodeId node, const Lettering& lettering) const {
    if (const std::string* distinct = distinctName(node))
        return lettering.width(*distinct);
    const double scoped = lettering.width(formsOf(node).scoped);
    return scoped <= lettering.height() * 15 ? scoped : lettering.width(formsOf(node).bare);
}

std::string BoxNames::fitted(NodeId node, const Lettering& lettering, double room, bool isBrief) const {
    const std::string_view name = isBrief ? formsOf(node).plain : slice_->nameOf(node);
    const std::string* distinct = distinctName(node);
    if (!distinct)
        return lettering.fittedName(name, room);
    // A whole name tells them apart best, unless they differ only in their place.
    if (const std::string_view whole = slice_->nameOf(node);
        distinct->find(" · ") == std::string::npos && lettering.width(whole) <= room)
        return std::string(whole);
    // What differs comes last, and gives way last.
    const std::string& bare = formsOf(node).bare;
    if (lettering.width(*distinct) <= room || !distinct->starts_with(bare))
        return lettering.elided(*distinct, room);
    const std::string end = lettering.elided(distinct->substr(bare.size()), room * 0.6);
    return lettering.elided(bare, room - lettering.width(end)) + end;
}

} // namespace capview
