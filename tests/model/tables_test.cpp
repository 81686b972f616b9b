#include "model/analysis/row_order.h"
#include "model/query/transforms.h"
#include "model/tables/lists.h"
#include "model/tables/reports/reports.h"
#include "tests/support/profiles.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QTest>

using namespace capview;
using namespace capview::test;

namespace {

/// `steady` always takes 2 µs. `spiky` takes 1 µs, but for 2 of its 100 calls, and `once` has no spread.
const QByteArray kRecording =
    capDump({"0 m:once 1 900 402\n1 m:steady 100 200 200 2 2 2\n1 m:spiky 100 298 298 1 1 100"},
            "CapView format: 2\n[Metrics]\t3\n1\ttime\tns\n2\tcpu\tns\t0\tprocessor\tsampled\t3\n3\tsamples\tsamples\n")
        .replace("<<<<", "\n[Costs]\t2\n1\t\t\t1000\t1\n3\t\t\t4000\t4\n"
                         "[Spreads]\t2\n2\t2000\t100\n3\t1000\t98\t100000\t2\n<<<<");

QString written(const Report& report, ReportFormat format) {
    return QString::fromStdString(textOf([&](Output& out) { writeReport(out, report, format); }));
}

QJsonDocument jsonOf(const Report& report) {
    return QJsonDocument::fromJson(written(report, ReportFormat::Json).toUtf8());
}

QString cellsOf(const Table& table, std::string_view key) {
    QStringList cells;
    for (std::size_t row = 0; row < table.rows; ++row)
        cells += QString::fromStdString(table.columns.at(table.indexOf(key)).text(row));
    return cells.join('|');
}

} // namespace

class TablesTest : public QObject {
    Q_OBJECT

private slots:
    void percentilesAreInTheListAndInJson() {
        const SharedSlice slice = sliceOf(kRecording);
        QCOMPARE(noticesOf(slice->profile()), "");
        QCOMPARE(cellsOf(*functionList(slice), "p99"), "–|2.00 µs|100 µs");
        const QJsonValue rows = jsonOf(functionsReport(*slice))["functions"];
        QVERIFY(rows[0]["p50"].isNull());
        QVERIFY(std::abs(rows[1]["p50"].toInt() - 1000) <= 30);
        QCOMPARE(rows[2]["p99"].toInt(), 2000);
        QCOMPARE(functionList(sliceOf(capDump({"0 m:a 1 1 1"})))->indexOf("p50"), -1);
    }

    void aReportShowsTheColumnThatItIsSortedBy() {
        const SharedSlice slice = sliceOf(kRecording);
        const Report report = functionsReport(*slice, {.sort = "p99"});
        QCOMPARE(cellsOf(report.table, "name"), "spiky|steady|once");
        QVERIFY(written(report, ReportFormat::Text).simplified().contains("p99 Module Function"));
        QCOMPARE(cellsOf(functionsReport(*slice, {.sort = "longest"}).table, "name"), "once|spiky|steady");
        QCOMPARE(cellsOf(treeReport(*slice, {.sort = "p99"}).table, "p99"), "–|–|100 µs|2.00 µs");
    }

    void aSampledFigureHasItsNumberOfSamples() {
        const SharedProfile profile = load(kRecording);
        const Slice cpu(profile, wholeScope(*profile), 1);
        const QJsonDocument json = jsonOf(functionsReport(cpu));
        QCOMPARE(json["samples"].toInt(), 5);
        QCOMPARE(json["functions"][0]["samples"].toInt(), 4);
        QCOMPARE(json["functions"][1]["samples"].toInt(), 1);
        QCOMPARE(json["functions"][1]["total_samples"].toInt(), 5);
        QVERIFY(jsonOf(functionsReport(*sliceOf(profile)))["samples"].isUndefined());
    }

    void theFirstRowsAreThoseOfTheWholeOrder() {
        const auto valueOf = [](std::size_t row) {
            return row % 7 == 0 ? std::nullopt : std::optional<double>(row * 37 % 41);
        };
        const std::vector<std::uint32_t> whole = orderByValue(1000, valueOf);
        for (const std::ptrdiff_t wanted : {0, 1, 5, 60}) {
            const std::vector<std::uint32_t> order = orderByValue(1000, valueOf, wanted);
            QVERIFY(std::equal(whole.begin(), whole.begin() + wanted, order.begin()));
            QVERIFY(std::ranges::is_permutation(order, whole));
        }
    }

    void metricsStandSideBySideEverywhere() {
        const SharedSlice slice = sliceOf(kRecording);
        const std::vector<Beside> beside{{"cpu", 1}};
        QCOMPARE(cellsOf(*functionList(slice, beside), "total:cpu"), "5.00 µs|0 ns|4.00 µs");
        const Report report = functionsReport(*slice, {.beside = beside});
        QCOMPARE(jsonOf(report)["functions"][1]["self:cpu"].toInt(), 4000);
        QVERIFY(written(report, ReportFormat::Csv).contains(",self_percent,self:cpu,total,total_percent,total:cpu,"));
        QVERIFY(written(report, ReportFormat::Text).simplified().contains("Self cpu Total cpu"));
        const SharedSlice hidden =
            applied(slice, std::array{Transform::hideFunction(*slice, rowOf(*slice, "spiky").function)});
        QCOMPARE(cellsOf(*functionList(hidden, beside), "self:cpu"), "5.00 µs|0 ns");
    }
};

QTEST_GUILESS_MAIN(TablesTest)
#include "tables_test.moc"
