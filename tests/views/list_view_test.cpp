#include "tests/support/window_fixture.h"
#include "views/list/list_view.h"
#include "views/list/outline_view.h"
#include "views/panels/callers_panel.h"

#include <QAbstractItemModelTester>
#include <QCheckBox>
#include <QClipboard>
#include <QHeaderView>
#include <QLineEdit>
#include <QScrollBar>

using namespace capview;
using namespace capview::test;
using Sort = ListView::Sort;

namespace {

QString cellsOf(const QAbstractItemModel& model, int firstRow, int lastRow, int firstColumn, int lastColumn) {
    QStringList cells;
    for (int row = firstRow; row <= lastRow; ++row)
        for (int column = firstColumn; column <= lastColumn; ++column)
            cells += model.index(row, column).data().toString();
    return cells.join('|');
}

void compareWith(SectionState& state, const QByteArray& content) {
    const SharedProfile before = load(content);
    state.change([&](Recipe& recipe) { recipe.baseline = {before, wholeScope(*before)}; });
    settle(state);
}

struct List : Shown<ListView> {
    using Shown::Shown;
    QAbstractItemModelTester tester{&view.table().rows()};

    TableModel& rows() { return view.table().rows(); }
    QString names() { return cellsOf(rows(), 0, rows().rowCount() - 1, 0, 0); }
    int rowOf(const QString& name) { return static_cast<int>(names().split('|').indexOf(name)); }
    QRect cell(const QString& name) { return view.table().visualRect(rows().index(rowOf(name), 0)); }
    void click(const QString& name, Qt::KeyboardModifiers keys = {}) {
        QTest::mouseClick(view.table().viewport(), Qt::LeftButton, keys, cell(name).center());
    }
    /// From left to right, with a `!` after any that an edge cuts.
    QString headingsInView() {
        const QHeaderView& header = *view.table().horizontalHeader();
        const int width = view.table().viewport()->width();
        QStringList headings;
        for (int x = 0, column = 0; x < width && (column = header.logicalIndexAt(x)) >= 0;) {
            const int left = header.sectionViewportPosition(column);
            x = left + header.sectionSize(column);
            headings += rows().headerData(column, Qt::Horizontal).toString() + (left < 0 || x > width ? "!" : "");
        }
        return headings.join('|');
    }
    void resize(int width) {
        view.resize(width, 300);
        QApplication::processEvents();
    }
    void clickHeading(std::string_view key) {
        QHeaderView* header = view.table().horizontalHeader();
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                          {header->sectionViewportPosition(rows().table().indexOf(key)) + 15, 5});
    }
};

} // namespace

class ListViewTest : public QObject {
    Q_OBJECT
private slots:
    void rowHasEveryColumn() {
        List list;
        const int walk = list.rowOf("walk");
        // Three calls: 200 ms once, and within it 75 ms twice. The total counts that once; a call's mean is 350 / 3.
        QCOMPARE(cellsOf(list.rows(), walk, walk, 0, list.rows().columnCount() - 1),
                 "walk|shop|3|195 ms|19.5 %|65.0 ms|6.5 %|200 ms|20.0 %|117 ms|11.7 %|200 ms|75.0 ms|200 ms");
    }

    void columnsThatCannotBeFilledAreAbsent() {
        List list("a;b 3\na 1\n");
        QCOMPARE(cellsOf(list.rows(), 0, 0, 0, list.rows().columnCount() - 1), "b|3|75.0 %|3|75.0 %");
        QVERIFY(!list.view.canSort(Sort::Calls));
    }

    void theFourSortsAndIncludeChildren() {
        List list;
        QCOMPARE(list.names(), "query|walk|listen|serve|render|copy|main|init");
        list.view.setIncludesChildren(true);
        QCOMPARE(list.names(), "main|serve|query|walk|listen|render|copy|init");
        list.view.setSort(Sort::PerCall);
        QVERIFY(list.names().startsWith("main|walk|serve|listen|init"));
        list.view.setIncludesChildren(false);
        QVERIFY(list.names().startsWith("walk|listen|main|init|serve"));
        list.view.setSort(Sort::Calls);
        QVERIFY(list.names().startsWith("copy|query|render|serve"));
        list.view.setSort(Sort::Alpha);
        QCOMPARE(list.names(), "copy|init|listen|main|query|render|serve|walk");
    }

