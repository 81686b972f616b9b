#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace capview {

/// Keys and values that a sample carries, such as its processor or the request that it served.
using Labels = std::vector<std::pair<std::string, std::string>>;
using LabelSetId = std::uint32_t;
constexpr LabelSetId kNoLabels = 0;

/// Every set of labels in a profile, stored once and sorted.
class LabelTable {
public:
    LabelSetId intern(Labels labels) {
        if (labels.empty())
            return kNoLabels;
        std::ranges::sort(labels);
        const auto [found, isNew] = ids_.try_emplace(labels, static_cast<LabelSetId>(sets_.size()));
        if (isNew)
            sets_.push_back(std::move(labels));
        return found->second;
    }

    std::size_t size() const { return sets_.size(); }
    const Labels& operator[](LabelSetId set) const { return sets_[set]; }

private:
    std::vector<Labels> sets_ = std::vector<Labels>(1);
    std::map<Labels, LabelSetId> ids_;
};

} // namespace capview
