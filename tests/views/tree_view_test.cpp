#include "tests/support/window_fixture.h"
#include "views/export/picture.h"
#include "views/flame/flame_view.h"
#include "views/panels/details_panel.h"
#include "views/state/node_tooltip.h"
#include "views/tree/minimap.h"
#include "views/tree/tree_view.h"

#include <QRandomGenerator>
#include <QTextDocument>
#include <QXmlStreamReader>

using namespace capview;
using namespace capview::test;

namespace {

struct Tree : Shown<TreeView> {
    /// In the classic layout.
    explicit Tree(const QByteArray& content = shopDump()) : Shown(content) {
        state->changeLook([](Look& look) { look.isClassic = true; });
    }

    QRectF box(std::string_view name) const { return view.boxOf(node(name)); }
    bool shows(std::string_view name) const { return !box(name).isNull(); }
    void click(std::string_view name) {
        QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, box(name).center().toPoint());
    }
    void doubleClick(std::string_view name) {
        QTest::mouseDClick(view.viewport(), Qt::LeftButton, {}, box(name).center().toPoint());
    }
    QColor frame(std::string_view name) {
        return paintedAt(view.viewport(), {box(name).center().x(), box(name).top() + 1});
    }
    QColor fill(std::string_view name) {
        return paintedAt(view.viewport(), {box(name).left() + 5, box(name).center().y()});
    }
    void prune(bool on) {
        state->changeLook([on](Look& look) { look.prunes = on; });
    }
};

QByteArray randomStacks(QRandomGenerator& random, int lines) {
    QByteArray text;
    for (int line = 0; line < lines; ++line) {
        for (int depth = random.bounded(6); depth > 0; --depth)
            text += "f" + QByteArray::number(random.bounded(4)) + ";";
        text += "leaf " + QByteArray::number(1 + random.bounded(100)) + "\n";
    }
    return text;
}

QStringList textsOf(const QByteArray& svg) {
    QStringList texts;
    QXmlStreamReader reader(svg);
    while (!reader.atEnd())
        if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"text")
            texts += reader.readElementText();
    return reader.hasError() ? QStringList() : texts;
}

} // namespace

class TreeViewTest : public QObject {
    Q_OBJECT
private slots:
    void boxHasTheNineFields() {
        const Tree tree;
        const BoxText text = tree.state->scene().textOf(tree.node("serve"));
        QCOMPARE(text.module, "shop");
        QCOMPARE(text.calls, "10×");
        // 70 of its own 700 ms, and of the program's 1000; 700 of its parent's 990.
        QCOMPARE(text.upper.values, (std::array<std::string, 3>{"10.0 %", "7.0 %", "70.0 ms"}));
        QCOMPARE(text.lower.values, (std::array<std::string, 3>{"70.7 %", "70.0 %", "700 ms"}));
    }

    void coloursFollowTheTwoCheckItems_data() {
        QTest::addColumn<bool>("total");
        QTest::addColumn<bool>("parentRelative");
        QTest::addColumn<QString>("name");
        QTest::addColumn<int>("frame");
        QTest::addColumn<int>("fill");
        QTest::newRow("8, 8: 70 %") << true << false << "serve" << int(Red) << int(Red);
        QTest::newRow("8, 8: on the 20 % bound") << true << false << "walk" << int(Red) << int(Red);
        QTest::newRow("8, 8: on the 1 % bound") << true << false << "init" << int(Green) << int(Green);
        QTest::newRow("8, 5: 70 % and 7 %") << true << true << "serve" << int(Red) << int(Yellow);
        QTest::newRow("8, 5: 99 % and 1 %") << true << true << "main" << int(Red) << int(Green);
        QTest::newRow("7, 7: 4.3 %") << false << false << "render" << int(Cyan) << int(Cyan);
        QTest::newRow("7, 4: 4.3 % and 100 %") << false << true << "render" << int(Cyan) << int(Red);
        QTest::newRow("7, 4: 71 % and 10 %") << false << true << "serve" << int(Red) << int(Yellow);
    }
    void coloursFollowTheTwoCheckItems() {
        QFETCH(bool, total);
        QFETCH(bool, parentRelative);
        QFETCH(QString, name);
        QFETCH(int, frame);
        QFETCH(int, fill);
        Tree tree;
        tree.state->changeLook([&](Look& look) { look.fields = {total, parentRelative}; });
        QCOMPARE(tree.frame(name.toStdString()), colourOf(DefaultRange(frame)));
        QCOMPARE(tree.fill(name.toStdString()), colourOf(DefaultRange(fill)));
    }

    void opensOnTheHotPath() {
        const Tree tree;
        QVERIFY(QRectF(tree.view.viewport()->rect()).contains(tree.box("query")));
        QVERIFY(tree.view.content().layout().isCollapsed(tree.node("walk")));
        QVERIFY(tree.box("serve").top() < tree.box("walk").top());
    }

