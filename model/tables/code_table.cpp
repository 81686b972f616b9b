#include "model/tables/code_table.h"

#include "model/text/units.h"

namespace capview {
namespace {

using Rows = std::shared_ptr<const std::vector<CodeRow>>;
using Costs = std::vector<Cost> CodeRow::*;

class Describer {
public:
    Describer(const Slice& slice, Rows rows, Cost shareBase)
        : slice_(slice), rows_(std::move(rows)), shareBase_(shareBase) {}

    Cells<Cost> costs(Costs which, std::size_t metric) const {
        return [rows = rows_, which, metric](std::size_t row) {
            const std::vector<Cost>& all = (*rows)[row].*which;
            return all.empty() ? 0 : all[metric];
        };
    }

    Cells<Cost> selfOrCall(std::size_t metric) const {
        return [rows = rows_, self = costs(&CodeRow::self, metric), total = costs(&CodeRow::total, metric)](
                   std::size_t row) { return (*rows)[row].kind == CodeRow::Kind::Call ? total(row) : self(row); };
    }

    /// Most lines cost nothing, and a blank lets the others stand out.
    static Column quiet(Column column) {
        column.text = [text = column.text, figure = column.figure](std::size_t row) {
            return figure(row).value_or(0) == 0 ? std::string() : text(row);
        };
        return column;
    }

    void addFigure(Table& table, const ColumnLabel& label, Costs which, std::span<const Beside> beside) const {
        const Cells<Cost> own = costs(which, slice_.metricIndex());
        table.add(quiet(costColumn(label, own, slice_.metric())));
        table.add(quiet(shareColumn(
            {label.key + "_percent", label.heading + " %", "As a share of the program, or of the focus.",
             InWindow | InCsv},
            [own](std::size_t row) { return known(own(row)); }, shareBase_)));
        if (const std::optional<std::size_t> counts = slice_.metric().sampleCounts)
            table.add(costColumn({.key = which == &CodeRow::self ? "samples" : "total_samples", .outlets = InJson},
                                 costs(which, *counts), slice_.profile().metrics[*counts]));
        for (const Beside& other : beside)
            table.add(quiet(besideColumn(
                {keyBeside(label.key, other), label.heading + " " + other.name, label.meaning, ForPrograms}, other,
                slice_.profile(), [&](std::size_t metric) { return costs(which, metric); })));
    }

    void addPlace(Table& table, SiteDetail detail) const {
        const auto number = [rows = rows_](std::size_t row) {
            const CodeRow& code = (*rows)[row];
            return code.kind == CodeRow::Kind::Code && code.line.number > 0 ? Count{code.line.number} : kUnknown;
        };
        if (detail == SiteDetail::Instructions) {
            const auto address = [rows = rows_](std::size_t row) {
                return (*rows)[row].address == 0 ? std::string() : hexAddress((*rows)[row].address);
            };
            table.add({{"address", "Address", "As the binary has it."}, address, [address](std::size_t row) {
                           return Value::of(address(row));
                       }});
        }
        table.add(textColumn({"file", "File", {}, ForPrograms},
                             [rows = rows_](std::size_t row) -> std::string_view { return (*rows)[row].line.file; }));
        Column line = costColumn({"line", "Line", "In the source file."}, number);
        line.text = [number](std::size_t row) { return number(row) == kUnknown ? "" : std::to_string(number(row)); };
        table.add(std::move(line));
    }

private:
    const Slice& slice_;
    Rows rows_;
    Cost shareBase_;
};

} // namespace

Table tableOfCode(const Slice& slice, const Rows& rows, Cost shareBase, SiteDetail detail,
                  std::span<const Beside> beside) {
    const bool isSource = detail == SiteDetail::Lines;
    const Describer describer(slice, rows, shareBase);
    Table table{isSource ? "lines" : "instructions", rows->size(),
                [rows](std::size_t row) { return (*rows)[row].callee; },
                [shareBase, total = describer.costs(&CodeRow::total, slice.metricIndex())](std::size_t row) {
                    return total(row) == kUnknown ? Share() : shareOf(total(row), shareBase);
                }};
    describer.addPlace(table, detail);
    describer.addFigure(table, {"self", "Self", "The cost of this code alone."}, &CodeRow::self, beside);
    describer.addFigure(table, {"total", "Total", "With what it calls or has inlined. Recursion counts once."},
                        &CodeRow::total, beside);
    for (const Beside& other : beside)
        table.add(Describer::quiet(besideColumn(
            {keyBeside("own", other), other.name, "The self cost of code, and the total of a call.", InWindow}, other,
            slice.profile(), [&](std::size_t metric) { return describer.selfOrCall(metric); })));
    table.add(textColumn({"text", isSource ? "Source" : "Instruction"},
                         [rows](std::size_t row) -> std::string_view { return (*rows)[row].text; }));
    return table;
}

std::string remarkOnCall(const CodeRow& call) {
    std::string remark = call.isInlined ? "inlined" : call.calls > 0 ? counted(call.calls, "call") : "";
    if (call.lines > 1)
        remark += (remark.empty() ? "from " : " from ") + counted(call.lines, "line") + " together";
    return remark.empty() ? remark : "(" + remark + ")";
}

std::string remarkOnJump(const CodeRow& instruction) {
    if (instruction.taken == kUnknown)
        return {};
    const std::string reached = formatBriefCost(instruction.reached, {}) + "×";
    return "taken " +
           (instruction.taken == instruction.reached
                ? ""
                : formatShare(shareOf(instruction.taken, instruction.reached)) + " of ") +
           reached;
}

} // namespace capview
