#include "model/analysis/activity.h"
#include "model/code/binary.h"
#include "tests/support/profiles.h"
#include "tests/support/program.h"
#include "tests/support/seeds.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QStandardPaths>
#include <QTest>

#include <ranges>

using namespace capview;
using namespace capview::test;

namespace {

/// One sample at an address of a library.
QByteArray sampleAt(const QString& path, const QByteArray& ids, std::uint64_t address) {
    return R"({"meta":{"preprocessedProfileVersion":49},"libs":[{"path":")" + path.toUtf8() + "\"," + ids +
           R"(}],"threads":[{"stringArray":["0x1"],"resourceTable":{"lib":[0]},"funcTable":{"name":[0],"resource":[0]},
           "frameTable":{"func":[0],"address":[)" +
           QByteArray::number(qulonglong{address}) +
           R"(]},"stackTable":{"prefix":[null],"frame":[0]},"samples":{"stack":[0]}}]})";
}

/// A raw profile of one thread, with a stack of one call for each location.
QByteArray rawProfile(const QByteArrayList& locations, const QByteArray& samples, const QByteArray& markers = {}) {
    QByteArrayList rows;
    for (qsizetype row = 0; row < locations.size(); ++row)
        rows += '[' + QByteArray::number(row) + ']';
    return R"({"libs":[{"start":4096,"end":8192,"name":"linux-vdso.so.1","codeId":""}],"counters":[{}],
        "meta":{"version":34,"stackwalk":1,"sampleUnits":{"threadCPUDelta":"ns"}},"threads":[{
        "samples":{"schema":{"stack":0,"time":1,"threadCPUDelta":2},"data":[)" +
           samples + R"(]},"markers":{"data":[)" + markers + R"(]},"stackTable":{"schema":{"frame":0},"data":[)" +
           rows.join(',') + R"(]},"frameTable":{"schema":{"location":0},"data":[)" + rows.join(',') +
           R"(]},"stringTable":[")" + locations.join("\",\"") + "\"]}]}";
}

QByteArray allocationMarker(const char* type, int stack, double time, int bytes) {
    return QString::asprintf(R"([0,0,0,0,4,{"stack":{"samples":{"data":[[%d,%g]]}},"type":"%s allocation","size":%d}])",
                             stack, time, type, bytes)
        .toUtf8();
}

/// A processed profile whose threads each have one stack, and these further members.
QByteArray processedProfile(const QByteArray& meta, const QByteArrayList& threads) {
    QByteArray file = R"({"meta":{"preprocessedProfileVersion":47,)" + meta + R"(},"threads":[)";
    for (const QByteArray& thread : threads)
        file += R"j({"stringArray":["grind","git:host/mill:src/a.rs:0f3","sift (http://mill/b.js:4)"],)j"
                R"("frameTable":{"func":[0]},"stackTable":{"frame":[0],"prefix":[null]},)" +
                thread + "},";
    return file.chopped(1) + "]}";
}

/// The loop is in `step` itself, since on some processors all samples land on a loop's branch.
const QByteArray kC = R"(volatile long sum;
static inline __attribute__((always_inline)) void step(void) { while (++sum & 1023); }
__attribute__((noinline)) void grind(void) { step(); }
int main(void) { for (long i = 0; i < 500000; ++i) grind(); }
)";

} // namespace

class FirefoxTest : public QObject {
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

    void processedFirefoxProfile() {
        const SharedProfile profile = load(seedFile("processed.firefox.json"));
        QCOMPARE(outline(*sliceOf(profile)), "main 0 9\n mill+0x40 4 4\n grind 3 3\n step 2 2\n(no stack) 1 1\n");
        QCOMPARE(rowOf(*sliceBy(profile, "cpu"), "grind").self, 500'000);
        QCOMPARE(totalOf(profile, "allocated"), 64);
        QCOMPARE(sitesOf(*profile), QStringList({"main mill.c:5", "grind a.js:14", "step mill.c:9"}));
        QVERIFY(profile->functions.has(rowOf(*sliceOf(profile), "step").function, Trait::Inlined));
        QCOMPARE(profile->sections[0].threadId, 7);
        QCOMPARE(profile->sections[0].samples.time[4], 5'500'000);
        QVERIFY(noticesOf(*profile).startsWith("no symbols for code in mill:"));
    }

    void firefoxProfileWithSharedTablesAndFlags() {
        const SharedProfile profile = load(seedFile("shared.firefox.json"));
        const SharedSlice slice = sliceOf(profile);
        QCOMPARE(outline(*slice), "main 0 3000000\n grind 2500000 2500000\n step 500000 500000\n");
        QCOMPARE(sitesOf(*profile), QStringList{"grind a.js:14"});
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
        QCOMPARE(lastRunScope(*profile), wholeScope(*profile));
        QCOMPARE(profile->sections[1].samples.time[0], 11'000'000);
        QCOMPARE(sitesOf(*profile), QStringList{"grind a.js:14"});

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
            QCOMPARE(sitesOf(*profile), QStringList({"grind mill.c:3", "step mill.c:2"}));
        }
        const QByteArray rebuilt = sampleAt(program_, QByteArray(id).replace("0403", "FFFF"), address);
        QVERIFY(outline(*sliceOf(rebuilt)).startsWith("mill+0x"));

        writeFile("run.syms.json",
                  R"({"string_table":["UNKNOWN","sift"],"data":[{"debug_id":"ffff0201-0605-0807-090a-0b0c0d0e0f10",
            "symbol_table":[{"rva":1,"symbol":1}],"known_addresses":[[)" +
                      QByteArray::number(qulonglong{address}) + ",0]]}]}");
        const SharedProfile listed = loadFile({writeFile("run.json", rebuilt)});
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
        const SharedProfile recorded = loadFile({data}), imported = loadFile({json});
        QCOMPARE(totalOf(imported, "samples"), totalOf(recorded, "samples"));
        for (const char* name : {"step", "main"})
            QCOMPARE(rowOf(*sliceBy(imported, "samples"), name).self, rowOf(*sliceBy(recorded, "samples"), name).self);
    }
};

QTEST_GUILESS_MAIN(FirefoxTest)
#include "firefox_test.moc"
