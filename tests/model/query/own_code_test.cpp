// Whose cost it is, and what it is a share of.

#include "model/query/query.h"
#include "tests/support/profiles.h"

#include <QTest>

using namespace capview;
using namespace capview::test;

namespace {

QString outlineAfter(const QByteArray& content, const Transform& transform) {
    return outline(*transformed(sliceOf(content), transform));
}

constexpr char kContexts[] = R"(creator: callgrind-3.19.0
events: Ir
fn=main
1 1
cfn=f'main
calls=1 1
1 30
cfn=g<'a>'main
calls=1 1
1 7
fn=g<'a>'main
cfn=f'g<'a>'main
calls=2 1
1 7
fn=f'g<'a>'main
1 7
fn=f'main
1 10
cfn=f'2'main
calls=4 1
1 20
fn=f'2'main
1 20
totals: 38
)";

} // namespace

class OwnCodeTest : public QObject {
    Q_OBJECT
private slots:
    void theStandardLibrarysCostGoesToItsCaller() {
        const QByteArray stacks =
            "_start;main;void std::sort<int*>(int*);less 5\n_start;main;void std::sort<int*>(int*) 3\n"
            "_start;main;std::string name(std::string);page_fault_[k] 2\n";
        QCOMPARE(outlineAfter(stacks, Transform::foldSystemCode()),
                 outline(*sliceOf("main;less 5\nmain 3\nmain;std::string name(std::string) 2\n")));
    }

    void aLibraryNamedAfterTheProgramIsItsOwn() {
        const QByteArray graph =
            "cmd: clang++-19\nevents: Ir\nob=/usr/lib/libclang-cpp.so.19\nfn=parse\n1 5\n"
            "cob=/usr/lib/libz.so.1\ncfn=inflate\ncalls=1 1\n1 3\ncob=/opt/libmine.so\ncfn=mine\n"
            "calls=1 1\n1 2\nob=/usr/lib/libz.so.1\nfn=inflate\n1 3\nob=/opt/libmine.so\nfn=mine\n1 2\n";
        const SharedSlice own = transformed(sliceOf(graph), Transform::foldSystemCode());
        QCOMPARE(rowOf(*own, "parse").self, 8);
        QCOMPARE(rowOf(*own, "mine").self, 2);
    }

    void inlinedFunctionsFoldIntoTheirCallers() {
        const QByteArray script = "app 1 1.0: 5 cycles:\n\t11 inner+0x1 (inlined)\n\t11 outer+0x1 (/bin/app)\n"
                                  "\t20 main+0x1 (/bin/app)\n\n";
        QCOMPARE(rowOf(*sliceOf(script), "outer").self, 0);
        QCOMPARE(rowOf(*transformed(sliceOf(script), Transform::foldInlined()), "outer").self, 5);
    }

    void realCallsOfAnInlinedFunctionAreNotFolded() {
        const SharedProfile profile =
            load("app 1 1.0: 5 cycles:\n\t11 step (inlined)\n\t11 hot (/bin/app)\n\t20 main (/bin/app)\n\n"
                 "app 1 2.0: 7 cycles:\n\t31 step (/bin/app)\n\t41 cold (/bin/app)\n\t21 main (/bin/app)\n\n");
        Query query{profile, wholeScope(*profile), 0};
        query.transforms = {Transform::foldInlined()};
        for (const Filter& filter : {Filter(), Filter{.range = TimeRange{0, kForever}}}) {
            query.filter = filter;
            const SharedSlice slice = Answer(query).slice();
            QCOMPARE(rowOf(*slice, "hot").self, 5);
            QCOMPARE(rowOf(*slice, "cold").self, 0);
            QCOMPARE(rowOf(*slice, "step").self, 7);
        }
    }

    void sharesAreOfTheFocusInEveryMetric() {
        const SharedProfile profile = load("main;f;g 1 30\nmain;f 3 10\nmain;h 4 60\n");
        const SharedSlice whole = sliceOf(profile);
        Query query{profile, wholeScope(*profile), 0};
        query.transforms = {Transform::focusSubtree(*whole, nodeOf(*whole, "f"))};
        const Answer first(query);
        QCOMPARE(first.slice()->shareBase(), 4);
        QCOMPARE(first.slice()->total(), 8);
        query.metric = 1;
        QCOMPARE(Answer(query, &first).slice()->shareBase(), 40);
        query.keepsProgramShares = true;
        QCOMPARE(Answer(query, &first).slice()->shareBase(), 100);
    }

    void callerContextsAreOneFunctionUnlessKept() {
        const SharedSlice summed = sliceOf(kContexts);
        QCOMPARE(summed->functions().size(), 3U);
        QCOMPARE(rowOf(*summed, "f").self, 37);
        QCOMPARE(rowOf(*summed, "f").total, 37);
        QCOMPARE(rowOf(*summed, "f").calls, 7);
        QCOMPARE(rowOf(*summed, "g<'a>").total, 7);

        const Source source{.path = writeFile("contexts", kContexts), .keepsContexts = true};
        QCOMPARE(rowOf(*sliceOf(loadFile(source)), "f'main").self, 10);
    }
};

QTEST_GUILESS_MAIN(OwnCodeTest)
#include "own_code_test.moc"
