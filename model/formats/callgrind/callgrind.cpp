// Valgrind's callgrind and cachegrind files, and those of the many tools that write the same format.

#include "model/formats/callgrind/callgrind_header.h"
#include "model/formats/callgrind/callgrind_reader.h"
#include "model/formats/format.h"
#include "model/io/line_reader.h"
#include "model/io/scan.h"
#include "model/io/second_reading.h"

#include <QHash>

#include <algorithm>
#include <mutex>
#include <thread>

namespace capview {
namespace {

using namespace callgrind;

bool recognises(std::string_view head) {
    constexpr std::uint64_t kLongestHeader = 500;
    bool hasEvents = false, hasMore = false;
    LineReader lines(head);
    for (std::string_view line; !(hasEvents && hasMore) && lines.number() < kLongestHeader && lines.next(line);) {
        line = trimmed(line);
        if (line == "# callgrind format")
            return true;
        const std::string_view key = keyOf(line);
        hasEvents = hasEvents || key == "events";
        hasMore = hasMore || line.starts_with("fn=") || line.starts_with("fl=") || key == "creator" || key == "cmd" ||
                  key == "positions" || key == "summary" || key == "totals";
    }
    return hasEvents && hasMore;
}

/// Costs by line and instruction are most of a file, so they are read only when they are first asked for.
class LaterSites {
public:
    explicit LaterSites(const Reading& reading)
        : file_(reading.source.path, reading.input), keepsContexts_(reading.source.keepsContexts) {}

    void noteLoaded(const Profile& profile, std::vector<Formula> formulas) {
        figures_ = figuresOf(profile);
        formulas_ = std::move(formulas);
    }

    const SiteLog& logOf(std::size_t section, Progress& progress) {
        // Another thread may be reading the file, and this one can still be cancelled.
        for (; !reading_.try_lock(); std::this_thread::sleep_for(std::chrono::milliseconds(5)))
            progress.throwIfCancelled();
        const std::lock_guard lock(reading_, std::adopt_lock);
        if (logs_.empty()) {
            Profile again;
            std::vector<SiteLog> logs;
            file_.run(progress, [&](Input& input) { readText(input, again, keepsContexts_, &logs, formulas_); });
            if (figuresOf(again) != figures_)
                throw Error("the profile has changed since it was loaded. Load it again");
            logs_ = std::move(logs);
        }
        return logs_[section];
    }

private:
    /// A log speaks of a graph's rows, so it must never be taken from another file, whatever its size and time say.
    static std::vector<std::size_t> figuresOf(const Profile& profile) {
        std::vector<std::size_t> figures;
        for (const Section& section : profile.sections) {
            figures.push_back(section.graph.size());
            for (const CostColumns& costs : section.graph.costs)
                figures.push_back(qHashBits(costs.self.data(), costs.self.size() * sizeof(Cost)));
        }
        return figures;
    }

    SecondReading file_;
    bool keepsContexts_;
    std::vector<std::size_t> figures_;
    std::vector<Formula> formulas_;
    std::mutex reading_;
    std::vector<SiteLog> logs_;
};

/// The first event of Valgrind's leak reports, which is the memory still reachable, is often zero throughout.
std::size_t firstMetricWithCosts(const Profile& profile) {
    for (std::size_t metric = 0; metric < profile.metrics.size(); ++metric)
        for (const Section& section : profile.sections)
            if (metric < section.graph.costs.size() &&
                std::ranges::any_of(section.graph.costs[metric].self, [](Cost self) { return self != 0; }))
                return metric;
    return 0;
}

void read(const Reading& reading) {
    Profile& profile = reading.profile;
    const auto sites = std::make_shared<LaterSites>(reading);
    sites->noteLoaded(profile, readText(reading.input, profile, reading.source.keepsContexts));
    profile.defaultMetric = firstMetricWithCosts(profile);
    for (std::size_t section = 0; section < profile.sections.size(); ++section) {
        const auto readLog = [sites, section](Progress& progress) {
            return std::shared_ptr<const SiteLog>(sites, &sites->logOf(section, progress));
        };
        profile.sections[section].graphSites = GraphSites(readLog, profile.metrics.size());
    }
}

} // namespace

extern const Format kCallgrindFormat{"callgrind", "callgrind and cachegrind", recognises, read};

} // namespace capview
