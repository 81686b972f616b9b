#include "views/panels/details_panel.h"

#include "model/formats/format.h"
#include "model/text/units.h"
#include "views/common/text.h"
#include "views/state/node_tooltip.h"

namespace capview {
namespace {

Facts functionFacts(const Slice& slice, const std::optional<Slice>& samples, FunctionId function) {
    const FunctionTable& names = slice.names();
    const bool isMangled = names.name(function) != names.linkerName(function);
    Facts facts{{"Name", std::string(names.name(function))},
                {"Linker name", isMangled ? std::string(names.linkerName(function)) : ""},
                {"Module", std::string(names.module(function))},
                {"Source file", std::string(names.file(function))},
                {"Samples", samples ? samplesOfFunction(*samples, function) : ""}};
    if (const auto details = slice.profile().details.find(function); details != slice.profile().details.end())
        facts.insert(facts.end(), details->second.facts.begin(), details->second.facts.end());
    return facts;
}

/// A file's own figures for the function in each of its metrics; empty if it has no graph or only one metric.
QString metricsTable(const Slice& slice, FunctionId function) {
    const std::vector<Metric>& metrics = slice.profile().metrics;
    const CallGraph* graph = slice.isListEstimated() ? nullptr : slice.graph();
    const FunctionCost* shown = slice.costOf(function);
    if (!graph || !shown || metrics.size() < 2)
        return {};
    const std::size_t row = std::ranges::find(graph->function, function) - graph->function.begin();
    if (row == graph->size())
        return {};
    QString html = "<table width='100%'><tr><td></td><th align='right'>Self</th><th align='right'>Total</th></tr>";
    for (std::size_t metric = 0; metric < metrics.size(); ++metric) {
        html += "<tr><td>" + escaped(metrics[metric].name) + "</td>";
        for (const Cost cost : {shown->shownSelf() == kUnknown ? kUnknown : graph->costs[metric].self[row],
                                shown->shownTotal() == kUnknown ? kUnknown : graph->costs[metric].total[row]})
            html += "<td align='right'>" + escaped(formatBriefCost(cost, metrics[metric])) + "</td>";
        html += "</tr>";
    }
    return html + "</table>";
}

Facts runFacts(const Slice& slice) {
    const Profile& profile = slice.profile();
    const std::optional<Slice> samples = samplesBehind(slice);
    const auto format = std::ranges::find(formats(), profile.format, &Format::id);
    Facts facts{{"Format", format == formats().end() ? profile.format : std::string((*format)->title)},
                {"Total " + slice.metric().name, formatCostWithUnit(slice.total(), slice.metric())},
                {"Samples", samples ? formatCount(samples->total()) : ""},
                {"Call paths",
                 slice.isTreeEstimated() || profile.shape == Shape::Flat ? "" : formatCount(slice.tree().size() - 1)}};
    const std::vector<std::size_t>& sections = slice.scope().sections;
    if (!sections.empty() && profile.sections[sections.front()].dump == profile.sections[sections.back()].dump) {
        const Dump& dump = profile.dumps[profile.sections[sections.front()].dump];
        facts.emplace_back("Program", dump.program);
        std::ranges::copy_if(dump.facts, std::back_inserter(facts),
                             [&](const auto& fact) { return fact.second != dump.program; });
    }
    return facts;
}

} // namespace

DetailsPanel::DetailsPanel(QWidget* parent) : QTextBrowser(parent) {
    setAccessibleName("Details");
    setFrameShape(NoFrame);
    setAcceptDrops(false);
    setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    document()->setDocumentMargin(10);
    viewport()->setBackgroundRole(QPalette::Window);
}

QString DetailsPanel::html(const QString& heading, const Facts& facts) const {
    QString text = "<p style='margin:0 0 4px 0'><b>" + heading + "</b></p>";
    for (const auto& [label, value] : facts)
        if (!value.empty())
            text += "<p style='margin:0 0 4px 0'><span style='color:" + palette().placeholderText().color().name() +
                    "'>" + escaped(label) + "</span> &nbsp;" + escaped(value) + "</p>";
    return text;
}

void DetailsPanel::present(const SectionState& state) {
    const Snapshot* snapshot = state.snapshot().get();
    if (const SharedSlice slice = snapshot ? snapshot->slice : nullptr; std::exchange(counted_, slice).lock() != slice)
        samples_ = slice ? samplesBehind(*slice) : std::nullopt;
    if (!snapshot || !isVisible())
        return clear();
    const FunctionId function = state.selection().function;
    const bool hasFunction = function != kNoFunction && function != kProgramFunction;
    setHtml((hasFunction ? html("Selected function", functionFacts(*snapshot->slice, samples_, function)) +
                               metricsTable(*snapshot->slice, function) + "<p></p>"
                         : "") +
            html("Run", runFacts(*snapshot->answer.whole())));
}

} // namespace capview
