#pragma once

#include "model/analysis/function_code.h"
#include "model/query/slice.h"

/// A function's source and its instructions, row by row with their costs.
namespace capview {

struct CodeRow {
    enum class Kind {
        Code,    ///< A line or an instruction.
        Call,    ///< What the code above it calls, or has inlined.
        Heading, ///< A file's name, or a gap.
    };
    /// A line of the source. What is not known is empty or 0.
    struct Line {
        std::string file;
        std::uint32_t number = 0;

        auto operator<=>(const Line&) const = default;
    };

    Kind kind = Kind::Code;
    Line line;
    std::string text;
    std::vector<Cost> self, total; ///< One for each metric, which may be `kUnknown`; or empty.
    /// Whether the line is in the function's own definition, and not in code that was inlined there.
    bool isOwn = true;

    // Of an instruction.
    code::Address address = 0;
    std::vector<Line> inlinedAt;  ///< The lines of the calls that it came from, outermost first.
    code::Address jumpTarget = 0; ///< If that is among the rows.
    Count taken = kUnknown, reached = kUnknown;

    // Of a call.
    FunctionId callee = kNoFunction;
    Count calls = kUnknown;
    bool isInlined = false;
    Line inlinedCode; ///< Where to read on, if the profile has no function for the callee.
    int lines = 1;    ///< How many lines the figures are the sum of, where the profile does not tell them apart.
};

struct CodeRows {
    std::vector<CodeRow> rows;
    std::vector<std::string> notices;
    std::map<std::string, QString> foundFiles; ///< Where each source file is, by its recorded path.
    bool hasCosts = false;                     ///< Whether the profile has costs at this level.
    bool lacksSource = false;
    Cost shareBase = 0;

    /// Sets `shareBase`, and adds a notice if the costs cannot follow the slice's query. `hasCosts` must be set.
    void noteBase(const Slice& slice, FunctionId function);
    /// The rows of code that cost anything, costliest first, and the function's own before those inlined.
    std::vector<std::size_t> hottest(std::size_t metric) const;
};

/// The function's definition, then the code of other places that its cost lies in. Without the source, the lines that
/// have a cost. If the profile has no line costs, the calls alone have figures.
CodeRows sourceRows(const Slice& slice, FunctionId function, CodeFinder& finder, Progress& progress);

/// In order of address. Without the binary, the instructions that have a cost, and no text.
CodeRows instructionRows(const Slice& slice, FunctionId function, CodeFinder& finder, Progress& progress);

/// For both of them.
CodeRow callRow(const Slice& slice, FunctionId callee, const FunctionSites::Call& call);

/// Spells the files of a binary's debug data as the profile does.
class FileSpelling {
public:
    explicit FileSpelling(const FunctionSites& sites);
    CodeRow::Line lineOf(std::string_view file, std::uint32_t line);

private:
    std::map<std::string, std::string, std::less<>> recorded_, spelled_;
};

} // namespace capview
