// `capview record` and `control`, and the calls of cap.h.

#include "model/compare/runs.h"
#include "model/query/scope.h"
#include "tests/app/recorder/workspace.h"
#include "tests/support/profiles.h"

#include <QDir>
#include <QTest>

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

using namespace capview;
using namespace capview::test;

class RecordTest : public QObject {
    Q_OBJECT

    /// The permissions of the recordings that a process has mapped, as its parent holds them.
    static QByteArray sharedMemoryOf(const QByteArray& process) {
        const QString script =
            "find /proc/$(cut -d' ' -f4 /proc/$0/stat)/fd -lname '/memfd:capview*' | xargs stat -Lc %a";
        return Workspace().run({"sh", "-c", script, process}).out;
    }

private slots:
    void saysWhatItWroteAndKeepsThePreviousFile() {
        const Workspace here;
        const Outcome first = here.run({CAPVIEW_BINARY, "record", program("lives"), "simple"});
        QCOMPARE(first.out, "done\n");
        QCOMPARE(first.err, "capview: wrote lives.cap (2 call paths in 1 thread); open it with: capview lives.cap\n");
        here.run({CAPVIEW_BINARY, "record", "--", program("lives"), "wanders"});
        QCOMPARE(shapes(here.load("lives.cap")), {"wanders(after)"});
        QCOMPARE(shapes(here.load("lives.cap.old")), {kSimple});
        QCOMPARE(QDir(here.path()).entryList(QDir::Files).size(), 2);
    }

    void repeatsIntoOneFile() {
        const Workspace here;
        const Outcome outcome = here.record({program("lives"), "simple"}, {"--repeat", "3"});
        QCOMPARE(outcome.out, "done\ndone\ndone\n");
        const auto profile = std::make_shared<const Profile>(here.load());
        QCOMPARE(shapes(*profile), QStringList(3, kSimple));
        QCOMPARE(runsOf({profile, lastRunScope(*profile), 0}).size(), 3U);
        QCOMPARE(QDir(here.path()).entryList(QDir::Files), {"out.cap"});
        QVERIFY(here.run({CAPVIEW_BINARY, "diff", "out.cap", "out.cap"}).out.contains("the mean of 3 runs"));
        QCOMPARE(here.record({"true"}, {"--repeat", "0"}).status, 2);
    }

    void repeatsStopAtARunThatEndsOtherwise() {
        const Workspace here;
        const QString script = "echo run; test -e twice && exit 7; test -e once && : > twice; : > once";
        const Outcome outcome = here.record({"sh", "-c", script}, {"--repeat", "5"});
        QCOMPARE(outcome.out, "run\nrun\nrun\n");
        QCOMPARE(outcome.status, 7);
        QVERIFY2(outcome.err.contains("run 3 did not end as") && outcome.err.contains("(2 runs)"), outcome.err);
    }

    void saysWhyNoWindowOpens() {
        const Workspace here;
        const Outcome outcome = here.run(QStringList{"DISPLAY=", "WAYLAND_DISPLAY=", "QT_QPA_PLATFORM="} +
                                         Workspace::recording({program("lives"), "simple"}, {"--open"}));
        QCOMPARE(outcome.status, 0);
        QVERIFY2(outcome.err.contains("wrote out.cap") && outcome.err.contains("no display"), outcome.err);
    }

    void leavesTheProgramItsSurroundings() {
        const Workspace here;
        const QString script =
            "cat; printf '[%s]' \"$@\"; ls /proc/self/fd; grep -E '^Sig(Blk|Ign)' /proc/self/status; "
            "env | grep -vE '^(CAP_|LD_PRELOAD|ASAN_OPTIONS)' | sort; echo oh >&2; exit 42";
        const QStringList command{"sh", "-c", script, "sh", "--help", "", "a b", "-o"};
        const QStringList ignoring{"env", "--ignore-signal=HUP", "LC_ALL=C"};
        const Outcome bare = here.run(ignoring + command, "input\n");
        const Outcome recorded = here.run(ignoring + Workspace::recording(command, {"--imports", "*"}), "input\n");
        QVERIFY(bare.out.startsWith("input\n[--help][][a b][-o]"));
        QCOMPARE(recorded.out, bare.out);
        QVERIFY(recorded.err.contains("oh\n"));
        QCOMPARE(recorded.status, 42);
    }

    void saysWhenNothingWasTimed() {
        const Workspace here;
        here.write("out.cap", "earlier");
        here.write("out.cap.old", "earliest");
        const Outcome outcome = here.record({"true"}, {"--callers", "libnone"});
        QVERIFY(outcome.err.contains("no module named libnone was loaded"));
        QVERIFY(outcome.err.contains("try without --imports and --callers"));
        QCOMPARE(here.read("out.cap"), "earlier");
        QCOMPARE(here.read("out.cap.old"), "earliest");

        here.write("my.ini", "[EXES]\ncaller_lazy");
        QVERIFY(here.run({"CAP_INI=my.ini", kPreload, program("caller_lazy"), "mixed"})
                    .err.contains("-finstrument-functions"));
        QVERIFY(!here.has("caller_lazy.end"));
    }

