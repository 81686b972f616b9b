#pragma once

#include "model/query/slice.h"

#include <QStringList>

#include <map>

/// Profiles as plain lists of samples, from which a test can work out the right figures without any tree.
namespace capview::test {

/// Self cost by call path. A path is a letter for each call, outermost first.
using Stacks = std::map<QString, Cost>;

/// Of the functions `a` to `e`, with much recursion.
Stacks randomStacks(unsigned seed);
QByteArray foldedText(const Stacks& stacks);
/// Of a slice whose functions have names of one letter. Paths without self cost are left out.
Stacks stacksOf(const Slice& slice);
/// The cost of the samples whose path contains `calls`.
Cost costWith(const Stacks& stacks, const QString& calls);

FunctionId functionOf(const Slice& slice, std::string_view name);

/// A call graph, in instructions. `main` (self 10) calls `parse` (20) and `print` (5), which call `copy` (65) 500 times
/// for 60, and 4 times for 5. `copy` is in `libc`, the others in `shop`.
extern const char* const kGraphProfile;
/// A flat profile, in instructions: `hot` 70, `warm` 27 and `cold` 3.
extern const char* const kFlatProfile;

} // namespace capview::test
