#include "model/analysis/site_costs.h"

#include "model/text/names.h"

#include <algorithm>

namespace capview {
namespace {

constexpr std::uint32_t kNone = ~0U;

bool samplesHaveSites(const Section& section) {
    return std::ranges::any_of(section.samples.stack, [](StackEnd end) { return end.sitePath() != kNoSitePath; });
}

Cost unnarrowedTotal(const Slice& slice) {
    return slice.source() ? unnarrowedTotal(*slice.source()) : slice.total();
}

/// Whether a graph's slice has the function just as the file does.
bool keepsAllCalls(const Slice& slice, FunctionId function) {
    const CallGraph& graph = slice.wholeGraph();
    const CostColumns& costs = graph.costs[slice.metricIndex()];
    const std::size_t row = std::ranges::find(graph.function, function) - graph.function.begin();
    const FunctionCost* kept = slice.costOf(function);
    return kept && row < graph.size() && kept->self == costs.self[row] && kept->total == costs.total[row];
}

/// Sums the site paths of a tree's sections. Each path that is in the function, or is called from it, is a visit.
class SiteSums {
public:
    SiteSums(const Slice& slice, FunctionId function, SiteDetail detail)
        : slice_(slice), detail_(detail), metrics_(slice.profile().metrics.size()), isOwn_(slice.names().size()) {
        for (const FunctionId same : linesOfSameFunction(slice, function))
            isOwn_[same] = true;
    }

    void addSection(std::size_t part) {
        const Section& section = slice_.profile().sections[slice_.scope().sections[part]];
        if (section.sitePaths.size() == 0)
            return;
        const std::vector<NodeId> places = slice_.placesFrom(part);
        if (places.empty())
            return;
        visits_.clear();
        const std::vector<std::uint32_t> visitOfPath = findVisits(section, places);
        if (!visits_.empty())
            addVisits(ownCosts(section, visitOfPath));
    }

    FunctionSites finish() const {
        FunctionSites sites;
        for (const Sum& sum : sums_) {
            // A filter may have left nothing of it.
            if (std::ranges::all_of(sum.total, [](Cost cost) { return cost == 0; }))
                continue;
            if (sum.callee == kNoFunction)
                sites.costs[sum.place] = {sum.self, sum.total};
            else
                sites.calls[{sum.place, sum.callee}] = {kUnknown, sum.total, sum.isInlined};
        }
        return sites;
    }

private:
    /// Of a place, or of the calls from there to one callee.
    struct Sum {
        CodePlace place;
        FunctionId callee = kNoFunction;
        bool isInlined = true;
        std::vector<Cost> self, total;
        std::uint32_t openVisits = 0;
    };
    struct Visit {
        std::uint32_t caller, sum;
        NodeId node; ///< The function's own, in the slice.
        SiteId site;
    };

    std::uint32_t sumFor(SiteId id, FunctionId callee) {
        const auto [known, isNewSite] = sumOfSite_.try_emplace(std::uint64_t{id} << 32 | callee, kNone);
        if (isNewSite) {
            const SiteTable& sites = slice_.profile().sites;
            const Site site = id == kNoSite ? Site() : sites[id];
            const CodePlace place{sites.path(site.file), site.line, detail_ == SiteDetail::Lines ? 0 : site.address};
            const auto [same, isNew] = sumOfPlace_.try_emplace({place, callee}, sums_.size());
            if (isNew)
                sums_.push_back({place, callee});
            known.value() = same->second;
        }
        return known->second;
    }

    /// For each path, the visit that has its self cost.
    std::vector<std::uint32_t> findVisits(const Section& section, std::span<const NodeId> places) {
        const SitePaths& paths = section.sitePaths;
        const CallTree& tree = slice_.tree();
        std::vector<std::uint32_t> visitOfPath(paths.size(), kNone);
        for (SitePathId path = 0; path < paths.size(); stopIfCancelled(++path)) {
            const FunctionId function = section.tree.function[paths.node[path]];
            std::uint32_t visit = paths.caller[path] == kNoSitePath ? kNone : visitOfPath[paths.caller[path]];
            const NodeId node = visit == kNone && !isOwn_[function] ? kNoNode : places[paths.node[path]];
            if (node == kNoNode)
                continue;
            // Collapsing recursion moves calls out of their callers.
            if (visit != kNone && !tree.contains(visits_[visit].node, node))
                visit = kNone;
            const SiteId site = paths.site[path];
            const bool isHidden = tree.function[node] != function;
            const bool isInlined = site != kNoSite && slice_.profile().sites[site].isInlined;
            if (!isHidden && (!isInlined || detail_ != SiteDetail::Instructions) && visit != kNone &&
                sums_[visits_[visit].sum].callee == kNoFunction) {
                const Visit caller = visits_[visit];
                visits_.push_back({visit, sumFor(caller.site, function), caller.node});
                sums_[visits_.back().sum].isInlined &= isInlined;
                visit = visits_.size() - 1;
            }
            if (!isHidden && isOwn_[function]) {
                visits_.push_back({visit, sumFor(site, kNoFunction), node, site});
                visit = visits_.size() - 1;
            }
            visitOfPath[path] = visit;
        }
        return visitOfPath;
    }

