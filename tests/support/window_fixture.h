#pragma once

// Header-only, because only the tests of widgets can link it.

#include "tests/support/profiles.h"
#include "views/tree/tree_state.h"

#include <QApplication>
#include <QTest>

namespace capview::test {

/// One second in all, with shares on and around every default bound, recursion, and an unfinished call.
inline QByteArray shopDump() {
    return capDump({R"(
        0 shop:main      1   990000  10000
        1 shop:serve     10  700000  70000  200000 10000 90000
        2 db:query       400 600000  590000
        3 libc:copy      800 10000   10000
        2 shop:render    20  30000   30000
        1 shop:walk      1   200000  50000
        2 shop:walk      2   150000  145000
        3 libc:copy      5   5000    5000
        1 *shop:listen   3   80000   80000
        0 libc:init      1   10000   10000)"});
}

/// A tree too large to be arranged on the GUI thread. Each call is named after its place, as `c2_0_7`.
inline QByteArray largeStacks() {
    QByteArray text;
    for (int leaf = 0; leaf <= static_cast<int>(TreeState::kMostAtOnce); ++leaf) {
        QByteArray name = "c" + QByteArray::number(leaf / 10'000);
        text += "main;" + name;
        for (const int step : {leaf / 1000 % 10, leaf / 100 % 10})
            text += ";" + (name += "_" + QByteArray::number(step));
        text += ";leaf" + QByteArray::number(leaf % 100 + leaf / 100 % 101 * 100) + " 1\n";
    }
    return text;
}

inline void settle(const SectionState& state) {
    const auto* tree = state.findChild<TreeState*>();
    const auto isDone = [&] {
        return !state.isBusy() && !state.isSearching() && state.insights() && (!tree || !tree->isBusy());
    };
    if (!QTest::qWaitFor(isDone, 60'000))
        qFatal("the section never finished loading");
    QApplication::processEvents();
}

inline std::unique_ptr<SectionState> stateOf(const QByteArray& content) {
    const SharedProfile profile = load(content);
    const WindowLook window{presets().front().ranges, QApplication::font()};
    return std::make_unique<SectionState>(Recipe{{profile, wholeScope(*profile), profile->defaultMetric}},
                                          Look{window, window});
}

/// A view of a profile, on screen with its figures.
template <typename View>
struct Shown {
    std::unique_ptr<SectionState> state;
    View view;

    template <typename... Arguments>
    explicit Shown(const QByteArray& content = shopDump(), Arguments... arguments)
        : state(stateOf(content)), view(*state, arguments...) {
        view.resize(1300, 700);
        view.show();
        settle(*state);
    }
    const Slice& slice() const { return *state->snapshot()->slice; }
    NodeId node(std::string_view name) const { return nodeOf(slice(), name); }
    std::string selected() const {
        const FunctionId function = state->selection().function;
        return std::string(function == kNoFunction ? "" : slice().names().name(function));
    }
};

enum DefaultRange { Blue, Green, Cyan, Yellow, Red };

inline QColor colourOf(DefaultRange range) {
    return QColor::fromRgb(presets().front().ranges.look(range).rgb);
}

inline QColor paintedAt(QWidget* widget, QPointF point) {
    return widget->grab().toImage().pixelColor(point.toPoint());
}

template <typename Widget>
Widget* named(const QWidget& parent, const QString& accessibleName) {
    for (Widget* child : parent.findChildren<Widget*>())
        if (child->accessibleName() == accessibleName && child->isVisible())
            return child;
    qFatal("nothing on screen is named %s", qPrintable(accessibleName));
}

inline void turnWheel(QWidget* widget, QPointF point, int notches, Qt::KeyboardModifiers modifiers = {}) {
    QWheelEvent event(point, widget->mapToGlobal(point), {}, {0, notches * 120}, Qt::NoButton, modifiers,
                      Qt::NoScrollPhase, false);
    QApplication::sendEvent(widget, &event);
}

} // namespace capview::test
