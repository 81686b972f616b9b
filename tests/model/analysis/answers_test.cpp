// Findings, callers, search, modules, names and the outline model.

#include "model/analysis/callers.h"
#include "model/analysis/hot_paths.h"
#include "model/analysis/modules.h"
#include "model/analysis/search.h"
#include "model/analysis/waits.h"
#include "model/compare/comparison.h"
#include "model/findings/findings.h"
#include "model/query/lookup.h"
#include "model/tables/call_tree_model.h"
#include "tests/support/profiles.h"
#include "tests/support/stacks.h"

#include <QAbstractItemModelTester>
#include <QTest>

using namespace capview;
using namespace capview::test;

namespace {

using Direction = CallTreeModel::Direction;

const QByteArray kMainThread = R"(
    0 shop:main 1 100000 1000
    1 libc:pthread_join 1 50000 50000
    1 shop:dedupe 1 30000 20000
    2 shop:same 40000 10000 10000
    1 shop:load 11 19000 1000 17000 100 300
    2 shop:open 11 18000 18000 16900 100 120)";
const QByteArray kWorker = "0 shop:work 1 40000 10000\n1 libc:nanosleep 3 30000 30000";

QStringList sentences(const Slice& slice) {
    QStringList all;
    for (const Finding& finding : findingsOf(slice))
        all += QString::fromStdString(finding.title + ": " + finding.sentence);
    return all;
}

QString described(const Slice& slice, const std::vector<Edge>& edges) {
    QStringList all;
    for (const Edge& edge : edges)
        all += QString("%1 x%2 %3")
                   .arg(QString::fromUtf8(slice.names().name(edge.function)))
                   .arg(edge.calls)
                   .arg(edge.cost);
    return all.join(", ");
}

QString cells(const QModelIndex& index) {
    QStringList all;
    for (int column = 0; column < index.model()->columnCount(); ++column)
        all += index.siblingAtColumn(column).data().toString();
    return all.join('|');
}

} // namespace

class AnswersTest : public QObject {
    Q_OBJECT

private slots:
    void findingsNameTheLoopTheSlowCallAndTheJoin() {
        const SharedSlice slice = sliceOf(capDump({kMainThread}));
        QCOMPARE(sentences(*slice).join('\n'),
                 "High self cost: dedupe costs 20.0 ms (20.0 %) by itself.\n"
                 "High self cost: open costs 18.0 ms (18.0 %) by itself, over 11 calls.\n"
                 "Slow first call: The first call of open took 16.9 ms (16.9 %), where the other 10 took 110 µs on "
                 "average.\n"
                 "Called very often: dedupe calls same 40,000 times in a single call, at a cost of 10.0 ms (10.0 %).\n"
                 "Critical path: The heaviest calls lead along main (100 %) › pthread_join, which waits for 50.0 ms "
                 "(50.0 %).\n"
                 "Heaviest work: Apart from waiting, the heaviest calls lead along main (100 %) › dedupe (30.0 %) › "
                 "same, which costs 10.0 ms (10.0 %).\n"
                 "Waits for others: 50.0 ms (50.0 %) goes to waiting for threads or processes to end, in pthread_join "
                 "called by main.");
        QCOMPARE(findingsOf(*slice)[3].node, nodeOf(*slice, "same"));
        QCOMPARE(openingPaths(*slice), (std::vector{nodeOf(*slice, "pthread_join"), nodeOf(*slice, "same")}));
    }

    void aLaterSlowCallIsToldFromTheFirst() {
        const QStringList found = sentences(*sliceOf(capDump({"0 shop:get 5 1040 1040 10 10 1000"})));
        QVERIFY(found.contains(
            "One slow call: One later call of get took 1.00 ms (96.2 %), where the other 4 took 10.0 µs on average."));
    }

