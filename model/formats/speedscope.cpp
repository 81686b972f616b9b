// speedscope's JSON: profiles of weighted samples or of open and close events, which share one table of frames.

#include "model/base/limits.h"
#include "model/formats/format.h"
#include "model/formats/pseudo_frames.h"
#include "model/io/json_reader.h"
#include "model/profile/decimal_scale.h"
#include "model/profile/event_builder.h"

#include <algorithm>
#include <unordered_map>

namespace capview {
namespace {

/// A character, so that a stack is a string and can be hashed.
using FrameIndex = char32_t;

FrameIndex frameIndexOf(const JsonValue& value) {
    const std::int64_t index = value.integer();
    return std::in_range<std::uint32_t>(index) ? index : ~FrameIndex{0};
}

/// These write a run of samples with the same frame as a pair of events, which looks like one call but may be millions.
bool isSampler(std::string_view exporter) {
    return exporter.starts_with("Microsoft.Diagnostics.Tracing") || exporter.starts_with("dotnet-trace") ||
           exporter.starts_with("pyinstrument") || exporter.starts_with("CapView");
}

/// These write each sample of a script, with the line that each call had reached. Others give where a function starts.
bool isLineSampler(std::string_view exporter) {
    return exporter.starts_with("py-spy") || exporter.starts_with("rbspy") || exporter.starts_with("Austin");
}

bool isScript(std::string_view file) {
    constexpr std::string_view kEndings[] = {".py", ".rb", ".php", ".js", ".mjs", ".cjs", ".ts", ".lua"};
    return std::ranges::any_of(kEndings, [&](std::string_view ending) { return file.ends_with(ending); });
}

std::uint32_t placeOf(const JsonValue& value) {
    const std::int64_t place = value.integer();
    return std::in_range<std::uint32_t>(place) ? place : 0;
}

struct Frame {
    std::string name, file;
    Position position;
};

struct Event {
    Decimal at;
    FrameIndex frame = ~FrameIndex{0};
    bool opens = false;
};

/// Holds each stack once, since most samples repeat an earlier one.
class StackTable {
public:
    using Id = std::uint32_t;

    Id intern(const std::u32string& frames) {
        const auto [found, isNew] = ids_.try_emplace(frames, static_cast<Id>(stacks_.size()));
        if (isNew)
            stacks_.push_back(&found->first);
        return found->second;
    }
    std::u32string_view operator[](Id stack) const { return *stacks_[stack]; }

private:
    std::unordered_map<std::u32string, Id> ids_;
    std::vector<const std::u32string*> stacks_;
};

/// One profile of the file. Its unit and the frames may come after its figures, so those wait here.
struct Part {
    std::string name, unit;
    Decimal start;
    std::vector<StackTable::Id> stacks;
    std::vector<Decimal> weights;
    std::vector<Event> events;
    std::size_t metric = 0;
    int exponent = 0; ///< From the file's figures to costs.
};

class SpeedscopeReader {
public:
    explicit SpeedscopeReader(Profile& profile) : profile_(profile) {
        root_["name"].into(name_);
        root_["exporter"].into(exporter_);
        JsonPlace& frame = root_["shared"]["frames"].entries("name");
        frame.onBegin = [this] { frames_.emplace_back(); };
        frame["name"].onValue = [this](const JsonValue& value) { value.copyTo(frames_.back().name); };
        frame["file"].onValue = [this](const JsonValue& value) { value.copyTo(frames_.back().file); };
        frame["line"].onValue = [this](const JsonValue& value) { frames_.back().position.line = placeOf(value); };
        frame["col"].onValue = [this](const JsonValue& value) { frames_.back().position.column = placeOf(value); };
        attachPart(root_["profiles"][kItems]);
    }

