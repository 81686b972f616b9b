#pragma once

#include "app/cli/command.h"

#include <QCommandLineParser>

#include <optional>

namespace capview::cli {

// Each of these throws a `UsageError` that says what the option takes.

[[noreturn]] void refuse(const QString& option, const QString& value, const QString& expected);

std::size_t wholeNumber(const QString& option, const QString& value, std::size_t least, const QString& expected);

/// The index of the option's value among `choices`; none if the option is not set.
std::optional<std::size_t> choiceOf(const QCommandLineParser& parser, const QString& option,
                                    const QStringList& choices);
/// A percentage, with or without its sign; none if the option is not set.
std::optional<double> percentOf(const QCommandLineParser& parser, const QString& option);

} // namespace capview::cli
