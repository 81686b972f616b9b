#include "model/findings/memory_findings.h"

#include "model/analysis/known_functions.h"
#include "model/base/progress.h"
#include "model/io/scan.h"
#include "model/text/names.h"
#include "model/text/units.h"

#include <QRegularExpression>

#include <algorithm>
#include <ranges>

namespace capview {
namespace {

using Kind = Finding::Kind;
using Memory = Metric::Memory;

/// `parse holds 12 MiB (40 %) at the peak`.
struct Wording {
    Kind kind;
    const char *title, *verb, *ending;
};

Wording wordingOf(Memory memory) {
    switch (memory) {
    case Memory::Allocated:
        return {Kind::Allocation, "Allocates much", " allocates ", ""};
    case Memory::InUse:
        return {Kind::Memory, "Holds memory", " holds ", ""};
    case Memory::Peak:
        return {Kind::Peak, "Holds the peak", " holds ", " at the peak"};
    case Memory::Leaked:
        return {Kind::Leak, "Never freed", " leaves ", " unfreed at the end"};
    case Memory::Temporary:
        return {Kind::Temporary, "Temporary allocations", " allocates ", " that are freed again at once"};
    case Memory::Copied:
        return {Kind::Copying, "Copying", " accounts for ", " of all copying"};
    case Memory::Read:
        return {Kind::Memory, "Much read", " allocates memory from which ", " are read"};
    case Memory::Written:
        return {Kind::Memory, "Much written", " allocates memory to which ", " are written"};
    default:
        return {Kind::Memory, "Many bytes", " accounts for ", ""};
    }
}

/// A program's own layer over the C library, such as `sqlite3Malloc` or `Perl_safesysrealloc`.
bool isNamedAfterMalloc(std::string_view name) {
    static const QRegularExpression pattern("(m|c|re)alloc(?!at)", QRegularExpression::CaseInsensitiveOption);
    return pattern.match(QString::fromStdString(shorten(name, Shortening::NoScopes))).hasMatch();
}

/// Whether it only allocates for its caller. Profilers often give no module by which to tell a library's functions.
bool isAllocator(const FunctionTable& names, FunctionId function) {
    const std::string_view name = names.name(function);
    if (names.has(function, Trait::Script))
        return false;
    // Rust's `<T as core::clone::Clone>::clone` is the library's, since its type is of no crate.
    const bool isOfPlainType = name.starts_with('<') && name.find(" as ") < name.find("::");
    return (isOfPlainType && (contains(name, " as core::") || contains(name, " as std::"))) ||
           contains(name, " as alloc::") || contains(name, "::GlobalAlloc>") ||
           (contains(name, "lloc") && isNamedAfterMalloc(name)) ||
           KnownName(name).isIn(
               " posix_memalign aligned_alloc memalign strdup strndup mmap mmap64 sbrk brk xstrdup xmemdup"
               " g_slice_alloc* g_strdup* rust_alloc* rg_alloc* dhat::* IO_* PyMem_* QArrayData::* QListData::* je_*"
               " prof_backtrace* tc_* glibc_morecore ");
}

/// A function, with the memory that it asked for itself or through libraries.
struct Holder {
    Cost cost = 0, most = 0;
    NodeId node = kNoNode;  ///< Its call that has most.
    NodeId inner = kNoNode; ///< Where the largest part of that was allocated.
};

class Holders {
public:
    explicit Holders(const FindingList& list) : list_(list), holderOf_(holderOfEachNode(list)) {}

    /// The greatest first.
    std::vector<Holder> ranked(std::size_t metric) const {
        const CallTree& tree = list_.tree;
        const std::vector<Cost>& self = tree.costs[metric].self;
        std::vector<Holder> holders(list_.slice.names().size());
        for (NodeId node = 1; node < tree.size(); stopIfCancelled(++node)) {
            if (holderOf_[node] == kNoNode || self[node] == 0)
                continue;
            Holder& holder = holders[tree.function[holderOf_[node]]];
            addTo(holder.cost, self[node]);
            if (self[node] > holder.most)
                holder = {holder.cost, self[node], holderOf_[node], node};
        }
        std::erase_if(holders, [](const Holder& holder) { return holder.cost <= 0; });
        std::ranges::stable_sort(holders, std::greater(), &Holder::cost);
        return holders;
    }

