#include "model/formats/caliper/caliper_report.h"
#include "model/formats/printed_reports.h"
#include "model/io/scan.h"

#include <algorithm>
#include <set>

namespace capview::caliper {
namespace {

constexpr std::string_view kRootName = "*ROOT*";

class ListingBuilder {
public:
    ListingBuilder(const Listing& listing, const std::map<std::string, std::string>& files, Profile& profile)
        : listing_(listing), files_(files), functions_(profile.functions), distinct_(functions_),
          decimals_(profile.metrics.front().decimals), total_(costOf(listing.total)), unlisted_(total_) {}

    CallGraph build(bool isEstimated) {
        for (const SummaryRow& row : listing_.functions) {
            const GraphRow added = addFunction(row.name, row.file, costOf(row.samples));
            unclaimed_.emplace(row.name, added);
            if (row.calls != kUnknown)
                builder_.addCalls(added, row.calls);
        }
        if (listing_.functions.empty())
            for (const Detail& detail : listing_.details)
                unclaimed_.emplace(detail.name, addFunction(detail.name, detail.file, costOf(detail.samples)));
        for (const Detail& detail : listing_.details)
            addDetail(detail);
        for (const auto& [index, entry] : listing_.entries)
            if (entry.name != kRootName)
                addEntry(index, entry);
        for (const auto& [ends, arc] : listing_.arcs)
            addArc(ends.first, ends.second, arc);
        builder_.countCallsFromArcs();

        ModuleCosts modules;
        for (const SummaryRow& row : listing_.modules)
            addTo(modules[row.name], costOf(row.samples));
        addUnlisted(builder_, functions_, 0, modules, total_);
        linkUnlisted();
        return builder_.finish(isEstimated ? GraphBuilder::Totals::Estimated : GraphBuilder::Totals::RecursionOnce);
    }

    SiteLog sites;
    std::vector<FunctionId> functionsOfDetails;

private:
    /// Of namesakes, it is about the first that has its samples and has no details yet.
    void addDetail(const Detail& detail) {
        std::optional<GraphRow> row;
        const auto fits = [&](GraphRow each) { return builder_.rows().costs[0].self[each] == costOf(detail.samples); };
        for (auto [found, end] = unclaimed_.equal_range(detail.name); found != end; ++found)
            if (!detailed_.contains(found->second) && (!row || (fits(found->second) && !fits(*row))))
                row = found->second;
        functionsOfDetails.push_back(row ? builder_.rows().function[*row] : kNoFunction);
        if (!row)
            return;
        detailed_.insert(*row);
        for (const auto& [place, samples] : detail.lines)
            if (const Cost costs[] = {costOf(samples)}; samples != 0)
                sites.add(*row, {.place = {place.first, static_cast<std::uint32_t>(place.second)}, .costs = costs});
    }

    Cost costOf(Count samples) const { return shifted(samples, decimals_); }
    double totalOf(const Entry& entry) const {
        return static_cast<double>(total_) * entry.totalPercent.value_or(0) / 100;
    }

    GraphRow addFunction(std::string_view printed, std::string_view file, Cost self) {
        const auto [module, name] = splitName(printed);
        const GraphRow row = builder_.row(distinct_.add(module, name, file));
        builder_.addSelf(row, 0, self);
        unlisted_ -= std::clamp<Cost>(self, 0, unlisted_);
        return row;
    }

    /// The summary's row for a function of the call graph. Either table may have cut the name short.
    std::optional<GraphRow> claim(const std::string& name) {
        constexpr std::string_view kCut = "...";
        auto found = unclaimed_.lower_bound(name);
        if (found != unclaimed_.end() && found->first != name)
            found = unclaimed_.end();
        if (found == unclaimed_.end() && name.ends_with(kCut)) {
            const std::string start = name.substr(0, name.size() - kCut.size());
            if (const auto longer = unclaimed_.lower_bound(start); longer != found && longer->first.starts_with(start))
                found = longer;
        }
        constexpr std::size_t kWidestColumn = 200;
        for (std::size_t size = std::min(name.size(), kWidestColumn); found == unclaimed_.end() && size > 0; --size)
            found = unclaimed_.find(name.substr(0, size).append(kCut));
        return found == unclaimed_.end() ? std::nullopt : std::optional(unclaimed_.extract(found).mapped());
    }

