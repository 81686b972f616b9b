#include "model/analysis/activity.h"
#include "model/code/binary.h"
#include "model/findings/change_findings.h"
#include "model/findings/findings.h"
#include "model/formats/heaptrack/lines.h"
#include "model/profile/heap_builder.h"
#include "model/text/units.h"
#include "tests/support/profiles.h"
#include "tests/support/program.h"
#include "tests/support/seeds.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <QTemporaryDir>
#include <QTest>

#include <random>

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

QString findingsText(const Slice& slice) {
    QString text;
    for (const Finding& finding : findingsOf(slice))
        text += QString::fromStdString(finding.title + ": " + finding.sentence + "\n");
    return text;
}

QJsonObject reportOf(const QString& path, const QStringList& options) {
    return QJsonDocument::fromJson(runCapview(QStringList{"report", "--format", "json", path} + options).out).object();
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

    void massifOpensOnThePeakTheRightWayUp() {
        const SharedProfile profile = load(seedFile("heap.massif"));
        QCOMPARE(noticesOf(*profile), "");
        QCOMPARE(profile->dumps.size(), 3U);
        QCOMPARE(openingScope(*profile).name, "mill snapshot 1 (peak)");
        const SharedSlice heap = sliceBy(profile, "heap");
        QCOMPARE(heap->total(), 1000);
        QCOMPARE(totalOf(profile, "total"), 1088);
        QCOMPARE(profile->sections[0].total(0), 200);
        QCOMPARE(rowOf(*heap, "main").total, 985);
        QCOMPARE(rowOf(*heap, "grind(int)").total, 700);
        QCOMPARE(rowOf(*heap, "allocate").self, 700);
        QCOMPARE(rowOf(*heap, "(below threshold)").total, 15);
        QCOMPARE(heap->tree().depth[nodeOf(*heap, "main")], 1U);
        QVERIFY(profile->functions.has(rowOf(*heap, "allocate").function, Trait::Inlined));
        QVERIFY(findingsText(*heap).startsWith(
            "Holds the peak: grind holds 700 B (70.0 %) at the peak, mostly through allocate."));
    }

    void massifWithoutAMarkOpensOnItsLargestTree() {
        const SharedProfile profile =
            load(seedFile("heap.massif").replace("=peak", "=detailed").replace("heap_B=200", "heap_B=2048"));
        QCOMPARE(sliceOf(profile)->total(), 1000);
        QVERIFY(noticesOf(*profile).contains("snapshot 0 is larger"));
        QVERIFY(!profile->notices.isDamaged());
    }

    /// As `heaptrack_print --print-massif` writes it.
    void massifWithALateHeaderAndFractionsOfTime() {
        const QByteArray whole = seedFile("heap.massif").replace("time=5", "time=0.014");
        const SharedProfile profile = load(whole.mid(whole.indexOf('#')) + whole.left(whole.indexOf('#')));
        QCOMPARE(noticesOf(*profile), "");
        QCOMPARE(sliceOf(profile)->total(), 1000);
    }

    void massifFramesOfOtherWriters_data() {
        QTest::addColumn<QString>("frame");
        QTest::addColumn<QString>("expected");
        QTest::newRow("Valgrind 3.4") << "(within /old/libz.so)" << "???|libz.so|";
        QTest::newRow("heaptrack") << "grind(int) (/opt/libz.so)" << "grind(int)|libz.so|";
        QTest::newRow("heaptrack, no name") << "??? (/opt/libz.so)" << "???|libz.so|";
        QTest::newRow("heaptrack, no module") << "??? (?\?\?)" << "???||";
        QTest::newRow("brackets in a file") << "grind (mill (2).c:7)" << "grind||mill (2).c";
        QTest::newRow("brackets in a module") << "grind (in /opt/a (old)/libz.so)" << "grind|libz.so|";
        QTest::newRow("below main") << "(below main)" << "(below main)||";
        QTest::newRow("no place") << "call(void (*)(int))" << "call(void (*)(int))||";
        QTest::newRow("whole paths") << "malloc (/src/m_replacemalloc/vg_replace_malloc.c:9)" << "(no stack)||";
    }

    void massifFramesOfOtherWriters() {
        QFETCH(QString, frame);
        const SharedProfile profile = load("time_unit: i\nsnapshot=0\nmem_heap_B=8\nheap_tree=peak\nn1: 8 (heap)\n"
                                           " n0: 8 0x4A1: " +
                                           frame.toUtf8() + "\n");
        QCOMPARE(noticesOf(*profile), "");
        const FunctionTable& names = profile->functions;
        const FunctionId function = profile->sections[0].tree.function[1];
        QTEST(QString::fromUtf8(names.name(function)) + "|" + QString::fromUtf8(names.module(function)) + "|" +
                  QString::fromUtf8(names.file(function)),
              "expected");
    }

    void peaksOutlastMergingAndExport() {
        const QString one = writeFile("one", seedFile("heap.massif")), saved = folder_.filePath("saved.cap");
        QCOMPARE(reportOf(one, {writeFile("two", seedFile("heap.massif"))})["total"].toInteger(), 2000);
        QCOMPARE(runCapview({"export", "-o", saved, one}).status, 0);
        QVERIFY(!contentOf(saved).contains("secret"));
        QCOMPARE(loadFile({saved})->dumps.size(), 3U);
        QCOMPARE(findingsText(*sliceOf(loadFile({saved}))), findingsText(*sliceOf(loadFile({one}))));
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

    void heaptrackOfEveryVersion_data() {
        const QByteArray sized = seedFile("heap.heaptrack");
        const QByteArray plain = QString(sized).replace(QRegularExpression(R"(\ns \w+ )"), "\ns ").toUtf8();
        QTest::addColumn<QByteArray>("text");
        QTest::newRow("3") << sized;
        QTest::newRow("2") << QByteArray(plain).replace("v 10500 3", "v 10100 2");
        QTest::newRow("1") << QByteArray(plain).replace("v 10500 3", "v 10000 1");
        QTest::newRow("no number") << QByteArray(plain).replace("v 10500 3", "v 10200");
        const QByteArray addressed = QString(plain)
                                         .replace("a 64 3\n+ 0\n+ 0", "+ 64 3 a0\n+ 64 3 7f00000000b0")
                                         .replace("a 8 1\n+ 1\n- 1\n- 0", "+ 8 1 c0\n- c0\n- a0\n- dead")
                                         .replace("a 10 4\n+ 2", "+ 10 4 c0")
                                         .toUtf8();
        QTest::newRow("0") << QByteArray(addressed).replace("v 10500 3", "v 10000");
        QTest::newRow("no version") << QByteArray(addressed)
                                           .replace("v 10500 3\n", "")
                                           .replace("I 1000 5e26b8\nS leak:^cache_*\n", "")
                                           .replace("cache_fill", "__new_exitfn");
    }

    void heaptrackOfEveryVersion() {
        QFETCH(QByteArray, text);
        const SharedProfile profile = load(text);
        QVERIFY(!profile->notices.isDamaged());
        QCOMPARE(totalOf(profile, "peak"), 208);
        QCOMPARE(rowOf(*sliceBy(profile, "peak"), "sieve").self, 200);
        QCOMPARE(rowOf(*sliceBy(profile, "peak"), "grind").total, 200);
        QCOMPARE(totalOf(profile, "leaked"), 100);
        QVERIFY(noticesOf(*profile).contains("leaked leaves out 16 B"));
        QCOMPARE(totalOf(profile, "temporary"), 1);
        QCOMPARE(reportOf(writeFile("track", text), {"--metric", "bytes", "--from", "5ms"})["total"].toInt(), 24);
    }

    void heaptrackNamesAnInlinedFunctionAlikeEverywhere() {
        const SharedProfile profile = load("v 10500 3\nX ./mill\ns 4 mill\ns 6 mill.c\ns 4 lose\ns a lose::take\n"
                                           "s 4 hold\ns a hold::take\ni 10 1 4 2 5 3 2 6\ni 20 1 6 2 5 5 2 8\n"
                                           "t 1 0\nt 2 0\na 8 1\na 10 2\n+ 0\n+ 1\n# ips: 2\n");
        QCOMPARE(rowOf(*sliceBy(profile, "leaked"), "take").self, 24);
    }

    void heaptrackNamesRustAsItIsWritten() {
        const SharedProfile profile =
            load("v 10100 2\nX ./mill\ns mill\ns _$LT$mill..Sack$u20$as$u20$mill..Fill$GT$::fill::h0123456789abcdef\n"
                 "i 10 1 2\nt 1 0\na 8 1\n+ 0\n# ips: 1\n");
        QCOMPARE(rowOf(*sliceOf(profile), "<mill::Sack as mill::Fill>::fill").self, 8);
    }

    void heaptrackNamesTheDamagedLine() {
        const SharedProfile profile = load(seedFile("heap.heaptrack").replace("- 1\n- 0\n", "- 1\n- 1\n"));
        QVERIFY2(noticesOf(*profile).contains("line 25"), qPrintable(noticesOf(*profile)));
    }

    /// The quick way with events must agree with the plain one, whatever bytes a line has.
    void heaptrackEventsAreReadAsTheirText() {
        std::mt19937 random(1);
        std::vector<std::string> written(20'000);
        heaptrack::Lines lines;
        for (std::string& line : written) {
            line = {"+-+-)/,t"[random() % 8], ' '};
            for (std::size_t count = random() % 10; count > 0; --count)
                line += random() % 16 ? "0123456789abcdef"[random() % 16] : static_cast<char>(14 + random() % 242);
            lines.text += line + "\n";
        }
        lines.parse();
        QCOMPARE(lines.eventCount + lines.others.size(), written.size());
        QVERIFY(lines.eventCount > written.size() / 5);
        std::size_t events = 0, others = 0;
        for (const std::string& line : written) {
            if (others < lines.others.size() && lines.others[others].eventsBefore == events) {
                QCOMPARE(lines.others[others++].text, line);
            } else {
                const heaptrack::Lines::Event event = lines.events[events++];
                QCOMPARE(line[0], event % 2 ? '+' : '-');
                QCOMPARE(QByteArray::number(event / 2, 16).rightJustified(line.size() - 2, '0'), line.c_str() + 2);
            }
        }
    }

    void rawHeaptrackSaysWhatToDo() {
        QVERIFY(
            refusal("v 10400 3\nx 5 /mill\nX ./mill\nm 1 -\nt 40f0 0\n+ 8 1 5000\n").contains("heaptrack_interpret"));
    }

    void aLaneIsFullWhileTheProgramAllocates() {
        QByteArray file = "v 10500 3\nX mill\nI 1 1\ns 4 mill\ns 5 grind\ns 4 sift\n"
                          "i 1 1 2\ni 2 1 3\nt 1 0\nt 2 0\na 8 1\na 8 2\n";
        for (const int tick : {0, 10, 20, 30, 40, 80, 90})
            file += "c " + QByteArray::number(tick, 16) + "\n+ 0\n+ 1\n";
        const SharedProfile profile = load(file);
        const auto lane = [](const Coverage& coverage) {
            const std::size_t section = 0;
            QString text;
            for (const float share : coverage.shares({{0, 100'000'000}, 10}, {&section, 1}))
                text += QString::number(qRound(share * 4));
            return text;
        };
        QCOMPARE(lane(Coverage::running(*profile)), "4444400044");
        std::vector<bool> functions(profile->functions.size());
        functions[rowOf(*sliceOf(profile), "grind").function] = true;
        QCOMPARE(lane(Coverage::onStack(*profile, 0, functions)), "4444400044");
    }

    /// With more rows than are kept, and against sums made the slow way. Stack 0 takes few but large blocks.
    void aLongRunKeepsItsFiguresInFewRows() {
        constexpr int kStacks = 5000, kEvents = 3'000'000, kEventsInTick = 500;
        constexpr TimeRange kRange{1010, 1020};
        std::mt19937 random(1);
        HeapBuilder heap;
        for (FunctionId function = 1; function <= kStacks; ++function)
            heap.setOrigin(heap.addStack(), {heap.section().child({}, function)});
        std::vector<Cost> inUse(kStacks), atPeak;
        Cost blocksInRange = 0, largeInRange = 0;
        for (int event = 0; event < kEvents; ++event) {
            const unsigned stack = event % kEventsInTick == 0 ? 0 : 1 + random() % (kStacks - 1);
            const Cost size = stack == 0 ? 100'000 : 8, bytes = inUse[stack] > 0 && random() % 2 ? -size : size;
            const Time time = event / kEventsInTick;
            heap.advanceTo(time);
            bytes > 0 ? heap.allocate(stack, bytes) : heap.release(stack, -bytes, false);
            inUse[stack] += bytes;
            if (event == kEvents / 3) {
                constexpr Cost kHuge = 1'000'000'000;
                heap.allocate(1, kHuge);
                atPeak = inUse;
                atPeak[1] += kHuge;
                heap.release(1, kHuge, true);
            }
            const bool counts = bytes > 0 && time >= kRange.start && time < kRange.end;
            blocksInRange += counts;
            largeInRange += counts && stack == 0;
        }
        Section section;
        heap.finish(section);
        const Samples& samples = section.samples;
        QVERIFY(samples.size() < kEvents * 2 / 3 && heap.blur() > kRange.end - kRange.start);
        for (NodeId node = 1; node <= kStacks; ++node) {
            QCOMPARE(section.tree.costs[HeapBuilder::Peak].self[node], atPeak[node - 1]);
            QCOMPARE(section.tree.costs[HeapBuilder::Leaked].self[node], inUse[node - 1]);
        }
        Cost blocks = 0, large = 0;
        for (std::size_t row = firstRowFrom(samples, kRange.start); samples.time[row] < kRange.end; ++row) {
            blocks += samples.weights[HeapBuilder::Blocks][row];
            large += samples.stack[row].node(section.sitePaths) == 1 ? samples.weights[HeapBuilder::Blocks][row] : 0;
        }
        QCOMPARE(large, largeInRange);
        QVERIFY2(std::abs(blocks - blocksInRange) < blocksInRange / 10, qPrintable(QString::number(blocks)));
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
