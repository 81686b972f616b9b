// The tree's default layout, in which calls share boxes.

#include "model/text/distinct_names.h"
#include "tests/support/window_fixture.h"
#include "views/export/picture.h"
#include "views/tree/minimap.h"
#include "views/tree/tree_view.h"

#include <QRandomGenerator>

#include <set>

using namespace capview;
using namespace capview::test;

namespace {

constexpr char kServer[] = "start;init;main;work;parse 600\nstart;init;main;work;print 380\nstart;init;setup 2\n"
                           "start;init;main;work;a 6\nstart;init;main;work;b 6\nstart;init;main;work;c 6\n";

struct Tree : Shown<TreeView> {
    using Shown::Shown;

    QRectF box(std::string_view name) const { return view.boxOf(node(name)); }
    bool says(const QByteArray& text) const {
        return treePicture(view.content(), {}, PictureFormat::Svg).contains(">" + text + "</text>");
    }
    void click(QPointF point) { QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, point.toPoint()); }
    void doubleClick(QPointF point) { QTest::mouseDClick(view.viewport(), Qt::LeftButton, {}, point.toPoint()); }
};

/// With long runs, and costs on both sides of 1 %.
QByteArray randomStacks(QRandomGenerator& random) {
    QByteArray text;
    for (int line = 0; line < 30; ++line) {
        for (int depth = random.bounded(12); depth > 0; --depth)
            text += "f" + QByteArray::number(random.bounded(5) == 0 ? random.bounded(4) : 0) + ";";
        text +=
            "g;leaf" + QByteArray::number(random.bounded(5)) + " " + QByteArray::number(1 << random.bounded(12)) + "\n";
    }
    return text;
}

} // namespace

class CompactTreeTest : public QObject {
    Q_OBJECT
private slots:
    void opensWithTheBusiestCallSelected() { QCOMPARE(Tree(kServer).selected(), "parse"); }

    void aRunSharesABoxThatOpens() {
        Tree tree(kServer);
        QCOMPARE(tree.box("start"), tree.box("work"));
        QVERIFY(tree.says("init") && !tree.says("setup"));
        const QPointF line = tree.view.camera().partOf(tree.box("work"), 2, 5).center();
        tree.click(line);
        QCOMPARE(tree.selected(), "init");
        tree.doubleClick(line);
        QVERIFY(tree.box("start").right() < tree.box("init").left());
        QVERIFY(tree.says("setup"));
        tree.view.collapseAll();
        QCOMPARE(tree.box("start"), tree.box("work"));
        QVERIFY(tree.says("parse"));
    }

    void coldSiblingsShareABoxThatOpens() {
        Tree tree(kServer);
        QVERIFY(tree.says("3 more under 1 %") && tree.says("1.8 %") && !tree.says("b"));
        tree.click(tree.box("print").bottomLeft() + QPointF(20, 20));
        QCOMPARE(tree.selected(), "a");
        QVERIFY(!tree.says("3 more under 1 %") && tree.says("b"));
        // What was opened outlasts a change of query.
        tree.state->addTransform(Transform::foldNamespace("std::"));
        settle(*tree.state);
        QVERIFY(tree.says("b"));
    }

    void keysReachEveryCall() {
        Tree tree(kServer);
        const std::pair<Qt::Key, const char*> steps[] = {{Qt::Key_Down, "print"}, {Qt::Key_Down, "a"},
                                                         {Qt::Key_Down, "b"},     {Qt::Key_Left, "work"},
                                                         {Qt::Key_Up, "main"},    {Qt::Key_Right, "work"}};
        for (const auto& [key, name] : steps) {
            QTest::keyClick(&tree.view, key);
            QCOMPARE(tree.selected(), name);
        }
    }

    void theClassicLayoutSharesNoBox() {
        Tree tree(kServer);
        tree.state->changeLook([](Look& look) { look.isClassic = true; });
        QVERIFY(tree.box("start").right() < tree.box("init").left());
        QVERIFY(tree.says("b") && tree.says("setup") && tree.says("total"));
    }

    void theHotPathsNamesAreWhole() {
        const Tree tree("main;ns::Parser::ParseDeclarationOrFunctionDefinitionInternal(int) 9\nmain;f 5\n");
        QVERIFY(tree.says("ParseDeclarationOrFunctionDefinitionInternal"));
    }

    void siblingsShowWhatDiffers() {
        const Tree tree("main;void std::sort<Order*>(Order*) 5\nmain;void std::sort<Item*>(Item*) 4\n"
                        "main;a::Reader::run() 3\nmain;a::Writer::run() 3\n");
        QVERIFY(tree.says("sort …Order*&gt;(Order…") && tree.says("a::Reader::run()") && tree.says("a::Writer::run()"));
        QVERIFY(Tree(capDump({"0 a:init 1 5 5\n0 b:init 1 5 5"})).says("init · b"));
        const std::vector<std::string> names{"f(int)", "f(int, int)", "f(int) const", "f(long)", "f()", "f<int>()"};
        const std::vector<std::string> distinct = distinctNames(names);
        QCOMPARE(std::set(distinct.begin(), distinct.end()).size(), names.size());
    }

