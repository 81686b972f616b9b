// What is refused. Folded stacks have no signature, so they must be told from all else that ends its lines in numbers.

#include "tests/support/profiles.h"
#include "tests/support/program.h"

#include <QDir>
#include <QTest>

#include <random>

using namespace capview;
using namespace capview::test;

namespace {

/// A heading, and thirty rows in which `%` is the row's number.
void addRows(const char* name, const QByteArray& heading, const QByteArray& row) {
    QByteArray file = heading;
    for (int number = 10; number < 40; ++number)
        file += QByteArray(row).replace('%', QByteArray::number(number)) + "\n";
    QTest::newRow(name) << file;
}

} // namespace

class RecognitionTest : public QObject {
    Q_OBJECT

private slots:
    void otherTextIsRefused_data() {
        QTest::addColumn<QByteArray>("file");
        addRows("commas", "Process, Function, Weight, Time\n", "app.exe, step%, 1.0%, 9.7%");
        addRows("commas, no heading", "", "mill, step%, %");
        addRows("semicolons", "", "mill; step%; 1,5; %");
        addRows("semicolons and a heading", "name;city;age\n", "ann%;Oslo; %");
        addRows("tabs", "", "mill\tstep%\t%");
        addRows("two columns and a heading", "word count\n", "word% %");
        addRows("bars", "", "mill | step% | %");
        addRows("padded columns", "", "step%        %");
        addRows("three columns", "", "step% % 7");
        addRows("names of people", "", "Ann Berg% %");
        addRows("settings", "", "size% = %");
        addRows("YAML", "", "size%: %");
        addRows("a log", "", "2024-01-02 10:00:% INFO served %");
        addRows("a log with semicolons", "", "2024-01-02T10:00:%;INFO;served %");
        addRows("a log in sentences", "", "request is done; it took %");
        addRows("a log in brackets", "", "[10:00:%] [worker] %");
        addRows("an access log", "", R"x(10.0.0.% - - "GET / HTTP/1.1" "Mozilla/5.0 (X11; Linux)" 200 %)x");
        addRows("a training log", "", "epoch % loss 0.%");
        addRows("Prometheus", "# HELP jobs Jobs done.\n# TYPE jobs counter\n", "jobs_% %");
        addRows("Prometheus without comments", "", R"(jobs_total{kind="a;b",code="%"} %)");
        addRows("Graphite", "", "mill.jobs.kind% % 1700000000");
        addRows("Graphite with tags", "", "mill.jobs;site=north;rack=% % 1700000000");
        addRows("InfluxDB", "", "cpu,host=a load=0.% 17000000%");
        addRows("the kernel's counters", "", "nr_free_% %\nnr_dirty_% 0");
        addRows("statements", "", "x% = 1; y = %");
    }
    void otherTextIsRefused() {
        QFETCH(QByteArray, file);
        QVERIFY(refusal(file).contains("not a profile"));
    }

    void aNameSaysThatPhrasesAreStacks() {
        const QByteArray file = "waiting for the disk 30\nwaiting for a lock 0\nrunning in user mode 12\n";
        QVERIFY(refusal(file).contains("not a profile"));
        QCOMPARE(sliceOf(loadFile({writeFile("states.folded", file)}))->total(), 42);
    }

    void realStacksAreRead_data() {
        QTest::addColumn<QByteArray>("file");
        QTest::newRow("two counts and no calls") << QByteArray("a 1 1000\nb 5 0\n");
        addRows("no calls", "", "step% %");
        addRows("no calls, C++", "", "void mill::turn<%>(int, char const*) const %");
        addRows("no calls, operators", "", "Wheel%::operator=(Wheel&&) %\noperator new(unsigned long) 1");
        addRows("no calls, py-spy", "", "<module> (mill.py:%) %");
        addRows("py-spy's processes", "",
                R"(process 7:"python mill.py --size=3";thread (0x7F): MainThread;turn (mill.py:%) %)");
        addRows("process ids", "", "41%;main %");
        addRows("bare addresses", "", "mill;4012%;4013% %");
        addRows("async-profiler", "", "[pool-1 tid=%];java/util/HashMap.get_[j];byte[]_[i] %");
        addRows("rbspy", "", "<main> - mill.rb:1;block in turn - mill.rb:% %");
        addRows("events of a trace", "", "Run a task;Parse the page % now %");
        addRows("Objective-C", "", "main;-[Mill turn:by:%:] %");
        addRows("typed by hand", "", "main; turn% %");
        addRows("after a banner", "Tracing... Hit Ctrl-C to end.\n", "mill;turn% %");
    }
    void realStacksAreRead() {
        QFETCH(QByteArray, file);
        QCOMPARE(refusal(file), "");
        QVERIFY(sliceOf(file)->total() >= (10 + 39) * 15);
    }

