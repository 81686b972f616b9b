#include "app/cli/options.h"
#include "model/query/lookup.h"
#include "model/query/transforms.h"

namespace capview::cli {

int report(const Arguments& arguments) {
    const QStringList views{"functions", "tree", "modules", "callers", "path", "findings"};
    constexpr Report (*kReports[])(const Slice&, const RowChoice&) = {functionsReport, treeReport, modulesReport,
                                                                      callersReport,   pathReport, findingsReport};
    QCommandLineParser parser;
    parser.setApplicationDescription("Prints what a profile says. Several files, and all their sections, are merged.");
    parser.addPositionalArgument("FILE", "A profile, or - for standard input.", "FILE...");
    parser.addOption({"view", "One of " + views.join(", ") + ". The first is the default.", "VIEW"});
    addSliceOptions(parser);
    addRowOptions(parser);
    parse(parser, "report", arguments);
    const auto reportOf = kReports[choiceOf(parser, "view", views).value_or(0)];
    const SliceOptions slices(parser);
    const RowOptions rows(parser);
    if (reportOf == callersReport && !rows.hasFunction())
        throw UsageError("--view callers needs --function");

    const SharedProfile profile = load(sourcesOf(parser));
    SharedSlice slice = slices.sliceOf(profile, wholeScope(*profile), profile->defaultMetric);
    if (reportOf == callersReport)
        requireCallers(*slice);
    rows.checkSort(*slice, reportOf != modulesReport && reportOf != callersReport);
    const RowChoice choice =
        rows.choiceAmong(slice->names(), rows.hasFunction() ? functionsOf(*slice) : std::vector<FunctionId>());
    if (reportOf == treeReport && rows.hasFunction())
        slice = applied(slice, std::array{Transform::focusFunction(*slice, choice.function)});
    rows.print(reportOf(*slice, choice));
    return Done;
}

} // namespace capview::cli
