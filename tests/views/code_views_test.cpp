// The Source and Graph tabs, and the choice of columns.

#include "tests/support/program.h"
#include "tests/support/window_fixture.h"
#include "views/graph/graph_view.h"
#include "views/list/list_view.h"
#include "views/panels/details_panel.h"
#include "views/source/code_reading.h"
#include "views/source/source_view.h"

#include <QClipboard>
#include <QFileInfo>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenu>
#include <QScopeGuard>

using namespace capview;
using namespace capview::test;

namespace {

constexpr const char* kSource = R"(volatile int sink;
void leaf(int x) {
    sink = x;
}
int main(void) {
    for (int i = 0; i < 50000; ++i)
        leaf(i);
    return 0;
}
)";

QByteArray callgrindOf(const QString& path) {
    return "events: Ir Dr D1mr\nfl=" + path.toUtf8() +
           "\nfn=main\n6 300 10 1\n8 2\ncfn=leaf\ncalls=100 2\n7 700 200 50\nfn=leaf\n3 700 200 50\n";
}

template <typename View>
void wait(Shown<View>& shown) {
    settle(*shown.state);
    QVERIFY(QTest::qWaitFor([&] { return !shown.view.isBusy(); }, 60'000));
}

template <typename View>
void select(Shown<View>& shown, std::string_view name) {
    shown.state->selectFunction(rowOf(shown.slice(), name).function);
    wait(shown);
}

void choose(const QTableView& table, const QString& entry) {
    auto* menu = table.horizontalHeader()->findChild<QMenu*>();
    emit menu->aboutToShow();
    for (QAction* action : menu->findChildren<QAction*>())
        if (action->text().section(':', 0, 0) == entry)
            return action->trigger();
    QFAIL("the menu lacks the entry");
}

QString cellOf(const QTableView& table, int row, const QString& heading) {
    for (int column = 0; column < table.model()->columnCount(); ++column)
        if (table.model()->headerData(column, Qt::Horizontal) == heading && !table.isColumnHidden(column))
            return table.model()->index(row, column).data().toString();
    return "absent";
}

CodePane& focused(QWidget& view, const QString& name) {
    auto* pane = named<CodePane>(view, name);
    view.activateWindow();
    pane->setFocus();
    QTest::qWaitFor([&] { return pane->hasFocus(); }, 60'000) ? void() : qFatal("the pane has no focus");
    return *pane;
}

} // namespace

class CodeViewsTest : public QObject {
    Q_OBJECT

private slots:
    void sourceOpensOnTheHottestLineAndLeadsToTheCallee() {
        Shown<SourceView> shown(callgrindOf(writeFile("loop.c", kSource)));
        select(shown, "main");
        CodePane& lines = focused(shown.view, "Source lines");
        QCOMPARE(lines.current()->text, "        leaf(i);");
        QCOMPARE(cellOf(lines, lines.currentIndex().row(), "Total"), "700");
        QCOMPARE(paintedAt(lines.viewport(),
                           lines.visualRect(lines.currentIndex().siblingAtColumn(2)).topLeft() + QPoint(3, 5)),
                 colourOf(Red));
        QTest::keyClick(&lines, Qt::Key_H);
        QCOMPARE(lines.current()->line.number, 6U);
        QTest::keyClick(&lines, Qt::Key_H, Qt::ShiftModifier);
        QTest::keyClick(&lines, Qt::Key_Return);
        wait(shown);
        QCOMPARE(shown.selected(), "leaf");
        lines.copy();
        QCOMPARE(QApplication::clipboard()->text(), "    sink = x;\n");
        shown.state->go(-1);
        wait(shown);
        QCOMPARE(lines.current()->line.number, 7U);

        QTest::keyClicks(named<QLineEdit>(shown.view, "Find in the code"), "RETURN");
        QCOMPARE(lines.current()->line.number, 8U);
        choose(lines, "D1mr/Dr");
        wait(shown);
        QCOMPARE(lines.current()->line.number, 8U);
        QCOMPARE(cellOf(lines, lines.currentIndex().row() - 1, "D1mr/Dr"), "25.0 %");
    }

    void aGraphsLinesSayWhenTheyCannotFollowAFocus() {
        Shown<SourceView> shown(callgrindOf(writeFile("loop.c", kSource)) +
                                "fn=other\n1 10\ncfn=leaf\ncalls=100 2\n1 700\nfn=leaf\n3 700\n");
        const auto focusOn = [&](const char* name) {
            shown.state->addTransform(Transform::focusFunction(shown.slice(), rowOf(shown.slice(), name).function));
            wait(shown);
        };
        focusOn("main");
        select(shown, "leaf");
        const CodePane& lines = *named<CodePane>(shown.view, "Source lines");
        QVERIFY(lines.shown().code.notices.at(0).starts_with("These are the costs of all calls"));
        QCOMPARE(cellOf(lines, lines.currentIndex().row(), "Self %"), "81.8 %");
        select(shown, "main");
        QCOMPARE(lines.shown().code.notices.size(), 0U);
        QCOMPARE(cellOf(lines, lines.currentIndex().row(), "Total %"), "69.9 %");
    }

    void pointingAtTheTabsReadsTheLinesAhead() {
        const QString path = writeFile("ahead.callgrind", callgrindOf("loop.c"));
        const SharedProfile profile = loadFile({path});
        Shown<SourceView> shown;
        shown.view.hide();
        shown.state->change([&](Recipe& recipe) { recipe = {{profile, wholeScope(*profile)}}; });
        settle(*shown.state);
        QWidget tabs;
        const ReadAhead ahead(*shown.state, tabs, [] { return QStringList(); });
        QEnterEvent enter({}, {}, {});
        QApplication::sendEvent(&tabs, &enter);
        LatestJob::waitForAll(LatestJob::Unwanted::Stops);
        // Reading the file now would fail.
        writeFile("ahead.callgrind", {});
        shown.view.show();
        select(shown, "leaf");
        QVERIFY(named<CodePane>(shown.view, "Source lines")->shown().code.hasCosts);
    }

    void theEditorGetsThePathAsOneWord() {
        const QString path = writeFile("two words.c", kSource), told = writeFile("told", {});
        const QString script = writeFile("editor.sh", "printf '%s|' \"$@\" > '" + told.toUtf8() + "'");
        Shown<SourceView> shown(callgrindOf(path));
        shown.view.setSettings({{}, "sh " + script + " +{line} {file}"});
        select(shown, "main");
        QTest::keyClick(&focused(shown.view, "Source lines"), Qt::Key_E);
        QTRY_COMPARE_WITH_TIMEOUT(runProgram("cat", {told}).out, "+7|" + path.toUtf8() + "|", 60'000);
    }

    void linesAndInstructionsMarkEachOther() {
        const QString source = writeFile("linked.c", kSource), program = source.chopped(2);
        QCOMPARE(runProgram("gcc", {"-g", "-o", program, source}).status, 0);
        runProgram("valgrind",
                   {"--tool=callgrind", "--dump-instr=yes", "--callgrind-out-file=" + program + ".out", program});
        Shown<SourceView> shown(runProgram("cat", {program + ".out"}).out);
        select(shown, "main");
        CodePane& lines = focused(shown.view, "Source lines");
        CodePane& instructions = focused(shown.view, "Instructions");
        QCOMPARE(instructions.current()->text, "call leaf");
        QVERIFY(instructions.find("jle", 1));
        QCOMPARE(lines.current()->line.number, 6U);
        QTest::keyClick(&instructions, Qt::Key_Return);
        QCOMPARE(lines.current()->line.number, 7U);
        QTest::keyClick(&instructions, Qt::Key_Backspace);
        QCOMPARE(lines.current()->line.number, 6U);
    }

    void theDemoEndsOnTheLineToChange() {
        const SharedProfile profile = loadFile({":/resources/demo/demo.cap"});
        const SharedSlice slice = sliceOf(profile);
        const auto found = std::ranges::find_if(slice->functions(), [&](const FunctionCost& row) {
            return slice->nameOfFunction(row.function).starts_with("links::resolvePage");
        });
        CodeFinder finder(profile, {});
        Progress progress;
        const CodeRows code = sourceRows(*slice, found->function, finder, progress);
        QVERIFY(QString::fromStdString(code.rows[code.hottest(0).at(0)].text).contains("findPage("));
    }

    void graphSelectsAndFollowsTheSelection() {
        Shown<GraphView> shown;
        shown.state->selectNode(kRoot);
        wait(shown);
        GraphCanvas& canvas = shown.view.canvas();
        const auto boxOf = [&](const char* name) { return canvas.boxOf(rowOf(shown.slice(), name).function); };
        QCOMPARE(canvas.graph()->excerpt.boxes.size(), shown.slice().functions().size());
        QVERIFY(boxOf("main").right() < boxOf("serve").left());
        QCOMPARE(paintedAt(canvas.viewport(), boxOf("query").topRight() + QPointF(-6, 6)), colourOf(Red));
        QTest::mouseClick(canvas.viewport(), Qt::LeftButton, {}, boxOf("serve").center().toPoint());
        QTest::keyClick(&canvas, Qt::Key_Right);
        QCOMPARE(shown.selected(), "query");
        QVERIFY(!boxOf("init").isEmpty());
        QTest::keyClick(&canvas, Qt::Key_Return);
        wait(shown);
        QVERIFY(boxOf("init").isEmpty() && !boxOf("copy").isEmpty());
        const double width = boxOf("query").width();
        turnWheel(canvas.viewport(), {100, 100}, 2, Qt::ControlModifier);
        QVERIFY(boxOf("query").width() > width * 1.2);
    }

    void withoutDotTheGraphSaysWhatToInstall() {
        const auto restore = qScopeGuard([path = qgetenv("PATH")] { qputenv("PATH", path); });
        qputenv("PATH", QFileInfo(writeFile("nothing", {})).path().toUtf8());
        Shown<GraphView> shown;
        wait(shown);
        QVERIFY(shown.view.canvas().message().contains("graphviz"));
    }

    void aProfileWithOtherNamesOpensAsANewOneDoes() {
        Shown<ListView> shown("main;parse 90\n");
        QCOMPARE(shown.selected(), "parse");
        const SharedProfile other = load("main;parse'main 90\n");
        shown.state->change([&](Recipe& recipe) { recipe = {{other, wholeScope(*other)}}; });
        settle(*shown.state);
        QCOMPARE(shown.selected(), "parse'main");
    }

    void theListSumsByFileAndByClass() {
        Shown<ListView> shown("events: Ir\nfl=a.cpp\nfn=geo::Mesh<int>::cut(std::string)\n1 50\nfn=main\n1 5\n"
                              "fl=b.cpp\nfn=geo::Mesh<long>::operator<(geo::Dot)\n1 30\n");
        choose(shown.view.table(), "Source File");
        settle(*shown.state);
        QCOMPARE(cellOf(shown.view.table(), 0, "File") + cellOf(shown.view.table(), 0, "Self"), "a.cpp55");
        choose(shown.view.table(), "Class");
        settle(*shown.state);
        QCOMPARE(cellOf(shown.view.table(), 0, "Class") + cellOf(shown.view.table(), 0, "Self"), "geo::Mesh80");
    }

    void detailsHaveEveryMetricOfTheSelection() {
        Shown<ListView> shown(callgrindOf("loop.c"));
        shown.state->selectFunction(rowOf(shown.slice(), "main").function);
        DetailsPanel details;
        details.show();
        details.present(*shown.state);
        QVERIFY2(details.toPlainText().simplified().contains("Ir 302 1,002 Dr 10 210 D1mr 1 51"),
                 qPrintable(details.toPlainText()));
    }

    void theListsHeaderChoosesItsColumns() {
        Shown<ListView> shown(callgrindOf("loop.c"));
        choose(shown.view.table(), "D1mr");
        settle(*shown.state);
        QCOMPARE(cellOf(shown.view.table(), 1, "Total D1mr"), "51");
        choose(shown.view.table(), "Calls");
        choose(shown.view.table(), "D1mr");
        settle(*shown.state);
        QCOMPARE(cellOf(shown.view.table(), 1, "Total D1mr"), "absent");
        QCOMPARE(cellOf(shown.view.table(), 1, "Calls"), "absent");
        QCOMPARE(cellOf(shown.view.table(), 1, "Total"), "1,002");
    }
};

QTEST_MAIN(CodeViewsTest)
#include "code_views_test.moc"
