// Usage: bench_recorder [ROUNDS]
//
// Runs each pattern of calls bare, with the floor's hooks, under `capview record` and under uftrace, in turn and many
// times over, and keeps each one's quickest run. Taking turns gives all of them the same share of a busy machine.

#include "model/base/error.h"
#include "model/formats/load.h"
#include "tests/support/program.h"

#include <QCoreApplication>
#include <QStandardPaths>
#include <QTemporaryDir>

#include <cmath>
#include <cstdio>

namespace {

using namespace capview;

class Benchmark {
public:
    explicit Benchmark(int rounds) : rounds_(rounds) {}

    void costs() const {
        std::printf("Time added to a call, in ns\n%-22s %7s %8s %8s %10s %10s\n", "", "floor", "capview", "uftrace",
                    "/ floor", "/ uftrace");
        cost("one callee", "same");
        cost("four callees in turn", "alternating");
        cost("1,000 callees", "wide");
        cost("two threads at once", "threads");
        cost("patched import", "imports");
    }

    void memory() const {
        std::printf("\nMemory per call path, at its worst: %.0f bytes\n",
                    run(recorded({}, {HOOKED_PROGRAM, "memory"})));
    }

    void accuracy() const {
        std::printf("\nMean time of a call, in ns\n%10s %10s %8s\n", "true", "recorded", "error");
        for (const int steps : {100, 1000, 10'000, 100'000}) {
            double truth = INFINITY;
            double read = INFINITY;
            for (int round = 0; round < rounds_; ++round) {
                truth = std::min(truth, run(recorded({}, {HOOKED_PROGRAM, QString::number(steps)})));
                read = std::min(read, recordedTimePerCall());
            }
            std::printf("%10.0f %10.0f %+6.1f %%\n", truth, read, 100 * (read / truth - 1));
        }
    }

private:
    double run(const QStringList& command) const {
        const test::Outcome outcome = test::runProgram(command.front(), command.mid(1), {}, folder_.path());
        if (outcome.status != 0)
            throw Error(command.join(' ') + " failed: " + outcome.err);
        return outcome.out.trimmed().toDouble();
    }

    static QStringList recorded(const QStringList& options, const QStringList& command) {
        return QStringList{CAPVIEW_BINARY, "record", "-o", "bench.cap"} + options + QStringList{"--"} + command;
    }

    void cost(const char* title, const QString& pattern) const {
        const bool isImport = pattern == "imports";
        const QStringList subject{isImport ? PLAIN_PROGRAM : HOOKED_PROGRAM, pattern};
        // An import has no hooks to put the floor in, so its floor is that of a compiled call.
        const QString floorPattern = isImport ? "same" : pattern;
        // uftrace at its quickest: no events, large buffers, and its build without locks where there is one thread.
        QStringList uftrace{"uftrace", "record", "--no-event", "--buffer=16M", isImport ? "--force" : "--no-libcall"};
        if (pattern != "threads")
            uftrace += "--libmcount-single";
        std::vector<QStringList> commands{
            {PLAIN_PROGRAM, floorPattern},
            {"env", "LD_PRELOAD=" FLOOR_LIBRARY, HOOKED_PROGRAM, floorPattern},
            {PLAIN_PROGRAM, pattern},
            recorded(isImport ? QStringList{"--callers", "libbench_callee"} : QStringList(), subject)};
        if (hasUftrace_)
            commands.push_back(uftrace + subject);

        std::vector<double> best(commands.size(), INFINITY);
        for (int round = 0; round < rounds_; ++round) {
            for (std::size_t i = 0; i < commands.size(); ++i)
                best[i] = std::min(best[i], run(commands[i]));
        }
        const double floor = best[1] - best[0];
        const double ours = best[3] - best[2];
        if (hasUftrace_)
            std::printf("%-22s %7.1f %8.1f %8.1f %10.2f %10.2f\n", title, floor, ours, best[4] - best[2], ours / floor,
                        ours / (best[4] - best[2]));
        else
            std::printf("%-22s %7.1f %8.1f %8s %10.2f %10s\n", title, floor, ours, "absent", ours / floor, "-");
    }

    /// Of the one function in the last recording.
    double recordedTimePerCall() const {
        const Profile profile = loadProfile(folder_.filePath("bench.cap"));
        const CallTree& tree = profile.sections.front().tree;
        return static_cast<double>(tree.costs[0].total[1]) / static_cast<double>(tree.calls[1]);
    }

    int rounds_;
    QTemporaryDir folder_;
    bool hasUftrace_ = !QStandardPaths::findExecutable("uftrace").isEmpty();
};

} // namespace

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    try {
        const Benchmark benchmark(std::max(1, QCoreApplication::arguments().value(1, "15").toInt()));
        benchmark.costs();
        benchmark.memory();
        benchmark.accuracy();
    } catch (const Error& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
