#include "app/recorder/shared/snapshot.h"

#include "app/recorder/shared/estimates.h"
#include "app/recorder/shared/files.h"
#include "app/recorder/shared/long_calls.h"
#include "app/recorder/shared/routines.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace capview::recorder {
namespace {

using Row = Snapshot::Row;

void addLaterCall(Row& row, Ticks time) {
    row.shortest = std::min(row.shortest, time);
    row.longest = std::max(row.longest, time);
}

Row readNode(const Node& node, Ticks threadNow) {
    if (node.isSampled())
        return {.calls = node.calls, .isSampled = true, .countedCalls = node.calls};
    Row row{.calls = node.calls,
            .total = node.total,
            .first = node.first,
            .shortest = node.shortest,
            .longest = node.longest};
    if (const Ticks started = node.started) {
        const Ticks time = threadNow - started;
        row.unfinished = true;
        row.total += time;
        if (row.calls == 1)
            row.first = time;
        else
            addLaterCall(row, time);
    }
    return row;
}

void join(Row& row, const Row& other) {
    if (other.calls == 0)
        return;
    if (row.calls == 0)
        row.first = other.first;
    else
        addLaterCall(row, other.first);
    row.calls += other.calls;
    row.total += other.total;
    row.shortest = std::min(row.shortest, other.shortest);
    row.longest = std::max(row.longest, other.longest);
    row.unfinished |= other.unfinished;
    row.isSampled |= other.isSampled;
    row.countedCalls += other.countedCalls;
}

std::string nameOf(const ThreadRecord& thread) {
    const std::string name(thread.name.begin(), thread.name.end());
    return name.substr(0, name.find('\0'));
}

/// The nodes that have a parent. A node that was freed and used again may lie before its parent.
std::vector<NodeIndex> parentsFirst(std::span<const Node> nodes) {
    std::vector<NodeIndex> order;
    std::vector<bool> isListed(nodes.size());
    for (NodeIndex index = kLostNode + 1; index < nodes.size(); ++index) {
        const auto before = std::ssize(order);
        for (NodeIndex node = index; node < nodes.size() && !isListed[node] && nodes[node].parent != kLostNode;
             node = nodes[node].parent) {
            isListed[node] = true;
            order.push_back(node);
        }
        std::reverse(order.begin() + before, order.end());
    }
    return order;
}

class Reader {
public:
    Reader(const Segment& segment, SymbolCache& symbols, const Observation* observation)
        : recording_(*segment), observation_(observation), threads_(segment.threads()), nodes_(segment.usedNodes()),
          places_(nodes_.size()), routines_(segment, symbols, snapshot_) {
        snapshot_.state = recording_.state();
        end_ = snapshot_.state.running() ? readClock(recording_.program.clock) : Ticks{recording_.stoppedAt};
    }

    Snapshot read() && {
        for (std::uint32_t thread = 0; thread < threads_.size(); ++thread)
            addThread(thread);
        const std::vector<NodeIndex> order = parentsFirst(nodes_);
        if (observation_ && order.size() > observation_->mostPaths)
            chooseFolded(order);
        for (const NodeIndex index : order)
            addNode(index);
        if (observation_)
            addObservation();
        sumUp();
        if (observation_)
            estimateWaiting(snapshot_);
        if (hasOtherPaths_)
            snapshot_.notices.emplace_back(
                "There were too many call paths to keep. Calls on rare ones that took no time to speak of are counted "
                "by "
                "function, under (other call paths). The times, and each function's calls, are complete.");
        for (Snapshot::Thread& thread : snapshot_.threads)
            thread.observed.slowCalls = std::move(slowCalls_[thread.root]);
        snapshot_.duration = end_ - recording_.restartedAt;
        std::erase_if(snapshot_.threads, [&](const auto& thread) { return !snapshot_.rows[thread.root].firstChild; });
        return std::move(snapshot_);
    }

private:
    struct Place {
        std::uint32_t row = Snapshot::kNone;
        std::uint32_t thread = 0;
        bool onCurrentPath = false;
        bool isFolded = false;
    };

    void addThread(std::uint32_t index) {
        const ThreadRecord& thread = *threads_[index];
        const NodeIndex root = thread.root;
        if (root == kLostNode || root >= nodes_.size())
            return;
        places_[root] = {newRow({}), index, false, false};
        roots_.resize(index + 1);
        roots_[index] = places_[root].row;
        snapshot_.inProbes += thread.restarts == snapshot_.state.restarts() ? Ticks{thread.overhead} : 0;
        snapshot_.threads.push_back({index + 1, thread.id, nameOf(thread), places_[root].row, thread.successors});
        for (NodeIndex node = thread.current; node < nodes_.size() && !places_[node].onCurrentPath;
             node = nodes_[node].parent)
            places_[node].onCurrentPath = true;
    }

