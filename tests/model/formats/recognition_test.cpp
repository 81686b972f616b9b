// Folded stacks have no signature, so they must be told from all else that ends its lines in numbers.

#include "tests/support/profiles.h"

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
};

QTEST_GUILESS_MAIN(RecognitionTest)
#include "recognition_test.moc"
