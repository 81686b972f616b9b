#pragma once

#include "app/cli/command.h"
#include "model/formats/format.h"
#include "model/query/query.h"
#include "model/tables/reports/reports.h"

#include <QCommandLineParser>

/// The options that the commands which read profiles share.
namespace capview::cli {

/// `--section`, `--thread`, `--label`, `--from`, `--to`, `--metric`, `--focus` and `--hide`.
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
    /// If `--section`, `--from` or `--to` is given once for each of several `sides`, `side` says which counts.
    explicit SliceOptions(const QCommandLineParser& parser, qsizetype side = 0, qsizetype sides = 1);

    /// `scope` and `metric` stand where the options choose none. It has no transforms yet.
    Query queryOf(const SharedProfile& profile, const Scope& scope, std::size_t metric) const;
    /// The slice that the whole query gives.
    SharedSlice sliceOf(const SharedProfile& profile, const Scope& scope, std::size_t metric) const;
    /// `--focus` and `--hide` in their order, with their functions looked up among `functions`.
    std::vector<Transform> transformsAmong(const FunctionTable& names, std::span<const FunctionId> functions) const;
    /// Whether, after these transforms, shares are of a focus.
    bool hasSharesOfFocus(const std::vector<Transform>& transforms) const {
        return Query{.transforms = transforms, .keepsProgramShares = keepsProgramShares_}.hasSharesOfFocus();
    }
    bool hasTransforms() const { return !steps_.empty(); }

private:
    std::optional<std::size_t> section_;
    std::vector<std::string> threads_;
    Filter filter_;
    std::optional<std::string> metric_;
    std::vector<std::pair<Transform::Kind, std::string>> steps_;
    bool keepsProgramShares_ = false;
};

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

/// Throws a `UsageError` unless just one of `functions` fits.
FunctionId theFunctionNamed(const FunctionTable& names, std::span<const FunctionId> functions, const std::string& name);

/// Throws an `Error` for a flat profile.
void requireCallers(const Slice& slice);

/// The files that the command's arguments name.
std::vector<Source> sourcesOf(const QCommandLineParser& parser);
/// Loads and merges the files, and tells their notices.
SharedProfile load(std::span<const Source> sources);

} // namespace capview::cli
