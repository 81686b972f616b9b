// --from, --to, --thread and --label, through the real program.

#include "model/writers/writers.h"
#include "tests/support/profiles.h"
#include "tests/support/program.h"
#include "tests/support/timed_profiles.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

using namespace capview;
using namespace capview::test;

class FiltersTest : public QObject {
    Q_OBJECT

    static QJsonObject json(const QStringList& arguments) {
        return QJsonDocument::fromJson(runCapview(arguments + QStringList{"--format", "json"}).out).object();
    }

    const QString pool_ = writeFile("pool.json", poolTrace()), timeless_ = writeFile("stacks", "main;a 1\nmain;b 2\n");
    const QString sampled_ = writeFile("sampled.cap", {});
    const KnownRun run_ = sampledRun(7, 300);

private slots:
    void initTestCase() { exportProfile(*sliceOf(run_.profile), *writerFor(sampled_), sampled_, {}); }

    void aRangeClipsCalls() {
        const QJsonObject report = json({"report", pool_, "--from", "35ms", "--to", "0.05s", "--thread", "*-2"});
        QCOMPARE(report["total"].toInteger(), 15'000'000);
        QCOMPARE(report["sections"][0]["total"].toInteger(), 15'000'000);
        QCOMPARE(report["functions"][0]["name"].toString(), "rebuild");
        QCOMPARE(report["functions"][0]["self"].toInteger(), 10'000'000);
        QCOMPARE(report["functions"][1]["calls"].toInteger(), 2);
        QCOMPARE(json({"report", pool_, "--from", "90ms"})["total"].toInteger(), 50'000'000);
    }

    void labelsKeepTheirSamples() {
        Cost expected = 0;
        for (const KnownEvent& sample : run_.events)
            expected += !sample.labels.empty() && sample.labels[0].second != "0" ? sample.weight : 0;
        QCOMPARE(json({"report", sampled_, "--label", "cpu=1", "--label", "cpu=2"})["total"].toInteger(), expected);
    }

    void twoRangesOfOneRunAreCompared() {
        const QJsonObject change = json({"diff", pool_, pool_, "--from", "0", "--to", "10ms", "--from", "40ms", "--to",
                                         "70ms", "--thread", "worker*"});
        QCOMPARE(change["change"].toInteger(), 4 * 20'000'000);
    }

    void whatTheProfileLacksIsAUsageError() {
        const std::pair<QStringList, const char*> kCases[] = {{{timeless_, "--from", "1s"}, "has no times"},
                                                              {{timeless_, "--label", "a=b"}, "has no labels"},
                                                              {{sampled_, "--label", "core=1"}, "the labels cpu, user"},
                                                              {{sampled_, "--label", "user=eve"}, "ann, bob"},
                                                              {{sampled_, "--label", "user"}, "KEY=VALUE"},
                                                              {{pool_, "--thread", "nobody"}, "worker-3"},
                                                              {{pool_, "--from", "1s"}, "0 to 100 ms"},
                                                              {{pool_, "--from", "5"}, "such as 1.5s"},
                                                              {{pool_, "--from", "2ms", "--to", "1ms"}, "later than"}};
        for (const auto& [arguments, words] : kCases) {
            const Outcome outcome = runCapview(QStringList{"report"} + arguments);
            QCOMPARE(outcome.status, 2);
            QVERIFY2(outcome.err.contains(words), outcome.err);
        }
    }
};

QTEST_GUILESS_MAIN(FiltersTest)
#include "filters_test.moc"
