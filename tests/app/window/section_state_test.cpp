// What a section keeps through changes of query, reloads and being off screen.

#include "app/window/application.h"
#include "app/window/view_kinds.h"
#include "tests/app/window/main_window_fixture.h"
#include "views/list/list_view.h"
#include "views/list/outline_view.h"
#include "views/state/node_tooltip.h"
#include "views/tree/tree_view.h"

#include <QSignalSpy>
#include <QTextDocumentFragment>

using namespace capview;
using namespace capview::test;

namespace {

bool isOnShow(const Window& window, std::string_view name) {
    return window.main.pane()->tree().content().layout().isVisible(nodeOf(window.slice(), name));
}

void select(const Window& window, std::string_view name) {
    window.state().selectNode(nodeOf(window.slice(), name));
}

QString selectedPath(const Window& window) {
    QStringList names;
    for (const FunctionName& name : callPathOf(window.slice(), window.state().selection().node))
        names += QString::fromStdString(name.linkerName);
    return names.join(' ');
}

void reload(Window& window) {
    const SharedProfile before = window.state().recipe().profile;
    window.action("Reload")->trigger();
    QTRY_VERIFY(window.state().snapshot()->recipe.profile != before);
    window.wait();
}

constexpr const char* kBranches = "main;hot;work 900\nmain;left;x;deep;deeper 1\nmain;right;x;low;lower 2\n";

} // namespace

class SectionStateTest : public QObject {
    Q_OBJECT

private slots:
    void selectionExpansionBackAndSearchOutlastTransforms() {
        Window window(kBranches);
        QVERIFY(!isOnShow(window, "lower"));
        select(window, "lower");
        select(window, "deeper");
        window.state().search("deep", SearchSyntax::Text);

        window.state().addTransform(Transform::hideFunction(window.slice(), rowOf(window.slice(), "x").function));
        window.wait();
        QCOMPARE(selectedPath(window), "main left deep deeper");
        QVERIFY(isOnShow(window, "lower"));
        window.state().addTransform(Transform::focusSubtree(window.slice(), nodeOf(window.slice(), "left")));
        window.wait();
        QCOMPARE(selectedPath(window), "left deep deeper");
        QVERIFY(!window.action("Back")->isEnabled());
        QCOMPARE(window.state().matches()->count, 2U);

        window.choose("Undo");
        window.choose("Undo");
        QCOMPARE(selectedPath(window), "main left x deep deeper");
        QVERIFY(isOnShow(window, "lower"));
        window.choose("Children in Call Order");
        window.choose("Back");
        QCOMPARE(selectedPath(window), "main right x low lower");
    }

    void backOutlastsAReloadAndAComparison() {
        Window window(kBranches, "history");
        select(window, "lower");
        select(window, "deeper");
        writeFile("history", QByteArray("first;thing 5000\n") + kBranches);
        reload(window);
        window.main.page()->compareWith(Source{writeFile("earlier", "main;hot 5\n")});
        QTRY_VERIFY(window.state().snapshot()->comparison);
        QVERIFY(isOnShow(window, "lower"));
        window.choose("Back");
        QCOMPARE(selectedPath(window), "main right x low lower");
    }

    void openRowsOfTheOutlineOutlastAChange() {
        Window window(kBranches);
        window.choose("Outline");
        auto* rows = named<OutlineView>(window.main, "Outline of the call tree");
        select(window, "lower");
        select(window, "main");
        window.choose("Children in Call Order");
        const auto* model = static_cast<CallTreeModel*>(rows->model());
        QVERIFY(rows->isExpanded(model->indexOf(nodeOf(window.slice(), "low"))));
        QVERIFY(!rows->isExpanded(model->indexOf(nodeOf(window.slice(), "deep"))));
    }

    void onlyTheSectionOnShowHasWindowsAndEachKeepsItsState() {
        Window window(
            capDump({"0 m:a 1 900 1\n1 m:b 1 898 898\n1 m:c 1 1 0\n2 m:d 1 1 1", "0 m:e 1 5 5", "0 m:f 1 4 4"}));
        select(window, "d");
        window.choose("Zoom Out");
        const TreeCamera camera = window.main.pane()->tree().camera();
        window.choose("Sort by Alpha");
        named<QLineEdit>(window.main, "Filter the list")->setText("c");
        window.choose("Flame");

        for (const char* command : {"Next Section", "Next Section", "Previous Section", "Previous Section"}) {
            window.choose(command);
            QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
            QCOMPARE(window.main.findChildren<SectionPane*>().size(), 1);
        }
        SectionPane& pane = *window.main.pane();
        QCOMPARE(pane.viewKind().title(), "Flame");
        QCOMPARE(pane.list().sort(), ListView::Sort::Alpha);
        QCOMPARE(pane.list().table().rows().rowCount(), 1);
        QCOMPARE(selectedPath(window), "a c d");
        window.choose("Tree");
        QVERIFY(isOnShow(window, "d"));
        QCOMPARE(pane.tree().camera().scale, camera.scale);
    }

