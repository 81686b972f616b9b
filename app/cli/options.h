#pragma once

#include "app/cli/command.h"
#include "model/reports/reports.h"

#include <QCommandLineParser>

/// The options that the commands which read profiles share.
namespace capview::cli {

/// `--section` and `--metric`.
void addSliceOptions(QCommandLineParser& parser);
/// `--function`, `--sort`, `--top`, `--min-percent`, `--cumulative` and `--format`.
void addRowOptions(QCommandLineParser& parser);

/// The index of the option's value among `choices`; none if the option is not set.
std::optional<std::size_t> choiceOf(const QCommandLineParser& parser, const QString& option,
                                    const QStringList& choices);
/// A percentage, with or without its sign; none if the option is not set.
std::optional<double> percentOf(const QCommandLineParser& parser, const QString& option);

/// Checks its options when made, so that a mistake is told before any file is read.
class SliceOptions {
public:
    explicit SliceOptions(const QCommandLineParser& parser);

    /// `scope` stands if no section was chosen.
    SharedSlice sliceOf(const SharedProfile& profile, Scope (*scope)(const Profile&) = wholeScope) const;

private:
    std::optional<std::size_t> section_;
    std::optional<std::string> metric_;
};

class RowOptions {
public:
    explicit RowOptions(const QCommandLineParser& parser);

    RowChoice choice;
    std::optional<std::string> function;

    /// To standard output. Throws an `Error` if that fails.
    void print(const Report& report) const;

private:
    ReportFormat format_;
    std::size_t width_ = kAnyWidth;
};

/// Loads and merges the files, and tells their notices.
SharedProfile loadFiles(const QStringList& paths);

} // namespace capview::cli
