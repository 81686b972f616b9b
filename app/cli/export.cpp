#include "app/cli/options.h"
#include "model/writers/writers.h"

namespace capview::cli {
namespace {

QString extensions() {
    QStringList all;
    for (const Writer* writer : writers())
        all += QString::fromUtf8(writer->extension);
    return all.join(' ');
}

/// The profile's default metric, unless that is no time and another is.
std::size_t timeMetricOf(const Profile& profile) {
    const auto time = std::ranges::find_if(profile.metrics, &Metric::isTime);
    return profile.metrics[profile.defaultMetric].isTime() || time == profile.metrics.end()
               ? profile.defaultMetric
               : time - profile.metrics.begin();
}

} // namespace

int exportTo(const Arguments& arguments) {
    QCommandLineParser parser;
    parser.setApplicationDescription("Saves profiles in another format. Several files are merged.");
    parser.addPositionalArgument("FILE", "A profile, or - for standard input.", "FILE...");
    parser.addOption({{"o", "output"}, "The file to write. Its name ends in one of: " + extensions(), "OUT"});
    addSliceOptions(parser);
    parse(parser, "export", arguments);
    const SliceOptions slices(parser);
    const QString path = parser.value("output");
    const Writer* writer = writerFor(path);
    if (!writer)
        throw UsageError("-o takes a file name that ends in one of: " + extensions());

    const SharedProfile profile = load(sourcesOf(parser));
    const SharedSlice slice = slices.sliceOf(profile, wholeScope(*profile),
                                             writer->putsTimeFirst ? timeMetricOf(*profile) : profile->defaultMetric);
    for (const std::string& note : exportProfile(*slice, *writer, path, parser.positionalArguments()))
        tell(note);
    return Done;
}

} // namespace capview::cli
