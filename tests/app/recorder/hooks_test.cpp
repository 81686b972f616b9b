// Programs compiled with -finstrument-functions. The expected trees are worked out from their sources in programs/.

#include "tests/app/recorder/workspace.h"
#include "tests/support/profiles.h"

#include <QFileInfo>
#include <QRegularExpression>
#include <QTest>

using namespace capview;
using namespace capview::test;

class HooksTest : public QObject {
    Q_OBJECT

    static void addBuilds(const QString& name = "nesting") {
        QTest::addColumn<QString>("build");
        QTest::addColumn<QString>("clock");
        for (const char* variant : {"", "_O0", "_clang_O0", "_clang_O2"}) {
            const QString build = name + variant;
            if (QFileInfo::exists(program(build)))
                QTest::newRow(qPrintable(build)) << program(build) << "";
            else
                qWarning("%s is not tested: Clang is not installed", qPrintable(build));
        }
        QTest::newRow("monotonic clock") << program(name) << "monotonic";
    }

    static Outcome recordBuild(const Workspace& here, const QString& scenario) {
        QFETCH(QString, build);
        QFETCH(QString, clock);
        return here.run(QStringList{"CAP_CLOCK=" + clock} + Workspace::recording({build, scenario}));
    }

private slots:
    void countsEveryPath_data() { addBuilds(); }
    void countsEveryPath() {
        const Workspace here;
        QCOMPARE(recordBuild(here, "plain").out, "3\n");
        // GCC gives static functions of C linkage their plain names, and Clang mangles them.
        QCOMPARE(shape(here.load()).replace(QRegularExpression("_ZL\\d(\\w+)v"), "\\1"),
                 "plain(hidden*3(leaf*3) manyArguments*3(leaf*3) inlined*3(leaf*3) growing*3(inlined*3(leaf*3) leaf*3) "
                 "roomy*3 compare fibonacci(fibonacci*2(fibonacci*4(fibonacci*2))))");
    }

    void followsExceptionsAndJumps_data() { addBuilds(); }
    void followsExceptionsAndJumps() {
        for (const char* scenario : {"throwing", "jumping"}) {
            const Workspace here;
            QCOMPARE(recordBuild(here, scenario).status, 0);
            QCOMPARE(shape(here.load()), "unwinding(middle*5(escape*5) roomy*3 other*2(escape*2) "
                                         "recurse(recurse(recurse*2(recurse*2(escape)) leaf)) leaf)");
        }
    }

    void agreesWithAWanderingProgram_data() { addBuilds("wandering"); }
    void agreesWithAWanderingProgram() {
        for (int seed = 1; seed <= 3; ++seed) {
            const Workspace here;
            const QString account = recordBuild(here, QString::number(seed)).out;
            QVERIFY(account.size() > 1000);
            QCOMPARE(shape(here.load()).remove('!'), account);
        }
    }

    void losesNoCallToSignals_data() { addBuilds(); }
    void losesNoCallToSignals() {
        const Workspace here;
        const QList<QByteArray> counts = recordBuild(here, "interrupted").out.trimmed().split(' ');
        QCOMPARE(counts.size(), 2);
        const Profile profile = here.load();
        QCOMPARE(callsOf(profile, "leaf"), counts[0].toLongLong());
        QCOMPARE(callsOf(profile, "handler"), counts[1].toLongLong());
        QCOMPARE(callsOf(profile, "inHandler"), counts[1].toLongLong());
        QVERIFY2(!shape(profile).contains('!'), qPrintable(shape(profile)));
        QCOMPARE(profile.sections[0].tree.end[1], profile.sections[0].tree.size());
    }

    void nestsHandlersOnASignalStack_data() { addBuilds(); }
    void nestsHandlersOnASignalStack() {
        const Workspace here;
        QCOMPARE(recordBuild(here, "signal-stack").status, 0);
        QCOMPARE(shape(here.load()), "belowSignalStack(signalled*3(handler*3(inHandler*3) leaf*2) leaf)");
    }

    void runsFibers_data() { addBuilds(); }
    void runsFibers() {
        const Workspace here;
        QCOMPARE(recordBuild(here, "fibers").out, "fiber 0\nfiber 1\nfiber 2\n");
        QCOMPARE(shape(here.load()).replace("_ZL6hiddenv", "hidden"),
                 "fibers(resume*3(fiber(leaf yield) leaf*2 yield*2) hidden(leaf))");
    }

