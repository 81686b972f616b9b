// The views of a tree that is too large for the GUI thread, and what the user does while they wait for it.

#include "tests/support/window_fixture.h"
#include "views/list/outline_view.h"
#include "views/tree/tree_view.h"

#include <QHeaderView>
#include <QRandomGenerator>

#include <set>

using namespace capview;
using namespace capview::test;

namespace {

struct Tree : Shown<TreeView> {
    Tree() : Shown(largeStacks()) {}

    const TreeLayout& layout() const { return view.content().layout(); }
    void select(std::string_view name) {
        state->selectNode(node(name));
        settle(*state);
    }
    void hide(std::string_view name) {
        state->addTransform(Transform::hideFunction(slice(), slice().tree().function[node(name)]));
    }
};

} // namespace

class LargeTreeTest : public QObject {
    Q_OBJECT

private slots:
    void keysDuringTheWaitDoWhatTheyWouldAfterIt() {
        constexpr std::array kKeys{Qt::Key_Right, Qt::Key_Right, Qt::Key_Down,     Qt::Key_Down,
                                   Qt::Key_Up,    Qt::Key_Left,  Qt::Key_Asterisk, Qt::Key_Space};
        Tree patient, hasty;
        QRandomGenerator random(1);
        std::set<std::string> visited;
        for (int round = 0; round < 4; ++round) {
            const std::uint32_t rows = hasty.layout().rowCount();
            for (Tree* tree : {&patient, &hasty})
                round % 2 ? tree->view.expandAll() : tree->view.collapseAll();
            QVERIFY(hasty.view.isBusy());
            QCOMPARE(hasty.layout().rowCount(), rows);
            QList<Qt::Key> keys;
            while (keys.size() < 12)
                QTest::keyClick(&hasty.view, keys.emplace_back(kKeys[random.bounded(int{kKeys.size()})]));
            for (const Qt::Key key : keys) {
                settle(*patient.state);
                QTest::keyClick(&patient.view, key);
            }
            settle(*patient.state);
            settle(*hasty.state);
            QCOMPARE(hasty.selected(), patient.selected());
            QCOMPARE(hasty.layout().size(), patient.layout().size());
            visited.insert(hasty.selected());
        }
        QVERIFY(visited.size() > 1);
    }

    void aKeyThatWaitsKeepsItsBoxAndLeavesALaterSelection() {
        Tree tree;
        tree.select("c2");
        tree.view.expandAll();
        QTest::keyClick(&tree.view, Qt::Key_Down);
        QTest::keyClick(&tree.view, Qt::Key_Space);
        tree.select("c1");
        QCOMPARE(tree.selected(), "c1");
        QVERIFY(tree.layout().isCollapsed(tree.node("c3")));
        QVERIFY(!tree.layout().isCollapsed(tree.node("c1")) && !tree.layout().isCollapsed(tree.node("c2")));
    }

    void aClickOnThePictureOfTheLastQueryMeansThatCall() {
        Tree tree;
        tree.select("c3");
        const NodeId old = tree.node("c3");
        const QPoint box = tree.view.boxOf(old).center().toPoint();
        QVERIFY(tree.layout().isCollapsed(old));
        tree.select("c2");
        tree.hide("main");
        bool wasStale = false;
        connect(tree.state.get(), &SectionState::snapshotChanged, this, [&] {
            wasStale = tree.view.nodeAt(box) == old && tree.node("c3") != old;
            QMouseEvent click(QEvent::MouseButtonDblClick, box, box, Qt::LeftButton, Qt::LeftButton, {});
            QApplication::sendEvent(tree.view.viewport(), &click);
        });
        settle(*tree.state);
        QVERIFY(wasStale);
        QCOMPARE(tree.selected(), "c3");
        QCOMPARE(tree.view.content().scene().selection.node, tree.node("c3"));
        QVERIFY(!tree.layout().isCollapsed(tree.node("c3")));
    }

    void whatIsDoneDuringAQueryIsCarriedIntoItsAnswer() {
        Tree tree;
        tree.hide("main");
        tree.view.expandAll();
        tree.select("c4_5");
        QCOMPARE(tree.node("main"), kNoNode);
        QCOMPARE(tree.state->selection().node, tree.node("c4_5"));
        QVERIFY(tree.layout().rowCount() > TreeState::kMostAtOnce);
    }

