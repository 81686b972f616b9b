#include "tests/support/json_profiles.h"
#include "tests/support/profiles.h"

#include <QTest>

using namespace capview;
using namespace capview::test;

namespace {

/// `X name start length`, `B name time` or `E name time`, parted by commas, as events on a line each.
QByteArray events(const QByteArray& list, const QByteArray& thread = "1") {
    QByteArrayList lines;
    for (const QByteArray& event : list.split(',')) {
        const QByteArrayList words = event.trimmed().split(' ');
        lines += json("{'ph':'" + words[0] + "','name':'" + words[1] + "','pid':1,'tid':" + thread +
                      ",'ts':" + words[2] + (words.size() > 3 ? ",'dur':" + words[3] : "") + "}");
    }
    return lines.join(",\n");
}

} // namespace

class TraceTest : public QObject {
    Q_OBJECT

private slots:
    void aTraceMayHaveAnEventOnEachLine() {
        const QByteArray withCommas = events("B a 0, X b 1 2, E a 5") + ",\n";
        const QByteArray lines = QByteArray(withCommas).replace(",\n", "\n");
        for (const QByteArray& file : QByteArrayList{lines, withCommas, "\n" + lines.trimmed(),
                                                     QByteArray(lines).replace("}", ",\"x\":NaN,}")}) {
            QCOMPARE(outline(*sliceOf(file)), "a 3000 5000 x1\n b 2000 2000 x1\n");
            QCOMPARE(noticesOf(*load(file)), "");
        }
        const SharedSlice cut = sliceOf(events("X c 7 100").chopped(2) + "\n" + lines);
        QCOMPARE(cut->total(), 5000);
        QVERIFY(noticesOf(cut->profile()).startsWith("line 1: an entry is skipped"));
    }

    void aWholeTraceWithOverlapsIsSound() {
        const SharedProfile profile =
            load("[" + events("X a 0 90, X b 80 50, B c 200, B d 210, E c 250, E d 290") + "]");
        QCOMPARE(noticesOf(*profile), "spans that overlap without nesting are cut to fit (2)");
        QVERIFY(!profile->notices.isDamaged());
    }

    void spansNest_data() {
        QTest::addColumn<QByteArray>("list");
        QTest::addColumn<QString>("tree");
        QTest::addColumn<QString>("notice");
        const auto row = [](const char* name, const char* list, const char* tree, const char* notice = "") {
            QTest::newRow(name) << QByteArray(list) << QString(tree) << QString(notice);
        };
        row("out of order", "X b 6 1, X b 1 2, X a 0 9", "a 6000 9000 x1\n b 3000 3000 x2\n");
        row("starting and ending together", "X c 0 2, X b 2 3, X a 0 5",
            "a 0 5000 x1\n b 3000 3000 x1\n c 2000 2000 x1\n");
        row("the same times, callers first", "X a 0 9, X b 1 2, X c 1 2",
            "a 7000 9000 x1\n b 0 2000 x1\n  c 2000 2000 x1\n");
        row("the same times, callers last", "X c 1 2, X b 1 2, X a 0 9",
            "a 7000 9000 x1\n b 0 2000 x1\n  c 2000 2000 x1\n");
        row("begin and end around a span", "E a 9, X b 1 2, B a 0", "a 7000 9000 x1\n b 2000 2000 x1\n");
        row("an empty call at its caller's end", "B a 0, B b 4, E b 4, E a 4, B c 4, E c 5",
            "a 4000 4000 x1\n b 0 0 x1\nc 1000 1000 x1\n");
        row("times since 1970", "X a 1767325615896926.964 0.01, X b 1767325615896926.965 0.002",
            "a 8 10 x1\n b 2 2 x1\n");
        row("a callee too long by rounding", "X a 0 9, X b 5 5", "a 5000 9000 x1\n b 4000 4000 x1\n");
        row("instant events", "X a 0 9, i mark 2", "a 9000 9000 x1\n");
        row("overlap", "X a 0 90, X b 80 50", "a 90000 90000 x1\nb 40000 40000 x1\n",
            "spans that overlap without nesting are cut to fit (1)");
        row("no begin", "E z 0, X a 1 2", "a 2000 2000 x1\n", "end events with no begin are left out (1)");
        row("pre-empted, asleep and cut off",
            "B a 0, B b 1, E linux:schedule 2, E b 4, B linux:schedule 5, E linux:schedule 7, E linux:schedule 8, X b "
            "8 1",
            "a 3000 9000 x1\n b 4000 4000 x2\n linux:schedule 2000 2000 x1\n",
            "spans with no end last until their caller's end or their thread's last event (1)");
        row("an end with a name of its own", "B a 0, B b 1, E done 4, E a 9", "a 6000 9000 x1\n b 3000 3000 x1\n");
        row("no end", "B a 0, X b 1 2", "a 1000 3000 x1\n b 2000 2000 x1\n",
            "spans with no end last until their caller's end or their thread's last event (1)");
        row("a missing begin", "B a 0, B c 2, E c 3, E b 4, E a 9", "a 8000 9000 x1\n c 1000 1000 x1\n",
            "end events with no begin are left out (1)");
        row("a missing end", "B a 0, B b 1, E a 4, B c 5, E c 9", "a 1000 4000 x1\n b 3000 3000 x1\nc 4000 4000 x1\n",
            "spans with no end last until their caller's end or their thread's last event (1)");
        row("a begin before an end of the same time", "B a 0, B c 4, E a 4, E c 5", "a 4000 4000 x1\nc 1000 1000 x1\n");
        row("a callee's begin first", "B b 0, B a 0, E b 3, E a 5", "a 2000 5000 x1\n b 3000 3000 x1\n");
        row("an empty call's end first", "B a 0, E b 3, B b 3, E a 5", "a 5000 5000 x1\n b 0 0 x1\n");
        row("no length", "X a 0 2, X b 1", "a 2000 2000 x1\n",
            "events without a kind, a time or a length are left out (1)");
    }
    void spansNest() {
        QFETCH(QByteArray, list);
        const SharedSlice slice = sliceOf("[" + events(list) + "]");
        QTEST(outline(*slice), "tree");
        QTEST(noticesOf(slice->profile()), "notice");
    }

