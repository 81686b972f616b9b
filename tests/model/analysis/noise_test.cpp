// Comparisons that know their noise, and functions whose template arguments changed.
#include "model/compare/noise.h"
#include "model/compare/runs.h"
#include "model/findings/change_findings.h"
#include "model/io/output.h"
#include "model/tables/lists.h"
#include "model/writers/cap_writer.h"
#include "tests/support/profiles.h"
#include "tests/support/program.h"
#include "tests/support/stacks.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

#include <random>

using namespace capview;
using namespace capview::test;

namespace {

QByteArray sampled(qint64 inParse, qint64 elsewhere) {
    return "main;parse " + QByteArray::number(inParse) + "\nmain;rest " + QByteArray::number(elsewhere) + "\n";
}

/// A recording with a run for each of these times of `parse`, in microseconds.
QByteArray repeated(const std::vector<int>& times) {
    QByteArray file;
    for (int number = 0; const int time : times) {
        const QString rows = QString("0 m:main 1 %1 1000\n1 m:parse 4 %2 %2").arg(time + 1000).arg(time);
        const auto run = std::const_pointer_cast<Profile>(load(capDump({rows.toUtf8()})));
        markAsRepeat(*run, "1234", ++number);
        file += textOf([&](Output& out) { writeCap(out, *sliceOf(run), PrivateFacts::Kept); }).c_str();
    }
    return file;
}

Verdict verdictOnParse(const QByteArray& before, const QByteArray& after) {
    const Comparison comparison = compareLists(*sliceOf(before), *sliceOf(after));
    return verdictOnFunction(comparison, functionOf(*comparison.after, "parse"), Part::Total);
}

/// How many of so many gates at 5 % fail.
int failures(int gates, const std::function<QByteArray()>& before, const std::function<QByteArray()>& after) {
    int failed = 0;
    while (gates-- > 0) {
        const QByteArray old = before();
        failed += gateOn(verdictOnParse(old, after()), 5) == Gate::Fails;
    }
    return failed;
}

QString pairsOf(const QByteArray& before, const QByteArray& after) {
    const Comparison comparison = compareLists(*sliceOf(before), *sliceOf(after));
    QStringList rows;
    for (const FunctionChange& row : comparison.rows)
        if (costIn(row.before, Part::Self) + costIn(row.after, Part::Self) > 0)
            rows += QString("%1>%2").arg(costIn(row.before, Part::Self)).arg(costIn(row.after, Part::Self));
    rows.sort();
    return rows.join(' ');
}

} // namespace

class NoiseTest : public QObject {
    Q_OBJECT

private slots:
    void sampledGatesKeepTheirErrorRates() {
        std::mt19937 random(17);
        const auto runWith = [&](double share) {
            return [&random, share] {
                const int hits = std::binomial_distribution(1000, share)(random);
                return sampled(hits + 1, 1000 - hits);
            };
        };
        for (const double share : {0.005, 0.06, 0.3}) {
            const int failed = failures(400, runWith(share), runWith(share));
            QVERIFY2(failed <= 20, qPrintable(QString::number(failed)));
        }
        // The samples fall by chance, so even a doubling can hide once in a hundred or two.
        const int caught = failures(400, runWith(0.06), runWith(0.12));
        QVERIFY2(caught >= 394, qPrintable(QString::number(caught)));
        QCOMPARE(gateOn(verdictOnParse(sampled(60, 940), sampled(120, 940)), 5), Gate::Fails);
    }

    void repeatedGatesKeepTheirErrorRates() {
        std::mt19937 random(17);
        const auto runsOf = [&](std::size_t runs, double mean) {
            return [&random, runs, mean] {
                std::vector<int> times(runs);
                for (int& time : times)
                    time = static_cast<int>(mean * std::lognormal_distribution(0.0, 0.15)(random));
                return repeated(times);
            };
        };
        QVERIFY(failures(200, runsOf(5, 10'000), runsOf(5, 10'000)) <= 10);
        QVERIFY(failures(200, runsOf(3, 10'000), runsOf(1, 10'000)) <= 10);
        QCOMPARE(failures(50, runsOf(5, 10'000), runsOf(5, 20'000)), 50);
    }

