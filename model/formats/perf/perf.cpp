// The text of `perf script`: for each sample a header, then its frames, innermost first. perf.data is turned into it.

#include "model/base/limits.h"
#include "model/formats/facts.h"
#include "model/formats/format.h"
#include "model/formats/perf/perf_line.h"
#include "model/formats/perf/perf_survey.h"
#include "model/io/line_reader.h"
#include "model/io/scan.h"
#include "model/io/tool.h"
#include "model/profile/stack_builder.h"

#include <algorithm>

namespace capview {
namespace {

constexpr auto npos = std::string_view::npos;

class PerfReader {
public:
    PerfReader(Input& input, Profile& profile)
        : profile_(profile), lines_(input), goesByColumns_(perf::goesByColumns(input.head())), stacks_(profile) {
        profile.dumps.emplace_back();
    }

    void read() {
        for (std::string_view text; lines_.next(text);) {
            if (trimmedRight(text).empty())
                finishSample();
            else if (perf::isComment(text))
                readFact(text.substr(1));
            else if (perf::isAside(text))
                continue;
            else if (goesByColumns_)
                readAlignedLine(text);
            else
                readLine(text);
        }
        finishSample();
        if (profile_.metrics.empty())
            profile_.metrics = {{"samples", "samples"}};
        stacks_.finish();
        nameSections();
    }

private:
    struct Thread {
        std::string command, process, id;
    };
    struct Sample {
        std::size_t section, metric;
        Cost weight;
    };

    void readFact(std::string_view text) {
        if (const std::size_t colon = text.find(':'); colon != npos)
            addFreeFact(profile_.dumps.back().facts, trimmed(text.substr(0, colon)), trimmed(text.substr(colon + 1)));
    }

    void readLine(std::string_view text) {
        const perf::Line line(text, sample_.has_value());
        if (line.header) {
            startSample(*line.header);
        } else if (line.frame && sample_) {
            addFrame(*line.frame);
        } else if (line.frame) {
            if (!std::exchange(isSkipping_, true))
                profile_.notices.addDamage(lines_.number(), "skipped, because these frames have no sample's header");
        } else if (!sample_ || !perf::isSourcePlace(text)) {
            profile_.notices.addDamage(lines_.number(), "skipped, because it is neither a sample's header nor a frame");
            isSkipping_ = !sample_;
        }
    }

    void readAlignedLine(std::string_view text) {
        if (!text.starts_with('\t') && (!sample_ || perf::findAlignedFrame(text) != npos)) {
            hasHeaders_ = true;
            return startSample(perf::parseAlignedHeader(text));
        }
        // With no fields at all, a header is an empty line.
        if (!sample_ && !hasHeaders_)
            startSample({});
        readLine(text);
    }

    void startSample(const perf::Header& header) {
        finishSample();
        if (header.event.starts_with("PERF_RECORD_") || header.rest.starts_with("PERF_RECORD_"))
            return;
        if (!header.isCertain() && hasCertainHeaders_) {
            profile_.notices.addDamage(lines_.number(), "skipped, because the sample's header is not whole");
            isSkipping_ = true;
            return;
        }
        hasCertainHeaders_ = header.isCertain();
        if (header.event.empty() && !profile_.metrics.empty() && !events_.front().empty()) {
            profile_.notices.addDamage(lines_.number(), "skipped, because the sample names no event");
            isSkipping_ = true;
            return;
        }
        sample_ = {sectionOf(header), metricOf(header), header.period.value_or(1)};
        headerRest_ = header.rest;
    }

    std::size_t sectionOf(const perf::Header& header) {
        key_ = header.thread.empty() ? header.command : header.thread;
        const auto [found, isNew] = sectionOfThread_.try_emplace(key_, threads_.size());
        if (isNew) {
            profile_.addSection({}, {});
            threads_.push_back({{}, std::string(header.process), std::string(header.thread)});
        }
        // A thread is known by its last name: the first is often that of the program that started it.
        threads_[found->second].command = header.command;
        return found->second;
    }