    /// Lines share their start with the line before, wherever that ends.
    void arrayTypesStayWholeInAnyOrder() {
        const QByteArrayList names{"hash::<[u8; 32]>", "hash::<[u8; 3]>", "hash::<[u8", "<[[T; N]; 4] as X>::f",
                                   "fill<[u8;16]>",    "copy([BI)V",      "a[0]"};
        std::mt19937 random(3);
        QByteArray file;
        std::map<QByteArray, Cost> selves;
        for (int line = 0; line < 500; ++line) {
            QByteArrayList stack{"main"};
            for (unsigned depth = 1 + random() % 3; depth > 0; --depth)
                stack << names[random() % names.size()];
            file += stack.join(';') + " 1\n";
            ++selves[stack.last()];
        }
        const SharedSlice slice = sliceOf(file);
        QCOMPARE(slice->functions().size(), names.size() + 1);
        for (const auto& [name, self] : selves)
            QCOMPARE(rowOf(*slice, name.toStdString()).self, self);
    }

    void otherProfilesAreRefusedByName() {
        using namespace std::string_literals;
        const std::pair<std::string, const char*> files[] = {
            {"<?xml version=\"1.0\"?>\n<trace-query-result>\n", "xctrace"},
            {"Analysis of sampling mill (pid 7) every 1 millisecond\n", "inferno-collapse-sample"},
            {"Weight\tSelf Weight\t\tSymbol Name\n74.00 ms  100.0%\t0 s\t \tthread_start\n", "Instruments"},
            {"Date/Time: 2021-01-04\nSteps:            14 (100ms sampling interval)\n", "spindump"},
            {"Function\tCPU Time\tCPU Time:Effective Time\tModule\ngrind\t1.5\t1.5\tmill\n", "VTune"},
            {"vtune: Executing actions 75 % Generating a report\n", "VTune"},
            {"{\n\"program\": \"mill\",\n\"arguments\": [\"mill\"],\n", "+RTS -p"},
            {"JOB \"mill +RTS -hc\"\nDATE \"Mon Jan  4 12:00 2021\"\n", "+RTS -p"},
            {"Nettrace\x14\0\0\0!FastSerialization.1"s, "dotnet-trace"},
            {"v8-version,11,3,244,8,-node.16,0\n", "--cpu-prof"},
            {R"({"type": "attached_probes", "data": {"probes": 1}})", "without -f json"},
            {"Function Stack,CPU Time:Self,Module\nTotal,0.0,[Unknown]\n", "VTune"},
            {std::string(72, '\0') + "\2\0\2\xc0\x70\1\0\0"s, "xperf"},
            {std::string(8, '\0') + '\3' + std::string(23, '\0'), "pprof -proto"},
            {"heap profile: 1: 64 [2: 128] @ heap/1048576\n", "pprof -proto"},
            {"\tMon Jan  4 12:00 2021 Time and Allocation Profiling Report  (Final)\n", "GHC"},
            {"\n\x08\x32\x06\x0a\x04\x08\x06\x10\x01", "traceconv"},
            {R"({"snapshot":{"meta":{}}})", "--heap-prof"},
            {"   ncalls  tottime  percall  cumtime  percall filename:lineno(function)\n", "cProfile -o"}};
        for (const auto& [file, advice] : files) {
            const QString message = refusal(QByteArray::fromStdString(file));
            QVERIFY2(message.contains("does not read") && message.contains(advice), qPrintable(advice + message));
        }
        const QDir folder = QFileInfo(writeFile("run", "")).dir();
        QVERIFY(folder.mkdir("run.trace"));
        writeFile("run.trace/form.template", "");
        QVERIFY(runCapview({"report", folder.filePath("run.trace")}).err.contains("Instruments"));
    }
};

QTEST_GUILESS_MAIN(RecognitionTest)
#include "recognition_test.moc"
