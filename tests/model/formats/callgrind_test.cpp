#include "model/formats/load.h"
#include "tests/support/graphs.h"
#include "tests/support/profiles.h"
#include "tests/support/program.h"

#include <QFile>
#include <QRegularExpression>
#include <QTest>

using namespace capview;
using namespace capview::test;

namespace {

constexpr char kValgrind[] = R"(# callgrind format
version: 1
creator: callgrind-3.19.0
pid: 7
cmd:  /bin/shop --quick
part: 1
desc: I1 cache:
desc: Trigger: Program termination
positions: instr line
event: sysTime : sysTime (elapsed us)
events: Ir sysTime
summary: 0

ob=(1) /bin/shop
fl=(1) shop.c
fn=(1) main
0x400 10 5
fi=(2) inline.h
+4 +90 7 1
cfn=(2) helper
calls=2 0x500 3
* * 20
fe=(1)
-2 -90 1
jfi=(3) lib.c
jfn=(3) copy
jcnd=1/2 +8 *
* *
cob=(2) /lib/libc.so
cfi=(3)
cfn=(3)
calls=3 0x900 1
+1 * 0x10 4

fl=(2)
fn=(2)
0x500 3 20

ob=(2)
fl=(3)
fn=(3)
0x900 1 16 4

totals: 49 5
)";

constexpr char kXdebug[] = R"(version: 1
creator: xdebug 3.2.0 (PHP 8.2.1)
cmd: /www/index.php
part: 1
positions: line

events: Time_(10ns) Memory_(bytes)

fl=(1) php:internal
fn=(1) php::sleep
3 5000000000 -32

fl=(1)
fn=(1)
4 1 18446744073709551608

fl=(2) /www/index.php
fn=(2) {main}
1 9 100
cfl=(1)
cfn=(1)
calls=1 0 0
3 5000000000 -32
cfl=(1)
cfn=(1)
calls=1 0 0
4 1 -8

summary: 5000000010 60
)";

constexpr char kProgram[] = R"(
volatile long sink;
void spin(int n) { while (n--) sink += n; }
int fib(int n) { spin(3); return n < 2 ? n : fib(n - 1) + fib(n - 2); }
void odd(int n);
void even(int n) { spin(10); if (n) odd(n - 1); }
void odd(int n) { spin(20); if (n) even(n - 1); }
void heavy(void) { spin(300000); }
int main(void) { heavy(); fib(12); even(100); return 0; }
)";

/// The first figure that `callgrind_annotate` prints for each function of the test program.
QMap<QString, Cost> annotated(const QString& file, const QString& inclusive) {
    const Outcome outcome = runProgram("callgrind_annotate", {"--threshold=100", "--auto=no", inclusive, file});
    static const QRegularExpression row(R"(^ *([\d,]+) .*work\.c:([\w']+) \[)", QRegularExpression::MultilineOption);
    QMap<QString, Cost> figures;
    for (const QRegularExpressionMatch& match : row.globalMatch(outcome.out))
        figures[match.captured(2)] = match.captured(1).remove(',').toLongLong();
    return figures;
}

} // namespace

class CallgrindTest : public QObject {
    Q_OBJECT

    QString program_;

    QString profileWith(QStringList options) {
        const QString output = program_ + ".out";
        const QString tool = options.front().section('=', 1);
        const Outcome outcome = runProgram("valgrind", options << "--" + tool + "-out-file=" + output << program_);
        return outcome.status == 0 ? output : "valgrind failed: " + outcome.err;
    }

private slots:
    void initTestCase() {
        const QString source = writeFile("work.c", kProgram);
        program_ = source.chopped(2);
        QCOMPARE(runProgram("gcc", {"-g", "-O0", source, "-o", program_}).status, 0);
    }

    void readsPositionsInlinedFilesAndJumps() {
        const SharedProfile profile = load(kValgrind);
        QCOMPARE(noticesOf(*profile), "");
        QCOMPARE(listing(*sliceOf(profile)), "libc.so!copy 16 16 x3\nshop!helper 20 20 x2\nshop!main 13 49\n");
        QCOMPARE(outline(*sliceOf(profile)), "main 13 49\n helper 20 20 x2\n copy 16 16 x3\n");
        QCOMPARE(outline(Slice(profile, wholeScope(*profile), 1)),
                 "main 1000 5000\n copy 4000 4000 x3\n helper 0 0 x2\n");
        QCOMPARE(profile->dumps.front().program, "shop");
        QVERIFY(factsText(profile->dumps.front().facts).contains("Command: /bin/shop --quick\nTrigger: Program"));
    }

