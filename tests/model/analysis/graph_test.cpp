#include "model/profile/graph_builder.h"
#include "model/profile/graph_index.h"
#include "model/query/graph_trees.h"
#include "tests/support/graphs.h"
#include "tests/support/profiles.h"

#include <QRandomGenerator>
#include <QTest>

#include <set>

using namespace capview;
using namespace capview::test;

namespace {

using Totals = GraphBuilder::Totals;
using Stack = std::vector<int>;

/// Makes a graph whose functions are named `f0`, `f1` and so on.
struct Maker {
    std::shared_ptr<Profile> profile = std::make_shared<Profile>();
    GraphBuilder builder;

    explicit Maker(std::size_t metrics = 1) : builder({.metrics = metrics}) {
        profile->shape = Shape::Graph;
        profile->metrics.assign(metrics, {"cost", "units"});
    }

    GraphRow row(int function) { return builder.row(profile->functions.intern({}, "f" + std::to_string(function))); }
    void spend(int function, Cost cost) { builder.addSelf(row(function), 0, cost); }
    ArcId arc(int caller, int callee) {
        const GraphRow from = row(caller);
        return builder.arc(from, row(callee));
    }
    void call(int caller, int callee, Count calls, Cost cost = 0) {
        builder.addArcCalls(arc(caller, callee), calls);
        builder.addArcCost(arc(caller, callee), 0, cost);
    }

    /// Counts a sample as a profiler that keeps only arcs does: once for each call on the stack.
    void sample(const Stack& stack, Cost cost, std::size_t metric = 0) {
        builder.addSelf(row(stack.back()), metric, cost);
        for (std::size_t depth = 1; depth < stack.size(); ++depth)
            builder.addArcCost(arc(stack[depth - 1], stack[depth]), metric, cost);
    }

    void endSection(Totals totals = Totals::Measured) {
        builder.countCallsFromArcs();
        profile->addSection("", "").graph = builder.finish(totals);
        builder = GraphBuilder({.metrics = profile->metrics.size()});
    }

    SharedSlice finish(Totals totals = Totals::Measured) {
        endSection(totals);
        settle(*profile);
        return sliceOf(profile);
    }
};

/// Starts in `f0`. Without cycles, a function calls only itself and later ones.
Stack randomStack(QRandomGenerator& random, int functions, bool hasCycles) {
    Stack stack{0};
    while (random.bounded(5) > 0)
        stack.push_back(random.bounded(hasCycles ? 1 : stack.back(), functions));
    return stack;
}

Cost selfInTree(const CallTree& tree, FunctionId function, std::size_t metric) {
    Cost sum = 0;
    for (NodeId node = 1; node < tree.size(); ++node)
        sum += tree.function[node] == function ? tree.costs[metric].self[node] : 0;
    return sum;
}

} // namespace

class GraphTest : public QObject {
    Q_OBJECT

private slots:
    void arcsAreSummedInAnyOrder() {
        QRandomGenerator random(1);
        Maker maker;
        std::map<std::pair<GraphRow, GraphRow>, Count> expected, found;
        for (int step = 0, caller = 0; step < 3000; ++step) {
            caller = random.bounded(4) ? caller : random.bounded(40);
            const int callee = random.bounded(40);
            maker.call(caller, callee, step);
            expected[{maker.row(caller), maker.row(callee)}] += step;
        }
        const CallGraph::Arcs arcs = maker.builder.finish().arcs;
        for (ArcId arc = 0; arc < arcs.size(); ++arc)
            QVERIFY(found.emplace(std::pair(arcs.caller[arc], arcs.callee[arc]), arcs.calls[arc]).second);
        QVERIFY(found == expected);
    }

    void groupsAreTheFunctionsThatReachEachOther() {
        constexpr int kSize = 12;
        QRandomGenerator random(2);
        for (int round = 0; round < 200; ++round) {
            Maker maker;
            bool reaches[kSize][kSize] = {};
            for (int function = 0; function < kSize; ++function)
                reaches[maker.row(function)][function] = true;
            for (int arcs = random.bounded(25); arcs > 0; --arcs) {
                const int caller = random.bounded(kSize), callee = random.bounded(kSize);
                maker.call(caller, callee, 1);
                reaches[caller][callee] = true;
            }
            for (int via = 0; via < kSize; ++via)
                for (auto& from : reaches)
                    for (int to = 0; to < kSize; ++to)
                        from[to] = from[to] || (from[via] && reaches[via][to]);
            const GraphIndex index(maker.builder.rows());
            for (int from = 0; from < kSize; ++from) {
                for (int to = 0; to < kSize; ++to) {
                    QCOMPARE(index.groupOf(from) == index.groupOf(to), reaches[from][to] && reaches[to][from]);
                    QVERIFY(!reaches[from][to] || index.groupOf(to) <= index.groupOf(from));
                }
            }
        }
    }

