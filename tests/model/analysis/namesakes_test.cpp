// A comparison pairs each of several functions of one name with itself, wherever its lines have gone.

#include "model/compare/comparison.h"
#include "tests/support/profiles.h"

#include <QTest>

#include <algorithm>
#include <random>

using namespace capview;
using namespace capview::test;

namespace {

struct Script {
    QByteArray name;
    int line;
    int cost;        ///< Its own, which also shows what it was paired with.
    int caller = -1; ///< Its place in the list; none for a function that the root calls.
};

QByteArray v8Profile(const std::vector<Script>& functions, const QByteArray& url = "file:///mill.js") {
    const auto node = [&](int index, const Script& function) {
        QByteArrayList children;
        for (int other = 0; other < std::ssize(functions); ++other)
            if (functions[other].caller == index && functions[other].cost > 0)
                children << QByteArray::number(other + 2);
        return QString(
                   R"({"id":%1,"hitCount":%2,"children":[%3],"callFrame":{"functionName":"%4","url":"%5","lineNumber":%6,"columnNumber":4}})")
            .arg(index + 2)
            .arg(function.cost)
            .arg(children.join(','), function.name, index < 0 ? "" : url)
            .arg(function.line)
            .toUtf8();
    };
    QByteArrayList nodes{node(-1, {"(root)", -1, 0})};
    for (int index = 0; index < std::ssize(functions); ++index)
        if (functions[index].cost > 0)
            nodes << node(index, functions[index]);
    return R"({"nodes":[)" + nodes.join(',') + R"(],"startTime":0,"endTime":1})";
}

/// `before>after` for the self cost of each function that has one, in order. A side that lacks it has 0.
QString pairsOf(const QByteArray& before, const QByteArray& after, Cost unit = 1) {
    const Comparison comparison = compare(*sliceOf(before), *sliceOf(after));
    std::vector<std::pair<Cost, Cost>> pairs;
    pairs.reserve(comparison.rows.size());
    for (const FunctionChange& row : comparison.rows)
        pairs.emplace_back(row.before ? row.before->self / unit : 0, row.after ? row.after->self / unit : 0);
    std::erase(pairs, std::pair<Cost, Cost>());
    std::ranges::sort(pairs);
    QStringList words;
    for (const auto& [old, now] : pairs)
        words << QString("%1>%2").arg(old).arg(now);
    return words.join(' ');
}

} // namespace

class NamesakesTest : public QObject {
    Q_OBJECT

private slots:
    void staticsOfLikeNamedFilesAreKnownByTheirCallers() {
        const auto recording = [](const QByteArray& first, const QByteArray& second) {
            return capDump({"0 m:a 1 1 0\n1 m:init@" + first + " 1 1 1\n0 m:b 1 2 0\n1 m:init@" + second + " 1 2 2"},
                           "CapView format: 2\n[Modules]\t1\n1\tm\n[Files]\t2\n1\tu.c\n2\tu.c (2)\n"
                           "[Functions]\t2\n1\tinit\t1\n1\tinit\t2\n")
                .replace("@", " #");
        };
        QCOMPARE(pairsOf(recording("1", "2"), recording("2", "1"), 1000), "1>1 2>2");
    }

