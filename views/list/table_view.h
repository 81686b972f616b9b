#pragma once

#include "model/tables/table_model.h"
#include "views/list/named_rows_table.h"
#include "views/list/row_delegate.h"

namespace capview {

/// A table that sorts by any heading. Figures get the room they need.
class TableView : public NamedRowsTable {
    Q_OBJECT
public:
    TableView(const SectionState& state, const QString& name);

    TableModel& rows() { return model_; }
    const TableModel& rows() const { return model_; }
    RowDelegate& delegate() { return delegate_; }
    void setTable(SharedTable table);
    /// A flag for each column.
    void setHiddenColumns(const std::vector<bool>& isHidden);
    /// What to say while there are no rows.
    void setEmptyText(const QString& text);
    /// Copies the selected rows.
    void copy() const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void applyLook();
    int widthFor(int column) const;

    const SectionState& state_;
    TableModel model_;
    RowDelegate delegate_;
    QString emptyText_;
};

} // namespace capview
