#pragma once

#include "model/tables/reports/reports.h"

#include <QCommandLineParser>

namespace capview::cli {

/// `--function`, `--sort`, `--top`, `--min-percent`, `--cumulative` and `--format`.
void addRowOptions(QCommandLineParser& parser);

/// Which rows a report has, and how it is printed.
class RowOptions {
public:
    explicit RowOptions(const QCommandLineParser& parser);

    /// Without the function.
    const RowChoice& choice() const { return choice_; }
    /// The chosen rows, with the function looked up among `functions`. Throws a `UsageError` unless just one fits.
    RowChoice choiceAmong(const FunctionTable& names, std::span<const FunctionId> functions) const;
    /// Throws a `UsageError` if the slice lacks the figure to sort by. Modules and edges have no single calls.
    void checkSort(const Slice& slice, bool hasSingleCalls) const;
    bool hasFunction() const { return function_.has_value(); }

    /// To standard output. Throws an `Error` if that fails.
    void print(const Report& report) const;

private:
    RowChoice choice_;
    std::optional<std::string> function_;
    ReportFormat format_;
    std::size_t width_ = kAnyWidth;
};

} // namespace capview::cli
