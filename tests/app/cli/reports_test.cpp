// report and export, through the real program.

#include "tests/app/cli/shop_reports.h"

#include <QFile>
#include <QTest>

using namespace capview::test;

namespace {

Outcome runInShell(const QString& script, const QStringList& arguments) {
    return runProgram("sh", QStringList{"-c", script, CAPVIEW_BINARY} + arguments);
}

} // namespace

class ReportsTest : public QObject, ShopRuns {
    Q_OBJECT

    QString names(const QStringList& options) {
        return rows(json(QStringList{"report", old_} + options)["functions"], {"name"});
    }

    const QString graph_ = writeFile("graph", kGraphProfile), flat_ = writeFile("flat", kFlatProfile);

private slots:
    void focusAndHideApplyInOrderInEveryCommand() {
        const QString old = writeFile("steps-old", "main;load;read 10\nmain;load 1\nmain;draw;read 20\n");
        const QString now = writeFile("steps-new", "main;load;read 10\nmain;load 1\nmain;draw;read 90\n");
        const auto listed = [](const QStringList& arguments) {
            return rows(json(arguments)["functions"], {"name", "self"});
        };
        QCOMPARE(listed({"report", old, "--focus", "load", "--hide", "read"}), "load 11");
        QCOMPARE(listed({"report", old, "--focus", "load", "--focus", "read"}), "read 10");
        QCOMPARE(listed({"report", old, "--hide", "read", "--focus", "read"}), "");
        QCOMPARE(runCapview({"report", old, "--focus", "nothing"}).status, 2);

        QCOMPARE(runCapview({"diff", old, now, "--fail-above", "5", "--focus", "load"}).status, 0);
        QCOMPARE(runCapview({"diff", old, now, "--fail-above", "200", "--focus", "draw"}).status, 3);

        const QString saved = writeFile("steps.folded", "");
        QCOMPARE(runCapview({"export", old, "--focus", "draw", "-o", saved}).status, 0);
        QCOMPARE(listed({"report", saved}), "read 20, draw 0");
    }

    void picturesNeedNoDisplay() {
        const QString input = writeFile("pictured", capDump({kMain}));
        for (const QString view : {"tree", "flame"}) {
            const Outcome outcome = runCapview({"export", input, "--view", view, "-o", input + ".svg"});
            QCOMPARE(outcome.err, "");
            QFile picture(input + ".svg");
            QVERIFY(picture.open(QIODevice::ReadOnly) && picture.readAll().contains(">get(int)</text>"));
        }
        QCOMPARE(runCapview({"export", input, "--view", "flame", "-o", input + ".folded"}).status, 2);
    }

    void helpVersionAndAWindowWithoutDisplay() {
        QVERIFY(runCapview({"--help"}).out.contains("  report "));
        QCOMPARE(runCapview({"--version"}).out, "capview " CAPVIEW_VERSION "\n");
        QCOMPARE(runCapview({"--nonsense"}).status, 2);
        QVERIFY(runCapview({"--demo"}).err.contains("no display"));
    }

    void theListAsText() {
        const Outcome run = runCapview({"report", old_, "--top", "2"});
        QCOMPARE(run.status, 0);
        QCOMPARE(run.err, "");
        QCOMPARE(QString(run.out),
                 "shop All threads\n"
                 "Merged: 2 sections (Thread 1, Thread 2)\n"
                 "Total time: 200 µs, summed over the sections\n\n"
                 "   Self  Self %    Total  Total %  Calls  Self/call  Module  Function\n"
                 "95.0 µs  47.5 %   100 µs   50.0 %      1    95.0 µs  shop    work\n"
                 "45.0 µs  22.5 %  45.0 µs   22.5 %    450     100 ns  libc    copy\n\n"
                 "Not listed: 3 functions with a self cost of 60.0 µs (30.0 %). --top all lists every one.\n");
    }

    void theListAsJson() {
        const QJsonObject report = json({"report", old_, old_});
        QCOMPARE(rows(QJsonArray{report}, {"format", "shape", "metric", "unit", "total", "estimated"}),
                 "cap tree time ns 400000 false");
        QCOMPARE(report["sections"].toArray().size(), 4);
        QCOMPARE(
            rows(json({"report", old_, "--section", "2"})["functions"], {"module", "name", "calls", "self", "total"}),
            "shop work 1 95000 100000, libc copy 50 5000 5000");
    }

