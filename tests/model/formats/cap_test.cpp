#include "tests/support/profiles.h"

#include <QRegularExpression>
#include <QTest>

#include <random>

using namespace capview;
using namespace capview::test;

namespace {

const QByteArray kTitle = "Call Profile of MILL.EXE  -  02/03/1994  04:05:06\n\n"
                          "All times are in microseconds.\n"
                          "Profiler routine's calibration times:  Top Level Calls = 6 us\n"
                          "                                       Nested Calls    = 21 us\n\n"
                          "(Note:  First time is not included in Min/Max times computation)\n\n";
const QByteArray kThread = "T h r e a d  #1:   (pid|tid=0x5c|0x5b   Client:pid|tid=0x0|0x0)\r\n"
                           "                  --- Rtn + Callees ---    --- Rtn - Callees ---\r\n"
                           "Depth\t    Routine  \tCalls\t Tot Time \t  Time/Call \t  Tot Time \t  Time/Call \t First "
                           "Time \t  Min Time \t  Max Time\r\n\n";
const QByteArray kRows =
    "  0\t   MILL.EXE: _main      \t    1\t 9000.5 \t 9000.5 \t 1000.5 \t 1000.5 \t 9000.5 \t n/a \t n/a\r\n"
    "  1\t  WHEEL.DLL: _Turn@4    \t    4\t 6000 \t 1500 \t 4000 \t 1000 \t 3000 \t 900 \t 1100 \r\n"
    "  2\t  STONE.DLL: ?Grind@CStone@@QAEHH@Z\t 8\t 2000 \t 250 \t 2000 \t 250 \t 110 \t 200 \t 400 \r\n"
    "  1\t   MILL.EXE: _Z4siftii  \t    2\t 2000 \t 1000 \t 2000 \t 1000 \t 1250 \t 750 \t 750 \r\n";
const QByteArray kEnd = "\n\n==========\n<<<< END OF LISTINGS >>>>\n";
const QByteArray kDump = kTitle + kThread + kRows + kEnd;
const QString kOutline = "_main 1000500 9000500 x1\n"
                         " _Turn@4 4000000 6000000 x4\n"
                         "  CStone::Grind(int) 2000000 2000000 x8\n"
                         " sift(int, int) 2000000 2000000 x2\n";

QByteArray replaced(const QByteArray& text, const QString& pattern, const QString& with) {
    return QString(text).replace(QRegularExpression(pattern, QRegularExpression::MultilineOption), with).toUtf8();
}

QByteArray dumpOf(const QByteArray& rows) {
    return kTitle + kThread + rows + kEnd;
}

std::string_view moduleOf(const Slice& slice, std::string_view name) {
    return slice.names().module(rowOf(slice, name).function);
}

} // namespace

