#pragma once

#include "model/tables/code_table.h"
#include "views/source/jump_arrows.h"

#include <QAbstractTableModel>

namespace capview {

/// A function's lines or instructions, ready to show. It is made on a worker, and never changes.
struct ShownCode {
    SharedSlice slice;
    CodeRows code;
    SiteDetail detail = SiteDetail::Lines;
    Table table; ///< With the window's columns alone. The last is the text.
    std::vector<std::size_t> hottest;
    JumpArrows arrows;
    std::vector<std::string> longest; ///< The longest cell of each column.

    ShownCode() = default;
    ShownCode(SharedSlice shown, CodeRows rows, SiteDetail level, std::span<const Beside> beside);
    ShownCode(const ShownCode&) = delete;
    ShownCode& operator=(const ShownCode&) = delete;
};

/// What follows a row's text, in a quieter colour.
std::string remarkOn(const CodeRow& row);

class CodeModel : public QAbstractTableModel {
public:
    void show(std::shared_ptr<const ShownCode> shown);
    const ShownCode& shown() const { return *shown_; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role = Qt::DisplayRole) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role = Qt::DisplayRole) const override;

private:
    QString tooltipOf(const CodeRow& row) const;

    std::shared_ptr<const ShownCode> shown_ = std::make_shared<ShownCode>();
};

} // namespace capview
