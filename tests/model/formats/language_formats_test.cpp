// pstats, Firefox profiles, Java Flight Recorder and stack counts; units for counts; and formats that are refused by
// name.

#include "model/analysis/activity.h"
#include "model/code/binary.h"
#include "model/formats/load.h"
#include "tests/model/formats/firefox_files.h"
#include "tests/support/profiles.h"
#include "tests/support/program.h"
#include "tests/support/seeds.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <QStandardPaths>
#include <QTest>

#include <ranges>

using namespace capview;
using namespace capview::test;

namespace {

SharedProfile loadPath(const Source& source) {
    Progress progress;
    return std::make_shared<const Profile>(loadProfile(source, progress));
}

SharedSlice sliceBy(const SharedProfile& profile, std::string_view metric) {
    const auto found = std::ranges::find(profile->metrics, metric, &Metric::name);
    if (found == profile->metrics.end())
        throw std::runtime_error("no metric " + std::string(metric));
    return std::make_shared<const Slice>(profile, wholeScope(*profile), found - profile->metrics.begin());
}

Cost totalOf(const SharedProfile& profile, std::string_view metric) {
    const SharedSlice slice = sliceBy(profile, metric);
    return slice->tree().costs[slice->metricIndex()].total[kRoot];
}

/// Each site that has a line, as `function file:line`.
QStringList linesOf(const Profile& profile) {
    QStringList lines;
    for (SiteId id = 0; id < profile.sites.size(); ++id)
        if (const Site& site = profile.sites[id]; site.line != 0)
            lines += QString("%1 %2:%3")
                         .arg(QString::fromUtf8(profile.functions.name(site.function)),
                              QFileInfo(QString::fromUtf8(profile.sites.path(site.file))).fileName())
                         .arg(site.line);
    return lines;
}

QString sectionsOf(const Profile& profile) {
    QStringList names;
    names.reserve(std::ssize(profile.sections));
    for (const Section& section : profile.sections)
        names += QString::fromStdString(section.name);
    return names.join('|');
}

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

const QByteArray kC = R"(volatile long sum;
static inline __attribute__((always_inline)) void step(void) { sum += 3; }
__attribute__((noinline)) void grind(void) { step(); }
int main(void) { for (long i = 0; i < 100000000; ++i) grind(); }
)";

} // namespace

class LanguageFormatsTest : public QObject {
    Q_OBJECT

    QString program_;

private slots:
    void initTestCase() {
        const QString source = writeFile("mill.c", kC);
        program_ = source.chopped(2);
        QCOMPARE(
            runProgram("gcc", {"-O1", "-g", "-no-pie", "-fcf-protection=none",
                               "-Wl,--build-id=0x0102030405060708090a0b0c0d0e0f1011121314", source, "-o", program_})
                .status,
            0);
    }

