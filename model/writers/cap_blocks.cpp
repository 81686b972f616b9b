#include "model/writers/cap_blocks.h"

#include "model/formats/cap/cap_cells.h"

#include <tsl/robin_map.h>

namespace capview::cap {
namespace {

/// A table whose lines start with their numbers, and are added as they are first needed.
class NumberedLines {
public:
    template <typename Fill>
    std::int64_t of(std::string_view key, Fill fill) {
        if (key.empty())
            return 0;
        const auto [found, isNew] = numbers_.try_emplace(key, std::ssize(numbers_) + 1);
        if (isNew)
            fill(block.line().number(found->second));
        return found->second;
    }

    Block block;

private:
    tsl::robin_map<std::string_view, std::int64_t> numbers_;
};

unsigned traitsOf(const FunctionTable& names, FunctionId function) {
    unsigned traits = 0;
    for (unsigned bit = 0; bit < kTraitLetters.size(); ++bit)
        traits |= names.has(function, static_cast<Trait>(1U << bit)) ? 1U << bit : 0;
    return traits;
}

/// Lines that start with a step in time.
struct TimedBlock : Block {
    Time above = 0;

    Block& at(Time time) { return line().number(difference(time, std::exchange(above, time))); }
    Block& during(Time start, Time end) { return at(start).number(difference(end, start)); }
};

void writeSitePaths(Output& out, const SitePaths& paths, Numbers& numbers) {
    Block block;
    for (SitePathId path = 0; path < paths.size(); ++path) {
        block.line()
            .number(numbers.ofSite(paths.site[path]))
            .number(paths.caller[path] == kNoSitePath ? 0 : path - paths.caller[path], 1)
            .number(Count{paths.node[path]} - (path > 0 ? paths.node[path - 1] : kRoot), 1);
        for (const std::vector<Cost>& self : paths.self)
            block.number(self[path]);
    }
    block.write(out, "[Site paths]");
}

void writeSamples(Output& out, const Section& section, Numbers& numbers) {
    const Samples& samples = section.samples;
    TimedBlock block;
    for (std::size_t row = 0; row < samples.size(); ++row) {
        if (samples.time[row] == kUnknown)
            block.line().text("?");
        else
            block.at(samples.time[row]);
        if (const SitePathId path = samples.stack[row].sitePath(); path == kNoSitePath)
            block.number(samples.stack[row].node(section.sitePaths)).number(0);
        else
            block.number(0).number(path + 1);
        block.number(numbers.ofLabels(samples.labels[row]), row > 0 ? numbers.ofLabels(samples.labels[row - 1]) : 0);
        for (const EvenColumn<Cost>& weights : samples.weights)
            block.number(weights[row], row > 0 ? weights[row - 1] : 0);
    }
    block.write(out, "[Samples]");
}

void writeCalls(Output& out, const Section& section) {
    TimedBlock spans, slowest;
    for (const std::vector<Span>& level : section.spans.byDepth)
        for (const Span& span : level)
            spans.during(span.start, span.end).number(span.node);
    for (const SlowCall& call : section.slowestCalls)
        slowest.during(call.start, call.end).number(call.node).number(call.inProbes);
    spans.write(out, "[Spans]");
    slowest.write(out, "[Slowest calls]");
}

} // namespace

Block& Block::line() {
    text_ += '\n';
    ++lines_;
    tabsDue_ = 0;
    return *this;
}

Block& Block::add(std::string_view cell) {
    if (!cell.empty())
        text_.append(std::exchange(tabsDue_, 0), '\t').append(cell);
    ++tabsDue_;
    return *this;
}

Block& Block::text(std::string_view cell) {
    return add(escaped(cell));
}

Block& Block::number(std::int64_t cell, std::int64_t usual) {
    return add(cell == usual && tabsDue_ > 0 ? "" : std::to_string(cell));
}

void Block::write(Output& out, std::string_view name) const {
    if (lines_ > 0)
        out << name << "\t" << std::to_string(lines_) << text_ << "\n\n";
}

Numbers::Numbers(const Profile& profile, std::span<const Thread> threads)
    : profile_(profile), functions_(profile.functions.size()), sites_(profile.sites.size()),
      labels_(profile.labels.size()) {
    for (const Thread& thread : threads) {
        for (NodeId node = 1; node < thread.tree->size(); ++node)
            ofFunction(thread.tree->function[node]);
        if (!thread.isWhole())
            continue;
        for (const SiteId site : thread.section->sitePaths.site)
            ofSite(site);
        for (const LabelSetId labels : thread.section->samples.labels.stored())
            ofLabels(labels);
    }
    for (const SiteId site : sites_.met())
        ofFunction(profile.sites[site].function);
}

void Numbers::writeTables(Output& out) const {
    const FunctionTable& names = profile_.functions;
    NumberedLines modules, files;
    const auto fileNumber = [&](std::string_view path) {
        return files.of(path, [&](Block& line) { line.text(path); });
    };
    Block functions, details, sites, labels;
    for (const FunctionId function : functions_.met()) {
        const ModuleFile& module = names.moduleOf(function);
        functions.line()
            .number(modules.of(module.name,
                               [&](Block& line) { line.text(module.name).text(module.path).text(module.buildId); }))
            .text(names.linkerName(function))
            .number(fileNumber(names.file(function)))
            .number(names.position(function).line)
            .number(names.position(function).column)
            .text(lettersOf(traitsOf(names, function), kTraitLetters));
        if (const auto found = profile_.details.find(function); found != profile_.details.end()) {
            for (const auto& [label, value] : found->second.facts)
                details.line().number(functions_.of(function) + 1).text("Fact").text(label).text(value);
            for (const auto& [place, hits] : found->second.buckets)
                details.line().number(functions_.of(function) + 1).text("Hits").text(place).number(hits);
        }
    }
    for (const SiteId id : sites_.met()) {
        const Site& site = profile_.sites[id];
        sites.line()
            .number(functions_.of(site.function) + 1)
            .number(fileNumber(profile_.sites.path(site.file)))
            .number(site.line)
            .text(site.address ? QByteArray::number(qulonglong{site.address}, 16).toStdString() : "")
            .number(site.isInlined ? 1 : 0);
    }
    for (std::int64_t number = 0; const LabelSetId set : labels_.met()) {
        labels.line().number(++number);
        for (const auto& [key, value] : profile_.labels[set])
            labels.text(key).text(value);
    }
    modules.block.write(out, "[Modules]");
    files.block.write(out, "[Files]");
    functions.write(out, "[Functions]");
    details.write(out, "[Details]");
    sites.write(out, "[Sites]");
    labels.write(out, "[Labels]");
}

void writeTimesAndSites(Output& out, const Section& section, Numbers& numbers) {
    writeSitePaths(out, section.sitePaths, numbers);
    writeSamples(out, section, numbers);
    writeCalls(out, section);
    TimedBlock running;
    for (const TimeRange& range : section.running)
        running.during(range.start, range.end);
    running.write(out, "[Running]");
}

} // namespace capview::cap
