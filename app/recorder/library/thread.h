#pragma once

#include "app/recorder/library/x86_64/processor.h"
#include "app/recorder/shared/long_calls.h"
#include "app/recorder/shared/probe_time.h"

#include <algorithm>

namespace capview::recorder {

/// A call under way.
struct Frame {
    /// Compiled: the stack pointer at the entry hook. Wrapped: where the return address lies.
    Address stack;
    std::uint64_t key;
    Address returnAddress;
    /// Compiled: where the entry hook was called from.
    Address probe;
    NodeIndex node;
    /// Timed through a thunk, and not by compiled-in hooks.
    bool wrapped;
    /// Only counted, and not timed. Such a frame has none of the figures below.
    bool counted;
    /// How many frames below it are of functions that have jumped to the next.
    std::uint8_t tailCalls;
    /// `Thread::calls`, the record's `seenInProbes` and `countedCalls` when it began.
    std::uint32_t callsBefore;
    std::uint32_t seenBefore;
    std::uint64_t countedBefore;
    Ticks began;
};
static_assert(sizeof(Frame) == CAP_FRAME_SIZE && offsetof(Frame, stack) == CAP_FRAME_STACK &&
              offsetof(Frame, key) == CAP_FRAME_KEY && offsetof(Frame, returnAddress) == CAP_FRAME_RETURN &&
              offsetof(Frame, node) == CAP_FRAME_NODE && offsetof(Frame, wrapped) == CAP_FRAME_WRAPPED &&
              offsetof(Frame, counted) == CAP_FRAME_COUNTED && offsetof(Frame, tailCalls) == CAP_FRAME_TAIL_CALLS);

/// The part of a thread that the assembly uses too.
struct ThreadCore {
    std::atomic<Frame*> top_;
    const std::atomic<std::uint32_t>* stateWord_;
    const std::uint32_t* notForked_;
    ThreadRecord* record_;
    Node* nodes_;
    NodeIndex* index_;
    std::uint32_t mask_;
    std::uint32_t countingState_;
    std::uint64_t countedCalls;
    Address stackLow_;
    Address stackSize_;
    std::atomic<NodeIndex> nodesEnd_;
    bool isLarge_; ///< So many paths that their index no longer stays in the cache.
};

/// One thread's private state: its calls under way and the index of its nodes.
///
/// The inline functions are all that an ordinary call runs through. They take no lock and call nothing, and a signal
/// handler may interrupt them anywhere and make calls of its own: those are balanced, and whatever is
/// outgrown, be it frames, index or view of the nodes, stays mapped and right for the interrupted call.
class Thread : ThreadCore {
public:
    /// Null until the thread's first call, and while the recorder itself is at work.
    static Thread* current() { return current_; }

    /// The calling thread, brought up to date with forks, stops and restarts. Null if it is not being recorded.
    static Thread* upToDate();

    /// Arranges for threads to close their calls and free their memory when they end.
    static void watchThreadEnds();

    /// False if there is something to catch up with, or the clock is not the processor's counter.
    bool isReady() const { return (stateWord_->load(std::memory_order_relaxed) & *notForked_) == readyState_; }
    State state() const { return state_; }
    bool isCounting() const { return state_.running(); }
    const Recording::Program& program() const { return recording_->program; }

    Frame* top() const { return top_.load(std::memory_order_relaxed); }
    /// Also false for a frame in an outgrown array.
    bool hasRoomAbove(const Frame* frame, std::size_t count = 1) const {
        const std::size_t room = frameRoom_;
        std::atomic_signal_fence(std::memory_order_seq_cst);
        return toAddress(frame) - toAddress(frames_) < room - (count - 1) * sizeof(Frame);
    }
    /// Returns false if so many more frames are too deep.
    bool makeRoom(std::size_t count) { return hasRoomAbove(top(), count) || growFrames(count); }
    Node& node(NodeIndex index) const { return nodes_[index]; }
    bool isOnOwnStack(Address address) const { return address - stackLow_ < stackSize_; }

    /// Returns `kLostNode` if the path is new.
    NodeIndex find(NodeIndex parent, std::uint64_t key) const {
        const std::uint32_t mask = mask_;
        std::atomic_signal_fence(std::memory_order_seq_cst);
        const NodeIndex* index = index_;
        for (std::uint32_t slot = hash(parent, key);; ++slot) {
            const NodeIndex node = index[slot & mask];
            std::atomic_signal_fence(std::memory_order_seq_cst);
            if (node == kLostNode || (nodes_[node].key == key && nodes_[node].parent == parent)) [[likely]]
                return node;
        }
    }

