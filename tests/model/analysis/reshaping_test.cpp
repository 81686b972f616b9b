// Transforms and comparison.

#include "model/analysis/callers.h"
#include "model/base/error.h"
#include "model/compare/comparison.h"
#include "model/findings/findings.h"
#include "model/formats/load.h"
#include "model/query/transforms.h"
#include "tests/support/profiles.h"
#include "tests/support/stacks.h"

#include <QMap>
#include <QTest>

#include <random>
#include <ranges>

using namespace capview;
using namespace capview::test;

namespace {

const QByteArray kShop = R"(
    0 shop:main 1 100 10
    1 lib:_ZSt4sortv 2 60 15
    2 shop:less 30 45 45
    1 shop:less 5 30 30)";

SharedSlice with(const SharedSlice& slice, const Transform& transform) {
    return applied(slice, {&transform, 1});
}

/// The samples with each path changed; one that becomes null is dropped.
template <typename Change>
Stacks changed(const Stacks& stacks, Change change) {
    Stacks result;
    for (const auto& [path, cost] : stacks)
        if (const QString now = change(path); !now.isNull())
            result[now] += cost;
    return result;
}

QString withoutLoops(const QString& path) {
    QString result;
    for (const QChar call : path)
        result = result.left(result.indexOf(call)) + call;
    return result;
}

bool totalsAreSumsHeaviestFirst(const Slice& slice) {
    const CostColumns& costs = slice.costs();
    for (NodeId node = kRoot; node < slice.tree().size(); ++node) {
        Cost sum = costs.self[node], previous = costs.total[node];
        for (const NodeId child : slice.order().children(node)) {
            if (costs.total[child] > std::exchange(previous, costs.total[child]))
                return false;
            sum += costs.total[child];
        }
        if (sum != costs.total[node])
            return false;
    }
    return true;
}

} // namespace

class ReshapingTest : public QObject {
    Q_OBJECT

private slots:
    void foldedCostGoesToTheCaller() {
        const SharedSlice slice = sliceOf(capDump({kShop}));
        for (const Transform& transform : {Transform::foldNamespace("std::"), Transform::foldModule("lib"),
                                           Transform::hideFunction(*slice, functionOf(*slice, "std::sort()"))})
            QCOMPARE(outline(*with(slice, transform)), "main 25000 100000 x1\n less 75000 75000 x35\n");
    }

