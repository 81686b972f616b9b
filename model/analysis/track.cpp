#include "model/analysis/track.h"

namespace capview {
namespace {

/// Calls that are closer than this many pixels are not told apart.
constexpr int kGrain = 2;

Time grainOf(const TimeAxis& axis) {
    return std::max<Time>(1, axis.length() / axis.width * kGrain);
}

/// Finds, for rising times, the first span of a depth that ends later.
class Cursor {
public:
    explicit Cursor(std::span<const Span> level) : level_(level) {}

    const Span* after(Time time) {
        const std::size_t found = searchNear(place_, place_ + stride_, level_.size(), [&](std::size_t index) {
            return level_[index].end > time || level_[index].start >= time;
        });
        stride_ = place_ == 0 ? 0 : found - place_;
        place_ = found;
        return found < level_.size() ? &level_[found] : nullptr;
    }

private:
    std::span<const Span> level_;
    std::size_t place_ = 0, stride_ = 0;
};

/// A heap profile has many rows for each tick of its clock.
std::size_t firstLater(const Samples& samples, std::size_t row) {
    return searchNear(row, row, samples.size(),
                      [&](std::size_t later) { return samples.time[later] > samples.time[row]; });
}

void appendJoined(std::vector<Span>& row, const Span& piece) {
    if (!row.empty() && row.back().node == piece.node && row.back().end >= piece.start)
        row.back().end = piece.end;
    else
        row.push_back(piece);
}

} // namespace

Track::Track(const Profile& profile, std::size_t section, std::size_t metric)
    : section_(&profile.sections[section]),
      hasSpans_(!section_->spans.byDepth.empty() &&
                (section_->spans.metric == metric || section_->samples.size() == 0)) {
    const Samples& samples = section_->samples;
    for (std::size_t index = samples.weights.size(); index-- > 0;) {
        const std::vector<Cost>& weights = samples.weights[index].stored();
        const Metric::Kind kind = profile.metrics[index].kind;
        const bool isAbsent = weights.size() == 1 && weights[0] == 0 && kind == Metric::Kind::Elapsed;
        if (profile.metrics[index].isTime() && !isAbsent)
            (kind == Metric::Kind::Processor ? processor_
             : kind == Metric::Kind::Waiting ? waiting_
                                             : elapsed_) = index;
    }

    if (samples.weights.size() > 1 && !profile.metrics[profile.defaultMetric].isMemory())
        sampled_ = profile.defaultMetric;

    constexpr std::size_t kGapsRead = 63, kRowsSearched = 1000;
    const auto sampleFrom = [&](std::size_t row) {
        for (const std::size_t last = row + kRowsSearched; row < samples.size() && isOtherEvent(row);)
            row = row < last ? row + 1 : samples.size();
        return row;
    };
    const std::size_t first = firstRowFrom(samples, kUnknown + 1);
    std::vector<Time> gaps;
    for (std::size_t from = first; from < samples.size(); from += 1 + (samples.size() - first) / kGapsRead)
        if (const std::size_t row = sampleFrom(from), next = sampleFrom(firstLater(samples, row));
            next < samples.size())
            gaps.push_back(samples.time[next] - samples.time[row]);
    std::ranges::sort(gaps);
    // A thread that often sleeps has many long gaps, and the short ones are the sampler's own.
    if (!gaps.empty())
        usualGap_ = gaps[gaps.size() / 4];
}

Time Track::weightOf(std::optional<std::size_t> metric, std::size_t row) const {
    constexpr Time kLongest = 1'000'000'000'000'000;
    return metric ? std::clamp<Time>(section_->samples.weights[*metric][row], 0, kLongest) : 0;
}

Time Track::lengthOf(std::size_t row) const {
    return std::max(weightOf(elapsed_, row), weightOf(processor_, row) + weightOf(waiting_, row));
}

bool Track::isOtherEvent(std::size_t row) const {
    return sampled_ && section_->samples.weights[*sampled_][row] == 0 && lengthOf(row) == 0;
}

Span Track::sample(std::size_t row, std::size_t next) const {
    const Samples& samples = section_->samples;
    const Time start = samples.time[row];
    const Time weight = lengthOf(row);
    Time length = std::min(weight > 0 ? weight : usualGap_, kForever - std::max<Time>(start, 0));
    if (next < samples.size()) {
        // A weight may be the time since the sample before, or that until the next.
        const Time gap = samples.time[next] - start, reach = std::max(length, elapsed_ ? lengthOf(next) : 0);
        length = gap - reach < reach / 2 ? gap : length;
    }
    return {start, start + length, samples.stack[row].node(section_->sitePaths)};
}

std::optional<double> Track::runningPartOf(std::size_t row) const {
    if (!processor_ && !waiting_)
        return std::nullopt;
    const Time used = weightOf(processor_, row), whole = lengthOf(row);
    if (whole == 0)
        return processor_ ? std::optional(0.0) : std::nullopt;
    return used >= whole ? 1 : static_cast<double>(used) / static_cast<double>(whole);
}

std::vector<Span> Track::samplesIn(const TimeAxis& axis, Time grain) const {
    const Samples& samples = section_->samples;
    std::vector<Span> pieces;
    std::size_t row = std::max(firstRowFrom(samples, axis.range.start), firstRowFrom(samples, kUnknown + 1) + 1) - 1;
    for (std::size_t stride = 1; row < samples.size() && samples.time[row] < axis.range.end;) {
        Span piece = sample(row);
        // The last one that starts within the grain may be long, and must not be passed over.
        const std::size_t last =
            searchNear(row + 1, row + stride + 1, samples.size(),
                       [&](std::size_t index) { return samples.time[index] - piece.start > grain; }) -
            1;
        if (last > row + 1)
            piece.end = std::min(sample(last - 1).end, samples.time[last]);
        if (piece.end > axis.range.start)
            appendJoined(pieces, piece);
        stride = std::max<std::size_t>(last - row, 1);
        row += stride;
    }
    return pieces;
}

std::vector<std::vector<Span>> Track::rows(const TimeAxis& axis, std::size_t first, std::size_t count) const {
    std::vector<std::vector<Span>> rows(count);
    if (hasSpans_) {
        const Time grain = grainOf(axis);
        for (std::size_t depth = first; depth < std::min(first + count, section_->spans.byDepth.size()); ++depth) {
            Cursor cursor(section_->spans.byDepth[depth]);
            Time time = axis.range.start;
            for (const Span* span = cursor.after(time); span && span->start < axis.range.end;
                 span = cursor.after(time)) {
                rows[depth - first].push_back(*span);
                time = std::max(span->end, std::max(time, span->start) + grain);
            }
        }
        return rows;
    }
    const CallTree& tree = section_->tree;
    for (Span piece : samplesIn(axis, grainOf(axis)))
        for (std::size_t depth = tree.depth[piece.node]; depth > first; --depth, piece.node = tree.parent[piece.node])
            if (depth <= first + count)
                appendJoined(rows[depth - 1 - first], piece);
    return rows;
}

std::vector<Span> Track::innermost(const TimeAxis& axis) const {
    // Dozens of such rows are in view at once.
    const Time grain = 2 * grainOf(axis);
    if (!hasSpans_)
        return samplesIn(axis, grain);
    std::vector<Cursor> cursors(section_->spans.byDepth.begin(), section_->spans.byDepth.end());
    std::vector<Span> pieces;

    for (Time time = axis.range.start; time < axis.range.end;) {
        Span piece{time, axis.range.end};
        for (Cursor& cursor : cursors) {
            const Span* span = cursor.after(time);
            if (!span || span->start > time) {
                piece.end = span ? std::min(piece.end, span->start) : piece.end;
                break;
            }
            piece = {time, span->end, span->node};
        }
        if (piece.node != kNoNode)
            appendJoined(pieces, {time, piece.end = std::max(piece.end, time + grain), piece.node});
        time = piece.end;
    }
    return pieces;
}

Span Track::wholeCall(const Span& piece) const {
    const CallTree& tree = section_->tree;
    if (hasSpans_) {
        const Span* span = piece.node == kRoot
                               ? nullptr
                               : Cursor(section_->spans.byDepth[tree.depth[piece.node] - 1]).after(piece.start);
        return span && span->node == piece.node ? *span : piece;
    }
    const Samples& samples = section_->samples;
    const auto isInside = [&](std::size_t row) { return tree.contains(piece.node, sample(row).node); };
    std::size_t first = std::min(firstRowFrom(samples, piece.start), samples.size() - 1), last = first;
    while (first > 0 && samples.time[first - 1] != kUnknown && isInside(first - 1) &&
           sample(first - 1).end == samples.time[first])
        --first;
    while (last + 1 < samples.size() && isInside(last + 1) && sample(last).end == samples.time[last + 1])
        ++last;
    return {samples.time[first], sample(last).end, piece.node};
}

} // namespace capview