class CapTest : public QObject {
    Q_OBJECT

private slots:
    void readsCountsThatWouldBeTooLargeAsTimes() {
        const QByteArray dump = capDump({"0 m:a 1 9300000000000000 9300000000000000"}, "Unit: cycles\nDecimals: 0\n");
        QCOMPARE(sliceOf(dump)->total(), 9'300'000'000'000'000);
    }

    void everySpellingGivesTheSameTree_data() {
        const QByteArray cells = replaced(kDump, " *\t *", "\t").replace("\r", "");
        QTest::addColumn<QByteArray>("dump");
        QTest::newRow("1993") << kDump;
        QTest::newRow("blanks alone") << replaced(kDump, "\t", " ");
        QTest::newRow("later name column") << replaced(kDump, "(EXE|DLL): ", "\\1:");
        QTest::newRow("section heading") << replaced(kDump, "T h r e a d", "S e c t i o n");
        QTest::newRow("unknown free lines") << replaced(kDump, "^\\(Note", "12 monkeys\nBuilt on a Friday\n(Note");
        QTest::newRow("chronological listing")
            << kTitle + kThread + kRows + "\n\nCHRONOLOGICAL FUNCTION LISTINGS\n\n" +
                   kThread.left(kThread.indexOf('\n')) +
                   "\nDepth\tRoutine\tRepetitions\tTime\n\n  0\tMILL.EXE: _main\t1\t9000\n" + kEnd;
        QTest::newRow("empty rows") << replaced(kDump, "\r\n", "\n\n");
        QTest::newRow("commas") << replaced(replaced(cells, "\t", ","), "$", ",,");
        QTest::newRow("decimal commas") << replaced(replaced(cells, "\t", ";"), "(\\d)\\.5", "\\1,5");
        QTest::newRow("quoted cells") << replaced(replaced(cells, "([^\t\n]+)", "\"\\1\""), "\t", ",");
        QTest::newRow("thousands") << replaced(cells, "\t(\\d)(\\d{3})", "\t\\1,\\2");
        QTest::newRow("no-break spaces") << replaced(kDump, " ", "\u00a0");
        QTest::newRow("no-break spaces alone") << replaced(cells, "[ \t]", "\u00a0");
        QTest::newRow("no-break space before a name") << replaced(cells, ": ", ":\u00a0");
        QTest::newRow("thousands with spaces") << replaced(cells, "\t(\\d)(\\d{3})", "\t\\1\u202f\\2");
        QTest::newRow("exponents") << replaced(cells, "\t6000", "\t6.00E+03");
    }
    void everySpellingGivesTheSameTree() {
        QFETCH(QByteArray, dump);
        const SharedSlice slice = sliceOf(dump);
        QCOMPARE(noticesOf(slice->profile()), "");
        QCOMPARE(outline(*slice), kOutline);
        QCOMPARE(slice->total(), 9'000'500);
        QCOMPARE(moduleOf(*slice, "_Turn@4"), "WHEEL.DLL");
        QCOMPARE(slice->profile().sections.size(), 1U);
        QCOMPARE(slice->profile().sections[0].name, "MILL.EXE Thread: 1 <1>");
    }

    void theRunIsDescribed() {
        const Dump dump = load(kDump)->dumps.at(0);
        QCOMPARE(dump.program, "MILL.EXE");
        QCOMPARE(dump.time, "1994-02-03 04:05:06");
        QCOMPARE(load(kDump)->sections.at(0).threadId, 0x5b);
        QVERIFY(dump.facts == Facts({{"Taken", "02/03/1994 04:05:06"},
                                     {"Calibration, Top Level Calls", "6 us"},
                                     {"Calibration, Nested Calls", "21 us"}}));
    }

    void shortestAndLongestIncludeTheFirstCall() {
        const SharedSlice slice = sliceOf(kDump);
        const auto lengthsOf = [&](const char* name) {
            const CallLengths lengths = rowOf(*slice, name).lengths;
            return QList<Cost>{lengths.first, lengths.shortest, lengths.longest};
        };
        QCOMPARE(lengthsOf("_main"), QList<Cost>({9'000'500, 9'000'500, 9'000'500}));
        QCOMPARE(lengthsOf("_Turn@4"), QList<Cost>({3'000'000, 900'000, 3'000'000}));
        QCOMPARE(lengthsOf("CStone::Grind(int)"), QList<Cost>({110'000, 110'000, 400'000}));
    }

    void kMeans1024Microseconds() {
        QCOMPARE(outline(*sliceOf(dumpOf("0\tA:a\t1\t5000000K\t5000000K\t3K\t3K\t5000000K\tn/a\tn/a\n"))),
                 "a 3072000 5120000000000 x1\n");
    }

    void timerOverflowIsUnknownAndNotZero() {
        const SharedSlice slice = sliceOf(dumpOf("0\tA:a\t1\t0o\t0o\t7u\t7u\t0o\tn/a\tn/a\n"
                                                 "1\tA:b\t1\t5\t5\t5\t5\t5\tn/a\tn/a\n"));
        QCOMPARE(outline(*slice), "a ? ? x1\n b 5000 5000 x1\n");
        QCOMPARE(slice->total(), 5000);
        QVERIFY(noticesOf(slice->profile()).contains("line 13: the timer did not measure"));
    }

    void figuresStayAsWrittenWhereTheyDoNotAddUp() {
        QCOMPARE(outline(*sliceOf(capDump({"0 A:a 1 10 1\n1 A:b 1 11 11\n0 A:c 1 2 2"}))),
                 "a 1000 10000 x1\n b 11000 11000 x1\nc 2000 2000 x1\n");
    }

    void namesSplitAtTheFirstColonAndStayWhole() {
        const SharedSlice slice = sliceOf(dumpOf("0\tA.DLL: ns::f(int, char 2)\t1\t4\t4\t4\t4\t4\tn/a\tn/a\n"
                                                 "0\tA.DLL: ?Grind@CSto\t1\t3\t3\t3\t3\t3\tn/a\tn/a\n"
                                                 "0\tA.DLL: f+0x1c\t1\t2\t2\t2\t2\t2\tn/a\tn/a\n"
                                                 "0\t???: 0x77f01234\t1\t1\t1\t1\t1\t1\tn/a\tn/a\n"));
        QCOMPARE(outline(*slice), "ns::f(int, char 2) 4000 4000 x1\n?Grind@CSto 3000 3000 x1\nf+0x1c 2000 2000 x1\n"
                                  "0x77f01234 1000 1000 x1\n");
    }

    void aNoBreakSpaceInANameIsABlank() {
        const QByteArray figures = "\t1\t4\t4\t4\t4\t4\tn/a\tn/a\n";
        const SharedSlice slice = sliceOf(dumpOf("0\tA:f(int,\u00a0char)" + figures + "0\tA:f(int, char)" + figures));
        QCOMPARE(rowOf(*slice, "f(int, char)").self, 8000);
    }

    void aCallInsideAnotherOfItsNameCountsOnce() {
        const SharedSlice slice = sliceOf(capDump({"0 A:f 1 10 2\n1 A:f 1 8 3\n2 A:??? 1 5 1\n3 A:??? 1 4 4"}));
        QCOMPARE(rowOf(*slice, "f").total, 10'000);
        QCOMPARE(rowOf(*slice, "???").total, 5000);
    }

    void aStarMarksAnIncompleteCallAndMayHideALetter() {
        const SharedSlice slice = sliceOf(capDump({"0 *ILL.EXE:restored 1 9 1\n1 *ALL.DLL:unclear 1 8 1\n"
                                                   "2 *OWN.DLL:whole 1 7 1\n3 MILL.EXE:a 1 1 1\n3 BALL.DLL:b 1 1 1\n"
                                                   "3 WALL.DLL:c 1 1 1\n3 OWN.DLL:d 1 1 1\n3 DOWN.DLL:e 1 1 1"}));
        QCOMPARE(moduleOf(*slice, "restored"), "MILL.EXE");
        QCOMPARE(moduleOf(*slice, "unclear"), "ALL.DLL");
        QCOMPARE(moduleOf(*slice, "whole"), "OWN.DLL");
        QVERIFY(rowOf(*slice, "restored").marks & Incomplete);
        QVERIFY(!(rowOf(*slice, "a").marks & Incomplete));
        QVERIFY(rowOf(*sliceOf(replaced(kDump, "   MILL.EXE: _main", "*  MILL.EXE: _main")), "_main").marks &
                Incomplete);
    }

    void appendedDumpsAndEmptyThreadsAreSections() {
        const SharedProfile profile =
            load(kDump + kTitle + kThread + kRows + "\n" + replaced(kThread, "#1", "#2") + kEnd);
        QCOMPARE(profile->dumps.size(), 2U);
        QCOMPARE(profile->sections.size(), 3U);
        QCOMPARE(profile->sections[1].name, "MILL.EXE Thread: 1 <2>");
        QCOMPARE(profile->sections[2].tree.size(), 1U);
        QCOMPARE(sliceOf(profile)->total(), 18'001'000);
    }

    void aLaterDumpOfTheSameProcessReplacesTheEarlier() {
        const auto dump = [](const char* process, const char* restarts, const char* time) {
            return capDump({QByteArray("0 A:a 1 ") + time + " " + time},
                           QByteArray("Run: r1\nProcess: ") + process + "\nRestarts: " + restarts + "\n");
        };
        const QByteArray all =
            dump("7", "0", "1") + dump("7", "0", "20") + dump("7", "1", "300") + dump("8", "0", "4000");
        QCOMPARE(sliceOf(all)->total(), 4'320'000);
    }

    void aDamagedRowIsNamedAndItsCalleesGetNoWrongCaller() {
        const SharedSlice slice = sliceOf(replaced(kDump, "6000", "6x00"));
        QCOMPARE(outline(*slice), "_main 1000500 9000500 x1\n ??? ? ?\n  CStone::Grind(int) 2000000 2000000 x8\n"
                                  " sift(int, int) 2000000 2000000 x2\n");
        QVERIFY(noticesOf(slice->profile()).startsWith("line 14: skipped, because a time in the row is not a number"));
    }

    void aDumpCutAnywhereShowsItsWholeRowsWithANotice() {
        const qsizetype firstRow = kTitle.size() + kThread.size();
        for (qsizetype size = firstRow; size < firstRow + kRows.size(); ++size) {
            const SharedSlice slice = sliceOf(kDump.left(size));
            QVERIFY(noticesOf(slice->profile()).contains("cut off"));
            QVERIFY2(kOutline.startsWith(outline(*slice)), qPrintable(outline(*slice)));
            QVERIFY(outline(*slice).count('\n') >= kDump.mid(firstRow, size - firstRow).count('\n'));
        }
    }

    void numbersThatCanBeReadTwoWaysAreRefused() {
        QVERIFY(refusal(dumpOf("0\tA:a\t1\t1,234\t1,234\t1,234\t1,234\t1,234\tn/a\tn/a\n"))
                    .contains("line 13: cannot tell decimal marks from thousands separators in 1,234"));
    }

    void anAddedColumnIsPointedOut() {
        QVERIFY(noticesOf(*load(replaced(replaced(kDump, "Max Time\r", "Max Time\tRank"), "(n/a|\\d) ?\r$", "\\1\t7")))
                    .contains("line 11: columns have been added"));
    }

    void aLongDumpKeepsItsOrderItsLineNumbersAndEachDumpsUnit() {
        constexpr int kRowCount = 100'000;
        QByteArray rows;
        for (int depth = 0; depth < kRowCount; ++depth)
            rows += QByteArray::number(depth) + "\tA:f" + QByteArray::number(depth % 7) + "\t1\t" +
                    QByteArray::number(kRowCount - depth) + "\t" + QByteArray::number(kRowCount - depth) +
                    "\t1\t1\t1\tn/a\tn/a\n";
        const SharedProfile profile = load(dumpOf(rows + "0\tbroken\n") +
                                           replaced(kTitle, "microseconds", "nanoseconds") + kThread + rows + kEnd);
        QCOMPARE(noticesOf(*profile), "line 100013: skipped, because the row has too few fields");
        QCOMPARE(profile->sections.at(0).total(0), Cost{kRowCount} * 1000);
        QCOMPARE(profile->sections.at(1).total(0), kRowCount);
        QCOMPARE(sliceOf(profile)->tree().depth.back(), std::uint32_t{kRowCount});
    }

    void dumpsInDifferentUnitsAreNotAdded() {
        QVERIFY(refusal(kDump + capDump({"0 A:a 1 1 1"}, "Unit: bytes\n")).contains("in another unit"));
    }

    void aLaterVersionIsRefused() {
        QVERIFY(refusal(capDump({"0 A:a 1 1 1"}, "CapView format: 3\n")).contains("version 3 of the format"));
    }

    void dumpsOfBothVersionsShareAFile() {
        const QByteArray later =
            capDump({"0 m.so:a 1 2 2\n0 m.so:b 1 1 1"},
                    "CapView format: 2\n[Metrics]\t2\n1\twall\tns\n2\tcpu\tns\n[Modules]\t1\n1\tm.so\t/l/m.so\tab\n")
                .replace("<<<<", "\n[To come]\t1\n5\t5\n[Costs]\t1\n2\t\t\t700\n<<<<");
        const SharedProfile profile = load(kDump + later);
        QCOMPARE(sliceOf(profile)->total(), 9'003'500);
        const Slice cpu(profile, wholeScope(*profile), 1);
        QCOMPARE(rowOf(cpu, "b").total, 700);
        QCOMPARE(profile->functions.moduleOf(rowOf(cpu, "b").function).buildId, "ab");
        QVERIFY(noticesOf(*profile).contains("different metrics") && !profile->notices.isDamaged());
    }

    void afterADamagedRowNoCostGoesToAnotherNode() {
        const SharedProfile profile =
            load(capDump({"0 m:a x 2 2\n0 m:b 1 1 1"}, "CapView format: 2\n[Metrics]\t2\n1\ttime\tns\n2\tcpu\tns\n")
                     .replace("<<<<", "\n[Costs]\t1\n1\t\t\t700\n<<<<"));
        QVERIFY(profile->notices.isDamaged());
        QCOMPARE(profile->sections.at(0).total(0), 1000);
        QCOMPARE(profile->sections.at(0).total(1), 0);
    }

    void figuresOfEveryLengthAreReadExactly() {
        constexpr NodeId kRows = 70'000;
        std::mt19937_64 random(1);
        std::vector<Cost> costs{0};
        QByteArray rows;
        for (NodeId row = 0; row < kRows; ++row) {
            // Few have 15 digits or more, so that the sum fits.
            const auto whole = static_cast<Cost>(random() % shifted(1, row < 3 ? 15 : static_cast<int>(row % 12)));
            const QByteArray decimals = QByteArray::number(1000 + random() % 1000).mid(1, row % 5);
            costs.push_back(whole * 1000 + decimals.leftJustified(3, '0').toInt());
            const QByteArray time = '\t' + QByteArray::number(whole) + (decimals.isEmpty() ? "" : ".") + decimals;
            rows += "0\tm:f" + QByteArray::number(row) + '\t' + QByteArray::number(row + 1) + time.repeated(7) + '\n';
        }
        const SharedProfile profile = load(dumpOf(rows));
        const CallTree& tree = profile->sections.at(0).tree;
        QCOMPARE(noticesOf(*profile), "");
        QVERIFY(tree.costs[0].self == costs);
        for (NodeId node = 1; node <= kRows; ++node) {
            QCOMPARE(tree.calls[node], node);
            QCOMPARE(tree.lengths[node].longest, costs[node]);
            QCOMPARE(profile->functions.linkerName(tree.function[node]), "f" + std::to_string(node - 1));
        }
    }

    void timesPast64BitsAreRefused() {
        QVERIFY(refusal(capDump({"0 A:a 1 5000000000000000 1\n0 A:b 1 5000000000000000 1"})).contains("64 bits"));
    }
};

QTEST_GUILESS_MAIN(CapTest)
#include "cap_test.moc"
