#pragma once

#include "model/formats/cap/cap_header.h"
#include "model/formats/cap/cap_tables.h"

namespace capview::cap {

/// Reads the blocks that follow a thread's rows into its section, which has its tree and must stay in place.
class ThreadBlocks {
public:
    /// `rows` is how many the file has; none if some are lost, so that no number can be matched with its node.
    ThreadBlocks(Section& section, const Header& header, Tables& tables, std::optional<std::size_t> rows)
        : section_(section), header_(header), tables_(tables), rows_(rows) {}

    /// Null for a block that is not known, or cannot be used.
    BlockReader readerOf(std::string_view block);
    void finish();

private:
    void readThreadLine(Cells& cells);
    void readNode(Cells& cells);
    void finishNodes();
    void readCosts(Cells& cells);
    void readSpread(Cells& cells);
    void readSitePath(Cells& cells);
    void readSample(Cells& cells);
    void readSpan(Cells& cells);
    void readSlowestCall(Cells& cells);
    void readRunning(Cells& cells);

    NodeId takeNode(Cells& cells) const { return cells.below(section_.tree.size()); }
    TimeRange takeRange(Cells& cells);
    std::optional<Span> takeSpan(Cells& cells);

    Section& section_;
    const Header& header_;
    Tables& tables_;
    std::optional<std::size_t> rows_;
    bool hasUsedNodes_ = false;
    std::optional<RowBuilder> nodes_;
    std::vector<std::vector<Cost>> addedSelf_; ///< By metric and node.

    /// Of the line above.
    struct Above {
        Time time = 0;
        NodeId node = kRoot;
        std::uint64_t levels = 0;
        LabelSetId labels = kNoLabels;
        std::vector<Cost> weights;
    } above_;
};

} // namespace capview::cap