    void rowsAreSortedAndChosen() {
        QCOMPARE(names({"--sort", "total"}), "main, work, get(int), copy, get(long)");
        QCOMPARE(names({"--sort", "calls", "--top", "2"}), "copy, get(int)");
        QCOMPARE(names({"--sort", "per-call", "--top", "3"}), "work, get(long), main");
        QCOMPARE(names({"--sort", "name"}), "copy, get(int), get(long), main, work");
        QCOMPARE(names({"--min-percent", "15"}), "work, copy, get(long)");
        QCOMPARE(names({"--cumulative", "70"}), "work, copy");
        QVERIFY(runCapview({"report", old_, "--cumulative", "70"}).out.endsWith("(30.0 %).\n"));
        QCOMPARE(names({"--function", "get(int)"}), "get(int)");
    }

    void theOtherViews() {
        const auto view = [&](const QStringList& options) {
            return json(QStringList{"report", old_, "--view"} + options);
        };
        QCOMPARE(rows(view({"tree", "--section", "1"})["nodes"], {"depth", "name", "calls", "total"}),
                 "0 shop null 100000, 1 main 1 100000, 2 get(int) 4 60000, 3 copy 400 40000, 2 get(long) 1 30000");
        QCOMPARE(rows(view({"tree", "--top", "3"})["nodes"], {"name"}), "shop, main, get(int), work");
        QCOMPARE(rows(view({"tree", "--function", "copy"})["nodes"], {"name", "total"}), "shop 45000, copy 45000");
        QCOMPARE(rows(view({"modules"})["modules"], {"module", "functions", "self", "total"}),
                 "shop 4 155000 200000, libc 1 45000 45000");
        QCOMPARE(rows(view({"callers", "--function", "copy"})["edges"], {"relation", "name", "calls", "total"}),
                 "caller get(int) 400 40000, caller work 50 5000, function copy 450 45000");
        QCOMPARE(rows(view({"path"})["nodes"], {"name"}), "shop, main, get(int), copy");
        QCOMPARE(rows(view({"path", "--function", "work"})["nodes"], {"name"}), "shop, work, copy");
        QCOMPARE(rows(view({"findings", "--top", "2"})["findings"], {"kind", "name", "cost"}),
                 "self-cost work 95000, call-explosion copy 40000");
        const QString drawn = runCapview({"report", old_, "--view", "tree"}).out;
        QVERIFY(drawn.contains("│ ├ get(int)\n") && drawn.contains("│ │ └ copy\n") && drawn.contains("  └ work\n"));
    }

    void everyViewWorksOnEveryShape() {
        const QString empty = writeFile("empty", "# callgrind format\nevents: Ir\n");
        const QString noSections = writeFile("banner", "HP Caliper 4.3.0 Report Summary for Flat Profile\n");
        for (const QString& file : {old_, graph_, flat_, empty, noSections}) {
            for (const char* view : {"functions", "tree", "modules", "path"}) {
                QVERIFY(json({"report", file, "--view", view}).contains("total"));
                QCOMPARE(json({"diff", file, file, "--view", view})["change"], 0);
            }
            QVERIFY(json({"report", file, "--view", "findings"}).contains("findings"));
        }
    }

    void namesNeedNotBeTypedInFull() {
        QCOMPARE(names({"--function", "libc:copy", "--metric", "Time"}), "copy");
        QCOMPARE(rows(json({"report", "-", "--function", "fib"}, "main.run;main.fib 2\nmain.unfib 1\n")["functions"],
                      {"name"}),
                 "main.fib");
        QCOMPARE(json({"report", "-", "--metric", "cycles"}, "a 1 1.0: 7 cycles:P:\n\t1a f (/a)\n")["total"], 7);
        QVERIFY(runCapview({"report", old_, "--function", "cop"}).err.contains("\n  libc:copy\n"));
    }

