#include "app/window/file_commands.h"
#include "app/window/help_window.h"
#include "model/query/graph_trees.h"
#include "model/tables/chart_bars.h"
#include "tests/app/window/main_window_fixture.h"
#include "views/list/list_view.h"
#include "views/panels/findings_panel.h"
#include "views/tree/tree_view.h"

#include <QComboBox>
#include <QMenu>
#include <QRandomGenerator>
#include <QScreen>
#include <QSet>
#include <QTabWidget>
#include <QTextBrowser>

using namespace capview;
using namespace capview::test;

namespace {

/// Six layers of 12 functions, each calling all of the next: far more paths than an estimated tree has room for.
QByteArray layeredGraph() {
    constexpr int kWidth = 12, kLayers = 6;
    QString text = "events: Ir\n";
    for (int layer = 0; layer <= kLayers; ++layer) {
        for (int caller = 0; caller < (layer == 0 ? 1 : kWidth); ++caller) {
            text += QString("fn=f%1_%2\n1 %3\n").arg(layer).arg(caller).arg(layer == kLayers ? 1'200'000 : 0);
            for (int callee = 0; callee < kWidth && layer < kLayers; ++callee)
                text += QString("cfn=f%1_%2\ncalls=1 1\n1 %3\n")
                            .arg(layer + 1)
                            .arg(callee)
                            .arg(layer == 0 ? 1'200'000 : 100'000);
        }
    }
    return text.toUtf8();
}

} // namespace

class MainWindowTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() {
        installStyle();
        applyTheme("light");
    }

    void firstWindowFitsASmallScreenWithItsFrame() {
        const Window window;
        QVERIFY(window.main.screen()->availableSize().height() < 900);
        const QSize framed = window.main.size().grownBy({4, 30, 4, 4});
        QCOMPARE(framed.boundedTo(window.main.screen()->availableSize()), framed);
    }

    void sectionsKeepTheirOwnStateAndStandSideBySide() {
        Window window(kTwoThreads);
        QCOMPARE(window.slice().scope().name, "shop Thread: 2 <1>");
        window.choose("Prune Out Range");
        window.clickSection(0);
        QVERIFY(window.says("400 µs summed over threads"));
        QCOMPARE(rowOf(window.slice(), "a").calls, 7);
        QVERIFY(!window.action("Prune Out Range")->isChecked());
        window.clickSection(2);
        QVERIFY(window.action("Prune Out Range")->isChecked());
        window.choose("Side by Side");
        QVERIFY(window.says("Thread: 1 <1>") && window.says("Thread: 2 <1>"));
        window.choose("Side by Side");
        QVERIFY(window.says("Thread: 1 <1>") && !window.says("Thread: 2 <1>"));
    }

    void rangesBelongToAWindowUntilMadeTheDefault() {
        Window window(kTwoThreads);
        window.choose("Set Ranges");
        auto* dialog = window.main.findChild<RangeDialog*>();
        dialog->findChild<QAbstractButton*>("Delete")->click();
        dialog->findChild<QAbstractButton*>("Use as default")->click();
        dialog->accept();
        QCOMPARE(window.state().look().tree.ranges.size(), 4);
        QCOMPARE(window.state().look().list.ranges.size(), 5);
        window.clickSection(1);
        QCOMPARE(window.state().look().list.ranges.size(), 4);
        QCOMPARE(Settings(window.folder.filePath("settings.json")).get().ranges, window.state().look().list.ranges);
    }

    void metricChooserChangesEveryFigure() {
        Window window("a 1 10\nb 5 2\n");
        QCOMPARE(window.slice().total(), 12);
        QTest::keyClick(named<QComboBox>(window.main, "Metric"), Qt::Key_Up);
        window.wait();
        QCOMPARE(window.main.pane()->list().table().rows().index(0, 0).data().toString(), "b");
    }

    void aMetricOfOtherThreadsBringsThemIntoView() {
        Window window("busy 1 1.0: 9 cycles:\n\t1 work (/mill)\n\nlate 2 2.0: 1 cycles:\n\t1 work (/mill)\n\n"
                      "late 2 3.0: 5 page-faults:\n\t2 load (/mill)\n\n");
        window.clickSection(1);
        QCOMPARE(window.slice().total(), 9);
        auto* chooser = named<QComboBox>(window.main, "Metric");
        QTest::keyClicks(chooser, "p");
        window.wait();
        QCOMPARE(window.slice().total(), 5);
    }