    /// Returns `kLostNode` if there is no room. `maySample`: the path's calls need not be timed if they prove short.
    NodeIndex findOrAdd(NodeIndex parent, std::uint64_t key, bool maySample = false) {
        const NodeIndex node = find(parent, key);
        return node != kLostNode ? node : addPath(parent, key, maySample && program().isSampled);
    }

    void push(Frame* parent, Frame call) {
        call.callsBefore = calls++;
        call.seenBefore = record_->seenInProbes;
        call.countedBefore = countedCalls;
        Frame* frame = parent + 1;
        frame->stack = call.stack;
        std::atomic_signal_fence(std::memory_order_seq_cst);
        *frame = call;
        setTop(frame);
        // A handler that ran before the frame was published has used its place.
        *frame = call;
    }

    void start(Frame* frame, Ticks now, const ProbeCost& cost) {
        Node& node = nodes_[frame->node];
        frame->began = now;
        node.calls += 1;
        node.started = now - record_->overhead;
        record_->overhead += cost.inside;
    }

    void count(NodeIndex index) {
        nodes_[index].calls += 1;
        nodes_[index].giveUpTimes();
        ++countedCalls;
    }

    void pop(Frame* frame, Ticks now) {
        Node& node = nodes_[frame->node];
        if (const Ticks started = node.started; started && isCounting() && !frame->counted) [[likely]] {
            const Ticks time = now - record_->overhead - started;
            node.started = 0;
            // The probes' cost is a mean, and may be more than they took just now. Sums even that out; one call does
            // not.
            const auto timed = static_cast<std::uint32_t>(calls - frame->callsBefore);
            Ticks length = std::max(time, timed * leastCallTime_);
            const std::uint64_t counted = countedCalls - frame->countedBefore;
            if (counted) [[unlikely]]
                length = withoutCounting(length, record_->seenInProbes - frame->seenBefore, counted, timed);
            if (!node.isSampled()) [[likely]]
                addCall(node, time, length);
            if (node.credit != Node::kAlwaysTimed)
                weigh(node, length);
            if (length >= LongCalls::kShortest || (counted && isLarge_)) [[unlikely]]
                noteLongCall(*frame, now, length, counted);
        }
        setTop(frame - 1);
    }

    void addOverhead(Ticks time) {
        if (isCounting()) [[likely]]
            record_->overhead += time;
    }

    Activity activity() const { return record_->activity; }
    void setActivity(Activity activity) { record_->activity = activity; }

    /// Notes a call of the calling thread for which there was no room.
    static void countLostCall();

    /// Whether it is time to measure `costs` again.
    bool isDueForCalibration() const { return calls >= calibrateAt_; }
    void postponeCalibration() { calibrateAt_ = calls + (1 << 17); }
    /// A root beside the thread's own, for calls that are not the program's.
    NodeIndex hiddenRoot();

    ProbeCosts costs;
    std::uint64_t calls;
    using ThreadCore::countedCalls;

private:
    friend class Interlude;

    static constexpr std::uint32_t kFirstIndexSize = 1024;
    /// Each array of frames is eight times the one before, up to 262,144.
    static constexpr std::size_t kFirstFrameCount = 512;
    static constexpr std::size_t frameCountOf(std::size_t array) { return kFirstFrameCount << 3 * array; }

    static std::uint32_t hash(NodeIndex parent, std::uint64_t key) {
        return parent * CAP_PARENT_FACTOR + static_cast<std::uint32_t>(key * CAP_KEY_FACTOR >> 24);
    }

    void setTop(Frame* frame) {
        std::atomic_signal_fence(std::memory_order_seq_cst);
        top_.store(frame, std::memory_order_relaxed);
        std::atomic_signal_fence(std::memory_order_seq_cst);
        record_->current = frame->node;
    }

    static void addCall(Node& node, Ticks time, Ticks length) {
        node.total += time;
        if (node.calls == 1) [[unlikely]] {
            node.first = length;
        } else {
            node.shortest = std::min<Ticks>(node.shortest, length);
            node.longest = std::max<Ticks>(node.longest, length);
        }
    }

    /// What calibration expects the probes of so many calls to add.
    Ticks costOf(std::uint64_t counted, std::uint64_t timed) const {
        return static_cast<Ticks>(counted) * costs.hundredCounted / 100 +
               static_cast<Ticks>(timed) * costs.wrapped.whole;
    }

