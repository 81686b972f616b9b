#include "model/findings/cause_findings.h"

#include "model/analysis/known_functions.h"
#include "model/base/progress.h"
#include "model/io/scan.h"
#include "model/query/lookup.h"
#include "model/text/names.h"

#include <algorithm>
#include <map>

namespace capview {
namespace {

using Kind = Finding::Kind;

struct Cause {
    Kind kind;
    const char *title, *activity;
    double leastPercent;
    std::string_view names; ///< For `KnownName`.
};

constexpr Cause kCauses[] = {
    {Kind::Exceptions, "Exceptions", "throwing and catching exceptions", 3,
     " cxa_throw cxa_rethrow cxa_allocate_exception cxa_free_exception cxa_begin_catch cxa_end_catch Unwind_*"
     " gxx_personality_v0 std::rethrow_exception std::__throw_* uw_frame_state_for uw_update_context* uw_init_context*"
     " execute_cfa_program* CxxThrowException RaiseException RtlUnwindEx runtime.gopanic"
     " java.lang.Throwable.fillInStackTrace java/lang/Throwable.fillInStackTrace "},
    {Kind::Allocation, "Allocation", "allocating and freeing memory", 5,
     " malloc calloc realloc reallocarray free cfree posix_memalign aligned_alloc memalign operatornew* operatordelete*"
     " int_malloc int_free* int_realloc int_memalign malloc_consolidate unlink_chunk* sysmalloc* systrim* tcache_get*"
     " tcache_put* tc_malloc tc_free tc_new* tc_delete* tcmalloc::* je_* rjem_* mi_malloc* mi_free* mi_new*"
     " rust_alloc* rust_dealloc rust_realloc rdl_alloc rdl_dealloc rdl_realloc runtime.mallocgc* runtime.newobject"
     " PyObject_Malloc PyObject_Free PyMem_Malloc PyMem_Free HeapAlloc HeapFree HeapReAlloc RtlAllocateHeap"
     " RtlFreeHeap xmalloc xcalloc xrealloc "},
    {Kind::Copying, "Copying", "copying", 5,
     " memcpy memmove mempcpy strcpy strncpy stpcpy wmemcpy wmemmove bcopy memcpy_a* memcpy_e* memcpy_s* memcpy_chk*"
     " memmove_a* memmove_e* memmove_s* memmove_chk* mempcpy_* strcpy_a* strcpy_e* strcpy_s* std::copy std::copy_n"
     " std::copy_backward std::__copy_move* std::uninitialized_copy* std::__uninitialized_copy* std::__do_uninit_copy"
     " std::_Rb_tree::_M_copy std::__cxx11::basic_string::_M_assign std::basic_string::_M_assign runtime.memmove"
     " runtime.typedmemmove runtime.duffcopy copy.deepcopy RtlCopyMemory RtlMoveMemory "},
    {Kind::Lock, "Waits for locks", "locks and conditions", 2,
     " pthread_mutex_unlock* pthread_rwlock_unlock pthread_spin_unlock lll_lock_wake* lll_unlock_wake* mtx_unlock"
     " std::mutex::unlock QBasicMutex::unlockInternal sync.(*Mutex).Unlock "},
    {Kind::Kernel, "Kernel", "the kernel", 10, ""},
};

/// `X::X(X const&)` or `X::operator=(X const&)`.
bool isCopyOfItsClass(std::string_view name) {
    if (!name.ends_with(" const&)"))
        return false;
    const std::string bare = shorten(name, Shortening::NoTemplateArguments);
    const std::size_t split = bare.rfind("::");
    if (split == std::string::npos)
        return false;
    const std::string type = bare.substr(0, split), member = bare.substr(split + 2);
    if (member != "operator=" && type != member && !type.ends_with("::" + member))
        return false;
    const std::size_t scopeEnd = name.rfind("::" + member + "(");
    return name.ends_with("(" + std::string(name.substr(0, scopeEnd)) + " const&)");
}

/// Which of `kCauses` each function is, as bits.
std::vector<std::uint8_t> causesOfFunctions(const FindingList& list) {
    // Spares the demangling of all the small functions.
    constexpr double kLeastPercent = 0.02;
    const FunctionTable& names = list.slice.names();
    std::vector<std::uint8_t> causes(names.size());
    for (const FunctionCost& row : list.slice.functions()) {
        if (shareOf(std::max(row.total, row.self), list.busy) < kLeastPercent || names.has(row.function, Trait::Script))
            continue;
        const std::string_view name = names.name(row.function);
        const KnownName known(name);
        const bool isKernel = isKernelCode(names, row.function);
        for (unsigned bit = 1; const Cause& cause : kCauses) {
            const bool isOne = isKernel ? cause.kind == Kind::Kernel
                                        : known.isIn(cause.names) ||
                                              (cause.kind == Kind::Copying && isCopyOfItsClass(name)) ||
                                              (cause.kind == Kind::Lock && waitOf(name) == Wait::Lock);
            causes[row.function] |= isOne ? bit : 0;
            bit <<= 1;
        }
    }
    return causes;
}

/// Costs by function, each with its heaviest node.
class Shares {
public:
    struct Entry {
        Cost cost = 0, most = 0;
        NodeId node = kNoNode;
    };

