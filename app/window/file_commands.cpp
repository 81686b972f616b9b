#include "app/window/file_commands.h"

#include "app/window/document_page.h"
#include "app/window/live_view.h"
#include "app/window/main_window.h"
#include "app/window/settings.h"
#include "app/window/workspace.h"
#include "model/formats/load.h"
#include "views/common/text.h"
#ifdef CAPVIEW_RECORDER
#include "app/window/record_dialog.h"
#endif

#include <QFileDialog>
#include <QMenu>
#include <QRegularExpression>
#include <QTabWidget>

namespace capview {
namespace {

/// Formats are told by content, so every file is offered.
constexpr const char* kFilters = "All files (*);;CAP dumps (*.cap *.end)";

/// Files that look like another run of the same program: the recorder's `.old`, and names that start alike.
QFileInfoList likelyRunsOf(const QString& path) {
    constexpr int kMost = 6;
    const QFileInfo file(path);
    const QString stem = file.fileName().left(file.fileName().indexOf(QRegularExpression("[-_.]"), 1));
    QFileInfoList runs = file.dir().entryInfoList(QDir::Files, QDir::Time);
    runs.removeIf([&](const QFileInfo& other) {
        const bool sameKind =
            other.suffix() == file.suffix() || other.suffix() == "old" || other.fileName() + ".old" == file.fileName();
        return other == file || !sameKind || !other.fileName().startsWith(stem);
    });
    return runs.mid(0, kMost);
}

void listSections(Workspace& workspace, QMenu& menu) {
    constexpr std::size_t kMost = 12;
    const Profile& profile = *workspace.profile();
    const Scope& shown = workspace.pane().state().recipe().scope;
    std::vector<Scope> scopes;
    for (std::size_t dump = 0; dump < std::min(profile.dumps.size(), kMost) && profile.dumps.size() > 1; ++dump)
        scopes.push_back(dumpScope(profile, dump));
    for (std::size_t section = 0; section < std::min(profile.sections.size(), kMost); ++section)
        if (std::ranges::count(scopes, sectionScope(profile, section)) == 0)
            scopes.push_back(sectionScope(profile, section));
    for (const Scope& scope : scopes)
        if (scope != shown && !scope.sections.empty())
            menu.addAction(menuText(toQString(scope.name).left(80)), &workspace,
                           [&workspace, scope, offered = std::weak_ptr(workspace.profile())] {
                               // A reload may have ended while the menu was open.
                               if (offered.lock() == workspace.profile())
                                   workspace.compareWithSection(scope);
                           });
}

} // namespace

void chooseFiles(MainWindow& window) {
    window.open(QFileDialog::getOpenFileNames(&window, "Open Profiles", window.folder(), kFilters));
}

void chooseFilesToMerge(MainWindow& window) {
    if (const QStringList paths =
            QFileDialog::getOpenFileNames(&window, "Open Profiles as One", window.folder(), kFilters);
        !paths.isEmpty())
        window.openMerged(sourcesOf(paths));
}

void listRecentFiles(MainWindow& window, QMenu& menu) {
    menu.clear();
    for (const QString& path : window.settings().get().recentFiles)
        menu.addAction(menuText(QDir::toNativeSeparators(path)), &window, [&window, path] { window.open({path}); })
            ->setEnabled(QFile::exists(path));
}

void listComparisons(MainWindow& window, QMenu& menu) {
    menu.clear();
    DocumentPage* page = window.page();
    QStringList offered;
    for (int index = 0; index < window.tabs().count(); ++index) {
        Document& other = static_cast<DocumentPage*>(window.tabs().widget(index))->document();
        if (&other != &page->document() && other.profile()) {
            menu.addAction(menuText(other.name()), &other, [page, &other] { page->compareWith(other); });
            offered += other.paths();
        }
    }
    const Source& own = page->document().sources().front();
    for (const QFileInfo& run : likelyRunsOf(own.path))
        if (const Source source{run.absoluteFilePath(), own.executable}; !offered.contains(source.path))
            menu.addAction(menuText(run.fileName()), page, [=] { page->compareWith(source); });
    menu.addAction("Another &File…", page, [&window, page] {
        if (const QString path = QFileDialog::getOpenFileName(&window, "Compare With", window.folder(), kFilters);
            !path.isEmpty())
            page->compareWith(Source{path});
    });
    menu.addSeparator();
    listSections(*page->workspace(), menu);
}

#ifdef CAPVIEW_RECORDER
void showRecordDialog(MainWindow& window) {
    auto* dialog = window.findChild<RecordDialog*>();
    if (!dialog) {
        dialog = new RecordDialog(&window);
        auto* live = new LiveView(window, dialog);
        QObject::connect(dialog, &RecordDialog::started, live, &LiveView::beginRun);
        QObject::connect(dialog, &RecordDialog::grew, live, &LiveView::showGrown);
        QObject::connect(dialog, &RecordDialog::recorded, live, &LiveView::showFinished);
    }
    dialog->show();
    dialog->raise();
    dialog->activateWindow();
}
#endif

} // namespace capview