    void spansGiveFirstShortestAndLongestCall() {
        const CallLengths lengths = rowOf(*sliceOf("[" + events("X a 20 7, X a 10 1, X a 0 3") + "]"), "a").lengths;
        QCOMPARE(QList<Cost>({lengths.first, lengths.shortest, lengths.longest}), QList<Cost>({3000, 1000, 7000}));
    }

    void threadsAreNamedSectionsAndDetailsFollowNames() {
        const SharedProfile profile = load(
            json("{'otherData':{'version':'7'},'traceEvents':[" + events("X a 0 9") +
                 ",{'ph':'X','name':'Source','pid':'1','tid':'io','ts':'1','dur':'2','args':{'detail':'x.h','dur':5}},"
                 "{'ph':'M','name':'thread_name','pid':1,'tid':1.0,'args':{'name':'main'}},"
                 "{'ph':'M','name':'process_name','pid':1,'args':{'name':'mill'}}]}"));
        QCOMPARE(profile->sections.size(), 2U);
        QCOMPARE(profile->sections[0].name, "mill 1: 1 main");
        QCOMPARE(profile->sections[1].label, "Thread io");
        QCOMPARE(outline(*sliceOf(profile)), "a 9000 9000 x1\nSource x.h 2000 2000 x1\n");
        QVERIFY(profile->dumps[0].facts == Facts({{"version", "7"}}));
    }

    void aProcessThatIsOnlyNamedDoesNotCount() {
        const SharedProfile profile = load(json("[{'ph':'M','name':'process_name','pid':1,'args':{'name':'mill'}},"
                                                "{'ph':'M','name':'thread_name','pid':1,'args':{'name':'main'}},"
                                                "{'ph':'M','name':'process_name','pid':2,'args':{'name':'idle'}},"
                                                "{'ph':'M','name':'thread_name','pid':2,'args':{'name':'idle'}},"
                                                "{'ph':'X','name':'a','pid':1,'ts':0,'dur':1}]"));
        QCOMPARE(profile->dumps[0].program, "mill");
        QCOMPARE(profile->sections[0].label, "main");
    }

