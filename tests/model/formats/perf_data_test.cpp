// Recordings by the real perf, against what perf itself makes of them.

#include "tests/support/profiles.h"
#include "tests/support/program.h"

#include <QFileInfo>
#include <QRegularExpression>
#include <QTest>

#include <unistd.h>

using namespace capview;
using namespace capview::test;

namespace {

const QByteArray kProgram = R"(
    #include <signal.h>
    #include <stdlib.h>
    #define F __attribute__((noinline, noclone))
    volatile long sink;
    void other(void);
    static F void step(void) { for (int n = 0; n < 30000000; ++n) sink += n; }
    F void down(int n) { if (n) down(n - 1); else step(); sink++; }
    F void handle(int signal) { step(); sink += signal; }
    F int compare(const void* a, const void* b) { for (int n = 0; n < 30000; ++n) sink++; return *(int*)a - *(int*)b; }
    int main() { int all[200] = {}; down(200); other(); signal(SIGUSR1, handle); raise(SIGUSR1); qsort(all, 200, 4, compare); }
)";
const QByteArray kOther = R"(
    extern volatile long sink;
    static inline void mix(int n) { while (n--) sink ^= n; }
    static __attribute__((noinline)) void step(void) { mix(60000000); sink++; }
    void other(void) { step(); sink++; }
)";

QStringList sortedUnique(QStringList list) {
    list.sort();
    list.removeDuplicates();
    return list;
}

/// The files of the functions that have this name.
QStringList filesOf(const Slice& slice, std::string_view name) {
    QStringList files;
    for (const FunctionCost& row : slice.functions())
        if (slice.names().name(row.function) == name)
            files += QFileInfo(QString::fromUtf8(slice.names().file(row.function))).fileName();
    return sortedUnique(files);
}

} // namespace

class PerfDataTest : public QObject {
    Q_OBJECT

    QString folder_;

    QByteArray shell(const QString& command) {
        const Outcome outcome = runProgram("sh", {"-ec", command}, {}, folder_);
        QTest::qVerify(outcome.status == 0, qPrintable(command), outcome.err, __FILE__, __LINE__);
        return outcome.out;
    }
    void record(const QString& rest) {
        // On a busy machine the usual buffer loses samples, and only root is sure to get a larger one.
        shell(QString("perf record -q --no-bpf-event --user-callchains -e cpu-clock:u -F 1500 ") +
              (geteuid() == 0 ? "-m 8M " : "") + rest);
    }
    SharedSlice open(const QString& name) { return sliceOf(loadFile({folder_ + '/' + name})); }
    Cost perfsTotal(const QString& name) {
        return shell("perf script -G -F period -i " + name + " | awk '{ s += $1 } END { printf \"%.0f\", s }'")
            .toLongLong();
    }

private slots:
    void initTestCase() {
        writeFile("other.c", kOther);
        folder_ = QFileInfo(writeFile("mill.c", kProgram)).path();
        qputenv("HOME", folder_.toUtf8());
        qputenv("DEBUGINFOD_URLS", "");
        if (runProgram("perf", {"record", "-N", "--no-bpf-event", "-e", "cpu-clock:u", "true"}, {}, folder_).status !=
            0)
            QSKIP("this system does not allow perf to sample");
        shell("gcc -O2 -g -Wl,--build-id mill.c other.c -o mill");
        record("--call-graph dwarf -o mill.data ./mill");
    }

