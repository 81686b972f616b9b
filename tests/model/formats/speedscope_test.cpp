#include "tests/support/json_profiles.h"
#include "tests/support/profiles.h"

#include <QTest>

using namespace capview;
using namespace capview::test;

namespace {

QByteArray speedscope(const QByteArray& profiles) {
    return json("{'profiles':[" + profiles +
                "],'shared':{'frames':[{'name':'a','file':null},{'name':'b'},{'name':'c'},"
                "{'name':'b','line':9}]},'exporter':'mill 1.0'}");
}

QByteArray evented(const QByteArray& list) {
    QByteArrayList objects;
    for (const QByteArray& event : list.split(' '))
        objects += "{'type':'" + event.left(1) + "','frame':" + event.mid(1, 1) + ",'at':" + event.mid(3) + "}";
    return "{'events':[" + objects.join(",\n") + "],'type':'evented','unit':'none'}";
}

} // namespace

class SpeedscopeTest : public QObject {
    Q_OBJECT

private slots:
    void speedscopeLinesAreSitesOrTellNamesakesApart() {
        const QByteArray file =
            json("{'exporter':'py-spy@0.4','shared':{'frames':[{'name':'f','file':'a.py','line':3},"
                 "{'name':'f','file':'a.py','line':7}]},'profiles':[{'unit':'nanoseconds','startValue':10,"
                 "'samples':[[0],[1],[0]],'weights':[1,2,4]}]}");
        const SharedProfile profile = load(file);
        QCOMPARE(outline(*sliceOf(profile)), "f 7 7\n");
        QCOMPARE(lineCostsOf(*profile), "a.py:3 5\na.py:7 2\n");
        QCOMPARE(profile->sections[0].samples.time[2], 13);
        QCOMPARE(outline(*sliceOf(QByteArray(file).replace("py-spy", "mill"))), "f 5 5\nf 2 2\n");
    }

    void speedscopeAddsTimesAndKeepsOtherUnitsApart() {
        const SharedProfile profile = load(speedscope(
            "{'samples':[[0,1],[0,3],[]],'weights':[0.5,1,0.25],'name':'one','unit':'milliseconds'},"
            "{'unit':'seconds','weights':[2],'samples':[[0]]},{'unit':'bytes','weights':[64],'samples':[[2]]}"));
        QCOMPARE(outline(*sliceOf(profile)),
                 "a 2000000000 2001500000\n b 1500000 1500000\n(no stack) 250000 250000\nc 0 0\n");
        QCOMPARE(profile->metrics.at(1).unit, "bytes");
        QCOMPARE(profile->sections.at(2).total(1), 64);
        QCOMPARE(profile->sections[0].name, "one");
        QCOMPARE(noticesOf(*profile), "");
    }

    /// Cores share such arrays, each from a guess at where an item starts.
    void longArraysOfNumbersKeepEveryItem() {
        constexpr int kTimes = 150'000;
        const QByteArray part = "{'samples':[" + QByteArray("[0,1],[2],\n[0, 1, 2],").repeated(kTimes) +
                                "],'weights':[" + QByteArray("1000,20, 3.0e0,").repeated(kTimes) + "]}";
        const SharedSlice slice = sliceOf(speedscope(part + "," + part));
        QCOMPARE(noticesOf(slice->profile()), "");
        QCOMPARE(slice->total(), 2 * kTimes * 1023LL);
        QCOMPARE(rowOf(*slice, "c").self, 2 * kTimes * 23LL);
    }

    void speedscopeEventsGiveCalls() {
        const SharedSlice slice = sliceOf(speedscope(evented("O0@0 O1@1 C1@2.5 O1@3 C1@7 C0@9")));
        QCOMPARE(outline(*slice), "a 3.5 9 x1\n b 5.5 5.5 x2\n");
        QCOMPARE(noticesOf(slice->profile()), "");
    }

    void speedscopeEventsOfASamplerAreNoCalls() {
        for (const char* exporter :
             {"Microsoft.Diagnostics.Tracing.TraceEvent@3.1.21.0", "dotnet-trace@8.0", "pyinstrument"}) {
            const SharedSlice slice =
                sliceOf(speedscope(evented("O0@0 O1@1 C1@2.5 O1@3 C1@7 C0@9")).replace("mill 1.0", exporter));
            QCOMPARE(outline(*slice), "a 3.5 9\n b 5.5 5.5\n");
        }
    }

    void speedscopeFrameClosedOutOfTurnIsRepaired() {
        const SharedSlice slice = sliceOf(speedscope(evented("O0@0 O1@1 O2@2 C1@5 C2@6 C0@9")));
        QCOMPARE(outline(*slice), "a 5 9 x1\n b 1 4 x1\n  c 3 3 x1\n");
        QVERIFY(noticesOf(slice->profile()).contains("closed out of turn"));
    }

    void speedscopeDamagedFrameDoesNotRenameTheOthers() {
        const SharedSlice slice = sliceOf(speedscope(evented("O0@0 O1@1 O2@2 C2@3 C1@5 C0@9")).replace("\"b\"}", "b}"));
        QCOMPARE(outline(*slice), "a 5 9 x1\n ??? 3 4 x1\n  c 1 1 x1\n");
    }
};

QTEST_GUILESS_MAIN(SpeedscopeTest)
#include "speedscope_test.moc"
