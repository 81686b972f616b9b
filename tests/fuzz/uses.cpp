#include "tests/fuzz/uses.h"

#include "model/analysis/activity.h"
#include "model/analysis/bottom_up.h"
#include "model/analysis/graph_excerpt.h"
#include "model/analysis/search.h"
#include "model/analysis/site_costs.h"
#include "model/analysis/timed_calls.h"
#include "model/analysis/track.h"
#include "model/formats/load.h"
#include "model/query/query.h"
#include "model/tables/reports/reports.h"
#include "model/writers/writers.h"
#include "tests/support/profiles.h"

#include <nlohmann/json.hpp>

namespace capview::test {
namespace {

void write(const Report& report) {
    const auto textIn = [&](ReportFormat format) {
        return textOf([&](Output& out) { writeReport(out, report, format, 80); });
    };
    if (!nlohmann::json::accept(textIn(ReportFormat::Json)))
        throw std::logic_error("a report is not JSON");
    if (textIn(ReportFormat::Text).find('\x1b') != std::string::npos)
        throw std::logic_error("a report could steer the terminal");
    textIn(ReportFormat::Csv);
}

RowChoice fewRows(FunctionId function = kNoFunction) {
    return {.top = 8, .function = function};
}

FunctionId someFunction(const Slice& slice) {
    if (slice.functions().empty())
        throw Error("there is no function");
    return slice.functions()[slice.functions().size() / 2].function;
}

Query queryOf(const Slice& slice) {
    return {slice.sharedProfile(), slice.scope(), slice.metricIndex()};
}

void compareWithOpening(const SharedSlice& slice) {
    const Slice opening(slice->sharedProfile(), openingScope(slice->profile()), slice->metricIndex());
    const Comparison comparison = compare(opening, *slice);
    for (const DiffView view : {DiffView::Functions, DiffView::Tree, DiffView::Modules, DiffView::Path})
        write(diffReport(opening, *slice, comparison, view, fewRows()));
}

void followAFunction(const SharedSlice& slice) {
    const FunctionId function = someFunction(*slice);
    write(callersReport(*slice, fewRows(function)));
    Progress progress;
    for (const SiteDetail detail : {SiteDetail::Lines, SiteDetail::Instructions})
        sitesIn(*slice, function, detail, progress);
    for (const BottomUpRow& row : bottomUpRows(*slice))
        if (row.function == function)
            callersOf(*slice, row);
    matchesOf(*slice, "a");
    excerptOf(*slice, function);
    excerptOf(*slice, kNoFunction);
}

void transform(const SharedSlice& slice) {
    const FunctionId function = someFunction(*slice);
    for (const Transform& step :
         {Transform::focusSubtree(*slice, slice->tree().size() / 2), Transform::focusFunction(*slice, function),
          Transform::hideFunction(*slice, function), Transform::foldModule(slice->names().module(function)),
          Transform::foldNamespace(outermostNamespace(slice->names().name(function))), Transform::foldSystemCode(),
          Transform::foldInlined()}) {
        const SharedSlice changed = applied(slice, std::array{step, Transform::collapseRecursion()});
        changed->functions();
        changed->order();
    }
}

/// The second range is summed from the first, as in a drag.
void filter(const SharedSlice& slice) {
    const Profile& profile = slice->profile();
    Query query = queryOf(*slice);
    query.filter.labels = profile.labels[static_cast<LabelSetId>(profile.labels.size() - 1)];
    Answer(query).slice()->functions();
    if (const std::optional<TimeRange> extent = extentOf(profile)) {
        const Time third = (extent->end - extent->start) / 3;
        query.filter = {.range = TimeRange{third, 2 * third + 1}};
        const Answer first(query);
        query.filter.range->start /= 2;
        write(findingsReport(*Answer(query, &first).slice(), fewRows()));
    }
}

void drawTimes(const SharedSlice& slice) {
    const Profile& profile = slice->profile();
    workingScope(profile);
    const std::optional<TimeRange> extent = extentOf(profile);
    if (!extent)
        return;
    const TimeAxis axis{*extent, 50};
    usualPeak(Coverage::running(profile).sumOfThreads(axis));
    Coverage::onStack(profile, slice->metricIndex(), matchesOf(*slice, "a").functions)
        .shares(axis, slice->scope().sections);
    for (const std::size_t section : slice->scope().sections) {
        const Track track(profile, section, slice->metricIndex());
        track.rows(axis, 0, 4);
        for (const Span& piece : track.innermost(axis))
            track.wholeCall(piece);
    }
    slowestCallsOf(profile, slice->scope().sections, someFunction(*slice), 3);
}

/// A dump that we wrote must open, and be fit to merge.
void saveAndMerge(const SharedSlice& slice) {
    const std::string dump = textOf([&](Output& out) { writerFor(".cap")->write(out, *slice); });
    const QString path = writeFile("saved", QByteArray::fromStdString(dump));
    try {
        loadProfile(path);
    } catch (const Error& error) {
        throw std::logic_error(std::string("a saved dump is refused: ") + error.what());
    }
    Progress progress;
    sliceOf(std::make_shared<Profile>(loadProfiles(sourcesOf({path, path}), progress)))->functions();
}

} // namespace

std::span<const Use> everyUse() {
    static const std::vector<Use> all = [] {
        std::vector<Use> uses{compareWithOpening, followAFunction, transform, filter, drawTimes, saveAndMerge};
        for (const auto report : {functionsReport, modulesReport, treeReport, pathReport, findingsReport})
            uses.emplace_back([report](const SharedSlice& slice) { write(report(*slice, fewRows())); });
        for (const Writer* writer : writers())
            uses.emplace_back(
                [writer](const SharedSlice& slice) { textOf([&](Output& out) { writer->write(out, *slice); }); });
        return uses;
    }();
    return all;
}

} // namespace capview::test
