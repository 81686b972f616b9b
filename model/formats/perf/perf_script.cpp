// The text of `perf script`: for each sample a header, then its frames, innermost first.

#include "model/base/limits.h"
#include "model/formats/facts.h"
#include "model/formats/format.h"
#include "model/formats/perf/event_metrics.h"
#include "model/formats/perf/gaps.h"
#include "model/formats/perf/perf_line.h"
#include "model/formats/perf/perf_survey.h"
#include "model/io/line_reader.h"
#include "model/io/scan.h"
#include "model/profile/stack_builder.h"
#include "model/text/units.h"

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
            if (trimmedRight(text).empty())
                finishSample();
            else if (sample_ && addKnownFrame(text))
                continue;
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
        nameSections();
        addNotices();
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
    struct Inlined {
        std::string symbol, place;
    };
    struct KeyHash {
        std::size_t operator()(const FunctionTable::Key& key) const { return key.bits[0]; }
    };
    struct Call {
        FunctionId function;
        SiteId site;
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
            addSourcePlace(trimmed(text));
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

    void startSample(const perf::Header& header) {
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

    std::size_t eventOf(const perf::Header& header) {
        for (const auto& [printed, event] : events_)
            if (printed == header.event)
                return event;
        const std::string_view name = !header.event.empty() ? header.event : header.period ? "events" : "samples";
        const auto weight = header.period ? perf::weightByName(name) : perf::EventMetrics::Weight::One;
        return events_.emplace_back(header.event, metrics_.add(name, weight)).second;
    }

    Moment momentOf(const perf::Header& header) {
        if (!header.processor)
            return {header.time};
        const auto [found, isNew] = labelsOfProcessor_.try_emplace(*header.processor);
        if (isNew)
            found.value() = profile_.labels.intern({{"cpu", std::to_string(*header.processor)}});
        return {header.time, found->second};
    }

    std::string_view moduleOf(std::string_view path) {
        if (path.empty() || path == "[unknown]")
            return {};
        return profile_.functions.addModule(path);
    }

    Call callAt(const perf::Frame& frame, std::string_view module, bool isInlined = false) {
        const FunctionId function =
            profile_.functions.intern(module, frame.symbol.empty() ? kNoSymbolName : frame.symbol);
        if (isInlined)
            profile_.functions.mark(function, Trait::Inlined);
        const auto address = parseInteger<std::uint64_t>(frame.address, 16).value_or(0);
        return {function, profile_.sites.intern({.function = function, .isInlined = isInlined, .address = address})};
    }

    void push(Call call) {
        limits::checkDepth(path_.size() + 1);
        path_.push_back(call.function);
        sites_.push_back(call.site);
    }

    /// Most lines of a long text have been there before.
    bool addKnownFrame(std::string_view text) {
        if (!inlined_.empty() || !text.starts_with('\t'))
            return false;
        const auto found = knownFrames_.find(FunctionTable::keyOf({}, text));
        if (found != knownFrames_.end())
            push(found->second);
        return found != knownFrames_.end();
    }

    void addFrame(const perf::Frame& frame, std::string_view text) {
        if (lines_.isUnterminated() && frame.path.empty() && hasModules_)
            profile_.notices.addDamage(lines_.number(), "the file is cut off");
        hasModules_ = !frame.path.empty();
        if (!inlined_.empty() && frame.address != inlinedAt_)
            addInlined({});
        if (frame.path == "inlined") {
            limits::checkDepth(inlined_.size() + 1);
            inlined_.push_back({std::string(frame.symbol)});
            inlinedAt_ = frame.address;
            return;
        }
        const std::string_view module = moduleOf(frame.path);
        addInlined(module);
        const Call call = callAt(frame, module);
        push(call);
        if (!frame.path.empty())
            knownFrames_.emplace(FunctionTable::keyOf({}, text), call);
    }

    /// An inlined function is in the module of the frame that follows at the same address. perf prints no such frame
    /// for a function that the compiler has cloned, and then the module is not known.
    void addInlined(std::string_view module) {
        for (const Inlined& call : inlined_) {
            push(callAt({inlinedAt_, call.symbol}, module, !module.empty() || &call != &inlined_.back()));
            if (!call.place.empty())
                placeLastFrame(call.place);
        }
        inlined_.clear();
    }

    /// What `-F +srcline` prints: `file:line`, or something else where it has none.
    void addSourcePlace(std::string_view place) {
        if (!inlined_.empty()) {
            inlined_.back().place = place;
            return;
        }
        addFrameOfHeader();
        if (!path_.empty())
            placeLastFrame(place);
    }

    void placeLastFrame(std::string_view place) {
        Site site = profile_.sites[sites_.back()];
        if (constexpr std::string_view kMark = " (inlined)"; place.ends_with(kMark)) {
            place.remove_suffix(kMark.size());
            site.isInlined = true;
            profile_.functions.mark(site.function, Trait::Inlined);
        }
        const std::size_t colon = findLast(place, ':');
        site.line = colon == npos ? 0 : parseInteger<std::uint32_t>(place.substr(colon + 1)).value_or(0);
        site.file = site.line == 0 ? 0 : profile_.sites.internFile(place.substr(0, colon));
        sites_.back() = profile_.sites.intern(site);
    }

    void addFrameOfHeader() {
        if (const auto frame = path_.empty() ? perf::frameInHeader(headerRest_) : std::nullopt)
            push(callAt(*frame, moduleOf(frame->path)));
    }

    /// perf ends a stack that it could not unwind with an address of all ones, and stops at a depth unless told not to.
    void markIfCut() {
        constexpr std::ptrdiff_t kUsualLimit = 127;
        ++samples_;
        const bool hasFailed = path_.size() > 1 && profile_.sites[sites_.back()].address == ~std::uint64_t{0};
        const auto isOnStack = [&](SiteId site) { return !profile_.sites[site].isInlined; };
        const std::ptrdiff_t depth = std::ssize(sites_) < kUsualLimit ? 0 : std::ranges::count_if(sites_, isOnStack);
        deepest_ = std::max(deepest_, depth);
        if (!hasFailed && (depth != kUsualLimit || deepest_ != kUsualLimit))
            return;
        if (hasFailed) {
            path_.pop_back();
            sites_.pop_back();
        }
        push(callAt({{}, kCutOffName}, {}));
        ++cut_;
    }

    void addNotices() {
        perf::noteLosses(profile_, lost_, samples_);
        if (shareOf(cut_, samples_) >= perf::kLeastNoticed)
            profile_.notices.add(formatShare(shareOf(cut_, samples_)) + " of the samples are under " + std::string(kCutOffName) +
                                 ", because perf did not print their outer callers");
    }

    void finishSample() {
        isSkipping_ = false;
        if (!sample_)
            return;
        addInlined({});
        addFrameOfHeader();
        markIfCut();
        std::ranges::reverse(path_);
        std::ranges::reverse(sites_);
        stacks_.addStack(sample_->section, path_, sites_, sample_->moment);
        stacks_.addCost(sample_->columns.cost, {sample_->weight});
        if (sample_->columns.count)
            stacks_.addCost(*sample_->columns.count, {1});
        path_.clear();
        sites_.clear();
        sample_.reset();
    }

    void nameSections() {
        bool isOneProgram = true;
        for (std::size_t index = 0; index < threads_.size(); ++index) {
            const Thread &thread = threads_[index], &first = threads_.front();
            Section& section = profile_.sections[index];
            section.name = trimmed(thread.command + " " + thread.id);
            section.label = trimmed(thread.id + " " + thread.command);
            section.threadId = std::max<std::int64_t>(parseInteger(thread.id).value_or(0), 0);
            section.threadName = thread.command;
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
    IdMap<FunctionTable::Key, Call, KeyHash> knownFrames_; ///< By their lines.
    std::vector<Inlined> inlined_;
    std::optional<Sample> sample_;
    std::vector<FunctionId> path_;
    std::vector<SiteId> sites_;
    std::string key_, headerRest_, inlinedAt_;
    Count samples_ = 0, cut_ = 0, lost_ = 0;
    std::ptrdiff_t deepest_ = 0;
    bool isSkipping_ = false, hasHeaders_ = false, hasCertainHeaders_ = false, hasModules_ = false;
    StackBuilder stacks_;
};

} // namespace

extern const Format kPerfScriptFormat{
    "perf-script", "perf script text", perf::recognisesScript,
    [](const Reading& reading) { PerfReader(reading.input, reading.profile).read(); }};

} // namespace capview
