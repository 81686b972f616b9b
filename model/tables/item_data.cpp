#include "model/tables/item_data.h"

namespace capview {

QVariant cellData(const Table& table, std::size_t row, int column, int role) {
    switch (role) {
    case Qt::DisplayRole:
        return QString::fromStdString(table.columns[column].text(row));
    case Qt::TextAlignmentRole:
        return headingData(table, column, Qt::Horizontal, role);
    case FunctionRole:
        return table.function(row);
    case ShareRole:
        if (const Share share = table.share(row))
            return *share;
        return {};
    default:
        return {};
    }
}

QVariant headingData(const Table& table, int column, Qt::Orientation orientation, int role) {
    if (orientation != Qt::Horizontal || column < 0 || column >= std::ssize(table.columns))
        return {};
    const Column& cells = table.columns[column];
    switch (role) {
    case Qt::DisplayRole:
        return QString::fromStdString(cells.heading);
    case Qt::ToolTipRole:
        return QString::fromStdString(cells.meaning);
    case Qt::TextAlignmentRole:
        return (Qt::AlignVCenter | (cells.figure ? Qt::AlignRight : Qt::AlignLeft)).toInt();
    case Qt::InitialSortOrderRole:
        return cells.figure ? Qt::DescendingOrder : Qt::AscendingOrder;
    default:
        return {};
    }
}

} // namespace capview
