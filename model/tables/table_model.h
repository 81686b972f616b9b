#pragma once

#include "model/base/latest_job.h"
#include "model/tables/item_data.h"
#include "model/tables/sortable_table.h"

#include <QAbstractTableModel>

namespace capview {

/// A table, sorted and filtered, for an item view. A long one is arranged off the GUI thread.
class TableModel : public QAbstractTableModel {
    Q_OBJECT
public:
    /// A table of more rows is long.
    static constexpr std::size_t kMostAtOnce = 150'000;

    using QAbstractTableModel::QAbstractTableModel;

    /// Keeps the filter, and the sort if the table has that column.
    void setTable(SharedTable table);
    const SortableTable& table() const { return *table_; }
    void setFilter(const QString& text);
    /// Meanwhile the rows are as they were, or there are none if the table is new.
    bool isArranging() const { return job_.isRunning(); }

    int sortColumn() const { return sortColumn_; }
    Qt::SortOrder sortOrder() const { return sortOrder_; }
    /// The key of the column that the rows are sorted by; empty if there is none.
    std::string sortKey() const { return sortColumn_ < 0 ? "" : table_->columns[sortColumn_].key; }
    /// -1 if there is none.
    int rowOf(FunctionId function) const;
    /// Rows as tab-separated text under their headings, safe to paste into a spreadsheet.
    QString textOf(const QList<int>& rows) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role = Qt::DisplayRole) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role = Qt::DisplayRole) const override;
    void sort(int column, Qt::SortOrder order) override;

signals:
    void arrangedLate();
    void failed(const QString& message);

private:
    void arrange();

    SharedTable table_ = std::make_shared<SortableTable>();
    QString filter_;
    int sortColumn_ = -1;
    Qt::SortOrder sortOrder_ = Qt::DescendingOrder;
    std::vector<std::uint32_t> shown_;
    LatestJob job_;
};

} // namespace capview
