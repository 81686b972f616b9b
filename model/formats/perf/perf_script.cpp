// The text of `perf script`: for each sample a header, then its frames, innermost first.

#include "model/formats/facts.h"
#include "model/formats/format.h"
#include "model/formats/perf/event_metrics.h"
#include "model/formats/perf/gaps.h"
#include "model/formats/perf/perf_survey.h"
#include "model/formats/perf/script_stack.h"
#include "model/io/line_reader.h"
#include "model/io/scan.h"

#include <algorithm>

namespace capview {
namespace {

constexpr auto npos = std::string_view::npos;

class PerfReader {
public:
    PerfReader(Input& input, Profile& profile)
        : profile_(profile), lines_(input), goesByColumns_(perf::goesByColumns(input.head())), metrics_(profile),
          stacks_(profile) {
        profile.dumps.emplace_back();
    }

    void read() {
        for (std::string_view text; lines_.next(text);) {
            if (addIndentedFrame(text))
                continue;
            if (sample_ && lines_.isUnterminated() && trimmedRight(text).empty())
                profile_.notices.addDamage(lines_.number(), "the file is cut off");
            else if (trimmedRight(text).empty())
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
        metrics_.finish();
        stacks_.finish();
        stack_.finish();
        nameSections();
        perf::noteLosses(profile_, lost_, stack_.samples());
    }

private:
    struct Thread {
        std::string command, process, id;
    };
    struct Sample {
        std::size_t section;
        perf::EventMetrics::Columns columns;
        Cost weight;
        Moment moment;
    };

    /// Most of what `--header` prints is perf's own bookkeeping.
    void readFact(std::string_view text) {
        const std::size_t colon = text.find(':');
        if (colon == npos)
            return;
        Dump& dump = profile_.dumps.back();
        const std::string_view label = trimmed(text.substr(0, colon)), value = trimmed(text.substr(colon + 1));
        if (label == "cmdline")
            dump.process.command = value;
        for (const auto& [printed, shown] : {std::pair("captured on", "Recorded"),
                                             {"cpudesc", "Processor"},
                                             {"os release", "Kernel"},
                                             {"perf version", "perf version"}})
            if (label == printed)
                addFreeFact(dump.facts, shown, value);
    }

    void readLine(std::string_view text) {
        const perf::Line line(text, sample_.has_value());
        if (line.header) {
            startSample(*line.header);
        } else if (line.frame && sample_) {
            addFrame(*line.frame, text);
        } else if (line.frame) {
            if (!std::exchange(isSkipping_, true))
                profile_.notices.addDamage(lines_.number(), "skipped, because these frames have no sample's header");
        } else if (sample_ && perf::isSourcePlace(text)) {
            addFrameOfHeader();
            stack_.addSourcePlace(trimmed(text));
        } else {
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

    void startSample(const perf::SampleHeader& header) {
        finishSample();
        if (std::string_view rest = header.rest; skipPrefix(rest, "PERF_RECORD_LOST lost "))
            lost_ += parseInteger<std::uint32_t>(rest).value_or(0);
        if (header.event.starts_with("PERF_RECORD_") || header.rest.starts_with("PERF_RECORD_"))
            return;
        if (!header.isCertain() && hasCertainHeaders_) {
            profile_.notices.addDamage(lines_.number(), "skipped, because the sample's header is not whole");
            isSkipping_ = true;
            return;
        }
        hasCertainHeaders_ = header.isCertain();
        if (header.event.empty() && !events_.empty() && !events_.front().first.empty()) {
            profile_.notices.addDamage(lines_.number(), "skipped, because the sample names no event");
            isSkipping_ = true;
            return;
        }
        sample_ = {sectionOf(header), metrics_.take(eventOf(header)), header.period.value_or(1), momentOf(header)};
        headerRest_ = header.rest;
    }

    std::size_t sectionOf(const perf::SampleHeader& header) {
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

    std::size_t eventOf(const perf::SampleHeader& header) {
        for (const auto& [printed, event] : events_)
            if (printed == header.event)
                return event;
        const std::string_view name = !header.event.empty() ? header.event : header.period ? "events" : "samples";
        const auto weight = header.period ? perf::weightByName(name) : perf::EventMetrics::Weight::One;
        return events_.emplace_back(header.event, metrics_.add(name, weight)).second;
    }

    Moment momentOf(const perf::SampleHeader& header) {
        if (!header.processor)
            return {header.time};
        const auto [found, isNew] = labelsOfProcessor_.try_emplace(*header.processor);
        if (isNew)
            found.value() = profile_.labels.intern({{"cpu", std::to_string(*header.processor)}});
        return {header.time, found->second};
    }

    /// The usual line, which needs none of the tests that the others do.
    bool addIndentedFrame(std::string_view text) {
        if (!sample_ || !text.starts_with('\t'))
            return false;
        if (stack_.addKnown(text))
            return true;
        const std::optional<perf::Frame> frame = perf::parseFrame(text);
        if (frame)
            addFrame(*frame, text);
        return frame.has_value();
    }

    void addFrame(const perf::Frame& frame, std::string_view text) {
        if (lines_.isUnterminated() && frame.path.empty() && hasModules_)
            profile_.notices.addDamage(lines_.number(), "the file is cut off");
        hasModules_ = !frame.path.empty();
        stack_.add(frame, text);
    }

    void addFrameOfHeader() {
        if (const auto frame = stack_.empty() ? perf::frameInHeader(headerRest_) : std::nullopt)
            stack_.add(*frame);
    }

    void finishSample() {
        isSkipping_ = false;
        if (!sample_)
            return;
        addFrameOfHeader();
        stack_.moveTo(stacks_, sample_->section, sample_->moment);
        stacks_.addCost(sample_->columns.cost, {sample_->weight});
        if (sample_->columns.count)
            stacks_.addCost(*sample_->columns.count, {1});
        sample_.reset();
    }

    void nameSections() {
        bool isOneProgram = true;
        for (std::size_t index = 0; index < threads_.size(); ++index) {
            const Thread &thread = threads_[index], &first = threads_.front();
            describeThread(profile_.sections[index], thread.command, thread.id);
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
    perf::EventMetrics metrics_;
    std::vector<std::pair<std::string, std::size_t>> events_;
    IdMap<std::uint32_t, LabelSetId> labelsOfProcessor_;
    std::optional<Sample> sample_;
    perf::ScriptStack stack_{profile_};
    std::string key_, headerRest_;
    Count lost_ = 0;
    bool isSkipping_ = false, hasHeaders_ = false, hasCertainHeaders_ = false, hasModules_ = false;
    StackBuilder stacks_;
};

} // namespace

extern const Format kPerfScriptFormat{
    "perf-script", "perf script text", perf::recognisesScript,
    [](const Reading& reading) { PerfReader(reading.input, reading.profile).read(); }};

} // namespace capview
