// CAP.INI, `capview setup`, and the installed library.

#include "tests/app/recorder/workspace.h"

#include <QRegularExpression>
#include <QTest>

#include <sys/stat.h>
#include <unistd.h>

using namespace capview;
using namespace capview::test;

class SetupTest : public QObject {
    Q_OBJECT

private slots:
    void readsSettings_data() {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("tree");
        QTest::addColumn<QString>("mistakes");
        const auto row = [](const char* title, const char* text, const char* name, const QString& tree,
                            const char* mistakes = "") {
            QTest::newRow(title) << QByteArray(text) << name << tree << mistakes;
        };
        row("listed", "[EXES]\nlives", "lives", kSimple);
        row("not listed", "[EXES]\nlive\nlivesx", "lives", "");
        row("linked, not listed", "[EXES]\nother", "lives_linked", "");
        row("no list", "[NAME LENGTH]\n0", "lives", "");
        row("linked, no list", "[NAME LENGTH]\n20", "lives_linked", "simple(aFunctionWithARather)");
        row("DOS", "\xef\xbb\xbf; note\r\n [exes] \r\n\r\nLIVES ; it\r\n# other\r\n[Patch Imports]\r\nLives\r\n\x1a",
            "lives", "setvbuf strcmp simple(aFunctionWithARatherLongName puts)");
        row("callers", "[PATCH CALLERS]\nlibc\n[EXES]\n*", "lives",
            "setvbuf strcmp simple(aFunctionWithARatherLongName puts)");
        row("mistakes", "stray\n[EXE]\nx\n[EXES]\nlives\n[NAME LENGTH]\n19\n20x\n[EXES", "lives", kSimple, "1 2 7 8 9");
    }
    void readsSettings() {
        QFETCH(QByteArray, text);
        QFETCH(QString, name);
        const Workspace here;
        here.write("my.ini", text);
        const Outcome outcome = here.run({"CAP_INI=my.ini", kPreload, program(name), "simple"});
        QCOMPARE(outcome.out, "done\n");
        const QString tree = here.has(name + ".end") ? shape(here.load(name + ".end")) : "";
        // The C++ library makes calls of its own before `main`, and since GCC 13 flushes its streams after it.
        QTEST(QString(tree).remove(QRegularExpression(R"(^.*?(?=setvbuf)| fflush\*\d+$)")), "tree");
        QStringList lines;
        for (const auto& match : QRegularExpression("capprof: my.ini:(\\d+): \\w").globalMatch(outcome.err))
            lines += match.captured(1);
        QTEST(lines.join(' '), "mistakes");
    }

    void findsSettingsInOrder() {
        const Workspace here;
        here.write("bin/x", "");
        QFile::copy(program("lives"), here.path("bin/lives"));
        const auto isRecorded = [&](const QString& variable = "X=") {
            here.run({variable, kPreload, "bin/lives", "simple"});
            return QFile::remove(here.path("lives.end"));
        };
        QVERIFY(!isRecorded());
        here.write(".config/capview/CAP.INI", "[EXES]\nlives");
        QVERIFY(isRecorded());
        here.write("bin/Cap.ini", "[EXES]\nother");
        QVERIFY(!isRecorded());
        QVERIFY(isRecorded("CAP_INI=.config/capview/CAP.INI"));
    }

    void leavesSetIdProgramsAlone() {
        const Workspace here;
        const QByteArray copy = here.path("lives").toLocal8Bit();
        QFile::copy(program("lives_linked"), copy);
        if (chown(copy, -1, getegid() + 1) != 0 || chmod(copy, 02755) != 0)
            QSKIP("only root can make a program that runs as another group");
        if (here.run({"LD_SHOW_AUXV=1", copy, "simple"}).out != "done\n")
            QSKIP("the file system ignores the set-gid bit");
        here.write("my.ini", "[EXES]\nlives");
        QCOMPARE(here.run({"CAP_INI=my.ini", copy, "controls"}).status, 0);
        QCOMPARE(QDir(here.path()).entryList(QDir::Files), QStringList({"lives", "my.ini"}));
    }

