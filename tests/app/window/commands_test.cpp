// Each menu command that opens no dialog has its effect, on every shape of profile that it is offered for.

#include "app/window/view_kinds.h"
#include "tests/app/window/main_window_fixture.h"
#include "views/list/list_view.h"
#include "views/tree/tree_view.h"

#include <QClipboard>

using namespace capview;
using namespace capview::test;

namespace {

/// Gives a value that the command must change, and may first give the command something to do.
struct Effect {
    std::function<QVariant(Window&)> observe;
    const char* before = nullptr;
};

QString describedTree(Window& window) {
    return outline(window.slice());
}

TreeView& treeOf(Window& window) {
    return window.main.pane()->tree();
}

std::map<QString, Effect> effects() {
    const auto clipboard = [](Window&) { return QApplication::clipboard()->text(); };
    const auto selected = [](Window& window) { return window.state().selection().node; };
    const auto scale = [](Window& window) { return treeOf(window).camera().scale; };
    const auto columns = [](Window& window) { return treeOf(window).content().layout().columnCount(); };
    const auto sortKey = [](Window& window) {
        return QString::fromStdString(window.main.pane()->list().table().rows().sortKey());
    };
    const auto focus = [](Window& window) { return window.main.focusWidget()->accessibleName(); };
    const auto picture = [](Window& window) { return treeOf(window).grab().toImage(); };
    std::map<QString, Effect> all{
        {"Undo", {describedTree, "Hide This Function"}},
        {"Copy", {clipboard}},
        {"Copy Call Path", {clipboard}},
        {"Search", {focus}},
        {"Filter the List", {focus}},
        {"List", {focus}},
        {"Details", {focus}},
        {"Next Match", {selected}},
        {"Previous Match", {selected}},
        {"Back", {selected}},
        {"Forward", {selected, "Back"}},
        {"Focus on This Subtree", {describedTree}},
        {"Focus on This Function", {describedTree}},
        {"Hide This Function", {describedTree}},
        {"Fold Module", {describedTree}},
        {"Fold Namespace", {describedTree}},
        {"Collapse Recursion", {[](Window& window) { return window.slice().isDerived(); }}},
        {"Only My Code", {[](Window& window) { return window.slice().isDerived(); }}},
        {"Fold Inlined Functions", {describedTree}},
        {"Shares of the Focus",
         {[](Window& window) { return qint64{window.slice().shareBase()}; }, "Focus on This Function"}},
        {"Classic Layout", {picture}},
        {"Colour Flame by Module",
         {[](Window& window) { return window.main.pane()->view().grab().toImage(); }, "Flame"}},
        {"Separate Caller Contexts", {describedTree}},
        {"Zoom", {scale}},
        {"Zoom In", {scale}},
        {"Zoom Out", {scale}},
        {"Fit to Window", {scale, "Zoom In"}},
        {"Expand All", {columns, "Collapse All"}},
        {"Collapse All", {columns, "Expand All"}},
        {"Total", {picture, "Expand All"}},
        {"Parent Relative", {picture}},
        {"Prune Out Range", {picture, "Expand All"}},
        {"Children in Call Order", {[](Window& window) { return window.slice().childOrder() == ChildOrder::ByCall; }}},
        {"Sort by Time", {sortKey, "Sort by Alpha"}},
        {"Sort by Alpha", {sortKey}},
        {"Sort by Calls", {sortKey}},
        {"Sort by Per Call", {sortKey}},
        {"Include Children", {sortKey}}};
    for (const ViewKind& kind : viewKinds())
        all[kind.title()] = {[](Window& window) { return window.main.pane()->view().accessibleName(); },
                             kind.title() == "Tree" ? "Flame" : nullptr};
    return all;
}

} // namespace

class CommandsTest : public QObject {
    Q_OBJECT

private slots:
    void everyCommandHasItsEffect_data() {
        QTest::addColumn<QByteArray>("content");
        QTest::addColumn<int>("leastGiven");
        QTest::newRow("tree")
            << capDump({"0 m:main 1 1000 95\n1 m:tiny 1 1 1\n1 m:x::f 2 800 800\n1 m:g 2 104 100\n2 m:x::h 2 4 4"})
            << 37;
        QTest::newRow("graph")
            << QByteArray("events: Ir\nob=m\nfn=main\n1 95\ncfn=tiny\ncalls=1 1\n1 1\ncfn=x::f\ncalls=2 1\n1 800\n"
                          "cfn=g\ncalls=2 1\n1 104\nfn=tiny\n1 1\nfn=x::f\n1 800\nfn=g\n1 100\ncfn=x::h\ncalls=2 1\n1 "
                          "4\nfn=x::h\n1 4\n")
            << 37;
        QTest::newRow("flat") << QByteArray("1000 Total hits\n\n900 a.sys --Total Hits--\n899 a.sys x::f\n1 a.sys "
                                            "tiny\n\n100 b.sys --Total Hits--\n96 b.sys g\n4 b.sys x::h\n")
                              << 32;
    }
    void everyCommandHasItsEffect() {
        QFETCH(QByteArray, content);
        QFETCH(int, leastGiven);
        int given = 0;
        for (const auto& [name, effect] : effects()) {
            Window window(content);
            window.state().selectNode(kRoot);
            window.state().selectNode(nodeOf(window.slice(), "x::f"));
            window.state().search("x::", SearchSyntax::Text);
            window.wait();
            QApplication::clipboard()->clear();
            if (effect.before)
                window.choose(effect.before);
            QVERIFY2(window.action(name), qPrintable(name));
            if (!window.action(name)->isEnabled())
                continue;
            const QVariant before = effect.observe(window);
            window.choose(name);
            QVERIFY2(effect.observe(window) != before, qPrintable(name));
            ++given;
        }
        QVERIFY2(given >= leastGiven, qPrintable(QString::number(given)));
    }

    void anEmptyProfileTakesEveryCommand() {
        Window window(capDump({""}));
        window.state().selectNode(kRoot);
        for (const auto& [name, effect] : effects()) {
            window.choose(name);
            QCOMPARE(window.slice().tree().size(), 1U);
        }
        QVERIFY(window.says("no costs"));
    }
};

QTEST_MAIN(CommandsTest)
#include "commands_test.moc"