    void repeatsGiveTheMeanAndWelchsInterval() {
        const Comparison comparison =
            compare(*sliceOf(repeated({900, 1000, 1100})), *sliceOf(repeated({1300, 1400, 1500, 1600, 1700})));
        const Verdict verdict = verdictOnNode(comparison, nodeOf(*comparison.after, "parse"), Part::Self);
        QCOMPARE(verdict.before, 1'000'000);
        QCOMPARE(verdict.after, 1'500'000);
        // A standard error of 91.3 µs, and t = 2.459 for 5.88 degrees of freedom.
        QVERIFY(std::abs(verdict.margin.value() - 224'500) < 1000);
        QCOMPARE(rowOf(*comparison.after, "parse").calls, 4);
        QCOMPARE(verdictOnTotal(comparison).margin, verdict.margin);
    }

    void transformsApplyToEachRun() {
        const SharedSlice before = sliceOf(repeated({900, 1100})), after = sliceOf(repeated({950, 1250}));
        const Comparison hidden =
            compare(before, after, std::array{Transform::hideFunction(*after, functionOf(*after, "parse"))});
        const Verdict verdict = verdictOnFunction(hidden, functionOf(*hidden.after, "main"), Part::Self);
        QCOMPARE(verdict.change(), 100'000);
        QVERIFY(verdict.isSame());
    }

    void countsAndSingleTimedRunsHaveNoMargin() {
        QVERIFY(!verdictOnParse(kGraphProfile, kGraphProfile).margin);
        QCOMPARE(gateOn(verdictOnParse(repeated({1000}), repeated({1060})), 5), Gate::Fails);
    }

    void theListAndTheFindingsPassOverNoise() {
        const auto comparison =
            std::make_shared<Comparison>(compare(*sliceOf(sampled(60, 9400)), *sliceOf(sampled(160, 9250))));
        const std::vector<Finding> findings = findingsOf(*comparison);
        QCOMPARE(findings.size(), 2U);
        QCOMPARE(findings[0].sentence,
                 "From 9,460 samples to 9,410 samples (same). The 95 % interval is -3.4 % to +2.3 %.");
        QCOMPARE(findings[1].sentence, "parse went from 60 samples to 160 samples.");
        QCOMPARE(comparison->after->nameOf(endOfBiggestChange(*comparison)), "parse");
    }

    void calleesAreColouredOnlyBeyondNoise() {
        const auto comparison =
            std::make_shared<Comparison>(compare(*sliceOf(sampled(60, 9400)), *sliceOf(sampled(160, 9250))));
        const FunctionId main = rowOf(*comparison->after, "main").function;
        const SharedTable callees = edgeChangeList(comparison,
                                                   edgeChanges(neighboursOf(*comparison->before, main).callees,
                                                               neighboursOf(*comparison->after, main).callees),
                                                   "Callees");
        QCOMPARE(comparison->after->names().name(callees->function(0)), "rest");
        QCOMPARE(callees->share(0), 0.0);
        QVERIFY(callees->share(1) > 1);
    }

    void theCommandSaysSameAndWhenItCannotTell() {
        const QString before = writeFile("old.folded", sampled(60, 940));
        const auto gate = [&](int hits, const QString& format) {
            return runCapview({"diff", before, writeFile("new.folded", sampled(hits, 940)), "--function", "parse",
                               "--fail-above", "5", "--format", format});
        };
        const Outcome noisy = gate(75, "text");
        QCOMPARE(noisy.status, 0);
        QVERIFY2(noisy.out.contains("±23") && noisy.out.contains("same"), noisy.out);
        QVERIFY(noisy.err.contains("too few to tell"));
        const Outcome doubled = gate(120, "json");
        QCOMPARE(doubled.status, 3);
        const QJsonValue row = QJsonDocument::fromJson(doubled.out)["functions"][0];
        QCOMPARE(row["same"], QJsonValue(false));
        QCOMPARE(row["interval"].toArray(), QJsonArray({33, 87}));
        QCOMPARE(gate(20, "text").err, "");
    }

    void sharesAreOfTheFocusInReportsAndComparisons() {
        const QString before = writeFile("old.folded", sampled(60, 940)),
                      after = writeFile("new.folded", sampled(150, 940));
        const auto jsonOf = [](const QStringList& words) {
            return QJsonDocument::fromJson(runCapview(words + QStringList{"--format", "json"}).out).object();
        };
        const auto baseOf = [](const QJsonValue& part) {
            return part["shares_of"].toString() + " " + QString::number(part["share_base"].toInt());
        };
        QCOMPARE(baseOf(jsonOf({"report", before})), "program 1000");
        QCOMPARE(baseOf(jsonOf({"report", before, "--focus", "parse"})), "focus 60");
        QCOMPARE(baseOf(jsonOf({"report", before, "--focus", "parse", "--program-shares"})), "program 1000");
        const QStringList diff{"diff", before, after, "--focus", "parse"};
        QCOMPARE(baseOf(jsonOf(diff).value("old")) + ", " + baseOf(jsonOf(diff).value("new")), "focus 60, focus 150");
        QCOMPARE(baseOf(jsonOf(diff + QStringList{"--program-shares"}).value("new")), "program 1090");
        QVERIFY(runCapview(diff).out.contains("Change of the focus: +90 (+150 %)"));
        const QString runs = writeFile("runs.cap", repeated({900, 1100}));
        QCOMPARE(baseOf(jsonOf({"diff", runs, runs, "--focus", "parse"}).value("old")), "focus 1000000");
    }

    void otherTemplateArgumentsAreTheSameFunction() {
        QCOMPARE(pairsOf("main;int sum<int>(int*) 1\n", "main;long sum<long>(long*) 2\n"), "1>2");
        QCOMPARE(pairsOf("main;Map<int, Pear>::find() 1\nmain;Map<int, Fig>::find() 2\nmain;Map<int, Nut>::find() 3\n",
                         "main;Map<long, Fig>::find() 20\nmain;Map<int, Nut>::find() 30\n"
                         "main;Map<long, Pear>::find() 10\n"),
                 "1>10 2>20 3>30");
        for (const auto& [old, now] : {std::pair{"f(int)", "f(long)"},
                                       {"operator<<(A)", "operator<<(B)"},
                                       {"A<int>::f()", "B<int>::f()"},
                                       {"<built-in method a>", "<built-in method b>"},
                                       {"<A as Show>::fmt", "<B as Show>::fmt"}})
            QCOMPARE(pairsOf(QByteArray("main;") + old + " 1\n", QByteArray("main;") + now + " 2\n"), "0>2 1>0");
    }
};

QTEST_GUILESS_MAIN(NoiseTest)
#include "noise_test.moc"
