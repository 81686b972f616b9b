// gmon.out holds only addresses, so gprof reads it together with the program that wrote it.

#include "model/formats/format.h"
#include "model/formats/gprof/gprof_report.h"
#include "model/io/line_reader.h"
#include "model/io/tool.h"

#include <QDir>
#include <QtEndian>

namespace capview {
namespace {

constexpr std::size_t kHeaderBytes = 20;

bool isGnuLayout(std::string_view head) {
    return head.size() >= kHeaderBytes && head.starts_with("gmon") && (head[4] == 0 || head[5] == 0);
}

bool recognises(std::string_view head) {
    // The BSD layout, common on embedded targets, has a version number after two addresses and a size.
    constexpr std::uint32_t kBsdVersion = 0x51879;
    const auto hasVersionAt = [&](std::size_t at) {
        return head.size() >= at + 4 && (qFromLittleEndian<quint32>(&head[at]) == kBsdVersion ||
                                         qFromBigEndian<quint32>(&head[at]) == kBsdVersion);
    };
    return isGnuLayout(head) || hasVersionAt(12) || hasVersionAt(20);
}

/// Where the program's code ends, by the symbol with which a `-pg` build marks that; 0 for any other build.
std::optional<std::uint64_t> endOfCode(const QString& executable, Progress& progress) {
    try {
        Notices ignored;
        Input symbols =
            runTool("nm", {"--portability", "--extern-only", "--no-sort", fileArgument(executable)}, progress, ignored);
        LineReader lines(symbols);
        bool hasSymbols = false, countsCalls = false;
        for (std::string_view line; lines.next(line); hasSymbols = true) {
            const std::string_view name = takeWord(line);
            if (name == "etext" && !takeWord(line).empty())
                return parseInteger<std::uint64_t>(takeWord(line), 16);
            countsCalls |= contains(name, "mcount");
        }
        return hasSymbols && !countsCalls ? std::optional<std::uint64_t>(0) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt; // Not a program, or a stripped one.
    }
}

/// Whether the samples' address range ends where the program's code does; none if that cannot be told.
std::optional<bool> wasWrittenBy(std::string_view head, const QString& executable, Progress& progress) {
    constexpr std::size_t kRange = kHeaderBytes + 1;
    constexpr std::uint64_t kRounding = 16;
    if (!isGnuLayout(head) || head.size() < kRange + 16 || head[4] == 0 || head[kHeaderBytes] != 0)
        return std::nullopt;
    const std::optional<std::uint64_t> end = endOfCode(executable, progress);
    if (!end)
        return std::nullopt;
    return *end != 0 && (qFromLittleEndian<quint64>(&head[kRange + 8]) - *end < kRounding ||
                         qFromLittleEndian<quint32>(&head[kRange + 4]) - *end < kRounding);
}

QString executableBeside(const Reading& reading) {
    const QFileInfo file(reading.source.path);
    QStringList found;
    for (const QFileInfo& candidate : file.dir().entryInfoList(QDir::Files | QDir::Executable | QDir::NoSymLinks))
        if (wasWrittenBy(reading.input.head(), candidate.filePath(), reading.progress).value_or(false))
            found += candidate.filePath();
    if (found.size() == 1)
        return found.front();
    throw Error((found.empty() ? QString("the program that wrote it is not beside it")
                               : "several programs may have written it (" + found.join(", ") + ")") +
                ". Name the program first, as in: capview PROGRAM " + file.fileName());
}

void read(const Reading& reading) {
    Profile& profile = reading.profile;
    QString executable = reading.source.executable;
    if (executable.isEmpty())
        executable = executableBeside(reading);
    else if (!wasWrittenBy(reading.input.head(), executable, reading.progress).value_or(true))
        profile.notices.addDamage("the names may be wrong: it was not written by this build of " +
                                  executable.toStdString());

    const ToolFile data(reading.source.path, reading.input);
    // gprof refuses a file without calls unless it is asked for the flat table alone.
    const auto report = [&](const QString& tables) {
        return runTool("gprof", {tables, fileArgument(executable), data.path()}, reading.progress, profile.notices);
    };
    Input text = [&] {
        try {
            return report("-b");
        } catch (const Error& error) {
            if (!contains(error.what(), "missing call-graph data"))
                throw;
            profile.notices.add("it holds no calls: the program was compiled without -pg, or the file is cut off");
            return report("-bp");
        }
    }();
    gprof::readText(text, profile);
    Dump& dump = profile.dumps.back();
    dump.program = QFileInfo(executable).fileName().toStdString();
    dump.title = reading.source.path == "-" ? "" : QFileInfo(reading.source.path).fileName().toStdString();
    dump.facts.emplace(dump.facts.begin(), "Program", fileArgument(executable).toStdString());
}

} // namespace

extern const Format kGmonFormat{"gmon", "gmon.out", recognises, read};

} // namespace capview
