#include "model/tables/reports/table.h"

#include "model/io/quoting.h"
#include "model/text/units.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace capview {
namespace {

using In = Table::Field::In;

std::size_t lengthOf(std::string_view text) {
    return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

std::vector<std::size_t> widthsOf(const Table& table) {
    // One very long entry must not push every row off the screen.
    constexpr std::size_t kWidest = 32;
    std::vector<std::size_t> widths;
    for (const Table::Column& column : table.columns) {
        std::size_t width = lengthOf(column.heading);
        for (std::size_t row = 0; row < table.rows; ++row)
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

void writeRows(Output& out, const Table& table, std::size_t width) {
    constexpr std::size_t kGap = 2, kLeastRoom = 24;
    const std::vector<std::size_t> widths = widthsOf(table);
    const std::size_t indent = std::reduce(widths.begin(), widths.end()) + kGap * widths.size();
    const std::size_t room = std::max(width, indent + kLeastRoom) - indent;
    const auto writeCells = [&](const auto& textOf) {
        for (std::size_t index = 0; index < widths.size(); ++index) {
            const std::string text = printable(textOf(table.columns[index]));
            const std::string padding(widths[index] - std::min(widths[index], lengthOf(text)), ' ');
            out << (table.columns[index].isNumber ? padding + text : text + padding) << "  ";
        }
    };
    if (!table.nameHeading.empty()) {
        writeCells([](const Table::Column& column) { return column.heading; });
        out << table.nameHeading << "\n";
    }
    for (std::size_t row = 0; row < table.rows; ++row) {
        writeCells([&](const Table::Column& column) { return column.text(row); });
        const std::string name = printable(table.name(row, room));
        out << (table.wrapsName ? wrapped(name, room, indent) : name) << "\n";
    }
}

void writeText(Output& out, const Report& report, std::size_t width) {
    for (const std::string& line : report.heading)
        out << printable(line) << "\n";
    if (report.table.rows > 0) {
        out << (report.heading.empty() ? "" : "\n");
        writeRows(out, report.table, width);
    }
    if (!report.table.footer.empty())
        out << "\n" << printable(report.table.footer) << "\n";
}

void writeJson(Output& out, const Report& report) {
    out << "{";
    for (const auto& [key, value] : report.facts)
        out << "\"" << key << "\": " << value.json() << ",\n ";
    out << "\"" << report.table.key << "\": [";
    for (std::size_t row = 0; row < report.table.rows; ++row) {
        Members members;
        for (const Table::Field& field : report.table.fields)
            if (field.in != In::Csv)
                members.emplace_back(field.key, field.value(row));
        out << (row ? ",\n  " : "\n  ") << jsonObject(members).text;
    }
    out << "]}\n";
}

void writeCsv(Output& out, const Table& table) {
    const auto writeLine = [&](const auto& textOf) {
        std::string_view separator;
        for (const Table::Field& field : table.fields)
            if (field.in != In::Json)
                out << std::exchange(separator, ",") << textOf(field);
        out << "\n";
    };
    writeLine([](const Table::Field& field) { return field.key; });
    for (std::size_t row = 0; row < table.rows; ++row)
        writeLine([&](const Table::Field& field) { return field.value(row).csv(); });
}

} // namespace

Value Value::of(std::string_view text) {
    return text.empty() ? Value() : Value{Kind::Text, std::string(text)};
}

Value Value::of(Cost cost, int decimals) {
    return cost == kUnknown ? Value() : literal(formatExact(cost, decimals));
}

Value Value::of(Share share) {
    constexpr double kLargest = 1e14;
    return share && std::abs(*share) < kLargest ? of(Cost{std::llround(*share * 1e4)}, 4) : Value();
}

std::string Value::json() const {
    return kind == Kind::Unknown ? "null" : kind == Kind::Text ? jsonString(text) : text;
}

std::string Value::csv() const {
    return kind == Kind::Text ? csvField(text) : text;
}

Value jsonObject(const Members& members) {
    std::string text = "{";
    for (const auto& [key, value] : members)
        text.append(text.size() > 1 ? ", \"" : "\"").append(key).append("\": ").append(value.json());
    return Value::literal(text + "}");
}

Value jsonArray(const std::vector<Value>& values) {
    std::string text = "[";
    for (const Value& value : values)
        text.append(text.size() > 1 ? ", " : "").append(value.json());
    return Value::literal(text + "]");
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