    void namesSortWithoutTheirReturnType() {
        List list("void add<int>(int) 1\nbool zip<int>(int) 2\nmain 3\n");
        list.view.setSort(Sort::Alpha);
        QCOMPARE(list.names(), "void add<int>(int)|main|bool zip<int>(int)");
    }

    void headingsSortAndKeepTheMenuInStep() {
        List list;
        list.clickHeading("total_percent");
        QVERIFY(list.names().startsWith("main|serve"));
        QVERIFY(list.view.sort() == Sort::Time && list.view.includesChildren());
        list.clickHeading("total_percent");
        QVERIFY(list.names().startsWith("init|copy"));
        list.clickHeading("longest");
        QVERIFY(list.names().startsWith("main") && !list.view.sort());
    }

    void namesStayWhileWholeColumnsScrollPast() {
        List list;
        QScrollBar& bar = *list.view.table().horizontalScrollBar();
        for (int width = 360; width < 900; width += 37) {
            list.resize(width);
            QSet<QString> seen;
            bar.setValue(0);
            for (int step = 0; step < list.rows().columnCount(); ++step) {
                const QString headings = list.headingsInView();
                QVERIFY2(headings.startsWith("Function|") && !headings.contains('!'), qPrintable(headings));
                for (const QString& heading : headings.split('|'))
                    seen += heading;
                QTest::keyClick(&list.view.table(), Qt::Key_Right);
            }
            QCOMPARE(seen.size(), 9);
        }
        list.click("walk");
        QCOMPARE(list.selected(), "walk");
        QVERIFY(list.headingsInView().endsWith("Longest"));
        list.clickHeading("name");
        QVERIFY(list.names().startsWith("copy|init"));
    }

    void theSortedColumnIsInViewHoweverNarrowTheList() {
        List list;
        list.resize(320);
        QVERIFY(list.headingsInView().split('|').contains("Self"));
        list.view.setIncludesChildren(true);
        list.view.setSort(Sort::PerCall);
        QVERIFY(list.headingsInView().split('|').contains("Total/call"));
        list.view.setSort(Sort::Calls);
        QVERIFY(list.headingsInView().split('|').contains("Calls"));
        list.resize(1800);
        QCOMPARE(list.headingsInView(), "Function|Module|Calls|Self|Self %|Total|Total %|Total/call|Longest");
    }

    void rowsTakeTheColourOfTheirSelfShare() {
        List list;
        list.view.setIncludesChildren(true);
        list.state->changeLook([](Look& look) { look.prunes = true; });
        for (const auto& [name, range] : {std::pair{"query", Red}, {"walk", Yellow}, {"render", Cyan}, {"main", Green}})
            QCOMPARE(paintedAt(list.view.table().viewport(), list.cell(name).topLeft() + QPoint(3, 3)),
                     colourOf(range));
    }

    void selectionIsShared() {
        List list;
        list.click("copy");
        QCOMPARE(list.slice().nameOf(list.slice().tree().parent[list.state->selection().node]), "query");
        QTest::keyClick(&list.view.table(), Qt::Key_Up);
        QCOMPARE(list.selected(), "render");
        list.state->selectNode(list.node("listen"));
        QCOMPARE(list.view.table().selectionModel()->selectedRows().value(0).data().toString(), "listen");
        list.state->go(-1);
        QCOMPARE(list.view.table().currentIndex().data().toString(), "render");
    }

    void filterKeepsNamesAndModulesThatMatch() {
        List list;
        QTest::keyClicks(list.view.findChild<QLineEdit*>(), "LI");
        QCOMPARE(list.names(), "listen|copy|init");
    }

    void copiedRowsStayText() {
        List list("=cmd() 3\nb 2\nc 1\n");
        list.click("=cmd()");
        list.click("c", Qt::ControlModifier);
        QTest::keyClick(&list.view.table(), Qt::Key_C, Qt::ControlModifier);
        QCOMPARE(QApplication::clipboard()->text(),
                 "Function\tSelf\tSelf %\tTotal\tTotal %\n'=cmd()\t3\t50.0 %\t3\t50.0 %\nc\t1\t16.7 %\t1\t16.7 %\n");
    }

