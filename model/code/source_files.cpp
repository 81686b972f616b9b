#include "model/code/source_files.h"

#include "model/base/progress.h"
#include "model/io/line_reader.h"

#include <QDirIterator>
#include <QTextStream>
#include <QUrl>

#include <algorithm>

namespace capview::code {
namespace {

constexpr qint64 kLargestFile = 16 << 20;
constexpr std::size_t kLongestLine = 1000, kTabWidth = 4;
constexpr qsizetype kMostSearched = 200'000, kMostPathParts = 32;

std::string withoutTabs(std::string_view line) {
    std::string text;
    for (const char c : line.substr(0, kLongestLine))
        text.append(c == '\t' ? kTabWidth - text.size() % kTabWidth : 1, c == '\t' ? ' ' : c);
    return line.size() > kLongestLine ? text + "…" : text;
}

} // namespace

SourceFiles::SourceFiles(QStringList nearFolders, QStringList ownFolders)
    : nearFolders_(std::move(nearFolders)), ownFolders_(std::move(ownFolders)) {}

QString SourceFiles::find(std::string_view recordedPath) const {
    QString path = QString::fromUtf8(recordedPath);
    if (path.startsWith("file://"))
        path = QUrl(path).toLocalFile();
    if (path.startsWith('/') && QFileInfo(path).isFile())
        return path;
    QStringList parts = QDir::cleanPath(QString(path).replace('\\', '/')).split('/', Qt::SkipEmptyParts);
    parts = parts.last(std::min(parts.size(), kMostPathParts));
    for (qsizetype first = 0; first < parts.size(); ++first)
        for (const QString& folder : nearFolders_ + ownFolders_)
            if (const QFileInfo file(folder + '/' + parts.mid(first).join('/')); file.isFile())
                return file.absoluteFilePath();
    if (const QFileInfo file(path); file.isFile())
        return file.absoluteFilePath();
    return parts.isEmpty() ? QString() : findInDepth(parts);
}

QString SourceFiles::findInDepth(const QStringList& parts) const {
    const auto& pathsByName = pathsByName_.get([this] {
        QMultiHash<QString, QString> paths;
        for (const QString& folder : ownFolders_)
            for (QDirIterator files(folder, QDir::Files, QDirIterator::Subdirectories);
                 files.hasNext() && paths.size() < kMostSearched; stopIfCancelled()) {
                const QFileInfo file = files.nextFileInfo();
                paths.insert(file.fileName(), file.absoluteFilePath());
            }
        return paths;
    });
    // Of several files of that name, none is better than the wrong one.
    QStringList fitting = pathsByName.values(parts.back());
    fitting.removeDuplicates();
    for (qsizetype count = 2; fitting.size() > 1 && count <= parts.size(); ++count)
        fitting.removeIf([&](const QString& path) { return !path.endsWith('/' + parts.last(count).join('/')); });
    return fitting.size() == 1 ? fitting.front() : QString();
}

SourceFile SourceFiles::read(std::string_view recordedPath) const {
    const QFileInfo found(find(recordedPath));
    if (!found.isFile())
        return {.trouble = "was not found"};
    SourceFile source{found.filePath(), found.lastModified()};
    QFile file(source.path);
    if (found.size() > kLargestFile) {
        source.trouble = "is larger than 16 MiB";
    } else if (!file.open(QIODevice::ReadOnly)) {
        source.trouble = "cannot be read: " + file.errorString().toStdString();
    } else {
        // No more than its size, because files such as those in /proc have none and may never end.
        const std::string text = QTextStream(file.read(found.size())).readAll().toStdString();
        if (text.empty() || text.find('\0') != std::string::npos)
            source.trouble = "holds no text";
        LineReader lines(text);
        for (std::string_view line; source.trouble.empty() && lines.next(line);)
            source.lines.push_back(withoutTabs(line));
    }
    return source;
}

} // namespace capview::code