    void refusesWhatCannotWork_data() {
        QTest::addColumn<QStringList>("words");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("message");
        QTest::newRow("no program") << QStringList{"record"} << 2 << "name the program";
        QTest::newRow("missing") << QStringList{"record", "./none"} << 1 << "cannot run ./none: No such file";
        QTest::newRow("a folder") << QStringList{"record", "-o", "x", "/"} << 1 << "cannot run /: Permission denied";
        QTest::newRow("no folder") << QStringList{"record", "-o", "a/b", "true"} << 1 << "cannot write a/b";
        QTest::newRow("not a file") << QStringList{"record", "-o", ".", "true"} << 1 << "not an ordinary file";
        QTest::newRow("both ways") << QStringList{"record", "--sample", "--imports", "x", "true"} << 2 << "--sample";
        QTest::newRow("no action") << QStringList{"control", "pause"} << 2 << "stop, restart or dump";
        QTest::newRow("no id") << QStringList{"control", "stop", "me"} << 2 << "not a process id";
        QTest::newRow("not recorded") << QStringList{"control", "stop", QString::number(getpid())} << 1 << "not one of";
        QTest::newRow("no choice") << QStringList{"setup"} << 2 << "--attach or --detach";
    }
    void refusesWhatCannotWork() {
        QFETCH(QStringList, words);
        QFETCH(QString, message);
        const Outcome outcome = Workspace().run(QStringList{CAPVIEW_BINARY} + words);
        QTEST(outcome.status, "status");
        QVERIFY2(outcome.err.contains(message.toUtf8()), outcome.err);
    }

    void keepsTheProfileHoweverTheProgramEnds() {
        for (const int signal : {0, SIGSEGV, SIGABRT, SIGKILL}) {
            const Workspace here;
            const QStringList command = Workspace::recording({program("lives"), "dies", QString::number(signal)});
            const Outcome outcome = here.run(QStringList{"sh", "-c", "\"$@\"; echo $?", "sh"} + command);
            QCOMPARE(outcome.out.trimmed().toInt(), signal ? 128 + signal : 7);
            QCOMPARE(shapes(here.load()), {"dies!(before)"});
        }
    }

    void passesSignalsOnAndLeavesNothingBehind() {
        for (const int signal : {SIGINT, SIGTERM}) {
            const Workspace here;
            QProcess process;
            here.start(process, Workspace::recording({program("lives"), "serves"}));
            const QByteArray id = nextLine(process);
            QCOMPARE(sharedMemoryOf(id), "600\n");
            const QByteArray variables = here.read("/proc/" + id + "/environ");
            const QString socket = variables.mid(variables.indexOf(",/tmp/capview-") + 1).split('\0').front();
            QVERIFY(QFile::exists(socket));
            kill(static_cast<pid_t>(process.processId()), signal);
            QVERIFY(process.waitForFinished());
            QCOMPARE(process.exitStatus(), QProcess::CrashExit);
            QCOMPARE(shapes(here.load()), {"serves!(between)"});
            QVERIFY(!QFile::exists(socket));
        }
    }

    void keepsTheProfileAfterControlC() {
        QFile terminal("/dev/ptmx");
        QVERIFY(terminal.open(QIODevice::ReadWrite | QIODevice::Unbuffered) && unlockpt(terminal.handle()) == 0);
        const Workspace here;
        QProcess process;
        const QStringList onTerminal{"sh", "-c", "exec setsid --ctty \"$@\" <\"$0\"", ptsname(terminal.handle())};
        here.start(process, onTerminal + Workspace::recording({program("lives"), "serves"}));
        QVERIFY(nextLine(process).toInt() > 0);
        terminal.write("\x03");
        QVERIFY(process.waitForFinished());
        QCOMPARE(process.exitStatus(), QProcess::CrashExit);
        QCOMPARE(shapes(here.load()), {"serves!(between)"});
    }

    void givesEachProcessItsOwnDump() {
        const QStringList expected{"forks!(split!(between))", "forks!(split!(between))", "forks(before split*2 after)"};
        const Workspace here;
        here.record({program("lives"), "forks"});
        QCOMPARE(shapes(here.load()), expected);
        here.run({program("lives_linked"), "forks"});
        QCOMPARE(shapes(here.load("lives_linked.end")), expected);

        here.record({"sh", "-c", "\"$0\" execs; \"$0\" wanders", program("lives")}, {"--callers", "libabsent"});
        const Profile profile = here.load();
        QCOMPARE(shapes(profile), QStringList({"execs!(before)", kSimple, "wanders(after)"}));
        // They are one run, so a comparison takes them all, and none stands in for another.
        QCOMPARE(lastRunScope(profile).sections.size(), profile.sections.size());
    }

    void aRecordingThatIsCutBetweenTwoDumpsIsDamaged() {
        const Workspace here;
        here.record({program("lives"), "forks"});
        QVERIFY(!here.load().notices.isDamaged());
        QByteArray text = here.read("out.cap");
        QCOMPARE(text.count("Call Profile of"), 3);
        for (int cut = 0; cut < 2; ++cut) {
            text.truncate(text.lastIndexOf("Call Profile of"));
            here.write("cut.cap", text);
            QVERIFY(here.load("cut.cap").notices.isDamaged());
        }
    }

