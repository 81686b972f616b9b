// Times the window at 1920x1080 on a profile, with its tree as it opens or all expanded.
// Usage: window_bench FILE [expanded] [PART...], where the parts are tree, views, queries, exports and sections.

#include "app/window/exports.h"
#include "app/window/main_window.h"
#include "app/window/settings.h"
#include "app/window/theme.h"
#include "app/window/view_kinds.h"
#include "app/window/workspace.h"
#include "tests/bench/measure.h"
#include "views/flame/flame_view.h"
#include "views/list/list_view.h"
#include "views/list/outline_view.h"
#include "views/tree/tree_view.h"

#include <QApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QScrollBar>
#include <QTemporaryDir>
#include <QThread>

#include <cmath>
#include <cstdio>

using namespace capview;

namespace {

constexpr double kFrameMs = 8, kEditMs = 50, kOrderMs = 100, kStepMs = 250, kRebuildMs = 1000;

void waitForTree(SectionPane& pane) {
    waitUntil([&] { return !pane.state().isBusy() && !pane.state().isSearching() && !pane.tree().isBusy(); });
}

void waitForList(SectionPane& pane) {
    waitUntil([&] { return !pane.list().table().rows().isArranging(); });
}

/// For the views that do not say when they have all that they show.
void waitForAllJobs() {
    TimedApplication::waitedMs += msOf([] {
        do
            QApplication::processEvents();
        while (!LatestJob::waitForAll(LatestJob::Unwanted::Stops, 1));
        QApplication::processEvents();
    });
}

void press(QWidget& view, Qt::Key key) {
    QKeyEvent event(QEvent::KeyPress, key, {});
    QApplication::sendEvent(&view, &event);
}

const ViewKind& kindOf(const QString& title) {
    return *std::ranges::find(viewKinds(), title, &ViewKind::title);
}

/// Jumps about, so that no frame shows what the one before did.
void scroll(const std::string& name, QAbstractScrollArea& view) {
    QScrollBar* bar = view.verticalScrollBar();
    measure(name, kFrameMs, 41, [&](int round) {
        bar->setValue(static_cast<int>(bar->maximum() * ((round * 17 % 41) / 41.0)));
        view.viewport()->update();
    });
}

/// Most of a large tree's picture is empty, and quick to paint.
void centreFullestColumn(TreeView& tree) {
    const TreeLayout& layout = tree.content().layout();
    std::uint32_t fullest = 0;
    for (std::uint32_t column = 0; column < layout.columnCount(); ++column)
        fullest = layout.column(column).size() > layout.column(fullest).size() ? column : fullest;
    QScrollBar* bar = tree.horizontalScrollBar();
    bar->setValue(bar->value() + static_cast<int>(tree.camera().pointOf({layout.leftOf(fullest) + 0.5, 0}).x()) -
                  tree.width() / 2);
}

void timeTree(SectionPane& pane, bool expands) {
    TreeView& tree = pane.tree();
    SectionState& state = pane.state();
    for (const double scale : {1.0, 0.5, 0.25, 0.15, 0.06, 0.01, 1e-3}) {
        tree.zoomTo(scale, {0, 0});
        centreFullestColumn(tree);
        scroll("Tree: scroll at scale " + QString::number(scale).toStdString(), tree);
    }
    tree.fitToWindow();
    scroll("Tree: all in view", tree);
    const double least = tree.camera().scale;
    measure("Tree: zoom from all to full boxes", kFrameMs, 61,
            [&](int round) { tree.zoomTo(least * std::pow(1 / least, round / 60.0), {800, 300}); });
    const auto edit = [&](const std::string& name, int rounds, const std::function<void(int)>& act) {
        measure(name, kEditMs, rounds, [&](int round) {
            act(round);
            waitForTree(pane);
        });
    };
    if (expands)
        edit("Collapse all, then expand all", 9, [&](int) {
            tree.collapseAll();
            tree.expandAll();
        });
    edit("Recolour", 10, [&](int) { state.changeLook([](Look& look) { look.fields.parentRelative ^= true; }); });
    edit("Prune on, then off", 9, [&](int) {
        for (const bool prunes : {true, false})
            state.changeLook([prunes](Look& look) { look.prunes = prunes; });
    });
    edit("Select a function", 9, [&](int round) { state.selectFunction(round + 1); });
    edit("Switch the kind of boxes", 4, [&](int) { state.changeLook([](Look& look) { look.isClassic ^= true; }); });
    state.selectNode(state.snapshot()->openingEnds.back());
    waitForTree(pane);
    press(tree, Qt::Key_Left);
    edit("Collapse or expand one box", 8, [&](int) { press(tree, Qt::Key_Space); });
    edit("An arrow key", 9, [&](int) { press(tree, Qt::Key_Down); });
    edit("Expand the hot path", 1, [&](int) { tree.expandHotPath(); });
    tree.fitToWindow();
    measure("Find the box under the pointer", kFrameMs, 41, [&](int round) { tree.nodeAt({round * 35.0, 100}); });
    tree.zoomTo(1, {0, 0});
}

void timeOutline(SectionPane& pane, const std::string& name) {
    measure(name + ": open", kRebuildMs, 1, [&](int) {
        pane.showView(kindOf(QString::fromStdString(name)));
        waitForAllJobs();
    });
    auto& outline = static_cast<OutlineView&>(pane.view());
    scroll(name + ": scroll", outline);
    const auto act = [&](const std::string& what, int rounds, const std::function<void(int)>& deed) {
        measure(name + ": " + what, kEditMs, rounds, [&](int round) {
            deed(round);
            waitForAllJobs();
        });
    };
    act("open a row", 5, [&](int round) { outline.expand(outline.model()->index(4 - round, 0)); });
    outline.setCurrentIndex(outline.model()->index(0, 0));
    act("open all below a row", 1, [&](int) { press(outline, Qt::Key_Asterisk); });
    act("sort", outline.model()->columnCount(),
        [&](int round) { outline.header()->setSortIndicator(round, Qt::DescendingOrder); });
    act("follow the selection", 5, [&](int round) { pane.state().selectFunction(round + 1); });
    act("follow a new query", 2, [&](int round) {
        pane.state().change([&](Recipe& recipe) { recipe.order = round ? ChildOrder::ByCost : ChildOrder::ByCall; });
        waitForTree(pane);
    });
}

void timeOtherViews(SectionPane& pane) {
    scroll("List: scroll", pane.list().table());
    measure("List: sort by a new column", kEditMs, pane.list().table().rows().columnCount(), [&](int round) {
        pane.list().table().sortByColumn(round, Qt::DescendingOrder);
        waitForList(pane);
    });
    const Slice& slice = *pane.state().snapshot()->slice;
    const QString name = QString::fromUtf8(slice.nameOf(slice.tree().size() / 2));
    measure("List: a keystroke of the filter", kEditMs, 9, [&](int round) {
        pane.list().findChild<QLineEdit*>()->setText(name.left(8 - round));
        waitForList(pane);
    });
    measure("A keystroke of search", kEditMs, 9, [&](int round) {
        pane.state().search(name.left(8 - round), SearchSyntax::Text);
        waitForTree(pane);
    });
    measure("Flame: open", kRebuildMs, 1, [&](int) { pane.showView(viewKinds()[1]); });
    measure("Flame: zoom", kFrameMs, 41, [&](int) { pane.zoomBy(1.25); });
    timeOutline(pane, "Bottom-up");
    timeOutline(pane, "Outline");
    for (const char* title : {"Charts", "Graph", "Source"}) {
        if (!kindOf(title).fits(slice.profile()))
            continue;
        measure(title + std::string(": open"), kRebuildMs, 1, [&](int) {
            pane.showView(kindOf(title));
            waitForAllJobs();
        });
        measure(title + std::string(" and callers: select"), kRebuildMs, 3, [&](int round) {
            pane.state().selectFunction(round + 1);
            waitForAllJobs();
        });
    }
    pane.shownTree();
}

void timeRebuilds(Workspace& workspace) {
    SectionState& state = workspace.pane().state();
    const auto rebuild = [&](const std::string& name, double budgetMs, const std::function<void()>& edit) {
        measure(name, budgetMs, 1, [&](int) {
            edit();
            waitForTree(workspace.pane());
        });
        measure("  and what follows it", kRebuildMs, 1, [](int) { waitForAllJobs(); });
    };
    const SharedSlice slice = state.snapshot()->slice;
    const NodeId top = slice->order().next(kRoot);
    for (const auto& [name, step] :
         {std::pair{"Focus on the heaviest subtree", Transform::focusSubtree(*slice, top)},
          {"Hide the outermost function", Transform::hideFunction(*slice, slice->tree().function[top])},
          {"Collapse recursion", Transform::collapseRecursion()}}) {
        rebuild(name, kStepMs, [&state, &step = step] { state.addTransform(step); });
        rebuild("Undo that", kStepMs, [&] { state.undo(); });
    }
    for (const ChildOrder order : {ChildOrder::ByCall, ChildOrder::ByCost})
        rebuild("Change the order", kOrderMs, [&] { state.change([&](Recipe& recipe) { recipe.order = order; }); });
    rebuild("Compare with itself", kRebuildMs, [&] { workspace.compareWithSection(slice->scope()); });
    rebuild("Flame: open the comparison", kRebuildMs, [&] { workspace.pane().showView(kindOf("Flame")); });
    rebuild("Bottom-up: open the comparison", kRebuildMs, [&] {
        workspace.pane().showView(kindOf("Bottom-up"));
        waitForAllJobs();
    });
    workspace.pane().shownTree();
    rebuild("Undo the comparison", kStepMs, [&] { state.undo(); });
    if (slice->profile().metrics.size() > 1)
        for (const std::size_t metric : {std::size_t{slice->metricIndex() == 0}, slice->metricIndex()})
            rebuild("Switch the metric", kRebuildMs, [&] { workspace.setMetric(metric); });

    state.selectFunction(1);
    state.selectFunction(2);
    rebuild("Hide it again", kStepMs,
            [&] { state.addTransform(Transform::hideFunction(*slice, slice->tree().function[top])); });
    rebuild("Back, to a call that has moved", kStepMs, [&] { state.go(-1); });
    rebuild("Undo that", kStepMs, [&] { state.undo(); });
}

/// The part of an export that the window does, and then the part that it leaves to a worker.
void timeExports(SectionPane& pane, const QTemporaryDir& folder) {
    for (const Export& offered : exportsOffered()) {
        if (!offered.extensions.contains(".png"))
            continue;
        measure("Export " + QString(offered.title).remove('&').remove("…").toStdString(), kRebuildMs, 1, [&](int) {
            LatestJob job;
            job.start(
                [save = offered.prepare(pane, ".png"), path = folder.filePath("picture.png")](Progress&) {
                    save(path, {});
                    return [] {};
                },
                [](const QString& message) { qFatal("%s", qPrintable(message)); });
            waitUntil([&] { return !job.isRunning(); });
        });
    }
}

/// How long work takes to end when it is superseded at various points.
void timeCancelling(const Recipe& shown) {
    Recipe recipe = shown;
    recipe.transforms = {Transform::collapseRecursion()};
    LatestJob job;
    const auto start = [&](int round) {
        job.start([recipe](Progress&) { return [insights = Insights(Snapshot(recipe, nullptr))] {}; },
                  [](const QString&) {});
        QThread::msleep(5 + 20 * round);
    };
    const auto stop = [&](int) {
        job.cancel();
        waitForAllJobs();
    };
    measure("Stop superseded work", kEditMs, 15, stop, start);
}

void timeSections(MainWindow& window, Settings& settings, const QString& path, bool expands) {
    window.openMerged({{path}, {path}});
    waitUntil([&] { return window.pane() && window.pane()->state().insights(); });
    LatestJob::waitForAll(LatestJob::Unwanted::Stops);
    const SharedProfile both = window.workspace()->profile();
    window.closePage(0);
    std::unique_ptr<Workspace> merged;
    measure("Merge two copies of the tree", kRebuildMs, 1, [&](int) {
        merged = std::make_unique<Workspace>(both, wholeScope(*both), settings);
        merged->resize(window.size());
        merged->show();
        waitForTree(merged->pane());
    });
    if (expands)
        merged->pane().tree().expandAll();
    waitForAllJobs();
    for (const auto& [name, scope] :
         {std::pair{"Go to one section", sectionScope(*both, 0)}, {"Go back to all sections", wholeScope(*both)}}) {
        measure(name, kRebuildMs, 1, [&, &scope = scope](int) {
            merged->showScope(scope);
            QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
            waitForTree(merged->pane());
        });
        waitForAllJobs();
    }
}

} // namespace

