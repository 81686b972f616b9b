#include "model/formats/load.h"
#include "model/query/transforms.h"
#include "model/tables/reports/reports.h"
#include "model/writers/writers.h"
#include "tests/support/profiles.h"
#include "tests/support/program.h"
#include "tests/support/stacks.h"

#include <QDir>
#include <QTemporaryDir>
#include <QTest>

#include <unistd.h>

using namespace capview;
using namespace capview::test;

namespace {

const QByteArray kDump = capDump({"0 shop:main 1 100.5 10.5\n1 shop:_Z3fibi 1 90 20\n2 shop:_Z3fibi 2 70 40 50 20 20\n"
                                  "3 *libc:puts 3 30 30 5 10 15",
                                  "0 shop:work 1 50 50"},
                                 "Run: 7\nProcess: 12\nRestarts: 0\n");

} // namespace

class WritersTest : public QObject {
    Q_OBJECT

    QString exported(const Slice& slice, std::string_view extension) {
        const QString path = folder_.filePath("out" + QString::fromUtf8(extension));
        exportProfile(slice, *writerFor(path), path, {});
        return path;
    }
    SharedSlice readBack(const Slice& slice, std::string_view extension) {
        return sliceOf(loadFile({exported(slice, extension)}));
    }

    QTemporaryDir folder_;

private slots:
    void everyFormatReadsBackWithTheSameTotals() {
        for (const Writer* writer : writers()) {
            const SharedSlice back = readBack(*sliceOf(kDump), writer->extension);
            QCOMPARE(noticesOf(back->profile()), "");
            QCOMPARE(back->total(), 150'500);
            QCOMPARE(back->metric().unit, writer->extension == ".folded" ? "samples" : "ns");
            QCOMPARE(rowOf(*back, "fib(int)").self, 60'000);
            QCOMPARE(rowOf(*back, "fib(int)").total, 90'000);
            QCOMPARE(readBack(*sliceOf(kGraphProfile), writer->extension)->total(), 100);
            QCOMPARE(rowOf(*readBack(*sliceOf(kFlatProfile), writer->extension), "warm").self, 27);
            QCOMPARE(readBack(*sliceOf(capDump({""})), writer->extension)->total(), 0);
        }
    }

    void randomProfilesReadBack() {
        for (unsigned seed = 0; seed < 20; ++seed) {
            const Stacks stacks = randomStacks(seed);
            const SharedSlice slice = sliceOf(foldedText(stacks));
            for (const Writer* writer : writers()) {
                const SharedSlice back = readBack(*slice, writer->extension);
                if (!writer->holdsGraphs)
                    QCOMPARE(stacksOf(*back), stacks);
                for (const FunctionCost& row : slice->functions()) {
                    const std::string_view name = slice->names().name(row.function);
                    QCOMPARE(rowOf(*back, name).total, costWith(stacks, QString::fromUtf8(name)));
                    QCOMPARE(rowOf(*back, name).calls, kUnknown);
                }
            }
        }
    }

    void aCapDumpKeepsAllItHad() {
        const SharedSlice slice = sliceOf(QByteArray(kDump).replace("0x0|0x0)", "0x0|0x0)  Name: pool 1")),
                          back = readBack(*slice, ".cap");
        QCOMPARE(outline(*back), outline(*slice));
        QCOMPARE(back->profile().sections[1].name, "shop Thread: 2 <1> pool 1");
        QCOMPARE(back->profile().dumps[0].facts, slice->profile().dumps[0].facts);
        const FunctionCost& puts = rowOf(*back, "puts");
        QVERIFY(std::tuple(puts.lengths.first, puts.lengths.shortest, puts.lengths.longest, puts.marks) ==
                std::tuple(5000, 5000, 15'000, Incomplete));
    }

    void samplesDoNotBecomeTime() {
        const SharedSlice back = readBack(*sliceOf("a;b 1.25\n"), ".cap");
        QCOMPARE(back->metric().unit, "samples");
        QCOMPARE(outline(*back), "a 0 1.25\n b 1.25 1.25\n");
        QVERIFY(!back->hasCalls() && !back->hasCallLengths());
    }

    void aGraphKeepsItsArcsOrSaysThatItIsEstimated() {
        const SharedSlice graph = sliceOf(kGraphProfile);
        QCOMPARE(rowOf(*readBack(*graph, ".callgrind"), "copy").calls, 504);
        for (const Writer* writer : writers())
            QCOMPARE(exportProfile(*graph, *writer, folder_.filePath("x"), {}).empty(), writer->holdsGraphs);
        QVERIFY(noticesOf(readBack(*graph, ".cap")->profile()).contains("estimated"));
    }

    void eachMetricOfAGraphHasItsOwnEstimate() {
        const SharedSlice graph = sliceOf(
            "events: Ir Dw\nfn=main\ncfn=a\ncalls=1 1\n1 9 0\ncfn=b\ncalls=1 1\n1 0 4\nfn=a\n1 9 0\nfn=b\n1 0 4\n");
        const SharedProfile back = readBack(*graph, ".pb.gz")->sharedProfile();
        for (const auto& [metric, name, cost] : {std::tuple(0, "a", 9), std::tuple(1, "b", 4)}) {
            const Slice slice(back, wholeScope(*back), metric);
            QCOMPARE(slice.total(), cost);
            QCOMPARE(rowOf(slice, name).self, cost);
        }
        // A changed estimate knows one metric, and must not pass the others off as nothing.
        for (const char* extension : {".pb.gz", ".callgrind"})
            QCOMPARE(readBack(*applied(graph, std::array{Transform::collapseRecursion()}), extension)
                         ->profile()
                         .metrics.size(),
                     1U);
    }

    void totalsWinWhereTheyAreNotTheSumOfSelfCosts() {
        const SharedSlice slice = sliceOf(capDump({"0 m:a 1 10 1\n1 m:b 1 8 7\n1 m:c 1 3 3"}));
        QCOMPARE(contentOf(exported(*slice, ".folded")), "a;b 7000\na;c 3000\n");
    }

    void fractionsAreRoundedWithoutDrift() {
        QCOMPARE(readBack(*sliceOf("a 0.4\nb 0.4\nc 0.4\nd 0.4\ne 0.4\n"), ".pb.gz")->total(), 2);
    }

    void hiddenCostIsExported() {
        const SharedSlice slice = applied(sliceOf(kDump), std::array{Transform::foldModule("shop")});
        for (const Writer* writer : writers())
            QCOMPARE(readBack(*slice, writer->extension)->total(), 150'500);
    }

    void awkwardNamesBreakNoFormat() {
        auto profile = std::make_shared<Profile>(loadProfile(writeFile("names", "a 1\n")));
        CallTree& tree = profile->sections[0].tree;
        for (const char* name :
             {"#x", "\"q\"", "a;b", "line\nbreak 7", "tab\t5", "(3) x", "step 2", "\xff\x1b[0m", " "})
            tree.costs[0].self[tree.append(kRoot, profile->functions.intern("*C:\\a b.dll", name))] = 10;
        tree.end[kRoot] = tree.size();
        tree.sumTotals();
        for (const Writer* writer : writers()) {
            const SharedSlice back = readBack(*sliceOf(profile), writer->extension);
            QCOMPARE(back->total(), 91);
            QCOMPARE(std::ranges::count(back->functions(), 10, &FunctionCost::self), 9);
        }
    }

    void namesakesStayApart() {
        auto profile = std::make_shared<Profile>(loadProfile(writeFile("names", "a 1\n")));
        FunctionTable& names = profile->functions;
        CallTree& tree = profile->sections[0].tree;
        const std::vector functions{names.intern("x.so", "f"),
                                    names.intern("y.so", "f"),
                                    names.intern("", "f (x.so)"),
                                    names.intern("x.so", "g", "a/u.c"),
                                    names.intern("x.so", "g", "b/u.c"),
                                    names.intern("y.so", "g", "b/u.c"),
                                    names.intern("", "h", "s.js", {1, 1}),
                                    names.intern("", "h", "s.js", {1, 9}),
                                    names.intern("", "h", "s.js", {2}),
                                    names.intern("", "i", "", {1}),
                                    names.intern("", "i", "", {2}),
                                    names.intern("", "_ZN1AC1Ev"),
                                    names.intern("", "_ZN1AC2Ev"),
                                    names.intern("", "j;k"),
                                    names.intern("", "j:k")};
        for (const FunctionId function : functions)
            tree.costs[0].self[tree.append(kRoot, function)] = 10;
        tree.end[kRoot] = tree.size();
        tree.sumTotals();
        for (const Writer* writer : writers())
            QCOMPARE(std::ranges::count(readBack(*sliceOf(profile), writer->extension)->functions(), 10,
                                        &FunctionCost::self),
                     std::ssize(functions));
        const QByteArray folded = contentOf(exported(*sliceOf(profile), ".folded"));
        QVERIFY2(folded.contains("\ng (x.so, a/u.c) 10\n"), folded);
        QVERIFY2(folded.contains("\nh (s.js:2) 10\n") && folded.startsWith("a 1\n"), folded);
        const Outcome run = runProgram("go", {"tool", "pprof", "-top", exported(*sliceOf(profile), ".pb.gz")});
        QCOMPARE(run.out.count(" 6.62% "), 2 * std::ssize(functions) + 1);
    }

    void deepTreesStaySmallAndReadBack() {
        constexpr int kDepth = 8000;
        QByteArray rows;
        for (int depth = 0; depth < kDepth; ++depth)
            rows += QString("%1 m%2:f%2 1 %3 1\n").arg(depth).arg(depth % 3).arg(kDepth - depth).toUtf8();
        const SharedSlice slice = sliceOf(capDump({rows + "1 m0:side 1 0 0"}));
        for (const char* extension : {".cap", ".speedscope.json", ".pb.gz"}) {
            const QString path = exported(*slice, extension);
            QVERIFY(runProgram("gzip", {"-cdf", path}).out.size() < 250 * kDepth);
            const SharedSlice back = readBack(*slice, extension);
            QCOMPARE(std::ranges::max(back->tree().depth), std::uint32_t{kDepth});
            for (const char* name : {"f0", "f1", "f2"})
                QVERIFY(rowOf(*back, name).self == rowOf(*slice, name).self &&
                        rowOf(*back, name).total == rowOf(*slice, name).total);
            QCOMPARE(back->hasCalls(), path.endsWith(".cap"));
        }
    }

    void pprofShowsNamesWithBrackets() {
        const SharedSlice slice = sliceOf("<module>;<listcomp> 3\n<module>;std::get<0>(int) 2\n");
        const Outcome run = runProgram("go", {"tool", "pprof", "-top", exported(*slice, ".pb.gz")});
        QVERIFY2(run.out.contains(" <listcomp>\n") && run.out.contains(" std::get<0>(int)\n"), run.out);
    }

    void anInputIsNeverReplaced() {
        const QString input = writeFile("input.cap", kDump), soft = input + ".soft.cap", hard = input + ".hard.cap";
        QVERIFY(QFile::link(input, soft));
        QCOMPARE(link(qPrintable(input), qPrintable(hard)), 0);
        for (const QString& path : {input, soft, hard})
            QVERIFY_THROWS_EXCEPTION(Error, exportProfile(*sliceOf("a 1\n"), *writers()[0], path, {"other", input}));
        QCOMPARE(contentOf(input), kDump);
    }

    void aFailedExportLeavesTheOldFile() {
        const QTemporaryDir folder;
        const QString path = folder.filePath("kept.callgrind");
        writeWhole(path, {}, [](Output& out) { out << "old"; });
        QVERIFY_THROWS_EXCEPTION(Error, exportProfile(*sliceOf("a 5\nb -1\n"), *writerFor(path), path, {}));
        QCOMPARE(contentOf(path), "old");
        QCOMPARE(QDir(folder.path()).entryList(QDir::Files), QStringList{"kept.callgrind"});
    }

    void theListAndAPathAreText() {
        const SharedSlice slice = sliceOf("main;parse 3\nmain 1\n");
        QCOMPARE(textOf([&](Output& out) { writeFunctionList(out, *slice); }),
                 "name,self,self_percent,total,total_percent\nparse,3,75,3,75\nmain,1,25,4,100\n");
        QVERIFY(callPathText(*slice, nodeOf(*slice, "parse"))
                    .ends_with("    1      4    100 %     1  25.0 %  main\n"
                               "    2      3   75.0 %     3  75.0 %  parse\n"));
    }

    void callgrindAnnotateReadsOurs() {
        const Outcome run =
            runProgram("callgrind_annotate", {"--inclusive=yes", exported(*sliceOf(kDump), ".callgrind")});
        QCOMPARE(run.err, "");
        QVERIFY2(run.out.contains("150,500 (100.0%)  PROGRAM TOTALS"), run.out);
        QVERIFY2(run.out.contains("90,000 (59.80%)  ???:fib(int) [shop]"), run.out);
    }

    void pprofReadsOurs() {
        const Outcome run =
            runProgram("go", {"tool", "pprof", "-top", "-unit=ns", exported(*sliceOf(kDump), ".pb.gz")});
        QVERIFY2(run.out.contains("of 150500ns total"), run.out + run.err);
        QVERIFY2(run.out.simplified().contains("60000ns 39.87% 39.87% 90000ns 59.80% fib"), run.out);
    }
};

QTEST_GUILESS_MAIN(WritersTest)
#include "writers_test.moc"
