#pragma once

#include "model/base/cost.h"
#include "model/io/output.h"

#include <vector>

namespace capview {

/// A cell for other programs to read.
struct Value {
    enum class Kind { Unknown, Literal, Text };
    Kind kind = Kind::Unknown;
    std::string text;

    /// A number, or a piece of JSON.
    static Value literal(std::string text) { return {Kind::Literal, std::move(text)}; }
    /// Empty text is unknown.
    static Value of(std::string_view text);
    static Value of(Cost cost, int decimals = 0);
    static Value of(Share share);
    static Value flag(bool isSet) { return literal(isSet ? "true" : "false"); }

    std::string json() const;
    std::string csv() const;
};

/// Keys and values, in order.
using Members = std::vector<std::pair<std::string, Value>>;
Value jsonObject(const Members& members);
Value jsonArray(const std::vector<Value>& values);

/// Rows whose cells are worked out only as they are written.
struct Table {
    /// A column for people.
    struct Column {
        std::string heading;
        std::function<std::string(std::size_t row)> text;
        bool isNumber = true;
    };
    /// A column for programs.
    struct Field {
        enum class In { Both, Json, Csv };
        std::string key;
        std::function<Value(std::size_t row)> value;
        In in = In::Both;
    };

    std::string key; ///< Of its array in JSON.
    std::size_t rows = 0;
    std::vector<Column> columns;
    /// The last column, which takes the room that is left, in characters.
    std::string nameHeading;
    std::function<std::string(std::size_t row, std::size_t room)> name;
    bool wrapsName = false;
    std::vector<Field> fields;
    std::string footer;
};

struct Report {
    std::vector<std::string> heading; ///< For people.
    Members facts;                    ///< The same for programs.
    Table table;
};

enum class ReportFormat { Text, Json, Csv };
constexpr std::size_t kAnyWidth = 1 << 30;

void writeReport(Output& out, const Report& report, ReportFormat format, std::size_t width = kAnyWidth);

} // namespace capview
