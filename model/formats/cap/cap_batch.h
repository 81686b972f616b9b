#pragma once

#include "model/base/error.h"
#include "model/formats/cap/cap_spelling.h"
#include "model/io/line_reader.h"

namespace capview::cap {

/// Lines, with those that start with a depth parsed as rows.
struct Batch {
    struct Line {
        std::string_view text;
        bool isParsed = false, isRow = false;
        const char* damage = nullptr;
        Row row;
    };

    std::string text;
    RowParser parser;
    std::vector<Line> lines;

    /// Leaves out what looks like a block. Whether it is one can be told only from the lines before the batch.
    void parse() {
        lines.clear();
        parser.forgetRows();
        text = withPlainSpaces(std::move(text));
        LineReader reader(text);
        bool isInBlock = false;
        for (std::string_view line; reader.next(line);) {
            lines.push_back({line});
            isInBlock = line.starts_with('[') || (isInBlock && !line.empty());
            try {
                if (!isInBlock)
                    parse(lines.back());
            } catch (const Error&) {
                isInBlock = true;
            }
        }
    }

    /// Throws an `Error` if a figure is too large.
    void parse(Line& line) {
        std::string_view rest = line.text;
        const std::optional<std::uint64_t> depth = parser.takeDepth(rest);
        line.isRow = depth.has_value();
        line.damage = depth ? parser.parse(rest, line.row) : nullptr;
        line.row.figures.depth = depth.value_or(0);
        line.isParsed = true;
    }
};

} // namespace capview::cap