    void groupsByModule() {
        List list;
        list.view.findChild<QCheckBox*>()->click();
        settle(*list.state);
        QCOMPARE(cellsOf(list.rows(), 0, 2, 0, 3), "db|1|400|590 ms|shop|5|37|385 ms|libc|2|806|25.0 ms");
    }

    void comparisonListsBiggestChangeFirst() {
        List list("a;slow 3000\na;added 500\na;same 1\n");
        compareWith(*list.state, "a;slow 2000\na;dropped 4000\na;same 1\n");
        QCOMPARE(cellsOf(list.rows(), 0, 2, 0, 2), "dropped|gone|-4,000|slow||+1,000|added|new|+500");
        const QColor less = paintedAt(list.view.table().viewport(), list.cell("dropped").topLeft() + QPoint(3, 3));
        const QColor more = paintedAt(list.view.table().viewport(), list.cell("slow").topLeft() + QPoint(3, 3));
        QVERIFY(less.blue() > less.red() && more.red() > more.blue());
    }

    void outlinesShowAndColourTheChangeInAComparison() {
        using enum CallTreeModel::Direction;
        Shown<OutlineView> down("a;b 30\n", TopDown), up("a;b 30\nc;b 1\n", BottomUp);
        for (SectionState* state : {down.state.get(), up.state.get()})
            compareWith(*state, "a;b 50\n");
        const QAbstractItemModel &top = *down.view.model(), &bottom = *up.view.model();
        QCOMPARE(cellsOf(top, 0, 0, 2, 3), "30|-20");
        QCOMPARE(top.headerData(2, Qt::Horizontal), "Total after");
        const QColor less = paintedAt(down.view.viewport(), down.view.visualRect(top.index(0, 0)).center());
        QVERIFY(less.blue() > less.red());
        QCOMPARE(bottom.index(0, 3).data(), "-19");
        QCOMPARE(bottom.index(0, 3, bottom.index(0, 0)).data(), "-20");
        QCOMPARE(bottom.index(1, 3, bottom.index(0, 0)).data(), "+1");
    }

    void theOutlineHasTheOrderOfTheTree() {
        Shown<OutlineView> outline("cheap 1\ndear 9\n", CallTreeModel::Direction::TopDown);
        const QAbstractItemModel& rows = *outline.view.model();
        const auto first = [&] { return rows.index(0, 0, rows.index(0, 0)).data(); };
        QCOMPARE(first(), "dear");
        outline.state->change([](Recipe& recipe) { recipe.order = ChildOrder::ByCall; });
        QTRY_COMPARE(first(), "cheap");
    }

    void callersShowTheChangeInAComparison() {
        Shown<CallersPanel> panel("a;f 30\nadded;f 5\n");
        compareWith(*panel.state, "a;f 50\ndropped;f 10\n");
        panel.state->selectNode(panel.node("f"));
        auto* callers = named<TableView>(panel.view, "Callers");
        QTRY_COMPARE(cellsOf(callers->rows(), 0, 2, 0, 1), "a|-20|dropped|-10|added|+5");
        QCOMPARE(callers->rows().index(0, 0).data(ShareRole).toInt(), -33);
    }

