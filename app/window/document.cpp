#include "app/window/document.h"

#include "model/analysis/activity.h"
#include "model/formats/load.h"

#include <QFileInfo>

namespace capview {
namespace {

bool areOnDisk(const std::vector<Source>& sources) {
    return std::ranges::none_of(sources,
                                [](const Source& source) { return source.path == "-" || source.path.startsWith(':'); });
}

} // namespace

Document::Document(std::vector<Source> sources, Kind kind, QObject* parent)
    : QObject(parent), sources_(std::move(sources)), kind_(kind), stamps_(stampsOnDisk()) {
    connect(&watcher_, &QFileSystemWatcher::fileChanged, this, &Document::checkFiles);
    connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, &Document::checkFiles);
}

void Document::settleOn(Source source) {
    sources_ = {std::move(source)};
    kind_ = Kind::Files;
}

QStringList Document::paths() const {
    QStringList paths;
    for (const Source& source : sources_)
        paths += source.path;
    return paths;
}

QString Document::name() const {
    const QString& path = sources_.front().path;
    const QString first = path == "-" ? "standard input" : QFileInfo(path).fileName();
    if (kind_ == Kind::Live)
        return first + " (live)";
    return sources_.size() == 1 ? first : QString("%1 and %2 more").arg(first, QString::number(sources_.size() - 1));
}

bool Document::isOnDisk() const {
    return kind_ != Kind::Live && areOnDisk(sources_);
}

bool Document::isLaterThan(const Document& other) const {
    const std::string &own = profile_->dumps.back().time, &others = other.profile_->dumps.back().time;
    if (!own.empty() && !others.empty() && own != others)
        return own > others;
    return stamps_.back().first > other.stamps_.back().first;
}

Document::Stamps Document::stampsOnDisk() const {
    Stamps stamps;
    for (const Source& source : sources_) {
        const QFileInfo file(source.path);
        stamps.emplace_back(file.lastModified(), file.isFile() ? file.size() : -1);
    }
    return stamps;
}

void Document::load(const std::vector<std::vector<Source>>& others) {
    job_.start(
        [this, sources = sources_, others, stamps = stampsOnDisk(), first = firstScope_,
         isFirst = !profile_](Progress& progress) {
            const auto profile = makeLarge<Profile>(loadProfiles(sources, progress));
            // Whoever opens several files as one wants to see their sum.
            const Scope scope = !isFirst ? first : sources.size() > 1 ? wholeScope(*profile) : workingScope(*profile);
            OtherFiles files;
            QStringList troubles;
            for (const std::vector<Source>& other : others) {
                try {
                    if (areOnDisk(other))
                        files.emplace_back(other, makeLarge<Profile>(loadProfiles(other, progress)));
                } catch (const Error& error) {
                    files.emplace_back(other, nullptr);
                    troubles += error.what();
                }
            }
            return [this, stamps, profile, scope, files, troubles] {
                firstScope_ = scope;
                profile_ = profile;
                stamps_ = stamps;
                hasToldOfChange_ = false;
                emit loaded(files, troubles);
                checkFiles();
            };
        },
        [this, stamps = stampsOnDisk()](const QString& message) {
            // The next change may mend it.
            stamps_ = stamps;
            hasToldOfChange_ = false;
            emit failed(message);
        });
}

void Document::keepContexts(bool keeps) {
    for (Source& source : sources_)
        source.keepsContexts = keeps;
}

void Document::checkFiles() {
    if (!isOnDisk())
        return;
    // A file that is replaced drops out of the watch; its folder tells when there is a new one.
    QStringList wanted;
    for (const Source& source : sources_)
        if (const QFileInfo file(source.path); file.isFile())
            wanted << file.filePath() << file.path();
    wanted.removeDuplicates();
    wanted.removeIf(
        [watched = watcher_.files() + watcher_.directories()](const QString& path) { return watched.contains(path); });
    if (!wanted.isEmpty())
        watcher_.addPaths(wanted);
    const Stamps now = stampsOnDisk();
    const bool allExist = std::ranges::none_of(now, [](const auto& stamp) { return stamp.second < 0; });
    if (allExist && now != stamps_ && !job_.isRunning() && !std::exchange(hasToldOfChange_, true))
        emit changedOnDisk();
}

} // namespace capview
