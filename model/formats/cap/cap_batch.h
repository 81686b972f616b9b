#pragma once

#include "model/formats/cap/cap_spelling.h"
#include "model/io/line_reader.h"

namespace capview::cap {

/// Lines, with those that start with a depth parsed as rows.
struct Batch {
    struct Line {
        std::string_view text;
        bool isRow = false;
        const char* damage = nullptr;
        Row row;
    };

    std::string text;
    RowParser parser;
    std::vector<Line> lines;

    void parse() {
        lines.clear();
        parser.forgetRows();
        text = withPlainSpaces(std::move(text));
        LineReader reader(text);
        for (std::string_view line; reader.next(line);)
            parse(lines.emplace_back(Line{line}));
    }

    void parse(Line& line) {
        std::string_view rest = line.text;
        const std::optional<std::uint64_t> depth = parser.takeDepth(rest);
        line.isRow = depth.has_value();
        line.damage = depth ? parser.parse(rest, line.row) : nullptr;
        line.row.figures.depth = depth.value_or(0);
    }
};

} // namespace capview::cap
