#include "model/analysis/code_rows.h"

#include "model/analysis/site_costs.h"

#include <algorithm>
#include <filesystem>

namespace capview {

void CodeRows::noteBase(const Slice& slice, FunctionId function) {
    shareBase = hasCosts ? shareBaseOfSites(slice, function) : slice.shareBase();
    if (const std::string_view caveat = sitesCaveat(slice, function); hasCosts && !caveat.empty())
        notices.emplace_back(caveat);
}

std::vector<std::size_t> CodeRows::hottest(std::size_t metric) const {
    std::vector<std::tuple<bool, Cost, std::size_t>> weighed;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const CodeRow& row = rows[index];
        if (row.kind == CodeRow::Kind::Code)
            weighed.emplace_back(row.isOwn, 0, index);
        else if (row.kind == CodeRow::Kind::Heading)
            continue;
        if (!weighed.empty() && !row.total.empty())
            std::get<Cost>(weighed.back()) = std::max(std::get<Cost>(weighed.back()), row.total[metric]);
    }
    std::ranges::stable_sort(weighed, std::greater(),
                             [](const auto& row) { return std::pair(std::get<bool>(row), std::get<Cost>(row)); });
    std::vector<std::size_t> order;
    for (const auto& [isOwn, cost, index] : weighed)
        if (cost > 0)
            order.push_back(index);
    return order;
}

CodeRow callRow(const Slice& slice, FunctionId callee, const FunctionSites::Call& call) {
    return {.kind = CodeRow::Kind::Call,
            .text = std::string(slice.names().name(callee)),
            .total = call.costs,
            .callee = callee,
            .calls = call.calls,
            .isInlined = call.isInlined};
}

FileSpelling::FileSpelling(const FunctionSites& sites) {
    std::string_view last;
    for (const auto& [place, costs] : sites.costs)
        if (std::exchange(last, place.file) != place.file)
            recorded_.emplace(std::filesystem::path(place.file).lexically_normal(), place.file);
}

CodeRow::Line FileSpelling::lineOf(std::string_view file, std::uint32_t line) {
    auto known = spelled_.find(file);
    if (known == spelled_.end()) {
        // Tools differ in how much of a relative folder they put in front.
        const auto same = std::ranges::find_if(recorded_, [&](const auto& recorded) {
            return recorded.first == file || recorded.first.ends_with("/" + std::string(file)) ||
                   file.ends_with("/" + recorded.first);
        });
        known = spelled_.emplace(file, same == recorded_.end() ? file : same->second).first;
    }
    return {known->second, line};
}

} // namespace capview