    void aFindingIsOneClickFromItsBox() {
        Window window(shopDump());
        auto* findings = named<FindingsPanel>(window.main, "Findings");
        window.choose("Collapse All");
        QListWidgetItem* path = findings->findItems("Critical path", Qt::MatchExactly).value(0);
        findings->scrollToItem(path);
        QTest::mouseClick(findings->viewport(), Qt::LeftButton, {}, findings->visualItemRect(path).center());
        QVERIFY(window.main.pane()->tree().content().layout().isVisible(nodeOf(window.slice(), "query")));
        QCOMPARE(window.state().selection().node, window.state().insights()->findings.at(findings->row(path)).node);
    }

    void searchTotalsMatchesOnce() {
        const Window window(shopDump());
        QTest::keyClicks(named<QLineEdit>(window.main, "Search functions"), "walk\r");
        QTRY_VERIFY(window.says("1 of 2 boxes · 200 ms · 20.0 %"));
    }

    void escapeEndsTheSearchFromEveryView() {
        Window window(shopDump());
        QVERIFY(QTest::qWaitForWindowActive(&window.main));
        for (const char* view : {"Tree", "Flame", "Bottom-up", "Outline", "Charts", "List", "Details"}) {
            window.choose("Search");
            QTest::keyClicks(QApplication::focusWidget(), "walk");
            window.choose(view);
            QVERIFY(window.state().matches());
            QTest::keyClick(QApplication::focusWidget(), Qt::Key_Escape);
            QVERIFY2(!window.state().matches(), view);
        }
    }

    void transformsAreBreadcrumbsWithUndo() {
        Window window(shopDump());
        window.state().selectNode(nodeOf(window.slice(), "serve"));
        window.choose("Focus on This Subtree");
        QVERIFY(window.says("700 ms in view, 70.0 % of the program"));
        window.state().selectNode(nodeOf(window.slice(), "query"));
        window.choose("Fold Module");
        QCOMPARE(rowOf(window.slice(), "serve").self, 660'000'000);
        QVERIFY(window.press("Focus on"));
        window.wait();
        QVERIFY(nodeOf(window.slice(), "main") != kNoNode && nodeOf(window.slice(), "query") == kNoNode);
        for (int step = 0; step < 3; ++step)
            window.choose("Undo");
        QCOMPARE(outline(window.slice()), outline(*sliceOf(shopDump())));
        QVERIFY(!window.action("Undo")->isEnabled());
    }

    void comparesWithAnotherFileAndRefusesOtherUnits() {
        Window window("a;b 30\n", "after");
        window.main.page()->compareWith(Source{writeFile("before", "a;b 50\n")}, DocumentPage::Earlier::Other);
        QTRY_VERIFY(window.says("50 → 30 samples"));
        QVERIFY(window.press("Swap"));
        QTRY_VERIFY(window.says("30 → 50 samples"));
        window.main.page()->compareWith(Source{writeFile("timed", shopDump())});
        QTRY_VERIFY(window.says("cannot be compared"));
        QVERIFY(window.says("30 → 50 samples"));
    }

    void offersNumberedRunsAndTheHeaviestThreadsToCompare() {
        const auto offered = [](const QByteArray& content, const QString& name) {
            Window window(content, name);
            QMenu menu;
            listComparisons(window.main, menu);
            QStringList texts;
            for (const QAction* action : menu.actions())
                texts += action->text();
            return texts;
        };
        for (const char* name : {"mill.out.31", "oven1.prof", "kiln-a7.zst", "kiln-b2.zst"})
            writeFile(name, "a 1\n");
        QCOMPARE(offered("a 1\n", "mill.out.502").first(), "mill.out.31");
        QCOMPARE(offered("a 1\n", "oven2.prof").first(), "oven1.prof");
        QCOMPARE(offered("a 1\n", "kiln-a1.zst").first(2), QStringList({"kiln-a7.zst", "kiln-b2.zst"}));

        QString threads;
        for (int thread = 1; thread <= 40; ++thread)
            threads += QString(R"({"ph":"X","name":"work","tid":%1,"ts":0,"dur":%2})"
                               "\n")
                           .arg(thread)
                           .arg(thread * thread);
        const QString sections = offered(threads.toUtf8(), "threads").join('|') + '|';
        QVERIFY2(sections.contains("Thread 39|") && !sections.contains("Thread 2|"), qPrintable(sections));
    }