    void add(const CallTree& tree, NodeId node, Cost cost) {
        Entry& entry = entries_[tree.function[node]];
        addTo(entry.cost, cost);
        if (entry.node == kNoNode || cost > entry.most)
            entry = {entry.cost, cost, node};
    }

    /// The greatest first.
    std::vector<Entry> ranked() const {
        std::vector<Entry> all;
        all.reserve(entries_.size());
        for (const auto& [function, entry] : entries_)
            all.push_back(entry);
        std::ranges::stable_sort(all, std::greater(), &Entry::cost);
        return all;
    }

private:
    std::map<FunctionId, Entry> entries_;
};

/// `, for parse (20.0 %) and load (11.0 %)`: the few that stand out.
std::string culpritsText(const FindingList& list, const std::vector<Shares::Entry>& culprits, Cost whole) {
    constexpr std::size_t kMost = 3;
    std::vector<std::string> named;
    Cost told = 0;
    for (const Shares::Entry& culprit : culprits) {
        if (named.size() == kMost || culprit.cost < culprits.front().cost / 5 ||
            !list.isSupported(list.tree.function[culprit.node], culprit.cost))
            break;
        const bool isAll = culprit.cost >= whole - whole / 50;
        named.push_back(list.namedAt(culprit.node) + (isAll ? "" : " (" + list.shareText(culprit.cost) + ")"));
        told += culprit.cost;
    }
    if (named.empty() || told < whole / 5)
        return culprits.size() > kMost ? ", spread over many functions" : "";
    std::string text = told >= whole - whole / 10 ? ", for " : ", above all for ";
    for (std::size_t index = 0; index < named.size(); ++index)
        text += (index == 0 ? "" : index + 1 == named.size() ? " and " : ", ") + named[index];
    return text;
}

/// How the program gets into the kernel most, if one or two ways account for half of it.
std::string wayIntoKernel(const FindingList& list, std::span<const NodeId> nodes, Cost whole) {
    std::map<std::string, Cost> ways;
    for (const NodeId node : nodes) {
        const NodeId caller = list.tree.parent[node];
        if (contains(list.slice.nameOf(node), "page_fault"))
            ways["page faults"] += list.total[node];
        else if (caller != kRoot && list.slice.profile().shape != Shape::Flat && list.usersCaller(node) != caller)
            ways[list.namedAt(caller)] += list.total[node];
    }
    std::vector<std::pair<std::string, Cost>> ranked(ways.begin(), ways.end());
    ranked.resize(std::max<std::size_t>(ranked.size(), 2));
    std::ranges::stable_sort(ranked, std::greater(), &std::pair<std::string, Cost>::second);
    const bool hasSecond = ranked[1].second > whole / 5;
    if (ranked[0].second + (hasSecond ? ranked[1].second : 0) <= whole / 2)
        return {};
    return ", mostly through " + ranked[0].first + (hasSecond ? " and " + ranked[1].first : "");
}

/// Where a library does all this for one call of the user's, the call's name says little. This is the library's
/// innermost function that nearly all of `nodes` are under, or `kNoNode`.
NodeId funnelOf(const FindingList& list, std::span<const NodeId> nodes, NodeId heaviest, Cost whole) {
    const CallTree& tree = list.tree;
    const NodeId user = list.usersCaller(heaviest);
    if (user == kNoNode)
        return kNoNode;
    const auto costUnder = [&](FunctionId function) {
        Cost cost = 0;
        for (NodeId node = 1; node < tree.size(); node = tree.function[node] == function ? tree.end[node] : node + 1)
            if (tree.function[node] == function)
                for (auto at = std::ranges::upper_bound(nodes, node); at != nodes.end() && *at < tree.end[node]; ++at)
                    cost += list.total[*at];
        return cost;
    };
    const Cost least = whole - whole / 5;
    for (NodeId node = tree.parent[heaviest]; node != user; node = tree.parent[node]) {
        stopIfCancelled();
        const FunctionCost* row = list.slice.costOf(tree.function[node]);
        if (row && row->total >= least && !list.isRuntime(node) && !isNamedByAddress(list.slice.nameOf(node)) &&
            costUnder(row->function) >= least)
            return node;
    }
    return kNoNode;
}

void tell(FindingList& list, const Cause& cause, std::span<const NodeId> nodes) {
    Cost cost = 0;
    for (const NodeId node : nodes)
        addTo(cost, list.total[node]);
    if (nodes.empty() || !list.matters(cost, cause.leastPercent))
        return;
    Shares byCulprit;
    for (const NodeId node : nodes)
        if (const NodeId culprit = list.usersCaller(node); culprit != kNoNode)
            byCulprit.add(list.tree, culprit, list.total[node]);
    const std::vector<Shares::Entry> culprits = byCulprit.ranked();
    const NodeId heaviest = std::ranges::max(nodes, {}, [&](NodeId node) { return list.total[node]; });
    const bool isLock = cause.kind == Kind::Lock;
    const NodeId funnel = funnelOf(list, nodes, heaviest, cost);
    const NodeId place = isLock || culprits.empty() ? heaviest : funnel != kNoNode ? funnel : culprits.front().node;
    const std::string under = funnel == kNoNode ? "" : ". Nearly all of it is under " + list.namedAt(funnel);
    const std::string way = cause.kind == Kind::Kernel ? wayIntoKernel(list, nodes, cost)
                            : isLock                   ? ", as in " + list.namedAt(heaviest)
                                                       : "";
    // With none of the user's functions to blame, the other findings go on to name those that do the work.
    if (list.add({cause.kind, isLock && list.slice.metric().kind != Metric::Kind::Elapsed ? "Locks" : cause.title,
                  list.figure(cost) + " goes to " + cause.activity + way + culpritsText(list, culprits, cost) + under,
                  place, list.tree.function[place], cost, list.slice.isTreeEstimated()}) &&
        (isLock || !culprits.empty()))
        list.markExplained(nodes);
}

} // namespace

void findCauses(FindingList& list) {
    const std::vector<std::uint8_t> causes = causesOfFunctions(list);
    const CallTree& tree = list.tree;
    std::array<std::vector<NodeId>, std::size(kCauses)> outermost;
    NodeId blockedUntil = 0;
    for (NodeId node = 1; node < tree.size(); stopIfCancelled(++node)) {
        const Wait wait = list.waits.of(tree.function[node]);
        if (wait != Wait::None && list.waits.isIdle(node)) {
            node = tree.end[node] - 1;
            continue;
        }
        if (wait != Wait::None && wait != Wait::InputOutput)
            blockedUntil = std::max(blockedUntil, tree.end[node]);
        const unsigned own = causes[tree.function[node]];
        for (std::size_t index = 0; own >> index != 0 || (wait == Wait::Condition && index < outermost.size());
             ++index) {
            const Kind kind = kCauses[index].kind;
            std::vector<NodeId>& nodes = outermost[index];
            // A thread that sleeps is in the kernel, but that is no work of the kernel's.
            const bool isOne = (own >> index & 1) != 0 ? kind != Kind::Kernel || node >= blockedUntil
                                                       : kind == Kind::Lock && wait == Wait::Condition;
            if (isOne && (nodes.empty() || !tree.contains(nodes.back(), node)))
                nodes.push_back(node);
        }
    }
    for (std::size_t index = 0; index < outermost.size(); ++index)
        tell(list, kCauses[index], outermost[index]);
}

} // namespace capview
