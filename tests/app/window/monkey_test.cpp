// Random use of the whole window. CAPVIEW_MONKEY=FIRST-LAST runs those seeds, for longer each.

#include "app/window/live_view.h"
#include "model/writers/writers.h"
#include "tests/app/window/main_window_fixture.h"
#include "tests/app/window/monkey.h"
#include "tests/support/seeds.h"
#include "tests/support/timed_profiles.h"
#include "views/list/list_view.h"
#include "views/tree/tree_view.h"
#ifdef CAPVIEW_RECORDER
#include "app/window/record_run.h"
#endif

#include <QSaveFile>

using namespace capview;
using namespace capview::test;

namespace {

const QStringList kSeedRange = qEnvironmentVariable("CAPVIEW_MONKEY").split('-', Qt::SkipEmptyParts);
const int kSteps = kSeedRange.empty() ? 60 : 200;

/// Without what the platform says of having no screen, and Qt Test of drags that leave the window.
void hushWarnings() {
    static const QtMessageHandler usual =
        qInstallMessageHandler([](QtMsgType type, const QMessageLogContext& context, const QString& text) {
            if (!text.startsWith("This plugin does not") && !text.contains("outside target window"))
                usual(type, context, text);
        });
}

QByteArray dumpOf(const KnownRun& run) {
    return QByteArray::fromStdString(
        textOf([&](Output& out) { writerFor(".cap")->write(out, *sliceOf(run.profile)); }));
}

/// Enough of them that work is still under way when the next deed comes.
QByteArray manyStacks() {
    QRandomGenerator random(1);
    QByteArray text = QByteArray("deep;").repeated(500) + "end 900\n";
    for (int stack = 0; stack < 1000; ++stack) {
        for (int depth = random.bounded(12); depth > 0; --depth)
            text += "space::f" + QByteArray::number(random.bounded(1 + random.bounded(60))) + ";";
        text += "leaf " + QByteArray::number(1 + random.bounded(9)) + "\n";
    }
    return text;
}

/// One of the fuzzer's seeds with an extreme figure, which still opens.
QByteArray extremeProfile(Monkey& monkey) {
    for (const QStringList names = QDir(kSeedsFolder).entryList(QDir::Files);;) {
        const QString name = monkey.anyOf(names);
        QByteArray bytes = seedFile(name);
        const auto number =
            QRegularExpression("\\b[0-9][0-9.]*").match(QString::fromLatin1(bytes), monkey.below(bytes.size()));
        const char* extreme = monkey.anyOf(std::array{"0", "-5", "4294967295", "9223372036854", "4611686018427387904"});
        if (number.hasMatch() &&
            refusal(bytes.replace(number.capturedStart(), number.capturedLength(), extreme)).isEmpty()) {
            monkey.note(QString("%1 with %2 at %3").arg(name, extreme).arg(number.capturedStart()));
            return bytes;
        }
    }
}

const std::vector<std::pair<const char*, QByteArray>>& shapes() {
    static const std::vector<std::pair<const char*, QByteArray>> all{
        {"calls in time", poolTrace()},
        {"nested calls", dumpOf(tracedRun(1, 200))},
        {"samples with labels", dumpOf(sampledRun(1, 300))},
        {"dumps", kTwoThreads + shopDump()},
        {"every block", seedFile("blocks.cap")},
        {"graph", seedFile("cycle.callgrind")},
        {"graph with estimated totals", seedFile("report.gprof.txt")},
        {"flat", "300 Total hits\n\n300 a.sys --Total Hits--\n200 a.sys Spin\n100 a.sys Wait\n"},
        {"memory in snapshots", seedFile("heap.massif")},
        {"memory in time", seedFile("heap.heaptrack")},
        {"difference", "a;b 1 10\na;c;a 5 2\n"},
        {"many stacks", manyStacks()},
        {"one node", "main 1\n"},
        {"empty", capDump({""})}};
    return all;
}

QString faultOfSelection(const SectionState& state) {
    const Slice& slice = *state.snapshot()->slice;
    const CallTree& tree = slice.tree();
    const auto [node, function] = state.selection();
    if (node != kNoNode && (node >= tree.size() || tree.function[node] != function))
        return "the selection is not in the tree";
    if (function != kNoFunction && function >= slice.names().size())
        return "the selected function is another profile's";
    if (const Matches* matches = state.matches())
        for (const NodeId match : matches->nodes)
            if (match >= tree.size() || !matches->functions[tree.function[match]])
                return "a match is not in the tree";
    return {};
}

QString faultOfTree(const SectionState& state, const TreeView& tree) {
    if (tree.isBusy())
        return {};
    if (tree.content().scene().slice != state.snapshot()->slice)
        return "the tree is of another snapshot";
    return tree.content().scene().selection == state.selection() ? "" : "the tree has another selection";
}

QString faultOfList(const Snapshot& shown, const TableModel& rows) {
    if (&rows.table() != shown.listing.get())
        return "the list is of another snapshot";
    if (shown.comparison || shown.recipe.grouping)
        return {};
    const Table& table = rows.table();
    for (std::size_t row = 0; row < table.rows; ++row) {
        const FunctionCost* cost = shown.slice->costOf(table.function(row));
        if (!cost || table.columns[table.indexOf("self")].figure(row) != known(cost->shownSelf()))
            return "the list's figures are not the slice's";
    }
    return {};
}

/// How far sums may be off, because a recording rounds each of its figures.
Cost roundingOf(const Profile& profile) {
    Cost rounding = 0;
    for (const Section& section : profile.sections)
        rounding += profile.dumps[section.dump].run.empty() ? 0 : section.tree.size();
    return rounding;
}

/// A comparison also rounds the means of its runs.
Cost roundingOf(const Snapshot& shown) {
    return roundingOf(*shown.recipe.profile) +
           (shown.comparison ? roundingOf(*shown.recipe.baseline->profile) + shown.slice->tree().size() : 0);
}

QString faultOfSums(const Slice& slice, Cost rounding) {
    if (slice.profile().shape != Shape::Tree)
        return {};
    const CostColumns& costs = slice.costs();
    Cost listed = 0;
    for (const FunctionCost& row : slice.functions())
        listed += row.self;
    for (NodeId node = 0; node < slice.tree().size(); ++node) {
        listed -= costs.self[node];
        Cost sum = costs.self[node];
        for (const NodeId child : slice.tree().children(node))
            sum += costs.total[child];
        if (std::abs(sum - costs.total[node]) > rounding)
            return "a total is not the sum of its parts in\n" + outline(slice).left(600);
    }
    return std::abs(listed) <= rounding ? "" : "the list and the tree have different totals";
}

/// What must hold at any moment.
QString faultOf(const Window& window) {
    for (SectionPane* pane : window.main.findChildren<SectionPane*>()) {
        const Snapshot* shown = pane->state().snapshot().get();
        if (!pane->isVisible() || !shown)
            continue;
        for (const QString& fault :
             {faultOfSelection(pane->state()), faultOfTree(pane->state(), pane->tree()),
              faultOfList(*shown, pane->list().table().rows()), faultOfSums(*shown->slice, roundingOf(*shown))})
            if (!fault.isEmpty())
                return fault;
    }
    return {};
}

/// What must hold once all work is done: whatever led here, the figures are those of a fresh start.
QString faultAtRest(const Window& window) {
    const auto isAtRest = [&] {
        const DocumentPage* page = window.main.page();
        return LatestJob::waitForAll(LatestJob::Unwanted::Stops, 0) &&
               (!page || !window.main.page()->document().isLoading()) &&
               (!window.main.workspace() || (!window.main.workspace()->pane().state().isBusy() &&
                                             !window.main.workspace()->pane().tree().isBusy()));
    };
    if (!QTest::qWaitFor(isAtRest, 60'000))
        return "the work never ends";
    if (!window.main.pane())
        return window.main.page() ? "the file is not shown" : "";
    const Snapshot& shown = *window.state().snapshot();
    if (shown.recipe != window.state().recipe() || shown.recipe.profile != window.main.page()->document().profile())
        return "what is shown is out of date";
    if (shown.recipe.metric != window.main.workspace()->metricIndex())
        return "another metric is shown than is named";
    const Snapshot fresh(shown.recipe, nullptr);
    const auto figuresOf = [](const Slice& slice) {
        QStringList lines = outline(slice).split('\n');
        lines.sort();
        return lines;
    };
    return figuresOf(*fresh.slice) == figuresOf(*shown.slice) ? faultOf(window) : "a fresh start has other figures";
}

/// Lets the monkey act, with `meanwhile` before each of its deeds.
void play(const Window& window, Monkey& monkey, const std::function<void()>& meanwhile) {
    for (int step = 1; step <= kSteps; ++step) {
        meanwhile();
        monkey.act();
        const QString fault = step % 20 == 0 ? faultAtRest(window) : faultOf(window);
        QVERIFY2(fault.isEmpty(), qPrintable(fault + ", after: " + monkey.lastDeeds()));
    }
}

/// The monkey closes tabs too.
void keepOpen(Window& window, const QString& path) {
    if (!window.main.page())
        window.main.open({path});
}

} // namespace

class MonkeyTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() {
        QTest::addColumn<int>("seed");
        for (int seed = kSeedRange.value(0, "1").toInt(); seed <= kSeedRange.value(1, "1").toInt(); ++seed)
            QTest::addRow("%d", seed) << seed;
    }

    void initTestCase() {
        QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
        hushWarnings();
    }

    void everyShape_data() {
        QTest::addColumn<QByteArray>("content");
        for (const auto& [name, content] : shapes())
            QTest::newRow(name) << content;
        if (!kSeedRange.empty())
            QTest::newRow("large") << largeStacks();
    }

    /// It starts while the file loads.
    void everyShape() {
        QFETCH_GLOBAL(int, seed);
        QFETCH(QByteArray, content);
        const QString path = writeFile("shape", content);
        Window window;
        Monkey monkey(window.main, seed + qChecksum(content));
        play(window, monkey, [&] { keepOpen(window, path); });
    }

    /// Such a file may contradict itself, so its sums are not checked.
    void extremeFigures() {
        QFETCH_GLOBAL(int, seed);
        Window window;
        Monkey monkey(window.main, seed);
        for (int step = 0; step < kSteps; ++step) {
            if (step % 20 == 0) {
                while (window.main.page())
                    window.main.closePage(0);
                window.open(writeFile("extreme", extremeProfile(monkey)));
            }
            monkey.act();
            if (window.main.pane())
                QVERIFY2(faultOfSelection(window.state()).isEmpty(), qPrintable(monkey.lastDeeds()));
        }
    }

    /// It has source text.
    void demo() {
        QFETCH_GLOBAL(int, seed);
        Window window;
        Monkey monkey(window.main, seed);
        play(window, monkey, [&] {
            if (!window.main.page())
                window.main.openDemo();
        });
    }

    void reloadsAndComparisons() {
        QFETCH_GLOBAL(int, seed);
        Window window;
        Monkey monkey(window.main, seed);
        for (int round = 0; round < 4 && !QTest::currentTestFailed(); ++round) {
            // Files of one shape can be compared, and keep more of the state.
            const auto usual = monkey.anyOf(shapes());
            const auto write = [&](const QString& name) {
                const auto [shape, content] = monkey.below(3) ? usual : monkey.anyOf(shapes());
                monkey.note(name + " is " + shape);
                QSaveFile file(window.folder.filePath(name));
                if (!file.open(QIODevice::WriteOnly) || file.write(content) < 0 || !file.commit())
                    qFatal("cannot write a profile");
                return file.fileName();
            };
            const QString path = write("own");
            play(window, monkey, [&] {
                keepOpen(window, path);
                const int choice = monkey.below(20);
                if (choice == 0)
                    window.main.page()->compareWith(Source{write("rival")});
                if (choice == 1 || choice == 2) {
                    write("own");
                    window.main.page()->reload();
                }
            });
        }
    }

#ifdef CAPVIEW_RECORDER
    void liveRecording() {
        QFETCH_GLOBAL(int, seed);
        Window window;
        Monkey monkey(window.main, seed);
        RecordRun run(CAPVIEW_BINARY);
        LiveView live(window.main, nullptr);
        std::vector<SharedProfile> versions;
        bool isFinished = false;
        connect(&run, &RecordRun::grew, [&] {
            if (!window.main.page())
                live.beginRun();
            versions.push_back(load(contentOf(run.livePath())));
            live.showGrown(run.livePath());
        });
        connect(&run, &RecordRun::recorded, [&](const QString& path) {
            versions.push_back(load(contentOf(path)));
            live.showFinished(path);
            isFinished = true;
        });
        // The loop ends with this test, even if that is killed.
        run.start(window.folder.filePath("sh.cap"), {},
                  {"sh", "-c", "while [ -d /proc/$0 ]; do : $((n += 1)); done",
                   QString::number(QCoreApplication::applicationPid())});
        QTRY_VERIFY_WITH_TIMEOUT(!versions.empty(), 60'000);
        while (versions.size() < 3 && run.isRunning() && !QTest::currentTestFailed())
            play(window, monkey, [] {});
        run.end();
        play(window, monkey, [] {});
        QTRY_VERIFY_WITH_TIMEOUT(isFinished, 60'000);

        Count before = 0;
        for (const SharedProfile& version : versions) {
            const SharedSlice slice = sliceOf(version);
            QCOMPARE(faultOfSums(*slice, roundingOf(*version)), "");
            QVERIFY(std::ranges::min(slice->costs().self) >= 0);
            Count calls = 0;
            for (const FunctionCost& row : slice->functions())
                calls += std::max<Count>(row.calls, 0);
            QVERIFY(calls >= before);
            before = calls;
        }
        QVERIFY(before > 0);
    }
#endif
};

QTEST_MAIN(MonkeyTest)
#include "monkey_test.moc"
