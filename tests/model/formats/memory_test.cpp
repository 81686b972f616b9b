// Memory profiles as the real tools write them, and the findings on them.

#include "model/code/binary.h"
#include "model/findings/change_findings.h"
#include "model/text/units.h"
#include "tests/support/profiles.h"
#include "tests/support/program.h"
#include "tests/support/reports.h"
#include "tests/support/seeds.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <QTemporaryDir>
#include <QTest>

using namespace capview;
using namespace capview::test;

namespace {

constexpr const char* kProgram = R"(#include <stdlib.h>
#include <string.h>
#include <valgrind/dhat.h>
char* volatile kept;
static inline __attribute__((always_inline)) void take(int size) { kept = malloc(size); }
__attribute__((noinline)) void lose(void) { take(100000); kept = 0; }
__attribute__((noinline)) void churn(void) { for (int i = 0; i < 2000; ++i) { kept = malloc(50); free(kept); } }
__attribute__((noinline)) void hold(int size) { kept = malloc(size); memmove(kept + 9, kept, size / 2); free(kept); kept = 0; }
int main(int count, char** words) { lose(); churn(); hold(500000 * count); if (getenv("AD_HOC")) DHAT_AD_HOC_EVENT(7); }
)";

/// The number that a tool printed; -1 if it did not.
Cost printed(const QByteArray& text, const QString& pattern) {
    const auto match = QRegularExpression(pattern).match(QString::fromUtf8(text));
    return match.hasMatch() ? match.captured(1).remove(',').toLongLong() : -1;
}

Cost selfSizeOf(const QJsonObject& node) {
    Cost sum = node["selfSize"].toInteger();
    for (const auto& child : node["children"].toArray())
        sum += selfSizeOf(child.toObject());
    return sum;
}

} // namespace

class MemoryTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

    Outcome run(const QString& program, const QStringList& arguments) {
        return runProgram(program, arguments, {}, folder_.path());
    }

    /// By heaptrack, massif and DHAT.
    QStringList recordings(const QString& program, const QString& stem, const QString& argument = {}) {
        const QStringList command = QStringList{"./" + program, argument}.first(argument.isEmpty() ? 1 : 2);
        run("heaptrack", QStringList{"-o", stem + ".out.track"} + command);
        for (const QString tool : {"massif", "dhat"})
            run("valgrind",
                QStringList{"--tool=" + tool, "--" + tool + "-out-file=" + stem + ".out." + tool} + command);
        QStringList paths;
        for (const QFileInfo& file : QDir(folder_.path()).entryInfoList({stem + ".out.*"}))
            paths += file.filePath();
        return paths.size() == 3 ? paths : throw std::runtime_error("a tool wrote no file");
    }

