#pragma once

#include "app/cli/option_values.h"
#include "model/formats/format.h"
#include "model/query/query.h"

#include <QCommandLineParser>

/// The options that the commands which read profiles share.
namespace capview::cli {

/// `--section`, `--thread`, `--label`, `--from`, `--to`, `--metric`, `--focus` and `--hide`.
void addSliceOptions(QCommandLineParser& parser);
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

/// Throws a `UsageError` unless just one of `functions` fits.
FunctionId theFunctionNamed(const FunctionTable& names, std::span<const FunctionId> functions, const std::string& name);

/// Throws an `Error` for a flat profile.
void requireCallers(const Slice& slice);

/// The files that the command's arguments name.
std::vector<Source> sourcesOf(const QCommandLineParser& parser);
/// Loads and merges the files, and tells their notices.
SharedProfile load(std::span<const Source> sources);

} // namespace capview::cli