    void timesFirstShortestAndLongest_data() {
        QTest::addColumn<QString>("clock");
        QTest::newRow("as chosen") << "";
        QTest::newRow("monotonic") << "monotonic";
    }
    void timesFirstShortestAndLongest() {
        QFETCH(QString, clock);
        const Workspace here;
        const Outcome outcome =
            here.run(QStringList{"CAP_CLOCK=" + clock} + Workspace::recording({program("lives"), "naps"}));
        const Profile profile = here.load();
        QCOMPARE(shape(profile), "naps(nap*3)");
        QVERIFY(fact(profile, "Clock").contains(clock));
        QVERIFY(fact(profile, "Probe cost").contains(QRegularExpression("^[1-9]\\d* ns per compiled call and [1-9]")));

        // Each call lasts at least as long as it slept, and at most as long as its caller saw.
        std::vector<Cost> seen;
        for (const QByteArray& line : outcome.out.trimmed().split('\n'))
            seen.push_back(line.toLongLong());
        const auto isBetween = [](Cost time, Cost least, Cost most) {
            return time > least * 0.99 && time < most * 1.01;
        };
        const CallTree& tree = profile.sections[0].tree;
        QVERIFY(isBetween(tree.lengths[2].first, 40'000'000, seen.at(0)));
        QVERIFY(isBetween(tree.lengths[2].shortest, 10'000'000, std::ranges::min(seen)));
        QVERIFY(isBetween(tree.lengths[2].longest, 40'000'000, std::ranges::max(seen)));
        QVERIFY(isBetween(tree.costs[0].total[2], 70'000'000, seen.at(0) + seen.at(1) + seen.at(2)));
        QVERIFY(qAbs(tree.costs[0].self[1] + tree.costs[0].total[2] - tree.costs[0].total[1]) <= 1);
    }

    void survivesReplacedLibraryFunctions() {
        const Workspace here;
        QCOMPARE(here.run(QStringList{"CAP_CLOCK=monotonic"} + Workspace::recording({program("own_malloc")})).status,
                 0);
        const Profile profile = here.load();
        QCOMPARE(shapes(profile).last(), "allocates(malloc*5)");
        QVERIFY(profile.sections.back().total(0) >= 4'900'000);
        QCOMPARE(callsOf(profile, "mmap") + callsOf(profile, "clock_gettime"), 0);
    }

    void givesEachThreadItsNamedTree() {
        const Workspace here;
        QCOMPARE(here.record({program("lives"), "threads"}).status, 0);
        const Profile profile = here.load();
        QMap<QString, QString> byName;
        for (std::size_t i = 0; i < profile.sections.size(); ++i)
            byName[QString::fromStdString(profile.sections[i].label).section(' ', 1)] = shape(profile, i);
        QCOMPARE(byName.keys(), QStringList({"cancelled", "lives", "outlives", "quits", "returns"}));
        QCOMPARE(byName["lives"], "threads");
        QCOMPARE(byName["returns"], "worker(before*300000) cleanUp");
        QCOMPARE(byName["quits"], "worker(before*300000 quit)");
        QCOMPARE(byName["cancelled"], "worker(before*300000 block)");
        QCOMPARE(byName["outlives"], "worker!(before*300000 block!)");
    }

    void namesFunctionsOfUnloadedLibraries() {
        const Workspace here;
        for (const QString name : {"libplugin_one.so", "libplugin_two.so"})
            QFile::copy(program(name), here.path(name));
        const Outcome outcome = here.record(
            {program("lives"), "plugins", "./libplugin_one.so", "./libplugin_two.so", "./libplugin_one.so"});
        const QList<QByteArray> addresses = outcome.out.split('\n');
        QCOMPARE(addresses.value(0), addresses.value(1));
        const Profile profile = here.load();
        QCOMPARE(shape(profile), "plugins(entry*2(one*2) entry(two))");
        QCOMPARE(profile.functions.module(profile.sections[0].tree.function[4]), "libplugin_two.so");
    }

