// Times the Source tab at 1920x1080, from a selection to its lines and instructions. Usage: source_bench FILE

#include "app/window/main_window.h"
#include "app/window/section_pane.h"
#include "app/window/settings.h"
#include "app/window/view_kinds.h"
#include "model/query/own_code.h"
#include "tests/bench/measure.h"
#include "views/source/source_view.h"

#include <QTemporaryDir>

using namespace capview;

namespace {

constexpr double kBudgetMs = 100;

/// The program's own, costliest first.
std::vector<FunctionCost> functionsToSelect(const Slice& slice) {
    constexpr std::size_t kMost = 41;
    std::vector<FunctionCost> rows = slice.functions();
    const SystemCode system(slice.profile());
    std::erase_if(rows, [&](const FunctionCost& row) { return system.has(row.function); });
    std::ranges::stable_sort(rows, std::greater(), &FunctionCost::total);
    rows.resize(std::min(rows.size(), kMost));
    return rows;
}

} // namespace

int main(int argc, char** argv) {
    const TimedApplication application(argc, argv);
    if (argc != 2) {
        std::fputs("Usage: source_bench FILE\n", stderr);
        return 2;
    }
    const QTemporaryDir folder;
    Settings settings(folder.filePath("settings.json"));
    MainWindow window(settings);
    window.resize(1920, 1080);
    window.show();
    printHeadings();
    for (const bool readsAhead : {false, true}) {
        window.open({argv[1]});
        waitUntil([&] { return window.pane() && window.pane()->state().insights(); });
        SectionPane& pane = *window.pane();
        const std::vector<FunctionCost> rows = functionsToSelect(*pane.state().snapshot()->slice);
        if (rows.empty())
            return 1;
        if (readsAhead)
            pane.state().selectFunction(rows.back().function);
        LatestJob::waitForAll(LatestJob::Unwanted::Stops);
        const auto select = [&](int round) {
            pane.state().selectFunction(rows[round].function);
            pane.showView(viewKinds().back());
            waitUntil([&] { return !pane.findChild<SourceView*>()->isBusy(); });
        };
        measure(readsAhead ? "Source: first, after reading ahead" : "Source: first, at once", kBudgetMs, 1, select);
        if (readsAhead)
            measure("Source: select a function", kBudgetMs, static_cast<int>(rows.size()), select);
        window.closePage(0);
    }
}
