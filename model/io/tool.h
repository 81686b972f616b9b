#pragma once

#include "model/io/input.h"

#include <QStringList>
#include <QTemporaryFile>

namespace capview {

/// A file's name as a tool's argument: absolute, so that it cannot be taken for an option.
QString fileArgument(const QString& path);

/// An input as a file that a tool can read: the file itself or, if that is a pipe or is packed, a temporary copy.
class ToolFile {
public:
    /// Nothing has been read from `input` yet.
    ToolFile(const QString& path, Input& input);

    const QString& path() const { return path_; }

private:
    QTemporaryFile copy_;
    QString path_;
};

/// Runs a program from the search path, without a shell, in the C locale and with no look-ups on the network, and
/// streams what it prints. Cancelling `progress`, or destroying the input, ends it.
/// A program that is missing, or fails without output, is an `Error` in its own words. If it fails after some output,
/// those words become a notice of damage, so that what it printed can still be shown. Its warnings are a notice too.
Input runTool(const QString& program, const QStringList& arguments, Progress& progress, Notices& notices);

} // namespace capview