    void figuresOfOnePathSaySo() {
        const QStringList found =
            sentences(*sliceOf(capDump({"0 m:a 1 600 0\n1 m:scan 3 600 100 580 10 10\n2 m:same 900 500 500\n"
                                        "0 m:b 1 400 0\n1 m:scan 1 400 0\n2 m:same 800 400 400"})));
        QCOMPARE(found.filter("Called very often"),
                 QStringList{"Called very often: scan calls same 900 times in 3 calls on one call path, at a cost of "
                             "500 µs (50.0 %)."});
        QCOMPARE(found.filter("The first call of scan on one call path took 580 µs").size(), 1);
    }

    void otherThreadsAreMentioned() {
        const SharedProfile profile = load(capDump({kMainThread, kWorker}));
        const std::vector<FindingElsewhere> found = findingsElsewhere({profile, sectionScope(*profile, 0), 0});
        QCOMPARE(found.size(), 1U);
        QCOMPARE(found[0].finding.title, "Sleeps (Thread 2)");
        QCOMPARE(Slice(profile, sectionScope(*profile, found[0].section), 0).nameOf(found[0].finding.node),
                 "nanosleep");
    }

    void nothingIsSaidWithoutCause() {
        QVERIFY(findingsOf(*sliceOf("a;b 0\n")).empty());
        QVERIFY(openingPaths(*sliceOf("a;b 0\n")).empty());
        const SharedSlice onlyWaits = sliceOf("main;sleep;nanosleep;schedule 90\n");
        QCOMPARE(openingPaths(*onlyWaits), std::vector{nodeOf(*onlyWaits, "sleep")});
        QCOMPARE(findingsOf(*onlyWaits).size(), 2U);
        QCOMPARE(findingsOf(*onlyWaits)[0].cost, 90);
        // Instructions stand still during a wait.
        QVERIFY(Waits(*sliceOf(QByteArray(kGraphProfile).replace("copy", "read"))).nodes().empty());
    }

    void bookkeepingIsNoHotFunction() {
        QCOMPARE(sentences(*sliceOf("(idle) 50\n(program) 20\n 20\nmain;work 10\n")).join('\n'),
                 "High self cost: work costs 10 samples (10.0 %) by itself.\n"
                 "Critical path: The heaviest calls lead along main (10.0 %) › work, which costs 10 samples (10.0 %).\n"
                 "Idle: 50 samples (50.0 %) goes to waiting for something to do.");
        QCOMPARE(sentences(*sliceOf(R"([{"ph":"X","name":"Parse","tid":1,"ts":0,"dur":5},
                                        {"ph":"X","name":"Total Parse","tid":2,"ts":0,"dur":5,
                                         "args":{"count":1,"avg ms":0}}])")),
                 QStringList{"High self cost: Parse costs 5.00 µs (50.0 %) by itself."});
    }

    void aLongPathKeepsItsLastSteps() {
        QVERIFY(sentences(*sliceOf("[unknown];b;c;d;e;f 100\n"))
                    .last()
                    .contains("along b (100 %) › … › d (100 %) › e (100 %) › f, which"));
    }

    void aRustNameLosesItsHashBeforeItsScopes() {
        QVERIFY(sentences(*sliceOf("core::cmp::PartialOrd::lt::h0123456789abcdef 200\n"))[0].contains(
            ": core::cmp::PartialOrd::lt costs"));
    }

