#include "model/analysis/activity.h"
#include "model/query/narrowing.h"
#include "model/query/query.h"
#include "model/query/scope_rows.h"
#include "model/text/moments.h"
#include "model/writers/writers.h"
#include "tests/support/profiles.h"
#include "tests/support/timed_profiles.h"

#include <QTest>

#include <random>

using namespace capview;
using namespace capview::test;

namespace {

using Path = std::vector<std::string>;
/// Total, calls and longest call. Samples have neither of the last.
using Figures = std::map<Path, std::array<Cost, 3>>;

Path pathOf(const CallTree& tree, const FunctionTable& names, NodeId node) {
    Path path;
    for (const NodeId step : tree.pathTo(node))
        if (step != kRoot)
            path.emplace_back(names.name(tree.function[step]));
    return path;
}

Figures figuresOf(const Slice& slice) {
    const CallTree& tree = slice.tree();
    Figures figures;
    for (NodeId node = 1; node < tree.size(); ++node)
        figures[pathOf(tree, slice.names(), node)] = {slice.costs().total[node],
                                                      tree.calls.empty() ? 0 : tree.calls[node],
                                                      tree.lengths.empty() ? 0 : tree.lengths[node].longest};
    return figures;
}

bool hasLabels(const KnownEvent& event, const Labels& wanted) {
    std::map<std::string, bool> met;
    for (const auto& label : wanted)
        met[label.first] |= std::ranges::count(event.labels, label) > 0;
    return std::ranges::all_of(met, [](const auto& key) { return key.second; });
}

Figures byBruteForce(const KnownRun& run, const Query& query) {
    const Time from = run.origin + query.filter.range->start, to = run.origin + query.filter.range->end;
    Figures figures;
    for (const KnownEvent& event : run.events) {
        if (std::ranges::count(query.scope.sections, event.thread) == 0 || !hasLabels(event, query.filter.labels) ||
            event.start >= to || (event.start < from && event.end <= from))
            continue;
        for (Path path = event.path; event.weight > 0 && !path.empty(); path.pop_back())
            figures[path][0] += event.weight;
        if (event.weight == 0) {
            const Cost length = std::min(event.end, to) - std::max(event.start, from);
            auto& [total, calls, longest] = figures[event.path];
            total += length;
            ++calls;
            longest = std::max(longest, length);
        }
    }
    return figures;
}

/// Callers that a call of no length at a range's start brings along, and other paths without cost.
Figures withCost(Figures figures) {
    std::erase_if(figures, [](const auto& entry) { return entry.second[0] == 0; });
    return figures;
}

TimeRange anyRange(std::mt19937& random, Time length) {
    const auto start = static_cast<Time>(random() % length);
    return {start, start + 1 + static_cast<Time>(random() % length)};
}

KnownRun runOf(unsigned seed) {
    return seed % 2 ? sampledRun(seed, 300) : tracedRun(seed, 300);
}

SharedProfile throughSpeedscope(const Slice& slice) {
    const QString path = writeFile("out.speedscope.json", {});
    exportProfile(slice, *writerFor(path), path, {});
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? load(file.readAll()) : nullptr;
}

std::vector<Path> pathsInTime(const Profile& profile, std::size_t index) {
    const Section& section = profile.sections[index];
    std::vector<Path> paths;
    paths.reserve(section.samples.size());
    for (const StackEnd end : section.samples.stack)
        paths.push_back(pathOf(section.tree, profile.functions, end.node(section.sitePaths)));
    return paths;
}

} // namespace

class RangesTest : public QObject {
    Q_OBJECT
private slots:
    void rangesAndLabelsAgreeWithBruteForce() {
        const Labels kChoices[] = {{}, {}, {{"cpu", "1"}}, {{"cpu", "0"}, {"cpu", "2"}, {"user", "ann"}}};
        for (unsigned seed = 0; seed < 40; ++seed) {
            const KnownRun run = runOf(seed);
            std::mt19937 random(seed);
            std::optional<Answer> last;
            for (int step = 0; step < 12; ++step) {
                Query query{run.profile, step < 8 ? wholeScope(*run.profile) : sectionScope(*run.profile, step % 3)};
                query.filter = {seed % 2 ? kChoices[random() % 4] : Labels(), anyRange(random, run.length)};
                last = Answer(query, last ? &*last : nullptr);
                const Slice& slice = *last->slice();
                QVERIFY2(withCost(figuresOf(slice)) == withCost(byBruteForce(run, query)),
                         qPrintable(QString::number(seed)));
                QCOMPARE(slice.hasCalls(), seed % 2 == 0);
                Cost sum = 0;
                for (const std::size_t section : query.scope.sections)
                    sum += sectionTotals(*run.profile, query.filter, 0)[section];
                QCOMPARE(slice.total(), sum);
            }
        }
    }

