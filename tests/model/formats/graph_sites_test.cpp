// Costs by line and instruction in call graphs and flat profiles.

#include "model/formats/load.h"
#include "model/profile/graph_sites.h"
#include "tests/support/profiles.h"
#include "tests/support/program.h"

#include <QFile>
#include <QRegularExpression>
#include <QTest>

#include <sys/stat.h>

#include <thread>

using namespace capview;
using namespace capview::test;

namespace {

constexpr char kCallgrind[] = R"(positions: instr line
events: Ir Dr
fl=(1) shop.c
fn=(1) main
0x400 10 5 1
fi=(2) inline.h
+4 +90 7
cfl=(1)
cfn=(2) helper
calls=2 0x500 3
* * 20
fe=(1)
-2 -90 1
jcnd=1/3 +8 +1
* *
fn=(2)
0x500 3 20
)";

constexpr char kProgram[] = R"(volatile long sink;
static inline __attribute__((always_inline)) void add(int n) { sink += n; }
void spin(int n) {
    while (n--)
        if (n % 3)
            add(n);
}
int fib(int n) {
    spin(3);
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}
int main(void) {
    spin(3000);
    fib(12);
    for (int i = 0; i < 5; ++i)
        spin(i);
    return 0;
}
)";

FunctionSites sitesIn(const SharedProfile& profile, std::string_view name, SiteDetail detail = SiteDetail::Lines) {
    Progress progress;
    const SharedSlice slice = sliceOf(profile);
    return sitesOf(*profile, slice->scope().sections, rowOf(*slice, name).function, detail, progress);
}

QString textOf(const CodePlace& place) {
    return QString::fromUtf8(place.file) + ":" + QString::number(place.line) +
           (place.address ? "@" + QString::number(place.address, 16) : "");
}

/// A line for each site, call and jump.
QString sitesText(const SharedProfile& profile, std::string_view name, SiteDetail detail = SiteDetail::Lines) {
    const FunctionSites sites = sitesIn(profile, name, detail);
    QString text;
    for (const auto& [place, costs] : sites.costs)
        text += textOf(place) + QString(" %1 %2\n").arg(costs.self[0]).arg(costs.total[0]);
    for (const auto& [key, call] : sites.calls)
        text += textOf(key.first) + " > " + QString::fromUtf8(profile->functions.name(key.second)) +
                QString(" %1 x%2\n").arg(call.costs[0]).arg(call.calls);
    for (const auto& [ends, jump] : sites.jumps)
        text +=
            textOf(ends.first) + " to " + textOf(ends.second) + QString(" %1/%2\n").arg(jump.taken).arg(jump.reached);
    return text;
}

/// From a file that stays as it is.
SharedProfile loadKept(const QByteArrayList& files) {
    static int count = 0;
    std::vector<Source> sources;
    for (const QByteArray& file : files)
        sources.push_back({writeFile("kept" + QString::number(++count), file)});
    Progress progress;
    return std::make_shared<Profile>(loadProfiles(sources, progress));
}

} // namespace

class GraphSitesTest : public QObject {
    Q_OBJECT

    QString program_;

    QString profileWith(const QString& tool, QStringList options) {
        const QString output = program_ + "." + tool;
        runProgram("valgrind", options << "--tool=" + tool << "--" + tool + "-out-file=" + output << program_);
        return output;
    }

private slots:
    void initTestCase() {
        const QString source = writeFile("work.c", kProgram);
        program_ = source.chopped(2);
        QCOMPARE(runProgram("gcc", {"-g", "-O0", source, "-o", program_}).status, 0);
    }

    void callgrindHasLinesInstructionsCallsAndJumps() {
        const SharedProfile profile = loadKept({kCallgrind});
        QCOMPARE(sitesText(profile, "main"), "inline.h:100 7 27\nshop.c:10 6 6\ninline.h:100 > helper 20 x2\n");
        QCOMPARE(sitesText(profile, "main", SiteDetail::Instructions),
                 "inline.h:100@404 7 27\nshop.c:10@400 5 5\nshop.c:10@402 1 1\ninline.h:100@404 > helper 20 x2\n"
                 "shop.c:10@402 to shop.c:11@40a 1/3\n");
    }