    void read(Input& input) {
        readJson(input, root_, profile_.notices);
        for (const Frame& frame : std::exchange(frames_, {}))
            addFrame(frame);
        chooseMetrics();
        Dump& dump = profile_.dumps.emplace_back();
        for (const auto& [label, text] : {std::pair{"Name", name_}, {"Written by", exporter_}})
            if (!text.empty())
                dump.facts.emplace_back(label, text);
        for (Part& part : parts_)
            addSection(std::exchange(part, {}));
        profile_.notices.addCountedDamage(missingFrames_, "frames that are not in the table are shown as ???");
        profile_.notices.addCountedDamage(
            unweighed_, "samples without a weight or a stack, and events without a time, are left out");
        profile_.notices.addCountedDamage(misclosed_, "frames that were closed out of turn, or never, are repaired");
        profile_.notices.addCountedDamage(backwards_, "events that go back in time are moved forward");
    }

private:
    void attachPart(JsonPlace& part) {
        part.onBegin = [this] {
            limits::checkSections(parts_.size() + 1);
            parts_.emplace_back();
        };
        part["name"].onValue = [this](const JsonValue& value) { value.copyTo(parts_.back().name); };
        part["unit"].onValue = [this](const JsonValue& value) { value.copyTo(parts_.back().unit); };
        part["startValue"].onValue = [this](const JsonValue& value) {
            parts_.back().start = value.number().value_or(Decimal());
        };
        part["weights"][kItems].onValue = [this](const JsonValue& value) {
            unweighed_ += !value.number();
            parts_.back().weights.push_back(value.number().value_or(Decimal()));
        };
        JsonPlace& stack = part["samples"][kItems];
        stack.onBegin = [this] { stack_.clear(); };
        stack[kItems].onValue = [this](const JsonValue& value) { stack_.push_back(frameIndexOf(value)); };
        stack.onEnd = [this] { parts_.back().stacks.push_back(stacks_.intern(stack_)); };

        JsonPlace& event = part["events"].entries("at");
        event.onBegin = [this] {
            event_ = {};
            at_.reset();
            type_.clear();
        };
        event["type"].into(type_);
        event["at"].into(at_);
        event["frame"].onValue = [this](const JsonValue& value) { event_.frame = frameIndexOf(value); };
        event.onEnd = [this] {
            if (at_ && (type_ == "O" || type_ == "C"))
                parts_.back().events.push_back({*at_, event_.frame, type_ == "O"});
            else
                ++unweighed_;
        };
    }

    void addFrame(const Frame& frame) {
        FunctionTable& functions = profile_.functions;
        const bool isSite = isLineSampler(exporter_);
        const FunctionId function = functions.intern(frame.file.empty() ? "" : functions.addModule(frame.file),
                                                     frame.name.empty() ? kUnknownName : frame.name, frame.file,
                                                     isSite || frame.file.empty() ? Position() : frame.position);
        if (isSampler(exporter_) && isPseudoFrame(frame.name))
            functions.mark(function, Trait::Synthetic);
        else if (isScript(frame.file))
            functions.mark(function, Trait::Script);
        functions_.push_back(function);
        if (isSite)
            sites_.push_back(
                frame.position.line == 0
                    ? kNoSite
                    : profile_.sites.intern({function, profile_.sites.internFile(frame.file), frame.position.line}));
    }

    /// A metric for each kind of unit, since times, bytes and plain weights cannot be added.
    void chooseMetrics() {
        std::vector<Metric>& metrics = profile_.metrics;
        std::vector<DecimalScale> scales;
        for (Part& part : parts_) {
            const std::string unit = nanosecondExponentOf(part.unit) ? "ns" : part.unit.empty() ? "none" : part.unit;
            part.metric = std::ranges::find(metrics, unit, &Metric::unit) - metrics.begin();
            if (part.metric == metrics.size())
                profile_.addMetric({unit == "ns" ? "time" : unit == "none" ? "weight" : unit, unit});
            if (part.events.empty() ? unit == "ns" || isLineSampler(exporter_) : isSampler(exporter_))
                metrics[part.metric].method = Metric::Method::Sampled;
            scales.resize(metrics.size());
            if (unit == "ns")
                continue;
            for (const Decimal& weight : part.weights)
                scales[part.metric].admit(weight);
            for (const Event& event : part.events)
                scales[part.metric].admit(event.at);
            metrics[part.metric].decimals = scales[part.metric].decimals();
        }
        for (Part& part : parts_)
            part.exponent = nanosecondExponentOf(part.unit).value_or(metrics[part.metric].decimals);
        if (metrics.empty())
            metrics = {{"weight", "none"}};
        // Other writers may join like samples into one.
        if (isLineSampler(exporter_) && metrics.size() == 1) {
            metrics.front().sampleCounts = 1;
            profile_.addMetric({"samples", "samples"});
        }
    }

