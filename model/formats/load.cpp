#include "model/formats/load.h"

#include "model/base/work_queue.h"
#include "model/formats/foreign.h"
#include "model/profile/combine.h"

#include <QFile>
#include <QFileInfo>

#include <algorithm>

namespace capview {
namespace {

bool isExecutable(const QString& path) {
    QFile file(path);
    return QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly) && file.read(4) == "\177ELF";
}

bool isEmptyFile(const Source& source) {
    const QFileInfo file(source.path);
    return file.isFile() && file.size() == 0;
}

const Format& formatOf(const Input& input, const QString& path) {
    if (input.head().empty())
        throw Error("the file is empty");
    std::string titles;
    for (const Format* format : formats()) {
        // The last has no signature, and might take another profiler's report for its own.
        if (format == formats().back())
            refuseForeignFile(input.head());
        if (format->recognises(input.head()))
            return *format;
        titles.append(titles.empty() ? "" : ", ").append(format->title);
    }
    // A list of phrases and numbers could be anything, unless its name says what it is.
    const QStringList extensions = QFileInfo(path).completeSuffix().split('.');
    for (const Format* format : formats())
        if (format->canRead && extensions.contains(QString::fromUtf8(format->id)) && format->canRead(input.head()))
            return *format;
    throw Error("this is not a profile that CapView reads. It reads: " + titles);
}

/// Whatever the signs of the figures, no sum of some of them overflows if this does not.
class Extremes {
public:
    void add(std::span<const Cost> figures) {
        for (const Cost figure : figures) {
            addTo(most_, std::max<Cost>(figure, 0));
            if (figure < 0 && figure != kUnknown)
                addTo(least_, figure);
        }
    }
    /// For figures that are never added to each other, but only to those of other sections.
    void addLargest(std::span<const Cost> figures) {
        Cost most = 0;
        for (const Cost figure : figures)
            most = std::max(most, figure);
        addTo(most_, most);
    }

private:
    Cost most_ = 0, least_ = 0;
};

/// Builders check the sums within a section. Any choice of sections may be added up later, when it is too late to
/// refuse.
void checkSums(const Profile& profile) {
    for (std::size_t metric = 0; metric < profile.metrics.size(); ++metric) {
        Extremes selves, totals, arcs;
        for (const Section& section : profile.sections) {
            const CostColumns& costs =
                (profile.shape == Shape::Tree ? section.tree.costs : section.graph.costs)[metric];
            selves.add(costs.self);
            if (profile.sections.size() > 1)
                totals.addLargest(costs.total);
            if (section.graph.arcs.size() > 0)
                arcs.addLargest(section.graph.arcs.costsAtEveryLevel(metric));
        }
    }
    Extremes calls, arcCalls;
    for (const Section& section : profile.sections) {
        calls.add(profile.shape == Shape::Tree ? section.tree.calls : section.graph.calls);
        arcCalls.add(section.graph.arcs.calls);
    }
}

} // namespace

void complete(Profile& profile, const std::string& fileName) {
    if (profile.sections.empty())
        profile.addSection({}, {});
    for (Dump& dump : profile.dumps) {
        dump.program = dump.program.empty() ? fileName : dump.program;
        dump.title = dump.title.empty() ? dump.program : dump.title;
    }
    settle(profile);
    bool hasCost = false;
    for (Section& section : profile.sections) {
        section.name = section.name.empty() ? profile.dumps[section.dump].program : section.name;
        section.label = section.label.empty() ? section.name : section.label;
        while (profile.shape != Shape::Tree && section.graph.costs.size() < profile.metrics.size())
            section.graph.addMetric();
        // In a difference of two runs, gains and losses may cancel out.
        for (const CostColumns& costs : profile.shape == Shape::Tree ? section.tree.costs : section.graph.costs)
            for (const std::vector<Cost>* column : {&costs.total, &costs.self})
                hasCost = hasCost || std::ranges::any_of(*column, [](Cost cost) { return cost != 0; });
    }
    if (!hasCost)
        profile.notices.addDamage("the profile is empty: it holds no costs");
    checkSums(profile);
}

std::vector<Source> sourcesOf(const QStringList& paths) {
    std::vector<Source> sources;
    QString executable;
    for (const QString& path : paths) {
        if (&path != &paths.back() && isExecutable(path))
            executable = path;
        else
            sources.push_back({path, executable});
    }
    return sources;
}

Profile loadProfile(const Source& source, Progress& progress) {
    // `perf record --threads` writes a folder.
    if (const QString inner = source.path + "/data"; !source.path.isEmpty() && QFileInfo(inner).isFile())
        return loadProfile({inner, source.executable}, progress);
    const bool isStandardInput = source.path == "-";
    const std::string shownPath = isStandardInput ? "standard input" : source.path.toStdString();
    try {
        refuseForeignFolder(source.path);
        Profile profile;
        Input input(source.path, progress, profile.notices);
        const Format& format = formatOf(input, source.path);
        profile.format = format.id;
        if (!isStandardInput)
            profile.paths = {source.path.toStdString()};
        format.read({source, input, progress, profile});
        complete(profile, isStandardInput ? shownPath : QFileInfo(source.path).fileName().toStdString());
        return profile;
    } catch (const Error& error) {
        throw Error(shownPath + ": " + error.what());
    } catch (const std::bad_alloc&) {
        throw Error(shownPath + ": there is not enough memory to load it");
    }
}

Profile loadProfile(const QString& path) {
    Progress progress;
    return loadProfile({path}, progress);
}

Profile loadProfiles(std::span<const Source> sources, Progress& progress) {
    if (sources.size() == 1)
        return loadProfile(sources.front(), progress);
    Combiner combiner;
    // Valgrind leaves an empty file beside those of the threads, and a pattern such as `callgrind.out.*` takes it too.
    std::vector<Source> filled, empty;
    std::ranges::partition_copy(sources, std::back_inserter(empty), std::back_inserter(filled), isEmptyFile);
    if (!filled.empty())
        sources = filled;
    // A few at a time, so that a thousand files never hold a thousand copies of their names.
    std::deque<std::optional<Profile>> loaded;
    WorkQueue loading;
    for (std::size_t index = 0; index < sources.size(); ++index) {
        while (index + loaded.size() < sources.size() && !loading.isFull()) {
            const Source* source = &sources[index + loaded.size()];
            loading.add([&, source, profile = &loaded.emplace_back()] {
                Progress part(progress, 1 / static_cast<double>(sources.size()));
                *profile = loadProfile(*source, part);
                part.report(1);
            });
        }
        loading.finishOldest().get();
        combiner.add(std::move(*loaded.front()), sources[index].path.toStdString());
        loaded.pop_front();
    }
    Profile whole = combiner.finish();
    try {
        checkSums(whole);
    } catch (const Error& error) {
        throw Error(std::string("the files cannot be merged: ") + error.what());
    }
    for (const Source& source : empty)
        whole.notices.addDamage(source.path.toStdString() + ": left out, because the file is empty");
    return whole;
}

} // namespace capview
