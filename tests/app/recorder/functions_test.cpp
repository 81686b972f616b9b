// Programs recorded as they were built. Every one must print exactly what it prints without the recorder.

#include "model/query/function_costs.h"
#include "tests/app/recorder/workspace.h"
#include "tests/support/profiles.h"

#include <QStandardPaths>
#include <QTest>

#include <random>

using namespace capview;
using namespace capview::test;

namespace {

constexpr qint64 kMillisecond = 1'000'000;

Profile recordUnchanged(const QStringList& command, const QStringList& options = {}, const QByteArray& input = {}) {
    const Workspace here;
    const Outcome bare = here.run(command, input);
    const Outcome recorded = here.run(Workspace::recording(command, options), input);
    if (!QTest::qCompare(recorded.out, bare.out, "recorded", "bare", __FILE__, __LINE__) ||
        !QTest::qCompare(recorded.status, bare.status, "recorded", "bare", __FILE__, __LINE__))
        return {};
    return here.load();
}

/// In the first section.
FunctionCost costOf(const Profile& profile, std::string_view name, std::size_t metric = 0) {
    const CallTree* tree = &profile.sections.at(0).tree;
    for (const FunctionCost& row : functionCosts({&tree, 1}, profile.functions, metric)) {
        if (profile.functions.linkerName(row.function) == name)
            return row;
    }
    return {};
}

bool isNear(qint64 value, qint64 wanted, double share) {
    return qAbs(value - wanted) <= static_cast<qint64>(static_cast<double>(wanted) * share);
}

QString notices(const Profile& profile) {
    QString text;
    for (const std::string& line : profile.notices.lines())
        text += QString::fromStdString(line) + '\n';
    return text;
}

} // namespace

class FunctionsTest : public QObject {
    Q_OBJECT