    void spansOfASamplerAreNoCalls() {
        for (const QByteArray category : {"py-spy", "sampleEvent"}) {
            const QByteArray list =
                events("B a 0, B b 1, E b 2, B b 3, E b 7, E a 9").replace("{", json("{'cat':'" + category + "',"));
            QCOMPARE(outline(*sliceOf("[" + list + "]")), "a 4000 9000\n b 5000 5000\n");
        }
    }

    void aSamplersNamesakesInOtherFilesStayApart() {
        const auto in = [](const QByteArray& file, const QByteArray& list) {
            return events(list).replace("{", json("{'cat':'py-spy','args':{'filename':'/x/" + file + "'},"));
        };
        const SharedSlice slice =
            sliceOf("[" + in("a.py", "B run 0, E run 5") + "," + in("b.py", "B run 5, E run 7") + "]");
        QCOMPARE(outline(*slice), "run 5000 5000\nrun 2000 2000\n");
    }

    void aSamplersSpansGiveTheCostOfLines() {
        const auto at = [](const QByteArray& line, const QByteArray& list) {
            return events(list).replace("{", json("{'cat':'py-spy','args':{'filename':'a.py','line':" + line + "},"));
        };
        const SharedSlice slice = sliceOf("[" + at("3", "B run 0, E run 5") + "," + at("4", "B run 5, E run 7") + "]");
        QCOMPARE(outline(*slice), "run 7000 7000\n");
        QCOMPARE(lineCostsOf(slice->profile()), "a.py:3 5000\na.py:4 2000\n");
    }

    void aTraceOfInstantsSaysThatItHasNoDurations() {
        QVERIFY(noticesOf(*load("[" + events("i a 1, i b 2") + "]")).contains("no durations"));
        QVERIFY(noticesOf(*load(json("{'traceEvents':[]}"))).contains("the profile is empty"));
    }

    void flawedJson_data() {
        const QByteArray a = events("X a 0 9"), b = events("X b 1 2");
        QTest::addColumn<QByteArray>("file");
        QTest::addColumn<QString>("notice");
        const auto row = [](const char* name, const QByteArray& file, const char* notice) {
            QTest::newRow(name) << json(file) << QString(notice);
        };
        row("no closing bracket", "[" + a + "," + b, "");
        row("no closing bracket, after a comma", "[" + a + "," + b + ",\n", "");
        row("trailing commas", "{'traceEvents':[" + a + "," + b.chopped(1) + ",},\n],}", "");
        row("not numbers", "[" + a + "," + b.chopped(1) + ",'args':{'x':NaN,'y':[-Infinity,Infinity]}}]", "");
        row("a comment", "// by hand\n[" + a + "," + b + "]", "");
        row("no comma", "[" + a + "\n" + b + "]", "from line 2: commas that are stray or missing are passed over (1)");
        row("stray commas", "[," + a + ",,\n{," + b.mid(1).replace(",", ",,") + "]",
            "from line 1: commas that are stray or missing are passed over (8)");
        row("damaged metadata", "{'traceEvents':[" + a + "," + b + "],'otherData':{'x':?,'y':{}}}",
            "line 1: the rest of an array or object is skipped: invalid value");
        row("a damaged event",
            "{'traceEvents':[" + a + ",\n{'ph':'X','name':work,'args':{'x':[{'y':1},{'y':2}]}},\n" + b + "]}",
            "line 2: an entry is skipped: invalid value");
        row("cut off in a number", "[" + a + ",\n" + b + ",\n" + events("X c 3 1234").chopped(3),
            "line 3: the file is cut off");
        row("text after the end", "[" + a + "," + b + "]\nDone",
            "line 2: reading stopped: the document root must not be followed by other values");
    }
    void flawedJson() {
        QFETCH(QByteArray, file);
        const SharedSlice slice = sliceOf(file);
        QCOMPARE(outline(*slice), "a 7000 9000 x1\n b 2000 2000 x1\n");
        QTEST(noticesOf(slice->profile()), "notice");
    }