    void openingSmallerCallsShowsThemOneByOne() {
        // Only the heavier call of `shared` is worth showing in full.
        Window window("events: Ir\nfn=main\ncfn=big\ncalls=1 1\n1 100000001000\ncfn=shared\ncalls=1 1\n1 200\n"
                      "fn=big\n1 100000000000\ncfn=shared\ncalls=1 1\n1 1000\n"
                      "fn=shared\ncfn=p\ncalls=1 1\n1 600\ncfn=q\ncalls=1 1\n1 600\nfn=p\n1 600\nfn=q\n1 600\n");
        const NodeId sum = nodeOf(window.slice(), kSmallerCallsName);
        QVERIFY(sum != kNoNode);
        window.state().selectNode(sum);
        TreeView& tree = window.main.pane()->tree();
        QTest::mouseDClick(tree.viewport(), Qt::LeftButton, {}, tree.boxOf(sum).center().toPoint());
        window.wait();
        const NodeId box = window.state().selection().node;
        QCOMPARE(window.slice().tree().end[box] - box, 3U);
        QVERIFY(tree.content().layout().isVisible(box + 2));
        QVERIFY(!window.action("Undo")->isEnabled());
    }

    void reloadReadsTheOtherSideAgain() {
        Window window("a 20\n", "p.folded");
        window.main.page()->compareWith(Source{writeFile("p.folded.old", "a 10\n")}, DocumentPage::Earlier::Other);
        QTRY_VERIFY(window.says("10 → 20 samples"));
        writeFile("p.folded.old", "a 20\n");
        writeFile("p.folded", "a 21\n");
        reload(window);
        QVERIFY(window.says("20 → 21 samples"));

        writeFile("p.folded.old", "Dear reader,\nthis is no profile.\n");
        reload(window);
        QVERIFY(!window.state().snapshot()->comparison);
        QVERIFY(window.says("p.folded.old: this is not a profile"));
    }

    void nothingOfTheOldFileOutlastsAReload() {
        Window window(kTwoThreads, "renewed");
        const std::weak_ptr<const Profile> old = window.state().recipe().profile;
        window.choose("Previous Section");
        window.choose("Next Section");
        window.main.workspace()->compareWithSection(sectionScope(window.slice().profile(), 0));
        window.state().addTransform(Transform::collapseRecursion());
        window.wait();
        window.choose("Outline");
        window.choose("Flame");
        window.choose("Tree");
        writeFile("renewed", capDump({"0 m:main 1 700 700", "0 m:worker 1 700 700"}));
        reload(window);
        QTRY_VERIFY(old.expired());
        window.choose("Undo");
        QVERIFY(window.says("700 µs → 700 µs"));
        window.choose("Undo");
        QVERIFY(!window.state().snapshot()->comparison && !window.action("Undo")->isEnabled());
    }

    void aSearchGivesWayToTheNextKeystroke() {
        const Window window(kBranches);
        QSignalSpy answers(&window.state(), &SectionState::searchChanged);
        QTest::keyClicks(named<QLineEdit>(window.main, "Search functions"), "lower\r");
        QCOMPARE(answers.count(), 0);
        settle(window.state());
        QCOMPARE(answers.count(), 1);
        QCOMPARE(selectedPath(window), "main right x low lower");
    }

    void aTooltipStartsWithTheShortName() {
        const Window window("Table<" + QByteArray("std::pair<int, long>, ").repeated(60) + "int>::insert(int) 1\n");
        const QString text = QTextDocumentFragment::fromHtml(nodeTooltip(window.state().scene(), 1)).toPlainText();
        QVERIFY2(text.left(40).contains("::insert"), qPrintable(text));
    }

    void aFailureInAnEventHandlerIsToldAndEndsNothing() {
        const Window window(kBranches);
        QTimer::singleShot(0, &window.main, [] { refuseOverflow(); });
        QTRY_VERIFY(window.says("more than 64 bits"));
        QCOMPARE(window.slice().total(), 903);
    }
};

int main(int argc, char** argv) {
    const Application application(argc, argv);
    SectionStateTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "section_state_test.moc"
