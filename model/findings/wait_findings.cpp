#include "model/findings/wait_findings.h"

#include "model/query/lookup.h"

namespace capview {

void findWaits(FindingList& list) {
    struct Wording {
        Wait wait;
        Finding::Kind kind;
        const char *title, *activity;
    };
    constexpr Wording kWordings[] = {
        {Wait::Join, Finding::Kind::Join, "Waits for others", "waiting for threads or processes to end"},
        {Wait::Sleep, Finding::Kind::Sleep, "Sleeps", "sleeping"},
        {Wait::InputOutput, Finding::Kind::InputOutput, "Input and output", "input and output"}};
    const CallTree& tree = list.tree;
    for (const auto& [wait, kind, title, activity] : kWordings) {
        Cost cost = 0;
        NodeId heaviest = kNoNode;
        for (const NodeId node : list.waits.nodes()) {
            if (list.waits.of(tree.function[node]) != wait || list.waits.isIdle(node))
                continue;
            addTo(cost, list.total[node]);
            if (heaviest == kNoNode || list.total[node] > list.total[heaviest])
                heaviest = node;
        }
        if (heaviest == kNoNode || !list.matters(cost))
            continue;
        const NodeId user = list.usersCaller(heaviest), caller = user == kNoNode ? tree.parent[heaviest] : user;
        const bool isIdle = isBookkeeping(list.slice, tree.function[heaviest]);
        const std::string place = (list.total[heaviest] == cost ? ", in " : ", above all in ") +
                                  list.namedAt(heaviest) +
                                  (caller == kRoot ? "" : " called by " + list.namedAt(caller));
        list.add({kind, isIdle ? "Idle" : title,
                  list.figure(cost) + " goes to " + (isIdle ? "waiting for something to do" : activity + place),
                  heaviest, tree.function[heaviest], cost, list.slice.isTreeEstimated()});
    }
    list.markExplained(list.waits.nodes());
}

} // namespace capview
