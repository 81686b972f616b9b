// Times the timeline, the Time tab and a drag at 1920x1080. Usage: time_bench samples|spans|lanes|FILE
// The first three are ten million samples or spans on 200,000 call paths, in 16 threads, or samples in 5,000 threads.

#include "app/window/settings.h"
#include "app/window/theme.h"
#include "app/window/view_kinds.h"
#include "app/window/workspace.h"
#include "model/formats/load.h"
#include "model/profile/span_builder.h"
#include "tests/bench/measure.h"
#include "views/time/time_chart.h"
#include "views/time/time_view.h"
#include "views/time/timeline.h"
#include "views/tree/tree_view.h"

#include <QKeyEvent>
#include <QTemporaryDir>

#include <random>

using namespace capview;

namespace {

constexpr double kFrameMs = 8, kDragMs = 50, kOpenMs = 1000;
constexpr std::size_t kEvents = 10'000'000;
/// About 200,000 call paths.
constexpr std::uint32_t kCallees = 12, kLevels = 5, kLastCallees = 9;

FunctionId anyFunction(std::mt19937& random, std::size_t level) {
    return 1 + level * kCallees + random() % (level + 1 == kLevels ? kLastCallees : kCallees);
}

void addSamples(SectionBuilder& section, std::size_t count, std::mt19937& random) {
    constexpr Time kPeriod = 1'000'000;
    for (Time now = 0; count-- > 0; now += random() % 8 == 0 ? 4 * kPeriod : kPeriod) {
        SectionBuilder::Call call;
        for (std::size_t level = 0; level < kLevels; ++level)
            call = section.child(call, anyFunction(random, level));
        section.addSample(call, {now});
        section.addCost(0, kPeriod);
    }
}

void addSpans(SectionBuilder& section, std::size_t count, std::mt19937& random) {
    EventBuilder events(section, 0);
    Time now = 0;
    for (std::size_t depth = 0; count > 0 || depth > 0; now += static_cast<Time>(random() % 2000)) {
        if (count > 0 && depth < kLevels && (depth == 0 || random() % 4 > 0)) {
            events.enter(anyFunction(random, depth++), now);
            --count;
        } else {
            events.leave(now, false);
            --depth;
        }
    }
}

Profile madeUp(bool hasSpans, std::size_t threads) {
    Profile profile;
    profile.addMetric({hasSpans ? "time" : "cpu", "ns"});
    for (std::uint32_t function = 0; function < kLevels * kCallees; ++function)
        profile.functions.intern("server", "function_" + std::to_string(function));
    std::mt19937 random(1);
    for (std::size_t thread = 0; thread < threads; ++thread) {
        SectionBuilder builder({1, hasSpans, hasSpans});
        (hasSpans ? addSpans : addSamples)(builder, kEvents / threads, random);
        const std::string name = "worker-" + std::to_string(thread);
        builder.finish(profile.addSection(name, name));
        profile.sections.back().threadName = name;
    }
    settle(profile);
    return profile;
}

void timeFrames(const std::string& name, TimeArea& view) {
    view.fitToWindow();
    const TimeRange whole = view.axis().range;
    for (const Time zoom : {1, 10, 100, 10'000, 1'000'000}) {
        const Time length = (whole.end - whole.start) / zoom;
        // Jumps about, so that no frame finds what it reads in the cache.
        measure(name + ": a frame at zoom " + std::to_string(zoom), kFrameMs, 41, [&](int round) {
            const Time start = whole.start + (whole.end - whole.start - length) / 41 * (round * 17 % 41);
            view.showRange({start, start + length});
        });
    }
    view.fitToWindow();
}

void timeDrags(Workspace& workspace) {
    SectionState& state = workspace.pane().state();
    const Time step = workspace.timeline().axis().length() / 100;
    const auto choose = [&](TimeRange range) {
        state.setRange(range, SectionState::RangeStep::Dragged);
        waitUntil([&] { return !state.isBusy() && !workspace.pane().tree().isBusy(); });
    };
    measure("Drag from nothing to the whole run", kDragMs, 99, [&](int round) { choose({0, step * (round + 1)}); });
    measure("Choose a half of the run at once", kDragMs, 9,
            [&](int round) { choose({step * 50 * (round % 2), step * 50 * (round % 2 + 1)}); });
    state.setRange(std::nullopt);
    waitUntil([&] { return !state.isBusy() && state.insights(); });
}

} // namespace

int main(int argc, char** argv) {
    const TimedApplication application(argc, argv);
    if (argc != 2) {
        std::fputs("Usage: time_bench samples|spans|lanes|FILE\n", stderr);
        return 2;
    }
    installStyle();
    applyTheme("light");
    const QString input = argv[1];
    Progress progress;
    const auto profile = std::make_shared<const Profile>(QStringList{"samples", "spans", "lanes"}.contains(input)
                                                             ? madeUp(input == "spans", input == "lanes" ? 5000 : 16)
                                                             : loadProfiles(sourcesOf({input}), progress));
    const QTemporaryDir folder;
    Settings settings(folder.filePath("settings.json"));
    printHeadings();
    std::optional<Workspace> workspace;
    measure("Open, to the first lanes", kOpenMs, 1, [&](int) {
        workspace.emplace(profile, wholeScope(*profile), settings);
        workspace->resize(1920, 1080);
        workspace->show();
        waitUntil([&] { return workspace->pane().state().insights() && !workspace->timeline().isBusy(); });
    });
    SectionState& state = workspace->pane().state();
    const SharedSlice slice = state.snapshot()->slice;
    std::fprintf(stderr, "%u call paths\n", slice->tree().size());
    measure("Mark a function", kOpenMs, 1, [&](int) {
        state.selectNode(slice->order().next(kRoot));
        waitUntil([&] { return !workspace->timeline().isBusy(); });
    });
    timeFrames("Timeline", workspace->timeline());
    timeDrags(*workspace);

    measure("Time tab: open", kOpenMs, 1, [&](int) {
        workspace->pane().showView(*std::ranges::find(viewKinds(), QString("Time"), &ViewKind::title));
    });
    TimeChart& chart = static_cast<TimeView&>(workspace->pane().view()).chart();
    LatestJob::waitForAll(LatestJob::Unwanted::Stops);
    timeFrames("Time tab", chart);
    for (const Qt::Key key : {Qt::Key_Down, Qt::Key_Space}) {
        QKeyEvent press(QEvent::KeyPress, key, {});
        QApplication::sendEvent(&chart, &press);
    }
    LatestJob::waitForAll(LatestJob::Unwanted::Stops);
    timeFrames("One thread open", chart);
}
