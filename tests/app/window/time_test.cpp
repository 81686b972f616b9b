// The timeline, the Time tab and the sidebar's groups, through the whole window.

#include "app/window/live_view.h"
#include "tests/app/window/main_window_fixture.h"
#include "tests/support/timed_profiles.h"
#include "views/panels/labels_panel.h"
#include "views/time/time_chart.h"
#include "views/time/timeline.h"
#include "views/tree/tree_view.h"

#include <QTabWidget>

using namespace capview;
using namespace capview::test;

namespace {

constexpr Time kMs = 1'000'000, kOrigin = 5 * kMs;

struct Pool : Window {
    Pool() : Window(poolTrace()) { calm(); }

    Timeline& timeline() const { return main.workspace()->timeline(); }
    void calm() {
        wait();
        if (!QTest::qWaitFor([this] { return !timeline().isBusy(); }, 60'000))
            qFatal("the timeline was never ready");
    }
    QPoint at(std::size_t lane, Time ms) const {
        return {qRound(timeline().xOf(kOrigin + ms * kMs)), timeline().laneRect(lane).bottom() - 2};
    }
    void drag(Time from, Time to, Qt::KeyboardModifiers keys = {}) {
        QWidget* area = timeline().viewport();
        QTest::mousePress(area, Qt::LeftButton, keys, at(0, from));
        for (const Time ms : {(from + to) / 2, to}) {
            QMouseEvent move(QEvent::MouseMove, at(0, ms), area->mapToGlobal(at(0, ms)), Qt::NoButton, Qt::LeftButton,
                             keys);
            QApplication::sendEvent(area, &move);
        }
        QTest::mouseRelease(area, Qt::LeftButton, keys, at(0, to));
        calm();
    }
    /// In whole milliseconds.
    QString range() const {
        const std::optional<TimeRange> own = state().snapshot()->recipe.filter.range;
        return own ? QString("%1-%2").arg(qRound(1.0 * own->start / kMs)).arg(qRound(1.0 * own->end / kMs)) : "";
    }
    bool has(std::string_view name) const { return nodeOf(slice(), name) != kNoNode; }
    std::string scope() const { return state().recipe().scope.name; }
    void select(std::string_view name) {
        state().selectNode(nodeOf(slice(), name));
        calm();
    }
    TimeChart& chart() {
        choose("Time");
        return *named<TimeChart>(main, "Calls in order of time");
    }
};

} // namespace

class TimeTest : public QObject {
    Q_OBJECT
private slots:
    void aProfileWithoutTimesHasNeitherTimelineNorTab() {
        const Window window(kTwoThreads);
        QVERIFY(!window.main.workspace()->timeline().isVisible());
        QVERIFY(!window.action("Time")->isVisible());
    }

    void lanesShowRunningWaitingAndTheSelection() {
        Pool pool;
        QCOMPARE(pool.scope(), "worker ×4");
        pool.state().selectNode(kRoot);
        const auto colourAt = [&](std::size_t lane, Time ms) {
            return paintedAt(pool.timeline().viewport(), pool.at(lane, ms));
        };
        const auto laneOf = [&](const char* name) {
            const std::vector<Lane>& lanes = pool.timeline().lanes();
            return std::ranges::find_if(lanes, [&](const Lane& lane) { return lane.label.ends_with(name); }) -
                   lanes.begin();
        };
        QCOMPARE(colourAt(laneOf("worker-2"), 55), colourAt(laneOf("worker-1"), 25));
        QVERIFY(colourAt(laneOf("worker-1"), 55) != colourAt(laneOf("worker-1"), 25));
        pool.select("rebuild");
        const QColor marked = pool.main.palette().highlight().color();
        QCOMPARE(colourAt(laneOf("worker-2"), 55).rgb(), marked.rgb());
        QVERIFY(colourAt(laneOf("worker-2"), 25).rgb() != marked.rgb());
        pool.state().search("mutex", SearchSyntax::Text);
        pool.calm();
        QCOMPARE(colourAt(laneOf("worker-1"), 55).rgb(), marked.rgb());

        const int height = pool.timeline().height();
        QTest::keyClick(&pool.timeline(), Qt::Key_Space);
        QTRY_VERIFY(pool.timeline().height() < height);
    }

    void aDragIsOneStepThatEveryViewFollows() {
        Pool pool;
        pool.select("serve");
        pool.drag(10, 30);
        QCOMPARE(pool.range(), "10-30");
        QVERIFY(!pool.has("rebuild"));
        QCOMPARE(pool.state().selection().node, nodeOf(pool.slice(), "serve"));
        pool.drag(30, 60);
        QCOMPARE(pool.range(), "10-60");
        QVERIFY(pool.has("rebuild"));
        pool.choose("Undo");
        QCOMPARE(pool.range(), "10-30");
        pool.choose("Undo");
        QCOMPARE(pool.range(), "");
        QVERIFY(!pool.state().canUndo());
    }