    void pstatsAgreesWithPython() {
        const QString path = writeFile("mill.prof", "");
        const Outcome python = runProgram("python3", {"-X", "utf8", writeFile("mill.py", kPython), path});
        QVERIFY2(python.status == 0, python.err);
        for (const char* ending : {"", "0", "1", "2", "3", "4", "yappi"}) {
            const SharedProfile profile = loadPath({path + ending});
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
        const SharedProfile slow = loadPath({path + "slow"});
        QCOMPARE(rowOf(*sliceOf(slow), "odd").calls, 7);
        QCOMPARE(slow->sections[0].graph.accuracy, TotalsAccuracy::Estimated);
        for (const char* ending : {"sampled", "pyinstrument"}) {
            const SharedProfile sampled = loadPath({path + ending});
            QCOMPARE(rowOf(*sliceOf(sampled), "odd").calls, kUnknown);
            QCOMPARE(sampled->metrics[0].method, Metric::Method::Sampled);
        }
        const SharedProfile chain = loadPath({path + "long"});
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
        const SharedProfile profile = loadPath({path});
        QCOMPARE(noticesOf(*profile), "");
        QCOMPARE(rowOf(*sliceOf(profile), "grind").calls, 2);
        QCOMPARE(rowOf(*sliceOf(profile), script.toStdString()).calls, 1);
    }

    void pyinstrumentsRecursionCountsOnce() {
        const Outcome python = runProgram("python3", {"-c", R"(
import marshal, sys
main, walk = ('m.py', 1, 'main'), ('m.py', 5, 'walk')
sys.stdout.buffer.write(marshal.dumps({main: (-1, -1, 7.0, 10.0, {}),
    walk: (-1, -1, 3.0, 6.0, {main: (-1, -1, 1.0, 3.0), walk: (-1, -1, 2.0, 3.0)})})))"});
        QCOMPARE(rowOf(*sliceOf(python.out), "walk").total, 3'000'000'000);
        QCOMPARE(rowOf(*sliceOf(python.out), "main").total, 10'000'000'000);
    }

    void everyCutOfAFileWithAnEndIsDamage() {
        for (const char* name : {"calls.pstats", "raw.firefox.json", "processed.firefox.json"}) {
            const QByteArray whole = seedFile(name).trimmed();
            QVERIFY(!load(whole)->notices.isDamaged());
            for (qsizetype size = whole.size() - 1; size > 0; size -= 7)
                QVERIFY2(!refusal(whole.left(size)).isEmpty() || load(whole.left(size))->notices.isDamaged(),
                         whole.left(size));
        }
    }

    void processedFirefoxProfile() {
        const SharedProfile profile = load(seedFile("processed.firefox.json"));
        QCOMPARE(outline(*sliceOf(profile)), "main 0 9\n mill+0x40 4 4\n grind 3 3\n step 2 2\n(no stack) 1 1\n");
        QCOMPARE(rowOf(*sliceBy(profile, "cpu"), "grind").self, 500'000);
        QCOMPARE(totalOf(profile, "allocated"), 64);
        QCOMPARE(linesOf(*profile), QStringList({"main mill.c:5", "grind a.js:14", "step mill.c:9"}));
        QVERIFY(profile->functions.has(rowOf(*sliceOf(profile), "step").function, Trait::Inlined));
        QCOMPARE(profile->sections[0].threadId, 7);
        QCOMPARE(profile->sections[0].samples.time[4], 5'500'000);
        QVERIFY(noticesOf(*profile).startsWith("no symbols for code in mill:"));
    }

    void firefoxProfileWithSharedTablesAndFlags() {
        const SharedProfile profile = load(seedFile("shared.firefox.json"));
        const SharedSlice slice = sliceOf(profile);
        QCOMPARE(outline(*slice), "main 0 3000000\n grind 2500000 2500000\n step 500000 500000\n");
        QCOMPARE(linesOf(*profile), QStringList{"grind a.js:14"});
        QCOMPARE(profile->functions.module(rowOf(*slice, "grind").function), "a.js");
        QCOMPARE(profile->functions.module(rowOf(*slice, "step").function), "mill");
        QCOMPARE(profile->functions.file(rowOf(*slice, "step").function), "");
        QCOMPARE(noticesOf(*profile), "");
        for (const char* offsets : {"[0,1,3]", "[0,1,900]"})
            QVERIFY(load(seedFile("shared.firefox.json")
                             .replace("\"prefixOffset\":[0,1,2]", QByteArray("\"prefixOffset\":") + offsets))
                        ->notices.isDamaged());
    }

    void rawFirefoxProfile() {
        const SharedProfile profile = load(seedFile("raw.firefox.json"));
        const QString expected = "(root) 0 5\n libmill.so+0x40 0 5\n  grind 3 3\n  poll 2 2\nsift 1 1\n";
        QCOMPARE(outline(*sliceBy(profile, "samples")), expected);
        QCOMPARE(sectionsOf(*profile), "GeckoMain 7|Worker 9");
        QCOMPARE(profile->dumps.size(), 2U);
        QCOMPARE(profile->sections[1].samples.time[0], 11'000'000);
        QCOMPARE(linesOf(*profile), QStringList{"grind a.js:14"});

        // The first version had its libraries and its other processes inside strings.
        QJsonObject old = QJsonDocument::fromJson(seedFile("raw.firefox.json")).object();
        QJsonArray threads = old["threads"].toArray();
        threads += QString(QJsonDocument(old.take("processes")[0].toObject()).toJson());
        old["threads"] = threads;
        old["libs"] = QString(QJsonDocument(old["libs"].toArray()).toJson());
        QCOMPARE(outline(*sliceBy(load(QJsonDocument(old).toJson()), "samples")), expected);
    }

    void locationsOfGecko() {
        const SharedProfile profile = load(rawProfile(
            {"file:///a/page.html[9]", "get size (file:///Mill (old)/b.js:3:22)[9]", "resource://c.mjs:106:14[47]",
             "Reflow file:///a/page.html", "Observer - ready (Telemetry)", "0x1010"},
            "[0,1],[1,2],[2,3],[3,4],[4,5],[5,6]"));
        QStringList functions;
        for (const FunctionId id : profile->sections[0].tree.function | std::views::drop(1))
            functions +=
                QString::fromUtf8(profile->functions.name(id)) + '|' + QString::fromUtf8(profile->functions.file(id));
        QCOMPARE(functions, QStringList({"(script)|file:///a/page.html", "get size|file:///Mill (old)/b.js",
                                         "(script)|resource://c.mjs", "Reflow file:///a/page.html|",
                                         "Observer - ready (Telemetry)|", "linux-vdso.so.1+0x10|"}));
        QCOMPARE(noticesOf(*profile), "its counters (1) are left out");
    }

    void aForkedProcessHasItsParentsProgram() {
        const auto process = [](const QByteArray& name) {
            return rawProfile({"0x1010"}, "[0,1]").replace(R"("linux-vdso.so.1")", name + R"(,"breakpadId":"AB0")");
        };
        const QByteArray both = process("\"mill\"").chopped(1) + ",\"processes\":[" + process("\"\"") + "]}";
        QCOMPARE(outline(*sliceBy(load(both), "samples")), "mill+0x10 2 2\n");
    }

    void allocationsOfARawProfileAreMarkers() {
        const QByteArrayList markers{allocationMarker("JS", 0, 1.5, 152), allocationMarker("Native", 1, 1.6, 4096),
                                     allocationMarker("Native", 0, 1.7, -4096), "[0,0,0,0,4]",
                                     R"([0,0,0,0,4,{"type":"FileIO","size":9,"stack":{"samples":{"data":[[0,1]]}}}])"};
        const SharedProfile profile = load(rawProfile({"grind", "sift"}, "[0,1],[0,2]", markers.join(',')));
        QCOMPARE(rowOf(*sliceBy(profile, "allocated by scripts"), "grind").self, 152);
        QCOMPARE(rowOf(*sliceBy(profile, "allocated"), "sift").self, 4096);
        QCOMPARE(totalOf(profile, "allocated"), 4096);
        QCOMPARE(totalOf(profile, "samples"), 2);
        QCOMPARE(noticesOf(*profile), "its markers (2) and counters (1) are left out");
    }

    void aThreadRunsOnlyWhereItsSamplesSaySo() {
        const auto running = [](const QByteArray& file) {
            const SharedProfile profile = load(file);
            const std::size_t section = 0;
            QString text;
            for (const float share : Coverage::running(*profile).shares({{0, 10'000'000}, 10}, {&section, 1}))
                text += QString::number(qRound(share * 4));
            return text;
        };
        QByteArrayList markers;
        for (int tenth = 0; tenth < 100; ++tenth)
            markers += allocationMarker("JS", 0, tenth / 10.0, 8);
        QCOMPARE(running(rawProfile({"grind"}, "[0,1],[0,2],[0,3],[0,7],[0,8]", markers.join(','))), "0444000440");
        QCOMPARE(running(rawProfile({"grind"}, "[0,1,1e6],[0,2,0],[0,3,5e5],[0,4,0]")), "0402000000");
    }

    void otherWritersOfFirefoxProfiles() {
        const QByteArray atLine = R"("samples":{"stack":[0]},"funcTable":{"name":[0],"fileName":[1],"lineNumber":)";
        const SharedProfile python =
            load(processedProfile(R"("importedFrom":"Tachyon Sampling Profiler")", {atLine + "[3]}", atLine + "[5]}"}));
        QCOMPARE(outline(*sliceBy(python, "samples")), "grind 2 2\n");
        QCOMPARE(python->functions.file(python->sections[0].tree.function[1]), "src/a.rs");

        const SharedProfile ruby = load(processedProfile(R"("product":"Ruby/Vernier")", {R"("funcTable":{"name":[0]},
            "samples":{"stack":[0,0],"time":[0,0]},"jsAllocations":{"stack":[0],"weight":[100]})"}));
        QCOMPARE(totalOf(ruby, "allocations"), 100);
        QCOMPARE(ruby->metrics[1].unit, "objects");
        QCOMPARE(ruby->sections[0].samples.size(), 0U);

        const SharedProfile old =
            load(processedProfile(R"("product":"Firefox")", {R"("funcTable":{"name":[2],"isJS":[true]},
            "samples":{"stack":[0]},"nativeAllocations":{"stack":[0],"duration":[64]},"markers":{"length":3})"}));
        QCOMPARE(rowOf(*sliceBy(old, "allocated"), "sift").self, 64);
        QCOMPARE(noticesOf(*old), "its markers (3) are left out");
    }

    void addressesAreNamedByTheBuildThatRan() {
        const auto binary = code::Binary::open(program_.toStdString());
        const auto symbols = binary->symbols().all();
        const std::uint64_t address = std::ranges::find(symbols, "grind", &code::Symbol::name)->address -
                                      binary->file().segments().front().address;
        const QByteArray id = R"("breakpadId":"0403020106050807090A0B0C0D0E0F100")";
        for (const QByteArray& ids : {id, QByteArray(id + R"(,"codeId":"0102030405060708090a0b0c0d0e0f1011121314")")}) {
            const SharedProfile profile = load(sampleAt(program_, ids, address));
            QCOMPARE(outline(*sliceOf(profile)), "grind 0 1\n step 1 1\n");
            QCOMPARE(linesOf(*profile), QStringList({"grind mill.c:3", "step mill.c:2"}));
        }
        const QByteArray rebuilt = sampleAt(program_, QByteArray(id).replace("0403", "FFFF"), address);
        QVERIFY(outline(*sliceOf(rebuilt)).startsWith("mill+0x"));

        writeFile("run.syms.json",
                  R"({"string_table":["UNKNOWN","sift"],"data":[{"debug_id":"ffff0201-0605-0807-090a-0b0c0d0e0f10",
            "symbol_table":[{"rva":1,"symbol":1}],"known_addresses":[[)" +
                      QByteArray::number(qulonglong{address}) + ",0]]}]}");
        const SharedProfile listed = loadPath({writeFile("run.json", rebuilt)});
        QCOMPARE(outline(*sliceOf(listed)), "sift 1 1\n");
        QCOMPARE(noticesOf(*listed), "");
    }

    void samplysImportAgreesWithItsRecording() {
        if (QStandardPaths::findExecutable("samply").isEmpty())
            QSKIP("samply, which Debian does not have, is not on the PATH");
        const QString data = program_ + ".data", json = program_ + ".json.gz";
        QCOMPARE(runProgram("perf", {"record", "--no-buildid-cache", "-e", "cpu-clock:u", "--call-graph", "dwarf,1024",
                                     "-F", "500", "-o", data, program_})
                     .status,
                 0);
        QCOMPARE(runProgram("samply", {"import", "--save-only", "-o", json, data}).status, 0);
        const SharedProfile recorded = loadPath({data}), imported = loadPath({json});
        QCOMPARE(totalOf(imported, "samples"), totalOf(recorded, "samples"));
        for (const char* name : {"step", "main"})
            QCOMPARE(rowOf(*sliceBy(imported, "samples"), name).self, rowOf(*sliceBy(recorded, "samples"), name).self);
    }

    void flightRecordingAgreesWithJfr() {
        const QString path = writeFile("mill.jfr", "");
        const Outcome java = runProgram("java", {writeFile("Mill.java", kJava), path});
        QVERIFY2(java.status == 0, java.err);
        const QByteArray whole = contentOf(path);
        const SharedProfile profile = loadPath({writeFile("mühle", runProgram("gzip", {}, whole).out)});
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
        QVERIFY(linesOf(*profile).contains("Mill.grind(int) Mill.java:6"));
        QVERIFY2(sectionsOf(*profile).contains("müller"), qPrintable(sectionsOf(*profile)));

        const SharedProfile cutShort = load(whole + whole.left(100));
        QVERIFY(cutShort->notices.isDamaged());
        QCOMPARE(totalOf(cutShort, "lock wait"), waited);
        QVERIFY(refusal(whole.left(100)).contains("cut off"));
    }

    void mapsOfBpftrace() {
        const SharedProfile profile = load(seedFile("maps.bpftrace.txt"));
        QCOMPARE(sectionsOf(*profile), "mill|oven|sample");
        QCOMPARE(profile->metrics.size(), 2U);
        const SharedSlice samples = sliceBy(profile, "samples"), bytes = sliceBy(profile, "@bytes");
        QVERIFY2(outline(*samples).startsWith(
                     "main 0 7\n Mill::operator+(int, int) 0 5\n  read 0 5\n   entry_SYSCALL_64_after_hwframe 0 5\n"
                     "    vfs_read 5 5\n read 0 2\n  asm_exc_page_fault 2 2\n(no stack) 1 1\n"),
                 qPrintable(outline(*samples)));
        QCOMPARE(rowOf(*bytes, "malloc").self, 4096);
        QCOMPARE(profile->functions.module(rowOf(*bytes, "malloc").function), "libc.so.6");
        QVERIFY(noticesOf(*profile).contains("histogram, are left out (1)") && !profile->notices.isDamaged());
    }

    void aggregationsOfDtrace() {
        const SharedProfile profile = load(seedFile("stacks.dtrace.txt"));
        const SharedSlice slice = sliceBy(profile, "samples");
        QCOMPARE(outline(*slice), "main 0 9\n __read 0 4\n  sys_syscall 0 4\n   read 4 4\n grind(int, char) 3 3\n "
                                  "0x1040 2 2\n(no stack) 1 1\n");
        QCOMPARE(sectionsOf(*profile), "mill|77|oven");
        QCOMPARE(profile->functions.module(rowOf(*slice, "read").function), "genunix");
        QCOMPARE(
            outline(*sliceOf("\n    mill`mill::run::_$u7b$$u7b$closure$u7d$$u7d$::h0123456789abcdef+0x1e8\n      2\n")),
            "mill::run::{{closure}} 2 2\n");
        QCOMPARE(noticesOf(*profile), "");
    }

    void stacksOfBcc() {
        const QByteArray stacks = "    schedule\n    --\n    read\n    -                tar (18)\n        20\n\n";
        QCOMPARE(outline(*sliceOf(stacks)), "read 0 20\n schedule 20 20\n");
        const SharedProfile waits = load("Tracing off-CPU time (us) of all threads... Hit Ctrl-C to end.\n^C" + stacks);
        QCOMPARE(rowOf(*sliceBy(waits, "waiting"), "schedule").self, 20'000);
        QCOMPARE(sectionsOf(*waits), "tar (18)");
        QCOMPARE(outline(*sliceOf("    b'schedule'\n    b'read'\n    -                tar (18)\n        20\n")),
                 "read 0 20\n schedule 20 20\n");

        const SharedProfile woken =
            load("Tracing blocked time (us) by kernel off-CPU and waker stack for 5 secs.\n\n"
                 "    waker:           oven 7\n    pipe_write\n    --               --\n"
                 "    schedule\n    entry_SYSCALL_64\n    target:          mill 8\n        20\n");
        QCOMPARE(sectionsOf(*woken), "mill 8");
        QCOMPARE(outline(*sliceBy(woken, "waiting")), "entry_SYSCALL_64 0 20000\n schedule 0 20000\n  -- 0 20000\n"
                                                      "   pipe_write 0 20000\n    waker: oven 7 20000 20000\n");
    }

    void aStackWithoutItsCountIsDamage() {
        for (const auto& [name, end] : {std::pair{"maps.bpftrace.txt", ", oven"},
                                        {"maps.bpftrace.txt", " 4096"},
                                        {"stacks.dtrace.txt", "  oven"}}) {
            const QByteArray whole = seedFile(name);
            QVERIFY2(load(whole.left(whole.indexOf(end)))->notices.isDamaged(), end);
        }
        QVERIFY(load(seedFile("maps.bpftrace.txt").replace(", oven]: 2\n", ""))->notices.isDamaged());
    }

    void countsTakeAUnit() {
        const QString path = writeFile("counts", "main;grind 1.5\n");
        const auto report = [&](const char* unit) { return runCapview({"report", "--unit", unit, path}).out; };
        QVERIFY(report("ms").contains("1.50 ms"));
        QCOMPARE(loadPath({.path = path, .unit = "bytes"})->metrics[0].kind, Metric::Kind::Bytes);
        QCOMPARE(loadPath({.path = path, .unit = "cycles"})->metrics[0].name, "cycles");
        QCOMPARE(totalOf(loadPath({.path = writeFile("two", "a;b 1 2\na 3 4\n"), .unit = "us"}), "before"), 4000);
        QCOMPARE(totalOf(loadPath({.path = writeFile("map", "@[\n    f+1\n]: 3\n"), .unit = "s"}), "time"),
                 3'000'000'000);
    }

    void otherProfilesAreRefusedByName() {
        using namespace std::string_literals;
        const std::pair<std::string, const char*> files[] = {
            {"<?xml version=\"1.0\"?>\n<trace-query-result>\n", "xctrace"},
            {"Analysis of sampling mill (pid 7) every 1 millisecond\n", "inferno-collapse-sample"},
            {"Weight\tSelf Weight\t\tSymbol Name\n74.00 ms  100.0%\t0 s\t \tthread_start\n", "Instruments"},
            {"Date/Time: 2021-01-04\nSteps:            14 (100ms sampling interval)\n", "spindump"},
            {"Function\tCPU Time\tCPU Time:Effective Time\tModule\ngrind\t1.5\t1.5\tmill\n", "VTune"},
            {"vtune: Executing actions 75 % Generating a report\n", "VTune"},
            {"{\n\"program\": \"mill\",\n\"arguments\": [\"mill\"],\n", "+RTS -p"},
            {"JOB \"mill +RTS -hc\"\nDATE \"Mon Jan  4 12:00 2021\"\n", "+RTS -p"},
            {"Nettrace\x14\0\0\0!FastSerialization.1"s, "dotnet-trace"},
            {"v8-version,11,3,244,8,-node.16,0\n", "--cpu-prof"},
            {R"({"type": "attached_probes", "data": {"probes": 1}})", "without -f json"},
            {"Function Stack,CPU Time:Self,Module\nTotal,0.0,[Unknown]\n", "VTune"},
            {std::string(72, '\0') + "\2\0\2\xc0\x70\1\0\0"s, "xperf"},
            {std::string(8, '\0') + '\3' + std::string(23, '\0'), "pprof -proto"},
            {"heap profile: 1: 64 [2: 128] @ heap/1048576\n", "pprof -proto"},
            {"\tMon Jan  4 12:00 2021 Time and Allocation Profiling Report  (Final)\n", "GHC"},
            {"\n\x08\x32\x06\x0a\x04\x08\x06\x10\x01", "traceconv"},
            {R"({"snapshot":{"meta":{}}})", "--heap-prof"},
            {"   ncalls  tottime  percall  cumtime  percall filename:lineno(function)\n", "cProfile -o"}};
        for (const auto& [file, advice] : files) {
            const QString message = refusal(QByteArray::fromStdString(file));
            QVERIFY2(message.contains("does not read") && message.contains(advice), qPrintable(advice + message));
        }
        const QDir folder = QFileInfo(program_).dir();
        QVERIFY(folder.mkdir("run.trace"));
        writeFile("run.trace/form.template", "");
        QVERIFY(runCapview({"report", folder.filePath("run.trace")}).err.contains("Instruments"));
    }
};

QTEST_GUILESS_MAIN(LanguageFormatsTest)
#include "language_formats_test.moc"
