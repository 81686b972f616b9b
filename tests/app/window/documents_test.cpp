#include "app/window/notice_bar.h"
#include "tests/app/window/main_window_fixture.h"
#include "views/panels/findings_panel.h"
#include "views/tree/tree_view.h"

#include <QDropEvent>
#include <QMimeData>
#include <QProcess>
#include <QSemaphore>
#include <QTabWidget>
#include <QThread>

#include <sys/stat.h>

using namespace capview;
using namespace capview::test;

class DocumentsTest : public QObject {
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

    void noPartKeepsADroppedFileFromTheWindow() {
        Window window(kTwoThreads);
        window.choose("Details");
        for (const char* view : {"Tree", "Flame", "Bottom-up", "Outline", "Charts"}) {
            window.choose(view);
            for (const QWidget* part : window.main.findChildren<QWidget*>())
                QVERIFY2(!part->isVisible() || !part->acceptDrops(), part->metaObject()->className());
        }
        QVERIFY(window.main.acceptDrops());
    }

    void filesOpenedAsOneShowTheirSum() {
        Window window;
        window.main.openMerged({{writeFile("first", "a 1\n")}, {writeFile("second", "a 2\nb 4\n")}});
        window.wait();
        QCOMPARE(window.slice().total(), 7);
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

    void closingWhileLoadingStopsTheWork() {
        // The pipe has no end, so only a load that is stopped lets go of it.
        Window window;
        const QString path = window.folder.filePath("endless");
        QCOMPARE(mkfifo(qPrintable(path), 0600), 0);
        QProcess writer;
        writer.start(
            "sh",
            {"-c",
             R"(exec 3>"$0"; echo opened; while :; do yes 'a;b;c 1' | head -n 100000 >&3 || exit; sleep 0.01; done)",
             path});
        window.main.open({path});
        QVERIFY(writer.waitForReadyRead(60'000));
        QVERIFY(!LatestJob::waitForAll(LatestJob::Unwanted::Stops, 50));
        QVERIFY(window.press("Cancel"));
        QCOMPARE(window.main.tabs().count(), 0);
        QVERIFY(LatestJob::waitForAll(LatestJob::Unwanted::Stops, 30'000));
        QVERIFY(writer.waitForFinished(30'000));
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

    void reloadTellsApartLikeNamedSectionsOfMergedFiles() {
        Window window;
        window.main.openMerged(
            {{writeFile("one", capDump({"0 m:f 1 1 1"}))}, {writeFile("two", capDump({"0 m:f 1 2 2"}))}});
        window.wait();
        window.choose("Next Section");
        window.choose("Next Section");
        const SharedProfile before = window.state().recipe().profile;
        QCOMPARE(window.slice().total(), 2000);
        window.choose("Reload");
        QTRY_VERIFY(window.state().snapshot()->recipe.profile != before);
        QCOMPARE(window.slice().total(), 2000);
    }

    void aFileWhoseReloadWasCancelledIsStillStale() {
        Window window("a 1\n", "growing");
        const QString path = writeFile("growing", "a 1\nb 2\n");
        window.action("Reload")->trigger();
        QVERIFY(window.press("Cancel"));
        window.main.open({path});
        QTRY_COMPARE(window.slice().total(), 3);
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

    void aWindowEndsOnlyOnceItsExportsAreWritten() {
        std::atomic<bool> isWritten = false;
        {
            Window window(kTwoThreads);
            window.main.page()->runTask("Writing…", [&] {
                QThread::msleep(300);
                stopIfCancelled();
                isWritten = true;
                return QString();
            });
            window.main.closePage(0);
            QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        }
        QVERIFY(isWritten);
    }

    void aPictureHasTheChosenFormatWhateverDotsItsNameHas() {
        const Window window(kTwoThreads);
        for (const auto& [name, start] : {std::pair{"run.v2", "\x89PNG"}, {"typed.svg", "<?xml"}}) {
            const QString path = window.folder.filePath(name);
            window.exportTo("Tree as a Picture", path, "PNG (*.png)");
            QTRY_VERIFY(contentOf(path).startsWith(start));
        }
    }

    void exportsOfAComparisonNameNoFolder() {
        const Window window(shopDump());
        const QTemporaryDir other;
        const QString own = window.main.page()->document().paths().front(), name = QFileInfo(own).fileName();
        QVERIFY(QFile::copy(own, other.filePath(name)));
        window.main.page()->compareWith(Source{other.filePath(name)});
        QTRY_VERIFY(window.state().snapshot()->comparison);
        for (const auto& [command, file] : {std::pair{"Web Page", "out.html"}, {"Call Graph", "out.svg"}}) {
            const QString path = other.filePath(file);
            window.exportTo(command, path);
            QTRY_VERIFY_WITH_TIMEOUT(window.says("Wrote " + path), 60'000);
            const QString text = contentOf(path);
            QVERIFY(text.contains(name + " → " + name));
            QVERIFY(!text.contains(other.path()) && !text.contains(own));
        }
    }

    void callPathIsExportedAsText() {
        const Window window(shopDump());
        window.state().selectNode(nodeOf(window.slice(), "query"));
        window.exportTo("Call Path as Text", window.folder.filePath("path"));
        QTRY_VERIFY(window.says("Wrote"));
        const QString text = contentOf(window.folder.filePath("path.txt")).simplified();
        QVERIFY2(text.contains(QRegularExpression("990 ms.*main.*700 ms.*serve.*600 ms.*query")), qPrintable(text));
    }
};

QTEST_MAIN(DocumentsTest)
#include "documents_test.moc"
