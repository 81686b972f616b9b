// A compiler takes ten million call paths a second, most of them once or twice. To keep them all would cost more time
// and memory than the program needs itself, so a large tree is pruned as it grows. The paths under way always exist,
// so every sample still finds its whole path.

#include "app/recorder/library/thread.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>

namespace capview::recorder {
namespace {

/// A set of nodes, which lists them in the order in which they lie in memory.
class NodeSet {
public:
    explicit NodeSet(std::size_t nodes)
        : size_(nodes / 64 + 1), words_(static_cast<std::uint64_t*>(mapZeros(size_ * sizeof *words_))) {}
    NodeSet(const NodeSet&) = delete;
    NodeSet& operator=(const NodeSet&) = delete;
    ~NodeSet() { munmap(words_, words_ ? size_ * sizeof *words_ : 0); }

    explicit operator bool() const { return words_; }
    bool has(NodeIndex node) const { return words_[node / 64] >> node % 64 & 1; }
    void add(NodeIndex node) { words_[node / 64] |= std::uint64_t{1} << node % 64; }

    void fromLastToFirst(auto visit) const {
        for (std::size_t word = size_; word-- > 0;) {
            for (std::uint64_t bits = words_[word]; bits != 0; bits ^= std::bit_floor(bits))
                visit(static_cast<NodeIndex>(word * 64 + std::bit_width(bits) - 1));
        }
    }

private:
    std::size_t size_;
    std::uint64_t* words_;
};

} // namespace

/// Moves the calls of paths that are rare, and have no time, to one node for each function, and frees the paths' nodes.
void Thread::foldRarePaths() {
    const std::uint64_t manyCalls = std::max<std::uint64_t>(64, countedCalls >> 14);
    foldAt_ = ~0U;
    keptByFolding_ = nodeCount_;
    const NodeIndex others = findOrAdd(record_->root, kOtherPathsKey);
    NodeSet own(nodesEnd_), kept(nodesEnd_);
    if (!own || !kept || others == kLostNode)
        return;
    for (const NodeIndex node : std::span(index_, mask_ + 1)) {
        if (node < nodesEnd_)
            own.add(node);
    }
    const auto keep = [&](NodeIndex node) {
        for (; !kept.has(node); node = nodes_[node].parent)
            kept.add(node);
    };
    keep(kLostNode);
    keep(top()->node);
    own.fromLastToFirst([&](NodeIndex index) {
        const Node& node = nodes_[index];
        if (node.mayHaveTime() || node.calls >= manyCalls || node.parent == others || (node.key & kRetiredKey))
            keep(index);
    });

    std::fill_n(index_, mask_ + 1, kLostNode);
    nodeCount_ = 0;
    kept.fromLastToFirst([&](NodeIndex node) {
        if (nodes_[node].parent != kLostNode) {
            insert(index_, mask_, node);
            ++nodeCount_;
        }
    });
    own.fromLastToFirst([&](NodeIndex index) {
        if (kept.has(index))
            return;
        Node& node = nodes_[index];
        const std::uint64_t key = node.key;
        const std::uint64_t calls = node.calls;
        node.parent = kLostNode;
        node.calls = std::exchange(freeNodes_, index);
        const NodeIndex sum = find(others, key);
        nodes_[sum != kLostNode ? sum : add(others, key, 0)].calls += calls;
    });
    keptByFolding_ = nodeCount_;
    foldAt_ = std::max(program().foldAt, nodeCount_ + std::max(nodeCount_ / 2, program().foldAt / 2));
}

} // namespace capview::recorder