    void doubleClickTogglesAndTheBoxStays() {
        Tree tree;
        const QRectF before = tree.box("serve");
        tree.doubleClick("serve");
        QVERIFY(!tree.shows("query"));
        QCOMPARE(tree.box("serve"), before);

        tree.doubleClick("serve");
        QVERIFY(tree.shows("query"));
        // Its children need a free row, so the rest of the tree moves up around it.
        const QRectF walk = tree.box("walk");
        tree.doubleClick("walk");
        QCOMPARE(tree.box("walk"), walk);
        QVERIFY(tree.box("serve").top() < before.top());
    }

    void selectedBoxStaysWhenAllExpand() {
        QRandomGenerator random(1);
        Tree tree(randomStacks(random, 200) + "last;a;b 1\n");
        tree.view.collapseAll();
        tree.click("last");
        const QRectF before = tree.box("last");
        tree.view.expandAll();
        QVERIFY(tree.view.content().layout().rowOf(tree.node("last")) > 20);
        QVERIFY((tree.box("last").topLeft() - before.topLeft()).manhattanLength() < 0.01);
    }

    void pruningOverridesExpansion() {
        Tree tree;
        tree.view.expandAll();
        const NodeId halfPercent = tree.node("walk") + 2;
        QVERIFY(tree.view.content().layout().isVisible(halfPercent));
        tree.prune(true);
        tree.view.expandAll();
        tree.state->selectNode(halfPercent);
        QVERIFY(!tree.view.content().layout().isVisible(halfPercent));
        QVERIFY(tree.shows("init"));
        tree.prune(false);
        QVERIFY(tree.view.content().layout().isVisible(halfPercent));
    }

    void keysMoveTheSelection() {
        Tree tree;
        tree.click("main");
        const std::pair<Qt::Key, const char*> steps[] = {
            {Qt::Key_Right, "serve"}, {Qt::Key_Down, "walk"}, {Qt::Key_Right, "walk"}, {Qt::Key_Up, "render"},
            {Qt::Key_Left, "serve"},  {Qt::Key_Left, "main"}, {Qt::Key_Down, "init"}};
        for (const auto& [key, name] : steps) {
            QTest::keyClick(&tree.view, key);
            QCOMPARE(tree.selected(), name);
        }
        QTest::keyClick(&tree.view, Qt::Key_Up);
        QTest::keyClick(&tree.view, Qt::Key_Space);
        QVERIFY(!tree.shows("serve"));
    }

    void wheelZoomsAroundThePointer() {
        Tree tree;
        const QRectF before = tree.box("render");
        turnWheel(tree.view.viewport(), before.center(), 3, Qt::ControlModifier);
        QVERIFY(tree.box("render").width() > before.width() * 1.4);
        QVERIFY((tree.box("render").center() - before.center()).manhattanLength() < 0.5);
    }

    void aPinchZoomsTheTreeAndTheFlameGraph() {
        const auto pinch = [](QAbstractScrollArea& view, QPointF point) {
            QNativeGestureEvent event(Qt::ZoomNativeGesture, QPointingDevice::primaryPointingDevice(), 2, point, point,
                                      point, 0.5, {});
            QApplication::sendEvent(view.viewport(), &event);
        };
        Tree tree;
        const QRectF box = tree.box("render");
        pinch(tree.view, box.center());
        QCOMPARE(tree.box("render").width(), box.width() * 1.5);

        Shown<FlameView> flame;
        const QRectF bar = flame.view.boxOf(flame.node("render"));
        pinch(flame.view, bar.center());
        const QRectF wider = flame.view.boxOf(flame.node("render"));
        QVERIFY(std::abs(wider.width() - bar.width() * 1.5) < 0.01);
        QVERIFY(std::abs(wider.center().x() - bar.center().x()) < 0.01);
    }

    void zoomSwitchLeavesColourAlone() {
        Tree tree;
        tree.view.setSmallBoxes(true);
        const QImage box = tree.view.viewport()->grab(tree.box("listen").toRect().adjusted(1, 1, -1, -1)).toImage();
        QImage plain(box.size(), box.format());
        plain.fill(colourOf(Yellow));
        QCOMPARE(box, plain);
        tree.view.setSmallBoxes(false);
        QCOMPARE(tree.view.camera().scale, 1.0);
    }

    void dragPans() {
        Tree tree;
        const QPointF before = tree.box("main").topLeft();
        QTest::mousePress(tree.view.viewport(), Qt::LeftButton, {}, {600, 600});
        QTest::mouseMove(tree.view.viewport(), {650, 630});
        QTest::mouseRelease(tree.view.viewport(), Qt::LeftButton, {}, {650, 630});
        QCOMPARE(tree.box("main").topLeft(), before + QPointF(50, 30));
    }