    void aMetricThatTheOtherSideLacksIsRefused() {
        Window window("events: Ir Dr\nfn=f\n1 30 7\n");
        window.main.page()->compareWith(Source{writeFile("one", "events: Ir\nfn=f\n1 50\n")},
                                        DocumentPage::Earlier::Other);
        QTRY_VERIFY(window.says("50 → 30"));
        auto* chooser = named<QComboBox>(window.main, "Metric");
        QTest::keyClick(chooser, Qt::Key_Down);
        QTRY_VERIFY(window.says("The other profile does not measure Dr"));
        QCOMPARE(chooser->currentText(), "Ir");
        QVERIFY(window.says("50 → 30"));
    }

    void smallerCallsAreNoHotFunction() {
        Window window(layeredGraph());
        const NodeId lump = nodeOf(window.slice(), kSmallerCallsName);
        QVERIFY(lump != kNoNode);
        std::array<Tone, 1> inBulk{1};
        window.state().scene().fillTones(lump, inBulk);
        QCOMPARE(window.state().scene().fillTone(lump) + inBulk[0], 0);
        window.choose("Expand Hot Path");
        QVERIFY(window.slice().nameOf(window.main.pane()->tree().content().markedEnd()) != kSmallerCallsName);
        window.state().selectNode(nodeOf(window.slice(), "f1_3"));
        window.choose("Focus on This Subtree");
        QVERIFY(window.says("An estimated"));
        QVERIFY(!window.slice().costOf(window.slice().names().find({}, kSmallerCallsName)));
        for (const Finding& finding : window.state().insights()->findings)
            QVERIFY(finding.sentence.find(kSmallerCallsName) == std::string::npos);
        for (const Bar& bar : chartOf(ChartKind::TopFunctions, window.slice(), kNoFunction).bars)
            QVERIFY(bar.label != kSmallerCallsName);
    }

