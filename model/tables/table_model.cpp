#include "model/tables/table_model.h"

#include "model/io/quoting.h"

namespace capview {
namespace {

std::vector<std::uint32_t> arranged(const SortableTable& table, int column, Qt::SortOrder order,
                                    const QString& filter) {
    std::vector<std::uint32_t> rows = table.order(column);
    if (!filter.isEmpty()) {
        const std::vector<char> matching = table.matching(filter);
        std::erase_if(rows, [&](std::uint32_t row) { return !matching[row]; });
    }
    const auto& figure = table.columns[column].figure;
    if ((order == Qt::AscendingOrder) == static_cast<bool>(figure))
        std::reverse(rows.begin(),
                     std::ranges::partition_point(rows, [&](std::uint32_t row) { return !figure || figure(row); }));
    return rows;
}

} // namespace

void TableModel::setTable(SharedTable table) {
    beginResetModel();
    sortColumn_ = table->indexOf(sortKey());
    table_ = std::move(table);
    shown_.clear();
    if (sortColumn_ < 0) {
        sortColumn_ = table_->firstSortColumn();
        sortOrder_ = Qt::DescendingOrder;
    }
    arrange();
    endResetModel();
}

void TableModel::setFilter(const QString& text) {
    beginResetModel();
    filter_ = text;
    arrange();
    endResetModel();
}

void TableModel::sort(int column, Qt::SortOrder order) {
    if (column < 0 || column >= columnCount() || (column == sortColumn_ && order == sortOrder_))
        return;
    beginResetModel();
    sortColumn_ = column;
    sortOrder_ = order;
    arrange();
    endResetModel();
}

void TableModel::arrange() {
    job_.cancel();
    if (sortColumn_ < 0)
        return;
    // A table comes with its first order worked out.
    if (table_->rows <= kMostAtOnce || (sortColumn_ == table_->firstSortColumn() && filter_.isEmpty())) {
        shown_ = arranged(*table_, sortColumn_, sortOrder_, filter_);
        return;
    }
    job_.start(
        [this, table = table_, column = sortColumn_, order = sortOrder_, filter = filter_](Progress&) {
            return [this, rows = arranged(*table, column, order, filter)]() mutable {
                beginResetModel();
                shown_ = std::move(rows);
                endResetModel();
                emit arrangedLate();
            };
        },
        [this](const QString& message) { emit failed(message); });
}

int TableModel::rowOf(FunctionId function) const {
    // In the table's own order, since jumping about in a long one is many times as slow.
    std::uint32_t row = 0;
    while (row < table_->rows && table_->function(row) != function)
        ++row;
    const auto found = std::ranges::find(shown_, row);
    return found == shown_.end() ? -1 : static_cast<int>(found - shown_.begin());
}

QString TableModel::textOf(const QList<int>& rows) const {
    std::string text;
    for (const Column& column : table_->columns)
        text.append(column.heading).append("\t");
    for (const int row : rows) {
        text.back() = '\n';
        for (const Column& column : table_->columns) {
            const std::string cell = column.text(shown_[row]);
            const bool looksLikeFormula = !column.figure && cell.find_first_of("=+-@\"") == 0;
            text.append(looksLikeFormula ? "'" : "").append(printable(cell)).append("\t");
        }
    }
    return QString::fromStdString(text.substr(0, text.size() - 1)) + "\n";
}

int TableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(shown_.size());
}

int TableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(table_->columns.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
    return index.isValid() ? cellData(*table_, shown_[index.row()], index.column(), role) : QVariant();
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    return headingData(*table_, section, orientation, role);
}

} // namespace capview