private slots:
    void initTestCase() {
        const Outcome built =
            run("cc", {"-O1", "-gdwarf-4", "-fno-builtin", "-o", "mill", writeFile("mill.c", kProgram)});
        QVERIFY2(built.status == 0, built.err);
    }

    void aComparisonBlamesTheUsersFunctions() {
        const auto heap = [](const QByteArray& bytes) {
            return sliceOf(
                QString("desc: (none)\ncmd: mill\ntime_unit: i\n#-----------\nsnapshot=0\n#-----------\ntime=1\n"
                        "mem_heap_B=%1\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=peak\n"
                        "n1: %1 (heap allocation functions) malloc/new/new[], --alloc-fns, etc.\n"
                        " n1: %1 0x30: std::vector<int>::reserve(unsigned long) (vector.tcc:7)\n"
                        "  n1: %1 0x20: fill (mill.cpp:3)\n   n0: %1 0x10: main (mill.cpp:9)\n")
                    .arg(bytes)
                    .toUtf8());
        };
        const Comparison comparison = compare(*heap("1024"), *heap("3072"));
        const std::vector<Finding> findings = findingsOf(comparison);
        QCOMPARE(findings.size(), 2U);
        QCOMPARE(findings[1].sentence, "fill went from 1.00 KiB to 3.00 KiB. That includes its calls of libraries.");
        QCOMPARE(comparison.after->nameOf(findings[1].node), "fill");
    }

    void massifAgreesWithMsPrint_data() {
        QTest::addColumn<QString>("option");
        for (const char* option : {"--stacks=yes", "--time-unit=B", "--pages-as-heap=yes"})
            QTest::newRow(option) << option;
    }
    void massifAgreesWithMsPrint() {
        QFETCH(QString, option);
        QCOMPARE(run("valgrind", {"--tool=massif", "--massif-out-file=massif", option, "./mill"}).status, 0);
        const QByteArray report = run("ms_print", {"massif"}).out;
        const SharedProfile profile = loadFile({folder_.filePath("massif")});
        QVERIFY2(!profile->notices.isDamaged(), qPrintable(noticesOf(*profile)));
        QCOMPARE(std::ssize(profile->sections), printed(report, R"(Number of snapshots: (\d+))"));
        QCOMPARE(static_cast<Cost>(openingScope(*profile).sections[0]), printed(report, R"((\d+) \(peak\))"));
        for (std::size_t index = 0; index < profile->sections.size(); ++index) {
            const QString row = QString(R"(\n *%1 +[\d,]+ +)").arg(index);
            QCOMPARE(profile->sections[index].total(1), printed(report, row + R"(([\d,]+) )"));
            QCOMPARE(profile->sections[index].total(0), printed(report, row + R"([\d,]+ +([\d,]+) )"));
        }
        if (!option.contains("pages"))
            QCOMPARE(rowOf(*sliceOf(profile), "hold").total, 500'000);
    }

    void dhatAgreesWithItsSummary() {
        const QByteArray summary = run("valgrind", {"--tool=dhat", "--dhat-out-file=dhat", "./mill"}).err;
        const SharedProfile profile = loadFile({folder_.filePath("dhat")});
        QCOMPARE(noticesOf(*profile), "");
        for (const auto& [metric, before] : {std::pair{"bytes", "Total:"},
                                             {"blocks", "Total:.* in"},
                                             {"peak", "t-gmax:"},
                                             {"peak-blocks", "t-gmax:.* in"},
                                             {"leaked", "t-end:"},
                                             {"leaked-blocks", "t-end:.* in"},
                                             {"read", "Reads:"},
                                             {"written", "Writes:"}})
            QCOMPARE(totalOf(profile, metric), printed(summary, QString(before) + R"( +([\d,]+))"));
        QCOMPARE(rowOf(*sliceBy(profile, "blocks"), "churn").self, 2000);
        const QJsonArray lines =
            reportOf(folder_.filePath("dhat"), {"--view", "lines", "--function", "hold"})["lines"].toArray();
        QCOMPARE(lines[0]["line"].toInt(), 8);
        QCOMPARE(lines[0]["self"].toInt(), 500'000);
    }

    void dhatCountsCopiesAndEvents() {
        const QByteArray summary =
            run("valgrind", {"--tool=dhat", "--mode=copy", "--dhat-out-file=dhat", "./mill"}).err;
        const SharedSlice copied = sliceBy(loadFile({folder_.filePath("dhat")}), "copied");
        QCOMPARE(copied->total(), printed(summary, R"(Total: +([\d,]+))"));
        QCOMPARE(rowOf(*copied, "hold").self, 250'000);
        run("env", {"AD_HOC=1", "valgrind", "--tool=dhat", "--mode=ad-hoc", "--dhat-out-file=dhat", "./mill"});
        const SharedSlice units = sliceBy(loadFile({folder_.filePath("dhat")}), "units");
        QCOMPARE(rowOf(*units, "main").total, 7);
        QVERIFY(!units->metric().isMemory());
    }

    void dhatOfRustNamesTheUsersFunction() {
        const SharedProfile profile = load(seedFile("heap.dhat.json"));
        QCOMPARE(profile->dumps[0].program, "mill.exe");
        QCOMPARE(profile->functions.file(rowOf(*sliceOf(profile), "mill::grind").function), "mill/src/main.rs");
        QVERIFY(findingsText(*sliceOf(profile)).contains("Never freed: mill::grind leaves 29.3 KiB (100 %) unfreed"));
    }

    void findingsLookPastAProgramsOwnAllocator() {
        const auto findings = [](const QByteArray& function) {
            const QByteArray file = "v 10500 3\nX mill\nI 1 1\ns 4 mill\ns 5 grind\ns " +
                                    QByteArray::number(function.size(), 16) + " " + function +
                                    "\ni 1 1 2\ni 2 1 3\nt 1 0\nt 2 1\na 8000 2\n+ 0\n";
            return findingsText(*sliceOf(file));
        };
        for (const QByteArray wrapper : {"sqlite3Malloc", "Perl_safesysrealloc", "xcalloc", "Pool::malloc(int)"})
            QVERIFY2(findings(wrapper).contains(": grind "), qPrintable(findings(wrapper)));
        for (const QByteArray own : {"reallocateRooms", "malloc_test::run()"})
            QVERIFY2(!findings(own).contains(": grind "), qPrintable(findings(own)));
    }

    void heaptrackAgreesWithItsReport() {
        const QByteArray stats = run("heaptrack", {"-o", "track", "./mill"}).err;
        const QString path = folder_.filePath(QDir(folder_.path()).entryList({"track.*"}).value(0));
        const QByteArray report = run("heaptrack_print", {"--flamegraph-cost-type", "peak", "-F", "peak", path}).out;
        const SharedProfile profile = loadFile({path});
        QVERIFY2(!profile->notices.isDamaged(), qPrintable(noticesOf(*profile)));
        QCOMPARE(totalOf(profile, "blocks"), printed(report, R"(\ncalls to allocation functions: (\d+))"));
        QCOMPARE(totalOf(profile, "temporary"), printed(stats, R"(temporary allocations:\s+(\d+))"));
        Cost peak = 0;
        for (const QByteArray& line : contentOf(folder_.filePath("peak")).split('\n'))
            peak += line.mid(line.lastIndexOf(' ') + 1).toLongLong();
        QCOMPARE(totalOf(profile, "peak"), peak);
        QCOMPARE(rowOf(*sliceBy(profile, "leaked"), "lose").total, 100'000);
        QVERIFY(profile->functions.has(rowOf(*sliceBy(profile, "leaked"), "take").function, Trait::Inlined));
        const QString findings = findingsText(*sliceOf(profile));
        for (const char* part : {"hold holds 488 KiB", "take leaves 97.7 KiB", "churn allocates 2,000 blocks"})
            QVERIFY2(findings.contains(part), qPrintable(findings));
    }

    /// All three tools write the command as it is, and its lines may look like their own.
    void aCommandMayHaveManyLines() {
        const QString script = "x\nimport os\ns = 1\na = 2\nnothing\n" + QString("pass\n").repeated(40) + "end";
        for (const QString& path : recordings("mill", "lines", script)) {
            const SharedProfile profile = loadFile({path});
            QVERIFY2(!profile->notices.isDamaged(), qPrintable(path + noticesOf(*profile)));
            QCOMPARE(rowOf(*sliceOf(profile), "hold").total, 1'000'000);
            QVERIFY(profile->dumps[0].process.command.ends_with("end"));
        }
    }

    void strippedCodeIsNamedByItsStart_data() {
        QTest::addColumn<QString>("option");
        QTest::newRow("moved") << "-pie";
        QTest::newRow("fixed") << "-no-pie";
    }
    void strippedCodeIsNamedByItsStart() {
        QFETCH(QString, option);
        const QString name = "bare" + option, source = writeFile("mill.c", kProgram), whole = folder_.filePath("whole");
        QCOMPARE(run("cc", {"-O1", "-fno-builtin", option, "-o", whole, source}).status, 0);
        QCOMPARE(run("strip", {"-o", name, whole}).status, 0);
        const auto binary = code::Binary::open(whole.toStdString());
        const std::string start =
            hexAddress(std::ranges::find(binary->symbols().all(), "hold", &code::Symbol::name)->address);
        const QStringList paths = recordings(name, name);
        for (const QString& path : paths)
            QCOMPARE(rowOf(*sliceOf(loadFile({path})), name.toStdString() + "+" + start).self, 500'000);

        QCOMPARE(run("cp", {whole, name}).status, 0);
        for (const QString& path : paths)
            QCOMPARE(rowOf(*sliceOf(loadFile({path})), "hold").self, 500'000);

        QCOMPARE(run("cc", {"-O0", option, "-o", name, source}).status, 0);
        for (const QString& path : paths) {
            const SharedProfile profile = loadFile({path});
            const FunctionTable& names = profile->functions;
            for (FunctionId function = 0; function < names.size(); ++function)
                QVERIFY2(names.module(function) != name.toStdString() || !names.hasName(function), qPrintable(path));
        }
    }

    void heapProfileAgreesWithNode() {
        const QString script =
            writeFile("mill.js", "function grind() { for (let i = 0; i < 5e4; ++i) kept.push({i}); }\n"
                                 "globalThis.kept = []; grind();");
        QCOMPARE(run("node", {"--heap-prof", "--heap-prof-interval=4096", "--heap-prof-name=node", script}).status, 0);
        const QJsonObject own = QJsonDocument::fromJson(contentOf(folder_.filePath("node"))).object();
        const SharedProfile profile = loadFile({folder_.filePath("node")});
        QCOMPARE(noticesOf(*profile), "");
        QCOMPARE(sliceOf(profile)->total(), selfSizeOf(own["head"].toObject()));
        const QString findings = findingsText(*sliceOf(profile));
        QVERIFY2(findings.contains("Holds memory: grind holds about"), qPrintable(findings));
        // Qt sorts the keys, as other tools that save it do.
        QCOMPARE(outline(*sliceOf(QJsonDocument(own).toJson())), outline(*sliceOf(profile)));
    }

    void goHeapProfilesSpeakOfMemory() {
        const QString source = writeFile("mill.go", R"(package main
import ("os"; "runtime"; "runtime/pprof")
var kept [][]byte
func grind() { for i := 0; i < 999; i++ { kept = append(kept, make([]byte, 9999)) } }
func main() { runtime.MemProfileRate = 1; grind(); runtime.GC(); pprof.WriteHeapProfile(os.Stdout) })");
        const SharedProfile profile = load(run("go", {"run", source}).out);
        QVERIFY(findingsText(*sliceBy(profile, "inuse_space")).startsWith("Holds memory: main.grind holds"));
        QVERIFY(findingsText(*sliceBy(profile, "alloc_objects")).startsWith("Allocates much: main.grind allocates"));
    }

    /// Massif has no mark at its end, so a cut between its snapshots cannot be told.
    void aCutFileIsDamaged() {
        for (const char* name : {"heap.massif", "heap.dhat.json", "heap.heaptrack", "samples.heapprofile"}) {
            const QByteArray whole = seedFile(name).trimmed();
            QVERIFY2(!load(whole)->notices.isDamaged(), name);
            const bool isMassif = whole.startsWith("desc:");
            const qsizetype first = isMassif ? whole.indexOf("snapshot=2") + 1 : 12;
            for (qsizetype size = first; size < whole.size() - (whole.startsWith("v ") ? 2 : 0); ++size)
                QVERIFY2(!refusal(whole.left(size)).isEmpty() || load(whole.left(size))->notices.isDamaged(),
                         whole.left(size));
        }
    }
};

QTEST_GUILESS_MAIN(MemoryTest)
#include "memory_test.moc"
