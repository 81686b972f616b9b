// Lines, instructions and graphs of real programs, against what the profilers' own tools say.

#include "tests/support/program.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <QTemporaryDir>
#include <QTest>

using namespace capview::test;

namespace {

using Costs = QMap<QString, qint64>;

constexpr const char* kHeader = R"(static inline __attribute__((always_inline)) unsigned mix(unsigned x) {
    x ^= x >> 7;
    return x * 2654435761u + x % 1000003u;
}
)";
constexpr const char* kProgram = R"(#include <stdlib.h>
#include "mix.h"
volatile unsigned sink;
__attribute__((noinline)) void leaf(unsigned x) {
    sink = x / 3;
}
__attribute__((noinline)) void work(int rounds) {
    unsigned sum = 1;
    for (int i = 0; i < rounds; ++i) {
        sum += mix(sum + i);
        if (i % 4 == 0)
            leaf(sum);
    }
    sink = sum;
}
int main(int count, char** words) {
    work(atoi(words[count - 1]));
    return 0;
}
)";
constexpr int kInliningLine = 10, kCallingLine = 12;

constexpr const char* kGoProgram = R"(package main
import ("os"; "runtime/pprof")
var sink int
//go:noinline
func work(depth int) {
	for i := 0; i < 60000000; i++ {
		sink += i % 7
		sink ^= i / 3
	}
	if depth > 0 {
		work(depth - 1)
	}
}
func main() {
	out, _ := os.Create("cpu.pprof")
	pprof.StartCPUProfile(out)
	work(2)
	pprof.StopCPUProfile()
}
)";

QList<QRegularExpressionMatch> matchesOf(const QString& pattern, const QByteArray& text) {
    QList<QRegularExpressionMatch> all;
    for (const auto& match :
         QRegularExpression(pattern, QRegularExpression::MultilineOption).globalMatch(QString(text)))
        all += match;
    return all;
}

QString placeOf(const QJsonValue& row) {
    return row["file"].toString().section('/', -1) + ":" + QString::number(row["line"].toInt());
}

/// Without those that are 0.
Costs costsOf(const QJsonArray& rows, const QString& figure, const QString& key = {}) {
    Costs costs;
    for (const QJsonValue row : rows)
        if (row[figure].toInteger() != 0)
            costs[key.isEmpty() ? placeOf(row) : row[key].toString()] += row[figure].toInteger();
    return costs;
}

} // namespace

class LinesTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

    void write(const QString& name, const QByteArray& content) {
        QFile file(folder_.filePath(name));
        QVERIFY(file.open(QIODevice::WriteOnly) && file.write(content) == content.size());
    }
    Outcome run(const QString& command) {
        const QStringList words = command.split(' ');
        return words[0] == "capview" ? runCapview(words.mid(1), {}, folder_.path())
                                     : runProgram(words[0], words.mid(1), {}, folder_.path());
    }
    QJsonObject report(const QString& options) {
        const Outcome outcome = run("capview report --format json " + options);
        if (outcome.status != 0)
            qWarning("%s", outcome.err.data());
        return QJsonDocument::fromJson(outcome.out).object();
    }
    QJsonArray rows(const QString& view, const QString& options) {
        return report("--view " + view + " " + options)[view].toArray();
    }
    static QString noticesOf(const QJsonObject& report) { return QJsonDocument(report["notices"].toArray()).toJson(); }
    bool sample(const QString& program) {
        return run("perf record -q -N -e cpu-clock:u -o " + program + ".data ./" + program + " 60000000").status == 0;
    }