    void textFormsMakeNoDifference() {
        const QString expected = listing(*sliceOf(kValgrind));
        QCOMPARE(listing(*sliceOf("\xEF\xBB\xBF" + QByteArray(kValgrind).replace("\n", "\r\n").trimmed())), expected);
        QCOMPARE(listing(*sliceOf(QByteArray(kValgrind).replace("\n", " \n"))), expected);
    }

    void honoursXdebugsUnits() {
        const SharedProfile profile = load(kXdebug);
        QCOMPARE(noticesOf(*profile), "");
        QCOMPARE(listing(*sliceOf(profile)), "php::sleep 50000000010 50000000010 x2\n{main} 90 50000000100\n");
        QVERIFY(profile->metrics[0].isTime() && profile->metrics[0].kind == Metric::Kind::Elapsed);
        QVERIFY(!profile->functions.has(1, Trait::Script) && profile->functions.has(2, Trait::Script));
        QCOMPARE(profile->metrics[1].unit, "bytes");
        const Slice memory(profile, wholeScope(*profile), 1);
        QCOMPARE(listing(memory), "php::sleep -40 -40 x2\n{main} 100 60\n");
        QCOMPARE(outline(memory), "{main} 100 60\n php::sleep -40 -40 x2\n");
        QCOMPARE(sliceOf("creator: xdebug 2.9.0\nevents: Time\nfn=f\n1 3\nsummary: 3\n")->total(), 3000);
        QCOMPARE(sliceOf("version: 0.9.6\ncmd: a.php\nevents: Time\nfn={main}\nsummary: 3\n0 3\n")->total(), 3000);
        QCOMPARE(sliceOf("events: cpu(ms)\nfn=f\n1 3\n")->total(), 3'000'000);
    }

    void knowsTheUnitsOfYappiAndRubyProf() {
        for (const QByteArray header : {"creator: yappi\nevents: Ticks", "events: wall_time", "events: process_time"}) {
            const SharedSlice slice = sliceOf(header + "\nfn=f\n1 3\n");
            QVERIFY(slice->profile().metrics[0].isTime());
            QCOMPARE(slice->total(), 3000);
        }
        QCOMPARE(load("events: process_time\nfn=f\n1 3\n")->metrics[0].name, "cpu");
        for (const QByteArray header : {"events: Ticks", "creator: mill\nevents: wall_time"})
            QCOMPARE(sliceOf(header + "\nfn=f\n1 3\n")->total(), 3);
    }

    void numberingNamesInAdvanceAddsNoFunctions() {
        QCOMPARE(listing(*sliceOf("events: T\nfl=(1) a.py\nfl=(2) b.py\nfn=(1) f\nfn=(2) g\n"
                                  "fl=(1)\nfn=(1)\n1 2\ncfl=(2)\ncfn=(2)\ncalls=3 0\n0 5\nfl=(2)\nfn=(2)\n1 5\n")),
                 "f 2 7\ng 5 5 x3\n");
    }

    void aFunctionWithoutCostsStillHasItsOwnFile() {
        QCOMPARE(listing(*sliceOf("events: T\nfl=a.c\nfn=f\n1 2\ncfn=(3) z\ncalls=1 0\n0 0\n"
                                  "fl=b.c\nfn=g\n1 1\ncfn=(3)\ncalls=2 0\n0 0\nfl=z.c\nfn=(3)\n")),
                 "f 2 2\ng 1 1\nz 0 0 x3\n");
    }

    void samplersCountNoCalls() {
        for (const QByteArray header :
             {"creator: rbspy\nevents: Samples", "creator: stackprof\nevents: Instructions", "events: Hits"})
            QCOMPARE(listing(*sliceOf(header + "\nfn=f\n1 5\nfn=g\ncfn=f\ncalls=5 1\n1 5\n")), "f 5 5\ng 0 5\n");
    }

    void stackprofsCodeWithoutLinesKeepsItsSamples() {
        const SharedSlice slice = sliceOf("creator: stackprof\nevents: Instructions\n"
                                          "fn=main\n1 1\ncfn=each\ncalls=9 1\n1 9\n"
                                          "fn=each\ncfn=sleep\ncalls=7 1\n0 7\nfn=sleep\n");
        QCOMPARE(listing(*slice), "each 2 9\nmain 1 10\nsleep 7 7\n");
        QCOMPARE(slice->profile().metrics[0].unit, "samples");
    }

    void onlyPositionsAreRelative() {
        const SharedSlice slice =
            sliceOf("positions: instr line\nevents: Ir\nfn=f\n0x900 400 500\n-300 -300 7\n+1 * -300\n");
        QCOMPARE(slice->total(), 207);
        QCOMPARE(noticesOf(slice->profile()),
                 "line 6: a cost with a minus sign is read as negative: only positions can be relative");
        QVERIFY(!slice->profile().notices.isDamaged());
        QCOMPARE(noticesOf(*load("desc: Files compared: a; b\nevents: Ir\nfn=f\n0 -300\n")), "");
    }

