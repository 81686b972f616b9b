#include "model/formats/v8/v8_profile.h"

#include "model/base/prefetch.h"
#include "model/base/progress.h"

#include <algorithm>

namespace capview {
namespace {

/// Adds samples to a section, and with each the calls that lead to it.
class SampleAdder {
public:
    SampleAdder(const V8Profile& v8, SectionBuilder& section, std::size_t metric, Profile& profile)
        : section_(section), profile_(profile), metric_(metric),
          counts_(profile.metrics[metric].sampleCounts.value_or(metric)) {
        frames_.resize(v8.nodes.size() + 1);
        for (const V8Profile::Node& node : v8.nodes)
            (isSmall(node.id) ? frames_[node.id] : otherFrames_[node.id]) = {node.parent, node.function};
        for (const auto& [child, parent] : v8.parentOfChild)
            if (Frame* frame = frameOf(child))
                frame->parent = parent;
    }

    /// Makes an `add` that follows soon quicker.
    void expect(const V8Profile::Sample& sample) const {
        if (isSmall(sample.node))
            prefetch(&frames_[sample.node]);
    }

    void add(const V8Profile::Sample& sample) {
        Frame* const frame = frameOf(sample.node);
        SectionBuilder::Call call{frame && frame->node != kNoNode ? frame->node : find(sample.node)};
        if (call.node == kRoot) {
            call = section_.child({}, profile_.functions.intern({}, kNoStackName));
        } else if (frame && sample.line > 0) {
            call = atLine(call.node, sample.line);
        } else if (frame) {
            addTo(frame->weight, sample.weight);
            ++frame->samples;
        }
        section_.addSample(call, {sample.time});
        section_.addCost(metric_, sample.weight);
        if (counts_ != metric_)
            section_.addCost(counts_, 1);
    }

    /// V8 counts a node's lines apart from its samples, so the lines share the node's cost in proportion.
    void shareAmongLines(std::span<const V8Profile::Ticks> ticks) {
        const Frame* found = frameOf(ticks.front().node);
        if (!found || found->samples == 0)
            return;
        const Frame& frame = *found;
        double all = 0, before = 0;
        for (const V8Profile::Ticks& line : ticks)
            all += static_cast<double>(line.count);
        for (const V8Profile::Ticks& line : ticks) {
            const double after = before + static_cast<double>(line.count);
            const auto shareOf = [&](Cost cost) {
                return roundedCost(static_cast<double>(cost) * (after / all)) -
                       roundedCost(static_cast<double>(cost) * (before / all));
            };
            const SitePathId path = atLine(frame.node, line.line).sitePath;
            section_.addSiteCost(path, metric_, shareOf(frame.weight));
            if (counts_ != metric_)
                section_.addSiteCost(path, counts_, shareOf(frame.samples));
            before = after;
        }
    }

    void reportFlaws() const {
        profile_.notices.addCountedDamage(lost_,
                                          "stack frames that are missing, or their own callers, are shown as ???");
    }

private:
    struct Frame {
        std::int64_t parent = kUnknown;
        FunctionId function = kNoFunction;
        NodeId node = kNoNode;
        // Of its samples that have no line.
        Cost weight = 0;
        std::uint32_t samples = 0;
        bool isVisited = false;
    };

    bool isSmall(std::int64_t id) const { return id >= 0 && id < std::ssize(frames_); }

    /// Null if there is none.
    Frame* frameOf(std::int64_t id) {
        if (isSmall(id))
            return frames_[id].function == kNoFunction ? nullptr : &frames_[id];
        const auto found = otherFrames_.find(id);
        return found == otherFrames_.end() ? nullptr : &found.value();
    }

    SectionBuilder::Call atLine(NodeId node, std::int64_t line) {
        const CallTree& rows = section_.tree().rows();
        const FunctionId function = rows.function[node];
        const FileId file = profile_.sites.internFile(profile_.functions.file(function));
        return section_.child({rows.parent[node]}, function,
                              profile_.sites.intern({function, file, static_cast<std::uint32_t>(line)}));
    }

