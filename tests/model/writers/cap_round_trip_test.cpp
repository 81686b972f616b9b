#include "model/profile/section_builder.h"
#include "model/writers/cap_writer.h"
#include "tests/support/profiles.h"

#include <QRegularExpression>
#include <QTest>

#include <random>
#include <sstream>

using namespace capview;
using namespace capview::test;

namespace {

/// Makes up profiles that have something in every field.
class Inventor {
public:
    explicit Inventor(unsigned seed) : random_(seed) {}

    SharedProfile profile(int mostCalls) {
        for (int metric = below(3); metric >= 0; --metric)
            profile_->addMetric({text() + std::to_string(metric), below(2) ? "ns" : text(), below(3),
                                 static_cast<Metric::Kind>(1 + below(5)), static_cast<Metric::Method>(1 + below(4)),
                                 below(2) ? std::optional<std::size_t>(0) : std::nullopt});
        profile_->defaultMetric = below(metrics());
        profile_->sectionKind = below(2) ? "threads" : "processors";
        profile_->notices.add("a note: with = signs");
        if (below(2))
            profile_->notices.addDamage("a flaw");
        addFunctions();
        for (int dump = below(3); dump >= 0; --dump) {
            profile_->dumps.push_back({"p" + text(),
                                       "t" + text(),
                                       {{"Built", text()}, {"Notice", text()}},
                                       "run",
                                       below(2) ? "series" : "",
                                       below(2) ? "2020-02-29 23:59:01" : "",
                                       {below(99), below(99), "shop --key hunter2"},
                                       below(2) == 0});
            for (int thread = below(3); thread >= 0; --thread)
                fill(profile_->addSection("n" + text(), "l" + text()), below(mostCalls));
        }
        settle(*profile_);
        return profile_;
    }

private:
    int below(int limit) { return static_cast<int>(random_() % limit); }
    int metrics() const { return static_cast<int>(profile_->metrics.size()); }
    std::string text() {
        static const std::vector<std::string> kTexts{"",
                                                     "a",
                                                     "a #1",
                                                     " a ",
                                                     "a\tb\r\n",
                                                     "100%41",
                                                     "\"q\", r;",
                                                     "größe",
                                                     "\xff\x1b",
                                                     "a\u00a0b",
                                                     "[Costs]\t1",
                                                     "*m:n",
                                                     "???",
                                                     "7",
                                                     "?",
                                                     "<<<< END OF LISTINGS >>>>",
                                                     "x Call Profile of y",
                                                     "T h r e a d  #2:"};
        return kTexts[below(static_cast<int>(kTexts.size()))];
    }

    void addFunctions() {
        FunctionTable& names = profile_->functions;
        const std::array<std::string, 5> modules{"", "???", "*C:d.dll", std::string(names.addModule("/a/m.so", "ab12")),
                                                 std::string(names.addModule("/b/m.so"))};
        for (int count = 0; count < 12; ++count) {
            const Position position{static_cast<std::uint32_t>(below(2)), static_cast<std::uint32_t>(below(2))};
            functions_.push_back(names.intern(modules[below(5)], below(2) ? "f" : text(), text(), position));
            names.mark(functions_.back(), static_cast<Trait>(1 << below(5)));
            profile_->details[functions_.back()] = {{{text(), text()}}, {{text(), Count{below(9)} << 59}}};
        }
    }

    SiteId siteIn(FunctionId function) {
        const FileId file = below(2) ? profile_->sites.internFile("s" + text()) : 0;
        return profile_->sites.intern({function, file, static_cast<std::uint32_t>(below(3)), below(2) == 0,
                                       below(2) ? ~std::uint64_t{0} - below(2) : 0});
    }

