#pragma once

#include "model/io/scan.h"
#include "model/profile/row_builder.h"

#include <deque>
#include <string>

namespace capview::cap {

/// How a dump spells its rows. An editor or a spreadsheet may have changed it from the profiler's.
struct Dialect {
    char separator = '\t'; ///< Besides blanks and tabs.
    char point = '.';
    int nanosecondExponent = 3;

    /// Takes the separator from the line if that is the column heading, and says whether it is.
    bool adoptHeading(std::string_view line);
    bool operator==(const Dialect&) const = default;
};

struct Row {
    RowBuilder::Row figures; ///< With no function yet.
    std::string_view module, name;
    /// The mark of an incomplete call touched the module, so it may have replaced its first letter.
    bool moduleMayBeCut = false;
    FunctionTable::Key key{};
};

class RowParser {
public:
    Dialect dialect;

    struct Result {
        bool isRow = false;           ///< The line starts with a depth, which even a damaged row then has.
        const char* damage = nullptr; ///< Its cause.
    };
    /// The row is valid while the line is, and until `forgetRows`. Throws an `Error` if a figure is too large.
    Result parse(std::string_view line, Row& row);
    /// None if the text is no time; `kUnknown` if it is marked as not measured.
    std::optional<Cost> parseTime(std::string_view text) const;

    /// The time per call, with callees, as the last row spelled it.
    std::string_view perCall() const { return perCall_; }

    void forgetRows() { unquoted_.clear(); }

private:
    struct Field {
        std::string_view text;
        std::size_t start; ///< Within its line, and before any quote.
    };

    bool separates(char c) const { return c == dialect.separator || c == ' ' || c == '\t'; }
    std::optional<std::uint64_t> takeDepth(std::string_view& line) const;
    const char* parseFields(std::string_view rest, Row& row);
    Field lastField(std::string_view line) const;
    std::string_view takeAnyField(std::string_view& line) const;
    std::string_view takeLastField(std::string_view& line) const;
    std::optional<Decimal> takePlainNumber(std::string_view& line) const;
    Cost takeTime(std::string_view& line) const;
    void parseRoutine(std::string_view routine, Row& row);

    std::deque<std::string> unquoted_;
    std::string_view perCall_;
};

} // namespace capview::cap
