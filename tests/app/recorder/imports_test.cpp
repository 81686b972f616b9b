// Calls between modules, timed by patching. Every program must print exactly what it prints without the recorder.

#include "app/recorder/shared/x86_64/code.h"
#include "tests/app/recorder/workspace.h"

#include <QRegularExpression>
#include <QTest>

using namespace capview;
using namespace capview::test;

class ImportsTest : public QObject {
    Q_OBJECT

    static void addLinkages() {
        QTest::addColumn<QString>("caller");
        for (const char* name : {"caller_lazy", "caller_now", "caller_noplt", "caller_nopie"})
            QTest::newRow(name) << program(name);
    }

    static void compareRuns(const Workspace& here, const QStringList& command, const QStringList& options) {
        const Outcome bare = here.run(command);
        const Outcome recorded = here.record(command, options);
        QVERIFY2(bare.status == 0 && !bare.out.isEmpty(), bare.err);
        QCOMPARE(recorded.out, bare.out);
        QCOMPARE(recorded.status, 0);
    }

    /// Runs a scenario with everything patched, and then with the test library alone, whose profile it returns.
    static Profile recordScenario(const QString& scenario) {
        QFETCH(QString, caller);
        const Workspace here;
        compareRuns(here, {caller, scenario}, {"--imports", "*"});
        compareRuns(here, {caller, scenario}, {"--callers", "libcallee"});
        return here.load();
    }

    static QStringList quotedIn(const QByteArray& text, const QString& from, const QString& to, const QString& quote) {
        QStringList names;
        const QString part = QString(text).section(from, 1).section(to, 0, 0);
        for (const auto& match : QRegularExpression(quote + "([\\w*?]+)" + quote).globalMatch(part))
            names += match.captured(1);
        names.sort();
        return names;
    }

private slots:
    void passesArgumentsAndResults_data() { addLinkages(); }
    void passesArgumentsAndResults() {
        const Profile profile = recordScenario("arguments");
        for (const char* name :
             {"reversed", "twoWords", "sumOfTen", "sumOfDoubles", "third", "stackMisalignment", "swapErrno"})
            QCOMPARE(callsOf(profile, name), 2);
        QCOMPARE(callsOf(profile, "printf"), 0);
        QCOMPARE(profile.functions.module(profile.sections.at(0).tree.function[1]), "libcallee.so");
    }

    void keepsRegistersOnTheMonotonicClock() {
        const Workspace here;
        compareRuns(here, {"env", "CAP_CLOCK=monotonic", program("caller_lazy"), "arguments"},
                    {"--imports", "caller_*"});
        QCOMPARE(callsOf(here.load(), "third"), 2);
    }

    void bindsAsTheLinkerWould_data() { addLinkages(); }
    void bindsAsTheLinkerWould() {
        const Profile profile = recordScenario("binding");
        QCOMPARE(callsOf(profile, "dispatched"), 2);
        QCOMPARE(callsOf(profile, "versioned"), 4);
    }

    void nestsTailCalls_data() { addLinkages(); }
    void nestsTailCalls() {
        QFETCH(QString, caller);
        const Workspace here;
        here.record({caller, "binding"}, {"--callers", "libcallee", "--callers", "libc"});
        QVERIFY(shape(here.load()).contains("tailCalls*2(getppid*2)"));
    }

    void keepsFunctionPointersEqual_data() { addLinkages(); }
    void keepsFunctionPointersEqual() {
        QFETCH(QString, caller);
        const Profile profile = recordScenario("pointers");
        const QString reported =
            fact(profile, "Not timed from " + caller.section('/', -1).toStdString() + " (address taken)");
        // A program at a fixed address points at its own jump to the function, and not through the slot.
        QCOMPARE(shape(profile).contains("pointedAt"), caller.endsWith("nopie"));
        QCOMPARE(reported, caller.endsWith("nopie") ? "" : "pointedAt");
    }

    void letsUnwindingThrough_data() { addLinkages(); }
    void letsUnwindingThrough() {
        QCOMPARE(shapes(recordScenario("unwinding")),
                 QStringList({"callBack*3(throwNumber*2) twoWords*2", "callBack", "callBack"}));
    }