    void fill(Section& section, int calls) {
        const bool isCounted = below(2) == 0, hasSites = below(2) == 0;
        const int least = !isCounted && below(4) == 0 ? -500 : 0;
        SectionBuilder builder({profile_->metrics.size(), isCounted, isCounted, isCounted});
        const std::size_t spanMetric = below(metrics());
        for (; calls > 0; --calls) {
            SectionBuilder::Call call;
            for (int depth = below(5); depth >= 0; --depth) {
                const FunctionId function = functions_[below(12)];
                call = builder.child(call, function, hasSites && below(4) ? siteIn(function) : kNoSite);
            }
            const Time time = 1'700'000'000'000'000'000 + below(1000);
            builder.addSample(call,
                              {below(5) ? time : kUnknown,
                               below(2) ? profile_->labels.intern({{text(), text()}, {"k", text()}}) : kNoLabels});
            for (int metric = 0; metric < metrics(); ++metric)
                builder.addCost(metric, below(2) ? 1000 : least + below(1'000'000) - (least ? 999'999 : 0));
            builder.addSpan({time, time + below(50), call.node}, spanMetric);
        }
        builder.addSample({});
        builder.addCost(0, 1 + below(2));
        builder.finish(section);
        if (isCounted)
            addCalls(section);
        section.threadId = below(3);
        section.threadName = text();
        section.isSummary = below(9) == 0;
        section.running = {{-5, below(9)}, {10, 20}};
        if (below(4) == 0)
            section.shareBases.assign(metrics(), below(999));
    }

    void addCalls(Section& section) {
        CallTree& tree = section.tree;
        for (NodeId node = 1; node < tree.size(); ++node) {
            tree.calls[node] = 1 + below(3);
            const Cost first = 50 + below(50), more = tree.calls[node] > 1 ? 1 : 0;
            tree.lengths[node] = {first, first - more * below(50), first + more * below(50)};
            tree.marks[node] = (below(4) ? 0 : Incomplete) | (below(4) ? 0 : Sampled);
            for (int bucket = below(3); bucket > 0; --bucket)
                tree.spreads[node].add(below(1'000'000), 1 + below(9));
            section.slowestCalls.push_back({{node, node + first, node}, below(2) * below(50)});
        }
    }

    std::mt19937 random_;
    std::shared_ptr<Profile> profile_ = std::make_shared<Profile>();
    std::vector<FunctionId> functions_;
};

/// Spells out all of a profile, with no ids but those of nodes and site paths.
class Describer {
public:
    explicit Describer(const Profile& profile) : profile_(profile) {
        say(profile.sectionKind, profile.defaultMetric);
        for (const Metric& metric : profile.metrics)
            say(metric.name, metric.unit, metric.decimals, static_cast<int>(metric.kind),
                static_cast<int>(metric.method), metric.sampleCounts.value_or(99));
        for (const Notices::Notice& notice : profile.notices.all())
            say(notice.text, notice.isDamage);
        for (const Dump& dump : profile.dumps) {
            say(dump.program, dump.title, dump.run, dump.series, dump.time, dump.process.id, dump.process.parent,
                dump.process.command, dump.isIncomplete);
            sayPairs(dump.facts);
        }
        for (const Section& section : profile.sections) {
            say(section.name, section.label, section.dump, section.isSummary, section.threadId, section.threadName);
            for (const Cost base : section.shareBases)
                say("base", base);
            sayTree(section.tree);
            sayRest(section);
        }
    }

    QList<QByteArray> lines;

private:
    void say(const auto&... values) {
        std::ostringstream line;
        ((line << values << '|'), ...);
        lines += QByteArray::fromStdString(line.str());
    }
    void sayPairs(const auto& pairs) {
        for (const auto& [key, value] : pairs)
            say("pair", key, value);
    }

    void sayFunction(FunctionId id) {
        const FunctionTable& names = profile_.functions;
        const ModuleFile& module = names.moduleOf(id);
        // The name of a module with a path depends on which others there are.
        say(module.path.empty() ? module.name : "", module.path, module.buildId, names.linkerName(id), names.file(id),
            names.position(id).line, names.position(id).column, names.has(id, Trait::Synthetic),
            names.has(id, Trait::Unnamed), names.has(id, Trait::Idle), names.has(id, Trait::Inlined),
            names.has(id, Trait::Script));
        if (profile_.details.contains(id)) {
            sayPairs(profile_.details.at(id).facts);
            sayPairs(profile_.details.at(id).buckets);
        }
    }

    void sayTree(const CallTree& tree) {
        for (NodeId node = kRoot; node < tree.size(); ++node) {
            sayFunction(tree.function[node]);
            const CallLengths lengths = tree.lengths.empty() ? CallLengths() : tree.lengths[node];
            say("node", tree.parent[node], tree.end[node], int{tree.marks[node]}, tree.shownCalls(node), lengths.first,
                lengths.shortest, lengths.longest);
            for (const CostColumns& costs : tree.costs)
                say("cost", costs.self[node], costs.total[node]);
            if (!tree.spreads.empty())
                sayPairs(tree.spreads[node].buckets());
        }
    }

    void sayRest(const Section& section) {
        const SitePaths& paths = section.sitePaths;
        for (SitePathId path = 0; path < paths.size(); ++path) {
            say("path", paths.caller[path], paths.node[path]);
            for (const std::vector<Cost>& self : paths.self)
                say("self", self[path]);
            if (paths.site[path] != kNoSite) {
                const Site& site = profile_.sites[paths.site[path]];
                sayFunction(site.function);
                say("site", profile_.sites.path(site.file), site.line, site.isInlined, site.address);
            }
        }
        const Samples& samples = section.samples;
        for (std::size_t row = 0; row < samples.size(); ++row) {
            say("sample", samples.time[row], samples.stack[row].bits());
            sayPairs(profile_.labels[samples.labels[row]]);
            for (const EvenColumn<Cost>& weights : samples.weights)
                say("weight", weights[row]);
        }
        for (const std::vector<Span>& level : section.spans.byDepth)
            for (const Span& span : level)
                say("span", span.start, span.end, span.node, section.spans.metric);
        for (const SlowCall& call : section.slowestCalls)
            say("slow", call.start, call.end, call.node, call.inProbes);
        sayPairs(section.running);
    }

    const Profile& profile_;
};

QByteArray written(const SharedProfile& profile, PrivateFacts facts = PrivateFacts::Kept) {
    return QByteArray::fromStdString(textOf([&](Output& out) { writeCap(out, *sliceOf(profile), facts); }));
}

/// A sound file of several dumps.
QByteArray smallFile() {
    for (unsigned seed = 0;; ++seed)
        if (const SharedProfile profile = Inventor(seed).profile(3);
            !profile->notices.isDamaged() && profile->dumps.size() == 2 && profile->sections.size() == 3)
            return written(profile);
}

bool isSound(const QByteArray& file) {
    return refusal(file).isEmpty() && !load(file)->notices.isDamaged();
}

} // namespace

class CapRoundTripTest : public QObject {
    Q_OBJECT

private slots:
    void nothingIsLost() {
        int withNodes = 0;
        for (unsigned seed = 0; seed < 150; ++seed) {
            const SharedProfile profile = Inventor(seed).profile(seed % 10 ? 6 : 120);
            const QByteArray file = written(profile);
            withNodes += file.contains("\n[Nodes]") ? 1 : 0;
            QCOMPARE(Describer(*load(file)).lines, Describer(*profile).lines);
        }
        QVERIFY(withNodes > 10);
    }

