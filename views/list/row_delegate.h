#pragma once

#include "views/common/colour_scale.h"
#include "views/state/section_state.h"

#include <QStyledItemDelegate>

namespace capview {

/// Draws the rows of every list: the name on its range's colour, figures to the right, and the selection as an outline.
class RowDelegate : public QStyledItemDelegate {
public:
    /// The rows take the colours of the state's tree or of its list.
    enum class Colours { OfTree, OfList };
    RowDelegate(const SectionState& state, Colours colours, QObject* parent);

    /// Rows that stand for something other than a function are never dimmed by a search.
    void setRowsAreFunctions(bool are) { rowsAreFunctions_ = are; }
    static int rowHeight(const QFont& font);

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    bool helpEvent(QHelpEvent* event, QAbstractItemView* view, const QStyleOptionViewItem& option,
                   const QModelIndex& index) override;

private:
    bool isFunction(const QModelIndex& index) const;

    const SectionState& state_;
    Colours colours_;
    bool rowsAreFunctions_ = true;
};

} // namespace capview