    void attachesAndDetaches() {
        const Workspace here;
        const QString settings = ".config/environment.d/60-capview.conf";
        const QString copy = here.path(".local/share/capview/libcapprof.so.1");
        QCOMPARE(here.run({CAPVIEW_BINARY, "setup", "--attach"}, "\n").status, 1);
        QVERIFY(!here.has(settings) && !QFile::exists(copy));
        QVERIFY(here.run({CAPVIEW_BINARY, "setup", "--attach"}, "y\n").out.contains("capview setup --detach"));
        QCOMPARE(here.run({CAPVIEW_BINARY, "setup", "--attach", "--yes"}).status, 0);

        // The file's syntax is a part of the shell's.
        here.write(".config/capview/CAP.INI", "[EXES]\nlives");
        const Outcome session =
            here.run({"sh", "-ac", ". ./" + settings + "; printenv LD_PRELOAD; \"$0\" simple", program("lives")});
        QCOMPARE(session.out + session.err, copy + "\ndone\n");
        QCOMPARE(QDir(here.path()).entryList(QDir::Files), {"lives.end"});

        // In that session, `record` still loads one recorder alone.
        const QStringList libraries =
            QString(
                here.run({"sh", "-ac", ". ./" + settings + "; \"$0\" record printenv LD_PRELOAD", CAPVIEW_BINARY}).out)
                .split(':');
        QCOMPARE(libraries.size(), 1);
        QVERIFY(libraries.front().contains("libcapprof") && !libraries.front().contains(copy));

        QCOMPARE(here.run({CAPVIEW_BINARY, "setup", "--detach"}).status, 0);
        QVERIFY(!here.has(settings) && QFile::exists(copy));
    }

    void letsSanitizedProgramsRun_data() {
        QTest::addColumn<QString>("script");
        QTest::addColumn<QString>("name");
        QTest::newRow("with options of the script's") << R"(ASAN_OPTIONS=detect_leaks=0 "$0")" << "sanitized";
        QTest::newRow("with defaults of its own") << R"("$0")" << "sanitized_own_defaults";
    }

    void letsSanitizedProgramsRun() {
        QFETCH(QString, script);
        QFETCH(QString, name);
        const Workspace here;
        QCOMPARE(here.record({"sh", "-c", script, program(name)}).out, "done\n");
        QCOMPARE(here.run({CAPVIEW_BINARY, "setup", "--attach", "--yes"}).status, 0);
        const QString session = ". .config/environment.d/60-capview.conf; ";
        QCOMPARE(here.run({"sh", "-ac", session + script, program(name)}).out, "done\n");
    }

    void servesProjectsFromAMovedInstallation() {
        const Workspace here;
        const QString built = BUILD_FOLDER "/app";
        QCOMPARE(here.run({CMAKE_PROGRAM, "--install", built, "--prefix", here.path("first")}).status, 0);
        QVERIFY(QDir(here.path()).rename("first", "moved"));
        here.write("main.c", "#include <capview/cap.h>\n#include <byteswap.h>\n"
                             "__attribute__((noinline)) int work(int n) { return bswap_32(n); }\n"
                             "int main(void) { work(1); StartCAP(); return work(0); }\n");
        here.write("CMakeLists.txt",
                   "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nfind_package(CapView 1 REQUIRED)\n"
                   "add_executable(p main.c)\ntarget_link_libraries(p CapView::instrument)\n");
        const Outcome project =
            here.run({"sh", "-ec",
                      "\"$0\" -B b -DCMAKE_PREFIX_PATH=\"$PWD/moved\" -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS=; "
                      "\"$0\" --build b; b/p;"
                      "gcc -o q main.c $(pkg-config --cflags --libs $(find \"$PWD/moved\" -name capprof.pc))",
                      CMAKE_PROGRAM});
        QVERIFY2(project.status == 0, project.err);
        QCOMPARE(shape(here.load("p.end")), "main(work)");
        QVERIFY(QDir(here.path()).rename("moved", "moved again"));
        QCOMPARE(here.run({"moved again/bin/capview", "record", "./q"}).status, 0);
        QCOMPARE(shape(here.load("q.cap")), "main(work)");
    }
};

QTEST_GUILESS_MAIN(SetupTest)
#include "setup_test.moc"
