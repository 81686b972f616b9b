#include "model/analysis/callers.h"
#include "model/analysis/search.h"
#include "model/base/parallel.h"
#include "model/compare/comparison.h"
#include "model/query/query.h"
#include "tests/support/graphs.h"
#include "tests/support/profiles.h"
#include "tests/support/stacks.h"

#include <QRandomGenerator>
#include <QTest>

using namespace capview;
using namespace capview::test;

namespace {

Query queryOf(const QByteArray& content) {
    const SharedProfile profile = load(content);
    return {profile, wholeScope(*profile)};
}

Transform step(Transform::Kind kind, const Slice& slice, std::string_view name) {
    return {kind, {FunctionName::of(slice.names(), functionOf(slice, name))}};
}

/// A callgrind file of layers, each function calling every one of the next: far more paths than any tree holds.
QByteArray layeredGraph(int layers, int width) {
    constexpr Cost kSelf = 1'000'000'000'000;
    const auto name = [](int layer, int index) {
        return "f" + QByteArray::number(layer) + "_" + QByteArray::number(index);
    };
    QByteArray text = "events: Ir\nfn=main\n1 0\n";
    for (int index = 0; index < width; ++index)
        text += "cfn=" + name(0, index) + "\ncalls=1 1\n1 " + QByteArray::number(kSelf * layers) + "\n";
    for (int layer = 0; layer < layers; ++layer) {
        for (int index = 0; index < width; ++index) {
            text += "fn=" + name(layer, index) + "\n1 " + QByteArray::number(kSelf) + "\n";
            for (int callee = 0; callee < width && layer + 1 < layers; ++callee)
                text += "cfn=" + name(layer + 1, callee) + "\ncalls=3 1\n1 " +
                        QByteArray::number(kSelf * (layers - layer - 1) / width) + "\n";
        }
    }
    return text;
}

NodeId firstSumOfSmallerCalls(const Slice& slice) {
    return nodeOf(slice, kSmallerCallsName);
}

} // namespace

class QueryTest : public QObject {
    Q_OBJECT

private slots:
    void aChangeRedoesOnlyTheStagesThatFollowIt() {
        Query query = queryOf("a;b;c 1 10\na;c 2 20\nd;b 4 1\n");
        const Answer whole(query);
        query.transforms = {step(Transform::Kind::HideFunction, *whole.slice(), "c")};
        const Answer hidden(query, &whole);
        query.transforms.push_back(step(Transform::Kind::FocusFunction, *whole.slice(), "b"));
        const Answer focused(query, &hidden);
        QCOMPARE(focused.slice()->source(), hidden.slice());

        query.order = ChildOrder::ByCall;
        const Answer reordered(query, &focused);
        QCOMPARE(&reordered.slice()->functions(), &focused.slice()->functions());
        query.metric = 1;
        const Answer measured(query, &reordered);
        QCOMPARE(&measured.slice()->tree(), &focused.slice()->tree());
        QCOMPARE(outline(*measured.slice()), "b 11 11\n");
        query.transforms.pop_back();
        QCOMPARE(&Answer(query, &measured).slice()->tree(), &hidden.slice()->tree());
    }

    void aCachedAnswerEqualsAFreshOne() {
        using enum Transform::Kind;
        QRandomGenerator random(5);
        for (unsigned seed = 0; seed < 20; ++seed) {
            Query query = queryOf(seed % 4 ? foldedText(randomStacks(seed)) : layeredGraph(3, 2));
            Answer last(query);
            for (int change = 0; change < 25; ++change) {
                const Slice& slice = *last.slice();
                const NodeId node = random.bounded(slice.tree().size());
                const FunctionId function = slice.tree().function[node];
                const Transform steps[] = {Transform::focusSubtree(slice, node),
                                           Transform::focusFunction(slice, function),
                                           Transform::hideFunction(slice, function), Transform::collapseRecursion()};
                if (const int choice = random.bounded(7); choice < 4)
                    query.transforms.push_back(steps[choice]);
                else if (choice == 4 || query.transforms.empty())
                    query.order = query.order == ChildOrder::ByCall ? ChildOrder::ByCost : ChildOrder::ByCall;
                else
                    query.transforms.erase(query.transforms.begin() +
                                           random.bounded(static_cast<int>(query.transforms.size())));
                last = Answer(query, &last);
                QCOMPARE(outline(*last.slice()), outline(*Answer(query).slice()));
            }
        }
    }

