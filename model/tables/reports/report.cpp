#include "model/tables/reports/report.h"

#include "model/io/quoting.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace capview {
namespace {

std::size_t lengthOf(std::string_view text) {
    return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

std::vector<std::size_t> widthsOf(std::span<const Column> columns, std::size_t rows) {
    // One very long entry must not push every row off the screen.
    constexpr std::size_t kWidest = 32;
    std::vector<std::size_t> widths;
    for (const Column& column : columns) {
        std::size_t width = lengthOf(column.heading);
        for (std::size_t row = 0; row < rows; ++row)
            width = std::max(width, lengthOf(printable(column.text(row))));
        widths.push_back(std::min(width, kWidest));
    }
    return widths;
}

std::string wrapped(std::string_view text, std::size_t room, std::size_t indent) {
    std::string lines;
    while (lengthOf(text) > room) {
        const std::size_t blank = text.rfind(' ', room);
        if (blank == std::string_view::npos)
            break;
        lines.append(text.substr(0, blank)).append("\n").append(indent, ' ');
        text.remove_prefix(blank + 1);
    }
    return lines.append(text);
}

void writeRows(Output& out, const Report& report, std::size_t width) {
    constexpr std::size_t kGap = 2, kLeastRoom = 24;
    const auto columns = std::span(report.printed).first(report.printed.size() - 1);
    const Column& last = report.printed.back();
    const std::vector<std::size_t> widths = widthsOf(columns, report.table.rows);
    const std::size_t indent = std::reduce(widths.begin(), widths.end()) + kGap * widths.size();
    const std::size_t room = std::max(width, indent + kLeastRoom) - indent;
    const auto writeCells = [&](const auto& textOf) {
        for (std::size_t index = 0; index < widths.size(); ++index) {
            const std::string text = printable(textOf(columns[index]));
            const std::string padding(widths[index] - std::min(widths[index], lengthOf(text)), ' ');
            out << (columns[index].figure ? padding + text : text + padding) << "  ";
        }
    };
    if (!report.isProse) {
        writeCells([](const Column& column) { return column.heading; });
        out << last.heading << "\n";
    }
    for (std::size_t row = 0; row < report.table.rows; ++row) {
        writeCells([&](const Column& column) { return column.text(row); });
        const std::string name = printable(report.fitted ? report.fitted(row, room) : last.text(row));
        out << (report.isProse ? wrapped(name, room, indent) : name) << "\n";
    }
}

void writeText(Output& out, const Report& report, std::size_t width) {
    for (const std::string& line : report.heading)
        out << printable(line) << "\n";
    if (report.table.rows > 0) {
        out << (report.heading.empty() ? "" : "\n");
        writeRows(out, report, width);
    }
    if (!report.footer.empty())
        out << "\n" << printable(report.footer) << "\n";
}

void writeJson(Output& out, const Report& report) {
    out << "{";
    for (const auto& [key, value] : report.factsAndNotices())
        out << "\"" << key << "\": " << value.json() << ",\n ";
    out << "\"" << report.table.key << "\": [";
    std::vector<Column> columns = report.table.columnsIn(InJson);
    for (Column& column : columns)
        column.key = (&column == columns.data() ? "{" : ", ") + jsonString(column.key) + ": ";
    for (std::size_t row = 0; row < report.table.rows; ++row) {
        out << (row ? ",\n  " : "\n  ");
        for (const Column& column : columns)
            out << column.key << column.value(row).json();
        out << "}";
    }
    out << "]}\n";
}

void writeCsv(Output& out, const Table& table) {
    const std::vector<Column> columns = table.columnsIn(InCsv);
    const auto writeLine = [&](const auto& textOf) {
        for (const Column& column : columns)
            out << textOf(column) << (&column == &columns.back() ? "\n" : ",");
    };
    writeLine([](const Column& column) { return csvField(column.key); });
    for (std::size_t row = 0; row < table.rows; ++row)
        writeLine([&](const Column& column) { return column.value(row).csv(); });
}

} // namespace

void Report::addCaveat(std::string_view caveat) {
    heading.emplace_back(caveat);
    caveats.emplace_back(caveat);
}

Members Report::factsAndNotices() const {
    std::vector<Value> lines;
    for (const std::vector<std::string>* group : {&notices, &caveats})
        for (const std::string& line : *group)
            lines.push_back(Value::of(line));
    Members members = facts;
    members.emplace_back("notices", jsonArray(lines));
    return members;
}

void writeReport(Output& out, const Report& report, ReportFormat format, std::size_t width) {
    if (format == ReportFormat::Text)
        writeText(out, report, width);
    else if (format == ReportFormat::Json)
        writeJson(out, report);
    else
        writeCsv(out, report.table);
}

} // namespace capview
