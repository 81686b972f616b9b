#include "model/query/heaviest_scopes.h"
#include "tests/support/profiles.h"
#include "tests/support/reports.h"
#include "tests/support/seeds.h"

#include <QTemporaryDir>
#include <QTest>

#include <set>

using namespace capview;
using namespace capview::test;

class MassifTest : public QObject {
    Q_OBJECT

private slots:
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

    void onlySnapshotsWithDetailsAreOfferedToCompare() {
        const SharedProfile profile = load(seedFile("heap.massif"));
        QCOMPARE(profile->sections.at(0).total(0), 200);
        std::set<std::size_t> offered;
        for (const Scope& scope : heaviestScopesOf(*profile, 0, 12))
            offered.insert(scope.sections.begin(), scope.sections.end());
        QVERIFY(offered == std::set<std::size_t>({1, 2}));
    }

    void peaksOutlastMergingAndExport() {
        const QTemporaryDir folder;
        const QString one = writeFile("one", seedFile("heap.massif")), saved = folder.filePath("saved.cap");
        QCOMPARE(reportOf(one, {writeFile("two", seedFile("heap.massif"))})["total"].toInteger(), 2000);
        QCOMPARE(runCapview({"export", "-o", saved, one}).status, 0);
        QVERIFY(!contentOf(saved).contains("secret"));
        QCOMPARE(loadFile({saved})->dumps.size(), 3U);
        QCOMPARE(findingsText(*sliceOf(loadFile({saved}))), findingsText(*sliceOf(loadFile({one}))));
    }
};

QTEST_GUILESS_MAIN(MassifTest)
#include "massif_test.moc"
