// diff, through the real program.

#include "tests/app/cli/shop_reports.h"

#include <QTest>

using namespace capview::test;

class DiffCommandTest : public QObject, ShopRuns {
    Q_OBJECT

private slots:
    void diffListsTheBiggestChangeFirst() {
        QCOMPARE(rows(json({"diff", old_, new_})["functions"], {"name", "old.self", "new.self"}),
                 "get(long) 30000 null, get(int) 20000 45000, put null 25000, main 10000 10000, copy 45000 45000, work "
                 "95000 95000");
        const QString text = runCapview({"diff", old_, new_}).out.simplified();
        for (const char* line : {"Change: +20.0 µs (+10.0 %)", "-30.0 µs gone", "+25.0 µs new", "+25.0 µs +125 %"})
            QVERIFY2(text.contains(line), line);
        QCOMPARE(runCapview({"diff", old_, new_, "--format", "csv", "--top", "1"}).out.split('\n')[1],
                 "shop,get(long),1,,-1,30000,,-30000,30000,,-30000");
        QCOMPARE(rows(json({"diff", old_, new_, "--view", "tree", "--min-percent", "5"})["nodes"], {"depth", "name"}),
                 "0 shop, 1 main, 2 get(long), 2 get(int), 2 put");
        QCOMPARE(rows(json({"diff", old_, old_, "--section", "1", "--section", "2", "--view", "callers", "--function",
                            "copy"})["edges"],
                      {"name", "old.calls", "new.calls"}),
                 "get(int) 400 null, work null 50, copy 400 50");
    }

    void diffGivesEachModuleItsOwnCost() {
        const auto modules = [](const QString& old, const QString& now) {
            return rows(json({"diff", old, now, "--view", "modules"})["modules"], {"module", "old.self", "new.self"});
        };
        QCOMPARE(modules(writeFile("shared.cap", capDump({"0 app:main 1 50 10\n1 libz:pack 1 40 40"})),
                         writeFile("static.cap", capDump({"0 app:main 1 45 10\n1 app:pack 1 35 35"}))),
                 "libz 40000 null, app 10000 45000");
        // The program was renamed, and lost a function.
        QCOMPARE(modules(writeFile("v1.cap", capDump({"0 v1:main 1 50 10\n1 v1:slow 1 40 40"})),
                         writeFile("v2.cap", capDump({"0 v2:main 1 10 10"}))),
                 "v2 50000 10000");
        // One library took the place of another.
        QCOMPARE(modules(writeFile("ssl.cap", capDump({"0 ssl:_init 1 1 1\n0 ssl:read 1 90 90\n0 ssl:??? 1 9 9"})),
                         writeFile("z.cap", capDump({"0 z:_init 1 1 1\n0 z:pack 1 5 5\n0 z:??? 1 2 2"}))),
                 "ssl 100000 null, z null 8000");
    }

    void diffFollowsAFunctionThatMoved() {
        const QString old = writeFile("before.cap", capDump({"0 app:main 1 50 10\n1 libz:pack 1 40 40"}));
        const QString now = writeFile("after.cap", capDump({"0 app:main 1 45 10\n1 app:pack 1 35 35"}));
        QCOMPARE(rows(json({"diff", old, now, "--view", "tree", "--function", "pack"})["nodes"],
                      {"name", "old.total", "new.total"}),
                 "shop 40000 35000, pack 40000 35000");
        const QString both =
            writeFile("both.cap", capDump({"0 app:main 1 53 10\n1 libz:pack 1 40 40\n1 app:pack 1 3 3"}));
        QCOMPARE(rows(json({"diff", old, both, "--view", "tree", "--function", "app:pack"})["nodes"],
                      {"name", "old.total", "new.total"}),
                 "shop 0 3000, pack null 3000");
    }

    void diffTakesTheLastRun() {
        const QString runs = writeFile("runs.cap", capDump({kMain, kWorker}) + capDump({kWorker}));
        QCOMPARE(json({"diff", old_, runs})["change"], -100'000);
    }

    void diffNeverTakesOneEventForAnother() {
        const QByteArray wall = "a 1 1.0: 5 cpu-clock:\n\t1 f (m)\n\n", task = "a 1 2.0: 7 task-clock:\n\t1 f (m)\n\n";
        const Outcome outcome = runCapview({"diff", writeFile("one.perf", task), writeFile("two.perf", wall + task)});
        QCOMPARE(outcome.status, 1);
        QVERIFY(outcome.err.contains("does not measure cpu-clock"));
    }

    void diffFailsAboveALimit() {
        const auto status = [&](const QStringList& options) {
            return runCapview(QStringList{"diff", old_, new_, "--fail-above"} + options).status;
        };
        QCOMPARE(status({"10"}), 0);
        QCOMPARE(status({"9.9%"}), 3);
        QCOMPARE(status({"41", "--function", "get(int)"}), 3);
        QCOMPARE(status({"42", "--function", "get(int)"}), 0);
        QCOMPARE(status({"1000", "--function", "put"}), 3);
        QVERIFY(runCapview({"diff", old_, new_, "--fail-above", "41", "--function", "get(int)"})
                    .out.simplified()
                    .contains("+25.0 µs +41.7 % 60.0 µs 85.0 µs"));
        QCOMPARE(status({"0", "--function", "get(long)"}), 0);
    }
};

QTEST_GUILESS_MAIN(DiffCommandTest)
#include "diff_command_test.moc"
