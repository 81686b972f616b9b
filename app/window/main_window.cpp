#include "app/window/main_window.h"

#include "app/window/application.h"
#include "app/window/document_page.h"
#include "app/window/keyboard_focus.h"
#include "app/window/menus.h"
#include "app/window/notice_bar.h"
#include "app/window/settings.h"
#include "app/window/start_page.h"
#include "app/window/workspace.h"
#include "model/formats/load.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/panels/search_bar.h"

#include <QComboBox>
#include <QDir>
#include <QDropEvent>
#include <QMenu>
#include <QMimeData>
#include <QStackedWidget>
#include <QTabBar>
#include <QToolBar>
#include <QToolButton>

namespace capview {
namespace {

QStringList localFilesOf(const QMimeData& dragged) {
    QStringList paths;
    for (const QUrl& url : dragged.urls())
        if (url.isLocalFile())
            paths += url.toLocalFile();
    return paths;
}

} // namespace

MainWindow::MainWindow(Settings& settings)
    : settings_(settings), pages_(new QStackedWidget), tabs_(new QTabWidget), searchBar_(new SearchBar),
      metrics_(new QComboBox), menus_(new Menus(*this)) {
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    makeToolBar();
    tabs_->setDocumentMode(true);
    tabs_->setTabsClosable(true);
    tabs_->setTabBarAutoHide(true);
    tabs_->setMovable(true);
    tabs_->tabBar()->setAccessibleName("Open files");
    auto* start = new StartPage(settings, menus_->startActions());
    pages_->addWidget(start);
    pages_->addWidget(tabs_);
    auto* troubles = new NoticeBar;
    setCentralWidget(new QWidget);
    stack(centralWidget(), {troubles, pages_}, 1);
    if (!settings.trouble().isEmpty())
        troubles->tell({settings.trouble()});

    connect(&settings, &Settings::troubled, troubles,
            [troubles](const QString& message) { troubles->tell({message}); });
    if (const auto* application = qobject_cast<Application*>(qApp))
        connect(application, &Application::failed, troubles, &NoticeBar::warn);
    connect(start, &StartPage::fileChosen, this, [this](const QString& path) { open({path}); });
    connect(searchBar_, &SearchBar::dismissed, this, [this] { page()->setFocus(); });
    connect(tabs_, &QTabWidget::tabCloseRequested, this, &MainWindow::closePage);
    connect(tabs_, &QTabWidget::currentChanged, this, &MainWindow::refresh);
    const auto saved = settings.get().layout.find("window");
    if (saved == settings.get().layout.end() || !restoreGeometry(saved->second))
        resizeWithinScreen(*this, {1440, 900});
    refresh();
}

MainWindow::~MainWindow() {
    // Tabs change as they are destroyed, and must not call back.
    tabs_->disconnect(this);
    // The program must not end before its exports are written.
    LatestJob::waitForAll(LatestJob::Unwanted::Finishes);
}

void MainWindow::makeToolBar() {
    QToolBar* bar = addToolBar("Tools");
    bar->setMovable(false);
    for (const QList<QAction*>& group : menus_->toolBarGroups()) {
        for (QAction* action : group) {
            bar->addAction(action);
            auto* button = static_cast<QToolButton*>(bar->widgetForAction(action));
            button->setPopupMode(QToolButton::InstantPopup);
            if (action->priority() != QAction::LowPriority)
                button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        }
        bar->addSeparator();
    }
    metrics_->setAccessibleName("Metric");
    metrics_->setToolTip("What the costs measure");
    metrics_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    metrics_->setMaximumWidth(fontMetrics().height() * 16);
    metricsAction_ = bar->addWidget(metrics_);
    bar->addWidget(searchBar_);
    connect(metrics_, &QComboBox::activated, this, [this](int index) { workspace()->chooseMetric(index); });
}

DocumentPage* MainWindow::page() const {
    return static_cast<DocumentPage*>(tabs_->currentWidget());
}

Workspace* MainWindow::workspace() const {
    return page() ? page()->workspace() : nullptr;
}

SectionPane* MainWindow::pane() const {
    return workspace() && workspace()->pane().state().snapshot() ? &workspace()->pane() : nullptr;
}

QString MainWindow::folder() const {
    return page() && page()->document().isOnDisk() ? QFileInfo(page()->document().paths().front()).path()
                                                   : QDir::currentPath();
}

void MainWindow::open(const QStringList& paths, const std::string& unit) {
    std::vector<std::vector<Source>> documents;
    for (Source source : sourcesOf(paths)) {
        source.unit = unit;
        if (source.path != "-")
            source.path = QFileInfo(source.path).absoluteFilePath();
        // The runs of one executable are summed, as gprof does.
        if (source.executable.isEmpty() || documents.empty() || documents.back().back().executable != source.executable)
            documents.emplace_back();
        documents.back().push_back(std::move(source));
    }
    for (std::vector<Source>& sources : documents)
        openMerged(std::move(sources));
}

DocumentPage& MainWindow::openMerged(std::vector<Source> sources) {
    for (DocumentPage* existing : tabs_->findChildren<DocumentPage*>()) {
        if (tabs_->indexOf(existing) >= 0 && existing->document().sources() == sources) {
            tabs_->setCurrentWidget(existing);
            if (existing->document().isOnDisk() && (!existing->workspace() || existing->document().isStale()))
                existing->reload();
            return *existing;
        }
    }
    return addPage(new DocumentPage(std::move(sources), settings_));
}

DocumentPage& MainWindow::addPage(DocumentPage* added) {
    connect(added, &DocumentPage::changed, this, &MainWindow::refresh);
    connect(added, &DocumentPage::closeRequested, this, [this, added] { closePage(tabs_->indexOf(added)); });
    connect(added, &DocumentPage::menuRequested, this, [this](QPoint point) { menus_->contextMenu().popup(point); });
    const int index = tabs_->addTab(added, {});
    const auto nameTab = [this, added] {
        tabs_->setTabText(tabs_->indexOf(added), menuText(added->document().name()));
        tabs_->setTabToolTip(tabs_->indexOf(added), plainTooltip(added->document().paths().mid(0, 10).join('\n')));
    };
    nameTab();
    connect(&added->document(), &Document::loaded, this, nameTab);
    tabs_->setCurrentIndex(index);
    added->setFocus();
    return *added;
}

void MainWindow::openDemo() {
    open({":/resources/demo/demo.cap"});
}

void MainWindow::closePage(int index) {
    auto* closed = static_cast<DocumentPage*>(tabs_->widget(index));
    if (!closed)
        return;
    if (closed->workspace())
        closed->workspace()->saveLayout();
    closed->document().cancel();
    closed->disconnect(this);
    tabs_->removeTab(index);
    closed->deleteLater();
}

void MainWindow::refresh() {
    pages_->setCurrentIndex(page() ? 1 : 0);
    // Qt takes [*] in a title for its own mark, unless it is doubled.
    setWindowTitle(page() ? page()->document().name().replace("[*]", "[*][*]") + " — CapView" : "CapView");
    showMetrics();
    searchBar_->present(pane() ? &pane()->state() : nullptr);
    menus_->refresh();
}

void MainWindow::showMetrics() {
    QStringList names;
    if (workspace())
        for (const Metric& metric : workspace()->profile()->metrics)
            names += toQString(metric.name);
    if (names != metrics_->property("names").toStringList()) {
        metrics_->clear();
        metrics_->addItems(names);
        metrics_->setProperty("names", names);
    }
    metrics_->setCurrentIndex(workspace() ? static_cast<int>(workspace()->metricIndex()) : -1);
    metricsAction_->setVisible(names.size() > 1);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    // Always a copy: accepting a move would tell the file manager to delete the file.
    event->setDropAction(Qt::CopyAction);
    event->setAccepted(!localFilesOf(*event->mimeData()).isEmpty());
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    open(localFilesOf(*event->mimeData()));
}

void MainWindow::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape)
        searchBar_->endSearch();
    else
        QMainWindow::keyPressEvent(event);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (workspace())
        workspace()->saveLayout();
    settings_.change([this](Preferences& preferences) { preferences.layout["window"] = saveGeometry(); });
    QMainWindow::closeEvent(event);
}

bool MainWindow::focusNextPrevChild(bool next) {
    stepFocus(*this, next);
    return true;
}

} // namespace capview
