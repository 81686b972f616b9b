#pragma once

#include <QByteArray>
#include <QStringList>

namespace capview::test {

struct Outcome {
    int status = -1; ///< -1 if the program did not start, or crashed.
    QByteArray out;
    QByteArray err;
};

/// Runs a real program to its end.
Outcome runProgram(const QString& program, const QStringList& arguments, const QByteArray& input = {},
                   const QString& folder = {});

/// Runs the built `capview`, with no display.
Outcome runCapview(const QStringList& arguments, const QByteArray& input = {}, const QString& folder = {});

} // namespace capview::test