    void saysWhenNamesAreLost() {
        const Workspace here;
        QFile::copy(program("lives"), here.path("lives"));
        QProcess process;
        here.start(process, Workspace::recording({"./lives", "serves"}));
        QVERIFY(nextLine(process).toInt() > 0);
        QFile::remove(here.path("lives"));
        QFile::copy(program("nesting"), here.path("lives"));
        process.closeWriteChannel();
        QVERIFY(process.waitForFinished());
        const Profile profile = here.load();
        QVERIFY(shape(profile).contains(QRegularExpression("^\\S+\\+0x\\w+\\(\\S+\\+0x\\w+\\)$")));
        QVERIFY(noticesOf(profile).contains("lives was changed or removed"));
    }

    void timesAssembly() {
        const Workspace here;
        QCOMPARE(here.run({program("assembly")}).out, "165\n166.5\n168\n");
        QCOMPARE(shape(here.load("assembly.end")), "main(scaled*3(multiply*3))");
    }

    void recordsDeepRecursion() {
        const Workspace here;
        QCOMPARE(here.record({program("lives"), "dives", "100000"}).status, 0);
        const Profile profile = here.load();
        QCOMPARE(callsOf(profile, "dive"), 100'000);
        QVERIFY(shape(profile).endsWith(") after)"));
        QCOMPARE(noticesOf(profile), "");
    }

    void reportsCallsThatAreTooDeep() {
        const Workspace here;
        QCOMPARE(here.record({program("lives"), "dives", "263000"}).status, 0);
        const Profile profile = here.load();
        QVERIFY(shape(profile).endsWith(") after)"));
        const qint64 missing = 263'000 + 1 - callsOf(profile, "dive");
        QVERIFY2(noticesOf(profile).contains(QString("%1 calls are missing").arg(missing)),
                 qPrintable(noticesOf(profile)));
    }

    void runsOnWhenMemoryRunsOut() {
        const Workspace here;
        const Outcome outcome =
            here.run(QStringList{"CAP_MAX_PATHS=1000"} + Workspace::recording({program("lives"), "branches"}));
        QCOMPARE(outcome.out, "done\n");
        const Profile profile = here.load();
        QCOMPARE(callsOf(profile, "branches") + callsOf(profile, "left") + callsOf(profile, "right"), 1000);
        QVERIFY(noticesOf(profile).contains("3096 calls are missing"));
        QVERIFY(outcome.err.contains("3096 calls are missing"));
    }

    void neverWritesIntoTheProgramsFiles() {
        const Workspace here;
        here.run({"CAP_MAX_PATHS=10", program("lives_linked"), "reopens"});
        QVERIFY(noticesOf(here.load("lives_linked.end")).contains("calls are missing"));
        QVERIFY(here.has("data"));
        QCOMPARE(here.read("data"), "");
    }

    void runsOnWithLittleAddressSpace() {
        for (const char* limit : {"--as=18000000", "--as=32000000"}) {
            const Workspace here;
            const Outcome outcome = here.run({"prlimit", limit, program("lives_linked"), "simple"});
            QCOMPARE(outcome.status, 0);
            QCOMPARE(outcome.out, "done\n");
            if (here.has("lives_linked.end"))
                QCOMPARE(shape(here.load("lives_linked.end")), "simple(aFunctionWithARatherLongName)");
            else
                QVERIFY2(outcome.err.contains("no shared memory"), outcome.err);
        }
    }

    void runsOnWhenTheDiskIsFull() {
        const Workspace here;
        here.run({program("lives_linked"), "simple"});
        const QByteArray earlier = here.read("lives_linked.end");
        Outcome outcome = here.run({"prlimit", "--fsize=5000", program("lives_linked"), "branches"});
        QCOMPARE(outcome.status, 0);
        QVERIFY(outcome.err.contains("lives_linked.end: File too large"));
        QCOMPARE(here.read("lives_linked.end"), earlier);

        outcome =
            here.run(QStringList{"prlimit", "--fsize=5000"} + Workspace::recording({program("lives"), "branches"}));
        QCOMPARE(outcome.out, "done\n");
        QCOMPARE(outcome.err, "capview: cannot write out.cap: File too large\n");
        QVERIFY(!here.has("out.cap"));
    }
};

QTEST_GUILESS_MAIN(HooksTest)
#include "hooks_test.moc"
