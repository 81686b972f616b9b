#include "tests/support/window_fixture.h"
#include "views/charts/bar_chart.h"
#include "views/charts/charts_view.h"
#include "views/common/lettering.h"

using namespace capview;
using namespace capview::test;

class ChartsViewTest : public QObject {
    Q_OBJECT
private slots:
    void clickOnABarSelectsIt() {
        Shown<ChartsView> charts;
        auto* chart = charts.view.findChild<BarChart*>();
        QTRY_COMPARE(chart->bars().size(), 8);
        QTRY_COMPARE(paintedAt(chart->viewport(), chart->rowOf(1).center() - QPointF(500, 0)), colourOf(Yellow));
        QTest::mouseClick(chart->viewport(), Qt::LeftButton, {}, chart->rowOf(1).center().toPoint());
        QCOMPARE(charts.selected(), "walk");
    }

    void theLongestBarLeavesRoomForItsFigure() {
        Shown<ChartsView> charts("a 20800536233000\nb 5\n");
        charts.view.resize(450, 300);
        auto* chart = charts.view.findChild<BarChart*>();
        QTRY_COMPARE(chart->bars().size(), 2);
        const double figure = Lettering::of(chart->font()).width(chart->bars().front().figure);
        const QPointF middle = chart->rowOf(0).center();
        QTRY_COMPARE(paintedAt(chart->viewport(), {60, middle.y()}), colourOf(Red));
        QVERIFY(paintedAt(chart->viewport(), {chart->width() - figure - 8, middle.y()}) != colourOf(Red));
    }

    void unnamedCodeIsToldApartByItsModule() {
        Shown<ChartsView> charts(capDump({"0 a:??? 1 30 30\n0 b:??? 1 20 20\n0 b:f 1 10 10"}));
        auto* chart = charts.view.findChild<BarChart*>();
        QTRY_COMPARE(chart->bars().size(), 3);
        QCOMPARE(chart->bars()[1].label, "??? in b");
        QCOMPARE(chart->bars()[2].label, "f");
    }

    void chartsFollowAFunctionAcrossDumps() {
        const SharedSlice slice = sliceOf(capDump({"0 m:f 1 10 10", "0 m:g 1 30 30"}) + capDump({"0 m:f 1 5 5"}));
        const Chart chart = chartOf(ChartKind::AcrossDumps, *slice, rowOf(*slice, "f").function);
        QCOMPARE(chart.bars.size(), 2);
        QCOMPARE(chart.bars[0].figure, "10.0 µs · 25.0 %");
        QCOMPARE(chart.bars[1].figure, "5.00 µs · 100 %");
    }
};

QTEST_MAIN(ChartsViewTest)
#include "charts_view_test.moc"