    void costsThatCancelOutAreNotEmpty() {
        const Outcome run = runCapview({"report", "-"}, "a 5\nb -5\n");
        QCOMPARE(run.status, 0);
        QCOMPARE(run.err, "");
    }

    void thePathPassesOverIdleTime() {
        QCOMPARE(rows(json({"report", "-", "--view", "path"}, "(idle) 9\nmain;work 1\n")["nodes"], {"name"}),
                 "standard input, main, work");
    }

    void namesakesAreToldApartByTheirFiles() {
        const QString file = writeFile("twins", "events: Ir\nfl=/a/x.c\nfn=init\n1 6\nfl=/a/y.c\nfn=init\n1 4\n");
        QVERIFY(runCapview({"report", file}).out.simplified().endsWith("6 60.0 % x.c init 4 40.0 % y.c init"));
        QVERIFY(runCapview({"report", file, "--view", "findings"}).out.contains("init in y.c costs 4 Ir"));
    }

    void valgrindsFilesMergeWithAnEmptyOneAndARunningFunction() {
        const QString empty = writeFile("out", "");
        const QString first = writeFile("out.1", "events: Ir\nfn=main\ncfn=work\ncalls=2 1\n1 5\nfn=work\n1 5\n");
        const QString second = writeFile("out.2", "events: Ir\nfn=work\ncfn=add\ncalls=1 1\n1 3\nfn=add\n1 3\n");
        const QJsonObject merged = json({"report", empty, first, second});
        QCOMPARE(rows(merged["functions"], {"name", "calls", "total"}), "work 2 8, add 1 3, main null 5");
        QCOMPARE(merged["notices"][0], empty + ": left out, because the file is empty");
        QCOMPARE(runCapview({"report", empty, empty}).status, 1);
    }

    void whatIsNotKnownIsAbsent() {
        const QByteArray text = runCapview({"report", "-"}, "a;b 1.5\n").out;
        QVERIFY(text.contains("Self") && !text.contains("Calls") && !text.contains("Module"));
        QCOMPARE(rows(json({"report", "-"}, "a 1.5\n")["functions"], {"module", "calls", "self"}), "null null 1.5");
        QCOMPARE(rows(json({"report", flat_, "--top", "1"})["functions"], {"self", "total"}), "70 null");
    }

    void estimatesAreLabelled() {
        QVERIFY(runCapview({"report", graph_, "--view", "tree"}).out.contains("Estimated"));
        QCOMPARE(json({"report", graph_, "--view", "tree"})["estimated"], true);
        QCOMPARE(json({"report", graph_})["estimated"], false);
        QCOMPARE(json({"diff", graph_, graph_, "--view", "tree"})["estimated"], true);
    }

    void profileTextStaysText() {
        const QByteArray input = "=1+2,\"x\" 3\n\x1b[31m\xc2\x9b red 2\n";
        QCOMPARE(runCapview({"report", "-", "--format", "csv"}, input).out,
                 "name,self,self_percent,total,total_percent\n\"'=1+2,\"\"x\"\"\",3,60,3,60\n\\x1b[31m\\x9b "
                 "red,2,40,2,40\n");
        for (const char* view : {"functions", "tree", "findings"})
            QVERIFY(runCapview({"report", "-", "--view", view}, QByteArray(input).replace("\n", "00\n"))
                        .out.contains("\\x1b[31m"));
        QCOMPARE(json({"report", "-"}, input + "caf\xff 1\n")["functions"].toArray().size(), 3);
    }

    void damageIsToldOnStandardError() {
        const Outcome run = runCapview({"report", "-", "--format", "json"}, "a;b 1\nb 2\nbroken\n");
        QCOMPARE(run.status, 0);
        QVERIFY(run.err.contains("line 3") && run.out.contains("line 3"));
    }

