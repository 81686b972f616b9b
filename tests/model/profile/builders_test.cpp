// Seeded runs of a made-up program go through each builder, and must give the figures kept while they ran.

#include "model/base/work_queue.h"
#include "model/formats/load.h"
#include "model/profile/span_builder.h"
#include "model/profile/stack_builder.h"
#include "tests/support/profiles.h"

#include <QTest>

#include <random>
#include <set>

using namespace capview;
using namespace capview::test;

namespace {

struct Figures {
    Cost self = 0, total = 0;
    Count calls = 0;
    Cost first = kUnknown, shortest = kUnknown, longest = kUnknown;
    bool operator==(const Figures&) const = default;
};

/// By call path, a letter for each function. Such paths sort into pre-order.
using Ledger = std::map<std::string, Figures>;

struct Call {
    std::string path;
    Cost start, end = 0, self = 0;
};

/// Calls in the order in which they end. Time moves on between any two events.
std::vector<Call> randomRun(std::mt19937& random, int steps) {
    std::vector<Call> open, ended;
    for (Cost now = 0; steps > 0 || !open.empty(); --steps) {
        const Cost passed = 1000 * (1 + random() % 9);
        now += passed;
        if (!open.empty())
            open.back().self += passed;
        if (open.empty() || (steps > 0 && random() % 12 >= open.size() + 3)) {
            open.push_back({(open.empty() ? "" : open.back().path) + static_cast<char>('a' + random() % 3), now});
        } else {
            open.back().end = now;
            ended.push_back(open.back());
            open.pop_back();
        }
    }
    return ended;
}

void enter(Ledger& ledger, const std::vector<Call>& run) {
    for (const Call& call : run) {
        Figures& figures = ledger[call.path];
        const Cost length = call.end - call.start;
        if (figures.calls++ == 0)
            figures.first = figures.shortest = length;
        figures.self += call.self;
        figures.total += length;
        figures.shortest = std::min(figures.shortest, length);
        figures.longest = std::max(figures.longest, length);
    }
}

Ledger ledgerOf(const CallTree& tree, const FunctionTable& functions) {
    Ledger ledger;
    std::vector<std::pair<NodeId, std::string>> waiting{{kRoot, ""}};
    while (!waiting.empty()) {
        const auto [parent, prefix] = waiting.back();
        waiting.pop_back();
        for (const NodeId node : tree.children(parent)) {
            const std::string path = prefix + std::string(functions.name(tree.function[node]));
            const CallLengths lengths = tree.lengths.empty() ? CallLengths() : tree.lengths[node];
            ledger[path] = {tree.costs[0].self[node],
                            tree.costs[0].total[node],
                            tree.calls.empty() ? 0 : tree.calls[node],
                            lengths.first,
                            lengths.shortest,
                            lengths.longest};
            waiting.emplace_back(node, path);
        }
    }
    return ledger.size() + 1 == tree.size() ? ledger : Ledger();
}

/// As rows for `capDump`, whose shortest and longest call leave out the first.
QByteArray capRows(const std::vector<Call>& run) {
    std::map<std::string, std::vector<Call>> callsOfPath;
    for (const Call& call : run)
        callsOfPath[call.path].push_back(call);
    QByteArray rows;
    for (const auto& [path, calls] : callsOfPath) {
        Ledger all, later;
        enter(all, calls);
        enter(later, {calls.begin() + 1, calls.end()});
        rows += QByteArray::number(qsizetype(path.size()) - 1) + " M:" + path.back() + " " +
                QByteArray::number(qsizetype(calls.size()));
        for (const Cost time :
             {all[path].total, all[path].self, all[path].first, later[path].shortest, later[path].longest})
            rows += time == kUnknown ? QByteArray(" n/a") : " " + QByteArray::number(qint64{time / 1000});
        rows += "\n";
    }
    return rows;
}

} // namespace

