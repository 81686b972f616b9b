// speedscope's JSON: profiles of weighted samples or of open and close events, which share one table of frames.

#include "model/base/limits.h"
#include "model/formats/format.h"
#include "model/io/json_reader.h"
#include "model/profile/decimal_scale.h"
#include "model/profile/span_builder.h"

#include <algorithm>

namespace capview {
namespace {

using FrameIndex = std::uint32_t;

FrameIndex frameIndexOf(const JsonValue& value) {
    const std::int64_t index = value.integer();
    return std::in_range<FrameIndex>(index) ? index : ~FrameIndex{0};
}

/// These write a run of samples with the same frame as a pair of events, which looks like one call but may be millions.
bool isSampler(std::string_view exporter) {
    return exporter.starts_with("Microsoft.Diagnostics.Tracing") || exporter.starts_with("dotnet-trace") ||
           exporter.starts_with("pyinstrument");
}

struct Frame {
    std::string name, file;
};

struct Event {
    Decimal at;
    FrameIndex frame = ~FrameIndex{0};
    bool opens = false;
};

/// One profile of the file. Its unit and the frames may come after its figures, so those wait here.
struct Part {
    std::string name, unit;
    std::vector<FrameIndex> frames;
    std::vector<std::size_t> stackEnds;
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
        JsonPlace& frames = root_["shared"]["frames"];
        frames.afterFlaw = JsonPlace::AfterFlaw::ResumeIfCounted;
        frames[kItems].onBegin = [this] { frames_.emplace_back(); };
        frames[kItems]["name"].onValue = [this](const JsonValue& value) { value.copyTo(frames_.back().name); };
        frames[kItems]["file"].onValue = [this](const JsonValue& value) { value.copyTo(frames_.back().file); };
        attachPart(root_["profiles"][kItems]);
    }

    void read(Input& input) {
        readJson(input, root_, profile_.notices);
        for (const Frame& frame : std::exchange(frames_, {}))
            functions_.push_back(profile_.functions.intern(lastPathPart(frame.file),
                                                           frame.name.empty() ? kUnknownName : frame.name, frame.file));
        chooseMetrics();
        Dump& dump = profile_.dumps.emplace_back();
        for (const auto& [label, text] : {std::pair{"Name", name_}, {"Written by", exporter_}})
            if (!text.empty())
                dump.facts.emplace_back(label, text);
        for (Part& part : parts_)
            addSection(std::exchange(part, {}));
        profile_.notices.addCountedDamage(missingFrames_, "frames that are not in the table are shown as ???");
        profile_.notices.addCountedDamage(unweighed_,
                                          "samples without a weight, and events without a time, are left out");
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
        part["weights"][kItems].onValue = [this](const JsonValue& value) {
            parts_.back().weights.push_back(value.number().value_or(Decimal()));
        };
        JsonPlace& stack = part["samples"][kItems];
        stack[kItems].onValue = [this](const JsonValue& value) { parts_.back().frames.push_back(frameIndexOf(value)); };
        stack.onEnd = [this] { parts_.back().stackEnds.push_back(parts_.back().frames.size()); };

        part["events"].afterFlaw = JsonPlace::AfterFlaw::Resume;
        JsonPlace& event = part["events"][kItems];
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

    /// A metric for each kind of unit, since times, bytes and plain weights cannot be added.
    void chooseMetrics() {
        std::vector<Metric>& metrics = profile_.metrics;
        std::vector<DecimalScale> scales;
        for (Part& part : parts_) {
            const std::string unit = nanosecondExponentOf(part.unit) ? "ns" : part.unit.empty() ? "none" : part.unit;
            part.metric = std::ranges::find(metrics, unit, &Metric::unit) - metrics.begin();
            if (part.metric == metrics.size())
                profile_.addMetric({unit == "ns" ? "time" : unit == "none" ? "weight" : unit, unit});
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
    }

    FunctionId functionOf(FrameIndex frame) {
        if (frame < functions_.size())
            return functions_[frame];
        ++missingFrames_;
        return profile_.functions.intern({}, kUnknownName);
    }

    void addSection(Part part) {
        const bool isEvented = !part.events.empty(), hasCalls = isEvented && !isSampler(exporter_);
        TreeBuilder tree({profile_.metrics.size(), hasCalls, hasCalls});
        if (isEvented)
            addEvents(part, {tree, part.metric});
        else
            addSamples(part, tree);
        profile_.addSection(part.name, part.name).tree = tree.finish();
    }

    void addSamples(Part& part, TreeBuilder& tree) {
        const std::size_t count = std::min(part.stackEnds.size(), part.weights.size());
        unweighed_ += part.stackEnds.size() - count;
        for (FrameIndex& frame : part.frames)
            frame = functionOf(frame);
        for (std::size_t index = 0, start = 0; index < count; start = part.stackEnds[index++]) {
            const auto stack = std::span(part.frames).subspan(start, part.stackEnds[index] - start);
            const NodeId node =
                stack.empty() ? tree.child(kRoot, profile_.functions.intern({}, kNoStackName)) : tree.path(stack);
            tree.addSelf(node, part.metric, part.weights[index].scaled(part.exponent));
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
