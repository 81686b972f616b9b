#include "model/analysis/code_rows.h"
#include "model/analysis/graph_excerpt.h"
#include "model/analysis/site_costs.h"
#include "model/code/definitions.h"
#include "model/profile/section_builder.h"
#include "model/query/query.h"
#include "tests/support/profiles.h"

#include <QFileInfo>
#include <QTest>

#include <sys/stat.h>

#include <random>
#include <set>

using namespace capview;
using namespace capview::test;

namespace {

struct Frame {
    FunctionId function;
    std::uint32_t line;
};
struct Sample {
    std::vector<Frame> stack;
    Time time;
    Cost weight;
};
using LineFigures = std::map<std::uint32_t, std::pair<Cost, Cost>>;

/// Four functions of three lines each, which call each other at random in two threads.
SharedProfile randomProfile(std::mt19937& random, std::vector<Sample>& samples) {
    auto profile = std::make_shared<Profile>();
    profile->addMetric({"samples", "samples"});
    for (const char* name : {"a", "b", "c", "d"})
        profile->functions.intern("", name);
    for (const char* thread : {"one", "two"}) {
        SectionBuilder builder;
        for (Time time = 0; time < 40; ++time) {
            Sample& sample = samples.emplace_back(Sample{{}, time, static_cast<Cost>(1 + random() % 9)});
            SectionBuilder::Call call;
            for (auto depth = 1 + random() % 6; depth > 0; --depth) {
                const Frame frame{FunctionId(1 + random() % 4), std::uint32_t(1 + random() % 3)};
                sample.stack.push_back(frame);
                call = builder.child(call, frame.function, profile->sites.intern({frame.function, 0, frame.line}));
            }
            builder.addSample(call, {time});
            builder.addCost(0, sample.weight);
        }
        builder.finish(profile->addSection(thread, thread));
    }
    settle(*profile);
    return profile;
}

LineFigures countedByHand(const std::vector<Sample>& samples, FunctionId function) {
    LineFigures figures;
    for (const Sample& sample : samples) {
        std::set<std::uint32_t> seen;
        for (const Frame& frame : sample.stack)
            if (frame.function == function && seen.insert(frame.line).second)
                figures[frame.line].second += sample.weight;
        if (!sample.stack.empty() && sample.stack.back().function == function)
            figures[sample.stack.back().line].first += sample.weight;
    }
    return figures;
}

LineFigures figuresOf(const Slice& slice, FunctionId function) {
    Progress progress;
    LineFigures figures;
    for (const auto& [place, costs] : sitesIn(slice, function, SiteDetail::Lines, progress).costs)
        figures[place.line] = {costs.self[0], costs.total[0]};
    return figures;
}

CodeRows sourceOf(const Slice& slice, std::string_view function, const QStringList& folders = {}) {
    CodeFinder finder(slice.sharedProfile(), folders);
    Progress progress;
    return sourceRows(slice, rowOf(slice, function).function, finder, progress);
}

} // namespace

class CodeTest : public QObject {
    Q_OBJECT

private slots:
    void linesFollowRangeFocusAndHiding() {
        for (unsigned seed = 0; seed < 50; ++seed) {
            std::mt19937 random(seed);
            std::vector<Sample> samples;
            const SharedProfile profile = randomProfile(random, samples);
            Query query{profile, wholeScope(*profile)};
            const auto check = [&] {
                const SharedSlice slice = Answer(query).slice();
                for (FunctionId function = 1; function <= 4; ++function)
                    QVERIFY2(figuresOf(*slice, function) == countedByHand(samples, function), QByteArray::number(seed));
            };
            check();
            query.filter.range = {10, 30};
            std::erase_if(samples, [](const Sample& sample) { return sample.time < 10 || sample.time >= 30; });
            check();
            query.transforms.push_back({Transform::Kind::FocusFunction, {FunctionName::of(profile->functions, 1)}});
            for (Sample& sample : samples)
                sample.stack.erase(sample.stack.begin(), std::ranges::find(sample.stack, 1U, &Frame::function));
            check();
            query.transforms.push_back({Transform::Kind::HideFunction, {FunctionName::of(profile->functions, 2)}});
            for (Sample& sample : samples)
                std::erase_if(sample.stack, [](const Frame& frame) { return frame.function == 2; });
            check();

            query.transforms.push_back(Transform::collapseRecursion());
            const SharedSlice collapsed = Answer(query).slice();
            for (const FunctionCost& row : collapsed->functions()) {
                Cost self = 0;
                for (const auto& [line, costs] : figuresOf(*collapsed, row.function)) {
                    self += costs.first;
                    QVERIFY(costs.second <= row.total);
                }
                QCOMPARE(self, row.self);
            }
        }
    }