    /// Takes the probes of counted calls off a call's length. Samples see those of timed calls too, which are off
    /// already.
    Ticks withoutCounting(Ticks length, std::uint32_t seen, std::uint64_t counted, std::uint32_t timed) const {
        Ticks expected = costOf(counted, 0);
        const Ticks sampled = scaled(probeTimeOf(seen), expected, costOf(counted, timed) + 1);
        // In a large tree probes wait for memory, which calibration does not find.
        if (isLarge_)
            expected = std::max(expected, scaled(expected, probeTimeOf(record_->seenInProbes),
                                                 costOf(countedCalls, calls) + kFewSamples));
        return withoutProbes(length, sampled, expected);
    }

    /// Stops timing a path whose calls are so short that reading the clock disturbs them.
    void weigh(Node& node, Ticks length) {
        constexpr int kShortCallBits = 11;
        if (const Ticks earned = length >> kShortCallBits)
            node.credit = std::min<Ticks>(node.credit + earned, Node::kFullCredit);
        else if (spareShortCalls_ > 0)
            --spareShortCalls_;
        else if (const auto credit = +node.credit; credit > 0) {
            node.credit = credit - 1;
            if (credit == 1)
                node.giveUpTimes();
        }
    }
    void noteLongCall(const Frame& call, Ticks end, Ticks length, std::uint64_t counted);

    bool isInRecording() const { return *notForked_ && token_ == recording_->token; }

    static void update();
    static Thread* create();
    static void onThreadEnd(void* thread);
    void limitFrames(std::size_t count);
    bool growFrames(std::size_t count);
    Frame* bottom() const;
    bool join();
    void catchUp();
    void restart(State state);
    NodeIndex addPath(NodeIndex parent, std::uint64_t key, bool maySample);
    std::uint8_t firstCredit(NodeIndex parent, std::uint64_t key);
    std::uint8_t& timedPathsOf(std::uint64_t key) { return timedPaths_[hash(0, key) % timedPaths_.size()]; }
    NodeIndex add(NodeIndex parent, std::uint64_t key, std::uint8_t credit);
    NodeIndex addIfRoom(NodeIndex parent, std::uint64_t key, std::uint8_t credit);
    void enter(NodeIndex index, NodeIndex parent, std::uint64_t key, std::uint8_t credit);
    NodeIndex allocateNode();
    NodeIndex takeNode();
    bool reserveNodes();
    bool isIndexFull() const;
    void foldRarePaths();
    bool growIndex();
    void insert(NodeIndex* index, std::uint32_t mask, NodeIndex node) const;
    void noteName();
    void retire();
    void destroy();

    [[gnu::tls_model("initial-exec")]] static inline constinit thread_local Thread*
        current_ asm("capCurrentThread") = nullptr;
    /// The same, also during an interlude.
    [[gnu::tls_model("initial-exec")]] static inline constinit thread_local Thread* own_ = nullptr;
    [[gnu::tls_model("initial-exec")]] static inline constinit thread_local bool isMuted_ = false;

    // A thread lives in fresh zeroed pages and has no constructor, so that only the pages it uses are touched.
    Frame* frames_;
    std::size_t frameRoom_; ///< In bytes, up to the last frame that may be used.
    Recording* recording_;
    std::uint32_t readyState_;
    State state_;
    std::uint64_t calibrateAt_;
    Ticks leastCallTime_;
    NodeIndex hiddenRoot_;
    std::uint32_t nodeCount_;
    std::uint32_t spareShortCalls_;
    std::uint64_t token_;
    std::atomic<NodeIndex> nextNode_;
    NodeIndex freeNodes_; ///< Each has the next in place of its calls.
    volatile bool isAdding_;
    std::uint32_t foldAt_;
    std::uint32_t keptByFolding_;
    int endRounds_;
    std::array<NodeIndex*, 24> grownIndexes_;
    std::array<NodeIndex, kFirstIndexSize> firstIndex_;
    std::array<Frame*, 4> frameArrays_;
    std::array<Frame, kFirstFrameCount> firstFrames_;
    /// In a large tree: how many new paths of an import have been timed since its last slow call.
    std::array<std::uint8_t, 1 << 11> timedPaths_;
};

/// Zeroed private memory; null if there is none.
void* mapZeros(std::size_t size);

} // namespace capview::recorder