    void totalsAgreeWithTheStacks() {
        QRandomGenerator random(3);
        for (int round = 0; round < 200; ++round) {
            const bool hasCycles = round % 2;
            Maker maker;
            std::map<int, Cost> truth;
            for (int sample = 0; sample < 12; ++sample) {
                const Stack stack = randomStack(random, 15, hasCycles);
                const Cost cost = random.bounded(1, 1000);
                maker.sample(stack, cost);
                for (const int function : std::set(stack.begin(), stack.end()))
                    truth[function] += cost;
                if (sample == 5 && round % 4 >= 2)
                    maker.endSection();
            }
            const SharedSlice slice = maker.finish();
            QCOMPARE(inconsistencyOf(maker.profile), "");
            for (const auto& [function, total] : truth) {
                const Cost shown = rowOf(*slice, "f" + std::to_string(function)).total;
                QVERIFY(shown == total || (shown > total && !slice->totalsCaveat().empty()));
            }
            QVERIFY(hasCycles || slice->totalsCaveat().empty());
            const CallGraph& graph = *slice->graph();
            for (ArcId arc = 0; arc < graph.arcs.size(); ++arc)
                QVERIFY(graph.arcs.costs[0][arc] <= graph.costs[0].total[graph.arcs.caller[arc]]);
        }
    }