    void aScriptsOwnReadIsNoWait() {
        QVERIFY(Waits(*sliceOf(R"json({"nodes":[{"id":1,"callFrame":{"functionName":"(root)"},"children":[2]},
            {"id":2,"callFrame":{"functionName":"read"}}],"startTime":0,"endTime":9,"samples":[2,2],
            "timeDeltas":[1,5]})json"))
                    .nodes()
                    .empty());
    }

    void aPathEndsWhereOnlyRecursionFollows() {
        const SharedSlice slice = sliceOf("main;fib;fib;fib 9\n");
        QCOMPARE(openingPaths(*slice), std::vector{nodeOf(*slice, "fib")});
    }

    void aPathEndsWhereTheCostStays() {
        const SharedSlice slice = sliceOf("main;slug 90\nmain;slug;malloc 10\n");
        QCOMPARE(openingPaths(*slice), std::vector{nodeOf(*slice, "slug")});
    }

    void findingsOfGraphsSayWhatIsEstimated() {
        const QStringList found = sentences(*sliceOf(kGraphProfile));
        QVERIFY(found.last().endsWith("by an estimate from the call graph."));
        QCOMPARE(found[1],
                 "Called very often: parse calls copy 500 times in a single call, at a cost of 60 Ir (60.0 %).");
        QCOMPARE(sentences(*sliceOf(kFlatProfile)),
                 QStringList({"High self cost: hot costs 70 Ir (70.0 %) by itself.",
                              "High self cost: warm costs 27 Ir (27.0 %) by itself."}));
    }

    void waitsAreKnownByName() {
        QCOMPARE(waitOf("std::thread::join()"), Wait::Join);
        QCOMPARE(waitOf("_Sleep@4"), Wait::Sleep);
        QCOMPARE(waitOf("__GI___libc_read"), Wait::InputOutput);
        QCOMPARE(waitOf("___pthread_cond_wait@@GLIBC_2.3.2"), Wait::Condition);
        QCOMPARE(waitOf("php::usleep"), Wait::Sleep);
        QCOMPARE(waitOf("<built-in method time.sleep>"), Wait::Sleep);
        QCOMPARE(waitOf("Thread.join (/lib/threading.py:9)"), Wait::Join);
        QCOMPARE(waitOf("read (parser.py:9)"), Wait::None);
        QCOMPARE(waitOf("runtime.chanrecv1"), Wait::Condition);
        for (const char* name : {"Parser::read(int)", "read_config", "read write", "", "_"})
            QCOMPARE(waitOf(name), Wait::None);
    }

    void edgesCountRecursionOnce() {
        const SharedSlice slice =
            sliceOf(capDump({"0 m:main 1 10 1\n1 m:fib 1 9 1\n2 m:fib 2 8 2\n3 m:fib 4 6 5\n4 m:add 7 1 1"}));
        const Neighbours fib = neighboursOf(*slice, functionOf(*slice, "fib"));
        QCOMPARE(described(*slice, fib.callers), "main x1 9000, fib x6 8000");
        QCOMPARE(described(*slice, fib.callees), "fib x6 8000, add x7 1000");
        QCOMPARE(fib.callees[1].node, nodeOf(*slice, "add"));
        QCOMPARE(neighboursOf(*slice, functionOf(*slice, "main")).callers[0].function, kProgramFunction);
    }

    void edgesOfAGraphAreItsArcs() {
        const SharedSlice graph = sliceOf(kGraphProfile), flat = sliceOf(kFlatProfile);
        QCOMPARE(described(*graph, neighboursOf(*graph, functionOf(*graph, "copy")).callers),
                 "parse x500 60, print x4 5");
        QVERIFY(neighboursOf(*flat, functionOf(*flat, "hot")).callers.empty());
    }

    void gprofGivesRecursiveCallsNoCost() {
        const SharedSlice slice = sliceOf("index % time self children called name\n"
                                          "9 fib [1]\n1.00 0.00 1/1 main [2]\n[1] 100.0 1.00 0.00 1+9 fib [1]\n"
                                          "9 fib [1]\n--------------------\n");
        const std::vector<Edge> callers = neighboursOf(*slice, functionOf(*slice, "fib")).callers;
        QCOMPARE(callers.size(), 2U);
        QCOMPARE(callers[0].cost, 1'000'000'000);
        QCOMPARE(callers[1].cost, kUnknown);
    }

    void edgesAndMatchesAgreeWithTheSamples() {
        for (unsigned seed = 0; seed < 100; ++seed) {
            const Stacks stacks = randomStacks(seed);
            const SharedSlice slice = sliceOf(foldedText(stacks));
            const auto name = [&](FunctionId function) { return QString::fromUtf8(slice->names().name(function)); };
            for (const FunctionCost& row : slice->functions()) {
                const Neighbours neighbours = neighboursOf(*slice, row.function);
                for (const Edge& edge : neighbours.callees)
                    QCOMPARE(edge.cost, costWith(stacks, name(row.function) + name(edge.function)));
                for (const Edge& edge : neighbours.callers)
                    if (edge.function != kProgramFunction)
                        QCOMPARE(edge.cost, costWith(stacks, name(edge.function) + name(row.function)));
            }
            Cost either = 0;
            for (const auto& [path, cost] : stacks)
                either += path.contains('a') || path.contains('b') ? cost : 0;
            QCOMPARE(matchesOf(*slice, "^[ab]$", SearchSyntax::RegularExpression).total, either);
        }
    }

    void searchReadsDemangledNamesInAnyCase() {
        const SharedSlice slice =
            sliceOf("main;_ZN4Shop5parseEi;parse_line 5\nmain;_ZN4Shop5parseEi 2\nmain;Größe 1\n");
        const Matches matches = matchesOf(*slice, "PARSE");
        QCOMPARE(matches.nodes, (std::vector{nodeOf(*slice, "Shop::parse(int)"), nodeOf(*slice, "parse_line")}));
        QCOMPARE(matches.count, 2U);
        QCOMPARE(matches.total, 7);
        QVERIFY(matches.functions[functionOf(*slice, "parse_line")] && !matches.functions[functionOf(*slice, "main")]);
        QCOMPARE(matchesOf(*slice, "GRÖ").total, 1);
        QCOMPARE(matchesOf(*slice, "::parse(").count, 1U);
        for (const char* nothing : {"", "mainShop", "p.rse"})
            QCOMPARE(matchesOf(*slice, nothing).count, 0U);
        const Matches bad = matchesOf(*slice, "parse(", SearchSyntax::RegularExpression);
        QVERIFY(bad.error.contains("parenthesis") && bad.nodes.empty());
    }

    void searchOfAGraphIsExactForOneFunction() {
        const SharedSlice slice = sliceOf(kGraphProfile);
        QCOMPARE(matchesOf(*slice, "parse").total, 80);
        QVERIFY(!matchesOf(*slice, "parse").isTotalEstimated && matchesOf(*slice, "p").isTotalEstimated);
    }

    void modulesCountCallbacksOnce() {
        const SharedSlice slice = sliceOf(
            capDump({"0 shop:main 1 100 10\n1 libc:qsort 1 90 20\n2 shop:less 9 70 40\n3 libc:strcmp 8 30 30"}));
        const std::vector<ModuleCost> modules = moduleCosts(*slice);
        const auto figures = [](const ModuleCost& row) {
            return std::tuple(std::string(row.name), row.self, row.total, row.calls, row.functions);
        };
        QCOMPARE(modules.size(), 2U);
        QVERIFY(figures(modules[0]) == std::tuple("shop", 50'000, 100'000, 10, 2U));
        QVERIFY(figures(modules[1]) == std::tuple("libc", 50'000, 90'000, 9, 2U));
        QCOMPARE(moduleCosts(*sliceOf(kFlatProfile))[0].self, 73);
        QCOMPARE(moduleCosts(*sliceOf(kFlatProfile))[0].total, kUnknown);
        QCOMPARE(moduleCosts(*sliceOf(kGraphProfile))[0].total, 65);
    }

    void functionsAreFoundByShorterNames() {
        const SharedSlice slice = sliceOf("get(int);get(long);Shop::put<int>(int);put_all;x;Shop::x() 1\n");
        const auto count = [&](std::string_view name) {
            return functionsNamed(slice->names(), functionsOf(*slice), name).size();
        };
        QCOMPARE(count("get"), 2U);
        for (const char* name : {"get(int)", "Shop::put<int>", "Shop::put", "put", "x"})
            QCOMPARE(count(name), 1U);
        QCOMPARE(count("pu"), 0U);
    }

    void aModuleIsFoundWithoutItsFolders() {
        FunctionTable names;
        const std::vector functions{names.intern("api/index.ts", "start"), names.intern("web/index.ts", "draw")};
        for (const char* name : {"index.ts:draw", "web/index.ts:draw"})
            QCOMPARE(functionsNamed(names, functions, name), std::vector{functions[1]});
        QVERIFY(functionsNamed(names, functions, "api/index.ts:draw").empty());
    }

    void theOutlineKeepsTheRulesOfAModel() {
        CallTreeModel model;
        const QAbstractItemModelTester tester(&model);
        for (const QByteArray& profile : {capDump({kMainThread, kWorker}), capDump({""}), foldedText(randomStacks(3)),
                                          QByteArray(kGraphProfile), QByteArray(kFlatProfile)}) {
            for (const Direction direction : {Direction::TopDown, Direction::BottomUp}) {
                model.setSlice(sliceOf(profile), direction);
                for (int column = model.columnCount() - 1; column >= -1; --column)
                    model.sort(column);
            }
        }
        model.setSlice(nullptr);
        QCOMPARE(model.rowCount(), 0);
    }

    void theOutlineShowsAndSortsNodes() {
        CallTreeModel model;
        const SharedSlice slice = sliceOf(capDump({kMainThread}));
        model.setSlice(slice);
        const QPersistentModelIndex dedupe = model.indexOf(nodeOf(*slice, "dedupe"));
        QCOMPARE(cells(dedupe), "dedupe|1|20.0 ms|30.0 ms|30.0 %");
        QCOMPARE(dedupe.data(FunctionRole).toUInt(), functionOf(*slice, "dedupe"));
        QCOMPARE(dedupe.data(ShareRole).toDouble(), 30.0);
        QVERIFY(dedupe.sibling(0, 2).data(Qt::TextAlignmentRole).toInt() & Qt::AlignRight);
        QCOMPARE(dedupe.row(), 1);
        model.sort(0);
        QCOMPARE(dedupe.row(), 0);
        QCOMPARE(dedupe.data(NodeRole).toUInt(), nodeOf(*slice, "dedupe"));
    }

    void bottomUpKeepsWhatIsGone() {
        const Comparison comparison = compare(*sliceOf("main;old 7\nmain;kept 20\n"), *sliceOf("main;kept 22\n"));
        CallTreeModel model;
        model.setSlice(comparison.after, Direction::BottomUp, comparison.before);
        QCOMPARE(model.rowCount(), 3);
        QCOMPARE(cells(model.index(0, 0)), "old|0|0|-7");
        QCOMPARE(cells(model.index(0, 0, model.index(0, 0))), "main|0|0|-7");
        QCOMPARE(cells(model.index(1, 0)), "kept|22|22|+2");
    }

    void bottomUpRowsAgreeWithTheSamples() {
        for (unsigned seed = 0; seed < 40; ++seed) {
            const Stacks stacks = randomStacks(seed);
            CallTreeModel model;
            model.setSlice(sliceOf(foldedText(stacks)), Direction::BottomUp);
            std::vector<std::pair<QModelIndex, QString>> pending{{}};
            while (!pending.empty()) {
                const auto [parent, callees] = pending.back();
                pending.pop_back();
                for (int row = 0; row < model.rowCount(parent); ++row) {
                    const QModelIndex index = model.index(row, 0, parent);
                    const QString chain = index.data().toString() + callees;
                    Cost self = 0;
                    for (const auto& [path, cost] : stacks)
                        self += path.endsWith(chain) ? cost : 0;
                    const auto figure = [&](int column) {
                        return index.siblingAtColumn(column).data().toString().remove(',').toLongLong();
                    };
                    QCOMPARE(figure(1), self);
                    QCOMPARE(figure(2), costWith(stacks, chain));
                    pending.emplace_back(index, chain);
                }
            }
        }
    }
};

QTEST_GUILESS_MAIN(AnswersTest)
#include "answers_test.moc"
