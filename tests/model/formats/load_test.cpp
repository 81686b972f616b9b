// What holds for every format: packing, encodings, limits, damage, and several files as one.

#include "model/base/limits.h"
#include "model/formats/load.h"
#include "model/io/json_reader.h"
#include "tests/support/profiles.h"
#include "tests/support/program.h"
#include "tests/support/protobuf.h"
#include "tests/support/seeds.h"

#include <QFile>
#include <QStringEncoder>
#include <QTest>

#include <random>

using namespace capview;
using namespace capview::test;

namespace {

void addSamples(bool textOnly) {
    const auto row = [](const char* format, const QByteArray& file) { QTest::newRow(format) << file; };
    const auto json = [](QByteArray text) { return text.replace('\'', '"'); };
    QTest::addColumn<QByteArray>("file");
    row("cap", capDump({"0 A:main 1 9 2\n1 B:müll 3 7 7", "0 *A:work 2 4 4"}));
    row("folded", "main;müll 7\nmain 2.5\nwork 4\n");
    row("perf-script",
        "mill 1 1.0: 7 cycles:\n\t1a müll+0x1 (/b)\n\t2b main (/a)\n\nmill 2 1.1: 4 cycles:\n\t3c work (/a)\n");
    row("chrome-trace",
        json("{'traceEvents':[\n{'ph':'B','name':'main','ts':0,'tid':1},\n{'ph':'X','name':'müll','ts':1,'dur':7,'tid':"
             "1},\n"
             "{'ph':'E','ts':9,'tid':1},\n{'name':'ProfileChunk','args':{'data':{'timeDeltas':[1,2],'cpuProfile':"
             "{'nodes':[{'id':1,'callFrame':{'functionName':'f'}}],'samples':[1,1]}}}}],\n"
             "'samples':[{'tid':1,'sf':1}],'stackFrames':{'1':{'name':'g'}}}\n"));
    row("cpuprofile",
        json("{'nodes':[{'id':1,'callFrame':{'functionName':'main'},'children':[2]},\n"
             "{'id':2,'callFrame':{'functionName':'müll'}}],\n'samples':[1,2,1],'timeDeltas':[1,2,7]}\n"));
    row("speedscope", json("{'shared':{'frames':[{'name':'main'},\n{'name':'müll'}]},'profiles':[{'unit':'seconds','"
                           "samples':[[0,1],[0]],\n"
                           "'weights':[7,2.5]},{'unit':'none','events':[{'type':'O','frame':0,'at':1},{'type':'C','"
                           "frame':0,'at':3}]}]}\n"));
    if (!textOnly)
        row("pprof", protobuf::samplePprof());
}

QByteArray packed(const QString& packer, const QByteArray& content) {
    return runProgram(packer, {"-c"}, content).out;
}

QByteArray encoded(const QByteArray& text, QStringConverter::Encoding encoding) {
    return QStringEncoder(encoding, QStringConverter::Flag::WriteBom).encode(QString(text));
}

QByteArray numberedLines(int count, const QByteArray& pattern) {
    QByteArray lines;
    for (int line = 0; line < count; ++line)
        lines += QByteArray(pattern).replace('%', QByteArray::number(line));
    return lines;
}

SharedProfile loadAll(const QByteArrayList& files) {
    std::vector<Source> sources;
    for (const QByteArray& file : files)
        sources.push_back({writeFile("part" + QString::number(sources.size()), file)});
    Progress progress;
    return std::make_shared<Profile>(loadProfiles(sources, progress));
}

bool isWellFormed(const CallTree& tree, const Profile& profile) {
    for (NodeId node = 1; node < tree.size(); ++node)
        if (const NodeId parent = tree.parent[node];
            parent >= node || tree.end[node] <= node || tree.end[node] > tree.end[parent] ||
            tree.depth[node] != tree.depth[parent] + 1 || tree.function[node] >= profile.functions.size())
            return false;
    return tree.end[kRoot] == tree.size() && tree.costs.size() == profile.metrics.size();
}

} // namespace

class LoadTest : public QObject {
    Q_OBJECT

private slots:
    void eachFormatClaimsOnlyItsOwnFile_data() { addSamples(false); }
    void eachFormatClaimsOnlyItsOwnFile() {
        QFETCH(QByteArray, file);
        for (const Format* format : formats())
            QVERIFY2(format->recognises(file.toStdString()) == (format->id == QTest::currentDataTag()),
                     format->id.data());
        QCOMPARE(noticesOf(*load(file)), "");
    }

