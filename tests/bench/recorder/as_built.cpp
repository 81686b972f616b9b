// Usage: bench_as_built [ROUNDS [NAME...]]
//
// Runs real programs alone, under a bare `capview record` and under perf, in turn, and keeps each one's quickest run.
// The names are those of the programs, and `uftrace`, `counts` and `start` for the other parts.

#include "model/base/error.h"
#include "model/formats/load.h"
#include "model/query/function_costs.h"
#include "tests/support/program.h"

#include <QCoreApplication>
#include <QDir>
#include <QElapsedTimer>
#include <QStandardPaths>
#include <QTemporaryDir>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <map>

namespace {

using namespace capview;

struct Figures {
    double self = 0;
    double total = 0;
    double calls = 0;
};

/// A program's own functions, each with the time of the libraries and the kernel that it calls.
struct Costs {
    /// A function that ends by jumping to a library is on none of perf's stacks. With `sampled`, that library's time
    /// goes to the function's caller, as it does there.
    void add(const Profile& profile, std::size_t metric, const std::string& program, const Costs* sampled = nullptr) {
        for (const Section& section : profile.sections) {
            if (profile.dumps[section.dump].program == program)
                add(profile.functions, section.tree, metric, program, sampled);
        }
    }

    void add(const FunctionTable& names, const CallTree& tree, std::size_t metric, const std::string& program,
             const Costs* sampled) {
        std::vector<Figures*> owners(tree.size(), &functions[""]);
        std::map<const Figures*, NodeId> countedUpTo;
        for (NodeId node = 1; node < tree.size(); ++node) {
            const FunctionId function = tree.function[node];
            const std::string_view name = names.linkerName(function);
            const double made = tree.calls.empty() ? 0 : static_cast<double>(tree.calls[node]);
            Figures* own = owners[node] = owners[tree.parent[node]];
            if (names.module(function) == program && !name.ends_with("@plt") &&
                !names.has(function, Trait::Synthetic)) {
                const auto entry = functions.try_emplace(std::string(name.substr(0, name.find(".cold")))).first;
                own = &entry->second;
                own->calls += made;
                if (!sampled || sampled->isOnStacks(entry->first))
                    owners[node] = own;
                if (NodeId& end = countedUpTo[own]; node >= end) {
                    own->total += static_cast<double>(tree.costs[metric].total[node]);
                    end = tree.end[node];
                }
            }
            own->self += static_cast<double>(tree.costs[metric].self[node]);
            whole += static_cast<double>(tree.costs[metric].self[node]);
            calls += made;
        }
    }

    bool isOnStacks(const std::string& name) const {
        return functions.contains(name) && functions.at(name).total > functions.at(name).self;
    }

    /// The sum over the functions of the lesser of their two shares.
    double overlapWith(Costs& other) const {
        double sum = 0;
        for (const auto& [name, figures] : functions)
            sum += std::min(figures.self / whole, other.functions[name].self / other.whole);
        return sum;
    }

    /// The largest factor between the two totals of a function whose calls take 0.1 ms. Of one with less than a tenth
    /// of the run, perf has too few samples.
    double worstPhaseAgainst(Costs& sampled, double trueWhole) const {
        double worst = 1;
        for (const auto& [name, figures] : functions) {
            const double truth = sampled.functions[name].total / sampled.whole * trueWhole;
            if (truth >= trueWhole / 10 && truth >= figures.calls * 1e5 && figures.total > 0)
                worst = std::max({worst, figures.total / truth, truth / figures.total});
        }
        return worst;
    }

    std::map<std::string, Figures> functions;
    double whole = 0;
    double calls = 0;
};

class Benchmark {
public:
    Benchmark(int rounds, QStringList wanted) : rounds_(rounds), wanted_(std::move(wanted)) {
        qputenv("XDG_CACHE_HOME", folder_.filePath("cache").toLocal8Bit());
        compiler_ = run({"g++", "-print-prog-name=cc1plus"}).trimmed();
        run({"g++", "-E", "-o", "unit.ii", QString(PROGRAMS_FOLDER "/timed.cpp"), "-std=c++20"});
        run({"sh", "-c",
             "cat /usr/include/*.h /usr/include/linux/*.h >headers; for n in 1 2 3 4 5 6; do cat headers; done >text"});
    }

    void programs() const {
        std::printf("%-16s %8s %9s %7s %8s %7s %8s %7s %8s %8s\n", "", "alone ms", "calls/us", "run x", "ns/call",
                    "total", "phase x", "overlap", "(perf's)", "patched");
        measure({TEMPLATES_PROGRAM});
        measure({"lua5.4", PROGRAMS_FOLDER "/words.lua"});
        measure({compiler_, "-quiet", "-O2", "-std=c++20", "-fpreprocessed", "unit.ii", "-o", "unit.s"});
        measure({"memcached", "-u", "root", "-t", "4", "-s", "cache.socket"});
        measure({"rg", "--line-number", "--only-matching", R"(\w+\()", "text"});
    }

    /// uftrace needs symbols, which only this program has.
    void uftrace() const {
        if (!wants("uftrace") || QStandardPaths::findExecutable("uftrace").isEmpty())
            return;
        const QStringList command{TEMPLATES_PROGRAM, "10"};
        const double bare = timed({}, command);
        const double ours = timed(recording("ours.cap"), command) - bare;
        const double theirs =
            timed({}, QStringList{"uftrace", "record", "--time-filter=60s", "--no-event", "-P", "."} + command) - bare;
        std::printf(
            "\nuftrace -P ., writing nothing, runs %.1f times as long; the recorder adds 1/%.1f of what it does\n",
            1 + theirs / bare, theirs / ours);
    }