    void framesThatEndInTheirLineAreOneFunction() {
        const QString path =
            writeFile("mill.py", "def grind():\r\n\tsift()\r\n\treturn 2\r\n\r\ndef sift():\r\n\tpass\r\n");
        const SharedSlice slice = sliceOf(QByteArray("grind (mill.py:2);sift (mill.py:6) 7\ngrind (mill.py:3) 2\n"));
        const CodeRows code = sourceOf(*slice, "grind (mill.py:3)", {QFileInfo(path).path()});
        const CodeRow& hottest = code.rows[code.hottest(0).at(0)];
        QCOMPARE(hottest.text, "    sift()");
        QCOMPARE(hottest.total[0], 7);
        QCOMPARE(code.rows[code.hottest(0).at(1)].self[0], 2);
    }

    void definitionsAreFoundByTheirLooks() {
        const std::vector<std::string> text{"int parse(int);",
                                            "// parse(x) is slow",
                                            "int run() {",
                                            "    if (parse(1)) {",
                                            "        return 1;",
                                            "    }",
                                            "}",
                                            "static int",
                                            "parse(int a,",
                                            "      int b)",
                                            "{",
                                            "out:",
                                            "    return a;",
                                            "}",
                                            "int after;"};
        QCOMPARE(code::definitionOf(text, "parse", 0).first, 9U);
        QCOMPARE(code::definitionOf(text, "parse", 13).last, 14U);
        QCOMPARE(code::definitionOf(text, "parse", 5).first, 0U);
        QCOMPARE(code::spelledName("std::vector<int> a::b<int>::parse(int) const"), "parse");
        QCOMPARE(code::spelledName("main.(*Mill).grind"), "grind");
        QCOMPARE(code::spelledName("parse.isra.0"), "parse");
        QCOMPARE(code::spelledName("parse.lto_priv.0"), "parse");
    }

    void onlyRegularTextFilesOfBoundedSizeAreRead() {
        const QString folder = QFileInfo(writeFile("binary.c", QByteArray("a\0b", 3))).path();
        QCOMPARE(mkfifo(qPrintable(folder + "/pipe.c"), 0600), 0);
        QVERIFY(QFile(writeFile("huge.c", "int x;")).resize(1LL << 30));
        const code::SourceFiles files({folder}, {});
        for (const auto& [path, trouble] : {std::pair{"pipe.c", "was not found"},
                                            {"huge.c", "is larger than 16 MiB"},
                                            {"binary.c", "holds no text"},
                                            {"", "was not found"},
                                            {".", "was not found"}})
            QCOMPARE(files.read(path).trouble, trouble);
    }

    void formulaEventsAreMetrics() {
        const SharedProfile profile = load("event: Sum = A + 2 * B + 10B : Both\nevent: Bad = A + C\nevents: A B\n"
                                           "event: Huge = 9000000000000000000 A\n"
                                           "fl=f.c\nfn=f\n3 5 1\ncfn=g\ncalls=1 9\n4 7 2\nfn=g\n9 7 2\n");
        QCOMPARE(profile->metrics.size(), 3U);
        QCOMPARE(profile->metrics[2].meaning, "Both");
        QVERIFY(noticesOf(*profile).contains("Bad is left out") && noticesOf(*profile).contains("Huge is left out"));
        const Slice slice = sliceOf(profile)->inMetric(2);
        QCOMPARE(rowOf(slice, "f").self, 17);
        QCOMPARE(rowOf(slice, "f").total, 48);
        const CodeRows code = sourceOf(slice, "f");
        QCOMPARE(code.rows[code.hottest(2).at(0)].total[2], 31);
        QVERIFY(code.lacksSource);
    }

    void graphShowsRecursionAndCycles() {
        const SharedSlice slice = sliceOf(QByteArray("main;a;b;a;b 5\nmain;r;r;r 3\n"));
        const GraphExcerpt graph = excerptOf(*slice, kNoFunction);
        QStringList arcs;
        for (const GraphExcerpt::Arc& arc : graph.arcs)
            arcs += QString::fromUtf8(slice->nameOfFunction(graph.boxes[arc.caller].function)) +
                    (arc.isInCycle ? "~" : ">") +
                    QString::fromUtf8(slice->nameOfFunction(graph.boxes[arc.callee].function)) +
                    QString::number(arc.cost);
        arcs.sort();
        QCOMPARE(arcs.join(' '), "a~b5 b~a5 main>a5 main>r3 r~r3");
    }
};

QTEST_GUILESS_MAIN(CodeTest)
#include "code_test.moc"