    void everySampleHasTheStackThatPerfFinds() {
        const SharedSlice slice = open("mill.data");
        const Profile& profile = slice->profile();
        const Section& section = profile.sections.front();
        const QByteArrayList theirs =
            shell("perf script -i mill.data --no-inline --max-stack 1000 --ns -F time,ip,sym,dso")
                .trimmed()
                .replace("\n\n", "\f")
                .split('\f');
        QCOMPARE(std::size_t(theirs.size()), section.samples.size());
        for (qsizetype index = 0; index < theirs.size(); ++index) {
            const QByteArrayList lines = theirs[index].split('\n');
            QCOMPARE(lines[0].trimmed().chopped(1).replace('.', "").toLongLong(), section.samples.time[index]);
            // The C library's functions have several names, so only their module is compared.
            QStringList perfs, ours;
            for (const QByteArray& line : lines.mid(1))
                perfs += line.endsWith("/mill)") ? line.simplified().split(' ')[1].split('@')[0]
                                                 : line.mid(line.lastIndexOf('/') + 1).chopped(1);
            for (SitePathId at = section.samples.stack[index].sitePath(); at != kNoSitePath;
                 at = section.sitePaths.caller[at]) {
                const Site& site = profile.sites[section.sitePaths.site[at]];
                const std::string_view module = profile.functions.module(site.function);
                if (!site.isInlined)
                    ours += QString::fromUtf8(module == "mill" ? profile.functions.name(site.function) : module)
                                .section('@', 0, 0);
            }
            // perf takes some of the linker's stubs for the function that lies before them.
            if (perfs.value(0) == "_init" && !ours.isEmpty())
                perfs[0] = ours[0];
            // perf gives up on the dynamic linker's first frames.
            if (perfs.contains("main"))
                QCOMPARE(ours, perfs);
        }
        QCOMPARE(slice->total(), perfsTotal("mill.data"));
        QVERIFY(rowOf(*slice, "main").total > slice->total() * 0.9);
        QVERIFY(rowOf(*slice, "handle").total > 0 && rowOf(*slice, "compare").total > 0);
    }

    void namesakesStayApartAndInlinedCallsKeepTheirModule() {
        const SharedSlice slice = open("mill.data");
        QCOMPARE(filesOf(*slice, "step"), QStringList({"mill.c", "other.c"}));
        const FunctionId mix = rowOf(*slice, "mix").function;
        QVERIFY(slice->names().module(mix) == "mill" && slice->names().has(mix, Trait::Inlined));

        shell("mkdir a b; cp mill.c a/x.c; cp other.c b/x.c; gcc -O2 a/x.c b/x.c -o twins");
        record("-o twins.data ./twins");
        const SharedSlice twins = open("twins.data");
        QCOMPARE(
            std::ranges::count_if(twins->functions(),
                                  [&](const FunctionCost& row) { return twins->names().name(row.function) == "step"; }),
            2);
    }

    void aConstructorIsOneFunctionWhetherInlinedOrNot() {
        writeFile("make.cpp", R"(
            volatile long sink;
            struct Slow { Slow(); };
            Slow::Slow() { for (int n = 0; n < 40000000; ++n) sink = sink + n; }
            [[gnu::flatten]] void inlined() { Slow(); }
            void called();
            int main() { inlined(); called(); })");
        writeFile("call.cpp", "struct Slow { Slow(); }; void called() { Slow(); }");
        shell("g++ -O2 -g make.cpp call.cpp -o make");
        record("-o make.data ./make");
        const SharedSlice slice = open("make.data");
        QVERIFY(rowOf(*slice, "Slow::Slow()").self > slice->total() * 0.8);
    }

    void everyFormOfRecordingHasPerfsTotal_data() {
        QTest::addColumn<QString>("options");
        QTest::newRow("stream") << "--call-graph dwarf -o - ./mill >form.data";
        QTest::newRow("compressed") << "--call-graph dwarf -z -o form.data ./mill";
        QTest::newRow("folder") << "--call-graph dwarf --threads -o form.data ./mill";
        QTest::newRow("build ids in mappings") << "--call-graph dwarf --buildid-mmap --sample-cpu -o form.data ./mill";
    }
    void everyFormOfRecordingHasPerfsTotal() {
        QFETCH(QString, options);
        shell("rm -rf form.data*");
        record(options);
        const SharedSlice slice = open("form.data");
        QCOMPARE(slice->total(), perfsTotal("form.data"));
        QVERIFY(rowOf(*slice, "main").total > slice->total() * 0.9);
        QVERIFY(!slice->profile().notices.isDamaged());
    }

