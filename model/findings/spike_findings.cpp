#include "model/findings/spike_findings.h"

#include "model/analysis/hot_paths.h"
#include "model/base/progress.h"
#include "model/query/lookup.h"
#include "model/text/units.h"

#include <algorithm>
#include <map>
#include <set>

namespace capview {
namespace {

/// A spike is one call in so many or fewer, is so many times as long as usual, and lasts at least so many ns.
constexpr Count kRarity = 20;
constexpr double kFactor = 10, kLeastLength = 500'000;
/// A busy machine holds up the sampler too, so that its samples are this coarse.
constexpr Cost kLeastWhenBusy = 5'000'000;
constexpr std::size_t kMostTold = 2, kMostLookedInto = 16;

struct Spike {
    NodeId node;  ///< Whose calls are now and then slow.
    NodeId cause; ///< Where those spend their time: `node` itself, or below it.
    Count calls;
    Cost cost; ///< Of all the slow ones.
    double usual;
    bool isCauseRare = false;
};

class SpikeFinder {
public:
    explicit SpikeFinder(FindingList& list) : list_(list), slice_(list.slice), tree_(list.tree) {
        const std::vector<Metric>& metrics = slice_.profile().metrics;
        if (const auto found = std::ranges::find(metrics, Metric::Kind::Waiting, &Metric::kind); found != metrics.end())
            waitingMetric_ = found - metrics.begin();
        if (!waitingMetric_)
            return;
        const std::vector<Cost>& waiting = tree_.costs[*waitingMetric_].total;
        Cost heldUp = waiting[kRoot];
        for (const NodeId node : list.waits.nodes())
            heldUp -= waiting[node];
        isMachineBusy_ = heldUp > (list.total[kRoot] - waiting[kRoot]) / 5;
    }

    std::vector<Spike> find() {
        std::vector<Spike> spikes;
        std::vector<NodeId> uneven;
        for (NodeId node = 1; node < tree_.size(); stopIfCancelled(++node)) {
            if (static_cast<double>(list_.total[node]) < kLeastLength || tree_.marks[node] & TotalUnknown)
                continue;
            if (const std::optional<Spike> spike = spikeThroughRareCall(node))
                spikes.push_back(*spike);
            if (tree_.calls[node] >= kRarity && static_cast<double>(longestOf(node)) >= thresholdOf(node))
                uneven.push_back(node);
        }
        std::ranges::stable_sort(uneven, std::greater(), [&](NodeId node) { return longestOf(node); });
        std::size_t lookedInto = 0;
        for (const NodeId node : uneven) {
            const auto explains = [&](const Spike& spike) {
                return tree_.contains(node, spike.node) || tree_.contains(spike.node, node);
            };
            if (std::ranges::any_of(spikes, explains) || !list_.isUsers(node))
                continue;
            if (const std::optional<Spike> spike = spikeOfLongCalls(node))
                spikes.push_back(*spike);
            if (++lookedInto == kMostLookedInto)
                break;
        }
        return spikes;
    }

private:
    Cost longestOf(NodeId node) const { return tree_.lengths[node].longest; }

    bool hasSpread(NodeId node) const {
        return !tree_.spreads.empty() && tree_.spreads[node].calls() == tree_.calls[node];
    }

    /// Whether a tenth of the calls take half as long, or longer.
    bool isCommon(NodeId node, double length) const {
        return hasSpread(node) && 2 * static_cast<double>(tree_.spreads[node].percentile(90)) > length;
    }

    /// The median if it is known, else the mean of all calls but the longest.
    double usualOf(NodeId node) const {
        if (hasSpread(node))
            return static_cast<double>(tree_.spreads[node].percentile(50));
        return meanWithout(node, std::max<Cost>(longestOf(node), 0));
    }

    double meanWithout(NodeId node, Cost cost) const {
        return static_cast<double>(list_.total[node] - cost) / static_cast<double>(tree_.calls[node]);
    }

    double thresholdOf(NodeId node) const { return std::max(kFactor * usualOf(node), kLeastLength); }

    /// Its total without the time in which it merely had no processor, as any call may on a busy machine.
    Cost ownDoing(NodeId node) const {
        if (!waitingMetric_)
            return list_.total[node];
        const Cost running = list_.total[node] - tree_.costs[*waitingMetric_].total[node];
        return std::min(list_.total[node], running + list_.waits.costBetween(node, tree_.end[node]));
    }