    void countsAChildThatRunsOnOnce() {
        const Workspace here;
        QCOMPARE(mkfifo(qPrintable(here.path("input")), 0600), 0);
        QFile input(here.path("input"));
        QVERIFY(input.open(QIODevice::ReadWrite));
        QProcess process;
        process.setStandardInputFile(input.fileName());
        here.start(process, Workspace::recording({program("lives"), "daemonises"}));
        QVERIFY(process.waitForFinished());
        QCOMPARE(shapes(here.load()), QStringList({"daemonises!(before)", "daemonises"}));
        input.close();
        QTRY_COMPARE_WITH_TIMEOUT(here.read("out.cap").count("END OF LISTINGS"), 3, 60'000);
        const SharedSlice all = sliceOf(here.read("out.cap"));
        QCOMPARE(rowOf(*all, "before").calls, 1);
        QCOMPARE(rowOf(*all, "after").calls, 1);
    }

    void appendsADumpAtEachExitWhereTheProgramStarted() {
        const Workspace here;
        QCOMPARE(here.run({program("lives_linked"), "wanders"}).err, "");
        here.run({"sh", "-c", "for i in 1 2 3 4; do \"$0\" branches & done; wait", program("lives_linked")});
        const Profile profile = here.load("lives_linked.end");
        QCOMPARE(shape(profile), "wanders(after)");
        QCOMPARE(callsOf(profile, "left") + callsOf(profile, "right"), 4 * 4095);
        QCOMPARE(noticesOf(profile), "");
    }

    void startsStopsAndDumpsFromInside() {
        const QStringList dumped{"controls!(between*2)", "waiter!(block!)"};
        const QStringList atExit{"controls!(after)", "waiter!(block!)"};
        const Workspace here;
        here.run({program("lives_linked"), "controls"});
        QCOMPARE(shapes(here.load("lives_linked.cap")), dumped);
        QCOMPARE(shapes(here.load("lives_linked.end")), atExit);
        // Both calls were under way at the restart, so both count from then; one thread has spent some time probing.
        const Profile profile = here.load("lives_linked.cap");
        QVERIFY(profile.sections[1].total(0) > 0 && profile.sections[0].total(0) <= profile.sections[1].total(0));
        const Outcome outcome = here.record({program("lives"), "controls"});
        QVERIFY2(outcome.err.contains(" in 2 threads);"), outcome.err);
        QCOMPARE(shapes(here.load()), dumped + atExit);
    }

    void startsStopsAndDumpsFromOutside() {
        const Workspace here;
        QProcess process;
        here.start(process, {program("lives_linked"), "serves"});
        const QByteArray id = nextLine(process);
        const auto control = [&](const char* action) { return runCapview({"control", action, id}).status; };
        const auto serve = [&](int requests) {
            for (int i = 0; i < requests; ++i) {
                process.write("\n");
                nextLine(process);
            }
        };
        serve(1);
        QCOMPARE(control("stop"), 0);
        serve(5);
        QCOMPARE(control("dump"), 0);
        QCOMPARE(control("restart"), 0);
        QCOMPARE(control("dump"), 0);
        QCOMPARE(control("restart"), 0);
        serve(3);
        process.closeWriteChannel();
        QVERIFY(process.waitForFinished());
        QCOMPARE(shapes(here.load("lives_linked.cap")), QStringList({"serves!(between*2)", "serves!"}));
        QCOMPARE(shapes(here.load("lives_linked.end")), {"serves(between*3)"});
    }

    void controlsAllProgramsWithoutIds() {
        // Shared memory of its own keeps the command from every other program of this user.
        const QStringList alone{"unshare", "--user", "--map-current-user", "--ipc"};
        const Workspace here;
        if (here.run(alone + QStringList{"true"}).status != 0)
            QSKIP("this user may not make namespaces");
        const QString script =
            "\"$0\" control stop; echo $?; for name in a b; do mkdir $name; mkfifo $name/in $name/out; "
            "(cd $name && exec \"$1\" serves <in >out) & done; exec 3>a/in 4<a/out 5>b/in 6<b/out; read id <&4; read "
            "id <&6; "
            "\"$0\" control dump; echo $?; \"$0\" control restart; exec 3>&- 5>&-; wait";
        const Outcome outcome =
            here.run(alone + QStringList{"sh", "-c", script, CAPVIEW_BINARY, program("lives_linked")});
        QCOMPARE(outcome.out, "1\n0\n");
        QVERIFY2(outcome.err.startsWith("capview: none of your programs"), outcome.err);
        QCOMPARE(outcome.err.count("cleared and restarted"), 2);
        for (const QString folder : {"a", "b"}) {
            QCOMPARE(shapes(here.load(folder + "/lives_linked.cap")), {"serves!(between)"});
            QCOMPARE(shapes(here.load(folder + "/lives_linked.end")), {"serves"});
        }
    }
};

QTEST_GUILESS_MAIN(RecordTest)
#include "record_test.moc"
