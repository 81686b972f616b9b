#pragma once

#include "model/io/line_reader.h"
#include "model/profile/graph_builder.h"

#include <functional>
#include <map>

/// What the readers of printed reports share.
namespace capview {

/// The cost that a report gives for each module.
using ModuleCosts = std::map<std::string, Cost, std::less<>>;

/// Adds a "(not listed)" row for what each module's functions leave out, and one for what is then missing of `total`.
void addUnlisted(GraphBuilder& builder, FunctionTable& functions, std::size_t metric, const ModuleCosts& modules,
                 Cost total);

/// Keeps apart the functions that one report prints alike, such as static ones, as `name`, `name #2` and so on.
class DistinctFunctions {
public:
    explicit DistinctFunctions(FunctionTable& functions) : functions_(functions) {}

    FunctionId add(std::string_view module, std::string_view name, std::string_view file = {});

private:
    FunctionTable& functions_;
    std::map<FunctionId, int> uses_;
};

/// The lines of a report that have text, with one blank between their words and none around them.
/// Reports get pasted through web pages and mail, which keep no spacing but leave no-break spaces.
class PrintedLines {
public:
    explicit PrintedLines(LineReader lines) : lines_(std::move(lines)) {}

    /// The line is valid until the next call. False at the end.
    bool next(std::string_view& line);
    std::uint64_t number() const { return lines_.number(); }

private:
    LineReader lines_;
    std::string text_;
};

/// Whether `matches` accepts one of the printed lines in the first bytes of a file.
/// It is asked only about those that contain `hint`, which keeps this quick for the files of other formats.
bool hasPrintedLine(std::string_view head, std::string_view hint, const std::function<bool(std::string_view)>& matches);

/// Whether the line is drawn with one character alone.
inline bool isRule(std::string_view line, char stroke = '-') {
    return line.size() >= 4 && line.find_first_not_of(stroke) == std::string_view::npos;
}

} // namespace capview
