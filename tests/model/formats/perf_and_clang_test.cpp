// Outside programs: how they are run, and that CapView agrees with what the real ones say of their own profiles.

#include "model/io/tool.h"
#include "tests/support/profiles.h"
#include "tests/support/program.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTemporaryDir>
#include <QTest>

#include <thread>

using namespace capview;
using namespace capview::test;

namespace {

const QByteArray kProgram = R"(
    #include <map>
    volatile unsigned long sum;
    extern "C" void light() { for (int i = 0; i < 20000000; ++i) sum = sum + i; }
    extern "C" void heavy() { for (int i = 0; i < 60000000; ++i) sum = sum + i; light(); }
    int main() { std::map<int, long>()[1] = 2; heavy(); light(); }
)";

QString failureOf(const QString& program, const QStringList& arguments) {
    Progress progress;
    Notices notices;
    try {
        runTool(program, arguments, progress, notices);
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

} // namespace

class PerfAndClangTest : public QObject {
    Q_OBJECT

    QString program_;

private slots:
    void initTestCase() {
        const QString source = writeFile("mill.cpp", kProgram);
        program_ = source.chopped(4);
        const QStringList options{"-fno-omit-frame-pointer", "-ftime-trace", "-ftime-trace-granularity=0"};
        QCOMPARE(runProgram("clang++", options + QStringList{"-c", source, "-o", program_ + ".o"}).status, 0);
        QCOMPARE(runProgram("clang++", {program_ + ".o", "-o", program_}).status, 0);
    }

    void aToolGetsItsArgumentsAsTheyAreAndNoServersToAsk() {
        Progress progress;
        Notices notices;
        QCOMPARE(runTool("printf", {"%s", "$(id); *"}, progress, notices).head(), "$(id); *");
        qputenv("DEBUGINFOD_URLS", "unwanted");
        QCOMPARE(runTool("printenv", {"DEBUGINFOD_URLS"}, progress, notices).head(), "\n");
        qunsetenv("DEBUGINFOD_URLS");
        QCOMPARE(fileArgument("--help"), QDir::currentPath() + "/--help");
    }

    void aToolsLongOutputStreams() {
        Progress progress;
        Notices notices;
        Input input = runTool("head", {"-c", "3000000", "/dev/zero"}, progress, notices);
        std::size_t size = 0;
        for (std::string_view block = input.read(); !block.empty(); block = input.read())
            size += block.size();
        QCOMPARE(size, 3'000'000U);
        QVERIFY(notices.empty());
    }

    void aToolsFailureIsToldInItsOwnWords() {
        QVERIFY(failureOf("capview-no-such-tool", {}).contains("capview-no-such-tool, which is not installed"));
        QVERIFY(failureOf("cat", {"/no/such"}).endsWith("cat: /no/such: No such file or directory"));
        Progress progress;
        Notices notices;
        QCOMPARE(runTool("cat", {writeFile("part", "some"), "/no/such"}, progress, notices).head(), "some");
        QVERIFY(notices.lines().at(0).starts_with("cat failed"));
    }

    void aSilentToolCanBeCancelled() {
        Progress progress;
        Notices notices;
        const std::jthread canceller([&] {
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
            progress.cancel();
        });
        QVERIFY_THROWS_EXCEPTION(Cancelled, runTool("sleep", {"1000"}, progress, notices));
    }

    void aToolsCopyOfAPipeDoesNotOutliveAKill() {
        const QByteArray data = QByteArray("gmon\1").leftJustified(20, 0) + "private";
        const QTemporaryDir tools, temporary;
        QFile gprof(tools.filePath("gprof"));
        QVERIFY(gprof.open(QIODevice::WriteOnly) && gprof.setPermissions(QFile::ReadOwner | QFile::ExeOwner));
        gprof.write("#!/bin/sh\nfor last; do :; done\ncp \"$last\" \"$0.saw\"; kill -KILL $PPID\n");
        gprof.close();
        runProgram("env",
                   {"PATH=" + tools.path() + ":" + qEnvironmentVariable("PATH"), "TMPDIR=" + temporary.path(),
                    CAPVIEW_BINARY, "report", program_, "-"},
                   data);
        QCOMPARE(runProgram("cat", {tools.filePath("gprof.saw")}).out, data);
        QVERIFY(QDir(temporary.path()).isEmpty());
    }

    void perfDataAndItsScriptAgreeWithPerfReport() {
        const QString data = program_ + " -x.data";
        const Outcome recorded = runProgram("perf", {"record", "--no-buildid-cache", "-e", "cpu-clock:u", "-g",
                                                     "--user-callchains", "-o", data, program_});
        if (recorded.status != 0)
            QSKIP("perf is missing, or this system does not allow it to sample");
        const Outcome report = runProgram("perf", {"report", "-i", data, "--stdio", "--no-children", "-g", "none",
                                                   "--sort", "symbol", "--fields", "period,symbol"});
        QMap<QByteArray, Cost> periods;
        Cost total = 0;
        for (const QByteArray& line : report.out.split('\n'))
            if (const QByteArrayList words = line.simplified().split(' '); words.size() >= 3 && words[0] != "#") {
                periods[words[2]] += words[0].toLongLong();
                total += words[0].toLongLong();
            }
        QVERIFY(periods["heavy"] > 0);
        for (const SharedSlice& slice :
             {sliceOf(loadFile({data})), sliceOf(runProgram("perf", {"script", "-i", data}).out)}) {
            QVERIFY2(!slice->profile().notices.isDamaged(), qPrintable(noticesOf(slice->profile())));
            QCOMPARE(slice->total(), total);
            QCOMPARE(rowOf(*slice, "heavy").self, periods["heavy"]);
            QCOMPARE(rowOf(*slice, "light").self, periods["light"]);
            QVERIFY(rowOf(*slice, "main").total > total / 2);
        }
        for (const char* fields :
             {"ip,sym", "comm,ip,sym", "pid,tid,ip,sym", "tid,event,ip,sym,dso", "comm,tid,event,ip,sym"})
            for (const char* chains : {"--max-stack=127", "--hide-call-graph"}) {
                const auto script = [&](const QString& added) {
                    return sliceOf(runProgram("perf", {"script", "-i", data, chains, "-F", fields + added}).out);
                };
                QCOMPARE(rowOf(*script(",period"), "heavy").self, periods["heavy"]);
                QCOMPARE(script("")->total(), script(",comm,tid,time,event")->total());
            }
        const QByteArray expected = runCapview({"report", "--format", "csv", data}).out;
        QVERIFY(expected.contains("heavy"));
        QCOMPARE(runCapview({"report", "--format", "csv", "-"}, runProgram("cat", {data}).out).out, expected);
        QCOMPARE(
            runCapview({"report", "--format", "csv", writeFile("packed", runProgram("gzip", {"-c", data}).out)}).out,
            expected);
        QCOMPARE(runProgram("sh", {"-c", R"("$0" report --format csv /dev/stdin <"$1")", CAPVIEW_BINARY, data}).out,
                 expected);
        QVERIFY(refusal("PERFILE2 and nothing more").contains("cut off or damaged"));
    }

    void aTimeTraceAgreesWithClangsOwnTotals() {
        QFile file(program_ + ".json");
        QVERIFY(file.open(QIODevice::ReadOnly));
        const QJsonArray events = QJsonDocument::fromJson(file.readAll())["traceEvents"].toArray();
        const SharedSlice slice = sliceOf(loadFile({file.fileName()}));
        QVERIFY(noticesOf(slice->profile()).startsWith("clang's Total rows count the same time again"));
        QVERIFY(!slice->profile().notices.isDamaged());
        QVERIFY(slice->names().has(rowOf(*slice, "Total Frontend").function, Trait::Synthetic));
        int compared = 0;
        for (const auto& event : events) {
            const QJsonObject fields = event.toObject();
            const QString name = fields["name"].toString();
            if (name != "Total ExecuteCompiler" && name != "Total Frontend" && name != "Total Backend")
                continue;
            const FunctionCost& row = rowOf(*slice, name.mid(6).toStdString());
            QCOMPARE(row.calls, fields["args"].toObject()["count"].toInteger());
            // clang rounds each span to a microsecond.
            QVERIFY(std::abs(row.total - fields["dur"].toInteger() * 1000) <= 2000 * row.calls);
            ++compared;
        }
        QCOMPARE(compared, 3);
    }
};

QTEST_GUILESS_MAIN(PerfAndClangTest)
#include "perf_and_clang_test.moc"
