// What bpftrace, DTrace and bcc print, and the units of counts that have none.

#include "tests/support/profiles.h"
#include "tests/support/program.h"
#include "tests/support/seeds.h"

#include <QTest>

using namespace capview;
using namespace capview::test;

namespace {

const QByteArray kProgram = R"(#include <unistd.h>
void turn(long size) {}
void grind(void) { for (int size = 0; size < 30; ++size) turn(size); }
void sift(void) { for (int size = 0; size < 12; ++size) turn(size); }
void rest(void) { sleep(60); }
int main(void) { grind(); sift(); grind(); rest(); }
)";

} // namespace

class StackCountsTest : public QObject {
    Q_OBJECT

private slots:
    void bpftraceAgreesWithTheProgram() {
        const QString source = writeFile("mill.c", kProgram), program = source.chopped(2);
        QCOMPARE(runProgram("gcc", {"-O0", source, "-o", program}).status, 0);
        // The maps are printed while the program rests, since bpftrace finds names only in a living process.
        // It also sometimes skips those that it should print as it exits.
        const QString script = "uprobe:%1:turn /pid == cpid/ { @calls[kstack, ustack, comm] = count(); "
                               "@sums[ustack(perf)] = sum(arg0); @sizes[ustack] = hist(arg0); } "
                               "uprobe:%1:rest /pid == cpid/ { print(@calls); print(@sums); print(@sizes); "
                               "clear(@calls); clear(@sums); clear(@sizes); exit(); }";
        const Outcome traced = runProgram("bpftrace", {"-c", program, "-e", script.arg(program)});
        if (!traced.out.contains("turn+"))
            QSKIP("bpftrace is not installed, or may not trace here");
        const SharedProfile profile = load(traced.out);
        QCOMPARE(rowOf(*sliceBy(profile, "@calls"), "grind").total, 60);
        QCOMPARE(rowOf(*sliceBy(profile, "@calls"), "turn").self, 72);
        QCOMPARE(totalOf(profile, "@sums"), 2 * (29 * 30 / 2) + 11 * 12 / 2);
        QVERIFY(sectionsOf(*profile).startsWith("mill|"));
        QVERIFY(noticesOf(*profile).contains("histogram, are left out (3)") && !profile->notices.isDamaged());
    }

    void mapsOfBpftrace() {
        const SharedProfile profile = load(seedFile("maps.bpftrace.txt"));
        QCOMPARE(sectionsOf(*profile), "mill|oven|sample");
        QCOMPARE(profile->metrics.size(), 2U);
        const SharedSlice samples = sliceBy(profile, "samples"), bytes = sliceBy(profile, "@bytes");
        QVERIFY2(outline(*samples).startsWith(
                     "main 0 7\n Mill::operator+(int, int) 0 5\n  read 0 5\n   entry_SYSCALL_64_after_hwframe 0 5\n"
                     "    vfs_read 5 5\n read 0 2\n  asm_exc_page_fault 2 2\n(no stack) 1 1\n"),
                 qPrintable(outline(*samples)));
        QCOMPARE(rowOf(*bytes, "malloc").self, 4096);
        QCOMPARE(profile->functions.module(rowOf(*bytes, "malloc").function), "libc.so.6");
        QVERIFY(noticesOf(*profile).contains("histogram, are left out (1)") && !profile->notices.isDamaged());
    }

    void aDeletedProgramKeepsItsName() {
        const SharedSlice slice = sliceOf("@[\n\t401136 turn+6 (/opt/mill (deleted))\n]: 7\n");
        QCOMPARE(slice->names().module(rowOf(*slice, "turn").function), "mill");
    }

    void aggregationsOfDtrace() {
        const SharedProfile profile = load(seedFile("stacks.dtrace.txt"));
        const SharedSlice slice = sliceBy(profile, "samples");
        QCOMPARE(outline(*slice), "main 0 9\n __read 0 4\n  sys_syscall 0 4\n   read 4 4\n grind(int, char) 3 3\n "
                                  "0x1040 2 2\n(no stack) 1 1\n");
        QCOMPARE(sectionsOf(*profile), "mill|77|oven");
        QCOMPARE(profile->functions.module(rowOf(*slice, "read").function), "genunix");
        QCOMPARE(
            outline(*sliceOf("\n    mill`mill::run::_$u7b$$u7b$closure$u7d$$u7d$::h0123456789abcdef+0x1e8\n      2\n")),
            "mill::run::{{closure}} 2 2\n");
        QCOMPARE(noticesOf(*profile), "");
    }

    void stacksOfBcc() {
        const QByteArray stacks = "    schedule\n    --\n    read\n    -                tar (18)\n        20\n\n";
        QCOMPARE(outline(*sliceOf(stacks)), "read 0 20\n schedule 20 20\n");
        const SharedProfile waits = load("Tracing off-CPU time (us) of all threads... Hit Ctrl-C to end.\n^C" + stacks);
        QCOMPARE(rowOf(*sliceBy(waits, "waiting"), "schedule").self, 20'000);
        QCOMPARE(sectionsOf(*waits), "tar (18)");
        QCOMPARE(outline(*sliceOf("    b'schedule'\n    b'read'\n    -                tar (18)\n        20\n")),
                 "read 0 20\n schedule 20 20\n");

        const SharedProfile woken =
            load("Tracing blocked time (us) by kernel off-CPU and waker stack for 5 secs.\n\n"
                 "    waker:           oven 7\n    pipe_write\n    --               --\n"
                 "    schedule\n    entry_SYSCALL_64\n    target:          mill 8\n        20\n");
        QCOMPARE(sectionsOf(*woken), "mill 8");
        QCOMPARE(outline(*sliceBy(woken, "waiting")), "entry_SYSCALL_64 0 20000\n schedule 0 20000\n  -- 0 20000\n"
                                                      "   pipe_write 0 20000\n    waker: oven 7 20000 20000\n");
    }

    void aStackWithoutItsCountIsDamage() {
        for (const auto& [name, end] : {std::pair{"maps.bpftrace.txt", ", oven"},
                                        {"maps.bpftrace.txt", " 4096"},
                                        {"stacks.dtrace.txt", "  oven"}}) {
            const QByteArray whole = seedFile(name);
            QVERIFY2(load(whole.left(whole.indexOf(end)))->notices.isDamaged(), end);
        }
        QVERIFY(load(seedFile("maps.bpftrace.txt").replace(", oven]: 2\n", ""))->notices.isDamaged());
    }

    void countsTakeAUnit() {
        const QString path = writeFile("counts", "main;grind 1.5\n");
        const auto report = [&](const char* unit) { return runCapview({"report", "--unit", unit, path}).out; };
        QVERIFY(report("ms").contains("1.50 ms"));
        QCOMPARE(loadFile({.path = path, .unit = "bytes"})->metrics[0].kind, Metric::Kind::Bytes);
        QCOMPARE(loadFile({.path = path, .unit = "cycles"})->metrics[0].name, "cycles");
        QCOMPARE(totalOf(loadFile({.path = writeFile("two", "a;b 1 2\na 3 4\n"), .unit = "us"}), "before"), 4000);
        QCOMPARE(totalOf(loadFile({.path = writeFile("map", "@[\n    f+1\n]: 3\n"), .unit = "s"}), "time"),
                 3'000'000'000);
    }
};

QTEST_GUILESS_MAIN(StackCountsTest)
#include "stack_counts_test.moc"
