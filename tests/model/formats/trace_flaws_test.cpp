// What a flaw in one event of a trace may cost, on random runs. The JSON here is written with single quotes.

#include "tests/support/profiles.h"

#include <QTest>

#include <random>

using namespace capview;
using namespace capview::test;

namespace {

struct Event {
    QByteArray name, text;
};

/// How a writer puts a run into events and a file.
struct Style {
    bool isWhole, namesEnds;
    int layout;

    explicit Style(unsigned seed) : isWhole(seed % 3 == 0), namesEnds(seed % 3 == 1), layout(seed / 3 % 3) {}
};

/// Calls with a name each on two threads. Each event has a `@` in a string that no figure depends on.
std::vector<Event> randomEvents(std::mt19937& random, int calls, Style style) {
    std::vector<Event> events;
    std::array<std::vector<std::pair<QByteArray, int>>, 2> open;
    int now = 0;
    const auto add = [&](const QByteArray& name, std::size_t thread, const QByteArray& fields, bool isNamed) {
        QByteArrayList members = fields.split(' ');
        members << "'tid':" + QByteArray::number(thread) << "'pid':1" << "'args':{'name':'a@b','x':[{'y':1},{'y':2}]}";
        if (isNamed)
            members << "'name':'" + name + "'";
        std::ranges::shuffle(members, random);
        events.push_back({name, QByteArray("{" + members.join(",") + "}").replace('\'', '"')});
    };
    while (calls > 0 || !open[0].empty() || !open[1].empty()) {
        const std::size_t thread = random() % 2;
        const QByteArray time = QByteArray::number(now += 1 + static_cast<int>(random() % 9));
        if (calls > 0 && open[thread].size() < random() % 8) {
            open[thread].emplace_back("f" + QByteArray::number(calls--), now);
            if (!style.isWhole)
                add(open[thread].back().first, thread, "'ph':'B' 'ts':" + time, true);
        } else if (!open[thread].empty()) {
            const auto [name, start] = open[thread].back();
            open[thread].pop_back();
            if (style.isWhole)
                add(name, thread,
                    "'ph':'X' 'ts':" + QByteArray::number(start) + " 'dur':" + QByteArray::number(now - start), true);
            else
                add(name, thread, "'ph':'E' 'ts':" + time, style.namesEnds);
        }
    }
    return events;
}

QByteArray fileOf(const std::vector<Event>& events, Style style) {
    QByteArrayList texts;
    for (const Event& event : events)
        texts << event.text;
    return style.layout == 0   ? "{\"traceEvents\":[\n" + texts.join(",\n") + "\n]}"
           : style.layout == 1 ? "{\"traceEvents\":[" + texts.join(",") + "]}"
                               : texts.join("\n");
}

std::map<std::string, Cost> totalsOf(const SharedProfile& profile) {
    std::map<std::string, Cost> totals;
    for (const Section& section : profile->sections)
        for (NodeId node = 1; node < section.tree.size(); ++node) {
            std::string name(profile->functions.linkerName(section.tree.function[node]));
            std::erase(name, '"'); // A stray one becomes part of the name.
            totals[name] += section.tree.costs[0].total[node];
        }
    return totals;
}

QByteArray stringFlaw(std::mt19937& random) {
    const QByteArrayList flaws{"\\q", "\\u12",   "\\ud800",  "\\udc00", "\x01", "\t",
                               "\n",  {1, '\0'}, "\xff\xfe", "\xc3",    "\"",   "(\"x\")"};
    return flaws[static_cast<qsizetype>(random() % flaws.size())];
}

/// Puts rubbish after a colon or a comma, or cuts the event short there.
void damage(QByteArray& text, std::mt19937& random) {
    qsizetype at = 0;
    while (text[at] != ':' && text[at] != ',')
        at = static_cast<qsizetype>(random() % text.size());
    const QByteArrayList rubbish{"?", "\"", ":", "1 2 ", {3, '\0'}, "\xff"};
    if (random() % 4 == 0)
        text.truncate(at + 1);
    else
        text.insert(at + 1, rubbish[static_cast<qsizetype>(random() % rubbish.size())]);
}

} // namespace

