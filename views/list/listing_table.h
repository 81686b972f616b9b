#pragma once

#include "model/tables/listing_model.h"
#include "views/list/named_rows_table.h"
#include "views/list/row_delegate.h"

namespace capview {

/// A listing as a table that sorts by any heading. Figures get the room they need.
class ListingTable : public NamedRowsTable {
    Q_OBJECT
public:
    ListingTable(const SectionState& state, const QString& name);

    ListingModel& rows() { return model_; }
    const ListingModel& rows() const { return model_; }
    RowDelegate& delegate() { return delegate_; }
    void setListing(SharedListing listing);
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
    ListingModel model_;
    RowDelegate delegate_;
    QString emptyText_;
};

} // namespace capview
