#include "tests/support/profiles.h"

#include "model/formats/load.h"
#include "model/text/units.h"

#include <QFileInfo>
#include <QTemporaryDir>

namespace capview::test {

QString writeFile(const QString& name, const QByteArray& content) {
    static const QTemporaryDir folder;
    QFile file(folder.filePath(name));
    // Some file systems flush a file that is written over, which is slow.
    file.remove();
    if (!file.open(QIODevice::WriteOnly) || file.write(content) != content.size())
        throw Error(file.errorString());
    return file.fileName();
}

QByteArray contentOf(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

SharedProfile loadFile(const Source& source) {
    Progress progress;
    return std::make_shared<Profile>(loadProfile(source, progress));
}

SharedProfile load(const QByteArray& content) {
    return loadFile({writeFile("sample", content)});
}

QString refusal(const QByteArray& content) {
    try {
        load(content);
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

SharedSlice sliceOf(const SharedProfile& profile, ChildOrder order) {
    return std::make_shared<Slice>(profile, wholeScope(*profile), profile->defaultMetric, order);
}

SharedSlice sliceOf(const QByteArray& content, ChildOrder order) {
    return sliceOf(load(content), order);
}

SharedSlice sliceBy(const SharedProfile& profile, std::string_view metric) {
    const std::optional<std::size_t> index = profile->metricNamed(metric);
    if (!index)
        throw Error("the profile has no metric " + std::string(metric));
    return std::make_shared<Slice>(profile, wholeScope(*profile), *index);
}

Cost totalOf(const SharedProfile& profile, std::string_view metric) {
    return sliceBy(profile, metric)->total();
}

QString outline(const Slice& slice) {
    const CallTree& tree = slice.tree();
    const auto figure = [&](Cost cost) { return cost == kUnknown ? "?" : formatExact(cost, slice.metric().decimals); };
    std::string text;
    for (NodeId node = slice.order().next(kRoot); node < tree.size(); node = slice.order().next(node)) {
        text.append(tree.depth[node] - 1, ' ').append(slice.nameOf(node));
        text += " " + figure(tree.shownSelf(node, slice.metricIndex()));
        text += " " + figure(tree.shownTotal(node, slice.metricIndex()));
        text += tree.shownCalls(node) == kUnknown ? "\n" : " x" + std::to_string(tree.calls[node]) + "\n";
    }
    return QString::fromStdString(text);
}

const FunctionCost& rowOf(const Slice& slice, std::string_view name) {
    for (const FunctionCost& row : slice.functions())
        if (slice.names().name(row.function) == name)
            return row;
    throw Error("the list has no " + std::string(name));
}

NodeId nodeOf(const Slice& slice, std::string_view name) {
    for (NodeId node = slice.order().next(kRoot); node < slice.tree().size(); node = slice.order().next(node))
        if (slice.nameOf(node) == name)
            return node;
    return kNoNode;
}

QString noticesOf(const Profile& profile) {
    QStringList lines;
    for (const std::string& line : profile.notices.lines())
        lines += QString::fromStdString(line);
    return lines.join('\n');
}

QString sectionsOf(const Profile& profile) {
    QStringList names;
    names.reserve(std::ssize(profile.sections));
    for (const Section& section : profile.sections)
        names += QString::fromStdString(section.name);
    return names.join('|');
}

QStringList sitesOf(const Profile& profile) {
    QStringList lines;
    for (SiteId id = 0; id < profile.sites.size(); ++id)
        if (const Site& site = profile.sites[id]; site.line != 0)
            lines += QString("%1 %2:%3")
                         .arg(QString::fromUtf8(profile.functions.name(site.function)),
                              QFileInfo(QString::fromUtf8(profile.sites.path(site.file))).fileName())
                         .arg(site.line);
    return lines;
}

QByteArray capDump(const QList<QByteArray>& threads, const QByteArray& freeLines) {
    QByteArray dump =
        "Call Profile of shop  -  03/04/2026  05:06:07\n\nAll times are in microseconds.\n" + freeLines + "\n";
    int number = 0;
    for (const QByteArray& rows : threads) {
        dump += "T h r e a d  #" + QByteArray::number(++number) + ":   (pid|tid=0x1|0x2   Client:pid|tid=0x0|0x0)\n";
        dump += "   --- Rtn + Callees ---    --- Rtn - Callees ---\n";
        dump += "Depth\tRoutine\tCalls\tTot Time\tTime/Call\tTot Time\tTime/Call\tFirst Time\tMin Time\tMax Time\n\n";
        for (const QByteArray& row : rows.split('\n')) {
            QList<QByteArray> cells = row.simplified().split(' ');
            if (cells.size() < 5)
                continue;
            const auto mean = [&](int cell) {
                return QByteArray::number(cells[cell].toDouble() / cells[2].toDouble(), 'f', 3);
            };
            const QByteArray later = cells[2] == "1" ? QByteArray("n/a") : mean(3);
            if (cells.size() == 5)
                cells << mean(3) << later << later;
            cells.insert(5, mean(4));
            cells.insert(4, mean(3));
            dump += cells.join('\t') + "\n";
        }
        dump += "\n\n";
    }
    return dump + "<<<< END OF LISTINGS >>>>\n";
}

} // namespace capview::test
