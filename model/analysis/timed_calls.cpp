#include "model/analysis/timed_calls.h"

#include "model/base/progress.h"

#include <algorithm>
#include <tuple>

namespace capview {

bool hasTimedCalls(const Profile& profile) {
    return std::ranges::any_of(profile.sections, [](const Section& section) {
        return !section.slowestCalls.empty() || (!section.spans.byDepth.empty() && !section.tree.calls.empty());
    });
}

std::vector<TimedCall> slowestCallsOf(const Profile& profile, std::span<const std::size_t> sections,
                                      FunctionId function, std::size_t most) {
    const auto isLonger = [](const TimedCall& a, const TimedCall& b) {
        return std::tuple(b.length(), a.span.start, a.section) < std::tuple(a.length(), b.span.start, b.section);
    };
    std::vector<TimedCall> calls; // A heap with the shortest on top.
    for (const std::size_t index : sections) {
        const Section& section = profile.sections[index];
        const auto offer = [&](std::span<const Span> spans) {
            stopIfCancelled();
            for (const Span& span : spans) {
                if (section.tree.function[span.node] != function ||
                    (calls.size() == most && !isLonger({index, span}, calls[0])))
                    continue;
                calls.push_back({index, span});
                std::ranges::push_heap(calls, isLonger);
                if (calls.size() > most) {
                    std::ranges::pop_heap(calls, isLonger);
                    calls.pop_back();
                }
            }
        };
        offer(section.slowestCalls);
        std::ranges::for_each(section.spans.byDepth, offer);
    }
    std::ranges::sort(calls, isLonger);
    return calls;
}

} // namespace capview