class TraceFlawsTest : public QObject {
    Q_OBJECT

private slots:
    void flawsInsideStringsStrayCommasAndDisorderCostNothing() {
        for (unsigned seed = 0; seed < 300; ++seed) {
            std::mt19937 random(seed);
            const Style style(seed);
            std::vector<Event> events = randomEvents(random, 20, style);
            const QString clean = outline(*sliceOf(fileOf(events, style)));
            std::ranges::shuffle(events, random);
            for (Event& event : std::span(events).subspan(1)) {
                if (random() % 3 == 0)
                    event.text.replace("@", stringFlaw(random));
                if (random() % 9 == 0)
                    event.text.replace(",", ",,");
            }
            const SharedProfile flawed = load(fileOf(events, style));
            QVERIFY2(!flawed->notices.isDamaged(), qPrintable(noticesOf(*flawed) + "\n" + fileOf(events, style)));
            QStringList got = outline(*sliceOf(flawed)).split('\n'), expected = clean.split('\n');
            got.sort();
            expected.sort();
            QCOMPARE(got, expected);
        }
    }

    void aDamagedEventChangesNoOtherCall() {
        for (unsigned seed = 0; seed < 2000; ++seed) {
            std::mt19937 random(seed);
            const Style style(seed);
            std::vector<Event> events = randomEvents(random, 12, style);
            auto expected = totalsOf(load(fileOf(events, style)));
            Event& victim = events[random() % events.size()];
            damage(victim.text, random);
            const SharedProfile damaged = load(fileOf(events, style));
            auto got = totalsOf(damaged);
            const bool isWhole = got == expected;
            got.erase(victim.name.toStdString());
            expected.erase(victim.name.toStdString());
            QVERIFY2(got == expected && (isWhole || damaged->notices.isDamaged()),
                     qPrintable(QString("seed %1: %2\n%3")
                                    .arg(seed)
                                    .arg(noticesOf(*damaged), fileOf(events, style).replace('\0', '0'))));
        }
    }

    /// Many cores share this file, each from a guess at where an event starts.
    void aLargeTraceLosesOnlyItsDamagedEvents() {
        for (unsigned seed = 0; seed < 9; seed += 3) {
            std::mt19937 random(seed);
            const Style style(seed);
            std::vector<Event> events = randomEvents(random, 25'000, style);
            auto expected = totalsOf(load(fileOf(events, style)));
            QCOMPARE(expected.size(), events.size());
            const QByteArray decoys = R"("x":[)" + QByteArray(R"({"ph":"X","ts":0,"dur":1},)").repeated(3);
            for (Event& event : std::span(events).subspan(1, 10'000))
                event.text.replace(R"("x":[)", decoys);
            events[12'000].text.replace("@", QByteArray(2 << 20, '@'));
            for (Event& event : std::span(events).subspan(13'000, 5000))
                event.text.replace("@", stringFlaw(random).replace("\n", "\t"));
            for (std::size_t index = 20'000; index < events.size(); index += 50) {
                events[index].text.replace(R"("pid":1)", R"("pid":?)");
                expected.erase(events[index].name.toStdString());
            }
            const SharedProfile flawed = load(fileOf(events, style));
            QVERIFY(totalsOf(flawed) == expected);
            const char* line = std::array{"line 20002: ", "line 1: ", "line 20001: "}[style.layout];
            QVERIFY2(noticesOf(*flawed).startsWith(line), qPrintable(noticesOf(*flawed)));
        }
    }

    void aCutAnywhereIsDamage() {
        std::mt19937 random(1);
        const QByteArray file = fileOf(randomEvents(random, 3, Style(0)), Style(0));
        for (qsizetype size = file.indexOf('[') + 1; size < file.size(); ++size)
            QVERIFY2(noticesOf(*load(file.left(size))).contains("the file is cut off"), file.left(size));
    }
};

QTEST_GUILESS_MAIN(TraceFlawsTest)
#include "trace_flaws_test.moc"