    void aPixelShowsTheHottestOfManyBoxes() {
        for (const int place : {0, 63, 64, 777, 2999}) {
            QByteArray text;
            for (int call = 0; call < 3000; ++call)
                text += "f" + QByteArray::number(call) + (call == place ? " 1000000\n" : " 1\n");
            Shown<TreeView> tree(text);
            tree.state->change([](Recipe& recipe) { recipe.order = ChildOrder::ByCall; });
            settle(*tree.state);
            tree.view.resize(600, 60);
            tree.view.expandAll();
            tree.state->selectNode(kRoot);
            tree.view.fitToWindow();
            const QRectF box = tree.view.boxOf(tree.node("f" + std::to_string(place)));
            QCOMPARE(paintedAt(tree.view.viewport(), {box.center().x(), std::floor(box.top())}), colourOf(Red));
        }
    }

    void bottomUpRowsStayOpenThroughASortAndAQuery() {
        Shown<OutlineView> outline(largeStacks(), CallTreeModel::Direction::BottomUp);
        const auto& model = *static_cast<CallTreeModel*>(outline.view.model());
        const auto row = [&] { return model.childWith({}, rowOf(outline.slice(), "leaf77").function); };
        QTRY_VERIFY_WITH_TIMEOUT(row().isValid(), 60'000);
        outline.view.expand(row());
        outline.view.header()->setSortIndicator(0, Qt::AscendingOrder);
        QVERIFY(row().isValid());
        QTRY_COMPARE_WITH_TIMEOUT(model.index(0, 0).data(), "c0", 60'000);
        QVERIFY(outline.view.isExpanded(row()));

        outline.state->addTransform(Transform::hideFunction(outline.slice(), rowOf(outline.slice(), "c0").function));
        QTRY_COMPARE_WITH_TIMEOUT(model.index(0, 0).data(), "c0_0", 60'000);
        QVERIFY(outline.view.isExpanded(row()));
    }

    void aLongRunOfSiblingsStandsInGroups() {
        constexpr int kGroup = CallTreeModel::kGroupSize, kCallees = 2 * kGroup + 1;
        QByteArray file;
        for (int callee = 1; callee <= kCallees; ++callee)
            file += "main;f" + QByteArray::number(1'000'000 + callee) + ";leaf " + QByteArray::number(callee) + '\n';
        Shown<OutlineView> outline(file, CallTreeModel::Direction::TopDown);
        const auto& model = *static_cast<CallTreeModel*>(outline.view.model());
        const auto below = [&](int row) { return model.index(row, 0, model.indexOf(outline.node("main"))); };
        QTRY_COMPARE_WITH_TIMEOUT(below(0).data(), "f1100001", 60'000);
        QCOMPARE(model.rowCount(below(0).parent()), kGroup + 2);
        QCOMPARE(below(kGroup).data(), "Rows 50,001 to 100,000");
        QCOMPARE(below(kGroup + 1).data(), "Rows 100,001 to 100,001");
        QCOMPARE(model.index(0, 0, below(kGroup)).data(), "f1050001");
        QCOMPARE(model.index(0, 0, below(kGroup + 1)).data(), "f1000001");

        outline.state->selectNode(outline.node("f1000007"));
        QCOMPARE(outline.view.currentIndex().data(), "f1000007");
        QCOMPARE(outline.view.currentIndex().parent(), below(kGroup));
        QVERIFY(outline.view.isExpanded(below(kGroup)));
        outline.view.expand(outline.view.currentIndex());

        // A group is no function: it cannot be selected in the other views, or be matched by a search.
        outline.state->search("leaf", SearchSyntax::Text);
        settle(*outline.state);
        outline.view.setCurrentIndex(below(kGroup));
        outline.view.viewport()->repaint();
        QCOMPARE(outline.selected(), "f1000007");

        outline.view.header()->setSortIndicator(0, Qt::AscendingOrder);
        QTRY_COMPARE_WITH_TIMEOUT(below(6).data(), "f1000007", 60'000);
        QVERIFY(outline.view.isExpanded(below(6)));
    }
};

QTEST_MAIN(LargeTreeTest)
#include "large_tree_test.moc"