    /// A long call that few of its caller's calls make. The spike is that of the outermost caller that it shows in.
    std::optional<Spike> spikeThroughRareCall(NodeId cause) const {
        const Count calls = tree_.calls[cause];
        const auto isRareIn = [&](NodeId node) { return node != kRoot && tree_.calls[node] / kRarity >= calls; };
        if (calls <= 0 || !isRareIn(tree_.parent[cause]) || isBookkeeping(slice_, tree_.function[cause]))
            return std::nullopt;
        const double length = static_cast<double>(ownDoing(cause)) / static_cast<double>(calls);
        NodeId found = kNoNode;
        for (NodeId node = tree_.parent[cause]; isRareIn(node); node = tree_.parent[node]) {
            const double usual = std::min(usualOf(node), meanWithout(node, list_.total[cause]));
            if (length < std::max(kFactor * usual, kLeastLength) || isCommon(node, length))
                break;
            // What only the first call does is setting up.
            const bool isSetUp = calls == 1 && static_cast<double>(tree_.lengths[node].first) >= length;
            if (!isSetUp && list_.isUsers(node))
                found = node;
        }
        if (found == kNoNode || list_.waits.isIdle(cause))
            return std::nullopt;
        const double usual = std::min(usualOf(found), meanWithout(found, list_.total[cause]));
        return Spike{found, cause, calls, list_.total[cause], usual, true};
    }

    /// On a busy machine, input and output that could be done at once wait for a processor too.
    bool waitsByItself(NodeId node) const {
        const Wait wait = list_.waitAround(node);
        return wait != Wait::None && (wait != Wait::InputOutput || !isMachineBusy_);
    }

    /// The slow calls of a node, as far as the input has them one by one.
    struct SlowCalls {
        Count calls = 0;
        Cost cost = 0;
        std::map<NodeId, Cost> totals; ///< Of the nodes below, during these calls.
        bool isKnown = false;
    };

    /// Adds one call, unless its samples show that it merely lacked a processor.
    void addSampledCall(SlowCalls& slow, const Section& section, std::span<const NodeId> places,
                        const SlowCall& call) const {
        const Samples& samples = section.samples;
        const NodeId top = places[call.node];
        std::map<NodeId, Cost> totals;
        for (std::size_t row = firstRowFrom(samples, call.start); row < firstRowFrom(samples, call.end); ++row) {
            const NodeId at = places[samples.stack[row].node(section.sitePaths)];
            if (at == kNoNode || !tree_.contains(top, at) || list_.waits.isIdle(at))
                continue;
            const Cost length = samples.weights[0][row];
            const Cost own =
                length - (!waitingMetric_ || waitsByItself(at) ? 0 : samples.weights[*waitingMetric_][row]);
            // What a sample has beyond the call's end may be all that it has of its own.
            const Cost within = own - std::max<Cost>(samples.time[row] + length - call.end, 0);
            for (NodeId node = at; within > 0 && node != tree_.parent[top]; node = tree_.parent[node])
                totals[node] += within;
        }
        const Cost least = isMachineBusy_ ? kLeastWhenBusy : call.ownLength() / 2;
        if (static_cast<double>(totals[top]) < thresholdOf(top) || totals[top] < least)
            return;
        ++slow.calls;
        slow.cost += call.ownLength();
        for (const auto& [node, cost] : totals)
            slow.totals[node] += cost;
    }

    static void addTracedCall(SlowCalls& slow, const Section& section, std::span<const NodeId> places,
                              const Span& call) {
        ++slow.calls;
        slow.cost += call.length();
        for (std::size_t depth = section.tree.depth[call.node] - 1; depth < section.spans.byDepth.size(); ++depth) {
            const std::vector<Span>& level = section.spans.byDepth[depth];
            for (auto span = std::ranges::lower_bound(level, call.start, {}, &Span::start);
                 span != level.end() && span->start < call.end; ++span)
                if (places[span->node] != kNoNode && places[span->node] != places[section.tree.parent[span->node]])
                    slow.totals[places[span->node]] += span->length();
        }
    }

    SlowCalls slowCallsOf(NodeId node) {
        SlowCalls slow;
        const Sieve sieve(slice_.profile(), slice_.filter());
        const double threshold = thresholdOf(node);
        for (std::size_t part = 0; part < slice_.scope().sections.size(); ++part) {
            stopIfCancelled();
            const Section& section = slice_.profile().sections[slice_.scope().sections[part]];
            if (places_.size() == part)
                places_.push_back(slice_.placesFrom(part));
            const std::vector<NodeId>& places = places_[part];
            const auto isSlow = [&](const Span& call, Time length) {
                return static_cast<double>(length) >= threshold && places[call.node] == node &&
                       places[section.tree.parent[call.node]] != node && sieve.clipped(call) == call;
            };
            slow.isKnown |= !places.empty() && (waitingMetric_ || !section.spans.byDepth.empty());
            for (const SlowCall& call : section.slowestCalls)
                if (!places.empty() && isSlow(call, call.ownLength()))
                    addSampledCall(slow, section, places, call);
            for (const std::vector<Span>& level : section.spans.byDepth)
                for (const Span& call : sieve.spansOf(level))
                    if (!places.empty() && isSlow(call, call.length()))
                        addTracedCall(slow, section, places, call);
        }
        return slow;
    }

