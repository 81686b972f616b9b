// Files that CapView wrote, and what a gate makes of files that are not whole, through the real program.

#include "tests/support/profiles.h"
#include "tests/support/program.h"
#include "tests/support/stacks.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QTest>

using namespace capview::test;

namespace {

const QStringList kExtensions{".cap", ".folded", ".speedscope.json", ".pb.gz", ".callgrind"};

QString oldDump(const QString& name) {
    return QT_TESTCASE_SOURCEDIR "/app/cli/dumps/1.1.0-" + name;
}

QByteArray treeOf(const QString& path) {
    return runCapview({"report", path, "--view", "tree", "--format", "csv"}).out;
}

int gate(const QByteArray& before, const QByteArray& after, const QStringList& options = {}) {
    return runCapview(QStringList{"diff", writeFile("old", before), writeFile("new", after), "--fail-above", "5"} +
                      options)
        .status;
}

} // namespace

class SavedFilesTest : public QObject {
    Q_OBJECT

private slots:
    /// Each CSV file is what 1.1.0 reported of its dump.
    void dumpsOfVersion1OpenWhole() {
        for (const QString name : {"recorded", "exported", "samples", "estimate"}) {
            const QString dump = oldDump(name + ".cap"), again = writeFile(name + ".cap", {});
            QVERIFY(treeOf(dump).count('\n') > 4);
            QCOMPARE(treeOf(dump), contentOf(oldDump(name + ".csv")));
            QCOMPARE(runCapview({"diff", dump, dump, "--fail-above", "0"}).status, 0);
            QCOMPARE(runCapview({"export", dump, "-o", again}).status, 0);
            QCOMPARE(runCapview({"report", again, "--format", "json"}).out,
                     runCapview({"report", dump, "--format", "json"}).out);
        }
    }

    void noExportCarriesACommandLine() {
        const QStringList inputs{oldDump("recorded.cap"), oldDump("exported.cap"),
                                 writeFile("parts", "events: Ir\ncmd: ./mill --key hunter2\nfn=main\n1 6\n"),
                                 writeFile("perf",
                                           "# ========\n# cmdline : perf record ./mill --key hunter2\n# ========\n#\n"
                                           "mill 7 1.000100: 10 cycles: \n\t401000 main (/mill)\n\n")};
        for (const QString& input : inputs) {
            for (const QString& extension : kExtensions + QStringList{".svg"}) {
                const QString path = writeFile("shared" + extension, {});
                QCOMPARE(runCapview({"export", input, "-o", path}).status, 0);
                const QByteArray content = runProgram("gzip", {"-cdf", path}).out;
                QVERIFY2(content.contains("main") && !content.contains("hunter2"), qPrintable(input + extension));
            }
        }
    }

    void aGateRefusesWhatIsNotWhole_data() {
        const QByteArray whole = capDump({"0 m:main 1 10 4\n1 m:work 1 6 6"}, "Run: 1\n");
        QTest::addColumn<QByteArray>("whole");
        QTest::addColumn<QByteArray>("flawed");
        const auto add = [&](const char* name, const QByteArray& flawed) { QTest::newRow(name) << whole << flawed; };
        const auto afterRun = [&](const char* lines) { return QByteArray(whole).replace("Run: 1\n", lines); };
        add("no bytes", "");
        add("no rows", capDump({""}));
        add("no cost", capDump({"0 m:main 1 0 0"}));
        add("cut at a row", whole.left(whole.lastIndexOf('\n', whole.indexOf("m:work")) + 1));
        add("cut before its end", whole.left(whole.indexOf("<<<<")));
        add("cut in the next title", whole + "Call Prof");
        add("cut between two dumps", afterRun("Run: 1\nMore dumps: yes\n"));
        add("cut between two dumps, before another run",
            afterRun("Run: 0\nMore dumps: yes\n") + afterRun("Run: 1\nMore dumps: no\n"));
        const QByteArray heap = "time_unit: i\n#---\nsnapshot=0\n#---\ntime=1\nmem_heap_B=9\nheap_tree=peak\n"
                                "n1: 9 (heap allocation functions)\n n0: 9 0x1: work (a.c:1)\n";
        QTest::newRow("cut in the rule before a snapshot") << heap << heap + "#--";
        add("without its start", whole.mid(whole.indexOf("T h r e a d")));
        add("a damaged row", QByteArray(whole).replace("m:work\t1", "m:work\tx"));
        add("an empty last run", whole + capDump({""}, "Run: 2\n"));
        add("a last run without threads", whole + capDump({}, "Run: 2\n"));
        add("said to be damaged", afterRun("Damage: the disk was full\n"));
        add("said to be incomplete", afterRun("CapView format: 2\n[Dump]\t1\nIncomplete\t1\n"));
        add("a later version", afterRun("CapView format: 3\n"));
        const QByteArray stacks = QByteArray("main;work 5\n").repeated(400);
        QTest::newRow("zeros in a name") << stacks << QByteArray(stacks).replace(1207, 1200, QByteArray(1200, '\0'));
        const QByteArray sample = "app 7 1.0: 5 cycles:\n\t  10 work (/app)\n\t  20 main (/app)\n\n";
        QTest::newRow("cut before a frame's address") << sample + sample << sample + sample.left(sample.indexOf("20"));
        const QString saved = writeFile("saved.cap", {});
        QCOMPARE(runCapview({"export", writeFile("cut", whole.left(whole.indexOf("<<<<"))), "-o", saved}).status, 0);
        add("the export of a cut file", contentOf(saved));
    }
    void aGateRefusesWhatIsNotWhole() {
        QFETCH(QByteArray, whole);
        QFETCH(QByteArray, flawed);
        QCOMPARE(gate(whole, flawed), 1);
        QCOMPARE(gate(flawed, whole), 1);
        QCOMPARE(gate(flawed, flawed, {"--function", "work"}), 1);
    }

    void aGatePassesOnNoticesAndOnAMetricThatFellToNothing() {
        const QByteArray whole = capDump({"0 m:main 1 10 10"}, "Run: 1\n");
        QCOMPARE(gate(whole, whole + capDump({}, "Run: 1\nNotice: a child lives on\n")), 0);
        QCOMPARE(gate("events: Ir Dw\nfn=a\n1 6 2\n", "events: Ir Dw\nfn=a\n1 6 0\n", {"--metric", "Dw"}), 0);
    }

    void everyCaveatOfTheTextIsANoticeInJson() {
        const QString graph = writeFile("graph", kGraphProfile),
                      gprof = QT_TESTCASE_SOURCEDIR "/fuzz/seeds/report.gprof.txt";
        for (const QStringList& command : {QStringList{"report", graph, "--view", "tree"},
                                           {"report", graph, "--view", "modules"},
                                           {"report", gprof},
                                           {"diff", graph, graph, "--view", "path"},
                                           {"diff", gprof, gprof}}) {
            const QByteArray json = runCapview(command + QStringList{"--format", "json"}).out;
            const QString notices = QJsonDocument::fromJson(json)["notices"].toVariant().toStringList().join('\n');
            const QString text = runCapview(command).out;
            const QStringList caveats = text.section("\n\n", 0, 0).split('\n').filter("stimate");
            QVERIFY(!caveats.isEmpty());
            const QString errors = runCapview(command + QStringList{"--format", "csv"}).err;
            for (const QString& caveat : caveats)
                QVERIFY2(notices.contains(caveat.trimmed()) && errors.contains(caveat.trimmed()), qPrintable(caveat));
        }
    }
};

QTEST_GUILESS_MAIN(SavedFilesTest)
#include "saved_files_test.moc"
