#pragma once

#include <QApplication>
#include <QElapsedTimer>

#include <algorithm>
#include <cstdio>
#include <functional>

/// For the benchmarks of the window.
namespace capview {

inline void waitUntil(const std::function<bool()>& isDone) {
    while (!isDone())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

/// Each round includes the painting that it causes.
inline void measure(const std::string& name, double budgetMs, int rounds, const std::function<void(int)>& act,
                    const std::function<void(int)>& prepare = {}) {
    std::vector<double> times;
    for (int round = 0; round < rounds; ++round) {
        if (prepare)
            prepare(round);
        QElapsedTimer timer;
        timer.start();
        act(round);
        QApplication::processEvents();
        times.push_back(static_cast<double>(timer.nsecsElapsed()) / 1e6);
    }
    std::ranges::sort(times);
    const double median = times[times.size() / 2];
    std::printf("| %-36s | %8.1f | %8.1f | %8.2f |\n", name.c_str(), median, times.back(), median / budgetMs);
    std::fflush(stdout);
}

inline void printHeadings() {
    std::printf("| %-36s | %8s | %8s | %8s |\n|---|--:|--:|--:|\n", "Action", "Median ms", "Worst ms", "Of budget");
}

} // namespace capview
