#include "app/cli/row_options.h"

#include "app/cli/options.h"
#include "app/cli/platform.h"
#include "model/tables/figures.h"

#include <QFile>

namespace capview::cli {
namespace {

constexpr std::size_t kRowsInTerminal = 40;

QStringList sortNames() {
    QStringList names;
    for (const Figure& figure : figures())
        if (!figure.sortName.empty())
            names += QString::fromUtf8(figure.sortName);
    return names << "name";
}

} // namespace

void addRowOptions(QCommandLineParser& parser) {
    parser.addOptions({{"function", "A function's name, with or without its arguments.", "NAME"},
                       {"sort", "One of " + sortNames().join(", ") + ".", "KEY"},
                       {"top", "At most N rows, or 'all'. A terminal gets 40 unless told.", "N"},
                       {"min-percent", "Leave out rows under P % of the program's cost, or the focus's.", "P"},
                       {"cumulative", "Stop once the rows' self costs add up to P %.", "P"},
                       {"format", "text (the default), json or csv.", "FORMAT"}});
}

RowOptions::RowOptions(const QCommandLineParser& parser)
    : format_(static_cast<ReportFormat>(choiceOf(parser, "format", {"text", "json", "csv"}).value_or(0))) {
    if (choiceOf(parser, "sort", sortNames())) {
        const auto figure = std::ranges::find(figures(), parser.value("sort").toStdString(), &Figure::sortName);
        choice_.sort = figure == figures().end() ? "name" : figure->key;
    }
    choice_.minPercent = percentOf(parser, "min-percent").value_or(0);
    choice_.cumulative = percentOf(parser, "cumulative");
    if (parser.isSet("function"))
        function_ = parser.value("function").toStdString();
    const std::optional<std::size_t> width = format_ == ReportFormat::Text ? terminalWidth() : std::nullopt;
    width_ = width.value_or(kAnyWidth);
    if (parser.isSet("top") && parser.value("top") != "all")
        choice_.top = wholeNumber("top", parser.value("top"), 0, "a number or 'all'");
    else if (width && !parser.isSet("top") && !parser.isSet("min-percent") && !choice_.cumulative)
        choice_.top = kRowsInTerminal;
}

RowChoice RowOptions::choiceAmong(const FunctionTable& names, std::span<const FunctionId> functions) const {
    RowChoice choice = choice_;
    if (!function_)
        return choice;
    choice.function = theFunctionNamed(names, functions, *function_);
    return choice;
}

void RowOptions::checkSort(const Slice& slice, bool hasSingleCalls) const {
    const Figure* figure = figureOf(choice_.sort);
    if (figure && figure->sources & FromCalls && !slice.hasCalls())
        throw UsageError("the profile does not count calls, so it cannot be sorted by them");
    if (figure && !figure->isFilledBy(sourcesIn(slice) | FromTotals))
        throw UsageError("the profile does not give the figure '" + choice_.sort + "', so it cannot be sorted by it");
    if (figure && !hasSingleCalls && figure->sources & (FromLengths | FromSpreads))
        throw UsageError("only functions and trees can be sorted by the length of calls");
}

void RowOptions::print(const Report& report) const {
    // CSV has no place for them.
    for (const std::string& caveat : format_ == ReportFormat::Csv ? report.caveats : std::vector<std::string>())
        tell(caveat);
    try {
        QFile file;
        if (!file.open(STDOUT_FILENO, QIODevice::WriteOnly | QIODevice::Unbuffered))
            throw Error(file.errorString());
        Output out(file);
        writeReport(out, report, format_, width_);
        out.flush();
    } catch (const Error& error) {
        throw Error(std::string("cannot write to standard output: ") + error.what());
    }
}

} // namespace capview::cli
