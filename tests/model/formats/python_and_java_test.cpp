// Python's pstats and Java Flight Recorder, against what Python and Java say of them.

#include "tests/support/profiles.h"
#include "tests/support/program.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

using namespace capview;
using namespace capview::test;

namespace {

/// Saves a profile in every version of `marshal`, and prints what pstats says of each function and arc.
const QByteArray kPython = R"(
import cProfile, marshal, pstats, profile, sys
def even(n): return n == 0 or odd(n - 1)
def odd(n): return n != 0 and even(n - 1)
def müll(): return sorted(range(999)), even(10), even(3)
profiler = cProfile.Profile()
profiler.runcall(müll)
stats = pstats.Stats(profiler)
stats.dump_stats(sys.argv[1])
for version in range(marshal.version + 1):
    open(sys.argv[1] + str(version), 'wb').write(marshal.dumps(stats.stats, version))
turned = {key: (nc, cc, *rest) for key, (cc, nc, *rest) in stats.stats.items()}
open(sys.argv[1] + 'yappi', 'wb').write(marshal.dumps(turned))
open(sys.argv[1] + 'sampled', 'wb').write(marshal.dumps({**stats.stats, ('__sampled__',): True}))
uncounted = {key: (-1, -1, tt, ct, {caller: (-1, -1, *arc[2:]) for caller, arc in callers.items()})
             for key, (cc, nc, tt, ct, callers) in stats.stats.items()}
open(sys.argv[1] + 'pyinstrument', 'wb').write(marshal.dumps(uncounted))
keys = [('mill.py', line, 'f%d' % line) for line in range(9000)]
chain = {key: (1, 1, 1e-6, 1e-6 * (9000 - line), {keys[line - 1]: (1, 1, 0.0, 0.0)} if line else {})
         for line, key in enumerate(keys)}
open(sys.argv[1] + 'long', 'wb').write(marshal.dumps(chain))
profile.run('müll()', sys.argv[1] + 'slow')
for (file, line, name), (cc, nc, tt, ct, callers) in stats.stats.items():
    print(name, line, nc, round(tt * 1e9), round(ct * 1e9), len(callers), sep='\t')
)";

const QByteArray kJava = R"(public class Mill {
    static final Object lock = new Object();
    static volatile Object kept;
    static void grind(int depth) {
        if (depth > 0) { grind(depth - 1); return; }
        for (int i = 0; i < 300000; ++i) kept = new long[Long.toString(i).length() * 9];
    }
    public static void main(String[] names) throws Exception {
        var recording = new jdk.jfr.Recording();
        recording.enable("jdk.ExecutionSample").withPeriod(java.time.Duration.ofMillis(1));
        for (String name : new String[] {"ObjectAllocationInNewTLAB", "JavaMonitorEnter"})
            recording.enable("jdk." + name).withStackTrace();
        recording.start();
        Thread other = new Thread(() -> { synchronized (lock) { grind(100); } }, "m\u00fcller");
        synchronized (lock) {
            other.start();
            while (other.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            for (int round = 0; round < 10; ++round) grind(10);
        }
        other.join();
        recording.dump(java.nio.file.Path.of(names[0]));
    }
})";

/// The entries of a dictionary in Python's notation, on the functions `a` to `d`.
QByteArray pstatsOf(const QString& entries) {
    return runProgram("python3", {"-c", "import marshal, sys\na, b, c, d = (('m.py', 1, name) for name in 'abcd')\n"
                                        "sys.stdout.buffer.write(marshal.dumps({" +
                                            entries + "}))"})
        .out;
}

} // namespace

