#include "app/cli/options.h"
#include "app/cli/row_options.h"
#include "model/analysis/site_costs.h"
#include "model/io/quoting.h"
#include "model/query/lookup.h"
#include "model/query/transforms.h"

#include <algorithm>

namespace capview::cli {
namespace {

std::vector<Beside> besideOf(const QCommandLineParser& parser, const Profile& profile) {
    std::vector<std::string> names;
    for (const QString& name : parser.values("beside")) {
        if (!besideNamed(profile, {&names.emplace_back(name.toStdString()), 1}).empty())
            continue;
        std::string known;
        for (const Beside& choice : besideChoices(profile))
            known.append(known.empty() ? "" : ", ").append(printable(choice.name));
        throw UsageError("there is no metric '" + names.back() + "'. The profile has: " + known);
    }
    return besideNamed(profile, names);
}

/// Where frames are named as `work (mill.py:7)`, a bare `work` means all its lines. Returns one of them, if that is so.
std::optional<FunctionId> functionOfLines(const Slice& slice, const std::string& name) {
    std::vector<FunctionId> named = functionsOf(slice);
    std::erase_if(named,
                  [&, start = name + " ("](FunctionId id) { return !slice.names().linkerName(id).starts_with(start); });
    std::ranges::sort(named);
    const bool isOne = !named.empty() && std::ranges::includes(linesOfSameFunction(slice, named.front()), named);
    return isOne ? std::optional(named.front()) : std::nullopt;
}

} // namespace

int report(const Arguments& arguments) {
    const QStringList views{"functions", "tree", "modules", "callers", "path", "findings", "lines", "instructions"};
    constexpr Report (*kReports[])(const Slice&, const RowChoice&) = {
        functionsReport, treeReport,     modulesReport, callersReport,
        pathReport,      findingsReport, linesReport,   instructionsReport};
    QCommandLineParser parser;
    parser.setApplicationDescription("Prints what a profile says. Several files, and all their sections, are merged.");
    parser.addPositionalArgument("FILE", "A profile, or - for standard input.", "FILE...");
    parser.addOption({"view", "One of " + views.join(", ") + ". The first is the default.", "VIEW"});
    parser.addOption({"beside", "A further metric to show, or a ratio such as D1mr/Dr. May be repeated.", "NAME"});
    parser.addOption({"source", "A folder to look for source files in. May be repeated.", "FOLDER"});
    addSliceOptions(parser);
    addRowOptions(parser);
    parse(parser, "report", arguments);
    const auto reportOf = kReports[choiceOf(parser, "view", views).value_or(0)];
    const SliceOptions slices(parser);
    const RowOptions rows(parser);
    const bool isOfCode = reportOf == linesReport || reportOf == instructionsReport;
    if ((reportOf == callersReport || isOfCode) && !rows.hasFunction())
        throw UsageError("--view " + parser.value("view") + " needs --function");
    if (parser.isSet("beside") && reportOf != functionsReport && !isOfCode)
        throw UsageError("--beside is for the views functions, lines and instructions");
    if (isOfCode && parser.isSet("sort") && !QStringList{"self", "total"}.contains(parser.value("sort")))
        throw UsageError("lines and instructions can be sorted only by self or total");

    const SharedProfile profile = load(sourcesOf(parser));
    SharedSlice slice = slices.sliceOf(profile, wholeScope(*profile), profile->defaultMetric);
    if (reportOf == callersReport)
        requireCallers(*slice);
    rows.checkSort(*slice, reportOf != modulesReport && reportOf != callersReport);
    RowChoice choice = rows.choice();
    if (const auto ofLines = isOfCode ? functionOfLines(*slice, parser.value("function").toStdString()) : std::nullopt)
        choice.function = *ofLines;
    else if (rows.hasFunction())
        choice = rows.choiceAmong(slice->names(), functionsOf(*slice));
    choice.beside = besideOf(parser, *profile);
    choice.sourceFolders = parser.values("source");
    if (reportOf == treeReport && rows.hasFunction())
        slice = applied(slice, std::array{Transform::focusFunction(*slice, choice.function)});
    rows.print(reportOf(*slice, choice));
    return Done;
}

} // namespace capview::cli