    void counts() const {
        if (!wants("counts"))
            return;
        const QStringList command{TEMPLATES_PROGRAM, "1"};
        run(recording("ours.cap") + command);
        run(QStringList{"valgrind", "--tool=callgrind", "--demangle=no", "--separate-recs=1",
                        "--callgrind-out-file=callgrind.out"} +
            command);
        const Profile theirs = loadProfile(folder_.filePath("callgrind.out"));
        std::map<std::string_view, double> calls;
        for (const FunctionCost& row : functionCosts(theirs.sections.front().graph, 0))
            calls[theirs.functions.linkerName(row.function)] += static_cast<double>(row.calls);
        Costs ours;
        ours.add(loadProfile(folder_.filePath("ours.cap")), 0, "bench_templates");
        ours.functions.erase("");
        const auto equal = std::ranges::count_if(ours.functions,
                                                 [&](const auto& one) { return calls[one.first] == one.second.calls; });
        std::printf("\nCall counts equal to callgrind's: %td of %zu functions\n", equal, ours.functions.size());
    }

    void start() const {
        if (!wants("start"))
            return;
        const auto elapsed = [&](const QStringList& command) {
            QElapsedTimer timer;
            timer.start();
            run(command);
            return static_cast<double>(timer.nsecsElapsed()) / 1e6;
        };
        const QStringList command{compiler_, "--version", "-quiet", "-o", "unit.s", "/dev/null"};
        std::array<double, 4> best{INFINITY, INFINITY, INFINITY, INFINITY};
        for (int round = 0; round < rounds_; ++round) {
            QDir(folder_.filePath("cache")).removeRecursively();
            const double bare = elapsed(command);
            for (const std::size_t turn : {0, 2}) {
                best[turn] = std::min(best[turn], elapsed(recording("ours.cap") + command) - bare);
                const Facts facts = loadProfile(folder_.filePath("ours.cap")).dumps.back().facts;
                const std::string runTime = std::ranges::find(facts, "Run time", &Facts::value_type::first)->second;
                best[turn + 1] = std::min(best[turn + 1], std::stod(runTime));
            }
        }
        std::printf("\nA run of cc1plus (%lld MB) that does nothing takes %.0f ms the first time and %.0f ms after.\n"
                    "With starting capview and writing the dump, recording adds %.0f ms and %.0f ms\n",
                    QFileInfo(compiler_).size() / 1'000'000, best[1], best[3], best[0], best[2]);
    }

private:
    bool wants(const QString& name) const { return wanted_.empty() || wanted_.contains(name); }

    QString run(const QStringList& command) const {
        const test::Outcome outcome = test::runProgram(command.front(), command.mid(1), {}, folder_.path());
        if (outcome.status != 0)
            throw Error(command.join(' ') + " failed: " + outcome.err);
        return outcome.out;
    }

    static QStringList recording(const QString& output, const QStringList& options = {}) {
        return QStringList{CAPVIEW_BINARY, "record", "-o", output} + options + QStringList{"--"};
    }

    /// The program's own processor time.
    double timed(const QStringList& tool, const QStringList& command) const {
        return run(tool + QStringList{TIMED_PROGRAM} + command).toDouble();
    }

    Costs sampled(const QStringList& command, const std::string& program) const {
        Costs costs;
        for (int round = 0; round < rounds_; ++round) {
            timed(recording("perf.cap", {"--sample", "--frequency", "8000"}), command);
            costs.add(loadProfile(folder_.filePath("perf.cap")), 0, program);
        }
        return costs;
    }

    static double patchedShare(const Profile& profile, const std::string& program) {
        for (const Dump& dump : profile.dumps) {
            for (const auto& [label, value] : dump.facts) {
                const QStringList counts = QString::fromStdString(value).split(", ");
                const auto count = [&](int place) { return counts.value(place).section(' ', 0, 0).toDouble(); };
                if (label == "Functions of " + program)
                    return count(0) / (count(0) + count(2));
            }
        }
        return 0;
    }

    void measure(const QStringList& command) const {
        const std::string program = QFileInfo(command.front()).fileName().toStdString();
        if (!wants(QString::fromStdString(program)))
            return;
        if (QStandardPaths::findExecutable(command.front()).isEmpty())
            return void(std::printf("%-16s absent\n", program.c_str()));
        double bare = INFINITY, recorded = INFINITY;
        Profile profile;
        for (int round = 0; round < rounds_; ++round) {
            bare = std::min(bare, timed({}, command));
            if (const double time = timed(recording("ours.cap"), command); time < recorded) {
                recorded = time;
                profile = loadProfile(folder_.filePath("ours.cap"));
            }
        }
        Costs truth = sampled(command, program);
        Costs ours;
        ours.add(profile, 1, program, &truth);
        std::printf("%-16s %8.0f %9.0f %7.2f %8.1f %+5.0f %% %8.2f %7.2f %8.2f %6.1f %%\n", program.c_str(), bare / 1e6,
                    ours.calls / bare * 1000, recorded / bare, (recorded - bare) / ours.calls,
                    100 * (ours.whole / bare - 1), ours.worstPhaseAgainst(truth, bare), ours.overlapWith(truth),
                    sampled(command, program).overlapWith(truth), 100 * patchedShare(profile, program));
        std::fflush(stdout);
    }

    int rounds_;
    QStringList wanted_;
    QTemporaryDir folder_;
    QString compiler_;
};

} // namespace

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    try {
        const QStringList arguments = QCoreApplication::arguments();
        const Benchmark benchmark(std::max(1, arguments.value(1, "3").toInt()), arguments.mid(2));
        benchmark.programs();
        benchmark.uftrace();
        benchmark.counts();
        benchmark.start();
    } catch (const Error& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