    void aDraggedLongRangeEqualsOneChosenAtOnce() {
        for (const KnownRun& run : {sampledRun(1, 3000, false), tracedRun(2, 1'300'000, false)}) {
            std::mt19937 random(3);
            Query query{run.profile, wholeScope(*run.profile)};
            std::optional<Answer> dragged;
            for (int step = 0; step < 6; ++step) {
                const auto inset = [&] { return static_cast<Time>(random() % (run.length / 10)); };
                query.filter.range = {inset(), run.length - inset()};
                dragged = Answer(query, dragged ? &*dragged : nullptr);
                QVERIFY(figuresOf(*dragged->slice()) == figuresOf(*Answer(query).slice()));
            }
        }
    }

    void transformsFollowTheRangeAndKeepItsTotal() {
        const SharedProfile profile = load(poolTrace());
        Query query{
            .profile = profile, .scope = wholeScope(*profile), .filter = {.range = TimeRange{35'000'000, 50'000'000}}};
        query.transforms = {{Transform::Kind::FocusFunction, {{.linkerName = "rebuild"}}}};
        const Answer answer(query);
        QCOMPARE(outline(*answer.slice()).trimmed(), "rebuild 10000000 10000000 x1");
        QCOMPARE(answer.slice()->total(), 5 * 15'000'000);
    }

    void tracksShowWhatWasOnTheStack() {
        for (unsigned seed = 0; seed < 20; seed += 2) {
            const KnownRun run = runOf(seed);
            std::mt19937 random(seed);
            const TimeRange range = anyRange(random, run.length);
            const TimeAxis axis{{run.origin + range.start, run.origin + range.end}, 5000};
            const Track track(*run.profile, 0, 0);
            const auto rows = track.rows(axis, 0, 6);
            const std::vector<Span> innermost = track.innermost(axis);
            std::vector<bool> wanted(run.profile->functions.size());
            wanted[run.profile->functions.find({}, "a")] = true;
            const std::vector<float> marks =
                Coverage::onStack(*run.profile, 0, wanted)
                    .shares({axis.range, static_cast<int>(axis.length())}, std::array{std::size_t{0}});
            for (Time time = axis.range.start; time < axis.range.end; ++time) {
                Path expected, shown;
                bool isMarked = false;
                for (const KnownEvent& call : run.events) {
                    if (call.thread == 0 && call.start <= time && time < call.end && call.path.size() > expected.size())
                        expected = call.path;
                    isMarked |= call.thread == 0 && call.start == time && call.path.back() == "a" &&
                                std::ranges::count(call.path, "a") == 1;
                }
                for (const std::vector<Span>& row : rows)
                    for (const Span& span : row)
                        if (span.start <= time && time < span.end)
                            shown.emplace_back(run.profile->functions.name(track.section().tree.function[span.node]));
                QVERIFY(shown == expected);
                QCOMPARE(marks[time - axis.range.start], isMarked || std::ranges::count(expected, "a") ? 1.F : 0.F);
            }
            QVERIFY(std::ranges::is_sorted(innermost, {}, &Span::start));
        }
    }

    void threadsRunUnlessTheyWait() {
        const SharedProfile profile = load(poolTrace());
        const std::vector<float> running = Coverage::running(*profile).sumOfThreads({*extentOf(*profile), 10});
        for (int tenth = 0; tenth < 10; ++tenth)
            QCOMPARE(qRound(running[tenth] * 100), tenth >= 4 && tenth < 7 ? 100 : 400);
        QCOMPARE(workingScope(*profile).name, "worker ×4");
    }

