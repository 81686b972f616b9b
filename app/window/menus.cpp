#include "app/window/menus.h"

#include "app/window/document_page.h"
#include "app/window/exports.h"
#include "app/window/file_commands.h"
#include "app/window/help_window.h"
#include "app/window/main_window.h"
#include "app/window/settings.h"
#include "app/window/theme.h"
#include "app/window/workspace.h"
#include "views/common/icons.h"
#include "views/common/text.h"
#include "views/list/list_view.h"
#include "views/panels/search_bar.h"
#include "views/tree/tree_view.h"

#include <QActionGroup>
#include <QApplication>
#include <QFontDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QTabWidget>

namespace capview {
namespace {

using Tab = SectionPane::Tab;
using Window = SectionPane::Window;

QAction* withIcon(QAction* action, const QString& icon, const QString& shortText = {}) {
    action->setIcon(lineIcon(icon));
    action->setIconVisibleInMenu(false);
    action->setIconText(shortText);
    action->setPriority(shortText.isEmpty() ? QAction::LowPriority : QAction::NormalPriority);
    return action;
}

const Slice& sliceOf(SectionPane& pane) {
    return *pane.state().snapshot()->slice;
}

bool hasBox(SectionPane& pane) {
    return pane.state().selection().node != kNoNode && pane.state().selection().node != kRoot;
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

Menus::Menus(MainWindow& window) : QObject(&window), window_(window), context_(new QMenu(&window)) {
    QMenuBar* bar = window.menuBar();
    addFileMenu(bar->addMenu("&File"));
    addEditMenu(bar->addMenu("&Edit"));
    addViewMenu(bar->addMenu("&View"));
    QMenu* options = bar->addMenu("&Options");
    options->setToolTipsVisible(true);
    addTreeOptions(options);
    addListOptions(options);
    addProgramOptions(options);
    addWindowMenu(bar->addMenu("&Window"));
    addHelpMenu(bar->addMenu("&Help"));
}

void Menus::refresh() {
    for (const Act& refresher : refreshers_)
        refresher();
}

QAction* Menus::add(QMenu* menu, const QString& text, const QKeySequence& key, Act act, Test canAct, Test isChecked) {
    QAction* action = menu->addAction(text);
    action->setObjectName(QString(text).remove('&').remove("…"));
    action->setShortcut(key);
    action->setCheckable(isChecked != nullptr);
    connect(action, &QAction::triggered, this, [this, act = std::move(act)] {
        act();
        refresh();
    });
    refreshers_.emplace_back([action, canAct = std::move(canAct), isChecked = std::move(isChecked)] {
        action->setEnabled(!canAct || canAct());
        action->setChecked(isChecked && isChecked());
    });
    return action;
}

QAction* Menus::addForPane(QMenu* menu, const QString& text, const QKeySequence& key, PaneAct act, PaneTest canAct,
                           PaneTest isChecked) {
    const auto onPane = [this](PaneTest test) -> Test {
        return [this, test = std::move(test)] { return window_.pane() && (!test || test(*window_.pane())); };
    };
    const bool isCheckable = isChecked != nullptr;
    return add(
        menu, text, key, [this, act = std::move(act)] { act(*window_.pane()); }, onPane(std::move(canAct)),
        isCheckable ? onPane(std::move(isChecked)) : nullptr);
}

QMenu* Menus::addSubmenu(QMenu* menu, const QString& text, Test isEnabled) {
    QMenu* submenu = menu->addMenu(text);
    refreshers_.emplace_back(
        [submenu, isEnabled = std::move(isEnabled)] { submenu->menuAction()->setEnabled(isEnabled()); });
    return submenu;
}

void Menus::addFileMenu(QMenu* menu) {
    const auto hasPane = [this] { return window_.pane() != nullptr; };
    fileTools_ += withIcon(add(menu, "&Open…", QKeySequence::Open, [this] { chooseFiles(window_); }), "open", "Open");
    add(menu, "Open &Merged…", {"Ctrl+Shift+O"}, [this] { chooseFilesToMerge(window_); });
    QMenu* recent =
        addSubmenu(menu, "Open &Recent", [this] { return !window_.settings().get().recentFiles.isEmpty(); });
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { listRecentFiles(window_, *recent); });
    QAction* demo = withIcon(add(menu, "Open the &Demo", {}, [this] { window_.openDemo(); }), "demo", "Try the demo");
#ifdef CAPVIEW_RECORDER
    fileTools_ +=
        withIcon(add(menu, "Re&cord…", {"Ctrl+R"}, [this] { showRecordDialog(window_); }), "record", "Record");
#endif
    startActions_ = fileTools_ + QList{demo};
    add(
        menu, "Re&load", {"F5"}, [this] { window_.page()->reload(); },
        [this] { return window_.page() && window_.page()->document().isOnDisk(); });
    menu->addSeparator();

    QMenu* compare = addSubmenu(menu, "Com&pare With", hasPane);
    connect(compare, &QMenu::aboutToShow, this, [this, compare] { listComparisons(window_, *compare); });
    QMenu* exports = addSubmenu(menu, "&Export", hasPane);
    for (const Export& each : exportsOffered())
        addForPane(
            exports, each.title, {}, [this, each](SectionPane&) { runExport(window_, each); },
            each.needsBox ? hasBox : PaneTest());
    fileTools_ << withIcon(compare->menuAction(), "compare", "Compare")
               << withIcon(exports->menuAction(), "export", "Export");
    menu->addSeparator();
    add(
        menu, "Clo&se", {"Ctrl+W"}, [this] { window_.closePage(window_.tabs().currentIndex()); },
        [this] { return window_.page() != nullptr; });
    add(menu, "&Quit", {"Ctrl+Q"}, [this] { window_.close(); });
}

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
    addTransform("Collapse &Recursion", {}, {}, [](SectionPane&, Selection) { return Transform::collapseRecursion(); });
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
    for (const char* text : {"&Tree", "Fla&me", "Bottom-&up", "Out&line", "Cha&rts"}) {
        const int index = static_cast<int>(views->actions().size());
        const auto show = [index](SectionPane& pane) {
            pane.setTab(static_cast<Tab>(index));
            pane.setFocus();
        };
        views->addAction(addForPane(menu, text, QString("Ctrl+%1").arg(index + 1), show, {},
                                    [index](SectionPane& pane) { return pane.tab() == static_cast<Tab>(index); }));
    }
    addForPane(menu, "Li&st", {"Ctrl+6"}, [](SectionPane& pane) { pane.list().setFocus(); });
    addForPane(menu, "&Details", {"Ctrl+7"}, [this](SectionPane&) { window_.workspace()->showDetails(); });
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
    addForPane(
        menu, "&Include Children", {"Ctrl+I"},
        [](SectionPane& pane) { pane.list().setIncludesChildren(!pane.list().includesChildren()); },
        [](SectionPane& pane) { return sliceOf(pane).profile().shape != Shape::Flat; },
        [](SectionPane& pane) { return pane.list().includesChildren(); })
        ->setToolTip("Time and Per Call sort by the function with its callees.");
    addForPane(menu, "Set &List Ranges…", {}, [](SectionPane& pane) { pane.editRanges(Window::List); });
    addForPane(menu, "List Fo&nt…", {}, [](SectionPane& pane) { pane.chooseFont(Window::List); });
}

void Menus::addProgramOptions(QMenu* menu) {
    menu->addSeparator();
    Settings& settings = window_.settings();
    add(menu, "&Default Font…", {}, [this, &settings] {
        bool chosen = false;
        const QFont font =
            QFontDialog::getFont(&chosen, settings.get().font.value_or(QApplication::font()), &window_, "Default Font");
        if (chosen)
            settings.change([&](Preferences& preferences) { preferences.font = font; });
    })->setToolTip("The font of windows opened later.");
    QMenu* themes = menu->addMenu("T&heme");
    auto* group = new QActionGroup(this);
    for (const auto& [text, name] : {std::pair{"Like the De&sktop", ""}, {"&Light", "light"}, {"&Dark", "dark"}}) {
        const auto choose = [&settings, theme = name] {
            settings.change([theme](Preferences& preferences) { preferences.theme = theme; });
            applyTheme(theme);
        };
        group->addAction(
            add(themes, text, {}, choose, {}, [&settings, theme = name] { return settings.get().theme == theme; }));
    }
}

void Menus::addWindowMenu(QMenu* menu) {
    const auto hasSections = [this] {
        return window_.workspace() &&
               (window_.workspace()->profile()->sections.size() > 1 || window_.workspace()->isSideBySide());
    };
    const auto isSideBySide = [this] { return window_.workspace() && window_.workspace()->isSideBySide(); };
    add(
        menu, "&Side by Side", {"Ctrl+\\"}, [=, this] { window_.workspace()->setSideBySide(!isSideBySide()); },
        hasSections, isSideBySide);
    add(menu, "&Next Section", {"Alt+Down"}, [this] { window_.workspace()->stepSection(1); }, hasSections);
    add(menu, "&Previous Section", {"Alt+Up"}, [this] { window_.workspace()->stepSection(-1); }, hasSections);
    menu->addSeparator();
    QTabWidget& tabs = window_.tabs();
    for (const auto& [text, key, direction] :
         {std::tuple{"Next &File", "Ctrl+PgDown", 1}, {"Previous F&ile", "Ctrl+PgUp", -1}})
        add(
            menu, text, {key},
            [&tabs, step = direction] {
                tabs.setCurrentIndex((tabs.currentIndex() + tabs.count() + step) % tabs.count());
            },
            [&tabs] { return tabs.count() > 1; });
}

void Menus::addHelpMenu(QMenu* menu) {
    add(menu, "&Manual", {"F1"}, [this] { HelpWindow::showPage(&window_, "viewing.md"); });
    add(menu, "&Tour", {}, [this] { HelpWindow::showPage(&window_, "tour.md"); });
    add(menu, "&About CapView", {}, [this] {
        QMessageBox::about(&window_, "About CapView",
                           "<h3>CapView " CAPVIEW_VERSION
                           "</h3>A call-profile viewer and recorder.<p>Built with Qt " QT_VERSION_STR
                           ". The manual's page on installing lists the libraries and their licences.");
    });
}

} // namespace capview
