#include "tests/support/window_fixture.h"
#include "views/flame/flame_view.h"

#include <QScrollBar>

using namespace capview;
using namespace capview::test;

class FlameViewTest : public QObject {
    Q_OBJECT
private slots:
    void flameIsAsWideAsCostAndZooms() {
        Shown<FlameView> flame;
        const double whole = flame.view.viewport()->width();
        const QRectF render = flame.view.boxOf(flame.node("render"));
        QVERIFY(std::abs(render.left() - whole * 0.6) < 0.01 && std::abs(render.width() - whole * 0.03) < 0.01);
        QCOMPARE(paintedAt(flame.view.viewport(), render.topLeft() + QPointF(2, 2)), colourOf(Cyan));
        QTest::mouseClick(flame.view.viewport(), Qt::LeftButton, {}, render.center().toPoint());
        QCOMPARE(flame.selected(), "render");
        QTest::mouseDClick(flame.view.viewport(), Qt::LeftButton, {}, render.center().toPoint());
        QVERIFY(flame.view.boxOf(flame.node("render")).width() > whole - 1);
        QTest::keyClick(&flame.view, Qt::Key_Left);
        QCOMPARE(flame.selected(), "query");
        QVERIFY(!flame.view.boxOf(flame.node("query")).isNull());
    }

    void aZoomedFlameGraphScrollsAndADragSelectsNothing() {
        Shown<FlameView> flame;
        QScrollBar& bar = *flame.view.horizontalScrollBar();
        QCOMPARE(bar.maximum(), 0);
        flame.view.zoomBy(4);
        bar.setValue(bar.maximum());
        const QRectF init = flame.view.boxOf(flame.node("init"));
        QVERIFY(std::abs(init.right() - flame.view.viewport()->width()) < 0.01);

        const QPoint grip = init.center().toPoint(), moved = grip + QPoint(15, 0);
        QTest::mousePress(flame.view.viewport(), Qt::LeftButton, {}, grip);
        QTest::mouseMove(flame.view.viewport(), moved);
        QTest::mouseRelease(flame.view.viewport(), Qt::LeftButton, {}, moved);
        QVERIFY(std::abs(flame.view.boxOf(flame.node("init")).left() - init.left() - 15) < 0.01);
        QVERIFY(bar.value() < bar.maximum());
        QCOMPARE(flame.selected(), "query");
    }
};

QTEST_MAIN(FlameViewTest)
#include "flame_view_test.moc"
