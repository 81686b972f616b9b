// Kernrate, KernProf's successor: a table of modules for each event, and one of functions for each zoomed module.

#include "model/base/limits.h"
#include "model/formats/format.h"
#include "model/formats/printed_reports.h"
#include "model/io/scan.h"

#include <QString>

#include <set>

namespace capview {
namespace {

constexpr std::string_view kEventMark = " events per hit --";
constexpr auto npos = std::string_view::npos;

bool isHeading(std::string_view line) {
    return line.starts_with("Module ") && line.ends_with("Events/Sec");
}

bool recognises(std::string_view head) {
    const auto namesEvent = [](std::string_view line) { return contains(line, kEventMark) && line.ends_with('-'); };
    return hasPrintedLine(head, "Events/Sec", isHeading) || hasPrintedLine(head, "events", namesEvent);
}

/// A zoomed module is named by its file, and in the table of modules without the extension.
QString stemOf(std::string_view module) {
    return QString::fromUtf8(module.substr(0, module.rfind('.'))).toUpper();
}

class Reader {
public:
    explicit Reader(const Reading& reading) : profile_(reading.profile), lines_(LineReader(reading.input)) {}

    void read() {
        profile_.shape = Shape::Flat;
        for (std::string_view line; lines_.next(line);)
            readLine(line);
        if (isInRun_)
            profile_.notices.addDamage(lines_.number(), "the log is cut off: the line with END OF RUN is missing");
        if (profile_.metrics.empty())
            profile_.metrics = {{"Time", "hits"}};
        profile_.dumps.push_back({.facts = std::move(facts_)});
        for (const Results& results : results_)
            addSection(results);
    }

private:
    struct Event {
        Count total = 0;
        ModuleCosts modules;
        std::vector<std::pair<FunctionId, Count>> functions;
        std::set<std::string> zoomed;
    };
    /// Of the kernel, or of one process.
    struct Results {
        std::string name;
        std::map<std::size_t, Event> events; ///< By metric.
    };

    void readLine(std::string_view line) {
        isInRun_ = (isInRun_ || contains(line, "KERNRATE LOG")) && !contains(line, "END OF RUN");
        if (contains(line, kEventMark)) {
            readEvent(line);
        } else if (skipPrefix(line, "Results for ")) {
            limits::checkSections(results_.size() + 1);
            results_.push_back({std::string(line.substr(0, line.find_last_not_of(':') + 1))});
            zoom_.clear();
            event_ = nullptr;
        } else if (const std::size_t at = line.find("Zoomed module "); at != npos) {
            line.remove_prefix(at + std::size("Zoomed module"));
            zoom_ = trimmed(line.substr(0, line.find(" (")));
            isTableNew_ = true;
        } else if (isHeading(line)) {
            if (!event_) {
                profile_.notices.addDamage(lines_.number(), "no line before this table gives its event and its total");
                startEvent("Time", {});
            }
            isInTable_ = true;
        } else if (contains(line, "END OF RUN") || line.starts_with("---") || line.starts_with("MODULE ")) {
            // After `MODULE`, the figures come again with a row for each event.
            isInTable_ = false;
        } else if (isInTable_ && event_ && !readRow(line)) {
            if (isDigit(line.back()))
                profile_.notices.addDamage(lines_.number(), "skipped, because it is not a row of Kernrate's table");
        } else if (!event_) {
            readFact(line);
        }
    }

    void readFact(std::string_view line) {
        for (const std::string_view label : {"Date:", "Machine Name:", "Number of Processors:", "PROCESSOR_IDENTIFIER:",
                                             "Physical Memory:", "OS Version:", "Total Profile Time ="})
            if (skipPrefix(line, label))
                facts_.emplace_back(trimmed(label.substr(0, label.size() - 1)), trimmed(line));
    }

    /// `Time 3814 hits, 25000 events per hit`. Under a zoomed module it counts that module alone.
    void readEvent(std::string_view line) {
        line = line.substr(0, line.find(kEventMark));
        const std::string_view interval = takeLastWord(line);
        takeLastWord(line);
        const auto hits = parseInteger(takeLastWord(line));
        if (!hits)
            profile_.notices.addDamage(lines_.number(), "the number of hits cannot be read");
        startEvent(std::string(trimmed(line)), interval);
        if (zoom_.empty())
            addTo(event_->total, hits.value_or(0));
    }

    void startEvent(const std::string& name, std::string_view interval) {
        const std::size_t metric = profile_.metricNamed(name).value_or(profile_.metrics.size());
        if (metric == profile_.metrics.size()) {
            const Metric::Kind kind = name == "Time" ? Metric::Kind::Processor : Metric::Kind::Events;
            profile_.addMetric({name, "hits", 0, kind, Metric::Method::Sampled, metric});
            if (!interval.empty())
                facts_.emplace_back(name + " events per hit", interval);
        }
        if (results_.empty())
            results_.emplace_back();
        event_ = &results_.back().events[metric];
        isTableNew_ = true;
    }

    /// `name hits msec percent % rate`, where msec is the length of the whole run.
    bool readRow(std::string_view line) {
        takeLastWord(line);
        const bool hasShare = takeLastWord(line) == "%" && parseInteger(takeLastWord(line));
        const auto duration = parseInteger(takeLastWord(line)), hits = parseInteger(takeLastWord(line));
        const std::string_view name = trimmed(line);
        if (!hasShare || !duration || !hits || *hits < 0 || name.empty())
            return false;
        if (zoom_.empty()) {
            addTo(event_->modules[std::string(name)], *hits);
            return true;
        }
        // A module can be listed a second time, with its buckets rounded the other way.
        if (std::exchange(isTableNew_, false)) {
            isRepeat_ = !event_->zoomed.insert(zoom_).second;
            distinct_.emplace(profile_.functions);
            module_ = zoom_;
            for (const auto& [module, cost] : event_->modules)
                if (stemOf(module) == stemOf(zoom_))
                    module_ = module;
        }
        if (!isRepeat_)
            event_->functions.emplace_back(distinct_->add(module_, name), *hits);
        return true;
    }

    void addSection(const Results& results) {
        GraphBuilder builder({.metrics = profile_.metrics.size()});
        for (const auto& [metric, event] : results.events) {
            for (const auto& [function, hits] : event.functions)
                builder.addSelf(builder.row(function), metric, hits);
            addUnlisted(builder, profile_.functions, metric, event.modules, event.total);
        }
        profile_.addSection(results.name, results.name).graph = builder.finish();
    }

    Profile& profile_;
    PrintedLines lines_;
    std::vector<Results> results_;
    Event* event_ = nullptr;
    std::string zoom_, module_;
    std::optional<DistinctFunctions> distinct_; ///< Of one zoomed table.
    bool isInRun_ = false, isInTable_ = false, isTableNew_ = false, isRepeat_ = false;
    Facts facts_;
};

} // namespace

extern const Format kKernrateFormat{"kernrate", "Kernrate", recognises,
                                    [](const Reading& reading) { Reader(reading).read(); }};

} // namespace capview