    std::size_t metricOf(const perf::Header& header) {
        const std::size_t metric = std::ranges::find(events_, header.event) - events_.begin();
        if (metric == events_.size()) {
            const std::string& event = events_.emplace_back(header.event);
            const std::string name = !event.empty() ? event : header.period ? "events" : "samples";
            const bool isClock = event.starts_with("cpu-clock") || event.starts_with("task-clock");
            profile_.addMetric({name, !header.period ? "samples" : isClock ? "ns" : name});
        }
        return metric;
    }

    FunctionId functionOf(std::string_view path, std::string_view symbol) {
        return profile_.functions.intern(path == "[unknown]" ? "" : path.substr(findLast(path, '/') + 1),
                                         symbol.empty() ? kNoSymbolName : symbol);
    }

    void addFrame(const perf::Frame& frame) {
        if (lines_.isUnterminated() && frame.path.empty() && hasModules_)
            profile_.notices.addDamage(lines_.number(), "the file is cut off");
        hasModules_ = !frame.path.empty();
        limits::checkDepth(path_.size() + inlined_.size() + 1);
        // An inlined function is in the module of the frame that follows at the same address.
        if (!inlined_.empty() && (frame.path != "inlined" || frame.address != inlinedAt_))
            addInlined(frame.address == inlinedAt_ ? frame.path : "");
        if (frame.path == "inlined") {
            inlined_.emplace_back(frame.symbol);
            inlinedAt_ = frame.address;
        } else {
            path_.push_back(functionOf(frame.path, frame.symbol));
        }
    }

    void addInlined(std::string_view path) {
        for (const std::string& symbol : inlined_)
            path_.push_back(functionOf(path, symbol));
        inlined_.clear();
    }

    void finishSample() {
        isSkipping_ = false;
        if (!sample_)
            return;
        addInlined({});
        if (const auto frame = path_.empty() ? perf::frameInHeader(headerRest_) : std::nullopt)
            path_.push_back(functionOf(frame->path, frame->symbol));
        std::ranges::reverse(path_);
        stacks_.addStack(sample_->section, path_);
        stacks_.addCost(sample_->metric, {sample_->weight});
        path_.clear();
        sample_.reset();
    }

    void nameSections() {
        bool isOneProgram = true;
        for (std::size_t index = 0; index < threads_.size(); ++index) {
            const Thread &thread = threads_[index], &first = threads_.front();
            Section& section = profile_.sections[index];
            section.name = trimmed(thread.command + " " + thread.id);
            section.label = trimmed(thread.id + " " + thread.command);
            isOneProgram &=
                thread.command == first.command || (!first.process.empty() && thread.process == first.process);
        }
        if (isOneProgram && !threads_.empty())
            profile_.dumps.back().program = threads_.front().command;
    }

    Profile& profile_;
    LineReader lines_;
    bool goesByColumns_;
    std::vector<Thread> threads_;
    tsl::robin_map<std::string, std::size_t> sectionOfThread_;
    std::vector<std::string> events_, inlined_;
    std::optional<Sample> sample_;
    std::vector<FunctionId> path_;
    std::string key_, headerRest_, inlinedAt_;
    bool isSkipping_ = false, hasHeaders_ = false, hasCertainHeaders_ = false, hasModules_ = false;
    StackBuilder stacks_;
};

void readData(const Reading& reading) {
    const ToolFile data(reading.source.path, reading.input);
    // Linker names are asked for, because perf's own demangling drops the arguments that tell overloads apart.
    Input script = runTool("perf", {"script", "--header", "--no-demangle", "--fields", "+pid", "--input", data.path()},
                           reading.progress, reading.profile.notices);
    PerfReader(script, reading.profile).read();
}

} // namespace

extern const Format kPerfScriptFormat{
    "perf-script", "perf script text", perf::recognisesScript,
    [](const Reading& reading) { PerfReader(reading.input, reading.profile).read(); }};

extern const Format kPerfDataFormat{
    "perf-data", "perf.data",
    [](std::string_view head) { return head.starts_with("PERFILE2") || head.starts_with("2ELIFREP"); }, readData};

} // namespace capview