    void addEntry(Count index, const Entry& entry) {
        std::optional<GraphRow> row = claim(entry.name);
        if (!row) {
            // The percentages are rounded, and must not add up to more than there is.
            const Cost self = std::min(roundedCost(totalOf(entry) * entry.selfPercent / 100), unlisted_);
            const auto file = files_.find(entry.name);
            row = addFunction(entry.name, file == files_.end() ? "" : file->second, self);
        }
        rows_[index] = *row;
        if (entry.selfPercent < 100)
            builder_.rows().costs[0].total[*row] = roundedCost(totalOf(entry));
        if (entry.calls != kUnknown && builder_.rows().calls[*row] == kUnknown)
            builder_.addCalls(*row, entry.calls);
    }

    void addArc(Count caller, Count callee, const Arc& figures) {
        if (!rows_.contains(callee))
            return;
        const Cost cost = roundedCost(totalOf(listing_.entries.at(figures.entry)) * figures.percent / 100);
        if (!listing_.entries.at(callee).totalPercent)
            builder_.addTotal(rows_[callee], 0, cost);
        if (!rows_.contains(caller))
            return;
        if (!listing_.entries.at(caller).totalPercent && caller != callee)
            builder_.addTotal(rows_[caller], 0, cost);
        const ArcId arc = builder_.arc(rows_[caller], rows_[callee]);
        builder_.addArcCalls(arc, figures.calls);
        addTo(builder_.rows().arcs.costs[0][arc], cost);
        hasCallees_.insert(rows_[caller]);
    }

    /// What a callee without an entry costs beyond its own samples is in functions that the report leaves out.
    void linkUnlisted() {
        const CallGraph& graph = builder_.rows();
        if (graph.size() == 0 || graph.function.back() != functions_.find({}, kNotListedName))
            return;
        for (const auto& [index, row] : rows_) {
            const Cost beyond = graph.costs[0].total[row] - graph.costs[0].self[row];
            if (listing_.entries.at(index).totalPercent || hasCallees_.contains(row) || beyond <= 0)
                continue;
            const ArcId arc = builder_.arc(row, graph.size() - 1);
            builder_.addArcCalls(arc, kUnknown);
            builder_.rows().arcs.costs[0][arc] = beyond;
        }
    }

    const Listing& listing_;
    const std::map<std::string, std::string>& files_;
    FunctionTable& functions_;
    DistinctFunctions distinct_;
    int decimals_;
    Cost total_, unlisted_;
    GraphBuilder builder_;
    std::multimap<std::string, GraphRow> unclaimed_;
    std::map<Count, GraphRow> rows_; ///< By index.
    std::set<GraphRow> hasCallees_, detailed_;
};

} // namespace

std::pair<std::string_view, std::string> splitName(std::string_view name) {
    // A stub's mark may stand before the module.
    const std::size_t arrow = name.starts_with('{') ? name.find("}->") : std::string_view::npos;
    const std::string_view mark = name.substr(0, arrow == std::string_view::npos ? 0 : arrow + 3);
    const std::string_view rest = name.substr(mark.size());
    const std::size_t scope = rest.find("::");
    if (scope == std::string_view::npos || rest.find_first_of("(<") < scope)
        return {"", std::string(name)};
    return {rest.substr(0, scope), std::string(mark).append(rest.substr(scope + 2))};
}

std::vector<FunctionId> fillGraph(Section& section, const Listing& listing,
                                  const std::map<std::string, std::string>& files, bool isEstimated, Profile& profile) {
    ListingBuilder builder(listing, files, profile);
    section.graph = builder.build(isEstimated);
    if (!listing.details.empty())
        section.graphSites = GraphSites(std::move(builder.sites), 1);
    return std::move(builder.functionsOfDetails);
}

} // namespace capview::caliper