    static void addBuilds() {
        QTest::addColumn<QString>("plain");
        for (const char* name : {"plain", "plain_stripped", "plain_nopie", "plain_noplt"})
            QTest::newRow(name) << program(name);
    }

private slots:
    void countsWhatIsSafeToPatch_data() { addBuilds(); }
    void countsWhatIsSafeToPatch() {
        QFETCH(QString, plain);
        const Profile profile = recordUnchanged({plain, "traps"});
        for (const char* name : {"tiny", "relative", "branches", "callsFirst", "mayThrow", "loops", "loopsFromAfar",
                                 "enters", "readsCarry", "keepsRegisters", "touchesNothing"})
            QVERIFY2(callsOf(profile, name) == 100'000, name);
        QCOMPARE(callsOf(profile, "entered") + callsOf(profile, "returnsCarry"), 0);
        const QString counts = fact(profile, "Functions of " + QFileInfo(plain).fileName().toStdString());
        QVERIFY2(counts.contains("left alone") && !counts.contains(" 0 left alone"), qPrintable(counts));
    }

    void keepsPathsRightAfterJumps_data() { addBuilds(); }
    void keepsPathsRightAfterJumps() {
        QFETCH(QString, plain);
        const QString tree = shape(recordUnchanged({plain, "jumps"}));
        QVERIFY2(tree.contains("jumps(between*300000(leaps*300000(leaf*300000)) leaf*300000 printf)"),
                 qPrintable(tree));
    }

    void countsEndlessTailCallsAtABoundedDepth() {
        const Profile profile = recordUnchanged({program("plain"), "chains"});
        QCOMPARE(std::pair(callsOf(profile, "even"), callsOf(profile, "odd")), std::pair(1'000'001LL, 1'000'000LL));
        QVERIFY(std::ranges::max(profile.sections.at(0).tree.depth) < 16);
    }

    void showsFunctionsTheirTrueCallers_data() { addBuilds(); }
    void showsFunctionsTheirTrueCallers() {
        QFETCH(QString, plain);
        QCOMPARE(callsOf(recordUnchanged({plain, "looksUp"}), "passesOn"), 1);
    }

    void leavesTheReturnAddressesOfGeneratedCode() {
        const Profile profile = recordUnchanged({program("plain"), "generates"});
        QCOMPARE(callsOf(profile, "leaf"), 3);
        QVERIFY(notices(profile).contains("3 calls came from code"));
    }

    void letsAHandlerThrowFromAMovedInstruction() {
        QCOMPARE(callsOf(recordUnchanged({program("faults")}), "reads"), 3);
    }

    void countsEveryCallUnderSignals() {
        const Workspace here;
        const QByteArrayList counts = here.record({program("plain"), "interrupted"}).out.trimmed().split(' ');
        const Profile profile = here.load();
        QCOMPARE(callsOf(profile, "leaf"), counts.first().toLongLong());
        QCOMPARE(callsOf(profile, "inHandler"), counts.last().toLongLong());
    }

    void followsThreadsAndForks() {
        for (const char* clock : {"CAP_CLOCK=", "CAP_CLOCK=monotonic"}) {
            const Workspace here;
            QCOMPARE(here.run(QStringList{clock} + Workspace::recording({program("plain"), "spreads"})).out, "done\n");
            const Profile profile = here.load();
            QCOMPARE(callsOf(profile, "leaf"), 300'001);
            QCOMPARE(shapes(profile).filter("works(leaf*100000 pthread_exit)").size(), 3);
        }
    }

    void tellsWaitingFromComputing() {
        const Profile profile = recordUnchanged({program("plain"), "phases"});
        QCOMPARE(profile.metrics.at(1).name + ' ' + profile.metrics.at(2).name, "cpu waiting");
        const auto total = [&](const char* name, std::size_t metric) { return costOf(profile, name, metric).total; };
        QVERIFY2(isNear(total("computes", 1), 200 * kMillisecond, 0.5),
                 QByteArray::number(qint64{total("computes", 1)}));
        QVERIFY(total("rests", 2) > 150 * kMillisecond && total("rests", 1) < total("rests", 2) / 4);
        QVERIFY(isNear(total("main", 1) + total("main", 2), total("main", 0), 0.001));
        QVERIFY(profile.sections.at(0).samples.size() > 10 && fact(profile, "Run time").endsWith(" ms"));
    }

    void knowsTheLengthsOfCalls() {
        const Workspace here;
        QList<qint64> lengths;
        for (const QByteArray& line : here.record({program("plain"), "serves"}).out.trimmed().split('\n'))
            lengths += line.toLongLong();
        std::ranges::sort(lengths);
        const Profile profile = here.load();
        QVERIFY(isNear(costOf(profile, "rests").p50, lengths.at(49), 0.1));
        QVERIFY(isNear(costOf(profile, "rests").p99, lengths.at(98), 0.1));

        const Section& thread = profile.sections.at(0);
        QList<Span> slow;
        std::ranges::copy_if(thread.slowestCalls, std::back_inserter(slow), [&](const Span& call) {
            return profile.functions.linkerName(thread.tree.function[call.node]) == "rests" &&
                   call.end - call.start >= 59 * kMillisecond;
        });
        QVERIFY(slow.size() >= 2 && slow.last().start - slow.first().end >= 39 * 2 * kMillisecond);
    }

    void lengthsAgreeWithTheTotalWhereProbesTakeLong() {
        const Profile profile = recordUnchanged({program("plain"), "revisits"});
        const FunctionCost row = costOf(profile, "visits");
        QVERIFY2(isNear(row.p50 * row.calls, row.total, 0.4), qPrintable(QString("%1 %2").arg(row.p50).arg(row.total)));
        const Section& thread = profile.sections.at(0);
        QVERIFY(std::ranges::any_of(thread.slowestCalls, [&](const SlowCall& call) {
            return thread.tree.function[call.node] == row.function && call.inProbes > call.length() / 10;
        }));
    }

    void saysHowToSeeIntoTheThreadsOfALibrary() {
        QByteArray noise(8 << 20, 0);
        std::ranges::generate(noise, std::minstd_rand());
        const QStringList command{"xz", "-T2", "-1", "-kf", writeFile("noise", noise)};
        QVERIFY(notices(recordUnchanged(command)).contains("name the library with --functions"));
        QVERIFY(!notices(recordUnchanged(command, {"--functions", "liblzma"})).contains("--functions"));
    }

    void takesNothingOffALoopThatWaitsForADeadline() {
        QVERIFY(isNear(costOf(recordUnchanged({program("plain"), "spinsOften"}), "spins").p50, 12'000, 0.1));
    }

    void thinsSamplesAndKeepsTheirTime() {
        const Workspace here;
        here.record({program("plain"), "crowds"});
        std::size_t samples = 0;
        qint64 sampled = 0;
        qint64 timed = 0;
        const Profile profile = here.load();
        for (const Section& thread : profile.sections) {
            samples += thread.samples.size();
            timed += thread.total(0);
            for (std::size_t sample = 0; sample < thread.samples.size(); ++sample)
                sampled += thread.samples.weights[0][sample];
        }
        QVERIFY2(samples < 90'000 && isNear(sampled, timed, 0.3),
                 qPrintable(QString("%1 %2 %3").arg(samples).arg(sampled).arg(timed)));
    }

    void timesAPathAgainWhenItsCallsGrowLong() {
        const Profile profile = recordUnchanged({program("plain"), "slowsDown"});
        const FunctionCost row = costOf(profile, "mostlyQuick");
        QVERIFY(row.calls == 300'020 && (row.marks & Sampled) && row.total >= 400 * kMillisecond);
        const Section& thread = profile.sections.at(0);
        QVERIFY(std::ranges::any_of(thread.slowestCalls,
                                    [&](const Span& call) { return thread.tree.function[call.node] == row.function; }));
    }

    void keepsCountsRightWithTooManyPaths() {
        for (const char* limit : {"CAP_MAX_PATHS=", "CAP_MAX_PATHS=50000"}) {
            const Workspace here;
            here.run(QStringList{limit} + Workspace::recording({program("plain"), "branchesOut"}));
            const Profile profile = here.load();
            QCOMPARE(callsOf(profile, "left") + callsOf(profile, "right"), (1 << 19) - 1);
            QVERIFY(profile.sections.at(0).tree.size() < 300'000 && notices(profile).contains("(other call paths)"));
        }
    }

    void patchesOwnLibrariesAndThoseThatAreNamed() {
        const QStringList command{program("caller_lazy"), "unwinding"};
        QVERIFY(!fact(recordUnchanged(command), "Functions of libcallee.so").isEmpty());
        QVERIFY(fact(recordUnchanged(command), "Functions of libc.so.6").isEmpty());
        QVERIFY(fact(recordUnchanged(command, {"--callers", "libc"}), "Functions of caller_lazy").isEmpty());
        for (const char* scenario : {"traps", "spreads"})
            QVERIFY(callsOf(recordUnchanged({program("plain"), scenario}, {"--functions", "*"}), "malloc") > 0);
    }

    void samplesWhatItCannotPatch() {
        for (const QString& path : {qEnvironmentVariable("PATH"), QString("/no/perf")}) {
            const Workspace here;
            const Outcome outcome =
                here.run(QStringList{"PATH=" + path} + Workspace::recording({program("plain_static"), "phases"}));
            QVERIFY2(outcome.status == 0 && outcome.err.count("linked statically") == 1, outcome.err);
            const Profile profile = here.load();
            QVERIFY(profile.sections.at(0).total(profile.defaultMetric) > 50 * kMillisecond);
            QVERIFY(notices(profile).contains("linked statically"));
        }
    }

    void givesTheLengthOfARunThatIsTooShortToSample() {
        const Profile profile = recordUnchanged({program("plain_static"), "none"});
        QVERIFY(profile.sections.at(0).total(profile.defaultMetric) > 0 && !notices(profile).contains("empty"));
    }

    void chargesNoRunWithTheComputingOfThoseBefore() {
        const Profile profile = recordUnchanged({program("plain_static"), "rests"}, {"--repeat", "3"});
        QCOMPARE(profile.dumps.size(), 3U);
        qint64 most = -1;
        for (std::size_t metric = 0; metric < profile.metrics.size(); ++metric)
            for (const Section& section : profile.sections)
                if (profile.metrics[metric].name.starts_with("cpu"))
                    most = std::max<qint64>(most, section.total(metric));
        QVERIFY2(most >= 0 && most < 75 * kMillisecond, QByteArray::number(most));
    }

    void givesEveryRunItsSignalsAfterPerfHasRefused() {
        const Workspace here;
        here.write("perf", "#!/bin/sh\nexit 1\n");
        QFile::setPermissions(here.path("perf"), QFile::ReadOwner | QFile::ExeOwner);
        const QStringList start{"env", "--ignore-signal=CHLD", "PATH=" + here.path()};
        const QStringList command{program("plain_static"), "showsSignals"};
        QCOMPARE(here.run(start + command).out, "0 1\n");
        const Outcome outcome = here.run(start + Workspace::recording(command, {"--repeat", "2"}));
        QVERIFY2(outcome.err.contains("perf cannot sample here"), outcome.err);
        QCOMPARE(outcome.out, "0 1\n0 1\n");
    }

    void showsTheRunSoFar() {
        const Workspace here;
        QProcess recording;
        here.start(recording, Workspace::recording({"cat"}, {"--live", "live.cap"}));
        QTRY_VERIFY_WITH_TIMEOUT(here.has("live.cap"), 60'000);
        QVERIFY(shape(here.load("live.cap")).contains("read!"));
        recording.closeWriteChannel();
        QVERIFY(recording.waitForFinished() && !here.has("live.cap") && here.load().dumps.size() == 1);
    }

    void restsNoFindingOnProbes() {
        const auto findings = [](const QByteArray& timePerCall) {
            const QByteArray dump =
                "Call Profile of p  -  01/01/2027  12:00:00\n\nAll times are in microseconds.\n"
                "Probe cost: 20 ns per compiled call and 25 ns per patched call\n\n"
                "T h r e a d  #1:   (pid|tid=0x1|0x1   Client:pid|tid=0x0|0x0)\n"
                "Depth\tRoutine\tCalls\tTot Time\tTime/Call\tTot Time\tTime/Call\tFirst Time\tMin Time\tMax Time\n\n"
                "  0\t p:work\t1\t50\t50\t50\t50\t50\tn/a\tn/a\n"
                "  0\t p:tiny\t1000000\tN000\t0\tN000\t0\tn/a\tn/a\tn/a\n\n<<<< END OF LISTINGS >>>>\n";
            return runCapview({"report", "--view", "findings", "-"},
                              QByteArray(dump).replace("N000", timePerCall + "000"))
                .out;
        };
        QVERIFY(findings("90").contains("tiny"));
        QVERIFY(!findings("9").contains("tiny"));
    }

    void leavesStockProgramsUnchanged_data() {
        QTest::addColumn<QStringList>("command");
        QTest::newRow("bash") << QStringList{"bash", "-c",
                                             "f() { echo $(($1 * 2)); }; trap 'f 4' EXIT; f 1 | sort; exit 3"};
        QTest::newRow("perl") << QStringList{"perl", "-e",
                                             "eval { die qq(x\\n) }; print $@, join(',', sort map { $_ ** 2 } 1..999)"};
        QTest::newRow("python3") << QStringList{
            "python3", "-c", "import json, re; print(re.sub('1+', '-', json.dumps(list(range(9999)))))"};
        QTest::newRow("git") << QStringList{"git", "hash-object", "--stdin"};
        QTest::newRow("g++") << QStringList{"g++", "-O2", "-S", "-o", "-", "-x", "c++", "-"};
    }
    void leavesStockProgramsUnchanged() {
        QFETCH(QStringList, command);
        const Profile profile = recordUnchanged(command, {}, "int twice(int n) { return 2 * n; }\n");
        QVERIFY(
            std::ranges::any_of(profile.sections, [](const Section& section) { return section.tree.size() > 100; }));
    }
};

QTEST_GUILESS_MAIN(FunctionsTest)
#include "functions_test.moc"