    void mistakesHaveTheirStatusAndReason() {
        const std::tuple<QStringList, int, const char*> cases[] = {
            {{"report"}, 2, "at least one file"},
            {{"reprot", old_}, 2, "neither a command nor a file"},
            {{"report", old_, "--top", "-1"}, 2, "--top takes"},
            {{"report", old_, "--min-percent", "nan"}, 2, "percentage"},
            {{"report", old_, "--section", "3"}, 2, "2  shop Thread: 2 <1>"},
            {{"report", old_, "--metric", "bytes"}, 2, "has: time"},
            {{"report", old_, "--function", "get"}, 2, "shop:get(long)"},
            {{"report", old_, "--function", "nothing"}, 2, "no function"},
            {{"report", old_, "--view", "callers"}, 2, "needs --function"},
            {{"report", flat_, "--sort", "calls"}, 2, "does not count calls"},
            {{"report", old_, "--sort", "p99"}, 2, "does not give the figure 'p99'"},
            {{"report", old_, "--sort", "longest", "--view", "modules"}, 2, "only functions and trees"},
            {{"report", flat_, "--view", "callers", "--function", "hot"}, 1, "flat"},
            {{"report", old_ + ".missing"}, 1, "old.cap.missing"},
            {{"diff", old_}, 2, "two profiles"},
            {{"diff", old_, graph_}, 1, "different units"},
            {{"diff", old_, new_, "--window", "--fail-above", "1"}, 2, "nothing else"},
            {{"diff", old_, new_, "--window"}, 1, "no display"},
            {{"export", old_, "-o", old_ + ".txt"}, 2, ".folded"},
            {{"export", new_, old_, "-o", old_}, 1, "being read"}};
        for (const auto& [arguments, status, reason] : cases) {
            const Outcome run = runCapview(arguments);
            QVERIFY2(run.err.contains(reason), run.err);
            QCOMPARE(run.status, status);
            QCOMPARE(run.out, "");
        }
    }

    void failedWritesAreFailures() {
        const Outcome full = runInShell(R"("$0" report "$1" > /dev/full)", {old_});
        QCOMPARE(full.status, 1);
        QVERIFY2(full.err.contains("No space left"), full.err);
        const QString target = old_ + ".folded";
        const Outcome limited = runInShell(R"(trap '' XFSZ; ulimit -f 0; "$0" export "$1" -o "$2")", {old_, target});
        QCOMPARE(limited.status, 1);
        QVERIFY(limited.err.contains("cannot write") && !QFile::exists(target));
        QVERIFY(runInShell(R"("$0" export - -o "$1" < "$1")", {old_}).err.contains("being read"));
    }

    void exportGoesByExtension() {
        for (const char* extension : {".cap", ".folded", ".speedscope.json", ".pb.gz", ".callgrind"}) {
            const QString path = new_ + extension;
            QCOMPARE(runCapview({"export", old_, new_, "-o", path}).status, 0);
            QCOMPARE(json({"report", path})["total"], 420'000);
        }
    }

    void anExportWithoutRoomSaysWhyAndKeepsTheOldFile() {
        const QString input = writeFile("long", QByteArray(30'000, 'f') + ";g 1\n"),
                      path = writeFile("kept.folded", "a;b 7\n");
        for (const char* room : {"--fsize=100", "--fsize=20000"}) {
            const Outcome outcome = runProgram("env", {"--ignore-signal=XFSZ", "LC_ALL=C.UTF-8", "prlimit", room,
                                                       CAPVIEW_BINARY, "export", input, "-o", path});
            QCOMPARE(outcome.status, 1);
            QVERIFY2(outcome.err.contains("kept.folded: File too large"), outcome.err);
            QCOMPARE(json({"report", path})["total"], 7);
        }
    }

    void exportPutsTimeFirst() {
        const QString events = writeFile("events", "# callgrind format\nevents: Ir cpu(ms)\nfn=a\n1 7 2\n");
        QCOMPARE(runCapview({"export", events, "-o", events + ".callgrind"}).status, 0);
        QCOMPARE(rows(QJsonArray{json({"report", events + ".callgrind"})}, {"metric", "unit", "total"}),
                 "cpu ns 2000000");
        QCOMPARE(runCapview({"export", events, "--metric", "Ir", "-o", events + ".folded"}).status, 0);
        QCOMPARE(json({"report", events + ".folded"})["total"], 7);
    }
};

QTEST_GUILESS_MAIN(ReportsTest)
#include "reports_test.moc"
