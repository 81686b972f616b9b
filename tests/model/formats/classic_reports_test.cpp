// KernProf, Kernrate and HP Caliper. The tools do not run here, so the reports are made up in their layouts.

#include "tests/support/graphs.h"
#include "tests/support/profiles.h"
#include "tests/support/seeds.h"

#include <QTest>

using namespace capview;
using namespace capview::test;

namespace {

const QByteArray kKernProf = seedFile("report.kernprof.txt");
const QByteArray kKernrate = seedFile("report.kernrate.txt");
const QByteArray kFprof = seedFile("fprof.caliper.txt");
const QByteArray kScgprof = seedFile("scgprof.caliper.txt");
const QByteArray kCstackPaths = seedFile("paths.caliper.txt");
const QByteArray kCstackGraph = seedFile("graph.caliper.txt");

} // namespace

class ClassicReportsTest : public QObject {
    Q_OBJECT

private slots:
    void kernelNamesakesStayApart() {
        QCOMPARE(listing(*sliceOf("9 Total hits\n9 k.sys --Total Hits--\n5 k.sys Init\n3 k.sys Run\n1 k.sys Init\n")),
                 "k.sys!Init #2 1 1\nk.sys!Init 5 5\nk.sys!Run 3 3\n");
        const QByteArray row = "POOL::operator new                      60       2000    83 %      750000\n";
        QVERIFY(listing(*sliceOf(QByteArray(kKernrate).replace(row, row + row))).contains("operator new #2 60 60"));
    }

    void aCutBetweenLinesIsDamageWhereTheReportShowsIt() {
        const auto isDamagedBefore = [](const QByteArray& file, const char* text) {
            return load(file.left(file.indexOf(text)))->notices.isDamaged();
        };
        for (const char* text : {"PROCESSOR 0", "PROCESSOR 1", "0x00000010", "Total context"})
            QVERIFY2(isDamagedBefore(kKernProf, text), text);
        QVERIFY(isDamagedBefore("< KERNRATE LOG >\n" + QByteArray(kKernrate), "DcacheMisses"));
        QVERIFY(isDamagedBefore(kFprof, "60.00 60.00 120") && isDamagedBefore(kFprof, "10.00 70.00"));
        for (const QByteArray& whole : QByteArrayList{kKernProf, "< KERNRATE LOG >\n" + QByteArray(kKernrate), kFprof})
            QVERIFY(!load(whole)->notices.isDamaged());
    }

    void kernProfWithEveryOption() {
        const SharedProfile profile = load(QByteArray(kKernProf).replace("\n", "\r\n"));
        const SharedSlice slice = sliceOf(profile);
        QCOMPARE(noticesOf(*profile), "");
        QCOMPARE(outline(*slice), "kernel.exe 0 900\n Idle 700 700\n (not listed) 150 150\n POOL::operator new 50 50\n"
                                  "User Mode 0 90\n (not listed) 90 90\n(not listed) 10 10\n");
        QCOMPARE(profile->sections[1].label, "Processor 1");
        QCOMPARE(profile->sections[1].total(0), 400);
        QCOMPARE(detailsOf(*slice, "Idle"), "Address: 0x80401000\nSize: 40 bytes\nBucket size: 16 bytes\n"
                                            "Density on processor 0: 750 hits per 100 bytes\n"
                                            "Density on processor 1: 1,000 hits per 100 bytes\n"
                                            "+0x0=200 +0x10=399 +0x20=101");
        QCOMPARE(factsText(profile->dumps.front().facts),
                 "kernel.exe: at 0x80400000\ndisk.sys: at 0xF7400000, without symbols\nDuration: 60 seconds\n"
                 "Fewest hits listed: 10\nSwitch to idle: 3\nTotal context switches: 1,234\n");
    }

    void kernProfWithFewerOptions() {
        for (const QByteArray row : {"7 3c90.sys Send", "7 70.00 3c90.sys Send", "7 12 3c90.sys Send",
                                     "7 3c90.sys Send 0x0F7400010 58 4", "7 3c90.sys Send\n0x00000004: 3 4"})
            QCOMPARE(listing(*sliceOf("10 Total hits\n\n10 3c90.sys --Total Hits--\n" + row)),
                     "3c90.sys!(not listed) 3 3\n3c90.sys!Send 7 7\n");
    }

    void kernProfRunsMayBeAppended() {
        const SharedSlice slice = sliceOf(QByteArray(kKernProf).repeated(2));
        QCOMPARE(slice->profile().dumps.size(), 2);
        QCOMPARE(slice->total(), 2000);
    }

    void kernrateZoomBreaksDownItsModule() {
        const SharedProfile profile = load(kKernrate);
        QCOMPARE(noticesOf(*profile), "");
        QCOMPARE(profile->sections[0].name, "User Mode Process SHOP.EXE (PID = 44)");
        QCOMPARE(outline(Slice(profile, sectionScope(*profile, 1), 0)),
                 "KERNEL 0 70\n POOL::operator new 60 60\n (not listed) 10 10\nDISK 0 20\n (not listed) 20 20\n"
                 "(not listed) 10 10\n");
        QCOMPARE(profile->metrics[1].name, "DcacheMisses");
        QCOMPARE(Slice(profile, wholeScope(*profile), 1).total(), 8);
    }

    void kernrateTablesByModuleAddNothing() {
        QCOMPARE(sliceOf("Time 30 hits, 100 events per hit --------\n Module Hits msec %Total Events/Sec\n"
                         "disk 30 1000 100 % 3000\n\nMODULE disk   --------\n Source Hits msec %Total Events/Sec\n"
                         "Time 30 1000 100 % 3000\n")
                     ->total(),
                 30);
    }

