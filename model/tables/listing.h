#pragma once

#include "model/analysis/callers.h"
#include "model/compare/comparison.h"
#include "model/tables/function_columns.h"

#include <QString>

#include <array>
#include <functional>

namespace capview {

/// The rows of a list in the window, whose cells are worked out only as they are shown. It keeps its figures alive.
class Listing {
public:
    struct Column {
        std::string heading, meaning;
        std::function<std::string(std::size_t row)> text;
        std::function<std::optional<double>(std::size_t row)> value; ///< Null for a column of text.
        std::optional<FunctionColumn> kind;                          ///< What the Sort menu knows it as.
        std::function<std::string_view(std::size_t row)> name;       ///< A column of text, without a copy.
    };

    std::size_t rows = 0;
    std::vector<Column> columns; ///< The first is the name.
    std::function<FunctionId(std::size_t row)> function;
    std::function<Share(std::size_t row)> share; ///< Gives the row its colour.

    /// The rows by a column. Each order is worked out once, on whichever thread first asks.
    const std::vector<std::uint32_t>& order(std::size_t column) const;
    /// The rows with the least and the greatest figure of a column, which are its longest. Worked out once, too.
    const std::array<std::size_t, 2>& extremes(std::size_t column) const;
    /// Works out all that showing the rows by self cost takes, so that the GUI thread need not.
    void prepare() const;
    /// For each row, whether a text column holds `text`, whatever its case.
    std::vector<char> matching(const QString& text) const;

private:
    static constexpr std::size_t kMostColumns = 16;
    mutable std::array<std::once_flag, kMostColumns> ordered_, scanned_;
    mutable std::array<std::array<std::size_t, 2>, kMostColumns> extremes_{};

    mutable std::array<std::vector<std::uint32_t>, kMostColumns> orders_;
};

using SharedListing = std::shared_ptr<const Listing>;

SharedListing functionListing(const SharedSlice& slice);
SharedListing moduleListing(const SharedSlice& slice);
/// Its change columns sort by size, whether up or down.
SharedListing changeListing(const std::shared_ptr<const Comparison>& comparison);
SharedListing edgeListing(const SharedSlice& slice, std::vector<Edge> edges, std::string heading);
/// Every edge of either side, with after less before as its calls and its cost.
std::vector<Edge> edgeChanges(const std::vector<Edge>& before, std::vector<Edge> after);
/// For the edges that `edgeChanges` gives.
SharedListing edgeChangeListing(const Comparison& comparison, std::vector<Edge> changes, std::string heading);

} // namespace capview
