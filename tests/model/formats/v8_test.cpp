#include "tests/support/json_profiles.h"
#include "tests/support/profiles.h"

#include <QTest>

using namespace capview;
using namespace capview::test;

namespace {

const QByteArray kNodes =
    "'nodes':[{'id':1,'callFrame':{'functionName':'(root)'},'children':[20,5]},"
    "{'id':20,'callFrame':{'functionName':'run','url':'file:///x/a.js'},'hitCount':9,'children':[3]},"
    "{'id':3,'callFrame':{'functionName':'','url':'file:///x/a.js','lineNumber':6,'columnNumber':1},'hitCount':2},"
    "{'id':5,'callFrame':{'functionName':'(idle)'}}]";
const QByteArray kSamples = "'samples':[20,3,3,5,20],'timeDeltas':[500,1,2,4,8]";
const QString kSampledTree = "(idle) 8000 8000\nrun 1000 7000\n (anonymous):7:2 6000 6000\n";

} // namespace

class V8Test : public QObject {
    Q_OBJECT

private slots:
    void twoProfilesOfOneThreadCountEachMomentOnce() {
        const auto from = [](const QByteArray& start) {
            return json("{'ph':'I','name':'CpuProfile','args':{'data':{'cpuProfile':{'startTime':" + start + "," +
                        kNodes + "," + kSamples + "}}}}");
        };
        const SharedSlice together = sliceOf("[" + from("0") + "," + from("1") + "]");
        QCOMPARE(outline(*together), kSampledTree);
        QCOMPARE(noticesOf(together->profile()),
                 "samples that repeat another profile of their thread are left out (5)");
        QCOMPARE(sliceOf("[" + from("0") + "," + from("100") + "]")->total(), 2 * together->total());
    }

    void v8GivesTimesLinesAndTraits() {
        const SharedSlice slice = sliceOf(
            json("{'startTime':1000," + kNodes + "," + kSamples + "}")
                .replace(json("'hitCount':2"), json("'positionTicks':[{'line':8,'ticks':2},{'line':9,'ticks':1}]")));
        const Profile& profile = slice->profile();
        QCOMPARE(profile.sections[0].samples.time[1], 1'501'000);
        QCOMPARE(profile.sections[0].total(slice->metric().sampleCounts.value()), 5);
        QCOMPARE(lineCostsOf(profile), "/x/a.js:8 4000\n/x/a.js:9 2000\n");
        QVERIFY(profile.functions.has(rowOf(*slice, "(idle)").function, Trait::Idle));
        QVERIFY(profile.functions.has(rowOf(*slice, "run").function, Trait::Script));
    }

    void v8NamesakesStayApart_data() {
        QTest::addColumn<QByteArray>("other");
        QTest::newRow("line") << QByteArray("'url':'/x/a.js','lineNumber':2,'columnNumber':0");
        QTest::newRow("column") << QByteArray("'url':'/x/a.js','lineNumber':1,'columnNumber':9");
        QTest::newRow("folder") << QByteArray("'url':'/y/a.js','lineNumber':1,'columnNumber':0");
        QTest::newRow("evaluated") << QByteArray("'scriptId':'5','lineNumber':1,'columnNumber':0");
    }
    void v8NamesakesStayApart() {
        QFETCH(QByteArray, other);
        const QByteArray file = json(
            "{'nodes':[{'id':1,'hitCount':3,'callFrame':{'functionName':'f','url':'/x/a.js',"
            "'lineNumber':1,'columnNumber':0}},{'id':2,'hitCount':2,'callFrame':{'functionName':'f'," +
            other +
            "}},"
            "{'id':3,'hitCount':1,'callFrame':{'functionName':'f','scriptId':'4','lineNumber':1,'columnNumber':0}}]}");
        QCOMPARE(outline(*sliceOf(file)), "f 3 3\nf 2 2\nf 1 1\n");
    }

    void v8ScriptsWithoutNameOrPlaceStayApart() {
        const QByteArray file = json("{'nodes':[{'id':1,'hitCount':3,'callFrame':{'scriptId':'4','lineNumber':-1}},"
                                     "{'id':2,'hitCount':2,'callFrame':{'scriptId':'5','lineNumber':-1}}]}");
        QCOMPARE(outline(*sliceOf(file)), "(anonymous) 3 3\n(anonymous) 2 2\n");
    }

