#pragma once

#include "views/list/table_view.h"

class QCheckBox;
class QLabel;
class QLineEdit;
class QMenu;

namespace capview {

class Legend;

/// The list window: a row for each function, with its filter and its legend.
class ListView : public QWidget {
    Q_OBJECT
public:
    /// The sorts of the menu.
    enum class Sort { Time, Alpha, Calls, PerCall };

    explicit ListView(SectionState& state, QWidget* parent = nullptr);

    TableView& table() { return *table_; }
    void focusFilter();

    /// None if the list is sorted by a heading that the menu does not have.
    std::optional<Sort> sort() const;
    bool canSort(Sort sort) const { return columnFor(sort) >= 0; }
    void setSort(Sort sort);
    bool includesChildren() const { return includesChildren_; }
    void setIncludesChildren(bool includes);

signals:
    void sortChanged();
    void rangesRequested();

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Memory {
        QString filter;
        std::string sortKey;
        Qt::SortOrder sortOrder = Qt::DescendingOrder;
        bool includesChildren = false;
        int topRow = 0;
    };

    struct ColumnChoices {
        std::map<std::string, bool> isShown; ///< By key, for those that the user has shown or hidden.
    };

    void recall(const Memory& memory);
    int columnFor(Sort sort) const;
    void showSnapshot();
    void showSelection();
    void selectCurrentRow();
    void showCount();
    void followHeading();
    void groupBy(std::optional<Grouping> grouping);
    void offerColumns(QMenu& menu);
    void hideColumns();

    SectionState& state_;
    TableView* table_;
    QLineEdit* filter_;
    QLabel *count_, *caveat_;
    QCheckBox* byModule_;
    Legend* legend_;
    bool includesChildren_ = false, isSelecting_ = false;
};

} // namespace capview