    void theKeyboardChoosesMovesAndZooms() {
        Pool pool;
        const auto press = [&](Qt::Key key, Qt::KeyboardModifiers keys = {}) {
            QTest::keyClick(&pool.timeline(), key, keys);
            pool.calm();
            return pool.range();
        };
        QCOMPARE(press(Qt::Key_Right), "0-10");
        QCOMPARE(press(Qt::Key_Right), "2-12");
        QCOMPARE(press(Qt::Key_Right, Qt::ShiftModifier), "2-14");
        QCOMPARE(press(Qt::Key_Left, Qt::ControlModifier), "0-14");
        press(Qt::Key_Return);
        QVERIFY(pool.timeline().axis().length() < 20 * kMs);
        QCOMPARE(press(Qt::Key_Escape), "");
        press(Qt::Key_Home);
        QCOMPARE(pool.timeline().axis().length(), 100 * kMs);
    }

    void twoRangesAreCompared() {
        Pool pool;
        pool.drag(45, 65);
        pool.drag(5, 25, Qt::ShiftModifier);
        const Comparison* comparison = pool.state().snapshot()->comparison.get();
        QVERIFY(comparison);
        QCOMPARE(comparison->presenceOfNode(nodeOf(pool.slice(), "rebuild")), Presence::New);
        pool.chart();
        pool.choose("Undo");
        QCOMPARE(pool.range(), "45-65");
        QVERIFY(!pool.state().snapshot()->comparison);
    }

    void anySetOfThreadsKeepsTheRange() {
        Pool pool;
        pool.drag(45, 65);
        for (const std::size_t lane : {0, 4})
            QTest::mouseClick(pool.timeline().viewport(), Qt::LeftButton, lane ? Qt::ControlModifier : Qt::NoModifier,
                              {20, pool.at(lane, 0).y()});
        pool.calm();
        QCOMPARE(pool.scope(), "2 threads");
        QCOMPARE(pool.range(), "45-65");
        auto* list = named<SectionList>(pool.main, "Dumps and threads");
        QCOMPARE(list->selectedItems().size(), 2);
        QListWidgetItem* another = list->findItems("worker-2", Qt::MatchEndsWith).value(0);
        QTest::mouseClick(list->viewport(), Qt::LeftButton, Qt::ControlModifier,
                          list->visualItemRect(another).center());
        pool.calm();
        QCOMPARE(pool.scope(), "3 threads");
        QVERIFY(pool.has("rebuild"));

        pool.main.workspace()->setProfile(load(poolTrace()));
        pool.calm();
        QCOMPARE(pool.scope(), "3 threads");
        QCOMPARE(pool.range(), "45-65");
    }

    void theTimeTabSelectsAndZoomsToNanoseconds() {
        Pool pool;
        TimeChart& chart = pool.chart();
        const Profile& profile = pool.slice().profile();
        const TimedCall call =
            slowestCallsOf(profile, wholeScope(profile).sections, profile.functions.find({}, "rebuild"), 1).at(0);
        const QPoint middle = chart.boxOf(call).center().toPoint();
        QCOMPARE(paintedAt(chart.viewport(), QPoint(qRound(chart.boxOf(call).right()) - 4, middle.y())),
                 colourOf(Yellow));
        QTest::mouseClick(chart.viewport(), Qt::LeftButton, {}, middle);
        QCOMPARE(pool.state().selection().node, nodeOf(pool.slice(), "rebuild"));
        QTest::keyClick(&chart, Qt::Key_Space);
        QTest::keyClick(&chart, Qt::Key_Up);
        QTest::keyClick(&chart, Qt::Key_Right);
        QTest::keyClick(&chart, Qt::Key_Return);
        QCOMPARE(pool.state().selection().node, nodeOf(pool.slice(), "serve"));
        QCOMPARE(qRound(1.0 * (chart.axis().range.start - kOrigin) / kMs), 69);
        turnWheel(chart.viewport(), middle, 60, Qt::ControlModifier);
        QCOMPARE(chart.axis().length(), 10);
        QCOMPARE(chart.callAt(chart.boxOf({call.section, {0, 0, call.span.node - 1}}).center() + QPointF(1e4 + 50, 0))
                     ->length,
                 10 * kMs);
    }