class BuildersTest : public QObject {
    Q_OBJECT

private slots:
    void spansAndEventsInAnyOrderGiveTheRun() {
        for (unsigned seed = 0; seed < 100; ++seed) {
            std::mt19937 random(seed);
            std::vector<Call> run = randomRun(random, 200);
            Ledger expected;
            enter(expected, run);
            std::ranges::shuffle(run, random);
            FunctionTable functions;
            SpanBuilder spans;
            for (const Call& call : run) {
                const FunctionId function = functions.intern({}, call.path.substr(call.path.size() - 1));
                if (random() % 2 == 0) {
                    spans.addSpan(function, call.start, call.end - call.start);
                } else {
                    spans.addEnd(call.end);
                    spans.addBegin(function, call.start);
                }
            }
            SectionBuilder builder({.calls = true, .callLengths = true});
            const SpanBuilder::Flaws flaws = spans.finish({builder, 0});
            QVERIFY(ledgerOf(builder.tree().finish(), functions) == expected);
            QCOMPARE(flaws.unbegun + flaws.unended + flaws.overlapping, 0);
        }
    }

    void anySpansAtAllGiveNoNegativeCostAndCountNoMomentTwice() {
        for (unsigned seed = 0; seed < 300; ++seed) {
            std::mt19937 random(seed);
            SpanBuilder spans;
            for (int count = 0; count < 20; ++count) {
                const Cost time = random() % 50;
                spans.addSpan(1 + random() % 3, random() % 50, random() % 50);
                const std::string name(seed % 2 * (random() % 4), 'f');
                count % 2 == 0 ? spans.addEnd(time, name) : spans.addBegin(4, time, name);
                if (seed % 3 == 0 && random() % 4 == 0)
                    spans.addGap();
            }
            SectionBuilder builder({.calls = true, .callLengths = true});
            spans.finish({builder, 0});
            const CallTree tree = builder.tree().finish();
            QVERIFY(std::ranges::min(tree.costs[0].self) >= 0);
            QVERIFY(tree.costs[0].total[kRoot] < 100);
            QCOMPARE(std::accumulate(tree.calls.begin() + 1, tree.calls.end(), Count{0}), 30);
        }
    }