    void aLongFileKeepsItsCallsPositionsAndLineNumbers() {
        const QByteArray f = "fn=f\n1 1\n2 1 1\n+3 1\ncfn=g\ncalls=1 1\n1 5\n2 1\nfn=g\n1 2\n* 3\n";
        const QByteArray g = "fn=g\n1 1 1\n1 1 1\n1  1\t1\n";
        const SharedProfile profile =
            load("events: A B\n" + f.repeated(300'000) + "positions: instr line\n" + g.repeated(100'000) + "1 1 x\n");
        QCOMPARE(listing(*sliceOf(profile)), "f 1200000 2700000\ng 1800000 1800000 x300000\n");
        QCOMPARE(profile->sections[0].total(1), 300'000);
        QCOMPARE(noticesOf(*profile), "line 3700003: skipped, because a cost is not a whole number of 64 bits");
    }

    void findsCalleesWhoseFileIsLeftOutOrComesLate() {
        const QString expected = "f 5 5 x1\nmain 1 6\n";
        QCOMPARE(listing(*sliceOf("events: T\nfl=a\nfn=main\n1 1\ncfn=f\ncalls=1 1\n1 5\nfl=b\nfn=f\n1 5\n")),
                 expected);
        QCOMPARE(listing(*sliceOf("events: T\nfi=a\nfn=main\n1 1\ncfn=f\ncfi=b\ncalls=1 1\n1 5\nfi=b\nfn=f\n1 5\n")),
                 expected);
    }

    void keepsNamesakesInOtherFilesApart() {
        const SharedSlice slice = sliceOf("events: Ir\nfl=a.c\nfn=(1) init\n1 1\nfl=b.c\nfn=(1)\n1 . \n2 2\n");
        QCOMPARE(listing(*slice), "init 1 1\ninit 2 2\n");
        QVERIFY(slice->profile().shape == Shape::Flat && !slice->hasCalls());
    }

    void callsThatAreAllZeroAreUnknown() {
        QCOMPARE(listing(*sliceOf("events: T\nfn=(99999999999) f\n1 5\nfn=g\ncfn=(99999999999)\ncalls=0 1\n1 5\n")),
                 "f 5 5\ng 0 5\n");
    }

    void recursionLevelsAreOneFunction() {
        const SharedSlice slice = sliceOf("creator: callgrind-3\nevents: Ir\nfn=main\n1 4\ncfn=f\ncalls=1 1\n1 6\n"
                                          "fn=f\n1 1\ncfn=f'2\ncalls=1 1\n1 5\n"
                                          "fn=f'2\n1 5\ncfn=f'2\ncalls=4 1\n1 10\ntotals: 10\n");
        QCOMPARE(listing(*slice), "f 6 6 x6\nmain 4 10\n");
        QCOMPARE(arcListing(*slice), "f > f 5 x5\nmain > f 6 x1\n");
    }

    void partsAreSectionsAndMayAddEvents() {
        const SharedProfile profile = load("cmd: a\npart: 1\nthread: 2\nevents: Ir\nfn=(1) f\n1 1\ntotals: 1\n"
                                           "part: 2\nevents: Dr Ir\nfn=(1)\n1 30 2\n");
        QCOMPARE(profile->sections.size(), 2);
        QCOMPARE(profile->sections[1].label, "Part 2, thread 2");
        QCOMPARE(listing(*sliceOf(profile)), "f 3 3\n");
        QCOMPARE(listing(Slice(profile, wholeScope(*profile), 1)), "f 30 30\n");
    }

    void opensOnTheFirstEventWithCosts() {
        QCOMPARE(load("events: A B C\nfn=f\n1 0 3 4\n")->defaultMetric, 1);
        QCOMPARE(load("events: A B\nfn=f\n1 2 3\nfn=g\n1 -2 3\n")->defaultMetric, 0);
        QCOMPARE(load("events: A B\nfn=f\n1 0 0\n")->defaultMetric, 0);
        QCOMPARE(load("events: A\nfn=f\n1 0\ntotals: 0\npart: 2\nevents: B\nfn=f\n1 5\n")->defaultMetric, 1);
    }

    void damageGivesLineAndCause() {
        const SharedProfile flawed = load(QByteArray(kValgrind).replace("0x500 3 20", "0x500 3 2O"));
        QVERIFY(noticesOf(*flawed).startsWith("line 37: skipped, because a cost is not"));
        QVERIFY(noticesOf(*flawed).endsWith("a total of 49, but its costs add up to 29"));
        const SharedProfile cut = load(QByteArray(kValgrind).split('\n').first(32).join('\n'));
        QCOMPARE(noticesOf(*cut), "line 32: the call before has no line of costs\n"
                                  "line 32: the profile is cut off: the line with its totals is missing");
        QCOMPARE(sliceOf(cut)->total(), 13);
        QVERIFY(noticesOf(*load("events: A\nfn=(4)\n1 1\n")).startsWith("line 2: a function has no name"));
        QVERIFY(refusal("events: A\nfn=f\n1 9223372036854775807\n2 1\n").contains("64 bits"));
        QCOMPARE(load("events: poll 12\nmain;cmd: 3\n")->format, "folded");
    }

    void everyCutBetweenLinesIsDamage() {
        for (const QByteArray file : {kValgrind, kXdebug}) {
            const QByteArrayList lines = file.repeated(2).trimmed().split('\n');
            const qsizetype second = lines.size() / 2;
            QVERIFY(!load(lines.join('\n'))->notices.isDamaged());
            // The first line of a second run may be a comment.
            for (qsizetype count = 1; count < lines.size(); ++count)
                if (const QByteArray cut = lines.first(count).join('\n'); count != second && count != second + 1)
                    QVERIFY2(!refusal(cut).isEmpty() || load(cut)->notices.isDamaged(), cut);
        }
        QVERIFY(load("creator: CapView 1.1.0\nevents: T\nsummary: 9\nfn=f\n0 4\n")->notices.isDamaged());
    }

    void objectsOfOneNameStayApart() {
        QCOMPARE(listing(*sliceOf("events: Ir\nob=/a/x.so\nfn=init\n1 1\nob=/b/x.so\nfn=init\n1 2\n")),
                 "a/x.so!init 1 1\nb/x.so!init 2 2\n");
    }

    void survivesCutsAndMutations() {
        QCOMPARE(faultUnderDamage(kValgrind, 1), "");
        QCOMPARE(faultUnderDamage(kXdebug, 2), "");
    }

    void agreesWithCallgrindAnnotate() {
        const QString file = profileWith({"--tool=callgrind", "--dump-instr=yes", "--collect-jumps=yes"});
        const SharedProfile profile = loadFile({file});
        const SharedSlice slice = sliceOf(profile);
        QCOMPARE(noticesOf(*profile), "");
        QCOMPARE(inconsistencyOf(profile), "");
        const QMap<QString, Cost> self = annotated(file, "--inclusive=no"), total = annotated(file, "--inclusive=yes");
        for (const QString name : {"main", "heavy", "spin", "fib", "even", "odd"}) {
            QCOMPARE(rowOf(*slice, name.toStdString()).self, self[name] + self[name + "'2"]);
            QCOMPARE(rowOf(*slice, name.toStdString()).total, total[name]);
        }
        QCOMPARE(rowOf(*slice, "fib").calls, 465);
        QCOMPARE(rowOf(*slice, "odd").calls, 50);

        const NodeId main = nodeOf(*slice, "main");
        QCOMPARE(slice->costs().total[main], total["main"]);
        QCOMPARE(slice->nameOf(main + 1), "heavy");
        QCOMPARE(slice->nameOf(main + 2), "spin");
        QCOMPARE(slice->costs().total[nodeOf(*slice, "even")], total["even"]);

        const auto parts = std::make_shared<Profile>(
            loadProfile(profileWith({"--tool=callgrind", "--combine-dumps=yes", "--dump-every-bb=100000"})));
        QVERIFY(parts->sections.size() > 2);
        QCOMPARE(noticesOf(*parts), "");
        for (const char* name : {"main", "heavy", "fib"})
            QCOMPARE(rowOf(*sliceOf(parts), name).total, total[name]);
    }

    void agreesWithCachegrindsSummary() {
        QFile file(profileWith({"--tool=cachegrind", "--cache-sim=yes"}));
        QVERIFY2(file.open(QIODevice::ReadOnly), qPrintable(file.fileName()));
        const QByteArray text = file.readAll();
        const QByteArrayList summary = text.mid(text.lastIndexOf("summary:")).simplified().split(' ');
        const SharedProfile profile = load(text);
        QCOMPARE(profile->metrics[9].name, "L1m");
        for (std::size_t metric = 0; metric < 9; ++metric)
            QCOMPARE(profile->sections.front().total(metric), summary[metric + 1].toLongLong());
    }
};

QTEST_GUILESS_MAIN(CallgrindTest)
#include "callgrind_test.moc"
