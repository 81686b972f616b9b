#pragma once

#include "model/formats/format.h"
#include "model/query/slice.h"

#include <QByteArray>
#include <QStringList>

namespace capview::test {

/// Writes a file into a folder that lasts as long as the test program, and returns its path.
QString writeFile(const QString& name, const QByteArray& content);
/// Nothing if the file cannot be read.
QByteArray contentOf(const QString& path);

SharedProfile loadFile(const Source& source);
/// Loads a profile from its bytes, under a name that says nothing about its format.
SharedProfile load(const QByteArray& content);
/// The message with which loading is refused; empty if it is not.
QString refusal(const QByteArray& content);

/// All sections as one, under the default metric.
SharedSlice sliceOf(const SharedProfile& profile, ChildOrder order = ChildOrder::ByCost);
SharedSlice sliceOf(const QByteArray& content, ChildOrder order = ChildOrder::ByCost);
/// Under the metric of this name. Throws if there is none.
SharedSlice sliceBy(const SharedProfile& profile, std::string_view metric);
Cost totalOf(const SharedProfile& profile, std::string_view metric);

/// A line for each node below the root, indented by depth: `name self total`, then ` xCALLS` if those are known.
QString outline(const Slice& slice);
/// The list's row for a readable name. Throws if there is none.
const FunctionCost& rowOf(const Slice& slice, std::string_view name);
/// The first node with a readable name, or `kNoNode`.
NodeId nodeOf(const Slice& slice, std::string_view name);
QString noticesOf(const Profile& profile);
/// Their names, with `|` between.
QString sectionsOf(const Profile& profile);
/// Each site that has a line, as `function file:line`.
QStringList sitesOf(const Profile& profile);

/// A whole CAP dump with a thread for each text. A row is `depth module:name calls total self [first shortest
/// longest]`, in microseconds.
QByteArray capDump(const QList<QByteArray>& threads, const QByteArray& freeLines = {});

} // namespace capview::test
