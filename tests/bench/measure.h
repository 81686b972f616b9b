#pragma once

#include <QApplication>
#include <QElapsedTimer>

#include <algorithm>
#include <cstdio>
#include <functional>

/// For the benchmarks of the window.
namespace capview {

inline double msOf(const std::function<void()>& work) {
    QElapsedTimer timer;
    timer.start();
    work();
    return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

/// Notes how long the GUI thread is kept from answering the user.
class TimedApplication : public QApplication {
public:
    using QApplication::QApplication;
    static inline double longestEventMs = 0, waitedMs = 0;

    bool notify(QObject* receiver, QEvent* event) override {
        bool isHandled = false;
        const double ms = msOf([&] { isHandled = QApplication::notify(receiver, event); });
        longestEventMs = std::max(longestEventMs, ms);
        return isHandled;
    }
};

inline void waitUntil(const std::function<bool()>& isDone) {
    TimedApplication::waitedMs += msOf([&] {
        while (!isDone())
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    });
}

/// Each round includes the painting that it causes.
inline void measure(const std::string& name, double budgetMs, int rounds, const std::function<void(int)>& act,
                    const std::function<void(int)>& prepare = {}) {
    std::vector<double> times;
    double stall = 0;
    for (int round = 0; round < rounds; ++round) {
        if (prepare)
            prepare(round);
        TimedApplication::longestEventMs = TimedApplication::waitedMs = 0;
        const double acting = msOf([&] { act(round); });
        times.push_back(acting + msOf([] { QApplication::processEvents(); }));
        stall = std::max({stall, acting - TimedApplication::waitedMs, TimedApplication::longestEventMs});
    }
    std::ranges::sort(times);
    const double median = times[times.size() / 2];
    std::printf("| %-36s | %8.1f | %8.1f | %8.1f | %8.2f |\n", name.c_str(), median, times.back(), stall,
                median / budgetMs);
    std::fflush(stdout);
}

inline void printHeadings() {
    std::printf("| %-36s | %8s | %8s | %8s | %8s |\n|---|--:|--:|--:|--:|\n", "Action", "Median ms", "Worst ms",
                "Stall ms", "Of budget");
}

} // namespace capview
