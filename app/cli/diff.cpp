#include "app/cli/row_options.h"
#include "app/cli/sides.h"
#include "app/cli/window.h"
#include "model/compare/noise.h"
#include "model/query/transforms.h"
#include "model/text/names.h"
#include "model/text/units.h"

#include <QFileInfo>

namespace capview::cli {
namespace {

int compareInWindow(const QCommandLineParser& parser) {
    if (parser.optionNames().size() > 1 || parser.positionalArguments().size() != 2)
        throw UsageError("--window takes the two files and nothing else");
    QStringList arguments{"--compare"};
    for (const QString& path : parser.positionalArguments()) {
        if (!QFileInfo(path).isFile())
            throw Error(path + ": there is no such file");
        arguments += QFileInfo(path).absoluteFilePath();
    }
    openWindow(arguments);
    return Done;
}

/// A gate must not pass on figures that are missing, which would look like a gain.
void requireSound(const Profile& profile, const Source& source) {
    if (profile.notices.isDamaged())
        throw Error(source.path + ": --fail-above cannot judge a profile that is empty, cut off or damaged");
}

/// The same for the part of a sound file that is compared. One metric may well have fallen to nothing.
void requireWhole(const Slice& slice, const Source& source) {
    const Profile& profile = slice.profile();
    bool hasCost = std::ranges::any_of(slice.functions(), [](const FunctionCost& row) { return row.self != 0; });
    for (const std::size_t index : slice.scope().sections) {
        const Section& section = profile.sections[index];
        if (profile.dumps[section.dump].isIncomplete)
            throw Error(source.path + ": --fail-above cannot judge a run that was recorded only in part");
        for (std::size_t metric = 0; metric < profile.metrics.size(); ++metric)
            hasCost = hasCost || (slice.filter().isEmpty() ? section.total(metric) : slice.totalIn(metric)) != 0;
    }
    // A last run without threads is in no scope, and an earlier one must not stand in for it.
    const Dump &last = profile.dumps.back(), &lastFilled = profile.dumps[profile.sections.back().dump];
    if (!hasCost || last.run != lastFilled.run)
        throw Error(source.path + ": --fail-above cannot judge a run or a section that is empty");
}

/// Tells the verdict on the growth of the total, or of a function with its callees.
ExitStatus judge(const Comparison& comparison, FunctionId function, double limit) {
    const Verdict verdict = function != kNoFunction ? verdictOnFunction(comparison, function, Part::Total)
                            : comparison.sources[0] ? verdictOnNode(comparison, kRoot, Part::Total)
                                                    : verdictOnTotal(comparison);
    const std::string subject =
        function == kNoFunction ? "the total" : briefName(comparison.after->names().name(function));
    if (verdict.change() == kUnknown)
        throw Error("the cost of " + subject + " is not known on both sides");
    const Metric& metric = comparison.after->metric();
    const Share growth = growthOf(verdict.before, verdict.after);
    const std::string figures = " from " + formatCostWithUnit(verdict.before, metric) + " to " +
                                formatCostWithUnit(verdict.after, metric) +
                                (growth ? " (" + formatGrowth(growth) + ")" : "");
    const std::string interval = verdict.margin ? "; the 95 % interval is " + verdict.intervalText(metric) : "";
    const std::string limitText = QString::number(limit).toStdString() + " %";
    const Gate gate = gateOn(verdict, limit);
    if (gate == Gate::CannotTell)
        tell("the data are too few to tell whether " + subject + " grew by more than " + limitText + ". It went" +
             figures + interval + ". Record for longer, or with a higher --repeat");
    if (gate != Gate::Fails)
        return Done;
    tell(subject + " grew" + figures + ", which is over the limit of " + limitText + interval);
    if (metric.isTime() && !verdict.margin)
        tell("single timed runs do not tell their noise, so this may be chance. Record both with --repeat 5");
    return OverLimit;
}

} // namespace

int diff(const Arguments& arguments) {
    const QStringList views{"functions", "tree", "modules", "callers", "path"};
    QCommandLineParser parser;
    parser.setApplicationDescription("Compares the last run in each of two profiles, biggest change first.\n"
                                     "Give --section, --from or --to twice to choose one for OLD and one for NEW.");
    parser.addPositionalArgument("OLD", "The profile from before the change.");
    parser.addPositionalArgument("NEW", "The profile from after it.");
    parser.addOptions(
        {{"view", "One of " + views.join(", ") + ". The first is the default.", "VIEW"},
         {"fail-above", "Exit with status 3 if the total, or --function with its callees, grew by more.", "PERCENT"},
         {"window", "Show the comparison in the window."}});
    addSliceOptions(parser);
    addRowOptions(parser);
    parse(parser, "diff", arguments);
    if (parser.isSet("window"))
        return compareInWindow(parser);
    const auto view = static_cast<DiffView>(choiceOf(parser, "view", views).value_or(0));
    const std::optional<double> limit = percentOf(parser, "fail-above");
    const SliceOptions oldOptions(parser, 0, 2), newOptions(parser, 1, 2);
    const RowOptions rows(parser);
    if (view == DiffView::Callers && !rows.hasFunction())
        throw UsageError("--view callers needs --function");
    const std::vector<Source> sources =
        parser.positionalArguments().isEmpty() ? std::vector<Source>() : sourcesOf(parser);
    if (sources.size() != 2)
        throw UsageError("name two profiles, the old one and the new one");

    const SharedProfile oldProfile = load({&sources.front(), 1}), newProfile = load({&sources.back(), 1});
    if (limit) {
        requireSound(*oldProfile, sources.front());
        requireSound(*newProfile, sources.back());
    }
    const auto [before, after] = sidesOf(oldProfile, oldOptions, newProfile, newOptions);
    for (const SharedSlice& slice : {before, after}) {
        if (limit)
            requireWhole(*slice, slice == before ? sources.front() : sources.back());
        rows.checkSort(*slice, view != DiffView::Modules && view != DiffView::Callers);
        if (view == DiffView::Callers)
            requireCallers(*slice);
    }
    Comparison comparison = view == DiffView::Functions || newOptions.hasTransforms() ? compareLists(*before, *after)
                                                                                      : compare(*before, *after);
    std::vector<Transform> transforms = newOptions.transformsAmong(comparison.after->names(), functionsOf(comparison));
    const bool isOfFocus = newOptions.hasSharesOfFocus(transforms);
    const auto transformed = [&, &before = before, &after = after] {
        Comparison result = compare(before, after, transforms);
        if (isOfFocus)
            result.takeSharesOfFocus();
        return result;
    };
    if (!transforms.empty())
        comparison = transformed();
    RowChoice choice = rows.choiceAmong(comparison.after->names(), functionsOf(comparison));
    // The row shows the figure that is judged.
    if (limit && rows.hasFunction() && choice.sort.empty())
        choice.sort = "total";

    if (rows.hasFunction() && (view == DiffView::Tree || view == DiffView::Path)) {
        transforms.push_back(Transform::focusFunction(*comparison.after, choice.function));
        rows.print(diffReport(*before, *after, transformed(), view, choice));
    } else {
        rows.print(diffReport(*before, *after, comparison, view, choice));
    }
    return limit ? judge(comparison, choice.function, *limit) : Done;
}

} // namespace capview::cli
