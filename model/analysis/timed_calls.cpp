#include "model/analysis/timed_calls.h"

#include "model/base/progress.h"

#include <algorithm>
#include <tuple>

namespace capview {
namespace {

void forEachCall(const Profile& profile, std::size_t section, const auto& visit) {
    for (const SlowCall& call : profile.sections[section].slowestCalls)
        visit(TimedCall{section, call, call.ownLength()});
    for (const std::vector<Span>& level : profile.sections[section].spans.byDepth) {
        stopIfCancelled();
        for (const Span& span : level)
            visit(TimedCall{section, span});
    }
}

} // namespace

bool hasTimedCalls(const Profile& profile) {
    return std::ranges::any_of(profile.sections, [](const Section& section) {
        return !section.slowestCalls.empty() || (!section.spans.byDepth.empty() && !section.tree.calls.empty());
    });
}

std::vector<TimedCall> slowestCallsOf(const Profile& profile, std::span<const std::size_t> sections,
                                      FunctionId function, std::size_t most) {
    const auto isLonger = [](const TimedCall& a, const TimedCall& b) {
        return std::tuple(b.length, a.span.start, a.section) < std::tuple(a.length, b.span.start, b.section);
    };
    std::vector<TimedCall> calls; // A heap with the shortest on top.
    for (const std::size_t section : sections) {
        const CallTree& tree = profile.sections[section].tree;
        forEachCall(profile, section, [&](const TimedCall& call) {
            if (tree.function[call.span.node] != function || (calls.size() == most && !isLonger(call, calls[0])))
                return;
            calls.push_back(call);
            std::ranges::push_heap(calls, isLonger);
            if (calls.size() > most) {
                std::ranges::pop_heap(calls, isLonger);
                calls.pop_back();
            }
        });
    }
    std::ranges::sort(calls, isLonger);
    return calls;
}

std::optional<TimedCall> slowestCallAt(const Slice& slice, NodeId node) {
    std::optional<TimedCall> slowest;
    for (std::size_t part = 0; part < slice.scope().sections.size(); ++part) {
        if (const std::vector<NodeId> places = slice.placesFrom(part); !places.empty())
            forEachCall(slice.profile(), slice.scope().sections[part], [&](const TimedCall& call) {
                if (places[call.span.node] == node && (!slowest || call.length > slowest->length))
                    slowest = call;
            });
    }
    return slowest;
}

} // namespace capview
