// A recorded program behaves as it does alone, and the file holds its run: whole, by itself, and for its owner's eyes.

#include "model/query/scope.h"
#include "tests/app/recorder/workspace.h"
#include "tests/support/profiles.h"

#include <QElapsedTimer>
#include <QTest>

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

using namespace capview;
using namespace capview::test;

class HarmlessTest : public QObject {
    Q_OBJECT

    static inline const QString kProgram = program("hardships");

    /// The calls of each function of that name, in rising order.
    static QList<qint64> callsOfEach(const Profile& profile, std::string_view linkerName) {
        QMap<FunctionId, qint64> calls;
        for (const std::size_t index : wholeScope(profile).sections) {
            const CallTree& tree = profile.sections[index].tree;
            for (NodeId node = 1; node < tree.size(); ++node) {
                if (profile.functions.linkerName(tree.function[node]) == linkerName)
                    calls[tree.function[node]] += tree.calls[node];
            }
        }
        QList<qint64> counts = calls.values();
        std::ranges::sort(counts);
        return counts;
    }

    /// Records a daemon, which goes on until `input` is closed.
    static QByteArray leaveDaemon(const Workspace& here, QFile& input, const QString& calls) {
        input.setFileName(here.path("input" + calls));
        if (mkfifo(qPrintable(input.fileName()), 0600) != 0 || !input.open(QIODevice::ReadWrite))
            return "no input";
        // The pipe ends only when every process that has it, the recorder's too, has let go.
        const QStringList piped{"sh", "-c", R"("$@" <"$0" 2>&1 | cat)", input.fileName()};
        return here.run(piped + Workspace::recording({kProgram, "daemonises", calls})).out;
    }

private slots:
    void recordsDaemonsToTheirEndInTheFileOfTheirRun() {
        const Workspace here;
        QFile first, second;
        QVERIFY(leaveDaemon(here, first, "3").contains("still running"));
        QVERIFY(leaveDaemon(here, second, "5").contains("still running"));
        first.close();
        second.close();
        for (const char* name : {"out.cap.old", "out.cap"})
            QTRY_VERIFY_WITH_TIMEOUT(here.read(name).contains(":work\t") && here.read(name).endsWith(">>>>\n\n"),
                                     20'000);
        QCOMPARE(callsOfEach(here.load("out.cap.old"), "work"), {3});
        QCOMPARE(callsOfEach(here.load("out.cap"), "work"), {5});
    }

    void refusesAFileThatIsBeingRecorded() {
        const Workspace here;
        QProcess process;
        here.start(process, Workspace::recording({program("lives"), "serves"}));
        QVERIFY(nextLine(process).toInt() > 0);
        const Outcome second = here.record({program("lives"), "simple"});
        QCOMPARE(second.status, 1);
        QCOMPARE(second.out, "");
        QVERIFY2(second.err.contains("another recording is writing out.cap"), second.err);
        process.closeWriteChannel();
        QVERIFY(process.waitForFinished());
        QCOMPARE(shapes(here.load()), {"serves(between)"});
    }

    void deliversEachSignalOnce_data() {
        QTest::addColumn<QStringList>("command");
        QTest::newRow("in the group") << QStringList{kProgram, "counts"};
        QTest::newRow("in a group of its own") << QStringList{kProgram, "counts", "apart"};
    }
    void deliversEachSignalOnce() {
        QFETCH(QStringList, command);
        const Workspace here;
        QProcess process;
        here.start(process, QStringList{"setsid"} + Workspace::recording(command));
        QCOMPARE(nextLine(process), "ready");
        const auto id = static_cast<pid_t>(process.processId());
        for (const pid_t target : {-id, id, -id, -id, id})
            kill(target, SIGRTMIN);
        kill(id, SIGRTMIN + 1);
        QCOMPARE(nextLine(process), "5");
        QVERIFY(process.waitForFinished());
    }

    void takesNoSharedMemoryIdsForChildren() {
        const Workspace here;
        QCOMPARE(here.run(QStringList{"setsid", "-w"} + Workspace::recording({kProgram, "crowds", "100"})).out, "0\n");
        QCOMPARE(callsOf(here.load(), "work"), 100);
    }

    void recordsMoreChildrenThanItMayOpenFiles() {
        const Workspace here;
        const Outcome outcome =
            here.run(QStringList{"prlimit", "--nofile=80"} + Workspace::recording({kProgram, "crowds", "100"}));
        QCOMPARE(outcome.status, 0);
        QCOMPARE(callsOf(here.load(), "work"), 100);
    }

    void recordsChildrenOfAConfinedProgram_data() {
        QTest::addColumn<QStringList>("how");
        QTest::newRow("no file size") << QStringList{"file size", "0"};
        QTest::newRow("no open files") << QStringList{"open files", "0"};
        QTest::newRow("one more open file") << QStringList{"open files", "4"};
        if (geteuid() == 0) {
            QTest::newRow("another user") << QStringList{"user"};
            QTest::newRow("another root") << QStringList{"root"};
        }
    }
    void recordsChildrenOfAConfinedProgram() {
        QFETCH(QStringList, how);
        const Workspace here;
        QCOMPARE(here.record(QStringList{kProgram, "confines"} + how).status, 0);
        QCOMPARE(shapes(here.load()), QStringList({"confines!(work)", "confines"}));
    }

    void recordsInOtherNamespaces_data() {
        QTest::addColumn<QString>("options");
        QTest::addColumn<QString>("clock");
        QTest::newRow("network") << "--net --ipc" << "";
        QTest::newRow("process ids") << "--pid" << "";
        QTest::newRow("time") << "--time --monotonic 60" << "";
        QTest::newRow("time, on the monotonic clock") << "--time --monotonic 60" << "monotonic";
    }
    void recordsInOtherNamespaces() {
        QFETCH(QString, options);
        QFETCH(QString, clock);
        const QStringList apart = QStringList{"unshare", "--user", "--map-root-user", "--fork"} + options.split(' ');
        const Workspace here;
        if (here.run(apart + QStringList{"true"}).status != 0)
            QSKIP("this user may not make such namespaces");
        const QStringList command = QStringList{"env", "CAP_CLOCK=" + clock} + apart + QStringList{program("lives")};
        const Outcome outcome = here.record(command + QStringList{"naps"}, {"--callers", "libabsent"});
        QVERIFY2(outcome.err.contains("(2 call paths in 1 thread)"), outcome.err);
        qint64 outside = 0;
        for (const QByteArray& line : outcome.out.split('\n'))
            outside += line.toLongLong();
        const qint64 recorded = rowOf(*sliceOf(here.read("out.cap")), "nap").total;
        QVERIFY2(recorded >= 69'900'000 && recorded <= outside + 100'000, qPrintable(QString::number(recorded)));

        // The collector ends this one's calls, by its own clock.
        QElapsedTimer timer;
        timer.start();
        here.record(command + QStringList{"dies", "0"});
        const qint64 unfinished = here.load().sections.at(0).total(0);
        QVERIFY(unfinished > 1000 && unfinished < timer.nsecsElapsed());
    }

    void leavesTheProgramItsAddressSpace() {
        const Workspace here;
        QCOMPARE(here.record({kProgram, "rations"}).status, 0);
        QCOMPARE(noticesOf(here.load()), "");
    }

    void leavesTheProgramItsStack() {
        for (const char* clock : {"CAP_CLOCK=", "CAP_CLOCK=monotonic"}) {
            const Workspace here;
            const QStringList command = Workspace::recording({kProgram, "fillsItsStack"}, {"--imports", "hardships"});
            QCOMPARE(here.run(QStringList{clock} + command).status, 0);
            QVERIFY(shapes(here.load()).last().contains("atTheBrink*10000(work*10000 getppid*10000)"));
        }
    }

    void keepsCountingWhenThreadsComeAndGo() {
        const Workspace here;
        here.run(QStringList{"CAP_MAX_PATHS=1000"} + Workspace::recording({kProgram, "churns", "500"}));
        const Profile profile = here.load();
        QCOMPARE(callsOf(profile, "work"), 500);
        QVERIFY(noticesOf(profile).contains("later ones share the trees"));
    }

    void patchesWhateverTheLinker_data() {
        QTest::addColumn<QString>("linker");
        QTest::addColumn<QString>("flags");
        for (const QString linker : {"bfd", "gold", "lld", "mold"}) {
            for (const QString flags :
                 {"-Wl,-z,lazy,--hash-style=sysv", "-Wl,-z,lazy -no-pie", "-Wl,-z,now,--hash-style=sysv -fno-plt"})
                QTest::newRow(qPrintable(linker + ' ' + flags)) << linker << flags;
        }
    }
    void patchesWhateverTheLinker() {
        QFETCH(QString, linker);
        QFETCH(QString, flags);
        const Workspace here;
        here.write("half.c", "double half(double x) { return x / 2; }\nint next(int n) { return n + 1; }\n");
        here.write("main.c", "double half(double); int next(int);\nint main(void) { return next(next(half(10))); }\n");
        const QString build = "gcc $0 $1 -shared -fPIC half.c -o libhalf.so && gcc $0 $1 main.c -o main ./libhalf.so";
        QCOMPARE(here.run({"sh", "-c", build, "-fuse-ld=" + linker, flags}).status, 0);
        QCOMPARE(here.record({"./main"}, {"--callers", "libhalf"}).status, 7);
        QCOMPARE(shape(here.load()), "half next*2");
    }

    void keepsNamesakesApart() {
        const Workspace here;
        here.record({kProgram, "twins"});
        QCOMPARE(callsOfEach(here.load(), "_ZL4twinv"), QList<qint64>({1, 2}));

        for (const QString folder : {"one", "two"}) {
            QDir(here.path()).mkdir(folder);
            QFile::copy(program("libplugin_" + folder + ".so"), here.path(folder + "/libplugin.so"));
        }
        here.record({kProgram, "bindsDeep", "one/libplugin.so", "two/libplugin.so"});
        QCOMPARE(callsOfEach(here.load(), "entry"), QList<qint64>({1, 2}));
    }

    void namesALibraryAsItWasOpened() {
        const Workspace here;
        QFile::link(program("libplugin_one.so"), here.path("libplugin.so.1"));
        here.record({kProgram, "bindsDeep", "./libplugin.so.1"});
        QVERIFY(here.load().functions.find("libplugin.so.1", "entry") != kNoFunction);
    }

    void takesNamesFromTheRightDebugFileAlone() {
        const Workspace here;
        const QString strip =
            "objcopy --only-keep-debug \"$0\" x.debug && objcopy -S $1 --add-gnu-debuglink=x.debug \"$0\" x";
        for (const char* option : {"", "--remove-section=.note.gnu.build-id"}) {
            QCOMPARE(here.run({"sh", "-c", strip, program("lives"), option}).status, 0);
            here.record({"./x", "wanders"});
            QCOMPARE(shape(here.load()), "wanders(after)");
            here.run({"objcopy", "--only-keep-debug", kProgram, "x.debug"});
            here.record({"./x", "wanders"});
            QVERIFY(shape(here.load()).contains("+0x"));
        }
    }

    void saysWhatItLeavesOut() {
        const Workspace here;
        here.record({kProgram, "isolates", program("libplugin_one.so")});
        QVERIFY(noticesOf(here.load()).contains("dlmopen"));

        const Outcome outcome = here.record({"sh", "-c", "\"$0\" simple; env -i sleep 1; true", program("lives")});
        QVERIFY2(noticesOf(here.load()).contains("cut off from the recorder: sleep."), outcome.err);
        QVERIFY2(outcome.err.contains("cut off from the recorder: sleep."), outcome.err);
        QVERIFY(here.load().notices.isDamaged());
    }

    void givesNoImpossibleFigure() {
        const Workspace here;
        here.record({kProgram, "batches"});
        const Profile profile = here.load();
        QCOMPARE(shape(profile), "batches(batch*200(work*1600000))");
        const CallTree& tree = profile.sections[0].tree;
        QVERIFY(tree.lengths[3].shortest > 0);
        QVERIFY(tree.lengths[2].shortest >= 4000);
        QVERIFY(tree.lengths[2].shortest * 200 <= profile.sections[0].total(0) + 200);
    }

    void keepsFilesFromOtherUsers() {
        const Workspace here;
        here.write("lives_linked.end", "");
        const QStringList open{"sh", "-c", "umask 0; chmod 666 *.end; exec \"$@\"", "sh"};
        here.run(open + Workspace::recording({program("lives"), "simple"}));
        here.run(open + QStringList{program("lives_linked"), "controls"});
        QCOMPARE(here.run({"stat", "-c", "%a", "out.cap", "lives_linked.cap", "lives_linked.end"}).out,
                 "600\n600\n600\n");
    }
};

QTEST_GUILESS_MAIN(HarmlessTest)
#include "harmless_test.moc"