private slots:
    void initTestCase() {
        write("mix.h", kHeader);
        write("mill.c", kProgram);
        QCOMPARE(run("gcc -O2 -g -o mill mill.c").status, 0);
        QCOMPARE(run("valgrind --tool=callgrind --dump-instr=yes --collect-jumps=yes --cache-sim=yes "
                     "--callgrind-out-file=mill.out ./mill 1000")
                     .status,
                 0);
    }

    void linesEqualThoseOfCallgrindAnnotate_data() {
        QTest::addColumn<QString>("event");
        QTest::newRow("Ir") << "Ir";
        QTest::newRow("Dw") << "Dw";
    }
    void linesEqualThoseOfCallgrindAnnotate() {
        QFETCH(QString, event);
        const QByteArray annotated =
            run("callgrind_annotate --auto=no --context=99 --show-percs=no --show=" + event + " mill.out mill.c mix.h")
                .out;
        Costs expected;
        for (const auto& [file, text] : {std::pair{"mill.c", kProgram}, {"mix.h", kHeader}}) {
            const QByteArray part = annotated.mid(annotated.indexOf("annotated source: " + QByteArray(file)));
            qsizetype from = 0;
            for (int number = 1; const QByteArray& line : QByteArray(text).trimmed().split('\n')) {
                from = part.indexOf("  " + line + "\n", from);
                QVERIFY2(from > 0, annotated.data());
                const qsizetype start = part.lastIndexOf('\n', from) + 1;
                if (const qint64 cost = part.mid(start, from - start).replace(',', "").trimmed().toLongLong())
                    expected[file + QString(":%1").arg(number)] = cost;
                from += line.size() + 2;
                ++number;
            }
        }
        QJsonArray all;
        for (const QString function : {"main", "work", "leaf"})
            for (const QJsonValue row : rows("lines", "mill.out --metric " + event + " --function " + function))
                if (placeOf(row).startsWith("mi"))
                    all += row;
        QVERIFY(expected.size() > 3);
        QCOMPARE(costsOf(all, "self"), expected);
    }

    void inlinedCodeAndCallsCountOnTheLineThatCalledThem() {
        const QJsonArray lines = rows("lines", "mill.out --function work");
        const Costs self = costsOf(lines, "self"), total = costsOf(lines, "total");
        const QString inlining = QString("mill.c:%1").arg(kInliningLine),
                      calling = QString("mill.c:%1").arg(kCallingLine);
        QVERIFY(self["mix.h:3"] >= 1000);
        QCOMPARE(total[inlining], self[inlining] + self["mix.h:1"] + self["mix.h:2"] + self["mix.h:3"]);
        const QJsonValue leaf = rows("functions", "mill.out --function leaf").first();
        QCOMPARE(total[calling] - self[calling], leaf["total"].toInteger());
        const QJsonValue call = *std::ranges::find(lines, calling, [](const QJsonValue& row) { return placeOf(row); });
        QCOMPARE(call["callees"][0]["calls"].toInt(), 250);
        QCOMPARE(call["text"].toString().trimmed(), "leaf(sum);");
    }

    void instructionsAreThoseOfObjdump() {
        QStringList expected, addresses;
        for (const auto& match :
             matchesOf(R"(^ +([0-9a-f]+):\t)", run("objdump --no-show-raw-insn --disassemble=work mill").out))
            expected += "0x" + match.captured(1);
        const QJsonArray instructions = rows("instructions", "mill.out --function work");
        qint64 sum = 0, mostReached = 0;
        for (const QJsonValue row : instructions) {
            addresses += row["address"].toString();
            sum += row["self"].toInteger();
            mostReached = std::max(mostReached, row["reached"].toInteger());
        }
        QCOMPARE(addresses, expected);
        QCOMPARE(sum, rows("functions", "mill.out --function work").first()["self"].toInteger());
        QCOMPARE(mostReached, 1000);
        QCOMPARE(costsOf(instructions, "self", "text")["call leaf"], 250);
        QVERIFY(costsOf(rows("instructions", "mill.out --function main"), "self", "text").contains("call strtol"));
    }

    void cyclesAndMissRatiosStandBesideTheMetric() {
        for (const QString view : {"functions", "lines"}) {
            const QJsonArray all = rows(view, "mill.out --function main --beside CEst --beside L1m --beside LLm "
                                              "--beside I1mr --beside I1mr/Ir");
            QVERIFY(!costsOf(all, "total:LLm").isEmpty());
            for (const QJsonValue row : all) {
                const auto of = [&](const char* key) { return row[key].toDouble(); };
                QCOMPARE(of("total:CEst"), of("total") + 10 * of("total:L1m") + 100 * of("total:LLm"));
                QVERIFY(std::abs(of("total:I1mr/Ir") - 100 * of("total:I1mr") / of("total")) < 1e-3);
            }
        }
        QVERIFY(run("capview report mill.out --beside nothing").err.contains("D1mr/Dr"));
    }

    void instructionsEqualThoseOfPerfAnnotate() {
        if (!sample("mill"))
            QSKIP("perf cannot sample here");
        Costs expected;
        for (const auto& match :
             matchesOf(R"(^ +([1-9]\d*) +: +([0-9a-f]+):)", run("perf annotate --stdio -n -i mill.data -s work").out))
            expected["0x" + match.captured(2)] = match.captured(1).toLongLong();
        QVERIFY(!expected.isEmpty());
        const QJsonArray instructions = rows("instructions", "mill.data --function work");
        QCOMPARE(costsOf(instructions, "samples", "address"), expected);
        // An instruction's line is the innermost, as it is for perf.
        Costs lines = costsOf(rows("lines", "mill.data --function work"), "samples");
        lines.insert(costsOf(rows("lines", "mill.data --function mix"), "samples"));
        QCOMPARE(lines, costsOf(instructions, "samples"));
    }

    void linesEqualThoseOfPprofList() {
        write("mill.go", kGoProgram);
        qputenv("GOCACHE", folder_.filePath("go-cache").toUtf8());
        QCOMPARE(run("go build -o gomill mill.go").status, 0);
        QCOMPARE(run("./gomill").status, 0);
        Costs self, total;
        for (const auto& match : matchesOf(R"(^ +([\d.]+) +([\d.]+) +(\d+):)",
                                           run("go tool pprof -sample_index=samples -list main.work cpu.pprof").out))
            for (const auto& [costs, group] : {std::pair{&self, 1}, {&total, 2}})
                if (match.captured(group) != ".")
                    costs->insert("mill.go:" + match.captured(3), match.captured(group).toLongLong());
        QVERIFY(!self.isEmpty());
        const QJsonArray lines = rows("lines", "cpu.pprof --metric samples --function main.work");
        QCOMPARE(costsOf(lines, "self"), self);
        QCOMPARE(costsOf(lines, "total"), total);
    }

    void aBareNameMeansAllTheLinesOfAPythonFunction() {
        write("spy.txt", "grind (mill.py:2);sift (mill.py:6) 7\ngrind (mill.py:3) 2\n");
        QCOMPARE(costsOf(rows("lines", "spy.txt --function grind"), "total"),
                 Costs({{"mill.py:2", 7}, {"mill.py:3", 2}}));
    }

    void graphHasTheFilesOwnArcs() {
        QCOMPARE(run("capview export mill.out --view graph --function work -o graph.dot").status, 0);
        const QByteArray plain = run("dot -Tplain graph.dot").out;
        const qint64 leaf = rows("functions", "mill.out --function leaf").first()["total"].toInteger();
        QVERIFY2(plain.contains(
                     '"' + QLocale::c().toString(leaf).replace(QRegularExpression(R"(\B(?=\d{3}$))"), ",").toUtf8() +
                     "\\n250×\""),
                 plain.data());
        QCOMPARE(run("capview export mill.out -o all.dot").status, 0);
        QCOMPARE(run("dot -Tplain all.dot").out.count("\nnode "), 80);
        QCOMPARE(run("capview export mill.out --view graph -o all.svg").status, 0);
        QVERIFY(run("cat all.svg").out.contains(">work<"));
    }

    void anotherBuildIsNeverShown() {
        const bool isSampled = QFile::exists(folder_.filePath("mill.data"));
        QVERIFY(!isSampled || run("capview export mill.data -o mill.cap").status == 0);
        write("mill.c", QByteArray(kProgram).replace("i % 4", "i % 8"));
        QVERIFY(noticesOf(report("mill.out --view lines --function work")).contains("newer than the binary"));
        QCOMPARE(run("gcc -O2 -g -o mill mill.c").status, 0);
        for (const auto& [file, reason] :
             {std::pair{"mill.out", "newer than the profile"}, {"mill.cap", "build id differs"}}) {
            if (!QFile::exists(folder_.filePath(file)))
                continue;
            const QJsonObject answer = report(file + QString(" --view instructions --function work"));
            QVERIFY2(noticesOf(answer).contains(reason), qPrintable(noticesOf(answer)));
            QCOMPARE(costsOf(answer["instructions"].toArray(), "self", "text").keys(), QStringList{""});
        }
    }

    void movedSourcesAreFoundOrSaidToBeMissing() {
        const Costs before = costsOf(rows("lines", "mill.out --function work"), "self");
        QVERIFY(QDir(folder_.path()).mkpath("moved/deep"));
        QVERIFY(QFile::rename(folder_.filePath("mill.c"), folder_.filePath("moved/deep/mill.c")));
        const QJsonObject missing = report("mill.out --view lines --function work");
        QVERIFY(noticesOf(missing).contains("mill.c was not found"));
        QCOMPARE(costsOf(missing["lines"].toArray(), "self"), before);
        QVERIFY(run("capview report mill.out --view lines --function work --source moved").out.contains("leaf(sum);"));
    }
};

QTEST_GUILESS_MAIN(LinesTest)
#include "lines_test.moc"
