#include "model/analysis/activity.h"
#include "model/formats/heaptrack/lines.h"
#include "model/profile/heap_builder.h"
#include "tests/support/profiles.h"
#include "tests/support/reports.h"
#include "tests/support/seeds.h"

#include <QTest>

#include <random>

using namespace capview;
using namespace capview::test;

class HeaptrackTest : public QObject {
    Q_OBJECT

private slots:
    void heaptrackOfEveryVersion_data() {
        const QByteArray sized = seedFile("heap.heaptrack");
        const QByteArray plain = QString(sized).replace(QRegularExpression(R"(\ns \w+ )"), "\ns ").toUtf8();
        QTest::addColumn<QByteArray>("text");
        QTest::newRow("3") << sized;
        QTest::newRow("2") << QByteArray(plain).replace("v 10500 3", "v 10100 2");
        QTest::newRow("1") << QByteArray(plain).replace("v 10500 3", "v 10000 1");
        QTest::newRow("no number") << QByteArray(plain).replace("v 10500 3", "v 10200");
        const QByteArray addressed = QString(plain)
                                         .replace("a 64 3\n+ 0\n+ 0", "+ 64 3 a0\n+ 64 3 7f00000000b0")
                                         .replace("a 8 1\n+ 1\n- 1\n- 0", "+ 8 1 c0\n- c0\n- a0\n- dead")
                                         .replace("a 10 4\n+ 2", "+ 10 4 c0")
                                         .toUtf8();
        QTest::newRow("0") << QByteArray(addressed).replace("v 10500 3", "v 10000");
        QTest::newRow("no version") << QByteArray(addressed)
                                           .replace("v 10500 3\n", "")
                                           .replace("I 1000 5e26b8\nS leak:^cache_*\n", "")
                                           .replace("cache_fill", "__new_exitfn");
    }
    void heaptrackOfEveryVersion() {
        QFETCH(QByteArray, text);
        const SharedProfile profile = load(text);
        QVERIFY(!profile->notices.isDamaged());
        QCOMPARE(totalOf(profile, "peak"), 208);
        QCOMPARE(rowOf(*sliceBy(profile, "peak"), "sieve").self, 200);
        QCOMPARE(rowOf(*sliceBy(profile, "peak"), "grind").total, 200);
        QCOMPARE(totalOf(profile, "leaked"), 100);
        QVERIFY(noticesOf(*profile).contains("leaked leaves out 16 B"));
        QCOMPARE(totalOf(profile, "temporary"), 1);
        QCOMPARE(reportOf(writeFile("track", text), {"--metric", "bytes", "--from", "5ms"})["total"].toInt(), 24);
    }

    void heaptrackNamesAnInlinedFunctionAlikeEverywhere() {
        const SharedProfile profile = load("v 10500 3\nX ./mill\ns 4 mill\ns 6 mill.c\ns 4 lose\ns a lose::take\n"
                                           "s 4 hold\ns a hold::take\ni 10 1 4 2 5 3 2 6\ni 20 1 6 2 5 5 2 8\n"
                                           "t 1 0\nt 2 0\na 8 1\na 10 2\n+ 0\n+ 1\n# ips: 2\n");
        QCOMPARE(rowOf(*sliceBy(profile, "leaked"), "take").self, 24);
    }

    void heaptrackNamesRustAsItIsWritten() {
        const SharedProfile profile =
            load("v 10100 2\nX ./mill\ns mill\ns _$LT$mill..Sack$u20$as$u20$mill..Fill$GT$::fill::h0123456789abcdef\n"
                 "i 10 1 2\nt 1 0\na 8 1\n+ 0\n# ips: 1\n");
        QCOMPARE(rowOf(*sliceOf(profile), "<mill::Sack as mill::Fill>::fill").self, 8);
    }

    void heaptrackNamesTheDamagedLine() {
        const SharedProfile profile = load(seedFile("heap.heaptrack").replace("- 1\n- 0\n", "- 1\n- 1\n"));
        QVERIFY2(noticesOf(*profile).contains("line 25"), qPrintable(noticesOf(*profile)));
    }

