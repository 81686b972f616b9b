#pragma once

#include "model/profile/labels.h"
#include "model/profile/sites.h"

/// When a cost arose, and under which labels.
namespace capview {

/// Nanoseconds on the input's own clock.
using Time = std::int64_t;

struct TimeRange {
    Time start = 0, end = 0; ///< The end is not part of it.

    bool operator==(const TimeRange&) const = default;
};

/// A column that takes no room for as long as all its values are the same.
template <typename Value>
class EvenColumn {
public:
    std::size_t size() const { return size_; }
    Value operator[](std::size_t row) const { return values_[values_.size() > 1 ? row : 0]; }
    /// The values as they are stored: one for all rows, or one for each.
    std::vector<Value>& stored() { return values_; }
    const std::vector<Value>& stored() const { return values_; }

    void append(Value value, std::size_t times = 1) {
        if (times == 0)
            return;
        if (values_.empty()) {
            values_.push_back(value);
        } else if (values_.size() > 1 || values_.front() != value) {
            values_.resize(size_, Value{values_.front()});
            values_.insert(values_.end(), times, value);
        }
        size_ += times;
    }

private:
    std::vector<Value> values_;
    std::size_t size_ = 0;
};

/// Where a sample's stack ends: at a site path if it has one, else at a node.
class StackEnd {
public:
    static StackEnd atNode(NodeId node) { return StackEnd(node); }
    static StackEnd atSitePath(SitePathId path) { return StackEnd(path | kIsSitePath); }

    SitePathId sitePath() const { return bits_ & kIsSitePath ? bits_ ^ kIsSitePath : kNoSitePath; }
    NodeId node(const SitePaths& paths) const { return bits_ & kIsSitePath ? paths.node[sitePath()] : bits_; }
    std::uint32_t bits() const { return bits_; }

private:
    static constexpr std::uint32_t kIsSitePath = 1U << 31;

    explicit StackEnd(std::uint32_t bits) : bits_(bits) {}

    std::uint32_t bits_;
};

/// The samples of a section that have a time or labels, in order of time. Their weights are part of the tree's self
/// costs. With one metric a sample takes at most 24 bytes.
struct Samples {
    EvenColumn<Time> time; ///< `kUnknown` where there is none.
    std::vector<StackEnd> stack;
    EvenColumn<LabelSetId> labels;
    std::vector<EvenColumn<Cost>> weights; ///< One per metric, unless there are no samples.

    std::size_t size() const { return stack.size(); }
};

/// One call.
struct Span {
    Time start = 0, end = 0;
    NodeId node = kNoNode;

    Time length() const { return end - start; }
    bool operator==(const Span&) const = default;
};

/// A call whose span may hold the work of the recorder too.
struct SlowCall : Span {
    Time inProbes = 0;

    Time ownLength() const { return length() - inProbes; }
};

/// Every call of a section.
struct Spans {
    /// From the program node's children down, each in order of start.
    std::vector<std::vector<Span>> byDepth;
    std::size_t metric = 0; ///< The one that their lengths add up to.
};

} // namespace capview
