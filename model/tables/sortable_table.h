#pragma once

#include "model/base/lazy.h"
#include "model/tables/table.h"

#include <QString>

#include <array>
#include <memory>

namespace capview {

/// A table in the window, with the name as its first column. It keeps its figures alive, and remembers its orders.
class SortableTable : public Table {
public:
    SortableTable() = default;
    /// It opens sorted by the column `firstSort`. `owner` is what its cells refer to.
    SortableTable(Table table, std::string_view firstSort, std::shared_ptr<const void> owner);

    int firstSortColumn() const { return firstSortColumn_; }
    /// The rows by a column. Each order is worked out once, on whichever thread first asks.
    const std::vector<std::uint32_t>& order(std::size_t column) const;
    /// The rows with the least and the greatest figure of a column, which are its longest. Worked out once, too.
    const std::array<std::size_t, 2>& extremes(std::size_t column) const;
    /// Works out all that first showing the rows takes, so that the GUI thread need not.
    void prepare() const;
    /// For each row, whether a text column holds `text`, whatever its case.
    std::vector<char> matching(const QString& text) const;

private:
    struct Memory {
        Lazy<std::vector<std::uint32_t>> order;
        Lazy<std::array<std::size_t, 2>> extremes;
    };

    int firstSortColumn_ = -1;
    std::shared_ptr<const void> owner_;
    std::vector<Memory> memories_;
};

using SharedTable = std::shared_ptr<const SortableTable>;

} // namespace capview