    void stacksOfInterleavedThreadsGiveEachItsRun() {
        constexpr std::size_t kThreads = 3;
        std::mt19937 random(1);
        std::vector<std::pair<std::size_t, Call>> samples;
        std::array<Ledger, kThreads> expected;
        Profile profile;
        profile.metrics = {{"time", "ns"}};
        for (std::size_t thread = 0; thread < kThreads; ++thread) {
            profile.addSection({}, {});
            const std::vector<Call> run = randomRun(random, 60'000);
            enter(expected[thread], run);
            for (auto& [path, figures] : expected[thread])
                figures = {figures.self, figures.total};
            for (const Call& call : run)
                samples.emplace_back(thread, call);
        }
        std::ranges::shuffle(samples, random);
        StackBuilder builder(profile);
        for (const auto& [thread, call] : samples) {
            std::vector<FunctionId> stack;
            for (const char& letter : call.path)
                stack.push_back(profile.functions.intern({}, {&letter, 1}));
            builder.addStack(thread, stack);
            builder.addCost(0, {call.self});
        }
        builder.finish();
        for (std::size_t thread = 0; thread < kThreads; ++thread)
            QVERIFY(ledgerOf(profile.sections[thread].tree, profile.functions) == expected[thread]);
    }

    void threadsDumpsAndFilesMergeAsIfOneRanAfterTheOther() {
        for (unsigned seed = 0; seed < 10; ++seed) {
            std::mt19937 random(seed);
            Ledger expected;
            std::vector<Source> sources;
            for (unsigned file = 0; file < 2 + 2 * seed; ++file) {
                const QByteArray process = "Run: r\nProcess: " + QByteArray::number(file) + "\nRestarts: 0\n";
                const QByteArray repeated = capDump({capRows(randomRun(random, 10))}, process);
                QByteArrayList threads;
                for (unsigned count = 1 + random() % 3; count > 0; --count) {
                    const std::vector<Call> run = randomRun(random, 60);
                    enter(expected, run);
                    threads += capRows(run);
                }
                sources.push_back({writeFile(QString::number(file), repeated + capDump(threads, process))});
            }
            Progress progress;
            const SharedSlice slice = sliceOf(std::make_shared<Profile>(loadProfiles(sources, progress)));
            QVERIFY(ledgerOf(slice->tree(), slice->names()) == expected);

            Cost outermost = 0;
            for (const auto& [path, figures] : expected)
                outermost += path.find('a') == path.size() - 1 ? figures.total : 0;
            QCOMPARE(rowOf(*slice, "a").total, outermost);
        }
    }

    void aFunctionIsItsModuleNameAndFile() {
        FunctionTable functions;
        const std::set<FunctionId> ids{functions.intern("m", "f"),     functions.intern("f", "m"),
                                       functions.intern("", "f", "m"), functions.intern("m", "f", "m"),
                                       functions.intern("", "mf"),     functions.intern("m", "f")};
        QCOMPARE(ids.size(), 5U);
        QCOMPARE(functions.find("m", "g"), kNoFunction);
    }

    void anIndexKeepsEveryKeyAsItGrows() {
        // Keys that crowd together at both ends of the table have to pass each other when they move.
        struct Crowded {
            std::size_t operator()(std::uint32_t key) const { return key % 64 == 0 ? key % 128 - 1 : Scramble()(key); }
        };
        IdIndex<std::uint32_t, Crowded, 100'000> index;
        for (std::uint32_t key = 1; key <= 20'000; ++key) {
            QCOMPARE(index.find(key), index.kAbsent);
            index.add(key, 7 * key);
            QCOMPARE(index.find(key / 2 + 1), 7 * (key / 2 + 1));
        }
        for (std::uint32_t key = 1; key <= 20'000; ++key)
            QCOMPARE(index.find(key), 7 * key);
    }

    void aLongThreadKeepsEverySpan() {
        constexpr Time kCalls = 60'000;
        SpanBuilder spans;
        spans.addSpan(1, 0, 10 * kCalls);
        for (Time call = 0; call < kCalls; ++call) {
            spans.addBegin(2 + call, 10 * call);
            spans.addEnd(10 * call + 9);
            spans.addSpan(2 + call % 3, 10 * call + 1, 5);
        }
        SectionBuilder builder({.calls = true, .callLengths = true});
        QCOMPARE(spans.finish({builder, 0}).overlapping, 0);
        Section section;
        builder.finish(section);
        QCOMPARE(section.tree.costs[0].self[1], kCalls);
        for (Time call = 0; call < kCalls; ++call) {
            const auto node = static_cast<NodeId>(2 + 2 * call);
            QVERIFY((section.spans.byDepth.at(1).at(call) == Span{10 * call, 10 * call + 9, node}));
            QVERIFY((section.spans.byDepth.at(2).at(call) == Span{10 * call + 1, 10 * call + 6, node + 1}));
        }
    }

    void queuedWorkComesBackInOrderWithItsErrors() {
        std::vector<int> squares(200);
        WorkQueue queue;
        for (int added = 0, finished = 0; finished < 190; ++finished) {
            for (; added < std::ssize(squares) && !queue.isFull(); ++added)
                queue.add([&squares, added] { squares[added] = added == 50 ? throw Error("fifty") : added * added; });
            std::future<void> result = queue.finishOldest();
            if (finished == 50)
                QVERIFY_THROWS_EXCEPTION(Error, result.get());
            else
                QCOMPARE(squares[finished], finished * finished);
        }
    }

    void aScaleGivesUpDecimalsBeforeItOverflows() {
        DecimalScale scale;
        std::vector<Cost> costs;
        const auto convert = [&](const Decimal& number, std::vector<Cost>& earlier) {
            shiftAll(earlier, scale.admit(number));
            return number.scaled(scale.decimals());
        };
        costs.push_back(convert({1'500'000'001, -9}, costs));
        QCOMPARE(scale.decimals(), 9);
        costs.push_back(convert({5, 14}, costs));
        QCOMPARE(scale.decimals(), 1);
        QVERIFY(costs == std::vector<Cost>({15, 5'000'000'000'000'000}));
    }
};

QTEST_GUILESS_MAIN(BuildersTest)
#include "builders_test.moc"