    /// Calls that do the usual things for far longer.
    std::optional<Spike> spikeOfLongCalls(NodeId node) {
        SlowCalls slow = slowCallsOf(node);
        if (!slow.isKnown && !waitingMetric_)
            slow = {1, longestOf(node)};
        const bool isSetUp = slow.calls == 1 && tree_.lengths[node].first == longestOf(node);
        if (slow.calls == 0 || slow.calls > tree_.calls[node] / kRarity || isSetUp)
            return std::nullopt;
        const auto weightOf = [&](NodeId below) {
            const auto found = slow.totals.find(below);
            return !slow.isKnown ? longestOf(below) : found == slow.totals.end() ? 0 : found->second;
        };
        NodeId cause = node;
        for (NodeId next = node; next != kNoNode && list_.isUsers(cause);
             next = heaviestChild(tree_, cause, weightOf, [](NodeId) { return true; }, weightOf(node) / 2))
            cause = next;
        // On a busy machine, samples now and then take a call that was held up for one that ran.
        if (isMachineBusy_ && slow.calls == 1 && !waitsByItself(cause))
            return std::nullopt;
        return Spike{node, cause, slow.calls, slow.cost, usualOf(node)};
    }

    FindingList& list_;
    const Slice& slice_;
    const CallTree& tree_;
    std::optional<std::size_t> waitingMetric_;
    bool isMachineBusy_ = false;
    std::vector<std::vector<NodeId>> places_; ///< By part of the scope, once they are needed.
};

/// Another call of the same node may be slower still, for another reason.
std::optional<TimedCall> momentOf(const Slice& slice, const Spike& spike) {
    const std::optional<TimedCall> cause = spike.isCauseRare ? slowestCallAt(slice, spike.cause) : std::nullopt;
    return cause ? cause : slowestCallAt(slice, spike.node);
}

std::string sentenceOf(const FindingList& list, const Spike& spike) {
    const Metric& metric = list.slice.metric();
    const bool isOne = spike.calls == 1;
    const double mean = static_cast<double>(spike.cost) / static_cast<double>(spike.calls);
    const std::string difference = spike.isCauseRare           ? (isOne ? "Only it called " : "Only they called ")
                                   : spike.cause == spike.node ? "The time went to the code of "
                                                               : "The time went to ";
    const std::string usual =
        spike.usual < 1 ? "most are too short to time" : formatMean(spike.usual, metric) + " is usual";
    return formatCount(spike.calls) + " of " + counted(list.tree.calls[spike.node], "call") + " of " +
           list.namedAt(spike.node) + " took " + formatMean(mean + (spike.isCauseRare ? spike.usual : 0), metric) +
           (isOne ? "" : " on average") + ", where " + usual + ". " + difference + list.namedAt(spike.cause);
}

} // namespace

void findSpikes(FindingList& list) {
    if (!list.slice.metric().isTime() || !list.slice.hasCallLengths() || list.tree.calls.empty())
        return;
    std::vector<Spike> spikes = SpikeFinder(list).find();
    std::ranges::stable_sort(spikes, std::greater(), [](const Spike& spike) { return spike.cost / spike.calls; });
    std::set<FunctionId> told;
    for (const Spike& spike : spikes) {
        const FunctionId function = list.tree.function[spike.node];
        const bool isRepeated = spike.calls == 1 && spike.cause == spike.node &&
                                std::ranges::any_of(list.found, [&](const Finding& finding) {
                                    return finding.kind == Finding::Kind::SlowCall && finding.node == spike.node;
                                });
        if (!isRepeated && told.size() < kMostTold && told.insert(function).second)
            list.add({.kind = Finding::Kind::Spike,
                      .title = spike.calls == 1 ? "A rare slow call" : "Rare slow calls",
                      .sentence = sentenceOf(list, spike),
                      .node = spike.cause,
                      .function = function,
                      .cost = spike.cost,
                      .moment = momentOf(list.slice, spike)});
    }
}

} // namespace capview