    void caliperThreadsAreNotAddedToTheirSummary() {
        const SharedProfile profile = load(kFprof);
        QCOMPARE(lastRunScope(*profile), wholeScope(*profile));
        const SharedSlice slice = sliceOf(profile);
        QCOMPARE(noticesOf(*profile), "");
        QCOMPARE(slice->total(), 250);
        QCOMPARE(slice->metric().name, "IP samples");
        QCOMPARE(listing(*slice),
                 "(not listed) 58 58\n*kernel gateway*!(not listed) 10 10\nlibc.so.1!{ STUB }->rand 2 2\n"
                 "shop!(not listed) 30 30\nshop!Cart::add(int, char *) 120 120\n"
                 "shop!very_long_na... #2 10 10\nshop!very_long_na... 20 20\n");
        QCOMPARE(profile->sections.size(), 4);
        QVERIFY(profile->sections[0].isSummary);
        QCOMPARE(profile->sections[1].name, "shop (pid 12) Thread 1@main");
        QCOMPARE(profile->sections[1].total(0), 150);
        QCOMPARE(profile->sections[2].total(0), 50);
        QCOMPARE(detailsOf(*slice, "Cart::add(int, char *)"),
                 "Address: 0x40a0\nSource: cart.C:7\ncart.C:9=120 cart.C:10=0");
        QCOMPARE(
            factsText(profile->dumps[0].facts),
            "Report: Flat Profile\nProcessor speed: 1600 MHz\nCPU_CYCLES: 5000\nProcess ID: 12 (started by Caliper)\n"
            "Load module *kernel gateway*: 0xe000 0xe100 [pseudo-load-module]\n");
    }

    void caliperExcerptGetsItsTotalFromThePercentages() {
        const SharedSlice slice = sliceOf("Function Summary 3\n-----\n% Total Sampled\nDTLB Cumulat DTLB\n-----\n"
                                          "25.00 25.00 5 a::f\n-----\n");
        QCOMPARE(listing(*slice), "(not listed) 15 15\na!f 5 5\n");
        QCOMPARE(slice->metric().name, "Sampled DTLB");
    }

    void caliperCallGraph() {
        const SharedSlice slice = sliceOf(kScgprof);
        QCOMPARE(noticesOf(slice->profile()), "");
        QCOMPARE(listing(*slice, 100), "shop!item 20 20\nshop!main 80 200 x1\nshop!parse_the_wh... 100 100 x40\n");
        QCOMPARE(arcListing(*slice, 100),
                 "shop!item > shop!parse_the_wh... 0 x10\nshop!main > shop!parse_the_wh... 120 x30\n"
                 "shop!parse_the_wh... > shop!item 0\n");
        QVERIFY(slice->areTotalsEstimated());
        QVERIFY(
            factsText(slice->profile().dumps[0].facts)
                .endsWith("Diagnostic: Note: one and two\nEstimated hot path, 50.0 %: main > parse_the_whole_order\n"));
    }

    void caliperCallStacks() {
        const SharedSlice paths = sliceOf(kCstackPaths);
        QCOMPARE(outline(*paths), "main 25.5 85.5\n wait 60 60\n(not listed) 14.5 14.5\n");
        QVERIFY(!paths->isTreeEstimated());
        QCOMPARE(paths->metric().unit, "percent");
        const SharedSlice graph = sliceOf(kCstackGraph);
        QCOMPARE(outline(*graph), "main 25 100\n sleep 0 75\n  (not listed) 75 75\n");
        QVERIFY(!graph->areTotalsEstimated() && !graph->hasCalls());
    }

    void spacingFromWebPagesMakesNoDifference() {
        for (const QByteArray& text : {kKernProf, kKernrate, kFprof, kScgprof})
            QCOMPARE(listing(*sliceOf(QByteArray(text).replace(" ", "\u00a0").replace("\n", "\n\n"))),
                     listing(*sliceOf(text)));
    }

    void damageGivesLineAndCause() {
        QCOMPARE(noticesOf(*load(QByteArray(kKernProf).replace("   50  8.33", "   5x  8.33"))),
                 "line 16: skipped, because it is not a row of a module or a function");
        QCOMPARE(noticesOf(*load(QByteArray(kKernrate).replace("  20    ", "  2?    "))),
                 "line 12: skipped, because it is not a row of Kernrate's table");
        const SharedProfile bare = load("Module Hits msec %Total Events/Sec\nDISK 20 2000 20 % 250000\n");
        QCOMPARE(noticesOf(*bare), "line 1: no line before this table gives its event and its total");
        QCOMPARE(listing(*sliceOf(bare)), "DISK!(not listed) 20 20\n");
        const SharedProfile flawed = load(QByteArray(kFprof).replace("70.00 20", "70.00 2x"));
        QCOMPARE(noticesOf(*flawed), "line 43: skipped, because it is not a row of its table");
        QCOMPARE(sliceOf(flawed)->total(), 250);
        QVERIFY(noticesOf(*load(QByteArray(kFprof).chopped(11))).contains("cut off"));
    }

    void survivesCutsAndMutations() {
        unsigned seed = 0;
        for (const QByteArray& text : {kKernProf, kKernrate, kFprof, kScgprof})
            QCOMPARE(faultUnderDamage(text, ++seed), "");
        QCOMPARE(faultUnderDamage(QByteArray("HP Caliper 5 Report Summary for Call Stack\n") + kCstackPaths, 5), "");
    }
};

QTEST_GUILESS_MAIN(ClassicReportsTest)
#include "classic_reports_test.moc"