    void theMapCoversNothing() {
        QByteArray wide, deep, stack = "main";
        for (int index = 0; index < 60; ++index) {
            wide += "main;f" + QByteArray::number(index) + " 5\n";
            deep += (stack += ";f" + QByteArray::number(index)) + " 5\n";
        }
        for (const QByteArray& content : {wide, deep}) {
            Tree tree(content);
            tree.view.expandAll();
            QApplication::processEvents();
            const Minimap* map = tree.view.findChild<Minimap*>();
            QVERIFY(map->isVisible() && tree.view.rect().contains(map->geometry()));
            QVERIFY(!map->geometry().intersects(tree.view.viewport()->geometry()));
        }
    }

    void boxesNeverOverlapAndEveryCallCanBeShown() {
        QRandomGenerator random(2);
        for (int round = 0; round < 40; ++round) {
            const SharedSlice slice = sliceOf(randomStacks(random));
            const CallTree& tree = slice->tree();
            const auto flags = std::make_shared<Expansion::Flags>(tree.size());
            std::ranges::generate(*flags, [&] { return random.bounded(4) > 0 ? 1 : random.bounded(8); });
            TreeArranger arranger;
            arranger.setTree({.slice = slice,
                              .scale = std::make_shared<ColourScale>(presets().front().ranges),
                              .isClassic = round % 4 == 0},
                             flags);
            const NodeId wanted = random.bounded(tree.size());
            arranger.reveal(wanted);
            const TreeLayout layout = arranger.arrange()->layout;
            QVERIFY(layout.isNamed(wanted));

            for (std::uint32_t column = 0; column < layout.columnCount(); ++column) {
                double bottom = 0;
                for (const TreeLayout::Box& box : layout.column(column)) {
                    QVERIFY(layout.cellsOf(column, box).top() > bottom - 1e-9);
                    bottom = layout.cellsOf(column, box).bottom();
                    QCOMPARE(layout.columnOf(box.node), column);
                }
            }
            for (NodeId node = 1; node < tree.size(); ++node) {
                const NodeId parent = tree.parent[node];
                if (layout.isVisible(parent) && !layout.isCollapsed(parent) &&
                    slice->share(slice->costs().total[node]) >= 1)
                    QVERIFY(layout.isVisible(node));
                if (!layout.isVisible(node) || layout.columnOf(node) == layout.columnOf(parent))
                    continue;
                // Lines would cross if another caller's callee lay between this box and its own caller.
                QVERIFY(layout.rowOf(parent) <= layout.rowOf(node));
                for (const TreeLayout::Box& other : layout.column(layout.columnOf(node)))
                    if (other.row < layout.rowOf(node) && !tree.contains(parent, other.node))
                        QVERIFY(other.row < layout.rowOf(parent));
            }
        }
    }

    void boxesGetTheirFillsAsTheyComeIntoView() {
        std::string stacks;
        for (int call = 0; call < 60'000; ++call)
            stacks += "top" + std::to_string(call / 6000) + ";f" + std::to_string(call) + " " +
                      std::to_string(call % 6000 == 5999 ? 100'000 : 1) + "\n";
        const Tree tree(QByteArray::fromStdString(stacks));
        TreeArranger arranger;
        arranger.setTree(tree.state->scene());
        for (const NodeId top : tree.slice().tree().children(kRoot)) {
            arranger.setSubtreeExpanded(top, true);
            const auto shown = arranger.arrange();
            for (std::size_t index = 0; const TreeLayout::Box& box : shown->layout.column(2))
                QCOMPARE((*shown->fills)[2][index++], shown->scene.fillTone(box.node));
        }
    }

    void coloursFollowTheBaseOfShares() {
        Tree tree;
        tree.state->addTransform(
            Transform::focusFunction(tree.slice(), tree.slice().tree().function[tree.node("render")]));
        settle(*tree.state);
        const auto fill = [&] {
            return paintedAt(tree.view.viewport(), tree.box("render").bottomLeft() + QPointF(5, -12));
        };
        QCOMPARE(fill(), colourOf(Red));
        tree.state->change([](Recipe& recipe) { recipe.keepsProgramShares = true; });
        settle(*tree.state);
        QCOMPARE(fill(), colourOf(Cyan));
    }

    void theFlameGraphHasAColourForEachModule() {
        Tree tree;
        tree.state->changeLook([](Look& look) { look.coloursFlameByModule = true; });
        const Scene scene = tree.state->scene();
        const auto label = [&](const char* name) {
            return scene.flameScale().swatch(scene.flameTone(tree.node(name))).label;
        };
        QCOMPARE(label("query") + label("main") + label("render") + label("copy"), "dbshopshoplibc");
    }
};

QTEST_MAIN(CompactTreeTest)
#include "compact_tree_test.moc"
