// The reports of one function's lines and instructions.

#include "model/io/scan.h"
#include "model/query/lookup.h"
#include "model/tables/code_table.h"
#include "model/tables/reports/parts.h"
#include "model/text/names.h"
#include "model/text/units.h"

namespace capview {

using namespace reports;

namespace {

/// A line or an instruction, with the rows of its calls.
struct Entry {
    const CodeRow* code;
    std::span<const CodeRow> calls;
    FunctionCost costs;
};

std::vector<Entry> entriesOf(const std::vector<CodeRow>& rows, std::size_t metric, SiteDetail detail) {
    std::vector<Entry> entries;
    for (const CodeRow& row : rows) {
        if (row.kind == CodeRow::Kind::Code)
            entries.push_back({&row, {&row + 1, 0}});
        if (row.kind == CodeRow::Kind::Code && !row.total.empty())
            entries.back().costs = {.self = row.self[metric], .total = row.total[metric]};
        if (row.kind == CodeRow::Kind::Call)
            entries.back().calls = {entries.back().calls.data(), &row + 1};
    }
    if (detail == SiteDetail::Lines)
        std::erase_if(entries, [](const Entry& entry) { return entry.code->total.empty() && entry.calls.empty(); });
    return entries;
}

/// The costliest are kept. Unless a sort is asked for, they stay in the order of the code.
std::string keepCostliest(std::vector<Entry>& entries, const Slice& slice, RowChoice choice, std::string_view noun) {
    const bool keepsOrder = choice.sort != "self" && choice.sort != "total";
    if (keepsOrder)
        choice.sort = choice.cumulative ? "self" : "total";
    std::ranges::stable_sort(entries, orderBy(choice.sort, slice.names()), &Entry::costs);
    std::string footer = keepChosen(entries, slice, choice, noun, [](const Entry& entry) { return entry.costs; });
    if (keepsOrder)
        std::ranges::sort(entries, {}, &Entry::code);
    return footer;
}

Value calleesOf(const Entry& entry, const Slice& slice) {
    std::vector<Value> callees;
    for (const CodeRow& call : entry.calls) {
        const bool isApart = call.lines == 1;
        callees.push_back(jsonObject(
            {{"name", Value::of(call.text)},
             {"calls", Value::of(isApart ? call.calls : kUnknown)},
             {"total", Value::of(isApart ? call.total[slice.metricIndex()] : kUnknown, slice.metric().decimals)},
             {"inlined", Value::flag(call.isInlined)}}));
    }
    return jsonArray(callees);
}

std::string textOf(const Entry& entry, const Slice& slice) {
    std::string text(trimmed(entry.code->text));
    if (const std::string jump = remarkOnJump(*entry.code); !jump.empty())
        text += "   (" + jump + ")";
    for (const CodeRow& call : entry.calls) {
        const std::string remark = remarkOnCall(call);
        text += (text.empty() ? "→ " : "   → ") + briefName(call.text) + (remark.empty() ? "" : " " + remark);
        if (entry.code->total.empty())
            text += ": " + formatCost(call.total[slice.metricIndex()], slice.metric());
    }
    return text;
}

Report codeReport(const Slice& slice, const RowChoice& choice, SiteDetail detail) {
    const bool isSource = detail == SiteDetail::Lines;
    CodeFinder finder(slice.sharedProfile(), choice.sourceFolders);
    Progress progress;
    const auto all = std::make_shared<const CodeRows>(
        (isSource ? sourceRows : instructionRows)(slice, choice.function, finder, progress));
    const auto entries = std::make_shared<std::vector<Entry>>(entriesOf(all->rows, slice.metricIndex(), detail));
    const std::string name(slice.nameOfFunction(choice.function));
    if (!all->hasCosts && (!isSource || entries->empty()))
        throw Error(std::string("the profile has no costs by ") + (isSource ? "line" : "instruction") + " for " + name);

    Report report = headed(slice, false);
    report.heading.push_back("Function: " + qualifiedName(slice.names(), choice.function));
    report.facts.emplace_back("function", Value::of(name));
    for (const std::string& notice : all->notices)
        report.addCaveat(notice);
    report.footer = keepCostliest(*entries, slice, choice, isSource ? "line" : "instruction");
    const auto rows = std::make_shared<std::vector<CodeRow>>();
    for (const Entry& entry : *entries)
        if (CodeRow& row = rows->emplace_back(*entry.code); !all->hasCosts)
            row.self = row.total = std::vector(slice.profile().metrics.size(), kUnknown);

    Table& table = report.table = tableOfCode(slice, rows, all->shareBase, detail, choice.beside);
    table.add(valueColumn(
        "callees", [all, entries, &slice](std::size_t row) { return calleesOf((*entries)[row], slice); }, InJson));
    if (std::ranges::any_of(*rows, [](const CodeRow& row) { return row.taken != kUnknown; })) {
        table.add(valueColumn("taken", [rows](std::size_t row) { return Value::of((*rows)[row].taken); }));
        table.add(valueColumn("reached", [rows](std::size_t row) { return Value::of((*rows)[row].reached); }));
    }
    std::vector<std::string> keys{"self", "self_percent", "total", "total_percent"};
    for (const Beside& other : choice.beside)
        keys.insert(keys.end(), {keyBeside("self", other), keyBeside("total", other)});
    keys.insert(keys.end(), {"address", "file", "line", "text"});
    table.columns[table.indexOf("file")].text = [rows](std::size_t row) {
        return std::string(lastPathPart((*rows)[row].line.file));
    };
    report.printed = table.pick(keys);
    report.printed.back().text = [all, entries, &slice](std::size_t row) { return textOf((*entries)[row], slice); };
    return report;
}

} // namespace

Report linesReport(const Slice& slice, const RowChoice& choice) {
    return codeReport(slice, choice, SiteDetail::Lines);
}

Report instructionsReport(const Slice& slice, const RowChoice& choice) {
    return codeReport(slice, choice, SiteDetail::Instructions);
}

} // namespace capview