    /// Keeps the file small. The paths that took no time that is known, and had the fewest calls, go.
    void chooseFolded(const std::vector<NodeIndex>& order) {
        constexpr std::uint64_t kKept = ~std::uint64_t{0};
        std::vector<std::uint64_t> weights(nodes_.size());
        for (const auto& [index, times] : observation_->byNode) {
            if (index < weights.size() && times.inProgram() > 0)
                weights[index] = kKept;
        }
        for (const NodeIndex index : std::views::reverse(order)) {
            const Node& node = nodes_[index];
            const NodeIndex parent = node.parent;
            if (parent >= nodes_.size() || (node.key & kLongCallsKey))
                continue;
            weights[index] = node.isSampled() ? std::max<std::uint64_t>(weights[index], node.calls) : kKept;
            weights[parent] = std::max(weights[parent], weights[index]);
        }
        std::vector<std::uint64_t> ranked = weights;
        const auto limit = ranked.begin() + static_cast<std::ptrdiff_t>(observation_->mostPaths);
        std::ranges::nth_element(ranked, limit, std::greater());
        for (NodeIndex index = 0; index < nodes_.size(); ++index)
            places_[index].isFolded = weights[index] <= *limit && weights[index] != kKept;
    }

    std::uint32_t childRow(std::uint32_t parent, std::uint32_t routine) {
        const auto [row, isNew] = children_.try_emplace(std::uint64_t{parent} << 32 | routine);
        if (isNew) {
            row->second = newRow({.routine = routine, .parent = parent});
            ++snapshot_.paths;
        }
        return row->second;
    }

    std::uint32_t syntheticRow(std::uint32_t root, std::uint32_t routine) {
        const std::uint32_t row = childRow(root, routine);
        snapshot_.rows[row].calls = 1;
        snapshot_.rows[row].isSampled = true;
        return row;
    }

    std::uint32_t otherPathsRow(std::uint32_t thread) {
        hasOtherPaths_ = true;
        return syntheticRow(roots_[thread], routines_.otherPaths());
    }

    void addLongCalls(const LongCalls& calls, const Place& path) {
        if (calls.key & LongCalls::kCountedKey) {
            snapshot_.rows[path.row].countedWithin += calls.countedWithin;
            return;
        }
        if (calls.key & LongCalls::kSlowestKey) {
            for (const LongCalls::Call& call : calls.slowest) {
                if (call.length > 0)
                    slowCalls_[roots_[path.thread]].push_back(
                        {call.start, call.elapsed * calls.unit(), call.length * calls.unit(), path.row});
            }
            return;
        }
        for (int bucket = 0; bucket < LongCalls::kBuckets; ++bucket) {
            if (const std::uint32_t count = calls.calls[bucket])
                snapshot_.longCalls[path.row][calls.middleOf(bucket)] += count;
        }
    }

    void addNode(NodeIndex index) {
        const Node& node = nodes_[index];
        const NodeIndex parentIndex = node.parent;
        if (parentIndex >= nodes_.size() || places_[parentIndex].row == Snapshot::kNone)
            return;
        const Place& parent = places_[parentIndex];
        const ThreadRecord& thread = *threads_[parent.thread];
        const bool isUpToDate = thread.restarts == snapshot_.state.restarts();
        Place& place = places_[index];
        if (node.key & kLongCallsKey)
            return isUpToDate && !parent.isFolded ? addLongCalls(LongCalls::in(node), parent) : void();
        if (node.key == kOtherPathsKey) {
            // It gets a row only if it has children.
            place = {parent.row, parent.thread, false, true};
            return;
        }
        Row figures;
        if (isUpToDate) {
            figures = readNode(node, end_ - thread.overhead);
            figures.unfinished |= node.isSampled() && place.onCurrentPath;
        } else if (place.onCurrentPath) {
            // The thread has made no call since the restart, so it has spent all the time in this one.
            const Ticks time = end_ - recording_.restartedAt;
            figures = {.calls = 1, .total = time, .first = time, .unfinished = true};
        }
        if (figures.calls == 0)
            return;
        place.row =
            childRow(place.isFolded || parent.isFolded ? otherPathsRow(parent.thread) : parent.row, routines_.of(node));
        place.thread = parent.thread;
        join(snapshot_.rows[place.row], figures);
    }

    /// Where a thread's time outside all calls goes; `kNone` if it is left out.
    std::uint32_t rowOf(NodeIndex node) {
        const std::uint32_t row = node < places_.size() ? places_[node].row : Snapshot::kNone;
        if (row == Snapshot::kNone || snapshot_.rows[row].parent != Snapshot::kNone)
            return row;
        return recording_.program.showsAllTime ? syntheticRow(row, routines_.otherCode()) : Snapshot::kNone;
    }