    void outlineOfADeepTreeKeepsItsNamesInView() {
        Shown<OutlineView> outline(QByteArray("a;b;").repeated(50'000) + "leaf 1\n", CallTreeModel::Direction::TopDown);
        outline.view.setCurrentIndex(outline.view.model()->index(0, 0));
        QTest::keyClick(&outline.view, Qt::Key_Asterisk);
        QVERIFY(outline.view.isExpanded(outline.view.model()->index(0, 0, outline.view.currentIndex())));
        QTest::keyClick(&outline.view, Qt::Key_End);
        QTest::keyClick(&outline.view, Qt::Key_Up);
        QCOMPARE(outline.state->selection().node, CallTreeModel::kMostLevels - 2);
        outline.state->selectNode(outline.node("leaf"));
        QVERIFY(outline.view.currentIndex().data().toString().endsWith("goes on in the Tree"));
        QVERIFY(outline.view.visualRect(outline.view.currentIndex()).width() > 100);
    }

    void theFilterHandsOverToTheRows() {
        List list;
        QVERIFY(QTest::qWaitForWindowActive(&list.view));
        list.view.focusFilter();
        QTest::keyClicks(QApplication::focusWidget(), "rend\r");
        QVERIFY(list.view.table().hasFocus());
        QCOMPARE(list.selected(), "render");
        list.view.focusFilter();
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Escape);
        QCOMPARE(list.rows().rowCount(), 8);
    }

    void callersShowEachEdgeAndLeadThere() {
        Shown<CallersPanel> panel;
        panel.state->selectNode(panel.node("copy"));
        auto* callers = named<TableView>(panel.view, "Callers");
        QTRY_COMPARE(cellsOf(callers->rows(), 0, 1, 0, 2), "query|800|10.0 ms|walk|5|5.00 ms");
        callers->setCurrentIndex(callers->rows().index(1, 0));
        QTest::keyClick(callers, Qt::Key_Return);
        QCOMPARE(panel.state->selection().node, panel.node("walk") + 1);
    }

    void calleesOfOneNameShowTheirModules() {
        Shown<CallersPanel> panel(capDump({"0 m:exec 1 9 0\n1 a.py:load 1 4 4\n1 b.py:load 1 3 3\n1 b.py:save 1 2 2"}));
        panel.state->selectNode(panel.node("exec"));
        QTRY_COMPARE(cellsOf(named<TableView>(panel.view, "Callees")->rows(), 0, 2, 0, 0),
                     "load in a.py|load in b.py|save");
    }

    void narrowCallersKeepTheRoomForNames() {
        Shown<CallersPanel> panel(capDump({"0 m:caller 1 9000000 1\n1 m:callee 123456789012 8999999 8999999"}));
        panel.view.resize(panel.view.minimumWidth(), 400);
        panel.state->selectNode(panel.node("callee"));
        auto* callers = named<TableView>(panel.view, "Callers");
        QTRY_COMPARE(callers->rows().rowCount(), 1);
        QVERIFY(callers->columnWidth(0) >= callers->viewport()->width() / 2);
        QCOMPARE(callers->columnAt(callers->viewport()->width() - 2), callers->rows().sortColumn());
    }

    void bottomUpRowsSelectTheirFunction() {
        Shown<OutlineView> outline(shopDump(), CallTreeModel::Direction::BottomUp);
        const QModelIndex caller = outline.view.model()->index(0, 0, outline.view.model()->index(0, 0));
        QTest::mouseClick(outline.view.viewport(), Qt::LeftButton, {}, outline.view.visualRect(caller).center());
        QCOMPARE(outline.selected(), "serve");
    }

    void aLongListIsArrangedLater() {
        constexpr int kRows = TableModel::kMostAtOnce + 1;
        QByteArray file;
        for (int row = 1; row <= kRows; ++row)
            file += 'f' + QByteArray::number(1'000'000 + row) + ' ' + QByteArray::number(row) + '\n';
        Shown<ListView> list(file);
        const TableModel& rows = list.view.table().rows();
        const auto top = [&] { return rows.index(0, 0).data().toString(); };
        QCOMPARE(top(), "f1150001");
        list.state->selectFunction(rowOf(list.slice(), "f1000007").function);

        list.view.setSort(Sort::Alpha);
        QCOMPARE(top(), "f1150001");
        QTRY_COMPARE_WITH_TIMEOUT(top(), "f1000001", 60'000);
        QCOMPARE(list.view.table().currentIndex().row(), 6);

        // The rows of an earlier query never stay, and only the latest filter counts.
        list.state->addTransform(Transform::hideFunction(list.slice(), rowOf(list.slice(), "f1000001").function));
        settle(*list.state);
        QVERIFY(top() != "f1000001");
        for (const char* text : {"f11", "f100000"})
            list.view.findChild<QLineEdit*>()->setText(text);
        QTRY_VERIFY_WITH_TIMEOUT(!rows.isArranging(), 60'000);
        QCOMPARE(rows.rowCount(), 8);
        QCOMPARE(top(), "f1000002");
    }

    void aLateAnswerIsDropped() {
        List list;
        const FunctionId query = rowOf(list.slice(), "query").function;
        list.state->addTransform(Transform::hideFunction(list.slice(), query));
        list.state->undo();
        int snapshots = 0;
        connect(list.state.get(), &SectionState::snapshotChanged, this, [&] { ++snapshots; });
        settle(*list.state);
        QCOMPARE(snapshots, 1);
        QVERIFY(list.names().startsWith("query"));
    }
};

QTEST_MAIN(ListViewTest)
#include "list_view_test.moc"
