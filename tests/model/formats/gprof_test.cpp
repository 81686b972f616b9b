#include "model/formats/load.h"
#include "model/io/tool.h"
#include "tests/support/graphs.h"
#include "tests/support/profiles.h"
#include "tests/support/program.h"

#include <QDir>
#include <QRegularExpression>
#include <QTemporaryDir>
#include <QTest>

using namespace capview;
using namespace capview::test;

namespace {

constexpr Cost kMillisecond = 1'000'000;

constexpr char kFlat[] = R"(Flat profile:

Each sample counts as 0.01 seconds.
  %   cumulative   self              self     total
 time   seconds   seconds    calls  ms/call  ms/call  name
 40.00      0.40     0.40        4   100.00   100.00  Row<int>::operator[](int)
 30.00      0.70     0.30        6    50.00   100.00  walk
 20.00      0.90     0.20        5    40.00    40.00  step
 10.00      1.00     0.10                             mcount

 %         the percentage of the total running time of the
time       program used by this function.
)";

constexpr char kGraph[] = R"(
granularity: each sample hit covers 2 byte(s) for 1.11% of 0.90 seconds

index % time    self  children    called     name
[1]     88.9    0.50    0.30       1+10      <cycle 1 as a whole> [1]
                0.30    0.30       6             walk <cycle 1> [2]
                0.20    0.00       5             step <cycle 1> [12345]
-----------------------------------------------
                                   5             step <cycle 1> [12345]
                0.50    0.30       1/1           main (7)
[2]     66.7    0.30    0.30       6         walk <cycle 1> [2]
                0.30    0.00       3/4           Row<int>::operator[](int) [3]
                                   5             step <cycle 1> [12345]
-----------------------------------------------
                                   9             Row<int>::operator[](int) [3]
                0.10    0.00       1/4           main (7)
                0.30    0.00       3/4           walk <cycle 1> [2]
[3]     44.4    0.40    0.00       4+9       Row<int>::operator[](int) [3]
                                   9             Row<int>::operator[](int) [3]
-----------------------------------------------
                                   5             walk <cycle 1> [2]
[12345  22.2    0.20    0.00       5         step <cycle 1> [12345]
                                   5             walk <cycle 1> [2]
-----------------------------------------------

 This table describes the call tree of the program.
     index	A unique number given to each element of the table.

Index by function name

   [3] Row<int>::operator[](int) [2] walk
)";

constexpr char kGraphListing[] = "Row<int>::operator[](int) 400 400 x4\nmain 0 900\nstep 200 200 x5\nwalk 300 600 x6\n";

constexpr char kProgram[] = R"(
#include <time.h>
volatile long sink;
void spin(int ms) {
    for (clock_t end = clock() + ms * (CLOCKS_PER_SEC / 1000); clock() < end;)
        for (int i = 0; i < 100000; ++i) sink += i;
}
int fact(int n) { return n ? n * fact(n - 1) : 1; }
void pong(int n);
void ping(int n) { spin(10); if (n) pong(n - 1); }
void pong(int n) { if (n) ping(n - 1); }
void heavy(void) { for (int i = 0; i < 12; ++i) spin(10); }
int main(void) { heavy(); ping(6); sink = fact(5); return 0; }
)";

SharedSlice sliceOfFiles(const QStringList& paths) {
    Progress progress;
    return sliceOf(std::make_shared<Profile>(loadProfiles(sourcesOf(paths), progress)));
}