    NodeId find(std::int64_t id) {
        TreeBuilder& tree = section_.tree();
        NodeId node = kNoNode;
        while (node == kNoNode) {
            Frame* const frame = frameOf(id);
            if (!frame || (frame->isVisited && frame->node == kNoNode)) {
                ++lost_;
                node = tree.child(kRoot, profile_.functions.intern({}, kUnknownName));
            } else if (frame->isVisited) {
                node = frame->node;
            } else {
                frame->isVisited = true;
                unplaced_.push_back(frame);
                id = frame->parent;
                node = id == kUnknown ? kRoot : kNoNode;
            }
        }
        for (; !unplaced_.empty(); unplaced_.pop_back()) {
            Frame& frame = *unplaced_.back();
            frame.node = node = frame.function == kProgramFunction ? node : tree.child(node, frame.function);
        }
        return node;
    }

    SectionBuilder& section_;
    Profile& profile_;
    std::size_t metric_, counts_;
    std::vector<Frame> frames_; ///< By id, since writers mostly count their nodes from 1.
    IdMap<std::int64_t, Frame> otherFrames_;
    std::vector<Frame*> unplaced_;
    Count lost_ = 0;
};

template <typename Value>
void appendAll(const std::vector<Value>& from, std::vector<Value>& to) {
    to.insert(to.end(), from.begin(), from.end());
}

} // namespace

void V8Profile::append(V8Profile piece) {
    // A piece with too few or too many gaps or lines must not shift those of all later pieces.
    piece.gaps.resize(piece.samples.size());
    if (!piece.lines.empty())
        lines.resize(samples.size());
    appendAll(piece.nodes, nodes);
    appendAll(piece.parentOfChild, parentOfChild);
    appendAll(piece.ticks, ticks);
    appendAll(piece.samples, samples);
    appendAll(piece.gaps, gaps);
    appendAll(piece.lines, lines);
    lines.resize(std::min(lines.size(), samples.size()));
    start = start ? start : piece.start;
}

std::vector<V8Profile::Sample> V8Profile::takeTimedSamples(Notices& notices) {
    notices.addCountedDamage(std::ssize(samples) - std::ssize(gaps), "samples without a time are left out");
    notices.addCountedDamage(std::ssize(gaps) - std::ssize(samples), "times without a sample are left out");
    std::vector<Sample> timed(std::min(samples.size(), gaps.size()));
    Time time = start.value_or(Decimal()).scaled(3);
    for (std::size_t index = 0; index < timed.size(); ++index) {
        capview::addTo(time, gaps[index]);
        timed[index] = {time, 0, samples[index], index < lines.size() ? lines[index] : 0};
    }
    for (std::vector<std::int64_t>* taken : {&samples, &gaps, &lines})
        *taken = std::vector<std::int64_t>();
    // A negative gap means that the samples were written out of order.
    if (!std::ranges::is_sorted(timed, {}, &Sample::time))
        std::ranges::stable_sort(timed, {}, &Sample::time);
    for (std::size_t index = 1; index < timed.size(); ++index)
        timed[index - 1].weight = difference(timed[index].time, timed[index - 1].time);
    return timed;
}

std::vector<V8Profile::Sample> V8Profile::countedSamples() const {
    std::vector<Sample> counted;
    counted.reserve(samples.size());
    for (const std::int64_t id : samples)
        counted.push_back({kUnknown, 1, id});
    for (const Node& node : nodes)
        if (samples.empty() && node.hits > 0)
            counted.push_back({kUnknown, node.hits, node.id});
    return counted;
}

void V8Profile::addTo(SectionBuilder& section, std::span<const Sample> chosen, std::size_t metric,
                      Profile& profile) const {
    SampleAdder adder(*this, section, metric, profile);
    constexpr std::size_t kSamplesAhead = 16;
    for (std::size_t index = 0; index < chosen.size(); stopIfCancelled(++index)) {
        adder.expect(chosen[std::min(index + kSamplesAhead, chosen.size() - 1)]);
        adder.add(chosen[index]);
    }
    for (auto first = ticks.begin(), last = first; first != ticks.end(); first = last) {
        last = std::find_if(first, ticks.end(), [&](const Ticks& next) { return next.node != first->node; });
        adder.shareAmongLines({first, last});
    }
    adder.reportFlaws();
}

} // namespace capview
