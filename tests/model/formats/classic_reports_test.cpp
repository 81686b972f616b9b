// KernProf, Kernrate and HP Caliper. The tools do not run here, so the reports are made up in their layouts.

#include "tests/support/graphs.h"
#include "tests/support/profiles.h"

#include <QTest>

using namespace capview;
using namespace capview::test;

namespace {

constexpr char kKernProf[] = R"(Symbols loaded: 80400000  kernel.exe
*** Could not load symbols: F7400000  disk.sys
delaying for 60 seconds... report on values with 10 hits
end of delay
Processor 0: 600 Total hits
Processor 1: 400 Total hits
1000 Total hits

PROCESSOR 0

      500 83.33           kernel.exe --Total Hits-- 
      100 16.67   250           kernel.exe Idle 0x080401000 40 4
0x00000000:    60    40
      300 50.00   750           kernel.exe Idle 0x080401000 40 4
0x00000000:   200     0   100     0     0
       50  8.33    25           kernel.exe POOL::operator new 0x080402000 200 3

       90 15.00            User Mode --Total Hits-- (NO SYMBOLS)

PROCESSOR 1

      400 100.00           kernel.exe --Total Hits-- 
      400 100.00  1000           kernel.exe Idle 0x080401000 40 4
0x00000010:   399     1
        0  0.00     0           kernel.exe Unused 0x080403000 8 4

Context Switch Information
    Switch to idle                 3

    Total context switches      1234
)";

constexpr char kKernrate[] = R"(Total Profile Time = 2000 msec
Results for User Mode Process SHOP.EXE (PID = 44)
Time   10 hits, 25000 events per hit --------
 Module                                Hits       msec  %Total  Events/Sec
SHOP                                    10       2000   100 %      125000

Results for Kernel Mode:
-----------------------------
Time   100 hits, 25000 events per hit --------
 Module                                Hits       msec  %Total  Events/Sec
KERNEL                                  70       2000    70 %      875000
DISK                                    20       2000    20 %      250000

DcacheMisses   8 hits, 1000 events per hit --------
 Module                                Hits       msec  %Total  Events/Sec
DISK                                     8       2000   100 %        4000

----- Zoomed module kernel.exe (Bucket size = 16 bytes, Rounding Down) --------
Time   72 hits, 25000 events per hit --------
 Module                                Hits       msec  %Total  Events/Sec
POOL::operator new                      60       2000    83 %      750000

----- Zoomed module kernel.exe (Bucket size = 16 bytes, Rounding Up) --------
Time   72 hits, 25000 events per hit --------
 Module                                Hits       msec  %Total  Events/Sec
POOL::operator new                      58       2000    80 %      725000
================================= END OF RUN ==================================
)";

constexpr char kFprof[] = R"(==========
HP Caliper 5.5.0 Report Summary for Flat Profile
==========
Processor Information
Processor	speed:	1600 MHz
Metrics Summed for Entire Run
----------
Event Name U..K TH Count
----------
CPU_CYCLES x___ 0 5000
----------
Process Summary
----------
% Total Cumulat
IP % of IP
Samples Total Samples Process
----------
80.00 80.00 200 shop (pid: 12)
20.00 100.00 50 cc (4 instances)
----------
[Minimum process entries: 5, percent cutoff: 2.00, cumulative percent cutoff: 100.00]
==========
Flat Profile Report for shop
==========
Process ID: 12 (started by Caliper)
Load Modules Included
----------
*kernel gateway* 0xe000 0xe100 [pseudo-load-module]
----------
Thread Summary
----------
75.00 75.00 150 1@main
25.00 100.00 50 2@worker
----------
Load Module Summary (All Threads)
----------
90.00 90.00 180 shop
5.00 95.00 10 *kernel gateway*
----------
Function Summary (All Threads)
----------
60.00 60.00 120 shop::Cart::add(int, char *) cart.C
10.00 70.00 20 shop::very_long_na...
5.00 75.00 10 shop::very_long_na...
1.00 76.00 2 { STUB }->libc.so.1::rand
----------
Function Details (All Threads)
----------
60.00 [shop::Cart::add(int, char *), 0x40a0, cart.C]
120 ~7 Function Totals
------
[/src/cart.C]
(100) ~9 *> if (a > b)
100 ~9,0x0290:0 M nop.m 0
:1 M nop.m 0
~10 > n++;
(20) ~9 *> if (a > b)
----------
Function Summary (Thread 1@main)
----------
60.00 60.00 120 shop::Cart::add(int, char *) cart.C
----------
)";

constexpr char kScgprof[] = R"(==========
HP Caliper A.4.3 Report Summary for Sampled Call Graph
==========
Sampled Call Graph Report for shop
==========
Branch Sampling Specification
Number of samples: 9000
IP Sampling Specification
Number of samples: 200
Function Summary
----------
% Total Cumulat Secs Msecs
IP % of IP in Call per
Samples Total Samples Func Count Call Function File
----------
50.00 50.00 100 0.03 40 0.75 shop::parse_the_wh... parse.c
40.00 90.00 80 0.02 shop::main
----------
Hot Call Paths
----------
0 50.0 shop::parse_the_whole_order [3]
shop::main [2]
----------
Call Graph
----------
[1] 100.0 0.00 *ROOT* [1]
100.00 1/1 100 shop::main [2]
----------
100.00 1/1 100 *ROOT* [1]
[2] 100.0 40.00 1 shop::main [2]
60.00 30/30 100 shop::parse_the_whole_order <cycle 1> [3]
----------
[5] 60.0 100.00 30+20 <cycle 1> [5]
83.33 40 shop::parse_the_whole_order <cycle 1> [3]
----------
100.00 30/30 100 shop::main [2]
[3] 50.0 100.00 40 shop::parse_the_whole_order <cycle 1> [3]
0.00 - shop::item <cycle 1> [4]
----------
[4] 10.0 100.00 - shop::item <cycle 1> [4]
0.00 10 shop::parse_the_whole_order <cycle 1> [3]
----------
Function Indexes
----------
2 main 4 item
----------
Diagnostic Messages
----------
+ Note: one
and two
----------
)";

constexpr char kCstackPaths[] = R"(Hot Call Paths (Thread 7@main)
----------
--% Total Hits In Only--
----------
0 60.0 0.0 60.0 libc.so.1::wait { mutex@lock } [2]
shop::main [1]
----------
1 25.5 25.5 0.0 shop::main [1]
----------
)";

constexpr char kCstackGraph[] = R"(Call Graph
----------
[1] 100.0 25.00 shop::main [1]
75.00 libc.so::sleep [2]
----------
)";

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
        for (const char* text : {kKernProf, kKernrate, kFprof, kScgprof})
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
        for (const char* text : {kKernProf, kKernrate, kFprof, kScgprof})
            QCOMPARE(faultUnderDamage(text, ++seed), "");
        QCOMPARE(faultUnderDamage(QByteArray("HP Caliper 5 Report Summary for Call Stack\n") + kCstackPaths, 5), "");
    }
};

QTEST_GUILESS_MAIN(ClassicReportsTest)
#include "classic_reports_test.moc"
