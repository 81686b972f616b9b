#pragma once

#include "model/io/input.h"

#include <QStringList>

namespace capview {

/// A file's name as a tool's argument: absolute, so that it cannot be taken for an option.
/// Throws an `Error` for standard input or a pipe, which a tool cannot read again.
QString fileArgument(const QString& path);

/// Runs a program from the search path, without a shell, in the C locale and with no look-ups on the network, and
/// streams what it prints. Cancelling `progress`, or destroying the input, ends it.
/// A program that is missing, or fails without output, is an `Error` in its own words. If it fails after some output,
/// those words become a notice, so that what it printed can still be shown.
Input runTool(const QString& program, const QStringList& arguments, Progress& progress, Notices& notices);

} // namespace capview