    /// The quick way with events must agree with the plain one, whatever bytes a line has.
    void heaptrackEventsAreReadAsTheirText() {
        std::mt19937 random(1);
        std::vector<std::string> written(20'000);
        heaptrack::Lines lines;
        for (std::string& line : written) {
            line = {"+-+-)/,t"[random() % 8], ' '};
            for (std::size_t count = random() % 10; count > 0; --count)
                line += random() % 16 ? "0123456789abcdef"[random() % 16] : static_cast<char>(14 + random() % 242);
            lines.text += line + "\n";
        }
        lines.parse();
        QCOMPARE(lines.eventCount + lines.others.size(), written.size());
        QVERIFY(lines.eventCount > written.size() / 5);
        std::size_t events = 0, others = 0;
        for (const std::string& line : written) {
            if (others < lines.others.size() && lines.others[others].eventsBefore == events) {
                QCOMPARE(lines.others[others++].text, line);
            } else {
                const heaptrack::Lines::Event event = lines.events[events++];
                QCOMPARE(line[0], event % 2 ? '+' : '-');
                QCOMPARE(QByteArray::number(event / 2, 16).rightJustified(line.size() - 2, '0'), line.c_str() + 2);
            }
        }
    }

    void rawHeaptrackSaysWhatToDo() {
        QVERIFY(
            refusal("v 10400 3\nx 5 /mill\nX ./mill\nm 1 -\nt 40f0 0\n+ 8 1 5000\n").contains("heaptrack_interpret"));
    }

    void aLaneIsFullWhileTheProgramAllocates() {
        QByteArray file = "v 10500 3\nX mill\nI 1 1\ns 4 mill\ns 5 grind\ns 4 sift\n"
                          "i 1 1 2\ni 2 1 3\nt 1 0\nt 2 0\na 8 1\na 8 2\n";
        for (const int tick : {0, 10, 20, 30, 40, 80, 90})
            file += "c " + QByteArray::number(tick, 16) + "\n+ 0\n+ 1\n";
        const SharedProfile profile = load(file);
        const auto lane = [](const Coverage& coverage) {
            const std::size_t section = 0;
            QString text;
            for (const float share : coverage.shares({{0, 100'000'000}, 10}, {&section, 1}))
                text += QString::number(qRound(share * 4));
            return text;
        };
        QCOMPARE(lane(Coverage::running(*profile)), "4444400044");
        std::vector<bool> functions(profile->functions.size());
        functions[rowOf(*sliceOf(profile), "grind").function] = true;
        QCOMPARE(lane(Coverage::onStack(*profile, 0, functions)), "4444400044");
    }

    /// With more rows than are kept, and against sums made the slow way. Stack 0 takes few but large blocks.
    void aLongRunKeepsItsFiguresInFewRows() {
        constexpr int kStacks = 5000, kEvents = 3'000'000, kEventsInTick = 500;
        constexpr TimeRange kRange{1010, 1020};
        std::mt19937 random(1);
        HeapBuilder heap;
        for (FunctionId function = 1; function <= kStacks; ++function)
            heap.setOrigin(heap.addStack(), {heap.section().child({}, function)});
        std::vector<Cost> inUse(kStacks), atPeak;
        Cost blocksInRange = 0, largeInRange = 0;
        for (int event = 0; event < kEvents; ++event) {
            const unsigned stack = event % kEventsInTick == 0 ? 0 : 1 + random() % (kStacks - 1);
            const Cost size = stack == 0 ? 100'000 : 8, bytes = inUse[stack] > 0 && random() % 2 ? -size : size;
            const Time time = event / kEventsInTick;
            heap.advanceTo(time);
            bytes > 0 ? heap.allocate(stack, bytes) : heap.release(stack, -bytes, false);
            inUse[stack] += bytes;
            if (event == kEvents / 3) {
                constexpr Cost kHuge = 1'000'000'000;
                heap.allocate(1, kHuge);
                atPeak = inUse;
                atPeak[1] += kHuge;
                heap.release(1, kHuge, true);
            }
            const bool counts = bytes > 0 && time >= kRange.start && time < kRange.end;
            blocksInRange += counts;
            largeInRange += counts && stack == 0;
        }
        Section section;
        heap.finish(section);
        const Samples& samples = section.samples;
        QVERIFY(samples.size() < kEvents * 2 / 3 && heap.blur() > kRange.end - kRange.start);
        for (NodeId node = 1; node <= kStacks; ++node) {
            QCOMPARE(section.tree.costs[HeapBuilder::Peak].self[node], atPeak[node - 1]);
            QCOMPARE(section.tree.costs[HeapBuilder::Leaked].self[node], inUse[node - 1]);
        }
        Cost blocks = 0, large = 0;
        for (std::size_t row = firstRowFrom(samples, kRange.start); samples.time[row] < kRange.end; ++row) {
            blocks += samples.weights[HeapBuilder::Blocks][row];
            large += samples.stack[row].node(section.sitePaths) == 1 ? samples.weights[HeapBuilder::Blocks][row] : 0;
        }
        QCOMPARE(large, largeInRange);
        QVERIFY2(std::abs(blocks - blocksInRange) < blocksInRange / 10, qPrintable(QString::number(blocks)));
    }
};

QTEST_GUILESS_MAIN(HeaptrackTest)
#include "heaptrack_test.moc"