    void mergedFilesAddUpInTheMetricsThatAreKept() {
        const SharedProfile profile = loadKept({"events: Dr\nfl=shop.c\nfn=other\n1 1\nfn=main\n10 30\n", kCallgrind});
        QCOMPARE(sitesText(profile, "main"), "inline.h:100 0 0\nshop.c:10 31 31\ninline.h:100 > helper 0 x2\n");
    }

    void aCalleeWhoseFileIsLeftOutKeepsItsLines() {
        const SharedProfile profile =
            loadKept({"events: T\nfl=a\nfn=main\n1 1\ncfn=f\ncalls=1 1\n2 5\nfl=b\nfn=f\n7 5\n"});
        QCOMPARE(sitesText(profile, "main") + sitesText(profile, "f"), "a:1 1 1\na:2 0 5\na:2 > f 5 x1\nb:7 5 5\n");
    }

    void aChangedFileGivesNoLines() {
        const QString path = writeFile("changing", kCallgrind);
        const SharedProfile first = loadFile({path}), second = loadFile({path});
        const QString before = sitesText(first, "main");
        QFile file(path);
        const QDateTime written = file.fileTime(QFile::FileModificationTime);
        writeFile("changing", QByteArray(kCallgrind).replace("10 5 1", "10 6 1"));
        QVERIFY_THROWS_EXCEPTION(Error, sitesIn(second, "main"));
        QVERIFY(file.open(QIODevice::ReadWrite) && file.setFileTime(written, QFile::FileModificationTime));
        QVERIFY_THROWS_EXCEPTION(Error, sitesIn(second, "main"));
        QVERIFY(file.remove());
        QVERIFY_THROWS_EXCEPTION(Error, sitesIn(second, "main"));
        QCOMPARE(sitesText(first, "main"), before);
    }

