#include "app/window/document_page.h"
#include "app/window/help_window.h"
#include "app/window/main_window.h"
#include "app/window/notice_bar.h"
#include "app/window/settings.h"
#include "app/window/theme.h"
#include "app/window/workspace.h"
#include "model/analysis/chart_bars.h"
#include "model/analysis/graph_trees.h"
#include "model/formats/load.h"
#include "tests/support/window_fixture.h"
#include "views/list/list_view.h"
#include "views/panels/findings_panel.h"
#include "views/panels/section_list.h"
#include "views/tree/tree_view.h"

#include <QComboBox>
#include <QDropEvent>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>
#include <QPushButton>
#include <QRandomGenerator>
#include <QSet>
#include <QTabWidget>
#include <QTemporaryDir>
#include <QTextBrowser>
#include <QThreadPool>
#include <QTimer>

using namespace capview;
using namespace capview::test;

namespace {

QByteArray contentOf(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

const QByteArray kVersionOneSettings = R"({"version": 1, "theme": "dark", "font": "Serif,17", "recent": ["/a"],)"
                                       R"("layout": {"sidebar": "YWI="}, "ranges": {"version": 1, "ranges": )"
                                       R"([{"from": 0, "color": "#010203", "text": "white"}]}})";

const QByteArray kTwoThreads = capDump({"0 m:main 1 100 40\n1 m:a 2 60 60", "0 m:worker 1 300 100\n1 m:a 5 200 200"});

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

struct Window {
    QTemporaryDir folder;
    Settings settings{folder.filePath("settings.json")};
    MainWindow main{settings};

    Window() { main.show(); }
    explicit Window(const QByteArray& content, const QString& name = "profile") : Window() {
        open(writeFile(name, content));
    }

    void open(const QString& path) {
        main.open({path});
        wait();
    }
    void wait() {
        if (!QTest::qWaitFor([this] { return main.pane() != nullptr; }, 60'000))
            qFatal("the file never opened");
        settle(state());
    }
    SectionState& state() const { return main.pane()->state(); }
    const Slice& slice() const { return *state().snapshot()->slice; }
    QAction* action(const QString& name) const { return main.findChild<QAction*>(name); }
    void choose(const QString& name) {
        action(name)->trigger();
        wait();
    }
    void clickSection(int row) {
        auto* list = named<SectionList>(main, "Dumps and threads");
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, list->visualItemRect(list->item(row)).center());
        wait();
    }
    bool says(const QString& text) const {
        return std::ranges::any_of(main.findChildren<QLabel*>(), [&](const QLabel* label) {
            return label->isVisible() && label->text().contains(text);
        });
    }
    bool press(const QString& text) const {
        for (QPushButton* button : main.findChildren<QPushButton*>()) {
            if (button->isVisible() && button->text().contains(text)) {
                QTest::mouseClick(button, Qt::LeftButton);
                return true;
            }
        }
        return false;
    }
    /// Gives a menu command, and answers its file dialog and any question about replacing the file.
    void exportTo(const QString& name, const QString& path) const {
        QTimer::singleShot(0, [path] {
            auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
            dialog->setOption(QFileDialog::DontConfirmOverwrite);
            dialog->findChild<QLineEdit*>()->setText(path);
            static_cast<QDialog*>(dialog)->accept();
        });
        action(name)->trigger();
    }
};

} // namespace

class MainWindowTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() {
        installStyle();
        applyTheme("light");
    }

    void startPageOpensTheDemo() {
        Window window;
        QVERIFY(!window.action("Expand All")->isEnabled());
        QVERIFY(window.press("demo"));
        window.wait();
        QVERIFY(window.main.windowTitle().startsWith("demo.cap"));
        QVERIFY(window.settings.get().recentFiles.isEmpty());
    }

    void droppedFilesOpenInTabsAndAreRemembered() {
        Window window;
        const QString first = writeFile("first", "a 1\n"), second = writeFile("zweite ä&[*]", shopDump());
        QMimeData files;
        files.setUrls({QUrl::fromLocalFile(first), QUrl::fromLocalFile(second)});
        QDragEnterEvent enter({}, Qt::CopyAction | Qt::MoveAction, &files, Qt::LeftButton, Qt::ShiftModifier);
        QDropEvent drop({}, Qt::CopyAction | Qt::MoveAction, &files, Qt::LeftButton, Qt::ShiftModifier);
        QApplication::sendEvent(&window.main, &enter);
        QApplication::sendEvent(&window.main, &drop);
        QCOMPARE(drop.dropAction(), Qt::CopyAction);
        window.wait();
        QCOMPARE(window.main.tabs().count(), 2);
        QTRY_COMPARE(Settings(window.folder.filePath("settings.json")).get().recentFiles.size(), 2);
        window.open(first);
        QCOMPARE(window.main.tabs().count(), 2);
        QCOMPARE(window.slice().total(), 1);
    }

    void aFileThatIsNoProfileLeavesOthersAlone() {
        Window window(shopDump());
        window.main.open({writeFile("letter.txt", "Dear reader,\nthis is no profile.\n")});
        QTRY_VERIFY(window.says("letter.txt: this is not a profile"));
        QVERIFY(window.press("Close"));
        QCOMPARE(window.slice().total(), 1'000'000'000);
    }

    void aCutOffFileShowsWhatItHasWithANotice() {
        const Window window(shopDump().left(shopDump().indexOf("render") + 9));
        QVERIFY(window.says("Line 13: skipped"));
        QVERIFY(nodeOf(window.slice(), "query") != kNoNode);
    }

    void closingWhileLoadingIsSafe() {
        const QString path = writeFile("long", QByteArray("a;b;c 1\n").repeated(2'000'000));
        {
            Window window;
            window.main.open({path});
            QVERIFY(window.press("Cancel"));
            QCOMPARE(window.main.tabs().count(), 0);
            window.main.open({path});
        }
        QVERIFY(QThreadPool::globalInstance()->waitForDone(60'000));
        QApplication::processEvents();
    }

    void reloadIsOfferedAndKeepsSelectionAndExpansion() {
        Window window(shopDump(), "changing");
        window.state().selectNode(nodeOf(window.slice(), "walk") + 2);
        writeFile("changing",
                  shopDump().replace("0\tshop:main", "0\tshop:first\t1\t2000000\t1\t1\t1\t1\tn/a\tn/a\n0\tshop:main"));
        QTRY_VERIFY(window.says("changing has changed"));
        QVERIFY(window.press("Reload"));
        QTRY_COMPARE(window.slice().total(), 3'000'000'000);
        const NodeId same = nodeOf(window.slice(), "walk") + 2;
        QCOMPARE(window.state().selection().node, same);
        QVERIFY(window.main.pane()->tree().content().layout().isVisible(same));
    }

    void aFileWhoseReloadWasCancelledIsStillStale() {
        Window window("a 1\n", "growing");
        const QString path = writeFile("growing", "a 1\nb 2\n");
        window.action("Reload")->trigger();
        QVERIFY(window.press("Cancel"));
        window.main.open({path});
        QTRY_COMPARE(window.slice().total(), 3);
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

    void aFindingIsOneClickFromItsBox() {
        Window window(shopDump());
        auto* findings = named<FindingsPanel>(window.main, "Findings");
        window.choose("Collapse All");
        QTest::mouseClick(findings->viewport(), Qt::LeftButton, {},
                          findings->visualItemRect(findings->item(0)).center());
        QVERIFY(window.main.pane()->tree().content().layout().isVisible(nodeOf(window.slice(), "query")));
        QCOMPARE(window.state().selection().node, window.state().insights()->findings.front().node);
    }

    void searchTotalsMatchesOnce() {
        const Window window(shopDump());
        QTest::keyClicks(named<QLineEdit>(window.main, "Search functions"), "walk\r");
        QVERIFY(window.says("1 of 2 boxes · 200 ms · 20.0 %"));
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

    void reloadRenewsBothSectionsOfAComparison() {
        Window window(kTwoThreads, "threads");
        window.main.workspace()->compareWithSection(sectionScope(window.slice().profile(), 0));
        QTRY_VERIFY(window.says("100 µs → 300 µs"));
        writeFile("threads", capDump({"0 m:main 1 200 200", "0 m:worker 1 700 700"}));
        window.action("Reload")->trigger();
        QTRY_VERIFY(window.says("200 µs → 700 µs"));
    }

    void reloadEndsAComparisonThatIsNoLongerPossible() {
        Window window(kTwoThreads, "replaced");
        window.main.page()->compareWith(Source{writeFile("timed", shopDump())});
        QTRY_VERIFY(window.says("→"));
        writeFile("replaced", "a;b 30\n");
        window.action("Reload")->trigger();
        QTRY_VERIFY(window.says("cannot be compared") && window.says("· 30 samples"));
    }

    void findingsOfTheProfileBeforeAReloadLeadNowhere() {
        Window window(capDump({"0 m:a 1 300 300", "0 m:b 1 200 200"}));
        auto* findings = named<FindingsPanel>(window.main, "Findings");
        const QListWidgetItem* last = findings->item(findings->count() - 1);
        QVERIFY(last->text().contains("Thread 2"));
        window.main.workspace()->setProfile(load(capDump({"0 m:a 1 7 7"})));
        QTest::mouseClick(findings->viewport(), Qt::LeftButton, {},
                          findings->visualItemRect(findings->item(findings->count() - 1)).center());
        window.wait();
        QCOMPARE(window.slice().total(), 7000);
    }

    void smallerCallsAreNoHotFunction() {
        Window window(layeredGraph());
        const NodeId lump = nodeOf(window.slice(), kSmallerCallsName);
        QVERIFY(lump != kNoNode);
        QCOMPARE(window.state().scene().fillTone(lump) + window.state().scene().fillTones()[lump], 0);
        window.choose("Expand Hot Path");
        QVERIFY(window.slice().nameOf(window.main.pane()->tree().content().markedPath().back()) != kSmallerCallsName);
        window.state().selectNode(nodeOf(window.slice(), "f1_3"));
        window.choose("Focus on This Subtree");
        QVERIFY(window.says("An estimated"));
        QVERIFY(rowOf(window.slice(), kSmallerCallsName).self > 600'000);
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

    void exportsReadBackAndNeverReplaceTheInput() {
        const Window window(shopDump(), "input.cap");
        const QString input = window.main.page()->document().paths().front();
        window.exportTo("Section as CAP dump", input);
        QTRY_VERIFY(window.says("input.cap") && !window.says("Writing"));
        QCOMPARE(contentOf(input), shopDump());
        window.exportTo("Section as CAP dump", window.folder.filePath("out"));
        QTRY_VERIFY(window.says("Wrote"));
        QCOMPARE(outline(*sliceOf(contentOf(window.folder.filePath("out.cap")))), outline(window.slice()));
    }

    void callPathIsExportedAsText() {
        const Window window(shopDump());
        window.state().selectNode(nodeOf(window.slice(), "query"));
        window.exportTo("Call Path as Text", window.folder.filePath("path"));
        QTRY_VERIFY(window.says("Wrote"));
        const QString text = contentOf(window.folder.filePath("path.txt")).simplified();
        QVERIFY2(text.contains(QRegularExpression("990 ms.*main.*700 ms.*serve.*600 ms.*query")), qPrintable(text));
    }

    void everyCommandWorksOnEveryShape_data() {
        QTest::addColumn<QByteArray>("content");
        QTest::newRow("tree") << kTwoThreads;
        QTest::newRow("graph") << QByteArray("events: Ir\nfn=main\n1 5\ncfn=f\ncalls=2 1\n1 7\nfn=f\n1 7\n");
        QTest::newRow("flat") << QByteArray(
            "300 Total hits\n\n300 a.sys --Total Hits--\n200 a.sys Spin\n100 a.sys Wait\n");
        QTest::newRow("empty") << capDump({""});
    }
    void everyCommandWorksOnEveryShape() {
        QFETCH(QByteArray, content);
        Window window(content);
        const Cost total = window.slice().total();
        int given = 0;
        for (const QAction* action : window.main.findChildren<QAction*>()) {
            const QString name = action->objectName();
            if (name.isEmpty() || action->text().endsWith("…") ||
                QRegularExpression("^(_q|qt_|Close|Quit|About|Open)|Section$|^Side").match(name).hasMatch())
                continue;
            window.state().selectNode(window.slice().tree().size() - 1);
            given += action->isEnabled();
            window.choose(name);
            QVERIFY(!window.main.grab().isNull());
            QCOMPARE(window.slice().total(), total);
        }
        QVERIFY(given > 25);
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
            QVERIFY(QThreadPool::globalInstance()->waitForDone(60'000));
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

    void twoCopiesKeepEachOthersSettings() {
        const QTemporaryDir folder;
        Settings first(folder.filePath("s.json")), second(folder.filePath("s.json"));
        first.change([](Preferences& preferences) { preferences.font = QFont("Serif", 17); });
        second.addRecentFile("/a/ä.cap");
        const Settings later(folder.filePath("s.json"));
        QCOMPARE(later.get().font->pointSize(), 17);
        QCOMPARE(later.get().recentFiles, QStringList{"/a/ä.cap"});
    }

    void versionOneSettingsOpenWhole() {
        const Settings settings(writeFile("v1.json", kVersionOneSettings));
        const Preferences& read = settings.get();
        QVERIFY(read.theme == "dark" && read.font->pointSize() == 17 && read.recentFiles == QStringList{"/a"});
        QCOMPARE(read.layout.at("sidebar"), "ab");
        QCOMPARE(read.ranges->look(0), (RangeLook{0x010203, true}));
    }

    void unreadableSettingsAreNeverOverwritten() {
        Settings damaged(writeFile("damaged.json", "{\"version\": 1, \"rec"));
        damaged.addRecentFile("/a");
        const QDir folder = QFileInfo(writeFile("later.json", R"({"version": 2})")).dir();
        QCOMPARE(contentOf(folder.filePath(folder.entryList({"*.damaged"}).value(0))), "{\"version\": 1, \"rec");
        Settings later(folder.filePath("later.json"));
        later.addRecentFile("/a");
        QCOMPARE(contentOf(folder.filePath("later.json")), R"({"version": 2})");
        QVERIFY(!damaged.trouble().isEmpty() && !later.trouble().isEmpty());
    }
};

QTEST_MAIN(MainWindowTest)
#include "main_window_test.moc"