    void treeKeepsEachFunctionsCostInEveryMetric() {
        QRandomGenerator random(4);
        for (int round = 0; round < 100; ++round) {
            Maker maker(2);
            for (int sample = 0; sample < 10; ++sample) {
                const Stack stack = randomStack(random, 7, round % 2);
                maker.sample(stack, random.bounded(1, 1000) * 1'000'000LL, 0);
                maker.sample(stack, random.bounded(1, 1000) * 1'000'000LL, 1);
            }
            maker.finish();
            for (std::size_t metric = 0; metric < 2; ++metric) {
                const Slice slice(maker.profile, wholeScope(*maker.profile), metric);
                const CallGraph& graph = *slice.graph();
                const Cost hidden = selfInTree(slice.tree(), slice.names().find({}, kSmallerCallsName), metric);
                QVERIFY(hidden < slice.total() / 10'000);
                for (GraphRow row = 0; row < graph.size(); ++row) {
                    const Cost self = selfInTree(slice.tree(), graph.function[row], metric);
                    QCOMPARE_LE(std::abs(self - graph.costs[metric].self[row]), hidden + 100);
                }
            }
        }
    }

    /// Python gives such figures, since it counts a recursive call's time only at the outermost level.
    void treeKeepsSelfCostsWhereTheCallsOfACycleDoNotAddUp() {
        constexpr int kSize = 6;
        QRandomGenerator random(7);
        for (int round = 0; round < 100; ++round) {
            Maker maker;
            Cost sum = 0;
            for (int member = 1; member <= kSize; ++member) {
                const Cost self = random.bounded(1, 1000) * 1'000'000LL;
                sum += self;
                maker.spend(member, self);
                for (const int callee : {member % kSize + 1, random.bounded(1, kSize + 1)})
                    maker.call(member, callee, 1, random.bounded(1, 1000) * 1'000'000LL);
            }
            maker.call(0, 1, 1, sum);
            const SharedSlice slice = maker.finish();
            const CallGraph& graph = *slice->graph();
            const Cost hidden = selfInTree(slice->tree(), slice->names().find({}, kSmallerCallsName), 0);
            QCOMPARE_LE(hidden, sum / 100);
            for (GraphRow row = 0; row < graph.size(); ++row) {
                const Cost self = selfInTree(slice->tree(), graph.function[row], 0);
                QCOMPARE_LE(std::abs(self - graph.costs[0].self[row]), hidden + sum / 10'000);
            }
        }
    }

    void smallBudgetLosesNoCostAndNoFunction() {
        QRandomGenerator random(5);
        for (int round = 0; round < 50; ++round) {
            Maker maker(2);
            for (int sample = 0; sample < 200; ++sample)
                maker.sample(randomStack(random, 30, round % 2), random.bounded(-200, 1000), sample % 2);
            const SharedSlice slice = maker.finish();
            const CallGraph& graph = *slice->graph();
            const std::size_t metric = round % 3 % 2;
            const CallTree tree =
                estimatedTree(graph, slice->names(), metric, {.budget = static_cast<std::size_t>(round)});
            QVERIFY(tree.size() <= 2 * (1 + round + graph.size()));
            QCOMPARE(tree.costs[metric].total[kRoot], maker.profile->sections.front().total(metric));
            for (const FunctionId function : graph.function)
                QVERIFY(std::ranges::count(tree.function, function) > 0);
            QVERIFY(std::ranges::count(tree.function, slice->names().find({}, kSmallerCallsName)) > 0);
            for (NodeId node = 1; node < tree.size(); ++node)
                QVERIFY(!isSmallerCalls(slice->names(), tree.function[node]) || tree.costs[metric].self[node] != 0);
        }
    }

    void callsThatCostOnlyInAnotherMetricGetNoRow() {
        Maker maker(2);
        maker.sample({0, 1, 3}, 10, 0);
        maker.sample({0, 2}, 5, 0);
        maker.sample({0, 2, 3, 4}, 7, 1);
        maker.sample({0, 1, 3, 4}, 7, 1);
        QVERIFY(!outline(*maker.finish()).contains("smaller"));
    }

    void sharedCalleeIsSplitAndOnlyExactCallsAreGiven() {
        Maker maker;
        maker.call(0, 1, 1, 30);
        maker.call(0, 2, 2, 10);
        maker.call(1, 3, 5, 30);
        maker.call(2, 3, 6, 10);
        maker.call(3, 4, 7, 20);
        maker.spend(3, 20);
        maker.spend(4, 20);
        QCOMPARE(outline(*maker.finish()), "f0 0 40\n f1 0 30 x1\n  f3 15 30 x5\n   f4 15 15\n"
                                           " f2 0 10 x2\n  f3 5 10 x6\n   f4 5 5\n");
    }

    void deepRecursionIsFoldedIntoTheOutermostCall() {
        Maker maker;
        Stack stack{0};
        for (int level = 0; level < 2000; ++level)
            maker.sample((stack.push_back(1 + level % 2), stack), 1);
        stack.insert(stack.end(), {1, 3});
        maker.sample(stack, 8000);
        QCOMPARE(outline(*maker.finish()).remove(" x0"),
                 "f0 0 10000\n f1 1000 10000\n  f3 8000 8000\n  f2 1000 1000\n");
    }

    void hasARootWhenEveryFunctionHasACaller() {
        Maker maker;
        maker.sample({1}, 0);
        maker.sample({0, 1}, 60);
        maker.sample({0, 1, 0}, 40);
        const SharedSlice slice = maker.finish();
        QCOMPARE(outline(*slice), "f0 40 100\n f1 60 60\n");
        QCOMPARE(listing(*slice), "f0 40 100 x0\nf1 60 100 x0\n");
    }

    void functionThatAlsoStartsAThreadIsARootToo() {
        Maker maker;
        maker.sample({0, 1}, 10);
        maker.sample({1}, 90);
        QCOMPARE(outline(*maker.finish()).remove(" x0"), "f1 90 90\nf0 0 10\n f1 10 10\n");
    }

    void missingTotalsAreSharedOutByCalls() {
        Maker maker;
        maker.call(0, 1, 1);
        maker.call(0, 2, 1);
        maker.call(1, 3, 2);
        maker.call(2, 4, 1);
        maker.call(3, 4, 10);
        maker.call(4, 3, 9);
        maker.call(3, 5, 1);
        maker.call(2, 5, 3);
        maker.call(5, 5, 50);
        maker.spend(3, 30);
        maker.spend(4, 20);
        maker.spend(5, 40);
        const SharedSlice slice = maker.finish(Totals::FromCallCounts);
        // The cycle of f3 and f4 costs 50, and a quarter of f5. Two of its three calls come from f1.
        QCOMPARE(listing(*slice), "f0 0 90\nf1 0 40 x1\nf2 0 50 x1\nf3 30 40 x11\nf4 20 20 x11\nf5 40 40 x54\n");
        QVERIFY(slice->areTotalsEstimated());
        QCOMPARE(slice->costs().total[nodeOf(*slice, "f1")], 40);
        QCOMPARE(slice->costs().total[nodeOf(*slice, "f2")], 50);
    }

    void hugeCycleAndHugeFanOutAreBounded() {
        constexpr int kSize = 100'000;
        Maker maker;
        for (int function = 1; function < kSize; ++function) {
            maker.spend(function, 1);
            maker.call(function - 1, function, 1, 100 * Cost{kSize - function});
            maker.call(function, 0, 1, 99);
            maker.call(kSize, function, 1, 0);
        }
        const SharedSlice slice = maker.finish();
        QCOMPARE(slice->costs().total[kRoot], kSize - 1);
        QVERIFY(slice->tree().size() > kSize && slice->tree().size() <= 4 * kSize + 4);
    }

    void derivedSliceListsItsOwnTree() {
        Maker maker;
        maker.sample({0, 1}, 10);
        const SharedSlice slice = maker.finish();
        const Slice derived(slice, Reshaped{CallTree()});
        QVERIFY(!derived.graph() && derived.functions().empty() && derived.isListEstimated());
    }
};

QTEST_GUILESS_MAIN(GraphTest)
#include "graph_test.moc"
