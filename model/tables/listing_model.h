#pragma once

#include "model/tables/listing.h"

#include <QAbstractTableModel>

namespace capview {

/// A listing, sorted and filtered, for an item view. It has the roles of `CallTreeModel`, but for its nodes.
class ListingModel : public QAbstractTableModel {
    Q_OBJECT
public:
    using QAbstractTableModel::QAbstractTableModel;

    /// Keeps the filter, and the sort if the listing has that column; otherwise it sorts by self cost.
    void setListing(SharedListing listing);
    const Listing& listing() const { return *listing_; }
    void setFilter(const QString& text);

    int sortColumn() const { return sortColumn_; }
    Qt::SortOrder sortOrder() const { return sortOrder_; }
    /// -1 if there is none.
    int columnOf(FunctionColumn kind) const;
    int rowOf(FunctionId function) const;
    /// Rows as tab-separated text under their headings, safe to paste into a spreadsheet.
    QString textOf(const QList<int>& rows) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role = Qt::DisplayRole) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role = Qt::DisplayRole) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    void arrange();

    SharedListing listing_ = std::make_shared<Listing>();
    QString filter_;
    int sortColumn_ = -1;
    Qt::SortOrder sortOrder_ = Qt::DescendingOrder;
    std::vector<std::uint32_t> shown_;
};

} // namespace capview
