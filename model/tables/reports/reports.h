#pragma once

#include "model/analysis/modules.h"
#include "model/compare/comparison.h"
#include "model/tables/beside.h"
#include "model/tables/reports/report.h"

#include <QStringList>

/// The reports of the command line. A report refers to its slice, which must outlive it.
namespace capview {

/// Which rows a report has, and in what order.
struct RowChoice {
    std::string sort; ///< `name` or the key of a `Figure`. Each report has its own default.
    std::size_t top = ~std::size_t{0};
    double minPercent = 0;
    /// No more rows once their self costs add up to this share.
    std::optional<double> cumulative;
    FunctionId function = kNoFunction;
    std::vector<Beside> beside; ///< Further metrics for a report of functions, lines or instructions.
    QStringList sourceFolders;
    Grouping grouping = Grouping::Module; ///< For a report of modules.

    std::string_view sortOr(std::string_view usual) const { return sort.empty() ? usual : sort; }
};

Report functionsReport(const Slice& slice, const RowChoice& choice = {});
Report modulesReport(const Slice& slice, const RowChoice& choice = {});
Report treeReport(const Slice& slice, const RowChoice& choice = {});
/// The callers and callees of the chosen function.
Report callersReport(const Slice& slice, const RowChoice& choice);
/// The critical path: through the chosen function's heaviest call, if there is one.
Report pathReport(const Slice& slice, const RowChoice& choice = {});
Report findingsReport(const Slice& slice, const RowChoice& choice = {});
/// These two are of the chosen function. They throw an `Error` if the profile has nothing to show of it.
Report linesReport(const Slice& slice, const RowChoice& choice);
Report instructionsReport(const Slice& slice, const RowChoice& choice);

enum class DiffView { Functions, Tree, Modules, Callers, Path };
/// `before` and `after` are the slices that were compared. The report refers to the comparison.
Report diffReport(const Slice& before, const Slice& after, const Comparison& comparison, DiffView view,
                  const RowChoice& choice);

/// The function list as CSV, for `writeWhole` or `textOf`.
void writeFunctionList(Output& out, const Slice& slice);
/// The calls from the program down to `node`, with their figures and whole names.
std::string callPathText(const Slice& slice, NodeId node);

} // namespace capview