QString refusalOf(const QStringList& paths) {
    try {
        sliceOfFiles(paths);
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

} // namespace

class GprofTest : public QObject {
    Q_OBJECT

    QString source_, program_, data_;

    QByteArray gprof(QStringList options) const { return runProgram("gprof", options << program_ << data_).out; }

private slots:
    void initTestCase() {
        source_ = writeFile("work.c", kProgram);
        program_ = source_.chopped(2);
        const QDir folder = QFileInfo(source_).dir();
        data_ = folder.filePath("gmon.out");
        QCOMPARE(runProgram("gcc", {"-pg", "-g", "-O0", source_, "-o", program_}).status, 0);
        QCOMPARE(runProgram(program_, {}, {}, folder.path()).status, 0);
    }

    void flatTableAloneLeavesBlankCallsUnknown() {
        const SharedSlice slice = sliceOf(kFlat);
        QCOMPARE(listing(*slice, kMillisecond),
                 "Row<int>::operator[](int) 400 400 x4\nmcount 100 100\nstep 200 200 x5\nwalk 300 300 x6\n");
        QVERIFY(slice->profile().shape == Shape::Flat && !slice->areTotalsEstimated());
        QCOMPARE(noticesOf(slice->profile()), "");
    }

    void graphHasMainThoughItIsOnlyACaller() {
        const SharedSlice slice = sliceOf(kGraph);
        QCOMPARE(listing(*slice, kMillisecond), kGraphListing);
        QCOMPARE(arcListing(*slice, kMillisecond),
                 "Row<int>::operator[](int) > Row<int>::operator[](int) 0 x9\nmain > Row<int>::operator[](int) 100 x1\n"
                 "main > walk 800 x1\nstep > walk 0 x5\nwalk > Row<int>::operator[](int) 300 x3\nwalk > step 0 x5\n");
        QCOMPARE(detailsOf(*slice, "Row<int>::operator[](int)"), "Calls to itself: 9\n");
        QVERIFY(slice->areTotalsEstimated());
        QCOMPARE(noticesOf(slice->profile()), "");
    }

    void tablesJoinInEitherOrder() {
        const QString expected = QString(kGraphListing).replace("step", "mcount 100 100\nstep");
        QCOMPARE(listing(*sliceOf(kFlat + QByteArray("\f\n") + kGraph), kMillisecond), expected);
        QCOMPARE(listing(*sliceOf(QByteArray(kGraph).append(kFlat).replace("\n", "\r\n")), kMillisecond), expected);
    }

    void staticNamesakesStayApart() {
        const SharedSlice slice = sliceOf(QByteArray(kFlat).append(kGraph).replace("step", "walk"));
        QVERIFY(listing(*slice, kMillisecond).endsWith("walk #2 200 200 x5\nwalk 300 600 x6\n"));
    }

    void namesakesKeepTheirNumbersWhenTheirTimesChange() {
        const auto report = [](const char* first, const char* second) {
            return QString("index % time self children called name\n"
                           "0.02 0.00 1/1 %1 (3)\n[1] 66.7 0.02 0.00 1 init [1]\n-----\n"
                           "0.01 0.00 1/1 %2 (4)\n[2] 33.3 0.01 0.00 1 init [2]\n-----\n")
                .arg(first, second)
                .toUtf8();
        };
        QCOMPARE(arcListing(*sliceOf(report("a", "b") + report("b", "a")), kMillisecond),
                 "a > init 30 x2\nb > init #2 30 x2\n");
    }

    void timeIsSampledProcessorTimeWithItsSamples() {
        const SharedProfile profile = load(kFlat + QByteArray(kGraph));
        const Metric& time = profile->metrics[0];
        QVERIFY(time.kind == Metric::Kind::Processor && time.method == Metric::Method::Sampled);
        QCOMPARE(rowOf(Slice(profile, wholeScope(*profile), time.sampleCounts.value()), "walk").total, 60);
    }

    void aCutInTheCallGraphIsDamage() {
        const QByteArray whole = gprof({"-b"});
        const QByteArrayList lines = whole.left(whole.lastIndexOf("----")).split('\n');
        const qsizetype title = whole.left(whole.indexOf("Call graph")).count('\n');
        for (qsizetype count = title + 1; count < lines.size(); ++count)
            QVERIFY2(load(lines.first(count).join('\n'))->notices.isDamaged(), lines.first(count).join('\n'));
    }

    void aToolsWarningIsANoticeAndItsFailureIsDamage() {
        for (const QString status : {"0", "1"}) {
            Progress progress;
            Notices notices;
            runTool("sh", {"-c", "echo out; echo odd symbol >&2; exit " + status}, progress, notices);
            QCOMPARE(notices.lines(),
                     std::vector<std::string>{status == "0" ? "sh warns: odd symbol" : "sh failed: odd symbol"});
            QCOMPARE(notices.isDamaged(), status == "1");
        }
    }

    void appendedReportsAreSummed() {
        const SharedSlice slice = sliceOf(QByteArray(kFlat).repeated(2));
        QCOMPARE(slice->profile().dumps.size(), 2);
        QCOMPARE(rowOf(*slice, "walk").calls, 12);
    }

    void keepsOtherUnits() {
        const SharedSlice slice =
            sliceOf("  %   cumulative self self total\n time samples samples calls 1/call 1/call name\n"
                    "100.00 12.50 12.50 f\n");
        QCOMPARE(slice->metric().unit, "samples");
        QCOMPARE(outline(*slice), "f 12.5 12.5\n");
    }

    void damageGivesLineAndCause() {
        const SharedProfile flawed = load(QByteArray(kFlat).replace("0.20", "#.20"));
        QCOMPARE(noticesOf(*flawed), "line 8: skipped, because it is not a row of gprof's table\n"
                                     "the flat profile is incomplete: its rows cover 80.0 % of the run");
        QCOMPARE(sliceOf(flawed)->total(), 800 * kMillisecond);
        QVERIFY(noticesOf(*load(QByteArray(kGraph).split('\n').first(12).join('\n')))
                    .startsWith("line 12: the call graph may"));
    }

    void survivesCutsAndMutations() { QCOMPARE(faultUnderDamage(kFlat + QByteArray(kGraph), 1), ""); }

    void agreesWithGprofInEveryForm_data() {
        QTest::addColumn<QString>("options");
        for (const char* options : {"-z", "-b", "-T", "-bT", "-q", "-bl", "--inline-file-names"})
            QTest::newRow(options) << options;
    }

    void agreesWithGprofInEveryForm() {
        QFETCH(QString, options);
        const SharedSlice slice = sliceOf(gprof({options}));
        QCOMPARE(noticesOf(slice->profile()), "");
        QCOMPARE(inconsistencyOf(slice->sharedProfile()), "");
        const auto spin = QRegularExpression(R"(([\d.]+) +16 .* spin\n)").match(gprof({"-bp"}));
        const Cost time = qRound(spin.captured(1).toDouble() * 100) * 10 * kMillisecond;
        QVERIFY(time > 0);
        // Each printed row is rounded to a hundredth of a second.
        constexpr Cost kRounding = 30 * kMillisecond;
        QVERIFY(std::abs(rowOf(*slice, "spin").self - time) <= kRounding);
        QVERIFY(std::abs(rowOf(*slice, "heavy").total - time * 12 / 16) <= kRounding);
        QVERIFY(std::abs(rowOf(*slice, "main").total - time) <= kRounding);
        QCOMPARE(rowOf(*slice, "spin").calls, 16);
        QCOMPARE(rowOf(*slice, "pong").calls, 3);
        QCOMPARE(rowOf(*slice, "fact").calls, 1);
        QCOMPARE(rowOf(*slice, "main").calls, kUnknown);
        if (options == "-bl")
            QVERIFY(detailsOf(*slice, "spin")
                        .contains(QRegularExpression("^Source: work.c:4\nAddress: 0x.*\n.*work.c:6=")));
    }

    void gmonIsReadWithItsProgram() {
        const QString expected = listing(*sliceOf(gprof({})));
        QCOMPARE(listing(*sliceOfFiles({program_, data_})), expected);
        const SharedSlice found = sliceOfFiles({data_});
        QCOMPARE(listing(*found), expected);
        QCOMPARE(found->nameOf(kRoot), "work");
        QVERIFY(found->metric().kind == Metric::Kind::Processor);
        const SharedSlice twice = sliceOfFiles({program_, data_, data_});
        QCOMPARE(twice->total(), 2 * found->total());
        QCOMPARE(rowOf(*twice, "spin").calls, 32);
    }

    void gmonIsReadFromStandardInput() {
        const Outcome piped = runCapview({"report", "--format", "csv", program_, "-"}, runProgram("cat", {data_}).out);
        QCOMPARE(piped.status, 0);
        QCOMPARE(piped.out, runCapview({"report", "--format", "csv", program_, data_}).out);
    }

    void gmonIsNotReadWithAnotherProgram() {
        const QTemporaryDir folder;
        const QString other = folder.filePath("other"), data = folder.filePath("gmon.out");
        QVERIFY(QFile::copy(data_, data));
        for (const QStringList& options : {QStringList{"-pg", "-falign-functions=256"}, QStringList()}) {
            QCOMPARE(runProgram("gcc", options + QStringList{source_, "-o", other}).status, 0);
            QVERIFY(refusalOf({data}).contains("the program that wrote it is not beside it"));
            QVERIFY(noticesOf(sliceOfFiles({other, data})->profile()).contains("not written by this build"));
        }
        QVERIFY(QFile::copy(program_, folder.filePath("-one")));
        QCOMPARE(sliceOfFiles({data})->nameOf(kRoot), "-one");
        QVERIFY(QFile::copy(program_, folder.filePath("two")));
        QVERIFY(refusalOf({data}).contains("several programs"));
        QVERIFY(QFile::resize(data, 70));
        QVERIFY(refusalOf({program_, data}).contains("gprof"));
    }
};

QTEST_GUILESS_MAIN(GprofTest)
#include "gprof_test.moc"