    void addObservation() {
        for (const auto& [node, times] : observation_->byNode) {
            if (const std::uint32_t row = rowOf(node))
                snapshot_.rows[row].seen += times;
        }
        for (const auto& [root, observed] : observation_->threads) {
            const auto thread = root < places_.size() ? std::ranges::lower_bound(snapshot_.threads, places_[root].row,
                                                                                 {}, &Snapshot::Thread::root)
                                                      : snapshot_.threads.end();
            if (thread == snapshot_.threads.end() || thread->root != places_[root].row)
                continue;
            const auto copyByRow = [&](const auto& from, auto& to) {
                for (auto item : from) {
                    item.node = rowOf(item.node);
                    if (item.node)
                        to.push_back(item);
                }
            };
            copyByRow(observed.samples, thread->observed.samples);
            copyByRow(observed.slowCalls, slowCalls_[thread->root]);
        }
        // A program that ends before the first look has still run.
        if (snapshot_.paths == 0 && !threads_.empty())
            rowOf(threads_.front()->root);
        snapshot_.sampleInterval = std::max<Ticks>(1, observation_->span / static_cast<Ticks>(observation_->looks + 1));
        if (std::ranges::any_of(snapshot_.rows, &Row::isSampled))
            estimateTimes(snapshot_, recording_.program.costs);
    }

    std::uint32_t newRow(const Row& row) {
        snapshot_.rows.push_back(row);
        return snapshot_.rows.size() - 1;
    }

    /// The probes' cost is a mean, so taking it off can leave a total below what the calls and their callees must have
    /// taken.
    void makePossible(Row& row) const {
        const Ticks least = leastCallTime(recording_.program.clock);
        const auto later = static_cast<Ticks>(row.calls - 1);
        row.first = std::max(row.first, least);
        row.total = std::max(row.total, row.inCallees + least * (later + 1));
        if (row.isSampled)
            return;
        if (row.isLessSeenProbes) {
            row.first = std::min(row.first, row.total - least * later);
            row.shortest = std::min(row.shortest, (row.total - row.first) / std::max<Ticks>(later, 1));
        }
        if (later == 0) {
            row.first = row.total = std::max(row.total, row.first);
            return;
        }
        row.shortest = row.shortest == kNoShortest ? least : std::max(row.shortest, least);
        // The lengths are kept from zero one by one, and the total only here.
        const Ticks laterSum = std::max(row.total - row.first, row.shortest * later);
        row.total = row.first + laterSum;
        row.longest = std::clamp(row.longest, (laterSum + later - 1) / later, laterSum - row.shortest * (later - 1));
        if (later == 1)
            row.shortest = row.longest;
    }

    void sumUp() {
        for (std::uint32_t index = snapshot_.rows.size() - 1; index != Snapshot::kNone; --index) {
            Row& row = snapshot_.rows[index];
            if (row.calls > 0)
                makePossible(row);
            Row& parent = snapshot_.rows[row.parent];
            parent.inCallees += row.total;
            parent.isLessSeenProbes |= row.isSampled || row.isLessSeenProbes;
            row.nextSibling = std::exchange(parent.firstChild, index);
        }
    }

    const Recording& recording_;
    const Observation* observation_;
    std::vector<ThreadRecord*> threads_;
    std::span<const Node> nodes_;
    std::vector<Place> places_;
    Snapshot snapshot_;
    Routines routines_;
    std::unordered_map<std::uint64_t, std::uint32_t> children_;
    std::vector<std::uint32_t> roots_;                                            ///< The row of each thread.
    std::unordered_map<std::uint32_t, std::vector<Observation::Call>> slowCalls_; ///< By root.
    bool hasOtherPaths_ = false;
    Ticks end_;
};

} // namespace

Snapshot takeSnapshot(const Segment& segment, SymbolCache& symbols, const Observation* observation) {
    return Reader(segment, symbols, observation).read();
}

void refreshThreadNames(const Segment& segment, const std::string& process) {
    const std::string tasks = "/proc/" + process + "/task/";
    for (ThreadRecord* thread : segment.threads()) {
        if (const auto name = thread->ended ? std::nullopt : readFile(tasks + std::to_string(thread->id) + "/comm"))
            thread->setName(name->substr(0, name->rfind('\n')));
    }
}

std::string moduleLabel(std::string_view fileName) {
    std::string label(fileName);
    std::ranges::replace_if(
        label, [](unsigned char letter) { return letter <= ' ' || letter == ':' || letter == '*'; }, '_');
    return label.empty() ? "???" : label;
}

} // namespace capview::recorder
