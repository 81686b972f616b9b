#include "model/analysis/row_order.h"
#include "model/text/caseless.h"
#include "model/text/demangling.h"
#include "model/text/names.h"
#include "model/text/units.h"

#include <QTest>

#include <numeric>
#include <random>

using namespace capview;

class NamesAndUnitsTest : public QObject {
    Q_OBJECT

private slots:
    void demangling_data() {
        QTest::addColumn<QString>("readable");
        const auto row = [](const char* linkerName, const char* readable) { QTest::newRow(linkerName) << readable; };
        row("_ZN4mill5Wheel4turnEic", "mill::Wheel::turn(int, char)");
        row("__Z4siftv", "sift()");
        row("_Z4siftv+0x1c", "sift()+0x1c");
        row("_Z4siftv@plt", "sift()@plt");
        row("_Z4siftv.cold", "sift() (.cold)");
        row("?Grind@CStone@@QAEHH@Z", "CStone::Grind(int)");
        row("_Z4pickIiEN2ifIXsr4fitsIT_E3yesEE4typeES2_", "if<fits<int>::yes>::type pick<int>(int)");
        row("_ZGTtN4mill4turnEv", "transaction clone for mill::turn()");
        row("_ZN4mill15m$ufc$hle$u23$a17h0123456789abcdefE", "mill::mühle#a");
        row("_RNvCs1234_4mill4turn", "mill::turn");
        row("_ZN4mill4turn17h0123456789abcdefE", "mill::turn");
        row("_ZN4mill4turn17h0123456789abcdefE.llvm.123", "mill::turn (.llvm.123)");
        row("_ZN33_$LT$mill..Wheel$u20$as$u20$X$GT$4turn17h0123456789abcdefE", "<mill::Wheel as X>::turn");
        for (const char* plain : {"", "main", "i", "_WinMain@16", "???", "?Grind@CSto", "_ZN4mill5Whe", "_Run", "_Zap"})
            row(plain, "");
    }
    void demangling() { QTEST(QString::fromStdString(demangle(QTest::currentDataTag()).value_or("")), "readable"); }

