// What a pprof file holds besides its stacks.

#include "model/formats/load.h"
#include "tests/support/graphs.h"
#include "tests/support/profiles.h"
#include "tests/support/program.h"
#include "tests/support/protobuf.h"

#include <QFileInfo>
#include <QRegularExpression>
#include <QTest>

#include <set>

using namespace capview;
using namespace capview::test;
using namespace capview::test::protobuf;

namespace {

/// Writes a profile with the metrics `samples` and `cpu`.
class Maker {
public:
    struct Line {
        QByteArray name, linkerName;
        int line = 0, startLine = 0;
    };

    Maker() {
        add(bytes(1, number(1, text("samples")) + number(2, text("count"))));
        add(bytes(1, number(1, text("cpu")) + number(2, text("nanoseconds"))));
    }

    qsizetype text(const QByteArray& string) {
        if (!strings_.contains(string))
            strings_ << string;
        return strings_.indexOf(string);
    }
    void add(const QByteArray& field) { fields_ += field; }

    /// The lines come innermost first.
    int location(const QList<Line>& lines, int mapping = 0, std::int64_t address = 0) {
        QByteArray record = number(1, ++locations_) + number(2, mapping) + number(3, address);
        for (const Line& line : lines) {
            add(bytes(5, number(1, ++functions_) + number(2, text(line.name)) + number(3, text(line.linkerName)) +
                             number(4, text("mill.c")) + number(5, line.startLine)));
            record += bytes(4, number(1, functions_) + number(2, line.line));
        }
        add(bytes(4, record));
        return locations_;
    }
    int location(const char* name) { return location({{name}}); }

    /// The locations come outermost first.
    void sample(const QList<int>& stack, Cost cost, const QByteArray& labels = {}) {
        QByteArray ids;
        for (const int id : stack)
            ids.prepend(varint(id));
        add(bytes(2, bytes(1, ids) + number(2, cost < 0 ? -1 : 1) + number(2, cost) + labels));
    }
    QByteArray label(const char* key, const char* value) {
        return bytes(3, number(1, text(key)) + number(2, text(value)));
    }
    QByteArray label(const char* key, std::int64_t value) { return bytes(3, number(1, text(key)) + number(3, value)); }

    QByteArray file() const {
        QByteArray all = fields_;
        for (const QByteArray& string : strings_)
            all += bytes(6, string);
        return all;
    }

private:
    QByteArrayList strings_{""};
    QByteArray fields_;
    int locations_ = 0, functions_ = 0;
};

/// `self total` by line, for the sites of one function.
std::map<int, std::pair<Cost, Cost>> linesOf(const Profile& profile, std::string_view name, std::size_t metric) {
    const SitePaths& paths = profile.sections[0].sitePaths;
    std::map<int, std::pair<Cost, Cost>> lines;
    for (SitePathId end = 0; end < paths.size(); ++end) {
        std::set<int> seen;
        for (SitePathId path = end; path != kNoSitePath && paths.self[metric][end] != 0; path = paths.caller[path]) {
            if (paths.site[path] == kNoSite || profile.functions.name(profile.sites[paths.site[path]].function) != name)
                continue;
            const auto line = static_cast<int>(profile.sites[paths.site[path]].line);
            lines[line].first += path == end ? paths.self[metric][end] : 0;
            lines[line].second += seen.insert(line).second ? paths.self[metric][end] : 0;
        }
    }
    return lines;
}

constexpr char kGoProgram[] = R"(package main
import ("os"; "runtime"; "runtime/pprof")
var kept [][]byte
func keep(size int) { kept = append(kept, make([]byte, size)) }
func grow(depth int) {
    kept = append(kept, make([]byte, 4096))
    keep(1024)
    if depth > 0 {
        grow(depth - 1)
    }
    keep(64)
}
func main() {
    runtime.MemProfileRate = 1
    grow(20)
    runtime.GC()
    file, _ := os.Create("heap.pb.gz")
    pprof.Lookup("allocs").WriteTo(file, 0)
}
)";

} // namespace

class PprofTest : public QObject {
    Q_OBJECT

private slots:
    void linesEqualThoseOfPprofList() {
        const QString folder = QFileInfo(writeFile("mill.go", kGoProgram)).path();
        QCOMPARE(runProgram("go", {"build", "-o", "mill", "mill.go"}, {}, folder).status, 0);
        QCOMPARE(runProgram(folder + "/mill", {}, {}, folder).status, 0);
        const Profile profile = loadProfile(folder + "/heap.pb.gz");
        QCOMPARE(noticesOf(profile), "");
        for (const QString name : {"main.grow", "main.keep"}) {
            const Outcome listed =
                runProgram("go", {"tool", "pprof", "-unit=B", "-list", name + "$", "heap.pb.gz"}, {}, folder);
            std::map<int, std::pair<Cost, Cost>> expected;
            for (const auto& row : QRegularExpression(R"(\n +(?:(\d+)B|\.) +(\d+)B +(\d+):)").globalMatch(listed.out))
                expected[row.captured(3).toInt()] = {row.captured(1).toLongLong(), row.captured(2).toLongLong()};
            QVERIFY2(!expected.empty(), listed.out + listed.err);
            QCOMPARE(linesOf(profile, name.toStdString(), profile.defaultMetric), expected);
        }
        QVERIFY(profile.metrics[profile.defaultMetric].kind == Metric::Kind::Bytes);
    }

