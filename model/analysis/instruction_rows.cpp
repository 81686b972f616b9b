#include "model/analysis/code_rows.h"
#include "model/analysis/site_costs.h"
#include "model/code/definitions.h"
#include "model/text/names.h"

#include <algorithm>
#include <set>

namespace capview {
namespace {

using code::Address;

struct Entry {
    CodeRow row;
    std::map<FunctionId, FunctionSites::Call> calls;
    Address end = 0;
};
using Entries = std::map<Address, Entry>;

Entry entryOf(const FunctionCode::Step& step, const FunctionCode& found, FileSpelling& spelling) {
    CodeRow row{.text = step.text, .address = step.address};
    for (const code::SourceFrame& frame : step.frames)
        row.inlinedAt.push_back(spelling.lineOf(frame.file, frame.line));
    if (!row.inlinedAt.empty()) {
        row.line = row.inlinedAt.back();
        row.inlinedAt.pop_back();
    }
    if (!step.targetName.empty())
        row.text = row.text.substr(0, row.text.rfind(' ') + 1) + briefName(step.targetName);
    else if (step.flow == code::Instruction::Flow::Jump && found.at(step.target))
        row.jumpTarget = step.target;
    return {std::move(row), {}, step.address + step.size};
}

/// An inlined function is a small part of its hosts.
Entries ownEntries(const FunctionCode& found, const FunctionTable& names, FunctionId function, FileSpelling& spelling) {
    const std::string spelled = code::spelledName(names.name(function));
    std::set<const code::SourceFunction*> own, others;
    const auto isOwn = [&](const code::SourceFrame& frame) {
        if (frame.function && !own.contains(frame.function) && !others.contains(frame.function))
            (frame.function->name.find(spelled) == std::string::npos ? others : own).insert(frame.function);
        return own.contains(frame.function);
    };
    Entries entries;
    for (const FunctionCode::Step& step : found.steps)
        if (!names.has(function, Trait::Inlined) || step.frames.empty() || std::ranges::any_of(step.frames, isOwn))
            entries.emplace_hint(entries.end(), step.address, entryOf(step, found, spelling));
    return entries;
}

} // namespace

CodeRows instructionRows(const Slice& slice, FunctionId function, CodeFinder& finder, Progress& progress) {
    const FunctionSites sites = sitesIn(slice, function, SiteDetail::Instructions, progress);
    const FunctionCode found = finder.codeOf(function, sites);
    FileSpelling spelling(sites);
    Entries entries = ownEntries(found, slice.names(), function, spelling);
    const auto entryAt = [&](const CodePlace& place) -> Entry& {
        const FunctionCode::Step* step = found.at(place.address);
        if (step && !entries.contains(step->address))
            entries.emplace(step->address, entryOf(*step, found, spelling));
        Entry& entry = entries[step ? step->address : place.address];
        if (!step)
            entry.row.address = place.address;
        if (place.line > 0 && (!step || slice.profile().shape != Shape::Tree))
            entry.row.line = {std::string(place.file), place.line};
        return entry;
    };

    CodeRows result;
    result.hasCosts = std::ranges::any_of(sites.costs, [](const auto& site) { return site.first.address != 0; });
    if (result.hasCosts) {
        for (const auto& [place, costs] : sites.costs) {
            CodeRow& row = entryAt(place).row;
            addCosts(row.self, costs.self);
            addCosts(row.total, costs.total);
        }
        for (const auto& [key, call] : sites.calls) {
            FunctionSites::Call& sum = entryAt(key.first).calls[key.second];
            addOrUnknown(sum.calls, call.calls);
            addCosts(sum.costs, call.costs);
        }
        for (const auto& [ends, jump] : sites.jumps) {
            CodeRow& row = entryAt(ends.first).row;
            row.taken = row.taken == kUnknown ? 0 : row.taken;
            addOrUnknown(row.taken, jump.taken);
            row.reached = std::max({row.reached, jump.reached, row.taken});
            if (row.jumpTarget == 0 && entries.contains(ends.second.address))
                row.jumpTarget = ends.second.address;
        }
    }
    result.noteBase(slice, function);
    if (!found.trouble.empty())
        result.notices.push_back(found.trouble);
    else if (!result.hasCosts)
        result.notices.emplace_back("The profile has no costs by instruction for this function.");

    Address end = 0;
    result.rows.reserve(entries.size() + sites.calls.size());
    for (auto& [address, entry] : entries) {
        if (const Address lastEnd = std::exchange(end, entry.end); lastEnd != 0 && lastEnd != address)
            result.rows.push_back({.kind = CodeRow::Kind::Heading});
        const CodeRow::Line line = result.rows.emplace_back(std::move(entry.row)).line;
        for (const auto& [callee, call] : entry.calls)
            result.rows.emplace_back(callRow(slice, callee, call)).line = line;
    }
    return result;
}

} // namespace capview