class PythonAndJavaTest : public QObject {
    Q_OBJECT

private slots:
    void pstatsAgreesWithPython() {
        const QString path = writeFile("mill.prof", "");
        const Outcome python = runProgram("python3", {"-X", "utf8", writeFile("mill.py", kPython), path});
        QVERIFY2(python.status == 0, python.err);
        for (const char* ending : {"", "0", "1", "2", "3", "4", "yappi"}) {
            const SharedProfile profile = loadFile({path + ending});
            const SharedSlice slice = sliceOf(profile);
            QCOMPARE(noticesOf(*profile), "");
            qsizetype arcs = 0;
            for (const QByteArray& line : python.out.trimmed().split('\n')) {
                const QList<QByteArray> cells = line.split('\t');
                const FunctionCost& row = rowOf(*slice, cells[0].toStdString());
                QCOMPARE(profile->functions.position(row.function).line, cells[1].toUInt());
                QCOMPARE(row.calls, cells[2].toLongLong());
                QVERIFY(std::abs(row.self - cells[3].toLongLong()) <= 1);
                QVERIFY2(std::abs(row.total - cells[4].toLongLong()) <= 5, line);
                arcs += cells[5].toInt();
            }
            QCOMPARE(profile->sections[0].graph.arcs.size(), arcs);
            const FunctionCost& even = rowOf(*slice, "even");
            QCOMPARE(even.calls, 8);
            QCOMPARE(profile->details.at(even.function).facts[0].second, "2");
            QCOMPARE(profile->functions.module(even.function), "mill.py");
        }
        const SharedProfile slow = loadFile({path + "slow"});
        QCOMPARE(rowOf(*sliceOf(slow), "odd").calls, 7);
        QVERIFY(noticesOf(*slow).contains("callers and callees are estimates") && !slow->notices.isDamaged());
        for (const char* ending : {"sampled", "pyinstrument"}) {
            const SharedProfile sampled = loadFile({path + ending});
            QCOMPARE(rowOf(*sliceOf(sampled), "odd").calls, kUnknown);
            QCOMPARE(sampled->metrics[0].method, Metric::Method::Sampled);
        }
        const SharedProfile chain = loadFile({path + "long"});
        QCOMPARE(sliceOf(chain)->total(), 9'000'000);
        QCOMPARE(chain->sections[0].graph.arcs.size(), 8999U);
        QCOMPARE(rowOf(*sliceOf(chain), "f8000").total, 1'000'000);
    }

    /// It holds the whole compiled script, with all its constants.
    void pstatsOfTheProfileCommand() {
        const QString path = writeFile("script.prof", "");
        const QString script = writeFile("script.py", "def grind(n, *, by=(1, (2j, ...))):\n"
                                                      "    return lambda: [n in {1, 2}, by[1:2], b'x', 1e999,\n"
                                                      "                    123456789012345678901234567890123]\n"
                                                      "grind(1)(), grind(2)\n");
        QCOMPARE(runProgram("python3", {"-m", "profile", "-o", path, script}).status, 0);
        const SharedProfile profile = loadFile({path});
        QVERIFY(!profile->notices.isDamaged());
        QCOMPARE(rowOf(*sliceOf(profile), "grind").calls, 2);
        QCOMPARE(rowOf(*sliceOf(profile), script.toStdString()).calls, 1);
    }