    void orderIsAPermutationWithTheHeaviestChildFirst() {
        for (unsigned seed = 0; seed < 30; ++seed) {
            const SharedSlice slice = sliceOf(foldedText(randomStacks(seed)));
            const CallTree& tree = slice->tree();
            QCOMPARE(&tree, &slice->profile().sections[0].tree);
            for (NodeId node = kRoot; node < tree.size(); ++node) {
                QCOMPARE(slice->order().nodeAt(slice->order().rankOf(node)), node);
                std::vector<NodeId> shown, expected;
                for (const NodeId child : slice->order().children(node))
                    shown.push_back(child);
                for (const NodeId child : tree.children(node))
                    expected.push_back(child);
                std::ranges::stable_sort(expected, std::greater(),
                                         [&](NodeId child) { return slice->costs().total[child]; });
                QCOMPARE(shown, expected);
            }
        }
    }

    void aCallIsFoundAgainAfterAFocusOrAFoldAndTheirUndoing() {
        const SharedSlice whole = sliceOf("main;a;x;leaf 1\nmain;b;x;leaf 9\nmain;leaf 5\n");
        const NodeId leaf = nodeOf(*whole, "a") + 2;
        for (const Transform& change :
             {step(Transform::Kind::FocusFunction, *whole, "a"), step(Transform::Kind::HideFunction, *whole, "x")}) {
            const SharedSlice changed = transformed(whole, change);
            const NodeId moved = nodeNearPath(*changed, callPathOf(*whole, leaf));
            QCOMPARE(moved, changed->places()[leaf]);
            QCOMPARE(nodeNearPath(*whole, callPathOf(*changed, moved)), leaf);
        }
    }

