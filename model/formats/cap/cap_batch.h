#pragma once

#include "model/base/cache_line.h"
#include "model/base/error.h"
#include "model/formats/cap/cap_spelling.h"
#include "model/io/line_reader.h"

namespace capview::cap {

/// Lines, with those that are sound rows parsed.
struct Batch {
    struct Line {
        std::string_view text;
        bool isRow = false;
    };

    std::string text;
    RowParser parser;
    std::vector<Line> lines;
    std::vector<Row> rows;

    /// Leaves out what looks like a block, and so what follows a damaged row. Which of the two it is can be told only
    /// from the lines before the batch.
    void parse() {
        reclaim(lines);
        reclaim(rows);
        parser.forgetRows();
        text = withPlainSpaces(std::move(text));
        LineReader reader(text);
        std::size_t count = 0;
        bool isInBlock = false;
        for (std::string_view line; reader.next(line);) {
            Line& added = lines.emplace_back();
            added.text = line;
            isInBlock = line.starts_with('[') || (isInBlock && !line.empty());
            if (isInBlock)
                continue;
            if (count == rows.size())
                rows.emplace_back();
            try {
                const RowParser::Result result = parser.parse(line, rows[count]);
                isInBlock = result.damage != nullptr;
                added.isRow = result.isRow && !isInBlock;
            } catch (const Error&) {
                isInBlock = true;
            }
            count += added.isRow;
        }
        rows.resize(count);
    }
};

} // namespace capview::cap
