#pragma once

#include <QTableView>

namespace capview {

/// A table whose first column, the name, stays in place while the others scroll past it one whole column at a time.
/// The name takes the room that they leave, so no figure is ever cut by an edge.
class NamedRowsTable : public QTableView {
public:
    NamedRowsTable();

    /// Scrolls up or down only.
    void scrollTo(const QModelIndex& index, ScrollHint hint = EnsureVisible) override;

protected:
    /// Call after setting the other columns' widths. More room than `widestName` would part names from their figures.
    void fitColumns(int widestName);

    void updateGeometries() override;
    void scrollContentsBy(int dx, int dy) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    int leastNameWidth() const;
    /// How many columns must scroll out of view for this one to show whole.
    int stepsToShow(int column) const;
    void showSortedColumn();
    void placeName();

    int widestName_ = 0, draggedNameWidth_ = 0;
    bool isPlacing_ = false;
};

} // namespace capview