    void aDamagedLastNodeLeavesTheSamples() {
        const SharedSlice slice = sliceOf(json("{" + kNodes + "," + kSamples + "}").replace("\"(idle)\"", "idle"));
        QCOMPARE(outline(*slice), QString(kSampledTree).replace("(idle)", "???"));
    }

    void samplesInEveryForm_data() {
        QTest::addColumn<QByteArray>("file");
        QTest::newRow("cpuprofile") << "{" + kNodes + "," + kSamples + "}";
        QTest::newRow("nodes last") << "{" + kSamples + "," + kNodes + "}";
        QTest::newRow("a protocol reply") << "{'profile':{" + kNodes + "," + kSamples + "}}";
        QTest::newRow("a negative gap") << "{" + kNodes + ",'samples':[20,3,5,3,20],'timeDeltas':[500,1,6,-4,12]}";
        QTest::newRow("one event") << "[{'ph':'I','name':'CpuProfile','args':{'data':{'cpuProfile':{" + kNodes + "," +
                                          kSamples + "}}}}]";
        QTest::newRow("chunks") << QByteArray(
            "[{'ph':'P','name':'ProfileChunk','id':'0x1','tid':9,'ts':20,'args':{'data':{'timeDeltas':[4,8],'"
            "cpuProfile':{"
            "'nodes':[{'id':5,'parent':1,'callFrame':{'functionName':'(idle)'}}],'samples':[5,20]}}}},"
            "{'ph':'P','name':'Profile','id':'0x1','tid':1,'ts':0},"
            "{'ph':'P','name':'ProfileChunk','id':'0x1','tid':9,'ts':10,'args':{'data':{'timeDeltas':[500,1,2],'"
            "cpuProfile':{"
            "'nodes':[{'id':1,'callFrame':{'functionName':'(root)'}},{'id':20,'parent':1,'callFrame':{'functionName':'"
            "run'}},"
            "{'id':3,'parent':20,'callFrame':{'url':'a.js','lineNumber':6,'columnNumber':1}}],'samples':[20,3,3]}}}}]");
    }
    void samplesInEveryForm() {
        QFETCH(QByteArray, file);
        const SharedSlice slice = sliceOf(json(file));
        QCOMPARE(outline(*slice), kSampledTree);
        QCOMPARE(slice->metric().unit, "ns");
        QCOMPARE(slice->profile().sections.size(), 1U);
        QCOMPARE(noticesOf(slice->profile()), "");
    }

    void samplesWithoutTimesAreCounted() {
        QCOMPARE(outline(*sliceOf(json("{" + kNodes + "}"))), "run 9 11\n (anonymous):7:2 2 2\n");
        QCOMPARE(
            outline(*sliceOf(json("{'head':{'functionName':'(root)','id':1,'children':[{'children':[{'functionName':"
                                  "'g','id':3,'hitCount':50}],'functionName':'f','id':2}]},'samples':[3,3,2]}"))),
            "f 1 3\n g 2 2\n");
    }

    void missingAndCircularNodesKeepTheirSamples() {
        const SharedSlice slice =
            sliceOf(json("{'nodes':[{'id':1,'parent':2,'callFrame':{'functionName':'f'}},"
                         "{'id':2,'parent':1,'callFrame':{'functionName':'g'}}],'samples':[1,404]}"));
        QCOMPARE(outline(*slice), "??? 1 2\n g 0 1\n  f 1 1\n");
        QVERIFY(noticesOf(slice->profile()).endsWith("??? (2)"));
    }

    void aDeepNestedProfileNeedsNoRecursion() {
        constexpr std::uint32_t kDepth = 100'000;
        const SharedSlice slice =
            sliceOf(json("{'head':" + QByteArray("{'functionName':'f','hitCount':1,'children':[").repeated(kDepth) +
                         QByteArray("]}").repeated(kDepth) + "}"));
        QCOMPARE(slice->tree().depth.back(), kDepth);
        QCOMPARE(rowOf(*slice, "f").total, kDepth);
    }
};

QTEST_GUILESS_MAIN(V8Test)
#include "v8_test.moc"