    void costWithoutACallerStaysInTheList() {
        const SharedSlice slice = with(sliceOf(capDump({kShop})), Transform::foldModule("shop"));
        QCOMPARE(outline(*slice), "std::sort() 60000 60000 x2\n");
        QCOMPARE(slice->costOf(kProgramFunction)->self, 40'000);
        QCOMPARE(slice->costs().total[kRoot], 100'000);
    }

    void focusKeepsProgramTimeAsTheBase() {
        const SharedSlice slice = sliceOf(capDump({kShop}));
        const SharedSlice subtree = with(slice, Transform::focusSubtree(*slice, nodeOf(*slice, "less")));
        QCOMPARE(outline(*subtree), "less 45000 45000 x30\n");
        QCOMPARE(subtree->share(subtree->costs().total[kRoot]), Share(45));
        QCOMPARE(outline(*with(slice, Transform::focusFunction(*slice, functionOf(*slice, "less")))),
                 "less 75000 75000 x35\n");
        QCOMPARE(with(slice, Transform::focusSubtree(*slice, kRoot)), slice);
    }

    void aFilesOwnTotalsSurvive() {
        const SharedSlice slice = sliceOf(capDump({"0 m:f 1 10 2\n1 m:f 2 9 3\n2 m:g 1 4 4"}));
        QCOMPARE(outline(*with(slice, Transform::collapseRecursion())), "f 5000 10000 x3\n g 4000 4000 x1\n");
    }

    void unknownFunctionsAreNoRecursion() {
        const SharedSlice slice = sliceOf("???;??? 1\n");
        QCOMPARE(outline(*with(slice, Transform::collapseRecursion())), outline(*slice));
    }

    void transformsFindTheirFunctionInAnotherBuild() {
        const SharedSlice slice = sliceOf(capDump({kShop}));
        const Transform focus = Transform::focusSubtree(*slice, nodeOf(*slice, "std::sort()"));
        QCOMPARE(focus.label(), "Focus on std::sort");
        const SharedSlice renamed =
            sliceOf(capDump({QByteArray(kShop).replace("shop:", "shop2:").prepend("0 x:first 1 1 1")}));
        QCOMPARE(outline(*with(renamed, focus)), outline(*with(slice, focus)));
        QCOMPARE(outline(*with(sliceOf("other 1\n"), focus)), "");
        const SharedSlice twins = sliceOf(capDump({"0 a:init 1 3 1\n1 b:init 1 2 2"}));
        QCOMPARE(outline(*with(twins, Transform::hideFunction(*twins, twins->tree().function[2]))),
                 "init 3000 3000 x1\n");
    }

    void transformedGraphsAreEstimatesAndFlatListsHaveNoHeadings() {
        const SharedSlice graph = with(sliceOf(kGraphProfile), Transform::foldModule("libc"));
        QVERIFY(graph->isListEstimated());
        QCOMPARE(rowOf(*graph, "parse").self, 80);
        QCOMPARE(with(sliceOf(kFlatProfile), Transform::collapseRecursion())->functions().size(), 3U);
    }

    void namespacesAreOffered() {
        QCOMPARE(outermostNamespace("void std::sort<a::b*>(a::b*)"), "std::");
        QCOMPARE(outermostNamespace("runtime.mallocgc"), "runtime.");
        QCOMPARE(outermostNamespace("parse.lto_priv.0"), "");
        for (const char* name :
             {"std::string name(int)", "main", "parse.part.0", "f(std::string)", "<T as a::B>::c", ""})
            QCOMPARE(outermostNamespace(name), "");
    }

    void transformsAgreeWithTheSamples() {
        for (unsigned seed = 0; seed < 200; ++seed) {
            const Stacks stacks = randomStacks(seed);
            const SharedSlice slice = sliceOf(foldedText(stacks));
            const NodeId node = 1 + seed % (slice->tree().size() - 1);
            const FunctionId function = slice->tree().function[node];
            QString route;
            for (const NodeId step : slice->tree().pathTo(node))
                route += step == kRoot ? "" : QString::fromUtf8(slice->nameOf(step));
            const QChar name = route.back();
            const std::pair<Transform, Stacks> cases[] = {
                {Transform::collapseRecursion(), changed(stacks, withoutLoops)},
                {Transform::hideFunction(*slice, function),
                 changed(stacks, [&](QString path) { return path.remove(name); })},
                {Transform::focusFunction(*slice, function), changed(stacks,
                                                                     [&](const QString& path) {
                                                                         return path.contains(name)
                                                                                    ? path.mid(path.indexOf(name))
                                                                                    : QString();
                                                                     })},
                {Transform::focusSubtree(*slice, node), changed(stacks, [&](const QString& path) {
                     return path.startsWith(route) ? path.mid(route.size() - 1) : QString();
                 })}};
            for (const auto& [transform, expected] : cases) {
                const SharedSlice result = with(slice, transform);
                QCOMPARE(stacksOf(*result), expected);
                QVERIFY(totalsAreSumsHeaviestFirst(*result));
                QCOMPARE(result->total(), slice->total());
            }
        }
    }

    void comparisonLinesUpBothTrees() {
        const Comparison comparison =
            compare(*sliceOf(capDump({"0 old:main 1 100 10\n1 old:slow 9 70 70\n1 libc:put 1 20 20"})),
                    *sliceOf(capDump({"0 new:main 1 45 10\n1 libc:put 3 30 30\n1 new:fast 1 5 5"})));
        const Slice &before = *comparison.before, &after = *comparison.after;
        QCOMPARE(outline(before), "main 10000 100000 x1\n slow 70000 70000 x9\n put 20000 20000 x1\n fast 0 0 x0\n");
        QCOMPARE(outline(after), "main 10000 45000 x1\n slow 0 0 x0\n put 30000 30000 x3\n fast 5000 5000 x1\n");
        using enum Presence;
        QCOMPARE(comparison.nodes, (std::vector{Both, Both, Gone, Both, New}));
        QStringList rows;
        for (const FunctionChange& row : comparison.rows)
            rows += QString("%1 %2 %3 %4")
                        .arg(QString::fromUtf8(after.names().name(row.function)))
                        .arg(row.selfChange())
                        .arg(row.totalChange())
                        .arg(changeOf(row.before ? row.before->calls : 0, row.after ? row.after->calls : 0));
        QCOMPARE(rows.join(", "), "slow -70000 -70000 -9, put 10000 10000 2, fast 5000 5000 1, main 0 -55000 0");
        QVERIFY(comparison.rows[0].before && !comparison.rows[0].after);
        QCOMPARE(before.names().module(functionOf(before, "main")), "new");
        QCOMPARE(neighboursOf(after, functionOf(after, "main")).callees.size(), 2U);
        QCOMPARE(growthOf(before.total(), after.total()), Share(-55));
    }

    void functionsThatShareANameStayApart() {
        const Comparison comparison =
            compare(*sliceOf(capDump({"0 a:init 1 1 1\n0 b:init 1 2 2"})), *sliceOf(capDump({"0 b:init 1 7 7"})));
        QCOMPARE(comparison.rows.size(), 2U);
        QCOMPARE(comparison.rows[0].selfChange(), 5000);
        QVERIFY(comparison.rows[1].before && !comparison.rows[1].after);
        QCOMPARE(compare(*sliceOf("_Z3fibi 1\n"), *sliceOf("fib(int) 2\n")).rows.size(), 1U);
    }

    void unnamedCodeIsKnownByItsModule() {
        const auto rows = [](const char* old, const char* now) {
            return compare(*sliceOf(capDump({old})), *sliceOf(capDump({now}))).rows.size();
        };
        QCOMPARE(rows("0 a:f 1 1 1\n0 b:g 1 1 1\n0 a:??? 1 5 5", "0 a:f 1 1 1\n0 b:g 1 1 1\n0 b:??? 1 5 5"), 4U);
        QCOMPARE(rows("0 old:??? 1 5 5", "0 new:??? 1 5 5"), 1U);
        QCOMPARE(rows("0 old:f 1 1 1\n0 old:??? 1 5 5", "0 new:f 1 1 1\n0 new:??? 1 5 5"), 2U);
        QCOMPARE(rows("0 ssl:read 1 1 1\n0 ssl:??? 1 5 5", "0 z:pack 1 1 1\n0 z:??? 1 5 5"), 4U);
    }

    void aModuleIsRenamedOnlyOnGoodEvidence() {
        // A letter is a function, and `M` is `main`. The answer is the later name of the module that held `a`.
        const auto successor = [](const char* old, const char* now) {
            const auto profileOf = [](const QByteArray& modules) {
                QByteArray text = "events: Ir\n";
                for (const QByteArray& module : modules.split(' ')) {
                    const QByteArrayList parts = module.split(':');
                    text += "ob=" + parts[0] + '\n';
                    for (const char letter : parts[1])
                        text += "fn=" + QByteArray(1, letter).replace('M', "main") + "\n1 1\n";
                }
                return sliceOf(text);
            };
            const SharedSlice before = profileOf(old), after = profileOf(now);
            const Comparison comparison = compare(*before, *after);
            return std::string(comparison.moduleBefore(rowOf(*comparison.before, "a").function));
        };
        QCOMPARE(successor("v1:abc", "v2:abd"), "v2");
        QCOMPARE(successor("ssl:abc", "z:ade"), "ssl");
        QCOMPARE(successor("v1:aM", "v2:aMbcdefghij"), "v2");
        QCOMPARE(successor("core:abcde", "aux:ab core2:cde"), "core2");
    }

    void aFlatTreeFollowsARenamedModule() {
        const QByteArray flat = "events: Ir\nob=v1\nfn=main\n1 10\nfn=slow\n1 40\n";
        const Comparison comparison = compare(*sliceOf(flat), *sliceOf(QByteArray(flat).replace("v1", "v2")));
        QVERIFY(comparison.nodes == std::vector(4, Presence::Both));
    }

    void transformsFollowTheMatchOfTheWholeSides() {
        // The program was renamed, `pack` moved into it, and it has an `init` of its own now.
        const SharedSlice old = sliceOf(capDump({R"(
            0 v1:main 1 100 10
            1 lib:init 1 50 50
            1 lib:pack 1 30 30
            1 v1:run 1 10 7
            2 v1:??? 1 3 3)"}));
        const SharedSlice now = sliceOf(capDump({R"(
            0 v2:main 1 99 11
            1 lib:init 1 51 51
            1 v2:pack 1 20 20
            1 v2:run 1 17 8
            2 v2:init 1 5 5
            2 v2:??? 1 4 4)"}));
        const auto changes = [](const SharedSlice& before, const SharedSlice& after, const Transform& transform) {
            const Comparison comparison = compare(before, after, {&transform, 1});
            QStringList rows;
            for (const FunctionChange& row : comparison.rows)
                rows += QString::fromUtf8(comparison.after->names().name(row.function)) + ' ' +
                        QString::number(row.selfChange() / 1000);
            return rows.join(", ");
        };
        const auto focus = [](const SharedSlice& side, std::string_view module, std::string_view name) {
            return Transform::focusFunction(*side, side->names().find(module, name));
        };
        QCOMPARE(changes(old, now, focus(now, "v2", "init")), "init 5");
        QCOMPARE(changes(now, old, focus(now, "v2", "init")), "init -5");
        QCOMPARE(changes(old, now, focus(now, "v2", "???")), "??? 1");
        QCOMPARE(changes(old, now, focus(now, "v2", "pack")), "pack -10");
        QCOMPARE(changes(old, now, focus(old, "lib", "pack")), "pack -10");
        QCOMPARE(changes(old, now, Transform::hideFunction(*now, now->names().find("v2", "init"))),
                 "pack -10, run 6, main 1, init 1, ??? 1");
        for (const char* module : {"v1", "v2"})
            QCOMPARE(changes(old, now, Transform::foldModule(module)), "(whole program) -2, init 1");
    }

    void movingCodeBetweenModulesChangesNothingUnderAnyTransform() {
        std::mt19937 random(11);
        for (int round = 0; round < 200; ++round) {
            const Stacks stacks = randomStacks(round);
            const auto build = [&] {
                QMap<QChar, QByteArray> modules;
                QByteArray text;
                for (const auto& [path, cost] : stacks) {
                    text += "mill 1 1.0: " + QByteArray::number(cost) + " cycles:\n";
                    for (const QChar call : std::views::reverse(path)) {
                        if (!modules.contains(call))
                            modules[call] = QByteArray::number(random() % 5);
                        text += "\t1a " + QString(call).toUtf8() + " (/lib" + modules[call] + ")\n";
                    }
                    text += '\n';
                }
                return sliceOf(text);
            };
            const SharedSlice before = build(), after = build(), seen = random() % 2 ? before : after;
            const NodeId node = 1 + random() % (seen->tree().size() - 1);
            const FunctionId function = seen->tree().function[node];
            for (const Transform& transform :
                 {Transform::focusSubtree(*seen, node), Transform::focusFunction(*seen, function),
                  Transform::hideFunction(*seen, function), Transform::foldModule(seen->names().module(function))}) {
                const Comparison comparison = compare(before, after, {&transform, 1});
                QCOMPARE(outline(*comparison.before), outline(*comparison.after));
                QVERIFY(comparison.nodes == std::vector(comparison.nodes.size(), Presence::Both));
                if (transform.kind != Transform::Kind::FoldModule)
                    QCOMPARE(comparison.nodes.size(), with(seen, transform)->tree().size());
            }
        }
    }

    void mergedThreadsAgreeWithTheSamples() {
        for (unsigned seed = 0; seed < 50; ++seed) {
            Stacks all;
            QStringList files;
            for (unsigned part = 0; part < 2 + seed % 4; ++part) {
                const Stacks stacks = randomStacks(10 * seed + part);
                files += writeFile("part" + QString::number(part), foldedText(stacks));
                for (const auto& [path, cost] : stacks)
                    all[path] += cost;
            }
            Progress progress;
            const auto profile = std::make_shared<Profile>(loadProfiles(sourcesOf(files), progress));
            const SharedSlice merged = sliceOf(profile), whole = sliceOf(foldedText(all));
            QCOMPARE(stacksOf(*merged), all);
            QCOMPARE(merged->tree().size(), whole->tree().size());
            QVERIFY(totalsAreSumsHeaviestFirst(*merged));
            QCOMPARE(stacksOf(*sliceOf(profile, ChildOrder::ByCall)), all);
            const Comparison comparison = compare(*merged, *whole);
            QCOMPARE(comparison.before->costs().total, comparison.after->costs().total);
            QCOMPARE(comparison.nodes, std::vector(whole->tree().size(), Presence::Both));
        }
    }

    void comparisonAlignsFractionsAndRefusesOtherUnits() {
        const Comparison comparison = compare(*sliceOf("a 2\n"), *sliceOf("a 2.25\n"));
        QCOMPARE(outline(*comparison.before), "a 2 2\n");
        QCOMPARE(comparison.rows[0].selfChange(), 25);
        QVERIFY_THROWS_EXCEPTION(Error, compare(*sliceOf("a 2\n"), *sliceOf(capDump({kShop}))));
    }

    void comparedGraphsKeepTheirOwnFigures() {
        const Comparison comparison =
            compare(*sliceOf(kGraphProfile), *sliceOf(QByteArray(kGraphProfile).replace("calls=500", "calls=7")));
        const FunctionId copy = functionOf(*comparison.after, "copy");
        QVERIFY(comparison.after->isTreeEstimated() && !comparison.after->isListEstimated());
        QCOMPARE(comparison.before->costOf(copy)->calls, 504);
        QCOMPARE(neighboursOf(*comparison.after, copy).callers[0].calls, 7);
        QCOMPARE(compare(*sliceOf(kFlatProfile), *sliceOf(kGraphProfile)).rows.size(), 7U);
    }

    void comparisonAgreesWithTheSamples() {
        for (unsigned seed = 0; seed < 100; ++seed) {
            const Stacks old = randomStacks(seed), now = randomStacks(seed + 1000);
            const Comparison comparison = compare(*sliceOf(foldedText(old)), *sliceOf(foldedText(now)));
            const CallTree& tree = comparison.after->tree();
            QCOMPARE(stacksOf(*comparison.before), old);
            QCOMPARE(stacksOf(*comparison.after), now);
            QCOMPARE(comparison.before->tree().function, tree.function);
            QCOMPARE(comparison.before->tree().parent, tree.parent);
            const auto weight = [&](NodeId node) {
                return std::max(comparison.before->costs().total[node], comparison.after->costs().total[node]);
            };
            for (NodeId node = 1; node < tree.size(); ++node) {
                QCOMPARE(comparison.nodes[node] == Presence::New, comparison.before->costs().total[node] == 0);
                QVERIFY(tree.end[node] == tree.end[tree.parent[node]] || weight(node) >= weight(tree.end[node]));
            }
            const Comparison lists = compareLists(*sliceOf(foldedText(old)), *sliceOf(foldedText(now)));
            QVERIFY(std::ranges::equal(lists.rows, comparison.rows, {}, &FunctionChange::totalChange,
                                       &FunctionChange::totalChange));
            for (const FunctionChange& row : comparison.rows) {
                const QString name = QString::fromUtf8(comparison.after->names().name(row.function));
                QCOMPARE(row.totalChange(), costWith(now, name) - costWith(old, name));
            }
        }
    }

    void depthNeedsNoStack() {
        const SharedSlice slice = sliceOf(QByteArray("a;b;").repeated(100'000) + "c 1\n");
        QCOMPARE(outline(*with(slice, Transform::collapseRecursion())), "a 0 1\n b 0 1\n  c 1 1\n");
        QCOMPARE(compare(*slice, *slice).nodes.size(), 200'002U);
        QCOMPARE(findingsOf(*sliceOf(QByteArray("a;b;").repeated(100'000) + "c 100\n")).back().node, 200'001U);
    }
};

QTEST_GUILESS_MAIN(ReshapingTest)
#include "reshaping_test.moc"