    void scriptFunctions_data() {
        QTest::addColumn<QByteArray>("name");
        QTest::newRow("named") << QByteArray("run");
        QTest::newRow("anonymous") << QByteArray();
    }
    void scriptFunctions() {
        QFETCH(QByteArray, name);
        const QByteArray three = v8Profile({{name, 10, 1}, {name, 20, 2}, {name, 30, 3}});
        // Each takes the line of the next; each moves by another amount; all move to another folder.
        QCOMPARE(pairsOf(three, v8Profile({{name, 20, 1}, {name, 30, 2}, {name, 40, 3}})), "1>1 2>2 3>3");
        QCOMPARE(pairsOf(three, v8Profile({{name, 12, 1}, {name, 30, 2}, {name, 47, 3}})), "1>1 2>2 3>3");
        QCOMPARE(pairsOf(three, v8Profile({{name, 11, 1}, {name, 21, 2}, {name, 31, 3}}, "file:///new/mill.js")),
                 "1>1 2>2 3>3");
        // One is missing, and a neighbour shows the shift.
        QCOMPARE(pairsOf(v8Profile({{"main", 5, 9}, {name, 10, 1}, {name, 20, 2}}),
                         v8Profile({{"main", 15, 9}, {name, 20, 1}})),
                 "1>1 2>0 9>9");
        // Nothing has moved, and each side has another one.
        QCOMPARE(pairsOf(v8Profile({{"a", 5, 8}, {name, 10, 1, 0}, {"b", 25, 9}}),
                         v8Profile({{"a", 5, 8}, {name, 20, 2, 2}, {"b", 25, 9}})),
                 "0>2 1>0 8>8 9>9");
        // They have changed places, and are known by what they call.
        QCOMPARE(pairsOf(v8Profile({{name, 10, 1}, {name, 20, 2}, {"x", 50, 8, 0}, {"y", 60, 9, 1}}),
                         v8Profile({{name, 20, 1}, {name, 10, 2}, {"x", 50, 8, 0}, {"y", 60, 9, 1}})),
                 "1>1 2>2 8>8 9>9");
    }

    void aFunctionWithItsOwnNameMayMoveAnywhere() {
        QCOMPARE(pairsOf(v8Profile({{"a", 1, 1}, {"b", 5, 2}, {"c", 9, 3}, {"d", 15, 4}}),
                         v8Profile({{"a", 1, 1}, {"b", 40, 2}, {"c", 9, 3}, {"d", 15, 4}})),
                 "1>1 2>2 3>3 4>4");
    }

    void linesAreInsertedAndSamplingMissesSome() {
        std::mt19937 random(5);
        for (int round = 0; round < 40; ++round) {
            std::vector<Script> before, after;
            for (int index = 0, shift = 0; index < 60; ++index) {
                const bool isNamed = index % 6 == 0 || index % 6 == 5;
                shift += index % 6 == 0 ? static_cast<int>(random() % 3) * 10 : 0;
                const QByteArray name = isNamed ? "f" + QByteArray::number(index) : QByteArray(index % 2 ? "run" : "");
                const auto cost = [&] { return isNamed || random() % 4 ? index + 1 : 0; };
                before.push_back({name, 10 * index + 1, cost()});
                after.push_back({name, 10 * index + 1 + shift, cost()});
            }
            const QStringList pairs = pairsOf(v8Profile(before), v8Profile(after)).split(' ');
            for (std::size_t index = 0; index < before.size(); ++index)
                if (const QString pair = QString("%1>%2").arg(before[index].cost).arg(after[index].cost); pair != "0>0")
                    QVERIFY2(pairs.contains(pair), qPrintable(pair + " is not in " + pairs.join(' ')));
        }
    }

    void numberedOnesAreKnownByTheirCallers() {
        QCOMPARE(pairsOf("a;init 1\nb;init #2 2\n", "b;init 2\na;init #2 1\n"), "1>1 2>2");
        QCOMPARE(pairsOf("a;init 1\nb;init #2 2\n", "b;init 2\n"), "1>0 2>2");
        QCOMPARE(pairsOf("a;init 1\na;init #2 2\n", "a;init #2 2\n"), "1>0 2>2");
        QCOMPARE(pairsOf("a;job:1 1\n", "a;job:2 2\n"), "0>2 1>0");
    }

    void linesInNamesFollowTheirCode() {
        QCOMPARE(pairsOf("main (a.py:3);f (a.py:10) 1\nmain (a.py:3);f (a.py:11) 2\n",
                         "main (a.py:4);f (a.py:11) 1\nmain (a.py:4);f (a.py:12) 2\n"),
                 "1>1 2>2");
        const auto closures = [](int line) {
            return QString("events: T\nfl=a.php\nfn={closure:a.php:%1-%2}\n1 1\nfn={closure:a.php:%3-%4}\n1 2\n")
                .arg(line)
                .arg(line + 2)
                .arg(line + 4)
                .arg(line + 6)
                .toUtf8();
        };
        QCOMPARE(pairsOf(closures(3), closures(7)), "1>1 2>2");
    }
};

QTEST_GUILESS_MAIN(NamesakesTest)
#include "namesakes_test.moc"
