#include "views/source/code_model.h"

#include "model/tables/item_data.h"
#include "model/text/units.h"
#include "views/common/text.h"

namespace capview {

ShownCode::ShownCode(SharedSlice shown, CodeRows rows, SiteDetail level, std::span<const Beside> beside)
    : slice(std::move(shown)), code(std::move(rows)), detail(level), hottest(code.hottest(slice->metricIndex())),
      arrows(code.rows) {
    table = tableOfCode(*slice, {std::shared_ptr<void>(), &code.rows}, code.shareBase, detail, beside);
    const bool isSource = detail == SiteDetail::Lines;
    const bool hasCalls = std::ranges::any_of(code.rows, [](const CodeRow& row) { return row.self != row.total; });
    std::vector<std::string> keys{isSource ? "line" : "address"};
    if (code.hasCosts)
        keys.emplace_back("self");
    if (hasCalls)
        keys.emplace_back("total");
    if (isSource && (hasCalls || code.hasCosts))
        keys.emplace_back(hasCalls ? "total_percent" : "self_percent");
    for (const Beside& other : code.hasCosts ? beside : beside.first(0))
        keys.push_back(keyBeside("own", other));
    keys.emplace_back("text");
    table.columns = table.pick(keys);

    for (Column& column : table.columns) {
        // Two tables share the window's width, and a tooltip has the whole figures.
        if (column.key == "self" || column.key == "total")
            column.text = [figure = column.figure, metric = slice->metric()](std::size_t row) {
                const double cost = figure(row).value_or(0);
                return cost == 0 ? std::string() : formatBriefCost(roundedCost(cost), metric);
            };
        std::string& widest = longest.emplace_back();
        for (std::size_t row = 0; row < table.rows; ++row) {
            const bool isText = column.key == "text";
            if (isText && (code.rows[row].kind != CodeRow::Kind::Code))
                continue;
            if (std::string cell = column.text(row) + (isText ? remarkOn(code.rows[row]) : "");
                cell.size() > widest.size())
                widest = std::move(cell);
        }
    }
}

std::string remarkOn(const CodeRow& row) {
    const std::string remark = row.kind == CodeRow::Kind::Call ? remarkOnCall(row) : remarkOnJump(row);
    return remark.empty() ? remark : "  " + remark;
}

void CodeModel::show(std::shared_ptr<const ShownCode> shown) {
    beginResetModel();
    shown_ = std::move(shown);
    endResetModel();
}

int CodeModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(shown_->table.rows);
}

int CodeModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() || shown_->table.rows == 0 ? 0 : static_cast<int>(shown_->table.columns.size());
}

QVariant CodeModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    if (role == Qt::ToolTipRole)
        return tooltipOf(shown_->code.rows[index.row()]);
    return cellData(shown_->table, index.row(), index.column(), role);
}

QVariant CodeModel::headerData(int section, Qt::Orientation orientation, int role) const {
    return headingData(shown_->table, section, orientation, role);
}

QString CodeModel::tooltipOf(const CodeRow& row) const {
    const Slice& slice = *shown_->slice;
    QStringList lines;
    if (row.kind != CodeRow::Kind::Code && !row.text.empty())
        lines += row.kind == CodeRow::Kind::Call ? nameHeading(row.text) : wrappableName(row.text);
    else if (row.line.number > 0 && (!row.total.empty() || row.address != 0))
        lines += wrappableName(row.line.file + ":" + std::to_string(row.line.number));
    for (const auto& [label, costs] : {std::pair{"Self: ", &row.self}, {"Total: ", &row.total}})
        if (const Cost cost = costs->empty() ? kUnknown : (*costs)[slice.metricIndex()]; cost != kUnknown)
            lines += label + escaped(formatCostWithUnit(cost, slice.metric()) + ", " +
                                     formatShare(shareOf(cost, shown_->code.shareBase)));
    if (const std::string remark = remarkOn(row); !remark.empty())
        lines += escaped(remark);
    if (row.kind == CodeRow::Kind::Call)
        lines += "Double-click to go there.";
    return lines.isEmpty() ? QString() : "<qt>" + lines.join("<br>") + "</qt>";
}

} // namespace capview