    void aSlowCallIsShownAmongAllThreads() {
        Pool pool;
        pool.select("rebuild");
        pool.chart();
        auto* list = named<QTreeWidget>(pool.main, "Slowest calls");
        QTRY_COMPARE(list->topLevelItemCount(), 1);
        QCOMPARE(list->topLevelItem(0)->text(2), "worker-2");
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, list->visualItemRect(list->topLevelItem(0)).center());
        pool.calm();
        QCOMPARE(pool.state().recipe().scope.sections.size(), 5U);
        QCOMPARE(pool.range(), "40-70");
        QCOMPARE(pool.state().selection().node, nodeOf(pool.slice(), "rebuild"));
        QVERIFY(named<TimeChart>(pool.main, "Calls in order of time")->axis().length() < 40 * kMs);
    }

    void aLiveProfileGrowsAndBecomesItsFile() {
        const auto dumpOf = [](const QByteArray& more) {
            return capDump({"0 m:main 1 100 10\n1 m:a 1 10 5\n2 m:b 1 5 5\n" + more});
        };
        Window window;
        LiveView live(window.main, nullptr);
        live.showGrown(writeFile("live.cap", dumpOf("1 m:c 1 80 80")));
        window.wait();
        QCOMPARE(window.main.tabs().tabText(0), "live.cap (live)");
        window.state().selectNode(nodeOf(window.slice(), "b"));
        const auto keepsItsPlace = [&] {
            return window.state().selection().node == nodeOf(window.slice(), "b") &&
                   window.main.pane()->tree().content().layout().isNamed(nodeOf(window.slice(), "b"));
        };

        live.showGrown(writeFile("live.cap", dumpOf("1 m:d 1 80 80")));
        QTRY_VERIFY_WITH_TIMEOUT(nodeOf(window.slice(), "d") != kNoNode, 60'000);
        QVERIFY(keepsItsPlace());
        QVERIFY(!window.says("has changed"));

        live.showFinished(writeFile("done.cap", dumpOf("1 m:e 1 80 80")));
        QTRY_VERIFY_WITH_TIMEOUT(nodeOf(window.slice(), "e") != kNoNode, 60'000);
        QVERIFY(keepsItsPlace());
        QCOMPARE(window.main.tabs().count(), 1);
        QCOMPARE(window.main.tabs().tabText(0), "done.cap");
    }

    void asyncSpansBringTheirMetric() {
        Window window(R"([{"ph":"X","pid":1,"tid":1,"name":"work","ts":0,"dur":5},
            {"ph":"b","pid":1,"tid":1,"cat":"c","id":1,"name":"fetch","ts":1}, {"ph":"e","pid":1,"tid":1,"cat":"c","id":1,"name":"fetch","ts":9}])");
        Timeline& timeline = window.main.workspace()->timeline();
        QCOMPARE(timeline.lanes().size(), 2U);
        for (const auto& [key, total] : {std::pair{Qt::Key_Down, 8000}, {Qt::Key_Up, 5000}}) {
            QTest::keyClick(&timeline, key);
            window.wait();
            QCOMPARE(window.slice().total(), total);
        }
    }

    void aHeapsTimelineEndsWithItsRun() {
        Window window("v 10500 3\nX mill\nI 1 1\ns 4 mill\ns 5 grind\ni 1 1 2\nt 1 0\na 8 1\n+ 0\nc 3e8\n+ 0\nc 3f2\n");
        const TimeRange extent = extentOf(window.main.workspace()->timeline().lanes());
        QCOMPARE_GE(extent.end, 1'000'000'000);
        QCOMPARE_LE(extent.end, 1'010'000'000);
    }

    void labelsFilterLikeRanges() {
        const KnownRun run = sampledRun(1, 300);
        Pool pool;
        pool.main.workspace()->setProfile(run.profile);
        pool.main.workspace()->showScope(wholeScope(*run.profile));
        pool.calm();
        auto* labels = pool.main.findChild<LabelsPanel*>();
        static_cast<QTabWidget*>(labels->parentWidget()->parentWidget())->setCurrentWidget(labels);
        QTRY_COMPARE(labels->topLevelItemCount(), 2);
        labels->findItems("ann", Qt::MatchRecursive).at(0)->setCheckState(0, Qt::Checked);
        pool.calm();
        Cost expected = 0;
        for (const KnownEvent& sample : run.events)
            expected += !sample.labels.empty() && sample.labels[1].second == "ann" ? sample.weight : 0;
        QCOMPARE(pool.slice().total(), expected);
        QVERIFY(pool.press("user=ann"));
        pool.calm();
        QVERIFY(pool.slice().filter().isEmpty());
    }
};

QTEST_MAIN(TimeTest)
#include "time_test.moc"
