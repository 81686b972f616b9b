// Times the window at 1920x1080 on a profile, with its tree as it opens or all expanded.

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
#include <QLineEdit>
#include <QScrollBar>
#include <QTemporaryDir>
#include <QThread>

#include <cmath>
#include <cstdio>

using namespace capview;

namespace {

constexpr double kFrameMs = 8, kEditMs = 50, kOrderMs = 100, kStepMs = 250, kRebuildMs = 1000;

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
    if (expands)
        measure("Expand all, for the first time", kEditMs, 1, [&](int) { tree.expandAll(); });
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
    if (expands)
        measure("Collapse all, then expand all", kEditMs, 9, [&](int) {
            tree.collapseAll();
            tree.expandAll();
        });
    measure("Recolour", kEditMs, 10,
            [&](int) { state.changeLook([](Look& look) { look.fields.parentRelative ^= true; }); });
    measure("Prune on, then off", kEditMs, 9, [&](int) {
        for (const bool prunes : {true, false})
            state.changeLook([prunes](Look& look) { look.prunes = prunes; });
    });
    measure("Select a function", kEditMs, 9, [&](int round) { state.selectFunction(round + 1); });
}

void timeOtherViews(SectionPane& pane) {
    scroll("List: scroll", pane.list().table());
    measure("List: sort by a new column", kEditMs, pane.list().table().rows().columnCount(),
            [&](int round) { pane.list().table().sortByColumn(round, Qt::DescendingOrder); });
    const Slice& slice = *pane.state().snapshot()->slice;
    const QString name = QString::fromUtf8(slice.nameOf(slice.tree().size() / 2));
    measure("List: a keystroke of the filter", kEditMs, 9,
            [&](int round) { pane.list().findChild<QLineEdit*>()->setText(name.left(8 - round)); });
    measure("A keystroke of search", kEditMs, 9, [&](int round) {
        pane.state().search(name.left(8 - round), SearchSyntax::Text);
        waitUntil([&] { return !pane.state().isSearching(); });
    });
    measure("Flame: open", kRebuildMs, 1, [&](int) { pane.showView(viewKinds()[1]); });
    measure("Flame: zoom", kFrameMs, 41, [&](int) { pane.zoomBy(1.25); });
    measure("Bottom-up: open", kRebuildMs, 1, [&](int) { pane.showView(viewKinds()[2]); });
    for (OutlineView* outline : pane.findChildren<OutlineView*>())
        if (outline->isVisible())
            scroll("Bottom-up: scroll", *outline);
    pane.shownTree();
}

void timeRebuilds(Workspace& workspace) {
    SectionState& state = workspace.pane().state();
    const auto rebuild = [&](const std::string& name, double budgetMs, const std::function<void()>& edit) {
        measure(name, budgetMs, 1, [&](int) {
            edit();
            waitUntil([&] { return !state.isBusy(); });
        });
        LatestJob::waitForAll(LatestJob::Unwanted::Stops);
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
    rebuild("Undo that", kStepMs, [&] { state.undo(); });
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
        LatestJob::waitForAll(LatestJob::Unwanted::Stops);
    };
    measure("Stop superseded work", kEditMs, 15, stop, start);
}

} // namespace

int main(int argc, char** argv) {
    const TimedApplication application(argc, argv);
    const bool expands = argc == 3 && std::string_view(argv[2]) == "expanded";
    if (argc != 2 && !expands) {
        std::fputs("Usage: window_bench FILE [expanded]\n", stderr);
        return 2;
    }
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
    });
    waitUntil([&] { return window.pane()->state().insights(); });

    timeTree(*window.pane(), expands);
    timeOtherViews(*window.pane());
    timeRebuilds(*window.workspace());
    timeCancelling(window.pane()->state().recipe());

    measure("Close", kEditMs, 1, [&](int) {
        window.closePage(0);
        QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    });
    window.openMerged({{argv[1]}, {argv[1]}});
    waitUntil([&] { return window.pane() && window.pane()->state().insights(); });
    LatestJob::waitForAll(LatestJob::Unwanted::Stops);
    const SharedProfile both = window.workspace()->profile();
    window.closePage(0);
    std::unique_ptr<Workspace> merged;
    measure("Merge two copies of the tree", kRebuildMs, 1, [&](int) {
        merged = std::make_unique<Workspace>(both, wholeScope(*both), settings);
        merged->resize(window.size());
        merged->show();
        waitUntil([&] { return merged->pane().state().snapshot() != nullptr; });
    });
}
