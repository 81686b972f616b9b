// How a thread adds to its tree. A big program finds millions of paths, so most additions need no interlude.

#include "app/recorder/library/interlude.h"
#include "app/recorder/library/modules.h"
#include "app/recorder/library/process.h"
#include "app/recorder/library/thread.h"

#include <sys/mman.h>

#include <algorithm>

namespace capview::recorder {
namespace {

/// Slots in the index for each node, at the least. A sparse index keeps nearly every search to one step.
constexpr std::uint32_t kSlotsPerNode = 4;

} // namespace

NodeIndex Thread::addPath(NodeIndex parent, std::uint64_t key, bool maySample) {
    if (!maySample)
        return add(parent, key, Node::kAlwaysTimed);
    if (!isLarge_ && nodeCount_ > std::min<std::uint32_t>(1 << 15, foldAt_ / 4)) {
        isLarge_ = true;
        findOrAdd(record_->root, kOtherPathsKey);
    }
    // Other threads may have taken the room that this one's limit allows it.
    const bool isOutOfRoom = !freeNodes_ && nextNode_ >= nodesEnd_ && recording_->nodeCount >= recording_->nodeCapacity;
    if (isLarge_ && !isAdding_ && (nodeCount_ >= foldAt_ || (isOutOfRoom && nodeCount_ > keptByFolding_ / 8 * 9 + 8)))
        Interlude::run([this] { foldRarePaths(); });
    return add(parent, key, firstCredit(parent, key));
}

/// In a large tree most paths are taken a few times, and timing those calls would be most of the probes' cost.
/// So a new path is timed only if it ends in an import that is new or was slow lately, as one that waits is.
std::uint8_t Thread::firstCredit(NodeIndex parent, std::uint64_t key) {
    if (isLarge_) {
        const bool isTimed = (key & kImportKey) && timedPathsOf(key) < 2;
        timedPathsOf(key) += isTimed;
        return isTimed ? 8 : 0;
    }
    return spareShortCalls_ > 0 ? Node::kFullCredit : nodes_[parent].credit == 0 ? 8 : 64;
}

NodeIndex Thread::add(NodeIndex parent, std::uint64_t key, std::uint8_t credit) {
    if (parent == kLostNode)
        return kLostNode;
    // The time that a counted call's probe takes is known from samples.
    const Ticks start = credit && !isMuted_ ? readClock(program().clock) : 0;
    NodeIndex node = addIfRoom(parent, key, credit);
    if (start)
        addOverhead(readClock(program().clock) - start);
    if (node == kLostNode &&
        (freeNodes_ || nextNode_ < nodesEnd_ || recording_->nodeCount < recording_->nodeCapacity)) {
        Interlude::run([&] {
            if ((!isIndexFull() || growIndex()) && (reserveNodes() || freeNodes_))
                node = addIfRoom(parent, key, credit);
            noteName();
        });
    }
    return node;
}

/// A signal handler may add the same path meanwhile. Dumps join the two.
NodeIndex Thread::addIfRoom(NodeIndex parent, std::uint64_t key, std::uint8_t credit) {
    if (isIndexFull())
        return kLostNode;
    const bool interruptsAdding = isAdding_;
    isAdding_ = true;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    const NodeIndex index =
        freeNodes_ && !interruptsAdding ? std::exchange(freeNodes_, nodes_[freeNodes_].calls) : takeNode();
    if (index != kLostNode)
        enter(index, parent, key, credit);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    isAdding_ = interruptsAdding;
    return index;
}

void Thread::enter(NodeIndex index, NodeIndex parent, std::uint64_t key, std::uint8_t credit) {
    Node& node = nodes_[index];
    node.key = key;
    node.credit = credit;
    node.clear();
    node.module = key < kOtherPathsKey ? moduleAt(key) : kNoModule;
    node.parent = parent;
    const std::uint32_t mask = mask_;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    insert(index_, mask, index);
    ++nodeCount_;
}

void Thread::noteLongCall(const Frame& call, Ticks end, Ticks length, std::uint64_t counted) {
    const NodeIndex path = call.node;
    // Many a first call is long for being the first, and `Node::first` has it. Room goes to call paths before lengths.
    constexpr NodeIndex kLeastCapacity = 1 << 16;
    const NodeIndex capacity = recording_->nodeCapacity;
    const bool mayAdd = capacity >= kLeastCapacity && nodesEnd_ < capacity / 2;
    const auto placeFor = [&](std::uint64_t key) {
        const NodeIndex node = mayAdd ? findOrAdd(path, key) : find(path, key);
        return node == kLostNode ? nullptr : &LongCalls::in(nodes_[node]);
    };
    if (LongCalls* place =
            counted && !nodes_[path].isSampled() ? placeFor(kLongCallsKey | LongCalls::kCountedKey) : nullptr)
        place->countedWithin += counted;
    if (length < LongCalls::kShortest)
        return;
    if (LongCalls* place = nodes_[path].calls > 1 ? placeFor(LongCalls::keyOf(length)) : nullptr) {
        Published<std::uint32_t>& bucket = place->calls[LongCalls::bucketOf(length)];
        bucket += bucket != ~0U;
    }
    if (length < LongCalls::kSlow)
        return;
    if (isLarge_ && (nodes_[path].key & kImportKey) && length > 16 * LongCalls::kSlow)
        timedPathsOf(nodes_[path].key) = 0;
    if (LongCalls* place = placeFor(LongCalls::keyOf(length) | LongCalls::kSlowestKey))
        place->keepIfSlowest(call.began, end, length);
}

NodeIndex Thread::hiddenRoot() {
    if (hiddenRoot_ == kLostNode)
        Interlude::run([&] { hiddenRoot_ = allocateNode(); });
    return hiddenRoot_;
}

NodeIndex Thread::allocateNode() {
    return reserveNodes() ? takeNode() : kLostNode;
}

NodeIndex Thread::takeNode() {
    const NodeIndex end = nodesEnd_;
    const NodeIndex index = nextNode_ < end ? nextNode_++ : end;
    return index < end ? index : kLostNode;
}

/// Nodes are handed out several at a time, so that two threads' nodes are not neighbours in the cache.
bool Thread::reserveNodes() {
    if (nextNode_ < nodesEnd_)
        return true;
    const NodeIndex count = std::clamp<NodeIndex>(nodeCount_ / 8, 8, 4096);
    const std::uint64_t first = recording_->nodeCount.fetch_add(count);
    const NodeIndex capacity = recording_->nodeCapacity;
    if (first >= capacity)
        return false;
    const auto end = std::min<std::uint64_t>(first + count, capacity);
    Node* view = end <= segment().nodesInView() || end <= affordableNodes() ? segment().nodes(end) : nullptr;
    if (!view) {
        recording_->nodeCapacity = segment().nodesInView();
        return false;
    }
    if (isLarge_)
        madvise(reinterpret_cast<void*>(toAddress(view + first) & -kPageSize), (end - first) * sizeof(Node),
                MADV_POPULATE_WRITE);
    // The same pages in two views would count twice towards the memory that the program seems to use.
    if (view != nodes_)
        madvise(nodes_, nodesEnd_ * sizeof(Node), MADV_DONTNEED);
    nodes_ = view;
    nextNode_ = first;
    nodesEnd_ = end;
    return true;
}

bool Thread::isIndexFull() const {
    return nodeCount_ >= (mask_ + 1) / kSlotsPerNode;
}

bool Thread::growIndex() {
    constexpr std::size_t kLookAhead = 64;
    const std::size_t size = mask_ + std::size_t{1};
    auto* grown = static_cast<NodeIndex*>(mapZeros(2 * size * sizeof(NodeIndex)));
    if (!grown)
        return false;
    if (isLarge_)
        madvise(grown, 2 * size * sizeof(NodeIndex), MADV_HUGEPAGE);
    for (std::size_t slot = 0; slot < size; ++slot) {
        __builtin_prefetch(&nodes_[index_[(slot + kLookAhead) & mask_]]);
        if (index_[slot] != kLostNode)
            insert(grown, 2 * size - 1, index_[slot]);
    }
    if (index_ != firstIndex_.data())
        madvise(index_, size * sizeof(NodeIndex), MADV_DONTNEED);
    *std::ranges::find(grownIndexes_, nullptr) = index_ = grown;
    mask_ = 2 * size - 1;
    return true;
}

void Thread::insert(NodeIndex* index, std::uint32_t mask, NodeIndex node) const {
    std::uint32_t slot = hash(nodes_[node].parent, nodes_[node].key & ~kRetiredKey);
    while (index[slot & mask] != kLostNode)
        ++slot;
    index[slot & mask] = node;
}

} // namespace capview::recorder
