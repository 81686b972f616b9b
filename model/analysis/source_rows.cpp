#include "model/analysis/line_costs.h"
#include "model/code/definitions.h"
#include "model/io/scan.h"
#include "model/text/units.h"

#include <algorithm>
#include <set>

namespace capview {
namespace {

using Line = CodeRow::Line;

/// Lines shown before and after those that matter.
constexpr std::uint32_t kContext = 2;

class Writer {
public:
    Writer(const Slice& slice, FunctionId function, CodeFinder& finder, Progress& progress)
        : slice_(slice), function_(function), finder_(finder), costs_(lineCostsOf(slice, function, finder, progress)),
          name_(code::spelledName(slice.names().name(function))) {}

    CodeRows write() {
        result_.hasCosts = costs_.hasCosts;
        result_.noteBase(slice_, function_);
        std::vector<std::string> files = filesByCost();
        const std::string own = ownFileAmong(files);
        if (!own.empty() || !files.empty())
            addOwnFile(own);
        for (const std::string& file : files)
            if (file != own)
                addFile(file, finder_.sources().read(file), {});
        addUnplaced();
        if (!costs_.hasCosts)
            result_.notices.emplace_back(definition_.first > 0
                                             ? "The profile has no costs by line, so only the calls have figures."
                                             : "The profile has no lines for this function.");
        if (!missing_.empty())
            result_.notices.insert(result_.notices.begin(),
                                   missing_.front() + (missing_.size() == 1
                                                           ? "."
                                                           : ", and " + counted(missing_.size() - 1, "other file") +
                                                                 " cannot be shown either."));
        result_.lacksSource = !missing_.empty();
        return std::move(result_);
    }

private:
    Cost weightOf(const std::vector<Cost>& costs) const { return costs.empty() ? 0 : costs[slice_.metricIndex()]; }

    std::vector<std::string> filesByCost() const {
        std::map<std::string, Cost> heaviest;
        for (const auto& [line, figures] : costs_.lines)
            if (line.number > 0)
                heaviest[line.file] = std::max(heaviest[line.file], weightOf(figures.total));
        std::vector<std::string> files;
        files.reserve(heaviest.size());
        for (const auto& [file, cost] : heaviest)
            files.push_back(file);
        std::ranges::stable_sort(files, std::greater(), [&](const std::string& file) { return heaviest[file]; });
        return files;
    }

    std::string ownFileAmong(const std::vector<std::string>& files) const {
        const std::string& named = costs_.start.file;
        if (named.empty())
            return files.empty() ? fileNamedAsModule() : files.front();
        // Some reports name a function's file without the folder that they give for its lines.
        const auto whole = std::ranges::find_if(files, [&](const auto& file) { return file.ends_with("/" + named); });
        return whole == files.end() ? named : *whole;
    }

    /// For a small program without debug data.
    std::string fileNamedAsModule() const {
        for (const char* extension : {".cpp", ".cc", ".c"}) {
            std::string file = std::string(slice_.names().module(function_)) + extension;
            if (code::definitionOf(finder_.sources().read(file).lines, name_, 0).first > 0)
                return file;
        }
        return {};
    }

    code::LineRange definitionIn(const std::string& file, std::span<const std::string> text) const {
        const std::uint32_t start = costs_.start.number;
        if (start > 0 && start <= text.size() &&
            (costs_.isStartCertain || name_.empty() || contains(text[start - 1], name_)))
            return code::blockAt(text, start);
        // Some of the lines may be those of a function that was inlined.
        std::multimap<Cost, std::uint32_t, std::greater<>> heaviest;
        for (const auto& [line, figures] : costs_.lines)
            if (line.file == file && line.number > 0)
                heaviest.emplace(weightOf(figures.total), line.number);
        constexpr int kMostTried = 20;
        int tried = 0;
        for (auto line = heaviest.begin(); line != heaviest.end() && tried++ < kMostTried; ++line)
            if (const code::LineRange found = code::definitionOf(text, name_, line->second); found.first > 0)
                return found;
        return heaviest.empty() ? code::definitionOf(text, name_, 0) : code::LineRange();
    }

    void addOwnFile(const std::string& file) {
        const code::SourceFile source = finder_.sources().read(file);
        definition_ = definitionIn(file, source.lines);
        std::erase_if(costs_.unplacedCalls, [&](const CodeRow& call) {
            const std::string callee = code::spelledName(call.text);
            std::vector<Line> callers;
            // The first line names the function itself.
            for (std::uint32_t line = definition_.first + (callee == name_); definition_.contains(line); ++line)
                if (code::namesFunction(source.lines[line - 1], callee))
                    callers.push_back({file, line});
            costs_.place(call, callers);
            return !callers.empty();
        });
        ownFile_ = file;
        addFile(file, source, definition_);
    }