    /// The function that the holder called, if most of its memory came by way of that.
    FunctionId wayOf(const Holder& holder, std::size_t metric) const {
        const CallTree& tree = list_.tree;
        NodeId call = holder.inner;
        while (call != holder.node && tree.parent[call] != holder.node)
            call = tree.parent[call];
        const FunctionId way = tree.function[call];
        Cost cost = 0;
        std::vector<bool> isOnWay(tree.size());
        for (NodeId node = 1; node < tree.size(); stopIfCancelled(++node)) {
            const NodeId own = holderOf_[node], caller = tree.parent[node];
            if (own == kNoNode || own == node || tree.function[own] != tree.function[holder.node])
                continue;
            isOnWay[node] = caller == own ? tree.function[node] == way : isOnWay[caller];
            addTo(cost, isOnWay[node] ? tree.costs[metric].self[node] : 0);
        }
        return cost > holder.cost / 2 && list_.slice.names().hasName(way) ? way : kNoFunction;
    }

private:
    const FindingList& list_;
    std::vector<NodeId> holderOf_;
};

/// Tells of the few holders that have a good part of a metric, and at least `least`.
void tell(FindingList& list, const Holders& holders, std::size_t index, Cost least) {
    constexpr double kLeastPercent = 5;
    const Slice& slice = list.slice;
    const Profile& profile = slice.profile();
    const bool isShown = index == slice.metricIndex();
    Metric metric = profile.metrics[index];
    metric.unit = metric.unit == "count" ? "blocks" : metric.unit;
    const bool isOfPeak = std::ranges::all_of(slice.scope().sections, [&](std::size_t section) {
        return profile.dumps[profile.sections[section].dump].isPeak;
    });
    Wording wording = wordingOf(metric.memory == Memory::InUse && isOfPeak ? Memory::Peak : metric.memory);
    // A range of time has only the change.
    if (slice.filter().range && (metric.memory == Memory::Peak || metric.memory == Memory::Leaked))
        wording = {Kind::Memory, "Grows", " gains ", " within this range"};

    const std::vector<Holder> ranked = holders.ranked(index);
    const Cost whole = list.tree.costs[index].total[kRoot];
    for (const Holder& holder : ranked | std::views::take(isShown ? 4 : 2)) {
        if (holder.cost < least || shareOf(holder.cost, whole) < kLeastPercent)
            break;
        const FunctionId function = list.tree.function[holder.node], way = holders.wayOf(holder, index);
        const Share share = isShown ? slice.share(holder.cost) : shareOf(holder.cost, whole);
        const std::string through = way != kNoFunction            ? ", mostly through " + list.named(way)
                                    : holder.inner != holder.node ? ", itself or through libraries"
                                                                  : "";
        list.add({wording.kind, wording.title,
                  list.named(function) + wording.verb + (metric.method == Metric::Method::Sampled ? "about " : "") +
                      formatCostWithUnit(holder.cost, metric) + " (" + formatShare(share) + ")" + wording.ending +
                      through,
                  holder.node, function, holder.cost, slice.isTreeEstimated(),
                  isShown ? std::nullopt : std::optional(index)});
    }
}

} // namespace

std::vector<NodeId> holderOfEachNode(const FindingList& list) {
    const CallTree& tree = list.tree;
    const FunctionTable& names = list.slice.names();
    // Where a stack has none of the user's functions, the innermost that is no allocator stands in.
    enum Rank : std::uint8_t { Unranked, Nothing, Allocator, Library, Users };
    std::vector<Rank> ranks(names.size());
    const auto rankOf = [&](NodeId node) {
        const FunctionId function = tree.function[node];
        if (ranks[function] == Unranked)
            ranks[function] = names.has(function, Trait::Synthetic)                           ? Nothing
                              : isAllocator(names, function)                                  ? Allocator
                              : list.isUsers(node) && !isNamedByAddress(names.name(function)) ? Users
                                                                                              : Library;
        return ranks[function];
    };
    std::vector<NodeId> holders(tree.size(), kNoNode);
    // The callers in a flat profile's tree are only headings.
    const bool hasCallers = list.slice.profile().shape != Shape::Flat;
    for (NodeId node = 1; node < tree.size(); stopIfCancelled(++node)) {
        const NodeId outer = hasCallers ? holders[tree.parent[node]] : kNoNode;
        holders[node] = rankOf(node) >= (outer == kNoNode ? Allocator : rankOf(outer)) ? node : outer;
    }
    return holders;
}

void findMemoryUsers(FindingList& list) {
    // Every program leaves a few buffers, and makes a few short-lived blocks.
    constexpr Cost kLeastLeakedBytes = 16 << 10, kLeastTemporaryBlocks = 1000;
    const Slice& slice = list.slice;
    const Holders holders(list);
    tell(list, holders, slice.metricIndex(), 1);
    // An estimated tree has only the metric that is shown.
    for (std::size_t index = 0; index < list.tree.costs.size() && !slice.isTreeEstimated(); ++index) {
        const Metric& metric = slice.profile().metrics[index];
        if (metric.memory == slice.metric().memory)
            continue;
        if (metric.memory == Memory::Leaked && metric.kind == Metric::Kind::Bytes && !slice.filter().range)
            tell(list, holders, index, kLeastLeakedBytes);
        else if (metric.memory == Memory::Temporary)
            tell(list, holders, index, kLeastTemporaryBlocks);
    }
}

} // namespace capview
