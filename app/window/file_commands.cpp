#include "app/window/file_commands.h"

#include "app/window/document_page.h"
#include "app/window/live_view.h"
#include "app/window/main_window.h"
#include "app/window/settings.h"
#include "app/window/workspace.h"
#include "model/formats/load.h"
#include "model/query/heaviest_scopes.h"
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

/// Files that look like another run of the same program: the recorder's `.old`, and names that start alike, such as
/// `run2.cap` or `massif.out.77`. The most alike come first, and of those the newest.
QFileInfoList likelyRunsOf(const QString& path) {
    constexpr int kMost = 6;
    static const QRegularExpression stemEnd("[-_.0-9]"), digits("[0-9]");
    const QFileInfo file(path);
    const QString name = file.fileName(), stem = name.left(name.indexOf(stemEnd, 1));
    QFileInfoList runs = file.dir().entryInfoList(QDir::Files, QDir::Time);
    runs.removeIf([&](const QFileInfo& other) {
        const bool sameKind = other.suffix().remove(digits) == file.suffix().remove(digits) ||
                              other.suffix() == "old" || other.fileName() + ".old" == name;
        return other == file || !sameKind || !other.fileName().startsWith(stem);
    });
    std::ranges::stable_sort(runs, std::greater(), [plain = QString(name).remove(digits)](const QFileInfo& other) {
        return std::ranges::mismatch(plain, other.fileName().remove(digits)).in1 - plain.begin();
    });
    return runs.mid(0, kMost);
}

void listSections(Workspace& workspace, QMenu& menu) {
    constexpr std::size_t kMost = 12;
    const Recipe& shown = workspace.pane().state().recipe();
    for (const Scope& scope : heaviestScopesOf(*workspace.profile(), shown.metric, kMost))
        if (scope != shown.scope)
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
