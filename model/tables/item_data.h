#pragma once

#include "model/tables/table.h"

#include <QVariant>

/// A table's cells and headings, as Qt's item models give them.
namespace capview {

enum ItemRole {
    FunctionRole = Qt::UserRole, ///< A `FunctionId`.
    NodeRole,                    ///< In an outline: a `NodeId` that stands for the row, or `kNoNode`.
    ShareRole,                   ///< What colours the row, in percent of program time; invalid if it is not known.
};

QVariant cellData(const Table& table, std::size_t row, int column, int role);
QVariant headingData(const Table& table, int column, Qt::Orientation orientation, int role);

} // namespace capview