    /// For each visit and each metric.
    std::vector<Cost> ownCosts(const Section& section, std::span<const std::uint32_t> visitOfPath) const {
        std::vector<Cost> costs(visits_.size() * metrics_);
        const auto add = [&](SitePathId path, const auto& columns, std::size_t row) {
            for (std::size_t metric = 0; path != kNoSitePath && visitOfPath[path] != kNone && metric < metrics_;
                 ++metric)
                addTo(costs[visitOfPath[path] * metrics_ + metric], columns[metric][row]);
        };
        if (slice_.filter().isEmpty() || !samplesHaveSites(section)) {
            for (SitePathId path = 0; path < visitOfPath.size(); ++path)
                add(path, section.sitePaths.self, path);
        } else {
            Sieve(slice_.profile(), slice_.filter()).forEachSample(section.samples, [&](std::size_t row) {
                stopIfCancelled(row);
                add(section.samples.stack[row].sitePath(), section.samples.weights, row);
            });
        }
        return costs;
    }

    void addVisits(std::vector<Cost> costs) {
        const auto costsOf = [&](std::uint32_t visit) { return std::span(costs).subspan(visit * metrics_, metrics_); };
        const auto count = static_cast<std::uint32_t>(visits_.size());
        for (std::uint32_t visit = 0; visit < count; ++visit)
            addCosts(sums_[visits_[visit].sum].self, costsOf(visit));
        // The last entry stands for the caller of the outermost visits.
        std::vector<std::uint32_t> nextCallee(count + 1, kNone), sibling(count);
        for (std::uint32_t visit = count; visit-- > 0;) {
            const std::uint32_t caller = std::min(visits_[visit].caller, count);
            sibling[visit] = std::exchange(nextCallee[caller], visit);
            for (std::size_t metric = 0; caller < count && metric < metrics_; ++metric)
                addTo(costsOf(caller)[metric], costsOf(visit)[metric]);
        }
        // Depth first, so that a visit inside another of the same place is known as such.
        for (std::uint32_t visit = count; visit < count || nextCallee[count] != kNone;) {
            if (const std::uint32_t callee = nextCallee[visit]; callee != kNone) {
                nextCallee[std::exchange(visit, callee)] = sibling[callee];
                if (Sum& sum = sums_[visits_[visit].sum]; sum.openVisits++ == 0)
                    addCosts(sum.total, costsOf(visit));
            } else {
                --sums_[visits_[visit].sum].openVisits;
                visit = std::min(visits_[visit].caller, count);
            }
        }
    }

    const Slice& slice_;
    SiteDetail detail_;
    std::size_t metrics_;
    std::vector<char> isOwn_;
    std::vector<Visit> visits_;
    std::vector<Sum> sums_;
    IdMap<std::uint64_t, std::uint32_t> sumOfSite_;
    std::map<std::pair<CodePlace, FunctionId>, std::uint32_t> sumOfPlace_;
};

} // namespace

std::vector<FunctionId> linesOfSameFunction(const Slice& slice, FunctionId function) {
    const FunctionTable& names = slice.names();
    const auto stemOf = [&](FunctionId id) {
        const NameParts parts = partsOf(names.linkerName(id));
        return parts.line > 0 && names.position(id).line == 0 ? parts.beforeLine : std::string_view();
    };
    const std::string_view stem = stemOf(function), file = names.file(function);
    if (stem.empty() || file.empty() || slice.profile().shape != Shape::Tree)
        return {function};
    std::vector<FunctionId> same;
    for (FunctionId id = 1; id < names.size(); ++id)
        if (names.file(id) == file && stemOf(id) == stem)
            same.push_back(id);
    return same;
}

FunctionSites sitesIn(const Slice& slice, FunctionId function, SiteDetail detail, Progress& progress) {
    if (slice.profile().shape != Shape::Tree)
        return sitesOf(slice.profile(), slice.scope().sections, function, detail, progress);
    SiteSums sums(slice, function, detail);
    for (std::size_t part = 0; part < slice.scope().sections.size(); ++part)
        sums.addSection(part);
    return sums.finish();
}

std::string_view sitesCaveat(const Slice& slice, FunctionId function) {
    const Profile& profile = slice.profile();
    if (profile.shape != Shape::Tree) {
        return !slice.isDerived() || keepsAllCalls(slice, function)
                   ? ""
                   : "These are the costs of all calls, as shares of the program: the file cannot say what a focus or "
                     "a fold leaves.";
    }
    const auto isTimeless = [&](std::size_t index) {
        return profile.sections[index].sitePaths.size() > 0 && !samplesHaveSites(profile.sections[index]);
    };
    return !slice.filter().isEmpty() && std::ranges::any_of(slice.scope().sections, isTimeless)
               ? "These costs and shares are of the whole run: the file does not say when each line ran."
               : "";
}

Cost shareBaseOfSites(const Slice& slice, FunctionId function) {
    return sitesCaveat(slice, function).empty() ? slice.shareBase() : unnarrowedTotal(slice);
}

void addCosts(std::vector<Cost>& sums, std::span<const Cost> costs) {
    sums.resize(std::max(sums.size(), costs.size()));
    for (std::size_t metric = 0; metric < costs.size(); ++metric)
        addTo(sums[metric], costs[metric]);
}

} // namespace capview
