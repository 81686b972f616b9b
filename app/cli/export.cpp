#include "app/cli/export_scene.h"
#include "model/analysis/hot_paths.h"
#include "model/io/quoting.h"
#include "model/query/lookup.h"
#include "model/query/narrowing.h"
#include "model/writers/writers.h"
#include "views/common/text.h"
#include "views/export/page.h"
#include "views/export/picture.h"
#include "views/graph/dot.h"

#include <QGuiApplication>

namespace capview::cli {
namespace {

QString extensions() {
    QStringList all;
    for (const Writer* writer : writers())
        all += QString::fromUtf8(writer->extension);
    return all.join(' ') + " .html .svg .png .dot";
}

/// The profile's default metric, unless that is no time and another is.
std::size_t timeMetricOf(const Profile& profile) {
    const auto time = std::ranges::find_if(profile.metrics, &Metric::isTime);
    return profile.metrics[profile.defaultMetric].isTime() || time == profile.metrics.end()
               ? profile.defaultMetric
               : time - profile.metrics.begin();
}

enum class View { Tree, Flame, Graph };

/// `leastPercent` leaves small boxes out of a graph or a tree, which is otherwise fully expanded. A graph is drawn
/// around its `centre`, if it has one.
QByteArray pictureOf(Shown shown, PictureFormat format, View view, double leastPercent, FunctionId centre) {
    auto& [scene, title] = shown;
    const SharedSlice& slice = scene.slice;
    scene.font = QGuiApplication::font();
    scene.pruneBelow = leastPercent > 0 ? std::optional(leastPercent) : std::nullopt;
    if (view == View::Flame)
        return flamePicture(scene, title, format);
    if (Progress progress; view == View::Graph)
        return graphPicture(laidOut(excerptOf(*slice, centre, leastPercent), slice->metric(), progress), scene, title,
                            format);
    TreeArranger arranger;
    arranger.setTree(scene);
    arranger.setSubtreeExpanded(kRoot, true);
    arranger.markPath(criticalPath(*slice).back());
    TreeContent content;
    content.show(arranger.arrange());
    return treePicture(content, title, format);
}

} // namespace

bool exportsPicture(const Arguments& arguments) {
    return std::ranges::any_of(arguments,
                               [](const std::string& word) { return pictureFormatOf(toQString(word)).has_value(); });
}

int exportTo(const Arguments& arguments) {
    QCommandLineParser parser;
    parser.setApplicationDescription(
        "Saves profiles in another format, as a web page or as a picture. Several files are merged.");
    parser.addPositionalArgument("FILE", "A profile, or - for standard input.", "FILE...");
    parser.addOption({{"o", "output"}, "The file to write. Its name ends in one of: " + extensions(), "OUT"});
    parser.addOption({"view", "What a picture shows: tree (the default), flame or graph.", "VIEW"});
    parser.addOption({"function", "Draw the graph around this function, and not of the heaviest 80.", "NAME"});
    parser.addOption(
        {"min-percent", "Leave smaller boxes out of a picture of the tree (default 1) or the graph (0).", "P"});
    parser.addOption({"against", "In a page or a picture, compare with this earlier profile.", "OLD"});
    parser.addOption({"with-source", "Put the source text of the costliest functions into a page."});
    parser.addOption(
        {"source", "With --with-source, a folder to look for source files in. May be repeated.", "FOLDER"});
    addSliceOptions(parser);
    parse(parser, "export", arguments);
    const SliceOptions slices(parser);
    const QString path = parser.value("output");
    const Writer* writer = writerFor(path);
    const std::optional<PictureFormat> picture = pictureFormatOf(path);
    const bool isDot = path.endsWith(".dot", Qt::CaseInsensitive);
    const auto view = static_cast<View>(choiceOf(parser, "view", {"tree", "flame", "graph"}).value_or(isDot ? 2 : 0));
    const std::optional<double> leastPercent = percentOf(parser, "min-percent");
    if (view != View::Graph && (isDot || parser.isSet("function")))
        throw UsageError(".dot files and --function are for --view graph");
    if (!picture && !isDot && (parser.isSet("view") || leastPercent))
        throw UsageError("--view and --min-percent are for pictures: .svg or .png");
    if (!writer && !picture && !isDot && !namesPage(path))
        throw UsageError("-o takes a file name that ends in one of: " + extensions());
    if (parser.isSet("against") && (writer || isDot || sourcesOf(parser).size() != 1))
        throw UsageError("--against compares one profile with another, in a page or a picture");
    const auto sourceFolders = parser.isSet("with-source") ? std::optional(parser.values("source")) : std::nullopt;
    if (sourceFolders ? !namesPage(path) : parser.isSet("source"))
        throw UsageError("--source needs --with-source, which is for a page: .html");

    const SharedProfile profile = load(sourcesOf(parser));
    if (!writer) {
        const Shown shown = shownOf(parser, profile, slices);
        const Slice& slice = *shown.scene.slice;
        if (view == View::Graph)
            requireCallers(slice);
        const FunctionId centre = parser.isSet("function") ? theFunctionNamed(slice.names(), functionsOf(slice),
                                                                              parser.value("function").toStdString())
                                                           : kNoFunction;
        const double least = leastPercent.value_or(view == View::Graph ? 0 : 1);
        writeWhole(path, parser.positionalArguments() + parser.values("against"), [&](Output& out) {
            if (picture)
                out << pictureOf(shown, *picture, view, least, centre).toStdString();
            else if (isDot)
                out << dotText(excerptOf(slice, centre, least), slice, *shown.scene.scale);
            else
                writePage(out, shown.scene, shown.title, sourceFolders);
        });
        return Done;
    }
    const SharedSlice slice = slices.sliceOf(profile, wholeScope(*profile),
                                             writer->putsTimeFirst ? timeMetricOf(*profile) : profile->defaultMetric);
    for (const std::string& caveat : filterCaveats(*slice))
        tell(caveat);
    if (!parser.isSet("metric") && slice->metricIndex() != profile->defaultMetric)
        tell(printable("this format puts time first: " + slice->metric().name + ". --metric chooses another"));
    for (const std::string& note : exportProfile(*slice, *writer, path, parser.positionalArguments()))
        tell(note);
    return Done;
}

} // namespace capview::cli
