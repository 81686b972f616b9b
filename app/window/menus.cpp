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

#include <QActionGroup>
#include <QApplication>
#include <QFontDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QTabWidget>

namespace capview {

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

QAction* Menus::withIcon(QAction* action, const QString& icon, const QString& shortText) {
    action->setIcon(lineIcon(icon));
    action->setIconVisibleInMenu(false);
    action->setIconText(shortText);
    action->setPriority(shortText.isEmpty() ? QAction::LowPriority : QAction::NormalPriority);
    return action;
}

bool Menus::hasBox(SectionPane& pane) {
    return pane.state().selection().node != kNoNode && pane.state().selection().node != kRoot;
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
    const auto hasSidebar = [this](SectionPane&) { return window_.workspace()->isSidebarShown(); };
    addForPane(
        menu, "Side&bar", {"F9"},
        [=, this](SectionPane& pane) { window_.workspace()->setSidebarShown(!hasSidebar(pane)); }, {}, hasSidebar);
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