    void tabGoesRoundEveryControlAndShowsWhereItIs() {
        Window window(kTwoThreads);
        QVERIFY(QTest::qWaitForWindowActive(&window.main));
        QStringList visited;
        do {
            QTest::keyClick(QApplication::focusWidget(), Qt::Key_Tab);
            visited += QApplication::focusWidget()->accessibleName();
        } while (visited.back() != "Call tree" && visited.size() < 50);
        visited.removeAll(QString());
        QCOMPARE(visited.join('|'), "Colour ranges|Filter the list|Colour ranges|Function list|Callers|Callees|"
                                    "Search functions|Regular expression|Dumps and threads|Findings|Views|Call tree");
        QCOMPARE(paintedAt(&window.main.pane()->tree(), {1, 1}), window.main.palette().highlight().color());
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Backtab);
        QCOMPARE(QApplication::focusWidget()->accessibleName(), "Views");
        window.choose("Search");
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Escape);
        QVERIFY(window.main.pane()->tree().hasFocus());
    }

    void theFocusStaysInItsViewWhenTheSectionChanges() {
        Window window(kTwoThreads);
        QVERIFY(QTest::qWaitForWindowActive(&window.main));
        window.choose("Previous Section");
        QVERIFY(window.main.pane()->tree().hasFocus());
        window.choose("List");
        window.choose("Next Section");
        QVERIFY(window.main.pane()->list().table().hasFocus());
    }

    void theSidebarMakesRoomAndComesBack() {
        Window window(kTwoThreads);
        QVERIFY(QTest::qWaitForWindowActive(&window.main));
        const int width = window.main.pane()->width();
        QVERIFY(window.action("Sidebar")->isChecked());
        window.choose("Sidebar");
        QVERIFY(window.main.pane()->width() >= window.main.width() - 1);
        for (int step = 0; step < 30; ++step) {
            QTest::keyClick(QApplication::focusWidget(), Qt::Key_Tab);
            QVERIFY(QApplication::focusWidget()->accessibleName() != "Findings");
        }
        window.choose("Details");
        QVERIFY(window.action("Sidebar")->isChecked());
        QCOMPARE(window.main.pane()->width(), width);
    }

    void noTwoCommandsShareAKey() {
        const Window window(shopDump());
        QSet<QString> taken;
        for (const QMenu* menu : window.main.findChildren<QMenu*>()) {
            for (const QAction* action : menu->title().isEmpty() ? QList<QAction*>() : menu->actions()) {
                QStringList keys{action->shortcut().toString()};
                if (const QKeySequence letter = QKeySequence::mnemonic(action->text()); !letter.isEmpty())
                    keys += menu->title() + letter.toString();
                for (const QString& key : keys) {
                    QVERIFY2(key.isEmpty() || !taken.contains(key), qPrintable(key));
                    taken += key;
                }
            }
        }
        QVERIFY(taken.size() > 80);
    }

    void hastyCommandsAndReloadsEndOnTheRightFigures() {
        const std::pair<QByteArray, Cost> versions[] = {
            {kTwoThreads + shopDump(), 1'000'000'000},
            {"events: Ir\nfn=main\n1 5\ncfn=f\ncalls=2 1\n1 7\nfn=f\n1 7\n", 12},
            {"300 Total hits\n\n300 a.sys --Total Hits--\n200 a.sys Spin\n100 a.sys Wait\n", 300},
            {"a;b 1 10\na;c;a 5 2\n", 12},
            {kTwoThreads, 400'000}};
        Window window(versions[0].first, "hasty");
        QList<QAction*> commands = window.main.findChildren<QAction*>(QRegularExpression("^[A-Z]"));
        commands.removeIf([](const QAction* action) {
            return action->text().contains(QRegularExpression("…|Clo&se|Quit|About|Open|Manual|Tour|Light|Dark|De&sk"));
        });
        QRandomGenerator random(3);
        const auto anyOf = [&](const auto& all) { return all[random.bounded(static_cast<int>(std::size(all)))]; };
        for (int round = 0; round < 25; ++round) {
            const auto [content, total] = anyOf(versions);
            writeFile("hasty", content);
            window.action("Reload")->trigger();
            window.main.page()->compareWith(Source{writeFile("rival", anyOf(versions).first)});
            for (int step = 0; step < 30; ++step) {
                if (QAction* command = anyOf(commands); command->isEnabled())
                    command->trigger();
                if (QWidget* view = anyOf(window.main.findChildren<QAbstractScrollArea*>())->viewport();
                    view->isVisible())
                    QTest::mouseClick(view, Qt::LeftButton, {}, {random.bounded(1, 400), random.bounded(1, 90)});
                Workspace& workspace = *window.main.workspace();
                if (step % 10 == 0)
                    workspace.setMetric(random.bounded(static_cast<int>(workspace.profile()->metrics.size())));
                if (step % 10 == 5 && window.main.pane())
                    window.state().search("a", SearchSyntax::Text);
                QApplication::processEvents();
            }
            QVERIFY(LatestJob::waitForAll(LatestJob::Unwanted::Stops, 60'000));
            QApplication::processEvents();
            window.wait();
            const Snapshot& shown = *window.state().snapshot();
            const Profile& profile = *shown.recipe.profile;
            QCOMPARE(totalOf(profile, lastRunScope(profile), profile.defaultMetric), total);
            QCOMPARE(shown.recipe.metric, window.main.workspace()->metricIndex());
        }
    }

    void manualShowsEveryPageItLinksTo() {
        Window window;
        window.action("Manual")->trigger();
        QVERIFY(window.main.findChild<HelpWindow*>()->findChild<QTextBrowser*>()->toPlainText().contains(
            "Parent Relative"));
        for (const QFileInfo& page : QDir(":/docs").entryInfoList({"*.md"}))
            for (const QRegularExpressionMatch& link :
                 QRegularExpression("\\]\\(([\\w/-]+\\.(md|png))").globalMatch(contentOf(page.filePath())))
                QVERIFY2(QFile::exists(":/docs/" + link.captured(1)),
                         qPrintable(page.fileName() + ": " + link.captured(1)));
    }
};

QTEST_MAIN(MainWindowTest)
#include "main_window_test.moc"