    void aDeeplyNestedNameDoesNotOverflowTheStack() {
        for (const std::size_t depth : {1'000, 16'000, 500'000})
            QVERIFY(!demangle("_Z1f" + std::string(depth, 'P')));
    }

    void shortening_data() {
        QTest::addColumn<QString>("steps");
        const auto row = [](const char* name, const char* steps) { QTest::newRow(name) << steps; };
        row("std::vector<int> a::b::C<x::Y>::get<long>(int, z::W) const",
            "a::b::C<x::Y>::get<long>(int, z::W) const|a::b::C<x::Y>::get<long>|a::b::C::get|C::get|get");
        row("(anonymous namespace)::f(int)", "(anonymous namespace)::f|f");
        row("bool a::operator< <int>(B, B)", "a::operator< <int>(B, B)|a::operator< <int>|a::operator<|operator<");
        row("a::B::operator()(int) const", "a::B::operator()|B::operator()|operator()");
        row("a::operator<<(S&, int)", "a::operator<<|operator<<");
        row("operator new(unsigned long)", "operator new");
        row("B::operator std::string() const", "B::operator std::string|operator std::string");
        row("f(int)::{lambda(char)#1}::operator()(char) const",
            "f::{lambda(char)#1}::operator()|{lambda(char)#1}::operator()|operator()");
        row("e<(k)0>::bar[abi:cxx11](int)", "e<(k)0>::bar|e::bar|bar");
        row("<a::B as c::D>::run", "run");
        row("char* a::cooperator(int)", "a::cooperator(int)|a::cooperator|cooperator");
        row("int a::operator_table::get(int)",
            "a::operator_table::get(int)|a::operator_table::get|operator_table::get|get");
        row("a::f(int)'void b::g<int>()'main",
            "a::f(int)'b::g<int>()'main|a::f'b::g<int>'main|a::f'b::g'main|f'g'main");
        row("a::f(int)'2", "a::f'2|f'2");
        row("a::f()::'lambda'(int)::operator()(int)'b::g()",
            "a::f::'lambda'::operator()'b::g|'lambda'::operator()'b::g|operator()'g");
        row("`anonymous namespace'::a::f(int)", "`anonymous namespace'::a::f|a::f|f");
        row("join (threading.py:1115)", "");
        row("net/http.(*conn).serve", "");
        row("a::cut<std::vec", "");
    }
    void shortening() {
        const std::string name = QTest::currentDataTag();
        QStringList steps;
        for (int step = 0; step <= static_cast<int>(Shortening::NoScopes); ++step)
            steps += QString::fromStdString(shorten(name, static_cast<Shortening>(step)));
        steps.removeDuplicates();
        QCOMPARE(steps.takeFirst().toStdString(), name);
        QTEST(steps.join('|'), "steps");
    }

    void namesInPackagesKeepTheirEnd() {
        const std::pair<const char*, const char*> cases[] = {
            {"net/http.(*conn).serve", "http.(*conn).serve|(*conn).serve|serve"},
            {"CoreLib.il!System.String.Concat", "System.String.Concat|String.Concat|Concat"},
            {"java.util.HashMap.get", "util.HashMap.get|HashMap.get"},
            {"Source C:\\Program Files (x86)\\Kits\\winbase.h", "winbase.h"},
            {"<frozen importlib._bootstrap>:_load_unlocked:680", "_load_unlocked:680"},
            {"join (/usr/lib/threading.py:1115)", ""},
            {"children bzrlib.inventory:123", ""},
            {"malloc_consolidate.constprop.0", ""},
            {"mill.Sack$Grains.next()", "Sack$Grains.next()|Grains.next()|next()"},
            {"Mill.lambda$grind$5", "lambda$grind$5"},
            {"operator/=", ""},
            {"operator!=", ""},
            {"lookup'java.util.HashMap", ""}};
        for (const auto& [name, expected] : cases) {
            QStringList tails;
            for (const std::string_view tail : tailsOf(name))
                tails += QString::fromUtf8(tail);
            QCOMPARE(tails.join('|'), expected);
        }
        QCOMPARE(briefName("System.Private.CoreLib.il!System.SpanHelpers.Memmove(int)"), "System.SpanHelpers.Memmove");
    }

    void shorteningStopsOnceTheNameFits() {
        QCOMPARE(shortenUntil("a::b::c<int>(char)", [](const std::string& text) { return text.size() <= 8; }),
                 "a::b::c");
        QCOMPARE(shortenUntil("a::long_name()", [](const std::string&) { return false; }), "long_name");
    }

    void anyTextShortensToSomethingNoLonger() {
        const char* pieces[] = {"a", "::",     "<",  ">",       "(", ")", " ", "operator", "[",
                                "]", " const", "->", "[abi:x]", "'", "`", ".", "/"};
        std::mt19937 random(3);
        for (int round = 0; round < 20'000; ++round) {
            std::string name;
            for (unsigned count = 1 + random() % 8; count > 0; --count)
                name += pieces[random() % std::size(pieces)];
            const std::string shorter = shorten(name, static_cast<Shortening>(random() % 6));
            QVERIFY2(!shorter.empty() && shorter.size() <= name.size(), name.c_str());
            QVERIFY2(!briefName(QByteArray::fromStdString(name).repeated(3).toStdString()).empty(), name.c_str());
            QVERIFY2(name.ends_with(withoutReturnType(name)), name.c_str());
        }
    }

    void namesSortWhateverTheirCaseAndTiesKeepTheirOrder() {
        const char* pieces[] = {"a", "A", "b", "_", "é", "std::vector<", "STD::VEC"};
        std::mt19937 random(4);
        std::vector<std::string> names(5000);
        for (std::string& name : names)
            for (unsigned count = random() % 6; count > 0; --count)
                name += pieces[random() % std::size(pieces)];
        const auto lowered = [&](std::uint32_t row) { return QByteArray::fromStdString(names[row]).toLower(); };
        std::vector<std::uint32_t> expected(names.size());
        std::iota(expected.begin(), expected.end(), 0);
        std::ranges::stable_sort(expected, std::less<>(), lowered);
        QVERIFY(orderByText(names.size(), [&](std::size_t row) { return std::string_view(names[row]); }) == expected);
        QVERIFY(std::ranges::is_sorted(expected, sortsBefore, [&](std::uint32_t row) { return names[row]; }));
    }

    void costsHaveThreeDigitsInAFittingUnit() {
        const Metric time{"time", "ns"}, bytes{"heap", "bytes"}, samples{"samples", "samples", 2};
        const std::pair<Cost, const char*> times[] = {
            {0, "0 ns"},         {999, "999 ns"},      {1000, "1.00 µs"},         {9996, "10.0 µs"},
            {999'499, "999 µs"}, {999'600, "1.00 ms"}, {-241'400'000, "-241 ms"}, {5'120'000'000'000, "5,120 s"},
            {kUnknown, "–"}};
        for (const auto& [cost, text] : times)
            QCOMPARE(formatCost(cost, time), text);
        QCOMPARE(formatCost(1023, bytes), "1,023 B");
        QCOMPARE(formatCost(3 << 19, bytes), "1.50 MiB");
        QCOMPARE(formatCostWithUnit(123'456'780, samples), "1,234,567.8 samples");
        QCOMPARE(formatCostWithUnit(100, samples), "1 sample");
        QCOMPARE(formatCostWithUnit(5, {"weight", "none"}), "5");
        QCOMPARE(formatCostWithUnit(5, time), "5 ns");
        QCOMPARE(formatMean(2.5, time), "2.50 ns");
        QCOMPARE(formatMean(std::nullopt, time), "–");
    }

    void whatIsNotZeroNeverShowsAsZero() {
        QCOMPARE(formatMean(0.0001, {"samples", "samples"}), "<0.001");
        QCOMPARE(formatShare(0.001), "<0.01 %");
        QCOMPARE(formatShare(-0.001), ">-0.01 %");
    }

    void countsSharesAndExactFigures() {
        QCOMPARE(formatCount(-123'456), "-123,456");
        QCOMPARE(formatCount(std::numeric_limits<Count>::max()), "9,223,372,036,854,775,807");
        QCOMPARE(formatCount(kUnknown), "–");
        QCOMPARE(formatShare(shareOf(1, 0)), "–");
        QCOMPARE(formatShare(-0.0), "0 %");
        QCOMPARE(formatShare(0.25), "0.25 %");
        QCOMPARE(formatShare(12.34), "12.3 %");
        QCOMPARE(formatShare(100), "100 %");
        QCOMPARE(formatGrowth(1234.5678), "+1,235 %");
        QCOMPARE(counted(1, "call") + ", " + counted(1000, "process"), "1 call, 1,000 processes");
        QCOMPARE(formatExact(-5, 3), "-0.005");
        QCOMPARE(formatExact(100'000, 3), "100");
        QCOMPARE(formatExact(0, 3), "0");
    }
};

QTEST_GUILESS_MAIN(NamesAndUnitsTest)
#include "names_and_units_test.moc"
