#include "model/tables/listing_model.h"

#include "model/io/quoting.h"
#include "model/tables/call_tree_model.h"

namespace capview {

void ListingModel::setListing(SharedListing listing) {
    beginResetModel();
    const auto kind = sortColumn_ < 0 ? std::nullopt : listing_->columns[sortColumn_].kind;
    listing_ = std::move(listing);
    sortColumn_ = kind ? columnOf(*kind) : -1;
    if (sortColumn_ < 0) {
        sortColumn_ = columnOf(FunctionColumn::Self);
        sortOrder_ = Qt::DescendingOrder;
    }
    arrange();
    endResetModel();
}

void ListingModel::setFilter(const QString& text) {
    beginResetModel();
    filter_ = text;
    arrange();
    endResetModel();
}

void ListingModel::sort(int column, Qt::SortOrder order) {
    if (column < 0 || column >= columnCount() || (column == sortColumn_ && order == sortOrder_))
        return;
    beginResetModel();
    sortColumn_ = column;
    sortOrder_ = order;
    arrange();
    endResetModel();
}

void ListingModel::arrange() {
    shown_.clear();
    if (sortColumn_ < 0)
        return;
    const std::vector<char> matching = listing_->matching(filter_);
    std::ranges::copy_if(listing_->order(sortColumn_), std::back_inserter(shown_),
                         [&](std::uint32_t row) { return matching[row]; });
    const auto& value = listing_->columns[sortColumn_].value;
    if ((sortOrder_ == Qt::AscendingOrder) == static_cast<bool>(value))
        std::reverse(shown_.begin(),
                     std::ranges::partition_point(shown_, [&](std::uint32_t row) { return !value || value(row); }));
}

int ListingModel::columnOf(FunctionColumn kind) const {
    const auto found = std::ranges::find(listing_->columns, std::optional(kind), &Listing::Column::kind);
    return found == listing_->columns.end() ? -1 : static_cast<int>(found - listing_->columns.begin());
}

int ListingModel::rowOf(FunctionId function) const {
    const auto found = std::ranges::find(shown_, function, std::cref(listing_->function));
    return found == shown_.end() ? -1 : static_cast<int>(found - shown_.begin());
}

QString ListingModel::textOf(const QList<int>& rows) const {
    std::string text;
    for (const Listing::Column& column : listing_->columns)
        text.append(column.heading).append("\t");
    for (const int row : rows) {
        text.back() = '\n';
        for (const Listing::Column& column : listing_->columns) {
            const std::string cell = column.text(shown_[row]);
            const bool looksLikeFormula = !column.value && cell.find_first_of("=+-@\"") == 0;
            text.append(looksLikeFormula ? "'" : "").append(printable(cell)).append("\t");
        }
    }
    return QString::fromStdString(text.substr(0, text.size() - 1)) + "\n";
}

int ListingModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(shown_.size());
}

int ListingModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(listing_->columns.size());
}

QVariant ListingModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const std::uint32_t row = shown_[index.row()];
    switch (role) {
    case Qt::DisplayRole:
        return QString::fromStdString(listing_->columns[index.column()].text(row));
    case Qt::TextAlignmentRole:
        return headerData(index.column(), Qt::Horizontal, role);
    case CallTreeModel::FunctionRole:
        return listing_->function(row);
    case CallTreeModel::ShareRole:
        if (const Share share = listing_->share(row))
            return *share;
        return {};
    default:
        return {};
    }
}

QVariant ListingModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    const Listing::Column& column = listing_->columns[section];
    switch (role) {
    case Qt::DisplayRole:
        return QString::fromStdString(column.heading);
    case Qt::ToolTipRole:
        return QString::fromStdString(column.meaning);
    case Qt::TextAlignmentRole:
        return (Qt::AlignVCenter | (column.value ? Qt::AlignRight : Qt::AlignLeft)).toInt();
    case Qt::InitialSortOrderRole:
        return column.value ? Qt::DescendingOrder : Qt::AscendingOrder;
    default:
        return {};
    }
}

} // namespace capview
