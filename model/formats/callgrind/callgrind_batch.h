#pragma once

#include "model/base/cost.h"

#include <span>
#include <string_view>
#include <vector>

namespace capview::callgrind {

/// `(7) text` gives a name a number, and `(7)` stands for it from then on. Either part may be missing.
struct Name {
    static constexpr std::uint64_t kNoNumber = ~0ULL;

    std::uint64_t number = kNoNumber;
    std::string_view text;
};

/// One line, or a run of cost lines as their sum.
struct Line {
    enum class Kind : std::uint8_t {
        Costs,
        Call,
        Object,
        File,
        InlinedFile,
        Function,
        CalleeObject,
        CalleeFile,
        Callee,
        Jump,
        ConditionalJump,
        JumpFile,
        JumpFunction,
        Other,
    };

    Kind kind = Kind::Other;
    bool endsInDamage = false; ///< The costs are followed by a word that is none.
    bool hasNegativeCost = false;
    std::uint16_t figureCount = 0; ///< A call has one: its count, or `kUnknown`.
    std::uint32_t firstFigure = 0;
    std::uint32_t number = 0; ///< From 1, within the batch.
    Name name;                ///< For `Other`, and for costs whose positions are kept, its text is the whole line.
};

/// A run of a callgrind file's lines. Nearly all are costs at some source line or instruction, and only their sum is
/// wanted, so parsing leaves little for the reader, which has to go in order.
class Batch {
public:
    std::string text;
    std::size_t positions = 1;   ///< How many words come before the costs, until a `positions:` line says otherwise.
    bool keepsPositions = false; ///< No lines of costs are summed then.

    void parse();

    std::span<const Line> lines() const { return lines_; }
    std::span<const Cost> figuresOf(const Line& line) const {
        return std::span(figures_).subspan(line.firstFigure, line.figureCount);
    }
    std::uint32_t lineCount() const { return lineCount_; }
    std::size_t positionsAtEnd() const { return currentPositions_; }

private:
    Line& add(Line::Kind kind);
    const char* sumPlainCosts(const char* at);
    void parseLine(std::string_view line);
    void parseCosts(std::string_view words);

    std::vector<Line> lines_;
    std::vector<Cost> figures_;
    std::uint32_t lineCount_ = 0;
    std::size_t currentPositions_ = 1;
    bool mayJoinCosts_ = false;
};

/// A cost in any of its spellings, or `kUnknown`.
Cost parseCost(std::string_view word);

} // namespace capview::callgrind
