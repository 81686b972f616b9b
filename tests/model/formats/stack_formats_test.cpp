// Folded stacks, perf script text and pprof.

#include "tests/support/profiles.h"
#include "tests/support/protobuf.h"

#include <QTest>

using namespace capview;
using namespace capview::test;

namespace {

QString outlineOf(const SharedProfile& profile, std::size_t metric) {
    return outline(Slice(profile, wholeScope(*profile), metric));
}

QString text(std::string_view view) {
    return QString::fromStdString(std::string(view));
}

const QByteArray kFrames = "\t    4005d0 leaf+0x1f (/opt/mill)\n\t    400400 main+0x8 (/opt/mill)\n";

} // namespace

class StackFormatsTest : public QObject {
    Q_OBJECT

private slots:
    void austinsModeGivesTheUnit() {
        const auto check = [](const QByteArray& mode, const char* unit, Cost total) {
            const SharedSlice slice =
                sliceOf("# austin: 3.3.0\n# interval: 100\n# mode: " + mode + "\n\nP1;T1;a 120\n");
            QCOMPARE(slice->profile().metrics[0].unit, unit);
            QCOMPARE(slice->total(), total);
        };
        check("wall", "ns", 120'000);
        check("cpu", "ns", 120'000);
        check("memory", "bytes", 120);
        check("other", "samples", 120);
    }

    void pythonFramesAreSourceLines() {
        for (const QByteArray frame : {"turn (C:/my mill/a.py:12)", "C:/my mill/a.py:turn:12"}) {
            const SharedProfile profile = load("P1;" + frame + " 3\n");
            const SitePaths& paths = profile->sections[0].sitePaths;
            QCOMPARE(paths.self.at(0), (std::vector<Cost>{0, 3}));
            const Site site = profile->sites[paths.site[1]];
            QCOMPARE(std::pair(profile->sites.path(site.file), site.line),
                     std::pair(std::string_view("C:/my mill/a.py"), 12U));
        }
    }

    void folded_data() {
        QTest::addColumn<QByteArray>("file");
        QTest::addColumn<QString>("tree");
        const auto row = [](const char* name, const char* file, const char* tree) {
            QTest::newRow(name) << QByteArray(file) << QString(tree);
        };
        row("repeats, unsorted", "a;b 1\nc 2\na;b 3\na 0\n", "a 0 4\n b 4 4\nc 2 2\n");
        row("a name that starts as the last did", "a;b 1\na;bc 2\nab 4\n", "ab 4 4\na 0 3\n bc 2 2\n b 1 1\n");
        row("fractions", "a 2\na;b 0.25\na;b 1e-3\n", "a 2 2.251\n b 0.251 0.251\n");
        row("commas and blanks", "f(int, char *);g 2 <x> 5\nh 1\n", "f(int, char *) 0 5\n g 2 <x> 5 5\nh 1 1\n");
        row("markup", "<b>&\"x\"';[k] 5\n", "<b>&\"x\"' 0 5\n [k] 5 5\n");
        row("comments", "# mode: wall\n\na;b\t7 \n", "a 0 7\n b 7 7\n");
        row("no stack", "a;b 2\na;c 1\n 4\n", "(no stack) 4 4\na 0 3\n b 2 2\n c 1 1\n");
        row("no calls, and no name", "a 2\n??? 1\n", "a 2 2\n??? 1 1\n");
        row("past 32 bits", "a 9007199254740993\n", "a 9007199254740993 9007199254740993\n");
        row("from a spreadsheet", "\"a;f(\"\"x\"\", y) 3\",,\na 1;;\n", "a 1 4\n f(\"x\", y) 3 3\n");
    }
    void folded() {
        QFETCH(QByteArray, file);
        const SharedSlice slice = sliceOf(file);
        QTEST(outline(*slice), "tree");
        QCOMPARE(noticesOf(slice->profile()), "");
        QVERIFY(!slice->hasCalls());
    }

    void foldedFlawIsNamedAndTheRestLoads() {
        const SharedSlice slice = sliceOf("a;b 1\na;c many\na;d 2\n");
        QCOMPARE(slice->total(), 3);
        QVERIFY(noticesOf(slice->profile()).startsWith("line 2: skipped, because it does not end in a count"));
    }

    void foldedWithoutCallersSurvivesADamagedLine() {
        const SharedProfile profile = load(QByteArray("spin 2\n").repeated(9) + "broken\n");
        QCOMPARE(sliceOf(profile)->total(), 18);
        QVERIFY(noticesOf(*profile).startsWith("line 10:"));
    }

    void foldedWithTwoCountsHasTwoMetricsEvenWithADamagedLine() {
        const SharedProfile profile = load(QByteArray("a;b 1 20\n").repeated(5) + "a;b 7\n");
        QCOMPARE(outlineOf(profile, 0), "a 0 5\n b 5 5\n");
        QCOMPARE(outline(*sliceOf(profile)), "a 0 100\n b 100 100\n");
        QVERIFY(noticesOf(*profile).startsWith("line 6:"));
    }

    void foldedNumberIsACountOrPartOfAName_data() {
        QTest::addColumn<QByteArray>("file");
        QTest::addColumn<QString>("tree");
        QTest::addColumn<QString>("readAs");
        const auto row = [](const char* name, const char* file, const char* tree, const char* readAs = "") {
            QTest::newRow(name) << QByteArray(file) << QString(tree) << QString(readAs);
        };
        row("a caller with its number", "step 1 5\nstep 1;step 2 3\n", "step 1 5 8\n step 2 3 3\n");
        row("a caller without it", "step 1 5\nstep;rest 2 3\n", "step 5 8\n rest 3 3\n");
        row("names that are closed", "a;job 1; 5\n", "a 0 5\n job 1 5 5\n");
        row("counts after a closed name", "a;job; 1 5\n", "a 0 5\n job 5 5\n");
        row("one line without", "job 1 5\njob 2 4\njob 3 3\njob 4 2\nidle 1\n",
            "job 1 5 5\njob 2 4 4\njob 3 3 3\njob 4 2 2\nidle 1 1\n");
        row("one stack twice", "a;job 1 5\na;job 2 3\n", "a 0 8\n job 1 5 5\n job 2 3 3\n", "part of the name");
        row("no sign at all", "a;job 1 5\na;rest 2 3\n", "a 0 8\n job 5 5\n rest 3 3\n", "a count");
    }
    void foldedNumberIsACountOrPartOfAName() {
        QFETCH(QByteArray, file);
        QFETCH(QString, readAs);
        const SharedSlice slice = sliceOf(file);
        QTEST(outline(*slice), "tree");
        const QString doubt = "line 1: the 1 after job may be a count or the end of that name, and is read as " +
                              readAs + ". To settle it, put a ; after the last name of each line";
        QCOMPARE(noticesOf(slice->profile()), readAs.isEmpty() ? "" : doubt);
    }

    void foldedFractionLateInALongFileRescalesWhatCameBefore() {
        QCOMPARE(outline(*sliceOf(QByteArray("a;b 1\n").repeated(200'000) + "a 0.5\n")),
                 "a 0.5 200000.5\n b 200000 200000\n");
    }

    void perfHeaders_data() {
        QTest::addColumn<QByteArray>("header");
        QTest::addColumn<QString>("read");
        const auto row = [](const char* header, const char* read) {
            QTest::newRow(header) << QByteArray(header) << QString(read);
        };
        row("mill 12 [003] 5.000001:     700 cycles:u: ", "mill 12|cycles:u|cycles:u|700");
        row("mill 11/12 5.000001: 700 cpu-clock:pppH:", "mill 12|cpu-clock:pppH|ns|700");
        row("dd 12 5.000001: cycles:", "dd 12|cycles|samples|1");
        row("Web Pool 3 12 [000] 5.1: 9 cycles:", "Web Pool 3 12|cycles|cycles|9");
        row("Web Pool 3 12 cycles:", "Web Pool 3 12|cycles|samples|1");
        row("mill    12        700 cycles:", "mill 12|cycles|cycles|700");
        row("mill\t12 [007] 5.5:\t\t700 task-clock:u:", "mill 12|task-clock:u|ns|700");
        row("ssh 4 x: me 12 5.5: 7 cycles:", "ssh 4 x: me 12|cycles|cycles|7");
        row("   :-1    -1 [001] 5.5: sched:sched_switch: prev=a 1 ==> b: 2", ":-1 -1|sched:sched_switch|samples|1");
        row("mill 12 5.5: ", "mill 12|samples|samples|1");
        row("mill 12 5.5:   700 ", "mill 12|events|events|700");
        row("mill 11/12 ", "mill 12|samples|samples|1");
    }
    void perfHeaders() {
        QFETCH(QByteArray, header);
        const SharedSlice slice = sliceOf(header + "\n" + kFrames);
        QCOMPARE(slice->profile().format, "perf-script");
        QTEST(text(slice->profile().sections.at(0).name + "|" + slice->metric().name + "|" + slice->metric().unit +
                   "|" + std::to_string(rowOf(*slice, "leaf").self)),
              "read");
        QCOMPARE(noticesOf(slice->profile()), "");
    }

    void perfWithFewFields_data() {
        QTest::addColumn<QByteArray>("header");
        QTest::addColumn<QString>("read");
        const auto row = [](const char* fields, const char* header, const char* read) {
            QTest::newRow(fields) << QByteArray(header) << QString(read);
        };
        row("none", "", "sample|samples|2");
        row("comm", "dd ", "dd|samples|2");
        row("comm with a number", "pool 3 ", "pool 3|samples|2");
        row("tid", "   12 ", "12|samples|2");
        row("period", "       700 ", "sample|events|1400");
        row("event", "cycles:u: ", "sample|cycles:u|2");
        row("time", "    5.500000: ", "sample|samples|2");
        row("comm,tid", "dd    12 ", "dd 12|samples|2");
        row("comm,period", "dd        700 ", "dd|events|1400");
        row("tid,period", "   12        700 ", "12|events|1400");
        row("comm,period,event", "dd        700 cycles: ", "dd|cycles|1400");
        row("comm with a number,period,event", "pool 3        700 cycles: ", "pool 3|cycles|1400");
        row("comm,tid,event", "dd    12 cycles: ", "dd 12|cycles|2");
        row("pid,tid", "    2/2     ", "2|samples|2");
        row("wide pid,tid", "   9823/9824    ", "9824|samples|2");
        row("comm,pid,tid", "dd    12/345   ", "dd 345|samples|2");
    }
    void perfWithFewFields() {
        QFETCH(QByteArray, header);
        const QByteArray leaf = "          400570 add\n", caller = "          400400 main\n";
        for (const QByteArray& stack : QByteArrayList{"\n\t" + leaf + "\t" + caller + "\n", " " + leaf}) {
            const SharedSlice slice = sliceOf((header + stack).repeated(2));
            QTEST(text(slice->profile().sections.at(0).name + "|" + slice->metric().name + "|" +
                       std::to_string(rowOf(*slice, "add").self)),
                  "read");
            QCOMPARE(slice->tree().size(), stack.contains("main") ? 3U : 2U);
            QCOMPARE(noticesOf(slice->profile()), "");
        }
    }

    void aTableAsWideAsAnAddressIsNoPerfText() {
        QVERIFY(refusal("             5000 main\n              300 parse\n").contains("not a profile"));
    }

    void perfFrames_data() {
        QTest::addColumn<QByteArray>("frame");
        QTest::addColumn<QString>("read");
        const auto row = [](const char* frame, const char* read) {
            QTest::newRow(QByteArray(frame).simplified()) << QByteArray(frame) << QString(read);
        };
        row("\t1a foo<(some_enum)0>::bar(int)+0x1f (/lib/a.so)", "a.so|foo<(some_enum)0>::bar(int)");
        row("\t1a f<1+0x2>::g (/lib/a.so)", "a.so|f<1+0x2>::g");
        row("\t1a call<void (int)> (int) (/my apps/the game (deleted))", "the game (deleted)|call<void (int)> (int)");
        row("\t1a Lx/Y;.z:(I)V (/tmp/perf-1.map)", "perf-1.map|Lx/Y;.z:(I)V");
        row("ffffffff8103d0ca irq ([kernel.kallsyms])", "[kernel.kallsyms]|irq");
        row("      400570 Script: a b.js:1 (/tmp/perf-1.map)", "perf-1.map|Script: a b.js:1");
        row("\t1a [unknown] (/lib/a.so+0x1a)", "a.so|[unknown]");
        row("\t0 [unknown] ([unknown])", "|[unknown]");
        row("\t1a f (/lib/a.so)\n|12     return 1;\nPERF_RECORD_FINISHED_ROUND", "a.so|f");
        row("\t1a _Z1fi", "|f(int)");
        row("\t400400 helper+0x8 (inlined)", "mill|helper");
        row("\t1a f (/lib/a.so)\n  f.c:12", "a.so|f");
    }
    void perfFrames() {
        QFETCH(QByteArray, frame);
        const SharedSlice slice = sliceOf("mill 12 5.5: 1 cycles:\n" + frame + "\n\t400400 main (/opt/mill)\n");
        QCOMPARE(slice->tree().size(), 3U);
        QTEST(text(slice->names().module(slice->tree().function[2])) + "|" + text(slice->nameOf(2)), "read");
        QCOMPARE(noticesOf(slice->profile()), "");
    }

    void perfWeighsByPeriodAndKeepsEventsAndThreadsApart() {
        const SharedProfile profile =
            load("# cmdline : perf record mill\n#\n"
                 "perf-exec 12 1.0: 100 cycles:\n" +
                 kFrames + "\nmill 12 1.1: 7 faults:\n" + kFrames +
                 "\nmill 12 1.2: PERF_RECORD_EXIT(12:12):(1:1)\nmill 13 1.3: 5 cycles:\n\nmill 13 1.4: 20 cycles:\n" +
                 kFrames.chopped(1));
        QCOMPARE(outline(*sliceOf(profile)), "main 0 120\n leaf 120 120\n(no stack) 5 5\n");
        QCOMPARE(outlineOf(profile, 2), "main 0 7\n leaf 7 7\n(no stack) 0 0\n");
        QCOMPARE(profile->sections.size(), 2U);
        QCOMPARE(profile->sections[0].name, "mill 12");
        QCOMPARE(profile->sections[1].total(0), 25);
        QCOMPARE(profile->dumps[0].process.command, "perf record mill");
        QCOMPARE(noticesOf(*profile), "");
    }

    void perfCountsAllKindsOfCoreAndOpensOnAClockOrTheBusiestEvent() {
        const auto sample = [](const QByteArray& event) { return "mill 12 1.0: 10 " + event + ":\n" + kFrames + "\n"; };
        const QByteArray cycles = sample("faults") + sample("cpu_atom/cycles/u") + sample("cpu_core/cycles:u/");
        QCOMPARE(sliceOf(cycles)->metric().name, "cycles:u");
        QCOMPARE(sliceOf(cycles)->total(), 20);
        QCOMPARE(sliceOf(cycles + sample("task-clock:u"))->metric().name, "task-clock:u");
        QCOMPARE(sliceOf(sample("sched:sched_switch"))->metric().method, Metric::Method::Counted);
    }

    void perfKeepsTimesProcessorsPlacesAndModulesOfOneName() {
        const SharedProfile profile = load("mill 12 [003] 2.000001: 10 cycles:\n\t4005d0 init (/a/x.so)\n  a.c:7\n\n"
                                           "mill 12 [001] 1.5: 5 cycles:\n\t4005d0 init (/b/x.so)\n\n");
        QCOMPARE(sliceOf(profile)->functions().size(), 2U);
        const Section& section = profile->sections.front();
        QCOMPARE(section.total(*profile->metrics[0].sampleCounts), 2);
        QCOMPARE(section.samples.time[1], 2'000'001'000);
        QVERIFY(profile->labels[section.samples.labels[1]] == Labels({{"cpu", "3"}}));
        const Site& site = profile->sites[section.sitePaths.site[section.samples.stack[1].sitePath()]];
        QVERIFY(site.address == 0x4005d0 && site.line == 7 && profile->sites.path(site.file) == "a.c");
        QCOMPARE(profile->functions.module(site.function), "a/x.so");
    }

    void perfTellsOfCutStacksAndLostSamples() {
        const QByteArray header = "mill 12 1.0: 10 cycles:\n", frame = "\t4005d0 down (/bin/mill)\n";
        const SharedSlice slice = sliceOf(header + frame + "\tffffffffffffffff [unknown] ([unknown])\n\n" + header +
                                          frame.repeated(127) + "\nmill 12 1.1: PERF_RECORD_LOST lost 6\n");
        QCOMPARE(rowOf(*slice, "(cut off)").total, 20);
        QVERIFY(noticesOf(slice->profile()).contains("lost 6 samples (75.0 %)"));
        QVERIFY(noticesOf(slice->profile()).contains("100 % of the samples are under (cut off)"));
    }

    void perfLeavesOutAddressesThatNeverRepeat() {
        QByteArray text;
        for (int sample = 0; sample < 8000; ++sample) {
            text += "mill 12 1.0: 10 cycles:\n";
            for (int depth = 0; depth < 4; ++depth)
                text += "\t" + QByteArray::number(0x400000 + sample * 4 + depth, 16) + " down (/bin/mill)\n";
            text += "\n";
        }
        const SharedSlice slice = sliceOf(text);
        const Section& section = slice->profile().sections.front();
        QVERIFY(noticesOf(slice->profile()).contains("addresses and lines are left out") &&
                section.sitePaths.size() == 0);
        QCOMPARE(section.tree.costs[0].self[section.samples.stack[0].node(section.sitePaths)], 80'000);
    }

    void proseIsNoPerfScript() {
        QVERIFY(refusal("See chapter 41\n\tadd an item (the first)\nand line 7\n\t10 is the default\n")
                    .contains("not a profile"));
    }

    void perfFramesWithoutSymbolsCountOncePerSample() {
        const QByteArray frame = "\t1a [unknown] ([unknown])\n";
        QCOMPARE(rowOf(*sliceOf("mill 12 1.0: 10 cycles:\n" + frame + frame + frame), "[unknown]").total, 10);
    }

    void perfWithoutCallChainsHasItsFrameInTheHeader() {
        QCOMPARE(outline(*sliceOf(
                     "      dd 12 1.0:  3 block:rq: 8,0 R 4096 () 512 + 8 [dd] ffffffff8beead90 submit ([kernel])\n"
                     "      dd 12 1.1:  2 block:rq:            4005d0 add (/bin/dd)\n"
                     "      dd 12 1.2:  1 block:rq: 8,0 R 4096 () 512 + 8 [dd]\n")),
                 "submit 3 3\nadd 2 2\n(no stack) 1 1\n");
    }

    void perfFlawsAreNamedAndGiveNoSampleTheWrongStack() {
        const QByteArray sample = "mill 12 1.0: 10 cycles:\n" + kFrames + "\n";
        const SharedSlice slice = sliceOf(sample + "mi?? garbage\n" + kFrames + "\n" + sample + "mill 12 1.0: 1");
        QCOMPARE(outline(*slice), "main 0 20\n leaf 20 20\n");
        QCOMPARE(noticesOf(slice->profile()), "line 5: skipped, because it is neither a sample's header nor a frame\n"
                                              "line 13: skipped, because the sample names no event");
        QVERIFY(noticesOf(*load(sample + sample.chopped(16))).contains("line 7: the file is cut off"));
    }

    void pprofHasSparseIdsInliningAndSignedValuesPackedOrNot() {
        const SharedProfile profile = load(protobuf::samplePprof());
        const SharedSlice slice = sliceOf(profile);
        QCOMPARE(slice->metric().name + " " + slice->metric().unit, "wall ns");
        QCOMPARE(outline(*slice), "main 0 33000000\n mid 0 30000000\n  leaf 30000000 30000000\n"
                                  " 0xbeef 3000000 3000000\n(no stack) 1000000 1000000\n");
        QCOMPARE(outlineOf(profile, 0), "(no stack) 8 8\nmain 0 7\n 0xbeef 5 5\n mid 0 2\n  leaf 2 2\n");
        QCOMPARE(slice->names().module(rowOf(*slice, "leaf").function), "mill");
        QVERIFY(profile->dumps[0].facts == Facts({{"Duration", "2.50 s"}}));
        QCOMPARE(noticesOf(*profile), "");
    }

    void pprofDefaultTypeIsAStringIndex() {
        QCOMPARE(sliceOf(protobuf::samplePprof() + protobuf::number(14, 1))->metric().name, "objects");
    }

    void pprofFlawsAreCountedAndTheRestLoads() {
        using namespace protobuf;
        const SharedSlice slice = sliceOf(samplePprof() + bytes(2, number(2, 1)) +
                                          bytes(2, number(1, 404) + number(2, 1) + number(2, 6)) + "\x12\x7f");
        QCOMPARE(slice->total(), 40'000'000);
        QCOMPARE(rowOf(*slice, "???").self, 6'000'000);
        const QString notices = noticesOf(slice->profile());
        QVERIFY(notices.contains("cut off") && notices.contains("damaged records are left out (1)"));
    }
};

QTEST_GUILESS_MAIN(StackFormatsTest)
#include "stack_formats_test.moc"
