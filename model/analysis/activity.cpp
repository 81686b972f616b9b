#include "model/analysis/activity.h"

#include "model/analysis/waits.h"
#include "model/base/parallel.h"
#include "model/query/scope_rows.h"

#include <set>

namespace capview {
namespace {

/// The outermost calls in which a section waits. Small ones are passed over, which spares demangling their names.
std::vector<NodeId> waitsIn(const Profile& profile, const CallTree& tree, std::size_t metric) {
    const FunctionTable& names = profile.functions;
    const std::vector<Cost>& total = tree.costs[metric].total;
    const bool countsWaits = profile.metrics[metric].kind == Metric::Kind::Elapsed;
    std::vector<NodeId> waits;
    for (NodeId node = 1; node < tree.size();) {
        const FunctionId function = tree.function[node];
        const bool isSmall = total[node] <= total[kRoot] / 1000;
        // A sum that a trace shows as a call, as clang's do, is no work of its thread.
        const bool isSum =
            !tree.calls.empty() && tree.depth[node] == 1 && tree.isLeaf(node) && names.has(function, Trait::Synthetic);
        const bool isWait = isSum || names.has(function, Trait::Idle) ||
                            (countsWaits && !isSmall && !names.has(function, Trait::Script) &&
                             waitOf(names.name(function)) != Wait::None);
        if (isWait)
            waits.push_back(node);
        node = isWait || isSmall ? tree.end[node] : node + 1;
    }
    return waits;
}

std::vector<char> subtreesOf(const CallTree& tree, std::span<const NodeId> tops) {
    std::vector<char> isInside(tree.size());
    for (const NodeId top : tops)
        std::fill(isInside.begin() + top, isInside.begin() + tree.end[top], 1);
    return isInside;
}

/// Of nodes that are not inside each other, in order of time.
std::vector<TimeRange> callsOf(const Section& section, std::span<const NodeId> tops) {
    std::vector<char> isTop(section.tree.size());
    std::set<std::size_t> depths;
    for (const NodeId top : tops) {
        isTop[top] = 1;
        depths.insert(section.tree.depth[top] - 1);
    }
    std::vector<TimeRange> calls;
    for (const std::size_t depth : depths) {
        if (depth >= section.spans.byDepth.size())
            break;
        stopIfCancelled();
        const auto before = std::ssize(calls);
        for (const Span& span : section.spans.byDepth[depth])
            if (isTop[span.node])
                calls.push_back({span.start, span.end});
        std::ranges::inplace_merge(calls, calls.begin() + before, {}, &TimeRange::start);
    }
    return calls;
}

template <typename Visit>
void forEachTimedSample(const Samples& samples, const Visit& visit) {
    for (std::size_t row = firstRowFrom(samples, kUnknown + 1); row < samples.size(); stopIfCancelled(++row))
        visit(row);
}

Stretches runningOf(const Profile& profile, std::size_t index) {
    const Section& section = profile.sections[index];
    const Track track(profile, index, profile.defaultMetric);
    Stretches running;
    if (!section.running.empty()) {
        for (const TimeRange& range : section.running)
            running.add(range);
    } else if (track.hasSpans()) {
        const std::vector<TimeRange> waits = callsOf(section, waitsIn(profile, section.tree, section.spans.metric));
        for (auto wait = waits.begin(); const Span& span : section.spans.byDepth.front()) {
            Time start = span.start;
            for (; wait != waits.end() && wait->start < span.end; start = wait++->end)
                running.add({start, wait->start});
            running.add({start, span.end});
        }
    } else {
        const std::vector<char> waits = subtreesOf(section.tree, waitsIn(profile, section.tree, profile.defaultMetric));
        forEachTimedSample(section.samples, [&](std::size_t row) {
            if (track.isOtherEvent(row))
                return;
            std::size_t next = row + 1;
            while (next < section.samples.size() && track.isOtherEvent(next))
                ++next;
            const Span sample = track.sample(row, next);
            const double part = track.runningPartOf(row).value_or(waits[sample.node] ? 0 : 1);
            running.add({sample.start, TimeAxis{{sample.start, sample.end}}.timeAt(part)});
        });
    }
    return running;
}

Cost workOf(const Profile& profile, const Section& section) {
    const auto isProcessorTime = [](const Metric& metric) { return metric.kind == Metric::Kind::Processor; };
    const bool isElapsed = profile.metrics[profile.defaultMetric].kind == Metric::Kind::Elapsed;
    if (const auto metric = std::ranges::find_if(profile.metrics, isProcessorTime);
        isElapsed && metric != profile.metrics.end())
        return section.total(metric - profile.metrics.begin());
    Cost work = section.total(profile.defaultMetric);
    for (const NodeId wait : waitsIn(profile, section.tree, profile.defaultMetric))
        work -= section.tree.costs[profile.defaultMetric].total[wait];
    return work;
}

} // namespace

void Stretches::add(TimeRange range) {
    if (range.end <= range.start)
        return;
    if (!starts_.empty() && range.start <= endOf(starts_.size() - 1)) {
        before_.back() += std::max<Time>(0, range.end - endOf(starts_.size() - 1));
    } else {
        starts_.push_back(range.start);
        before_.push_back(before_.back() + (range.end - range.start));
    }
}

void Stretches::addShares(const TimeAxis& axis, std::span<float> shares) const {
    std::size_t begun = 0, stride = 0;
    const auto coveredBefore = [&](Time time) {
        const std::size_t found = searchNear(begun, begun + stride, starts_.size(),
                                             [&](std::size_t index) { return starts_[index] >= time; });
        stride = begun == 0 ? 0 : found - begun;
        begun = found;
        return found == 0 ? 0 : before_[found] - std::max<Time>(0, endOf(found - 1) - time);
    };
    for (int x = 0; x < axis.width;) {
        const Time left = axis.timeAt(x), right = std::max(left + 1, axis.timeAt(x + 1)), before = coveredBefore(left);
        // The pixels up to the next change are all alike.
        const bool isInside = begun > 0 && endOf(begun - 1) > left;
        const Time change = isInside ? endOf(begun - 1) : begun < starts_.size() ? starts_[begun] : axis.range.end;
        if (const int end = static_cast<int>(axis.xOf(std::min(change, axis.range.end))) - 1; end > x) {
            for (; isInside && x < end; ++x)
                shares[x] += 1;
            x = end;
            continue;
        }
        const std::size_t begunAtLeft = begun;
        shares[x++] += static_cast<float>(coveredBefore(right) - before) / static_cast<float>(right - left);
        // A pixel of less than a nanosecond shares its start with the next.
        if (axis.timeAt(x) < right)
            begun = begunAtLeft;
    }
}

Coverage::Coverage(const Profile& profile, const std::function<Stretches(std::size_t)>& stretchesOf)
    : sections_(profile.sections.size()), overview_{extentOf(profile).value_or(TimeRange{0, 1}), 1 << 16} {
    parallelFor(sections_.size(), [&](std::size_t index) { sections_[index] = stretchesOf(index); });
    // Spans under a metric of their own are asynchronous work, which takes no thread.
    threads_ = wholeScope(profile).sections;
    std::erase_if(threads_, [&](std::size_t index) { return profile.sections[index].spans.metric != 0; });
    for (const float share : shares(overview_, threads_))
        overviewBefore_.push_back(overviewBefore_.back() + share);
}

Coverage Coverage::running(const Profile& profile) {
    return {profile, [&](std::size_t index) { return runningOf(profile, index); }};
}

Coverage Coverage::onStack(const Profile& profile, std::size_t metric, const std::vector<bool>& functions) {
    return {profile, [&](std::size_t index) {
                const Section& section = profile.sections[index];
                const CallTree& tree = section.tree;
                std::vector<NodeId> tops;
                for (NodeId node = 1; node < tree.size();)
                    node = functions[tree.function[node]] ? tree.end[tops.emplace_back(node)] : node + 1;
                Stretches stretches;
                if (const Track track(profile, index, metric); track.hasSpans()) {
                    for (const TimeRange& call : callsOf(section, tops))
                        stretches.add({call.start, std::max(call.end, call.start + 1)});
                } else if (!tops.empty()) {
                    const Samples& samples = section.samples;
                    std::size_t later = 0;
                    forEachTimedSample(samples, [&, isInside = subtreesOf(tree, tops)](std::size_t row) {
                        while (later < samples.size() && samples.time[later] <= samples.time[row])
                            ++later;
                        if (isInside[samples.stack[row].node(section.sitePaths)])
                            stretches.add({samples.time[row], track.sample(row, later).end});
                    });
                }
                return stretches;
            }};
}

std::vector<float> Coverage::shares(const TimeAxis& axis, std::span<const std::size_t> sections) const {
    std::vector<float> shares(axis.width);
    for (const std::size_t section : sections)
        sections_[section].addShares(axis, shares);
    return shares;
}

std::vector<float> Coverage::sumOfThreads(const TimeAxis& axis) const {
    if (axis.length() / axis.width <= overview_.length() / overview_.width)
        return shares(axis, threads_);
    const auto before = [&](double x) {
        const double inside = std::clamp<double>(x, 0, overview_.width);
        const int cell = std::min(static_cast<int>(inside), overview_.width - 1);
        return overviewBefore_[cell] + (overviewBefore_[cell + 1] - overviewBefore_[cell]) * (inside - cell);
    };
    std::vector<float> sums(axis.width);
    for (int x = 0; x < axis.width; ++x) {
        const double left = overview_.xOf(axis.timeAt(x)), right = overview_.xOf(axis.timeAt(x + 1));
        sums[x] = static_cast<float>((before(right) - before(left)) / (right - left));
    }
    return sums;
}

float usualPeak(std::vector<float> shares) {
    std::erase_if(shares, [](float share) { return share <= 0; });
    std::ranges::sort(shares);
    return shares.empty() ? 1 : shares[shares.size() * 49 / 50];
}

Scope workingScope(const Profile& profile) {
    std::vector<Cost> work(profile.sections.size());
    const Scope run = lastRunScope(profile);
    for (const std::size_t index :
         run.isMerged() && profile.shape == Shape::Tree ? run.sections : std::vector<std::size_t>())
        work[index] = workOf(profile, profile.sections[index]);
    std::optional<ScopeRow> best;
    double most = 0;
    for (const ScopeRow& row : scopeRows(profile)) {
        double sum = 0;
        for (const std::size_t index : row.sections)
            sum += static_cast<double>(work[index]);
        // A group whose work is nearly all one member's gives way to that member.
        const bool isMember = best && best->depth < row.depth && std::ranges::includes(best->sections, row.sections);
        if ((row.kind == ScopeRow::Kind::Group || row.kind == ScopeRow::Kind::Section) &&
            sum > (isMember ? 0.95 * most : most)) {
            most = sum;
            best = row;
        }
    }
    return best ? best->scope(profile) : openingScope(profile);
}

} // namespace capview