    void survivesJumpsAndFibers_data() { addLinkages(); }
    void survivesJumpsAndFibers() { QCOMPARE(shape(recordScenario("jumps")).remove('!'), "callBack*2 twoWords"); }

    void patchesLibrariesLoadedLater_data() { addLinkages(); }
    void patchesLibrariesLoadedLater() {
        QFETCH(QString, caller);
        const Workspace here;
        compareRuns(here, {caller, "loading"}, {"--imports", "*"});
        compareRuns(here, {caller, "loading"}, {"--imports", "LIBPLUGIN_ONE"});
        QCOMPARE(shape(here.load()), "getuid entry(one(getppid))");
    }

    void patchesALibraryEachTimeItIsLoaded() {
        const Workspace here;
        const QString one = program("libplugin_one.so");
        here.record({program("lives"), "plugins", one, program("libplugin_two.so"), one}, {"--imports", "libplugin_*"});
        QCOMPARE(shape(here.load()), "plugins(getuid*3 entry*2(one*2(getppid*2)) entry(two(getppid)))");
    }

    void countsOnceWhatIsReachedBothWays() {
        for (const QStringList& options : {QStringList(), QStringList{"--callers", "libcallee_hooked"}}) {
            const Workspace here;
            here.record({program("caller_hooked"), "mixed"}, options);
            QCOMPARE(shape(here.load()), "mixed(callBack*3(calledBack*3(twoWords*3)) pointedAt*3)");
        }
    }

    void recordsALinkedLibraryInAPlainProgram() {
        const Workspace here;
        here.run({program("caller_of_hooked"), "mixed"});
        QCOMPARE(shape(here.load("caller_of_hooked.end")), "callBack*3(twoWords*3) pointedAt*3");
    }

    void leavesStockProgramsUnchanged_data() {
        QTest::addColumn<QStringList>("command");
        QTest::newRow("sort") << QStringList{"sort", "--parallel=2", "-k2", "-g", "lines"};
        QTest::newRow("bash") << QStringList{"bash", "-c",
                                             "f() { return 3; }; f || echo $? $(tr 1 x <lines | tail -1)"};
        QTest::newRow("perl") << QStringList{
            "perl", "-MPOSIX", "-MList::Util=sum", "-e",
            "eval { die qq(no\n) }; print $@, sum(map { POSIX::fmod($_, 7) } 1..9999)"};
        QTest::newRow("python3") << QStringList{
            "/usr/bin/python3", "-c",
            "import ctypes, decimal, json, math, threading, zlib\n"
            "t = threading.Thread(target=lambda: print(decimal.Decimal(1) / 7))\n"
            "t.start(); t.join(); print(ctypes.CDLL(None).abs(-4))\n"
            "print(json.dumps([math.sin(1), zlib.crc32(zlib.compress(b'a' * 999))]))"};
        QTest::newRow("git") << QStringList{"git", "hash-object", "lines"};
        QTest::newRow("cmake") << QStringList{CMAKE_PROGRAM, "-E", "sha256sum", "lines"};
    }
    void leavesStockProgramsUnchanged() {
        QFETCH(QStringList, command);
        const Workspace here;
        QByteArray lines;
        for (int line = 0; line < 3000; ++line)
            lines += QByteArray::number(line) + ' ' + QByteArray::number(line * 7919 % 1009 / 8.0) + '\n';
        here.write("lines", lines);
        compareRuns(here, command, {"--imports", "*"});
        const Profile profile = here.load();
        QVERIFY(callsOf(profile, "strlen") + callsOf(profile, "memcpy") > 0);
    }

    void documentsWhatItNeverPatches() {
        const Workspace here;
        const QByteArray code = here.read(SOURCE_FOLDER "/app/recorder/shared/exemptions.cpp")
                                    .replace("kUnwinderNames", '"' + QByteArray(recorder::kUnwinderNames) + '"');
        const QStringList inCode = quotedIn(code, "kReturnOddly{", "bool isAmong", "\"");
        QVERIFY(inCode.contains("vfork"));
        QCOMPARE(quotedIn(here.read(SOURCE_FOLDER "/docs/patching.md"), "### Never patched", "\n#", "`"), inCode);
    }
};

QTEST_GUILESS_MAIN(ImportsTest)
#include "imports_test.moc"