int main(int argc, char** argv) {
    const TimedApplication application(argc, argv);
    if (argc < 2) {
        std::fputs("Usage: window_bench FILE [expanded] [tree] [views] [queries] [exports] [sections]\n", stderr);
        return 2;
    }
    QStringList parts = QApplication::arguments().mid(2);
    const bool expands = parts.removeOne("expanded");
    const auto wants = [&](const char* part) { return parts.empty() || parts.contains(part); };
    installStyle();
    applyTheme("light");
    const QTemporaryDir folder;
    Settings settings(folder.filePath("settings.json"));
    MainWindow window(settings);
    window.resize(1920, 1080);
    window.show();
    printHeadings();
    measure("Open, to the first picture", kRebuildMs, 1, [&](int) {
        window.open({argv[1]});
        waitUntil([&] { return window.pane(); });
        waitForTree(*window.pane());
    });
    SectionPane& pane = *window.pane();
    waitUntil([&] { return pane.state().insights(); });
    if (expands)
        measure("Expand all, for the first time", kEditMs, 1, [&](int) {
            pane.tree().expandAll();
            waitForTree(pane);
        });

    if (wants("tree"))
        timeTree(pane, expands);
    if (wants("views"))
        timeOtherViews(pane);
    if (wants("queries")) {
        timeRebuilds(*window.workspace());
        timeCancelling(pane.state().recipe());
    }
    if (wants("exports"))
        timeExports(pane, folder);
    measure("Close", kEditMs, 1, [&](int) {
        window.closePage(0);
        QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    });
    if (wants("sections"))
        timeSections(window, settings, argv[1], expands);
}