    void threadsAreChosenByName() {
        const SharedProfile profile = load(poolTrace());
        const auto named = [&](std::vector<std::string> patterns) {
            return threadsNamed(*profile, wholeScope(*profile), patterns);
        };
        QCOMPARE(named({"work*"}).name, "worker ×4");
        QCOMPARE(named({"worker-?", "main"}), wholeScope(*profile));
        QCOMPARE(named({"*-1", "main"}).name, "2 threads");
        QVERIFY_THROWS_EXCEPTION(Error, named({"worker"}));
        QVERIFY_THROWS_EXCEPTION(Error, named({"worker-[12]"}));
    }

    void processesOfOneProgramGoByWhatTellsThemApart() {
        Profile profile;
        profile.addMetric({"time", "ns"});
        for (const auto& [command, cost] :
             {std::pair{"make -j2", 1}, {"cc1 -quiet src/a.c -o /tmp/1.s", 5}, {"cc1 -quiet src/b.c -o /tmp/2.s", 9}}) {
            const std::string program = QByteArray(command).split(' ')[0].toStdString();
            const auto id = std::ssize(profile.dumps) + 1;
            profile.dumps.push_back(
                {.program = program, .title = program, .run = "r", .process = {id, id > 1, command}});
            profile.addSection(command, "1").tree.costs[0].total[kRoot] = cost;
        }
        QStringList labels;
        for (const ScopeRow& row : scopeRows(profile))
            labels += QString(row.depth, '>') + QString::fromStdString(row.label);
        QCOMPARE(labels.join('|'), "All dumps|make|cc1 ×2|>cc1 b.c|>cc1 a.c");
        QCOMPARE(parentProgramOf(profile, profile.dumps[2]), "make");
    }

    void speedscopeKeepsTheOrderOfTime() {
        const KnownRun sampled = sampledRun(5, 200);
        const SharedProfile again = throughSpeedscope(*sliceOf(sampled.profile));
        for (std::size_t section = 0; section < 3; ++section)
            QVERIFY(pathsInTime(*again, section) == pathsInTime(*sampled.profile, section));

        for (unsigned seed = 0; seed < 20; ++seed) {
            const KnownRun run = runOf(seed);
            std::mt19937 random(seed);
            Query query{.profile = run.profile,
                        .scope = wholeScope(*run.profile),
                        .filter = {.range = anyRange(random, run.length / 2)}};
            if (seed % 3 == 0)
                query.transforms = {Transform::collapseRecursion()};
            const auto totalsOf = [](const Slice& slice) {
                Figures figures = withCost(figuresOf(slice));
                for (auto& [path, figure] : figures)
                    figure = {figure[0]};
                return figures;
            };
            const SharedSlice slice = Answer(query).slice();
            QVERIFY(totalsOf(*sliceOf(throughSpeedscope(*slice))) == totalsOf(*slice));
        }

        const SharedProfile pool = throughSpeedscope(*sliceOf(poolTrace()));
        const auto calls = [&](const Section& section) { return section.spans.byDepth.size() == 2; };
        const Spans& spans = std::ranges::find_if(pool->sections, calls)->spans;
        QCOMPARE(spans.byDepth[0].size(), 8U);
        QCOMPARE(spans.byDepth[1][0].start, 40'000'000);
    }

    void momentsAreReadAndWritten() {
        QCOMPARE(parseMoment("1.5s"), 1'500'000'000);
        QCOMPARE(parseMoment(".25 ms"), 250'000);
        QCOMPARE(parseMoment("0"), 0);
        QCOMPARE(parseMoment("9007199254740993ns"), 9'007'199'254'740'993);
        for (const char* wrong : {"", "5", "s", "-1s", "1,5s", "1.2.3s", "1e3s", "99999999999999s"})
            QVERIFY2(!parseMoment(wrong), wrong);
        QCOMPARE(formatMoment(1'234'567'890, 1'000'000), "1.235 s");
        QCOMPARE(formatMoment(200'000'000, 1), "200 ms");
        QCOMPARE(formatMoment(1'000'000'003, 1), "1.000000003 s");
    }
};

QTEST_GUILESS_MAIN(RangesTest)
#include "ranges_test.moc"