    void fitShowsAHotBoxAmongThousands() {
        QByteArray stacks;
        for (int index = 0; index < 30'000; ++index)
            stacks += (index == 15'000 ? "hot 90000\nf" : "f") + QByteArray::number(index) + " 1\n";
        Tree tree(stacks);
        tree.state->change([](Recipe& recipe) { recipe.order = ChildOrder::ByCall; });
        settle(*tree.state);
        QTest::mouseClick(tree.view.findChild<Minimap*>(), Qt::LeftButton);
        QVERIFY(std::abs(tree.view.camera().cellAt({0, 0}).y() - 15'000) < 500);
        tree.view.fitToWindow();
        QVERIFY(QRectF(tree.view.viewport()->rect()).contains(tree.box("f29999")));
        QCOMPARE(paintedAt(tree.view.viewport(), tree.box("hot").center()), colourOf(Red));
        QCOMPARE(tree.view.nodeAt(tree.box("hot").center()), tree.node("hot"));
    }

    void veryDeepTreeWorksInBothViews() {
        const QByteArray stack = QByteArray("a;b;").repeated(50'000) + "end 5\n";
        Tree tree(stack);
        settle(*tree.state);
        QVERIFY(QRectF(tree.view.viewport()->rect()).contains(tree.box("end")));
        tree.view.fitToWindow();
        QCOMPARE(paintedAt(tree.view.viewport(), {600, tree.box("end").center().y()}), colourOf(Red));
        Shown<FlameView> flame(stack);
        flame.state->selectNode(flame.node("end"));
        QCOMPARE(flame.view.nodeAt(flame.view.boxOf(flame.node("end")).center()), flame.node("end"));
    }

    void searchDimsTheRestAndOpensParents() {
        Tree tree;
        tree.state->search("COPY", SearchSyntax::Text);
        settle(*tree.state);
        QVERIFY(tree.fill("serve") != colourOf(Red));
        tree.state->stepToMatch(-1);
        QCOMPARE(tree.state->selection().node, tree.node("walk") + 2);
        QVERIFY(tree.view.content().layout().isVisible(tree.node("walk") + 2));
        tree.state->stepToMatch(1);
        QCOMPARE(tree.state->selection().node, tree.node("copy"));
        QCOMPARE(tree.fill("copy"), colourOf(Green));
    }

    void tooltipHasCallLengthsAndKeepsNamesAsText() {
        const auto plainTooltip = [](const Tree& tree, std::string_view name) {
            QTextDocument document;
            document.setHtml(nodeTooltip(tree.state->scene(), tree.node(name)));
            return document.toPlainText().simplified();
        };
        const Tree tree;
        // The file's longest call, 90 ms, leaves out the first.
        QVERIFY(plainTooltip(tree, "serve").contains("First call 200 ms Shortest 10.0 ms Longest 200 ms"));
        const QByteArray sample = "mill 1 1.0: 500 cpu-clock:\n\t4005d0 leaf (/mill)\n\t4005e0 main (/mill)\n\n";
        QVERIFY(plainTooltip(Tree(sample.repeated(3)), "main").contains("Samples 0 self, 3 total"));
        QVERIFY(plainTooltip(tree, "listen").contains("had not returned"));
        QVERIFY(plainTooltip(Tree("<b>a&amp</b> 1\n"), "<b>a&amp</b>").startsWith("<b>a&amp</b>"));
    }

    void detailsGiveTheSamplesAndNoneOfPerfsBookkeeping() {
        const QByteArray sample = "mill 1 1.0: 500 cpu-clock:\n\t4005d0 leaf (/mill)\n\t4005e0 main (/mill)\n\n";
        const Tree tree("# event : name = cpu-clock, sample_type = IP|TID\n# cpudesc : Z80\n" + sample.repeated(3));
        tree.state->selectNode(tree.node("leaf"));
        DetailsPanel details;
        details.show();
        details.present(*tree.state);
        const QString text = details.toPlainText().simplified();
        QVERIFY2(text.contains("Samples 3 self, 3 total") && text.contains("Samples 3 Call paths"), qPrintable(text));
        QVERIFY(text.contains("Processor Z80") && !text.contains("sample_type"));
    }

    void picturesKeepNamesAsText() {
        const Tree tree("<i>&\"x 3\nbell\a 1\n");
        for (const QByteArray& svg : {treePicture(tree.view.content(), "</svg>", PictureFormat::Svg),
                                      flamePicture(tree.state->scene(), "</svg>", PictureFormat::Svg)}) {
            QVERIFY(textsOf(svg).contains("<i>&\"x"));
            QVERIFY(textsOf(svg).contains("</svg>"));
        }
        const QImage image = QImage::fromData(flamePicture(tree.state->scene(), {}, PictureFormat::Png));
        QCOMPARE(image.pixelColor(600, image.height() - 20), colourOf(Red));
    }
};

QTEST_MAIN(TreeViewTest)
#include "tree_view_test.moc"
