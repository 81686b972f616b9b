#include "app/window/exports.h"

#include "app/window/document_page.h"
#include "app/window/main_window.h"
#include "app/window/section_pane.h"
#include "model/tables/reports/reports.h"
#include "model/writers/writers.h"
#include "views/common/lettering.h"
#include "views/common/text.h"
#include "views/export/page.h"
#include "views/export/picture.h"
#include "views/export/title.h"
#include "views/graph/graph_view.h"
#include "views/tree/tree_view.h"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QPointer>
#include <QScopeGuard>

namespace capview {
namespace {

using Saving = Export::Saving;

Saving saving(Writing write) {
    return [write = std::move(write)](const QString& path, const QStringList& inputs) {
        writeWhole(path, inputs, write);
        return std::vector<std::string>();
    };
}

QString titleOf(const Snapshot& snapshot) {
    const Recipe& recipe = snapshot.recipe;
    std::optional<Baseline> baseline = recipe.baseline;
    // The window tells files of one name apart by their paths, which are not for those who get an export.
    if (baseline && !baseline->sources.empty()) {
        baseline->name = QFileInfo(baseline->name).fileName();
        baseline->ownName = QFileInfo(baseline->ownName).fileName();
    }
    return titleOf(recipe) + (baseline ? " · " + baseline->label() : "");
}

/// `draw` runs on a worker.
Saving picture(std::function<QByteArray()> draw) {
    return saving([draw = std::move(draw)](Output& out) {
        const QScopeGuard fonts(&Lettering::releaseAll);
        out << draw().toStdString();
    });
}

Saving tree(SectionPane& pane, const QString& extension) {
    return picture([content = pane.tree().content(), snapshot = TreeState::of(pane.state()).snapshot(), extension] {
        if (!snapshot)
            throw Error("The tree is not on show yet.");
        return treePicture(content, titleOf(*snapshot), pictureFormatOf(extension).value_or(PictureFormat::Svg));
    });
}

Saving flame(SectionPane& pane, const QString& extension) {
    return picture([scene = pane.state().scene(), title = titleOf(*pane.state().snapshot()), extension] {
        return flamePicture(scene, title, pictureFormatOf(extension).value_or(PictureFormat::Svg));
    });
}

Saving graph(SectionPane& pane, const QString& extension) {
    return picture([scene = pane.state().scene(), centre = GraphView::centreOf(pane.state()),
                    title = titleOf(*pane.state().snapshot()), ranges = pane.state().look().tree.ranges,
                    format = pictureFormatOf(extension)] {
        GraphExcerpt excerpt = excerptOf(*scene.slice, centre);
        Progress progress;
        return format
                   ? graphPicture(laidOut(std::move(excerpt), scene.slice->metric(), progress), scene, title, *format)
                   : QByteArray::fromStdString(dotText(excerpt, *scene.slice, ColourScale(ranges)));
    });
}

template <bool kHasSource>
Saving page(SectionPane& pane, const QString& /*extension*/) {
    return saving([scene = pane.state().scene(), title = titleOf(*pane.state().snapshot()),
                   folders = kHasSource ? std::optional(pane.sourceFolders()) : std::nullopt](Output& out) {
        writePage(out, scene, title, folders);
    });
}

Saving list(SectionPane& pane, const QString& /*extension*/) {
    return saving([snapshot = pane.state().snapshot()](Output& out) {
        if (const Comparison* comparison = snapshot->comparison.get())
            writeReport(out, diffReport(*comparison->before, *comparison->after, *comparison, DiffView::Functions, {}),
                        ReportFormat::Csv);
        else if (const std::optional<Grouping> grouping = snapshot->recipe.grouping)
            writeReport(out, modulesReport(*snapshot->slice, {.grouping = *grouping}), ReportFormat::Csv);
        else
            writeFunctionList(out, *snapshot->slice);
    });
}

std::string callPathOf(SectionPane& pane) {
    return callPathText(*pane.state().snapshot()->slice, pane.state().selection().node);
}

Saving callPath(SectionPane& pane, const QString& /*extension*/) {
    return saving([text = callPathOf(pane)](Output& out) { out << text; });
}

struct Destination {
    QString path;
    QString extension; ///< Of the format to write: the one typed if it is offered, else the one chosen.
};

Destination askForDestination(MainWindow& window, const Export& chosen) {
    QStringList filters;
    for (const QString& extension : chosen.extensions)
        filters += extension.mid(1).toUpper() + " (*" + extension + ")";
    QFileDialog dialog(&window, "Export " + QString(chosen.title).remove('&').remove("…"), window.folder());
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(filters);
    dialog.selectFile(QFileInfo(window.page()->document().paths().front()).baseName() + "-export");
    // The dialog adds the extension itself, so that it asks before replacing the very file that is written.
    dialog.setDefaultSuffix(chosen.extensions.front());
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, [&](const QString& filter) {
        dialog.setDefaultSuffix(chosen.extensions.value(filters.indexOf(filter)));
    });
    if (dialog.exec() != QDialog::Accepted)
        return {};
    const QString path = dialog.selectedFiles().value(0);
    for (const QString& extension : chosen.extensions)
        if (path.endsWith(extension, Qt::CaseInsensitive))
            return {path, extension};
    return {path, chosen.extensions.value(filters.indexOf(dialog.selectedNameFilter()))};
}

} // namespace

std::vector<Export> exportsOffered() {
    std::vector<Export> all{
        {"&Tree as a Picture…", {".svg", ".png"}, tree},   {"&Flame Graph as a Picture…", {".svg", ".png"}, flame},
        {"Call &Graph…", {".svg", ".png", ".dot"}, graph}, {"&Web Page…", {".html"}, page<false>},
        {"Web Page with &Source…", {".html"}, page<true>}, {"&List as CSV…", {".csv"}, list},
        {"Call &Path as Text…", {".txt"}, callPath, true}};
    for (const Writer* writer : writers()) {
        const auto prepare = [writer](SectionPane& pane, const QString&) -> Saving {
            return [writer, slice = pane.state().snapshot()->subject](const QString& path, const QStringList& inputs) {
                return exportProfile(*slice, *writer, path, inputs);
            };
        };
        all.push_back({"Section as " + toQString(writer->title) + "…", {toQString(writer->extension)}, prepare});
    }
    return all;
}

void runExport(MainWindow& window, const Export& chosen) {
    // A recording that ends brings another tab to the front, even under the dialog.
    DocumentPage* page = window.page();
    const QPointer pane = window.pane();
    const Destination destination = askForDestination(window, chosen);
    const QString& path = destination.path;
    if (path.isEmpty() || !pane || (chosen.needsBox && pane->state().selection().node == kNoNode))
        return;
    QStringList inputs = page->document().paths();
    if (const std::optional<Baseline>& baseline = pane->state().snapshot()->recipe.baseline)
        for (const Source& source : baseline->sources)
            inputs += source.path;
    page->runTask("Writing " + path + "…", [path, inputs, save = chosen.prepare(*pane, destination.extension)] {
        QString answer = "Wrote " + path;
        for (const std::string& note : save(path, inputs))
            answer += "; " + toQString(note);
        return answer + ".";
    });
}

void copyCallPath(SectionPane& pane) {
    QGuiApplication::clipboard()->setText(toQString(callPathOf(pane)));
}

} // namespace capview
