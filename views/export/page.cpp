#include "views/export/page.h"

#include "model/compare/noise.h"
#include "model/findings/change_findings.h"
#include "model/io/quoting.h"
#include "model/io/scan.h"
#include "model/query/own_code.h"
#include "model/tables/code_table.h"
#include "model/tables/reports/reports.h"
#include "model/text/names.h"
#include "model/text/units.h"
#include "views/export/box_summary.h"
#include "views/state/flame_widths.h"

#include <QCryptographicHash>
#include <QFile>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

namespace capview {
namespace {

using Json = nlohmann::json;

/// A browser stays quick with so many.
constexpr std::size_t kMostBoxes = 30'000, kMostRows = 5'000;
constexpr std::size_t kMostBesideChanges = 3, kMostSources = 10;

std::string resource(const QString& name) {
    QFile file(":/resources/page/" + name);
    file.open(QIODevice::ReadOnly);
    return file.readAll().toStdString();
}

Json coloursOf(const Swatch& swatch) {
    return {{"fill", swatch.colour.name().toStdString()},
            {"text", swatch.text.name().toStdString()},
            {"label", swatch.label.toStdString()}};
}

Json tableOf(std::string_view title, const Report& report) {
    Json columns = Json::array(), rows = Json::array();
    for (const Column& column : report.printed)
        columns.push_back({{"heading", column.heading}, {"meaning", column.meaning}, {"isNumber", !!column.figure}});
    for (std::size_t row = 0; row < report.table.rows; ++row) {
        Json texts = Json::array(), figures = Json::array();
        for (const Column& column : report.printed) {
            texts.push_back(printable(column.text(row)));
            const std::optional<double> figure = column.figure ? column.figure(row) : std::nullopt;
            figures.push_back(figure ? Json(*figure) : Json());
        }
        rows.push_back({{"texts", std::move(texts)}, {"figures", std::move(figures)}});
    }
    return {{"title", title},
            {"columns", std::move(columns)},
            {"rows", std::move(rows)},
            {"footer", report.footer.empty() ? "" : "Only the first " + formatCount(kMostRows) + " are listed."}};
}

void addFindings(Json& list, const Slice& slice, const std::vector<Finding>& findings) {
    for (const Finding& finding : findings) {
        const bool hasFunction = finding.function != kNoFunction;
        list.push_back({{"title", printable(finding.title)},
                        {"text", printable(finding.sentence)},
                        {"name", hasFunction ? printable(slice.nameOfFunction(finding.function)) : ""}});
    }
}

/// The width that a box must pass, so that there are not too many.
Cost leastWidth(std::vector<Cost> widths) {
    if (widths.size() <= kMostBoxes)
        return 0;
    std::ranges::nth_element(widths, widths.begin() + kMostBoxes, std::greater());
    return std::max<Cost>(widths[kMostBoxes], 1) - 1;
}

/// The boxes in pre-order, each as its depth, function, width, tone and figures.
Json flameOf(const Scene& scene) {
    const Slice& slice = *scene.slice;
    const CallTree& tree = slice.tree();
    const std::vector<Cost> widths = *flameWidths(scene.slice, scene.comparison.get());
    const Cost least = leastWidth(widths);
    // Boxes of just the least width fill what room the wider ones leave.
    std::size_t room =
        kMostBoxes -
        std::min<std::size_t>(kMostBoxes, std::ranges::count_if(widths, [&](Cost width) { return width > least + 1; }));
    Json boxes = Json::array(), functions = Json::array(), tones = Json::array(), legend = Json::array();
    std::map<FunctionId, std::size_t> places;
    bool isCut = false;
    for (NodeId node = kRoot; node < tree.size();) {
        const bool isLeast = widths[node] == least + 1;
        if (node != kRoot && (widths[node] <= least || (isLeast && room == 0))) {
            isCut = isCut || widths[node] > 0;
            node = slice.order().after(node);
            continue;
        }
        room -= isLeast && room > 0;
        const FunctionId function = tree.function[node];
        const auto [place, isNew] = places.try_emplace(function, places.size());
        if (isNew)
            functions.push_back({{"name", printable(slice.nameOf(node))},
                                 {"brief", printable(briefName(slice.nameOf(node)))},
                                 {"module", printable(slice.names().module(function))}});
        boxes.push_back(
            {tree.depth[node], place->second, widths[node], scene.totalTone(node), boxSummary(scene, node)});
        node = slice.order().next(node);
    }
    for (std::size_t tone = 0; tone < scene.scale->size(); ++tone)
        tones.push_back(coloursOf(scene.scale->swatch(static_cast<Tone>(tone))));
    for (const Swatch& swatch : scene.scale->legend())
        legend.push_back(coloursOf(swatch));
    return {{"boxes", std::move(boxes)},
            {"functions", std::move(functions)},
            {"tones", std::move(tones)},
            {"legend", std::move(legend)},
            {"footer", std::string(slice.isTreeEstimated() ? "The call paths are estimated from a call graph. " : "") +
                           (isCut ? "Only the " + formatCount(kMostBoxes) + " widest boxes are in this page." : "")}};
}

/// The functions that findings name, then the user's that cost most by themselves.
std::vector<FunctionId> functionsToQuote(const Slice& slice, const std::vector<Finding>& findings) {
    std::vector<FunctionId> chosen;
    const auto add = [&](FunctionId function) {
        if (function != kNoFunction && function != kProgramFunction && std::ranges::count(chosen, function) == 0)
            chosen.push_back(function);
    };
    for (const Finding& finding : findings)
        add(finding.function);
    std::vector<FunctionCost> rows = slice.functions();
    std::ranges::stable_sort(rows, std::greater(), &FunctionCost::self);
    const SystemCode system(slice.profile());
    for (const FunctionCost& row : rows)
        if (chosen.size() < 2 * kMostSources && row.self > 0 && !system.has(row.function))
            add(row.function);
    return chosen;
}

Json rowOfSource(const CodeRow& row, const Slice& slice, Cost shareBase) {
    const auto costOf = [&](const std::vector<Cost>& costs) {
        return costs.empty() || costs[slice.metricIndex()] == kUnknown ? 0 : costs[slice.metricIndex()];
    };
    const auto textOf = [&](Cost cost) { return cost == 0 ? "" : formatCost(cost, slice.metric()); };
    const Cost total = costOf(row.total);
    const std::string text = row.kind == CodeRow::Kind::Code   ? row.text
                             : row.kind == CodeRow::Kind::Call ? "→ " + briefName(row.text) + " " + remarkOnCall(row)
                             : row.text.empty()                ? "…"
                             : row.line.file.empty()           ? row.text
                                                               : std::string(lastPathPart(row.line.file));
    const bool isCode = row.kind == CodeRow::Kind::Code;
    static const ColourScale scale(presets().front().ranges);
    return {{"texts",
             {isCode && row.line.number > 0 ? std::to_string(row.line.number) : "", textOf(costOf(row.self)),
              textOf(total), total == 0 ? "" : formatShare(shareOf(total, shareBase)), printable(text)}},
            {"isCode", isCode},
            {"colours", total == 0 ? Json() : coloursOf(scale.swatch(shareOf(total, shareBase)))}};
}

Json sourcesOf(const Slice& slice, const std::vector<Finding>& findings, const QStringList& folders) {
    CodeFinder finder(slice.sharedProfile(), folders);
    Progress progress;
    Json sources = Json::array();
    for (const FunctionId function : functionsToQuote(slice, findings)) {
        const CodeRows code = sourceRows(slice, function, finder, progress);
        if (code.foundFiles.empty() || code.rows.empty())
            continue;
        Json rows = Json::array(), notices = Json::array();
        for (const CodeRow& row : code.rows)
            rows.push_back(rowOfSource(row, slice, code.shareBase));
        for (const std::string& notice : code.notices)
            notices.push_back(printable(notice));
        sources.push_back({{"name", printable(slice.nameOfFunction(function))},
                           {"notices", std::move(notices)},
                           {"rows", std::move(rows)}});
        if (sources.size() == kMostSources)
            break;
    }
    return sources;
}

Json contentOf(const Scene& scene, const QString& title, const std::optional<QStringList>& sourceFolders) {
    const Comparison* comparison = scene.comparison.get();
    const Slice& subject = comparison ? *comparison->sources[1] : *scene.slice;
    Report report = functionsReport(subject, {.top = kMostRows});
    const bool isSum = comparison && comparison->scatters[1]->runs() > 1;
    const std::string side = isSum ? " (all new runs together)" : comparison ? " (new profile)" : "";
    Json findings = Json::array(), lines = Json::array(), tables = Json::array({tableOf("Functions" + side, report)});
    std::vector<Finding> own = findingsOf(subject);
    if (comparison) {
        own.resize(std::min(own.size(), kMostBesideChanges));
        for (Finding& finding : own)
            finding.title += side;
        report = diffReport(*comparison->sources[0], subject, *comparison, DiffView::Functions, {.top = kMostRows});
        tables.insert(tables.begin(), tableOf("Changes", report));
        addFindings(findings, *scene.slice, findingsOf(*comparison));
    }
    addFindings(findings, subject, own);
    for (const std::vector<std::string>* group : {&report.heading, &report.notices})
        for (const std::string& line : *group)
            if (line != title.toStdString())
                lines.push_back(printable(line));
    return {{"title", printable(title.toStdString())},
            {"lines", std::move(lines)},
            {"noFindings", findings.empty() ? whyNoFindings(subject) : ""},
            {"findings", std::move(findings)},
            {"flame", flameOf(scene)},
            {"sources", sourceFolders ? sourcesOf(subject, own, *sourceFolders) : Json()},
            {"tables", std::move(tables)}};
}

} // namespace

void writePage(Output& out, const Scene& scene, const QString& title, const std::optional<QStringList>& sourceFolders) {
    const std::string script = resource("page.js");
    const QByteArray hash = QCryptographicHash::hash(script, QCryptographicHash::Sha256).toBase64();
    // Without a `<`, no name can end the element that holds the data.
    const QByteArray data =
        QByteArray::fromStdString(contentOf(scene, title, sourceFolders).dump()).replace('<', "\\u003c");
    out << QString::fromStdString(resource("page.html"))
               .arg(hash, QString::fromStdString(resource("page.css")), data, QString::fromStdString(script))
               .toStdString();
}

} // namespace capview