    void anExportLosesOnlyTheCommand() {
        const SharedProfile profile = Inventor(1).profile(6);
        const QByteArray file = written(profile, PrivateFacts::LeftOut);
        QVERIFY(!file.contains("hunter2"));
        QList<QByteArray> expected = Describer(*profile).lines;
        for (QByteArray& line : expected)
            line.replace("shop --key hunter2", "");
        QCOMPARE(Describer(*load(file)).lines, expected);
    }

    void aSpreadsheetMaySaveIt() {
        const QByteArray file = smallFile();
        QString quoted = QString(file).replace(QRegularExpression("\"|([^\t\n]+)"), "\"\\1\"");
        for (const QByteArray& saved :
             {QByteArray(file).replace("\n", "\t\t\r\n\r\n"), quoted.replace('\t', ',').toUtf8()})
            QCOMPARE(Describer(*load(saved)).lines, Describer(*load(file)).lines);
    }

    void aCutAnywhereIsDamage() {
        const QByteArray file = smallFile();
        QVERIFY(isSound(file));
        for (qsizetype size = 0; size < file.lastIndexOf("LISTINGS"); ++size)
            QVERIFY2(!isSound(file.left(size)), file.left(size).right(200));
        for (qsizetype start = 0; (start = file.indexOf('\n', start) + 1) > 0;)
            QVERIFY2(!isSound(file.mid(start)), file.mid(start, 200));
    }

    void aLostRowOrLineOfABlockIsDamage() {
        const QList<QByteArray> lines = smallFile().split('\n');
        for (qsizetype index = 0; index < lines.size(); ++index) {
            QList<QByteArray> rest = lines;
            if (const QByteArray lost = rest.takeAt(index);
                lost.contains('\t') && !lost.contains("---") && !lost.startsWith("Depth"))
                QVERIFY2(!isSound(rest.join('\n')), lost);
        }
    }
};

QTEST_GUILESS_MAIN(CapRoundTripTest)
#include "cap_round_trip_test.moc"