    void sitesHaveInliningAndTheAddressInTheFile() {
        Maker maker;
        constexpr std::int64_t kStart = 0x7f0000001000;
        maker.add(bytes(3, number(1, 1) + number(2, kStart) + number(4, 0x1000) + number(5, maker.text("/lib/a.so")) +
                               number(6, maker.text("c0ffee"))));
        maker.sample({maker.location({{"leaf", "", 3}, {"main", "", 8}}, 1, kStart + 0x20)}, 5);
        const SharedProfile profile = load(maker.file());
        const Site leaf = profile->sites[0], main = profile->sites[1];
        QVERIFY(leaf.isInlined && !main.isInlined && profile->functions.has(leaf.function, Trait::Inlined));
        QCOMPARE(std::tuple(leaf.line, main.line, main.address), std::tuple(3U, 8U, std::uint64_t{0x1020}));
        QCOMPARE(profile->sites.path(leaf.file), "mill.c");
        const ModuleFile& module = profile->functions.moduleOf(leaf.function);
        QCOMPARE(module.name + " " + module.path + " " + module.buildId, "a.so /lib/a.so c0ffee");
    }

    void functionsWithOneLineEachStillHaveSitePaths() {
        Maker maker;
        const int main = maker.location({{"main", "", 8}}), leaf = maker.location({{"leaf", "", 3}});
        maker.sample({main, maker.location("plain"), leaf}, 5, maker.label("route", "/cart"));
        maker.sample({main}, 2);
        const SharedProfile profile = load(maker.file());
        QCOMPARE(linesOf(*profile, "main", 1), (std::map<int, std::pair<Cost, Cost>>{{8, {2, 7}}}));
        const Section& section = profile->sections[0];
        QCOMPARE(profile->sites[section.sitePaths.site[section.samples.stack.at(0).sitePath()]].line, 3U);
    }

    void samplesKeepTheirTimesAndLabels() {
        Maker maker;
        const int main = maker.location("main");
        maker.sample({main}, 5, maker.label("end_timestamp_ns", 900) + maker.label("route", "/cart"));
        maker.sample({main}, 7, maker.label("end_timestamp_ns", 400) + maker.label("thread id", 12));
        const SharedProfile profile = load(maker.file());
        const Samples& samples = profile->sections[0].samples;
        QCOMPARE(std::tuple(samples.time[0], samples.time[1], samples.weights[1][0]),
                 std::tuple(Time{400}, Time{900}, Cost{7}));
        QCOMPARE(factsText(profile->labels[samples.labels[0]]), "thread id: 12\n");
        QCOMPARE(factsText(profile->labels[samples.labels[1]]), "route: /cart\n");
        const Metric& cpu = profile->metrics[1];
        QVERIFY(cpu.kind == Metric::Kind::Processor && cpu.method == Metric::Method::Sampled && cpu.sampleCounts == 0U);
    }

    void namesakesStayApart() {
        Maker maker;
        for (const int id : {1, 2}) {
            maker.add(bytes(3, number(1, id) + number(5, maker.text(id == 1 ? "/a/plugin.so" : "/b/plugin.so"))));
            maker.sample({maker.location({{"init"}}, id)}, id);
            maker.sample({maker.location({{"run", "", 0, 10 * id}})}, 10 * id);
        }
        maker.sample({maker.location({{"turn", "_Z4turni"}})}, 3);
        maker.sample({maker.location({{"turn", "_Z4turnd"}})}, 4);
        QCOMPARE(listing(*sliceOf(maker.file())), "a/plugin.so!init 1 1\nb/plugin.so!init 2 2\nrun 10 10\nrun 20 20\n"
                                                  "turn(double) 4 4\nturn(int) 3 3\n");
    }

    void droppedFramesTakeTheirCalleesButNotTheirCost() {
        Maker maker;
        maker.add(number(7, maker.text("malloc|new.*")) + number(8, maker.text("newline")));
        const int main = maker.location("main"), malloc = maker.location("malloc"), brk = maker.location("brk");
        maker.sample({main, malloc, brk}, 1);
        maker.sample({main, maker.location({{"new_block(int)"}, {"parse"}}), brk}, 20);
        maker.sample({main, maker.location("newline"), maker.location("xmalloc")}, 300);
        maker.sample({malloc, brk}, 4000);
        const SharedSlice slice = sliceOf(maker.file());
        QCOMPARE(outline(*slice),
                 "malloc 0 4000\n brk 4000 4000\nmain 1 321\n newline 0 300\n  xmalloc 300 300\n parse 20 20\n");
        QVERIFY(noticesOf(slice->profile()).contains("drop_frames") && !slice->profile().notices.isDamaged());
    }

    void sharesOfADifferenceAreOfItsBase() {
        for (const bool marksBase : {true, false}) {
            Maker maker;
            maker.sample({maker.location("slow")}, -80, marksBase ? maker.label("pprof::base", "true") : "");
            maker.sample({maker.location("fast")}, 20);
            const Outcome report = runCapview({"report", writeFile("difference", maker.file())});
            QVERIFY2(QString(report.out).contains(QRegularExpression(marksBase ? " 25.0 %.*fast" : " 20.0 %.*fast")),
                     report.out);
        }
    }

    void appendedProfilesAreRefused() {
        Maker maker;
        maker.sample({maker.location("main")}, 1);
        QVERIFY(refusal(maker.file().repeated(2)).contains("more than one pprof profile"));
        QVERIFY(refusal(maker.file() + samplePprof()).contains("more than one pprof profile"));
        QCOMPARE(refusal(maker.file() + bytes(6, "")), "");
    }

    void everyCutIsDamage() {
        const QByteArray file = samplePprof();
        // The last field is the duration, which nothing needs.
        for (qsizetype size = 1; size < file.size() - number(10, 2'500'000'000).size(); ++size)
            QVERIFY2(!refusal(file.left(size)).isEmpty() || load(file.left(size))->notices.isDamaged(),
                     QByteArray::number(size));
    }
};

QTEST_GUILESS_MAIN(PprofTest)
#include "pprof_test.moc"
