#pragma once

#include "model/query/slice.h"

#include <QStringList>

/// For tests of profiles that hold a call graph or a flat list.
namespace capview::test {

/// The list by name, a line each: `[module!]name self total`, then ` xCALLS` if those are known.
/// Costs are divided by `unit`.
QString listing(const Slice& slice, Cost unit = 1);
/// The arcs by name, a line each: `caller > callee cost`, then ` xCALLS` if those are known.
QString arcListing(const Slice& slice, Cost unit = 1);
/// `label: value` lines.
QString factsText(const Facts& facts);
/// A function's facts, then its buckets as `place=hits` on one line.
QString detailsOf(const Slice& slice, std::string_view name);

/// What is wrong with the list or the tree of any section under any metric; empty if nothing is.
QString inconsistencyOf(const SharedProfile& profile);

/// Loads every cut of the text at a line's end or middle, and seeded mutations of it. Each must be refused with an
/// `Error`, or be consistent. Returns the first fault, with its input.
QString faultUnderDamage(const QByteArray& text, unsigned seed);

} // namespace capview::test