    FunctionId functionOf(FrameIndex frame) {
        if (frame < functions_.size())
            return functions_[frame];
        ++missingFrames_;
        return profile_.functions.intern({}, kUnknownName);
    }

    void addSection(const Part& part) {
        const bool isEvented = !part.events.empty(), hasCalls = isEvented && !isSampler(exporter_);
        SectionBuilder section({profile_.metrics.size(), hasCalls, hasCalls});
        if (isEvented)
            addEvents(part, {section, part.metric, profile_.metrics[part.metric].isTime()});
        else
            addSamples(part, section);
        section.finish(profile_.addSection(part.name, part.name));
    }

    SectionBuilder::Call callOf(std::u32string_view stack, SectionBuilder& section) {
        if (stack.empty())
            return section.child({}, profile_.functions.intern({}, kNoStackName));
        SectionBuilder::Call call;
        for (const FrameIndex frame : stack)
            call = section.child(call, functionOf(frame), frame < sites_.size() ? sites_[frame] : kNoSite);
        return call;
    }

    /// Samples of time follow each other without gaps.
    void addSamples(const Part& part, SectionBuilder& section) {
        const Metric& metric = profile_.metrics[part.metric];
        const std::size_t count = std::min(part.stacks.size(), part.weights.size());
        unweighed_ += std::abs(std::ssize(part.stacks) - std::ssize(part.weights));
        Time time = metric.isTime() ? part.start.scaled(part.exponent) : kUnknown;
        IdMap<StackTable::Id, SectionBuilder::Call> calls;
        for (std::size_t index = 0; index < count; ++index) {
            const auto [call, isNew] = calls.try_emplace(part.stacks[index]);
            if (isNew)
                call.value() = callOf(stacks_[part.stacks[index]], section);
            const Cost weight = part.weights[index].scaled(part.exponent);
            section.addSample(call->second, {time});
            section.addCost(part.metric, weight);
            if (metric.sampleCounts)
                section.addCost(*metric.sampleCounts, 1);
            if (metric.isTime())
                addTo(time, std::max<Cost>(weight, 0));
        }
    }

    void addEvents(const Part& part, EventBuilder calls) {
        std::vector<FrameIndex> open;
        IdMap<FrameIndex, std::uint32_t> timesOpen;
        Cost now = kUnknown;
        const auto leave = [&](bool incomplete) {
            calls.leave(now, incomplete);
            --timesOpen[open.back()];
            open.pop_back();
        };
        for (const Event& event : part.events) {
            const Cost at = event.at.scaled(part.exponent);
            backwards_ += at < now;
            now = std::max(now, at);
            if (event.opens) {
                calls.enter(functionOf(event.frame), now);
                open.push_back(event.frame);
                ++timesOpen[event.frame];
            } else if (timesOpen[event.frame] == 0) {
                ++misclosed_;
            } else {
                for (; open.back() != event.frame; ++misclosed_)
                    leave(false);
                leave(false);
            }
        }
        for (; !open.empty(); ++misclosed_)
            leave(true);
    }

    Profile& profile_;
    JsonPlace root_;
    std::string name_, exporter_, type_;
    std::optional<Decimal> at_;
    Event event_;
    std::vector<Frame> frames_;
    std::vector<FunctionId> functions_;
    std::vector<SiteId> sites_; ///< One for each frame, or none.
    std::u32string stack_;
    StackTable stacks_;
    std::vector<Part> parts_;
    Count missingFrames_ = 0, unweighed_ = 0, misclosed_ = 0, backwards_ = 0;
};

bool recognises(std::string_view head) {
    return hasJsonPath(head, {"shared/frames", "profiles/[]/startValue", "profiles/[]/endValue", "profiles/[]/weights",
                              "profiles/[]/events/[]/frame", "profiles/[]/samples/[]/[]"});
}

} // namespace

extern const Format kSpeedscopeFormat{"speedscope", "speedscope JSON", recognises, [](const Reading& reading) {
                                          SpeedscopeReader(reading.profile).read(reading.input);
                                      }};

} // namespace capview