    void pyinstrumentsRecursionCountsOnce() {
        const SharedSlice slice =
            sliceOf(pstatsOf("a: (-1, -1, 7.0, 10.0, {}), "
                             "b: (-1, -1, 3.0, 6.0, {a: (-1, -1, 1.0, 3.0), b: (-1, -1, 2.0, 3.0)})"));
        QCOMPARE(rowOf(*slice, "b").total, 3'000'000'000);
        QCOMPARE(rowOf(*slice, "a").total, 10'000'000'000);
    }

    /// `b` and `c` call `d` equally often, but their totals show that `b` has the long calls.
    void profilesCallsAreFittedToItsTotals() {
        const SharedSlice slice = sliceOf(pstatsOf("a: (1, 1, 0.0, 12.0, {}), b: (1, 1, 1.0, 10.0, {a: 1}), "
                                                   "c: (1, 1, 1.0, 2.0, {a: 1}), d: (2, 2, 10.0, 10.0, {b: 1, c: 1})"));
        const Cost below = slice->tree().costs[0].total[nodeOf(*slice, "d")];
        QCOMPARE_LE(std::abs(below - 9'000'000'000), 1000);
    }

    /// Without `subcalls` there are no arcs. With threads, Python 3.12 writes cycles whose arcs explain too little.
    void cumulativeTimesAreShownWhateverTheArcsSay() {
        for (const char* entries : {"a: (1, 1, 1.0, 9.0, {}), b: (1, 1, 1.0, 8.0, {}), c: (1, 1, 7.0, 7.0, {})",
                                    "a: (1, 1, 1.0, 9.0, {b: (1, 1, 1.0, 1.0)}), b: (1, 1, 1.0, 8.0, {a: (1, 1, 1.0, "
                                    "1.0)}), c: (1, 1, 7.0, 7.0, {})"}) {
            const SharedProfile profile = load(pstatsOf(entries));
            QCOMPARE(profile->shape, Shape::Graph);
            QCOMPARE(rowOf(*sliceOf(profile), "b").total, 8'000'000'000);
        }
    }

    void flightRecordingAgreesWithJfr() {
        const QString path = writeFile("mill.jfr", "");
        const Outcome java = runProgram("java", {writeFile("Mill.java", kJava), path});
        QVERIFY2(java.status == 0, java.err);
        const QByteArray whole = contentOf(path);
        const SharedProfile profile = loadFile({writeFile("mühle", runProgram("gzip", {}, whole).out)});
        QVERIFY2(!profile->notices.isDamaged(), qPrintable(noticesOf(*profile)));

        const QByteArray json = runProgram("jfr", {"print", "--json", "--stack-depth", "1", path}).out;
        std::map<QString, Cost> counts;
        Cost allocated = 0, inGrind = 0, cut = 0, waited = 0;
        for (const QJsonValue event : QJsonDocument::fromJson(json)["recording"]["events"].toArray()) {
            ++counts[event["type"].toString()];
            const QJsonValue values = event["values"];
            const Cost bytes = values["tlabSize"].toInteger();
            allocated += bytes;
            inGrind += values["stackTrace"]["frames"][0]["method"]["name"].toString() == "grind" ? bytes : 0;
            cut += values["stackTrace"]["truncated"].toBool() ? bytes : 0;
            if (event["type"].toString() == "jdk.JavaMonitorEnter")
                waited += std::llround(values["duration"].toString().mid(2).chopped(1).toDouble() * 1e9);
        }
        if (counts["jdk.ExecutionSample"] > 0)
            QCOMPARE(totalOf(profile, "samples"), counts["jdk.ExecutionSample"]);
        QCOMPARE(totalOf(profile, "lock wait"), waited);
        QCOMPARE(totalOf(profile, "allocated by TLAB"), allocated);
        const SharedSlice bytes = sliceBy(profile, "allocated by TLAB");
        QCOMPARE(rowOf(*bytes, "Mill.grind(int)").self, inGrind);
        QCOMPARE(rowOf(*bytes, "(cut off)").total, cut);
        QVERIFY(rowOf(*bytes, "Mill.main(String[])").total > 0);
        QVERIFY(sitesOf(*profile).contains("Mill.grind(int) Mill.java:6"));
        const Outcome arrays = runCapview({"report", path, "--metric", "allocated by TLAB", "--label", "class=long[]"});
        QVERIFY2(arrays.out.contains("Mill.grind"), arrays.err);
        QVERIFY2(sectionsOf(*profile).contains("müller"), qPrintable(sectionsOf(*profile)));

        const SharedProfile cutShort = load(whole + whole.left(100));
        QVERIFY(cutShort->notices.isDamaged());
        QCOMPARE(totalOf(cutShort, "lock wait"), waited);
        QVERIFY(refusal(whole.left(100)).contains("cut off"));
    }
};

QTEST_GUILESS_MAIN(PythonAndJavaTest)
#include "python_and_java_test.moc"
