// The menus whose commands act on the section in front.

#include "app/window/document_page.h"
#include "app/window/exports.h"
#include "app/window/main_window.h"
#include "app/window/menus.h"
#include "app/window/settings.h"
#include "app/window/view_kinds.h"
#include "app/window/workspace.h"
#include "model/analysis/modules.h"
#include "views/common/text.h"
#include "views/list/list_view.h"
#include "views/panels/search_bar.h"
#include "views/time/timeline.h"
#include "views/tree/tree_view.h"

#include <QActionGroup>
#include <QMenu>

namespace capview {
namespace {

using Window = SectionPane::Window;

const Slice& sliceOf(SectionPane& pane) {
    return *pane.state().snapshot()->slice;
}

bool hasCallees(SectionPane& pane) {
    return sliceOf(pane).profile().shape != Shape::Flat;
}

bool hasInlined(SectionPane& pane) {
    const FunctionTable& names = pane.state().recipe().profile->functions;
    for (FunctionId function = 1; function < names.size(); ++function)
        if (names.has(function, Trait::Inlined))
            return true;
    return false;
}

bool hasFunction(SectionPane& pane) {
    const FunctionId function = pane.state().selection().function;
    return function != kNoFunction && function != kProgramFunction;
}

std::string moduleOf(SectionPane& pane) {
    return std::string(hasFunction(pane) ? sliceOf(pane).names().module(pane.state().selection().function) : "");
}

std::string namespaceOf(SectionPane& pane) {
    return hasFunction(pane) ? outermostNamespace(sliceOf(pane).names().name(pane.state().selection().function)) : "";
}

} // namespace

void Menus::addEditMenu(QMenu* menu) {
    addForPane(
        menu, "&Undo", QKeySequence::Undo, [](SectionPane& pane) { pane.state().undo(); },
        [](SectionPane& pane) { return pane.state().canUndo(); });
    menu->addSeparator();
    context_->addAction(addForPane(menu, "&Copy", QKeySequence::Copy, &SectionPane::copy,
                                   [](SectionPane& pane) { return pane.state().selection().function != kNoFunction; }));
    context_->addAction(addForPane(menu, "Copy Call &Path", {"Ctrl+Shift+C"}, copyCallPath, hasBox));
    menu->addSeparator();
    const auto hasMatches = [](SectionPane& pane) {
        return pane.state().matches() && !pane.state().matches()->nodes.empty();
    };
    addForPane(menu, "&Search", QKeySequence::Find, [this](SectionPane&) { window_.searchBar().focusField(); });
    addForPane(menu, "&Next Match", {"F3"}, [](SectionPane& pane) { pane.state().stepToMatch(1); }, hasMatches);
    addForPane(
        menu, "Pre&vious Match", {"Shift+F3"}, [](SectionPane& pane) { pane.state().stepToMatch(-1); }, hasMatches);
    addForPane(menu, "Fi&lter the List", {"Ctrl+L"}, [](SectionPane& pane) { pane.list().focusFilter(); });
    menu->addSeparator();
    context_->addSeparator();
    addTransforms(menu);
    context_->addSeparator();
}

void Menus::addTransforms(QMenu* menu) {
    const auto addTransform = [&](const QString& text, const QKeySequence& key, PaneTest canAct, auto make) {
        QAction* action = addForPane(
            menu, text, key,
            [make](SectionPane& pane) { pane.state().addTransform(make(pane, pane.state().selection())); },
            std::move(canAct));
        context_->addAction(action);
        return action;
    };
    addTransform("Focus on This Su&btree", {"Ctrl+B"}, hasBox,
                 [](SectionPane& pane, Selection at) { return Transform::focusSubtree(sliceOf(pane), at.node); });
    addTransform("&Focus on This Function", {"Ctrl+Shift+B"}, hasFunction,
                 [](SectionPane& pane, Selection at) { return Transform::focusFunction(sliceOf(pane), at.function); });
    addTransform("&Hide This Function", {"Ctrl+D"}, hasFunction,
                 [](SectionPane& pane, Selection at) { return Transform::hideFunction(sliceOf(pane), at.function); });
    const auto addFold = [&](const QString& text, auto partOf, auto fold) {
        QAction* action = addTransform(
            text, {}, [partOf](SectionPane& pane) { return !partOf(pane).empty(); },
            [=](SectionPane& pane, Selection) { return fold(partOf(pane)); });
        refreshers_.emplace_back([=, this] {
            const QString part = window_.pane() ? toQString(partOf(*window_.pane())).left(40) : QString();
            action->setText(text + (part.isEmpty() ? "" : " " + menuText(part)));
        });
    };
    addFold("Fold &Module", moduleOf, Transform::foldModule);
    addFold("Fold N&amespace", namespaceOf, Transform::foldNamespace);
    addTransform("Collapse &Recursion", {}, hasCallees,
                 [](SectionPane&, Selection) { return Transform::collapseRecursion(); });
    const auto addSwitch = [&](const QString& text, const QKeySequence& key, const Transform& step, PaneTest canAct) {
        context_->addAction(addForPane(
            menu, text, key, [step](SectionPane& pane) { pane.state().switchTransform(step); }, std::move(canAct),
            [step](SectionPane& pane) { return pane.state().hasTransform(step); }));
    };
    addSwitch("&Only My Code", {"Ctrl+Shift+M"}, Transform::foldSystemCode(), hasCallees);
    addSwitch("Fold &Inlined Functions", {}, Transform::foldInlined(), hasInlined);
    addForPane(
        menu, "Shares of &the Focus", {},
        [](SectionPane& pane) { pane.state().change([](Recipe& recipe) { recipe.keepsProgramShares ^= true; }); },
        [](SectionPane& pane) { return pane.state().recipe().hasFocus(); },
        [](SectionPane& pane) { return !pane.state().recipe().keepsProgramShares; });
}

void Menus::addViewMenu(QMenu* menu) {
    for (const auto& [text, key, direction] : {std::tuple{"&Back", "Alt+Left", -1}, {"&Forward", "Alt+Right", 1}})
        historyTools_ +=
            withIcon(addForPane(
                         menu, text, {key}, [step = direction](SectionPane& pane) { pane.state().go(step); },
                         [step = direction](SectionPane& pane) { return pane.state().canGo(step); }),
                     direction < 0 ? "back" : "forward");
    menu->addSeparator();
    auto* views = new QActionGroup(this);
    for (const ViewKind& kind : viewKinds()) {
        const auto show = [&kind](SectionPane& pane) {
            pane.showView(kind);
            pane.setFocus();
        };
        QAction* action = addForPane(menu, kind.menuText, {kind.key}, show, {},
                                     [&kind](SectionPane& pane) { return &pane.viewKind() == &kind; });
        views->addAction(action);
        refreshers_.emplace_back([action, &kind, this] {
            action->setVisible(!window_.workspace() || kind.fits(*window_.workspace()->profile()));
        });
    }
    addForPane(menu, "Li&st", {"Ctrl+6"}, [](SectionPane& pane) { pane.list().setFocus(); });
    addForPane(menu, "&Details", {"Ctrl+7"}, [this](SectionPane&) { window_.workspace()->showDetails(); });
    QAction* timeline =
        addForPane(menu, "Timeli&ne", {"Ctrl+T"}, [this](SectionPane&) { window_.workspace()->timeline().setFocus(); });
    refreshers_.emplace_back([timeline, this] {
        timeline->setVisible(!window_.workspace() || !window_.workspace()->timeline().isHidden());
    });
    menu->addSeparator();
    addForPane(
        menu, "&Zoom", {"Ctrl+M"},
        [](SectionPane& pane) { pane.shownTree().setSmallBoxes(!pane.tree().showsSmallBoxes()); }, {},
        [](SectionPane& pane) { return pane.tree().showsSmallBoxes(); });
    addForPane(menu, "Zoom &In", {}, [](SectionPane& pane) {
        pane.zoomBy(1.25);
    })->setShortcuts({QKeySequence::ZoomIn, {"Ctrl+="}});
    addForPane(menu, "Zoom &Out", QKeySequence::ZoomOut, [](SectionPane& pane) { pane.zoomBy(0.8); });
    addForPane(menu, "Fit to &Window", {"Ctrl+0"}, [](SectionPane& pane) { pane.zoomBy(0); });
    menu->addSeparator();
    context_->addAction(
        addForPane(menu, "Expand &Hot Path", {"Ctrl+H"}, [](SectionPane& pane) { pane.shownTree().expandHotPath(); }));
    addForPane(menu, "&Expand All", {"Ctrl+E"}, [](SectionPane& pane) { pane.shownTree().expandAll(); });
    addForPane(menu, "&Collapse All", {"Ctrl+Shift+E"}, [](SectionPane& pane) { pane.shownTree().collapseAll(); });
}

void Menus::addTreeOptions(QMenu* menu) {
    const auto addSwitch = [&](const QString& text, const QKeySequence& key, const QString& tooltip, auto flagOf,
                               PaneTest canAct = {}) {
        addForPane(
            menu, text, key,
            [flagOf](SectionPane& pane) { pane.state().changeLook([&](Look& look) { flagOf(look) ^= true; }); },
            std::move(canAct), [flagOf](SectionPane& pane) { return flagOf(pane.state().look()); })
            ->setToolTip(tooltip);
    };
    menu->addSection("Tree");
    const auto isClassic = [](SectionPane& pane) { return pane.state().look().isClassic; };
    const auto switchLayout = [this](SectionPane& pane) {
        pane.state().changeLook([](Look& look) { look.isClassic ^= true; });
        window_.settings().change([&](Preferences& stored) { stored.hasClassicTree = pane.state().look().isClassic; });
    };
    addForPane(menu, "Classic La&yout", {"Ctrl+Shift+L"}, switchLayout, {}, isClassic)
        ->setToolTip("A box of nine fields for every call.");
    addSwitch(
        "&Total", {}, "On: colours show shares of the whole program. Off: shares of each box's parent.",
        [](auto& look) -> auto& { return look.fields.total; },
        [](SectionPane& pane) { return !pane.state().snapshot()->comparison; });
    addSwitch("Parent &Relative", {},
              "On: the fill shows the function's own cost, and the frame its cost with callees.",
              [](auto& look) -> auto& { return look.fields.parentRelative; });
    addSwitch(
        "&Prune Out Range", {"Ctrl+P"}, "Hide every box whose total is in the bottom range.",
        [](auto& look) -> auto& { return look.prunes; },
        [](SectionPane& pane) { return pane.state().look().tree.ranges.size() > 1; });
    addSwitch(
        "Colo&ur Flame by Module", {}, "In the flame graph, colour shows the module and not the cost.",
        [](auto& look) -> auto& { return look.coloursFlameByModule; },
        [](SectionPane& pane) { return !pane.state().snapshot()->comparison && hasModules(sliceOf(pane).names()); });
    const auto isByCall = [](SectionPane& pane) { return pane.state().recipe().order == ChildOrder::ByCall; };
    addForPane(
        menu, "Children in Call &Order", {},
        [isByCall](SectionPane& pane) {
            pane.state().change(
                [&](Recipe& recipe) { recipe.order = isByCall(pane) ? ChildOrder::ByCost : ChildOrder::ByCall; });
        },
        [](SectionPane& pane) { return !pane.state().snapshot()->comparison; }, isByCall)
        ->setToolTip("In the file's order, not the costliest first.");
    addForPane(menu, "&Set Ranges…", {"Ctrl+G"}, [](SectionPane& pane) { pane.editRanges(Window::Tree); });
    addForPane(menu, "&Font…", {}, [](SectionPane& pane) { pane.chooseFont(Window::Tree); });
}

void Menus::addListOptions(QMenu* menu) {
    menu->addSection("List");
    auto* sorts = new QActionGroup(this);
    sorts->setExclusionPolicy(QActionGroup::ExclusionPolicy::ExclusiveOptional);
    for (const char* text : {"Sort by Ti&me", "Sort by &Alpha", "Sort by &Calls", "Sort by P&er Call"}) {
        const auto sort = static_cast<ListView::Sort>(sorts->actions().size());
        sorts->addAction(addForPane(
            menu, text, {}, [sort](SectionPane& pane) { pane.list().setSort(sort); },
            [sort](SectionPane& pane) { return pane.list().canSort(sort); },
            [sort](SectionPane& pane) { return pane.list().sort() == sort; }));
    }
    connect(menu, &QMenu::aboutToShow, this, [this, byCost = sorts->actions().front()] {
        const bool isMemory = window_.pane() && sliceOf(*window_.pane()).metric().isMemory();
        byCost->setText(isMemory ? "Sort by &Memory" : "Sort by Ti&me");
    });
    addForPane(
        menu, "&Include Children", {"Ctrl+I"},
        [](SectionPane& pane) { pane.list().setIncludesChildren(!pane.list().includesChildren()); }, hasCallees,
        [](SectionPane& pane) { return pane.list().includesChildren(); })
        ->setToolTip("Time and Per Call sort by the function with its callees.");
    const auto keepsContexts = [this](SectionPane&) {
        return window_.page()->document().sources().front().keepsContexts;
    };
    addForPane(
        menu, "Separate Caller Conte&xts", {},
        [this, keepsContexts](SectionPane& pane) {
            window_.page()->document().keepContexts(!keepsContexts(pane));
            window_.page()->reload();
        },
        [this](SectionPane& pane) {
            return pane.state().recipe().profile->hasContexts && window_.page()->document().isOnDisk();
        },
        keepsContexts)
        ->setToolTip("A function gets a row for each chain of callers that callgrind told apart.");
    addForPane(menu, "Set &List Ranges…", {}, [](SectionPane& pane) { pane.editRanges(Window::List); });
    addForPane(menu, "List Fo&nt…", {}, [](SectionPane& pane) { pane.chooseFont(Window::List); });
}

} // namespace capview