    void textIsTheSameHoweverItIsSaved_data() { addSamples(true); }
    void textIsTheSameHoweverItIsSaved() {
        QFETCH(QByteArray, file);
        const QString clean = outline(*sliceOf(file));
        QVERIFY(clean.contains("müll"));
        const QByteArray windows = QByteArray(file).replace("\n", "\r\n");
        for (const QByteArray& saved :
             {windows, QByteArray(file).replace('\n', '\r'), file.chopped(1), file + "\n \n",
              encoded(file, QStringConverter::Utf8), encoded(windows, QStringConverter::Utf16LE),
              encoded(file, QStringConverter::Utf16BE), packed("gzip", encoded(file, QStringConverter::Utf16LE))}) {
            const SharedSlice slice = sliceOf(saved);
            QCOMPARE(outline(*slice), clean);
            QCOMPARE(noticesOf(slice->profile()), "");
        }
    }

    void lettersSurviveTheEdgesOfBlocks() {
        const QByteArray lines = QByteArray("ma;😀é 1\r\n").repeated(100'000);
        QCOMPARE(outline(*sliceOf(encoded(lines, QStringConverter::Utf16LE))), "ma 0 100000\n 😀é 100000 100000\n");
    }

    void packedFilesLoadWholeJoinedOrCutOff_data() {
        QTest::addColumn<QString>("packer");
        for (const char* packer : {"gzip", "zstd", "xz", "bzip2"})
            QTest::newRow(packer) << packer;
    }
    void packedFilesLoadWholeJoinedOrCutOff() {
        QFETCH(QString, packer);
        const QByteArray file = packed(packer, numberedLines(100'000, "main;f% 1\n"));
        QVERIFY2(!file.isEmpty(), "the packer is not installed");
        const SharedSlice joined = sliceOf(file + file);
        QCOMPARE(joined->total(), 200'000);
        QCOMPARE(noticesOf(joined->profile()), "");
        const SharedSlice cut = sliceOf(file + file.left(file.size() / 2));
        QVERIFY(cut->total() > 90'000 && cut->total() < 200'000);
        QVERIFY(noticesOf(cut->profile()).contains("cut off"));
    }

    void aSmallGzipFileThatIsCutOrAlteredSaysSo() {
        QByteArray file = packed("gzip", "a;b 1\na;c 2\n");
        QCOMPARE(sliceOf(file.chopped(4))->total(), 3);
        QVERIFY(noticesOf(*load(file.chopped(4))).contains("cut off"));
        file[file.size() - 6] = static_cast<char>(~file[file.size() - 6]);
        QVERIFY(noticesOf(*load(file)).contains("figures may be wrong"));
    }

    void whatIsNoProfileIsRefusedWithTheFormats_data() {
        QTest::addColumn<QByteArray>("file");
        QTest::newRow("prose") << QByteArray("Dear all,\nwe meet in room 12\nat noon.\n");
        QTest::newRow("a table") << QByteArray("apples    3   12\npears     4   15\n");
        QTest::newRow("numbers") << QByteArray("1 2\n3 4\n");
        QTest::newRow("a log") << QByteArray("Jan 2 12:00:01 host cron: job 7 done\nJan 2 12:00:02 host cron: idle\n");
        QTest::newRow("code") << QByteArray("int a = 1;\nint b = a + 2;\nreturn 0;\n");
        QTest::newRow("symbols") << QByteArray("0000000000001139 T main\nffffffff81000000 T _text\n");
        QTest::newRow("other JSON lines") << QByteArray("{\"id\":1}\n{\"id\":2}\n");
        QTest::newRow("other JSON") << QByteArray(R"({"name": "x", "nodes": [{"id": 1}], "samples": [1]})");
        QTest::newRow("a picture") << QByteArray("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", 16);
    }
    void whatIsNoProfileIsRefusedWithTheFormats() {
        QFETCH(QByteArray, file);
        const QString message = refusal(file);
        QVERIFY2(message.contains("sample: this is not a profile") && message.contains("folded stacks"),
                 qPrintable(message));
    }

    void emptyMissingAndCancelled() {
        QVERIFY(refusal("").endsWith("sample: the file is empty"));
        QVERIFY_THROWS_EXCEPTION(Error, loadProfile("/no/such/file"));
        Progress progress;
        progress.cancel();
        QVERIFY_THROWS_EXCEPTION(Cancelled, loadProfile({writeFile("cancelled", "a 1\n")}, progress));
    }

    void deepWideAndLongInputsLoad() {
        const SharedSlice deep = sliceOf(QByteArray("f;g;").repeated(50'000) + "h 3\n");
        QCOMPARE(deep->tree().depth.back(), 100'001U);
        QCOMPARE(rowOf(*deep, "f").total, 3);
        QCOMPARE(sliceOf(numberedLines(200'000, "main;f% 1\n"))->tree().size(), 200'002U);
        QCOMPARE(sliceOf("main;" + QByteArray(64 << 10, 'n') + " 1\n")->nameOf(2).size(), 64U << 10);
        QCOMPARE(load(numberedLines(10'000, "mill % 1.0: 1 cycles:\n\t1a f (/a)\n\n"))->sections.size(), 10'000U);
    }

    void inputPastALimitIsRefused() {
        const auto refusesAt = [](const QByteArray& file, const char* limit) {
            return refusal(file).contains(QString("past the limit of ") + limit);
        };
        QVERIFY(refusesAt("a 1\n" + QByteArray(limits::kNameBytes + 1, 'n') + " 1\n", "1,048,576 bytes in a name"));
        QVERIFY(refusesAt("a 1\n" + QByteArray("f;").repeated(limits::kDepth) + "f 1\n", "2,000,000 nested calls"));
        QVERIFY(refusesAt("{\"traceEvents\":" + QByteArray(limits::kJsonDepth, '['), "1,000,000 levels of nesting"));
        QVERIFY(refusesAt(numberedLines(limits::kMetrics + 1, "mill 1 1.0: 1 e%:\n\t1a f (/a)\n\n"), "256 metrics"));
        QVERIFY(refusesAt(numberedLines(limits::kSections + 1, "T h r e a d #%:\n"), "200,000 sections"));

        QVERIFY(refusesAt("events:" + numberedLines(limits::kMetrics + 1, " e%") + "\nfn=f\n", "256 metrics"));

        const QByteArray start = packed("gzip", "a;b 1\n"), letters = packed("gzip", QByteArray(4 << 20, 'x'));
        QVERIFY(refusesAt(start + letters.repeated(40), "128 MiB in one line"));
        QVERIFY(refusesAt(start + (packed("gzip", "\n#") + letters).repeated(2500), "500 unpacked bytes for each"));

        QFile sparse(writeFile("sparse", "a;b 1\n"));
        QVERIFY(sparse.resize(limits::kInputBytes + 1));
        QVERIFY(runCapview({"report", sparse.fileName()}).err.contains("past the limit of 64 GiB"));
        QFile pprof(writeFile("sparse", protobuf::samplePprof()));
        QVERIFY(pprof.resize(limits::kPprofBytes + 1));
        QVERIFY(runCapview({"report", pprof.fileName()}).err.contains("past the limit of 4 GiB in a pprof file"));
    }

    /// Real input of this size takes gigabytes; tests/bench/limits.sh tries that.
    void aFullTreeTakesNoMoreNodes() {
        CallTree tree;
        tree.function.resize(limits::kNodes + 1);
        QVERIFY_THROWS_EXCEPTION(Error, tree.append(kRoot, kProgramFunction));
    }

    void aJsonValuePastItsLimitIsRefused() {
        // The last block is refused for its size, so its memory is never touched.
        struct Blocks : ByteSource {
            std::string start = "[" + std::string(1 << 20, ' ');
            std::unique_ptr<char[]> rest = std::make_unique_for_overwrite<char[]>(limits::kJsonValueBytes);
            int given = 0;
            std::string_view read() override {
                return given++ == 0 ? std::string_view(start) : std::string_view(rest.get(), limits::kJsonValueBytes);
            }
        };
        Input input(std::make_unique<Blocks>());
        Notices notices;
        QVERIFY_THROWS_EXCEPTION(Error, readJson(input, JsonPlace(), notices));
    }

    void sumsPast64BitsAreRefused() {
        const QByteArray half = "5000000000000000000";
        for (const QByteArray& file :
             QByteArrayList{"a " + half + "\na " + half, "a;b " + half + "\na;c " + half, "a 1e19",
                            ("m 1 1.0: " + half + " e:\n\t1a f (/a)\n\n").repeated(2),
                            R"([{"ph":"X","ts":0,"dur":)" + half + "}]"})
            QVERIFY2(refusal(file).contains("64 bits"), file);
    }

    void sumsAcrossSectionsAndFilesAreRefusedOnLoading() {
        const QByteArray half = "5000000000000000000";
        for (const QByteArray& file :
             QByteArrayList{"m 1 1.0: " + half + " e:\n\t1a f (/a)\n\nm 2 1.0: " + half + " e:\n\t1a f (/a)\n\n",
                            ("events: A B\nfn=f\n1 1 " + half + "\n").repeated(2),
                            ("events: A\nfn=f\n1 1\ncfn=g\ncalls=" + half + " 1\n1 0\n").repeated(2),
                            "a;x " + half + "\na;y -" + half + "\nb;x " + half + "\nb;y -" + half + "\n"})
            QVERIFY2(refusal(file).contains("64 bits"), file);
        QVERIFY_THROWS_EXCEPTION(Error, loadAll({"a " + half, "a " + half}));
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

    void whatIsEmptyOrCutIsDamageAmongOtherFilesToo() {
        QVERIFY(!loadAll({"a;b 1\n", "a;job 1; 2\n"})->notices.isDamaged());
        for (const QByteArray& file : QByteArrayList{"", "a;b 0\n", "a;b 1\na;", packed("gzip", "a;b 1\n").chopped(4)})
            QVERIFY2(loadAll({"a;b 1\n", file})->notices.isDamaged(), file);
    }

    void severalFilesMergeByCallPathAtTheFinestScale() {
        const SharedProfile profile = loadAll({"a;b 1\nc 2\n", "c 0.5\na;d 4\n", "a;b 8\na;x y\n"});
        QCOMPARE(outline(*sliceOf(profile)), "a 0 13\n b 9 9\n d 4 4\nc 2.5 2.5\n");
        QCOMPARE(profile->sections.size(), 3U);
        QVERIFY(noticesOf(*profile).contains("part2: line 2:"));
    }

    void thePartsOfAJobAddUpAndAreCancelledTogether() {
        Progress whole, first(whole, 0.5), second(whole, 0.5);
        first.report(0.5);
        first.report(1);
        second.report(0.25);
        QCOMPARE(whole.fraction(), 0.625);
        whole.cancel();
        QVERIFY_THROWS_EXCEPTION(Cancelled, second.report(0.5));
    }

    void onlyLikeFiguresAreMerged() {
        const QByteArray dump = capDump({"0 :a 1 3 3"});
        QCOMPARE(sliceOf(loadAll({dump, protobuf::samplePprof()}))->total(), 34'003'000);
        QVERIFY_THROWS_EXCEPTION(Error, loadAll({dump, "a 1\n"}));
    }

    void damageEndsInAProfileOrAnError_data() { addSamples(false); }
    void damageEndsInAProfileOrAnError() {
        QFETCH(QByteArray, file);
        std::mt19937 random(7);
        int loaded = 0;
        for (qsizetype round = 0; round < file.size() + 600; ++round) {
            QByteArray damaged = file.left(round);
            for (int change = 0; round >= file.size() && change <= round % 3; ++change) {
                const qsizetype at = random() % damaged.size();
                const QByteArray options[] = {"", QByteArray(1, static_cast<char>(random())), "99999999999999999", "-",
                                              file.mid(random() % file.size(), random() % 30)};
                damaged.replace(at, random() % 4, options[random() % std::size(options)]);
            }
            try {
                const SharedProfile profile = load(damaged);
                for (const Section& section : profile->sections)
                    QVERIFY2(profile->shape != Shape::Tree || isWellFormed(section.tree, *profile), damaged);
                QVERIFY2(isWellFormed(sliceOf(profile)->tree(), *profile), damaged);
                ++loaded;
            } catch (const Error& error) {
                QVERIFY(std::string_view(error.what()).size() > 10);
            }
        }
        QVERIFY(loaded > 100);
    }
};

QTEST_GUILESS_MAIN(LoadTest)
#include "load_test.moc"