    void aPipeStillGivesLinesAndCancellingLosesNone() {
        const QString path = program_ + ".pipe";
        QCOMPARE(mkfifo(qPrintable(path), 0600), 0);
        const std::jthread writer([&] {
            if (QFile pipe(path); pipe.open(QIODevice::WriteOnly))
                pipe.write("events: Ir\nfl=a\nfn=f\n" + QByteArray("1 1\n+1 2\n").repeated(300'000));
        });
        const SharedProfile profile = loadFile({path});
        Progress cancelled;
        cancelled.cancel();
        QVERIFY_THROWS_EXCEPTION(Cancelled, profile->sections[0].graphSites.read(cancelled));
        QCOMPARE(sitesText(profile, "f"), "a:1 300000 300000\na:2 600000 600000\n");
    }

    void linesEqualThoseOfCallgrindAnnotate() {
        const QString file = profileWith("callgrind", {"--dump-instr=yes", "--collect-jumps=yes", "--cache-sim=yes"});
        const SharedProfile profile = loadFile({file});
        QCOMPARE(noticesOf(*profile), "");
        const QString annotated = runProgram("callgrind_annotate", {"--show=Ir", "--show-percs=no", "--auto=no",
                                                                    "--context=99", file, program_ + ".c"})
                                      .out;
        const QStringList source = QString(kProgram).split('\n');
        std::map<std::uint32_t, Cost> selves;
        for (const char* name : {"main", "fib", "spin"})
            for (const auto& [place, costs] : sitesIn(profile, name).costs)
                selves[place.line] += costs.self[0];
        QVERIFY(selves.size() > 12);
        for (const auto& [line, self] : selves) {
            const QString row = QLocale(QLocale::English).toString(self) + "  " + source[line - 1] + "\n";
            QVERIFY2(annotated.contains(QRegularExpression("\\s" + QRegularExpression::escape(row))),
                     qPrintable(row + annotated));
        }
        const FunctionSites main = sitesIn(profile, "main");
        QCOMPARE(main.calls.size(), 3U);
        for (const auto& [key, call] : main.calls) {
            const QString row = QRegularExpression::escape(source[key.first.line - 1]) + "\n *" +
                                QLocale(QLocale::English).toString(call.costs[0]) +
                                QString(R"(  => .*:%1 \(%2x\))")
                                    .arg(QString::fromUtf8(profile->functions.name(key.second)))
                                    .arg(call.calls);
            QVERIFY2(annotated.contains(QRegularExpression(row)), qPrintable(row + annotated));
        }
        const Cost fib = rowOf(*sliceOf(profile), "fib").total;
        for (const auto& [place, costs] : sitesIn(profile, "fib").costs)
            QVERIFY(costs.self[0] <= costs.total[0] && costs.total[0] <= fib);

        const QString code = runProgram("objdump", {"-d", "--no-show-raw-insn", "--disassemble=spin", program_}).out;
        const FunctionSites spin = sitesIn(profile, "spin", SiteDetail::Instructions);
        QVERIFY(spin.costs.size() > 10 && spin.jumps.size() >= 2);
        for (const auto& [place, costs] : spin.costs)
            QVERIFY(code.contains(QString(" %1:\t").arg(place.address, 0, 16)));
        for (const auto& [ends, jump] : spin.jumps)
            QVERIFY(code.contains(QRegularExpression(
                        QString(" %1:\tj\\w+ +%2 ").arg(ends.first.address, 0, 16).arg(ends.second.address, 0, 16))) &&
                    jump.taken <= jump.reached);
    }

    void cachegrindsLinesAddUpAndItsCutsShow() {
        QFile file(profileWith("cachegrind", {"--cache-sim=yes"}));
        QVERIFY(file.open(QIODevice::ReadOnly));
        const QByteArray text = file.readAll();
        const SharedProfile profile = loadKept({text});
        QCOMPARE(noticesOf(*profile), "");
        const FunctionSites sites = sitesIn(profile, "spin");
        Cost sum = 0;
        for (const auto& [place, costs] : sites.costs)
            sum += costs.self[0];
        QVERIFY(sites.costs.size() >= 4);
        QCOMPARE(sum, rowOf(*sliceOf(profile), "spin").self);
        QVERIFY(load(text.left(text.lastIndexOf("summary:")))->notices.isDamaged());
    }

    void gprofsLinesKeepNamesakesApartAndShareOutCalls() {
        const SharedProfile profile = load(R"(Each sample counts as 0.01 seconds.
 time   seconds   seconds    calls  ms/call  ms/call  name
 50.00      0.05     0.05                             step (b.c:4 @ 1210)
 30.00      0.08     0.03                             step (inline.h:9 @ 1110)
 20.00      0.10     0.02        4     5.00     5.00  walk (a.c:20 @ 1300)
  0.00      0.10     0.00        1     0.00     0.00  step (a.c:2 @ 1100)
  0.00      0.10     0.00        2     0.00     0.00  step (b.c:3 @ 1200)
index % time    self  children    called     name
                0.01    0.00       1/4           main (a.c:31 @ 1410) [7]
                0.01    0.00       3/4           main (a.c:32 @ 1420) [8]
[3]     20.0    0.02    0.00       4         walk (a.c:20 @ 1300) [3]
-----------------------------------------------
Index by function name
)");
        QCOMPARE(sitesText(profile, "main"),
                 "a.c:31 0 5000000\na.c:32 0 15000000\na.c:31 > walk 5000000 x1\na.c:32 > walk 15000000 x3\n");
        QCOMPARE(sitesText(profile, "step"), "b.c:4 50000000 50000000\n");
        QCOMPARE(rowOf(*sliceOf(profile), "step").calls, 2);
        QCOMPARE(sitesIn(profile, "step").costs.begin()->second.self[1], 5);
    }

    void calipersLinesGoToTheNamesakeWithTheirSamples() {
        const SharedProfile profile = load(R"(Function Summary
----------
60.00 60.00 30 shop::init a.c
40.00 100.00 20 shop::init a.c
----------
Function Details
----------
40.00 [shop::init, 0x40a0, a.c]
20 ~7 Function Totals
------
[/src/a.c]
(15) ~9 *> if (a > b)
(5) ~10 > n++;
----------
)");
        QCOMPARE(sitesText(profile, "init"), "");
        QCOMPARE(sitesText(profile, "init #2"), "/src/a.c:9 15 15\n/src/a.c:10 5 5\n");
    }
};

QTEST_GUILESS_MAIN(GraphSitesTest)
#include "graph_sites_test.moc"