    void checkFile(const std::string& file, const code::SourceFile& source, std::uint32_t lastLine) {
        const std::string name = file.empty() ? "The source file" : file;
        if (source.lines.empty())
            return missing_.push_back(name + " " + source.trouble);
        result_.foundFiles[file] = source.path;
        // A definition that was found by its name is right in any version.
        const bool goesByNumbers = costs_.hasCosts || costs_.isStartCertain;
        const std::string older = goesByNumbers ? finder_.olderThanSource(function_, source.modified) : "";
        const std::string found = source.path.toStdString();
        if (lastLine > source.lines.size())
            result_.notices.push_back(found + " has no line " + std::to_string(lastLine) +
                                      ", so it is not the source that was profiled.");
        else if (!older.empty())
            result_.notices.push_back(found + " is newer than " + older + ", so its lines may have moved.");
    }

    void addFile(const std::string& file, const code::SourceFile& source, code::LineRange definition) {
        std::set<std::uint32_t> shown;
        const auto show = [&](std::uint32_t first, std::uint32_t last) {
            const std::uint64_t end = std::min<std::uint64_t>(std::uint64_t{last} + kContext, source.lines.size());
            for (std::uint32_t line = first - std::min(first - 1, kContext); line <= end; ++line)
                shown.insert(line);
        };
        if (definition.first > 0)
            show(definition.first, definition.last);
        for (auto at = costs_.lines.lower_bound({file, 1}); at != costs_.lines.end() && at->first.file == file; ++at) {
            shown.insert(at->first.number);
            show(at->first.number, at->first.number);
        }
        checkFile(file, source, shown.empty() ? 0 : *shown.rbegin());
        if (shown.empty())
            return;
        const std::string found = source.path.startsWith('/') ? source.path.toStdString() : file;
        addHeading(file, source.lines.empty() ? file + " " + source.trouble : found);
        std::uint32_t previous = 0;
        std::vector order(shown.begin(), shown.end());
        std::ranges::stable_partition(order, [&](std::uint32_t line) {
            return definition.first > 0 && line + kContext >= definition.first && line <= definition.last + kContext;
        });
        for (const std::uint32_t number : order) {
            if (const std::uint32_t last = std::exchange(previous, number);
                last > 0 && last + 1 != number && !source.lines.empty())
                addHeading(file, {});
            addLine({file, number}, number <= source.lines.size() ? source.lines[number - 1] : "");
        }
    }

    void addHeading(const std::string& file, std::string text) {
        result_.rows.push_back({.kind = CodeRow::Kind::Heading, .line = {file}, .text = std::move(text)});
    }

    void addLine(const Line& line, std::string text) {
        const bool isOwn =
            line.number > 0 && line.file == ownFile_ && (definition_.first == 0 || definition_.contains(line.number));
        const auto found = costs_.lines.find(line);
        LineCosts::Figures figures = found == costs_.lines.end() ? LineCosts::Figures() : std::move(found->second);
        result_.rows.push_back(
            {CodeRow::Kind::Code, line, std::move(text), std::move(figures.self), std::move(figures.total), isOwn});
        std::ranges::stable_sort(figures.calls, std::greater(),
                                 [&](const CodeRow& call) { return weightOf(call.total); });
        for (CodeRow& call : figures.calls)
            result_.rows.emplace_back(std::move(call)).line = line;
    }

    void addUnplaced() {
        if (!costs_.hasCosts && definition_.first == 0)
            return;
        for (const CodeRow& call : costs_.unplacedCalls)
            costs_.place(call, std::array{Line()});
        if (!costs_.lines.contains({}))
            return;
        addHeading({}, "Without a line");
        addLine({}, {});
    }

    const Slice& slice_;
    FunctionId function_;
    CodeFinder& finder_;
    LineCosts costs_;
    std::string name_, ownFile_;
    code::LineRange definition_;
    std::vector<std::string> missing_;
    CodeRows result_;
};

} // namespace

CodeRows sourceRows(const Slice& slice, FunctionId function, CodeFinder& finder, Progress& progress) {
    return Writer(slice, function, finder, progress).write();
}

} // namespace capview