    void aFlawedStringIsReadAsItWasMeant_data() {
        QTest::addColumn<QByteArray>("written");
        QTest::addColumn<QByteArray>("meant");
        const auto row = [](const char* name, const QByteArray& written, const QByteArray& meant) {
            QTest::newRow(name) << written << meant;
        };
        for (const char* text : {R"(c:\new\shop.py)", R"(c:\shop\)", R"(c:\users)", R"(say("a", "b"))", R"(\ud800!)"})
            row(text, text, text);
        row("a control byte among escapes", "a\t\\u00fc\\\"", "a\tü\"");
        row("not UTF-8", "m\xfcll", "m\xfcll");
    }
    void aFlawedStringIsReadAsItWasMeant() {
        QFETCH(QByteArray, written);
        QFETCH(QByteArray, meant);
        const SharedSlice slice = sliceOf("[" + events("X a 0 9, X @ 1 2, X b 4 1").replace("@", written) + "]");
        QCOMPARE(slice->names().linkerName(slice->tree().function[2]), meant.toStdString());
        QCOMPARE(rowOf(*slice, "a").self, 6000);
        QVERIFY(!slice->profile().notices.isDamaged());
    }

    void asyncSpansHaveLanesAndAMetricOfTheirOwn() {
        const auto withId = [](const QByteArray& id, const QByteArray& list, const QByteArray& thread = "1") {
            return "," + events(list, thread).replace("{", json("{'id':" + id + ","));
        };
        const SharedProfile profile =
            load("[" + events("X a 0 9") + withId("1", "e get 50", "2") + withId("1", "b get 10, b dns 11, e dns 15") +
                 withId("2", "b get 20, e get 70") + withId("3", "S put 60, F put 61, b open 62") + "]");
        QCOMPARE(sliceOf(profile)->total(), 9000);
        QCOMPARE(profile->metrics.at(1).name, "async time");
        QCOMPARE(profile->sections.size(), 3U);
        QCOMPARE(outline(Slice(profile, sectionScope(*profile, 1), 1)),
                 "get 36000 40000 x1\n dns 4000 4000 x1\nput 1000 1000 x1\n");
        QVERIFY(profile->sections[2].spans.byDepth == std::vector<std::vector<Span>>({{{20'000, 70'000, 1}}}));
        QCOMPARE(profile->sections[2].spans.metric, 1U);
        QCOMPARE(noticesOf(*profile), "async events without their begin or end are left out (1)");
    }

    void eachProcessIsADumpOfOneRun() {
        const SharedProfile profile = load(json("[" + events("X a 0 9") +
                                                ",{'ph':'X','name':'b','pid':7,'tid':8,'ts':3,'dur':2},"
                                                "{'ph':'M','name':'process_name','pid':7,'args':{'name':'mill'}}]"));
        QCOMPARE(profile->dumps.at(1).program, "mill");
        QCOMPARE(profile->dumps[1].process.id, 7);
        QCOMPARE(profile->sections[1].threadId, 8);
        QCOMPARE(lastRunScope(*profile).sections.size(), 2U);
        QVERIFY(profile->sections[1].spans.byDepth.at(0).at(0) == (Span{3000, 5000, 1}));
    }

    void samplesOfATableHaveWeights() {
        const SharedProfile profile = load(json("{'stackFrames':{'1':{'name':'f'},'2':{'name':'g'}},"
                                                "'samples':[{'sf':1,'weight':'2.5','ts':4},{'sf':2,'ts':5}]}"));
        QCOMPARE(outline(*sliceOf(profile)), "f 2.5 2.5\ng 1 1\n");
        QCOMPARE(profile->sections[0].total(profile->metrics[0].sampleCounts.value()), 2);
        QCOMPARE(profile->sections[0].samples.time[1], 5000);
    }

    void samplesAndSpansAreNeverAdded() {
        const SharedProfile profile = load(json("{'traceEvents':[" + events("X a 0 9") +
                                                "],'samples':[{'tid':1,'sf':'x'},{'tid':1,'sf':7}],"
                                                "'stackFrames':{'7':{'name':'g','parent':'x'},'x':{'name':'f'}}}"));
        QCOMPARE(profile->sections.size(), 1U);
        QCOMPARE(outline(*sliceOf(profile)), "f 1 2\n g 1 1\na 0 0 x1\n");
        QCOMPARE(profile->sections[0].total(0), 9000);
    }
};

QTEST_GUILESS_MAIN(TraceTest)
#include "trace_test.moc"