    void strippedCodeIsSplitIntoFunctionsAndListed() {
        shell("gcc -O1 -s mill.c other.c -o bare");
        record("--call-graph dwarf -o bare.data ./bare");
        const SharedSlice slice = open("bare.data");
        QVERIFY(std::ranges::count_if(slice->functions(), [&](const FunctionCost& row) {
                    return row.self > 0 && slice->names().name(row.function).starts_with("bare+0x");
                }) >= 3);
        QVERIFY(noticesOf(slice->profile())
                    .contains(QRegularExpression(R"(no symbols for code in bare \([\d.]+ %\).*-dbgsym)")));
    }

    void aRebuiltProgramLendsNoNames_data() {
        QTest::addColumn<QString>("linking");
        QTest::addColumn<QString>("options");
        QTest::addColumn<bool>("isKept");
        QTest::newRow("in perf's cache") << "sha1" << "" << true;
        QTest::newRow("not in the cache") << "md5" << "-N" << false;
        QTest::newRow("no build id") << "none" << "" << false;
    }
    void aRebuiltProgramLendsNoNames() {
        QFETCH(QString, linking);
        QFETCH(QString, options);
        QFETCH(bool, isKept);
        const QString build = "gcc -O2 -Wl,--build-id=" + linking + " -o again ";
        shell(build + "mill.c other.c");
        record(options + " -o again.data ./again");
        QVERIFY(!filesOf(*open("again.data"), "compare").empty());
        shell("sleep 0.02; " + build + "-Dcompare=wrong other.c mill.c");
        const SharedSlice slice = open("again.data");
        QCOMPARE(!filesOf(*slice, "compare").empty(), isKept);
        QCOMPARE(filesOf(*slice, "wrong").size() + (isKept ? 0 : filesOf(*slice, "step").size()), 0);
        QCOMPARE(noticesOf(slice->profile()).contains("has been rebuilt"), !isKept);
    }

    void aCutOffFileIsDamageAndShowsWhatItHas() {
        const QByteArray whole = shell("cat mill.data");
        const QByteArray unfinished = QByteArray(whole).replace(48, 8, QByteArray(8, '\0')).left(whole.size() / 2);
        for (const QByteArray& bytes : {whole.left(whole.size() / 2), whole.chopped(100), unfinished}) {
            const SharedSlice slice = sliceOf(bytes);
            QVERIFY(slice->profile().notices.isDamaged() && noticesOf(slice->profile()).contains("cut off"));
            QVERIFY(rowOf(*slice, "main").total > 0 && slice->metric().isTime());
        }
        QVERIFY(refusal(whole.left(120)).contains("cut off"));
    }

    void anotherUsersFileLoads() {
        shell("cp mill.data theirs.data; chmod 644 theirs.data");
        if (chown(qPrintable(folder_ + "/theirs.data"), 12345, 12345) != 0)
            QSKIP("only root can give a file away");
        QCOMPARE(open("theirs.data")->total(), open("mill.data")->total());
    }

    void kernelFunctionsHaveTheNamesThatPerfGives() {
        if (runProgram("sh",
                       {"-c", "perf record -q --no-bpf-event -e cpu-clock:k -o kernel.data dd if=/dev/urandom "
                              "of=/dev/null bs=1M count=40"},
                       {}, folder_)
                    .status != 0 ||
            shell("head -c 4 /proc/kallsyms") == "0000")
            QSKIP("this user may not see the kernel");
        const QByteArrayList top = shell("perf script -i kernel.data -F period,ip,sym | awk '{ s[$3] += $1 } "
                                         "END { for (f in s) printf \"%.0f %s\\n\", s[f], f }' | sort -n | tail -1")
                                       .trimmed()
                                       .split(' ');
        QCOMPARE(rowOf(*open("kernel.data"), top.last().toStdString()).self, top.first().toLongLong());
    }
};

QTEST_GUILESS_MAIN(PerfDataTest)
#include "perf_data_test.moc"