    void everyStageStopsWithItsJob() {
        QByteArray text;
        for (int line = 0; line < 30'000; ++line)
            text += "main;f" + QByteArray::number(line % 200) + ";main;g" + QByteArray::number(line) + " 1\n";
        const SharedSlice slice = sliceOf(text), graph = sliceOf(layeredGraph(8, 10));
        const Transform hide = step(Transform::Kind::HideFunction, *sliceOf(text), "f1");
        const std::function<void()> works[] = {[&] { slice->order(); },
                                               [&] { slice->functions(); },
                                               [&] { transformed(slice, hide); },
                                               [&] { transformed(slice, Transform::collapseRecursion()); },
                                               [&] { matchNodes(*slice, *slice); },
                                               [&] { compare(*slice, *slice); },
                                               [&] { matchesOf(*slice, "g"); },
                                               [&] { graph->tree(); },
                                               [&] { inBackground([] { stopIfCancelled(); }).get(); }};
        Progress job;
        job.cancel();
        for (const auto& work : works) {
            {
                const WorkingFor working(&job);
                QVERIFY_THROWS_EXCEPTION(Cancelled, work());
            }
            work();
        }
    }

    void aFocusInAGraphHasTheFilesOwnCallees() {
        const SharedSlice whole = sliceOf(layeredGraph(9, 10));
        QVERIFY(firstSumOfSmallerCalls(*whole) != kNoNode);
        const SharedSlice focused = transformed(whole, step(Transform::Kind::FocusFunction, *whole, "f6_7"));
        QCOMPARE(focused->costs().total[kRoot], rowOf(*whole, "f6_7").total);
        const std::vector<Edge> callees = neighboursOf(*whole, functionOf(*whole, "f6_7")).callees;
        QCOMPARE(callees.size(), 10U);
        for (const Edge& callee : callees) {
            const NodeId node = nodeOf(*focused, whole->names().name(callee.function));
            QVERIFY(std::abs(focused->costs().total[node] - callee.cost) <= 1);
            QCOMPARE(focused->tree().calls[node], callee.calls);
            QCOMPARE(focused->costOf(callee.function)->total, callee.cost);
        }
        QCOMPARE(focused->functions().size(), 21U);
        QVERIFY(focused->isListEstimated());
    }

    void hidingInAGraphLeavesTheOthersTheirOwnFigures() {
        const SharedSlice whole = sliceOf(layeredGraph(9, 10));
        const SharedSlice hidden = transformed(whole, step(Transform::Kind::HideFunction, *whole, "f8_3"));
        const Cost self = rowOf(*whole, "f8_3").self;
        QCOMPARE(hidden->functions().size(), whole->functions().size() - 1);
        for (const FunctionCost& row : hidden->functions()) {
            const FunctionCost& before = *whole->costOf(row.function);
            QCOMPARE(row.total, before.total);
            QCOMPARE(row.calls, before.calls);
            QCOMPARE(row.self, before.self + (whole->names().name(row.function).starts_with("f7") ? self / 10 : 0));
        }
        QCOMPARE(rowOf(*transformed(hidden, step(Transform::Kind::HideFunction, *whole, "main")), "f0_0").total,
                 rowOf(*whole, "f0_0").total);
    }

    void aFocusInACycleAddsUpToTheFunctionsTotal() {
        const SharedSlice whole = sliceOf("events: Ir\nfn=main\n1 1\ncfn=a\ncalls=1 1\n1 100\n"
                                          "fn=a\n1 10\ncfn=b\ncalls=2 1\n1 95\ncfn=leaf\ncalls=4 1\n1 20\n"
                                          "fn=b\n1 70\ncfn=a\ncalls=1 1\n1 25\nfn=leaf\n1 20\n");
        const SharedSlice focused = transformed(whole, step(Transform::Kind::FocusFunction, *whole, "a"));
        QCOMPARE(outline(*focused), "a 10 100 x2\n b 70 70 x2\n leaf 20 20 x4\n");
        QCOMPARE(rowOf(*focused, "b").self, 70);
    }

    void smallerCallsOpenAtAnyDepthAndCanBeFocusedOn() {
        Query query = queryOf(layeredGraph(9, 10));
        Answer answer(query);
        query.transforms = {step(Transform::Kind::HideFunction, *answer.slice(), "f1_0")};
        answer = Answer(query, &answer);
        const Cost total = answer.slice()->costs().total[kRoot];
        const NodeId box = answer.slice()->tree().parent[firstSumOfSmallerCalls(*answer.slice())];
        const CallPath path = callPathOf(*answer.slice(), box);
        const Cost boxTotal = answer.slice()->costs().total[box];

        query.opened = boxesToOpen(*answer.slice(), box);
        answer = Answer(query, &answer);
        const SharedSlice opened = answer.slice();
        const NodeId same = nodeAtPath(*opened, path);
        QCOMPARE(opened->costs().total[kRoot], total);
        QVERIFY(std::abs(opened->costs().total[same] - boxTotal) <= 20);
        QVERIFY(boxesToOpen(*opened, same).empty());
        NodeId last = kNoNode;
        for (const NodeId child : opened->tree().children(same))
            last = child;

        query.transforms.push_back(Transform::focusSubtree(*opened, last));
        QVERIFY(std::abs(Answer(query, &answer).slice()->costs().total[kRoot] - opened->costs().total[last]) <= 20);
    }

    void anExpressionThatNeverEndsIsGivenUpAndCounted() {
        const SharedSlice slice =
            sliceOf("some::very::long::qualified::name::that_has_no_such_word_in_it_at_all::e 1\nlexer::parse 2\n");
        const Matches matches = matchesOf(*slice, R"((\w+:*)+parse)", SearchSyntax::RegularExpression);
        QCOMPARE(matches.total, 2);
        QCOMPARE(matches.untested, 1U);
    }
};

QTEST_GUILESS_MAIN(QueryTest)
#include "query_test.moc"
