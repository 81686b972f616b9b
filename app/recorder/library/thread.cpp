#include "app/recorder/library/thread.h"

#include "app/recorder/library/interlude.h"
#include "app/recorder/library/modules.h"
#include "app/recorder/library/process.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <utility>

extern "C" void* __libc_stack_end;

namespace capview::recorder {
namespace {

/// Nodes are handed out a few at a time, so that two threads' nodes are not neighbours in the cache.
constexpr NodeIndex kNodesAtOnce = 8;
/// Slots in the index for each node, at the least. A sparse index keeps nearly every search to one step.
constexpr std::uint32_t kSlotsPerNode = 4;
/// The stack position of the frame below all calls.
constexpr Address kBottom = ~Address{0};
constexpr std::uint32_t kNeverReady = ~0U;

enum class Standing : char { Normal, NoRoom, Ended };
[[gnu::tls_model("initial-exec")]] constinit thread_local Standing standing = Standing::Normal;

constinit pthread_key_t endKey;

/// Up to so many threads keep a tree to themselves.
constexpr std::uint64_t kMostSeparateThreads = 65'536;
/// Ended threads, for new ones to carry on in.
constinit std::array<std::atomic<Thread*>, 256> retired{};

void* mapZeros(std::size_t size) {
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return nullptr;
    madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

/// The part of the calling thread's stack that is known without allocating: its lowest address and its size.
std::pair<Address, Address> ownStack() {
    if (gettid() == getpid()) {
        rlimit limit{};
        getrlimit(RLIMIT_STACK, &limit);
        const Address size = std::min<rlim_t>(limit.rlim_cur, 64 << 20);
        return {reinterpret_cast<Address>(__libc_stack_end) - size, size};
    }
    // A thread's descriptor lies at the top of its stack.
    constexpr Address kSmallestStack = 12 << 10;
    return {pthread_self() - kSmallestStack, kSmallestStack};
}

} // namespace

Thread* Thread::upToDate() {
    if (isMuted_ || standing != Standing::Normal || !isRecording())
        return nullptr;
    if (!own_ || !own_->isInRecording() || own_->state_.word != recording().state().word)
        Interlude::run([] { update(); });
    return own_;
}

void Thread::update() {
    if (!*notForkedMask()) {
        std::ranges::fill(retired, nullptr);
        // As it was at the fork: the parent may have ended since, which stops its recording.
        adoptFork((own_ ? own_->state_ : recording().state()).running());
    }
    if (!own_ && isRecording())
        own_ = create();
    if (own_ && !(isRecording() && (own_->isInRecording() || own_->join()))) {
        pthread_setspecific(endKey, nullptr);
        std::exchange(own_, nullptr)->destroy();
    }
    if (own_)
        own_->catchUp();
    else
        standing = Standing::NoRoom;
}

Thread* Thread::create() {
    Thread* thread = nullptr;
    for (std::size_t index = 0; index < retired.size() && !thread; ++index)
        thread = retired[index].load() ? retired[index].exchange(nullptr) : nullptr;
    if (thread) {
        thread->endRounds_ = 0;
        thread->record_->id = gettid();
        thread->record_->successors += 1;
        thread->record_->ended = false;
    } else if ((thread = static_cast<Thread*>(mapZeros(sizeof(Thread))))) {
        thread->notForked_ = notForkedMask();
        thread->top_ = thread->frames_ = thread->frameArrays_[0] = thread->firstFrames_.data();
        thread->frames_->stack = kBottom;
        thread->frameCapacity_ = kFirstFrameCount;
        thread->index_ = thread->firstIndex_.data();
        thread->mask_ = kFirstIndexSize - 1;
        thread->costs = recording().program.costs;
        thread->calibrateAt_ = 1 << 12;
        thread->leastCallTime_ = leastCallTime(recording().program.clock);
        thread->recording_ = &recording();
    } else {
        return nullptr;
    }
    std::tie(thread->stackLow_, thread->stackSize_) = ownStack();
    pthread_setspecific(endKey, thread);
    return thread;
}

Frame* Thread::bottom() const {
    std::size_t array = 0;
    while (toAddress(top()) - toAddress(frameArrays_[array]) >= frameCountOf(array) * sizeof(Frame))
        ++array;
    return frameArrays_[array];
}

bool Thread::growFrames(std::size_t count) {
    if (frames_ == frameArrays_.back() && bottom() == frames_)
        return false;
    Interlude::run([&] {
        Frame* first = bottom();
        const std::size_t used = top() - first + 1;
        if (const auto next = std::ranges::find(frameArrays_, nullptr);
            used + count > frameCapacity_ && next != frameArrays_.end()) {
            const std::size_t capacity = frameCountOf(next - frameArrays_.begin());
            if ((*next = static_cast<Frame*>(mapZeros(capacity * sizeof(Frame))))) {
                frames_ = *next;
                frameCapacity_ = capacity;
            }
        }
        if (first != frames_)
            top_ = std::copy_n(first, used, frames_) - 1;
    });
    return hasRoomAbove(top(), count);
}

/// Takes a place in the recording, which after a fork is a new one, and enters the calls under way into it.
bool Thread::join() {
    recording_ = &recording();
    token_ = recording_->token;
    nextNode_ = nodesEnd_ = nodeCount_ = hiddenRoot_ = 0;
    const NodeIndex place = allocateNode();
    const NodeIndex root = allocateNode();
    if (root == kLostNode)
        return false;
    record_ = &ThreadRecord::in(nodes_[place]);
    record_->id = gettid();
    std::fill_n(index_, mask_ + 1, kLostNode);
    record_->root = bottom()->node = root;
    for (Frame* frame = bottom() + 1; frame <= top(); ++frame)
        frame->node = add(frame[-1].node, frame->key);
    record_->current = top()->node;
    noteName();
    restart(recording_->state());
    ++recording_->threadCount;
    NodeIndex previous = recording_->lastThread;
    do
        record_->previous = previous;
    while (!recording_->lastThread.compare_exchange_weak(previous, place));
    return true;
}

void Thread::catchUp() {
    state_ = recording_->state();
    if (state_.restarts() != record_->restarts)
        restart(state_);
    readyState_ = program().clock == Clock::Counter ? state_.word : kNeverReady;
}

void Thread::restart(State state) {
    for (const NodeIndex node : std::span(index_, mask_ + 1)) {
        if (node != kLostNode)
            nodes_[node].clear();
    }
    record_->overhead = 0;
    for (Frame* frame = bottom() + 1; frame <= top(); ++frame) {
        frame->callsBefore = calls - 1;
        start(frame->node, recording_->restartedAt, {});
    }
    std::atomic_thread_fence(std::memory_order_release);
    record_->restarts = state.restarts();
}

NodeIndex Thread::findOrAdd(NodeIndex parent, std::uint64_t key) {
    NodeIndex node = find(parent, key);
    const bool hasRoom = nextNode_ < nodesEnd_ || recording_->nodeCount < recording_->nodeCapacity;
    if (node == kLostNode && parent != kLostNode && hasRoom) {
        Interlude::run([&] {
            // A signal handler may have added it just now.
            node = find(parent, key);
            if (node == kLostNode)
                node = add(parent, key);
            noteName();
        });
    }
    return node;
}

NodeIndex Thread::hiddenRoot() {
    if (hiddenRoot_ == kLostNode)
        Interlude::run([&] { hiddenRoot_ = allocateNode(); });
    return hiddenRoot_;
}

NodeIndex Thread::add(NodeIndex parent, std::uint64_t key) {
    if (parent == kLostNode || (nodeCount_ >= (mask_ + 1) / kSlotsPerNode && !growIndex()))
        return kLostNode;
    const NodeIndex index = allocateNode();
    if (index == kLostNode)
        return kLostNode;
    Node& node = nodes_[index];
    node.clear();
    node.key = key;
    node.module = moduleAt(key);
    node.parent = parent;
    insert(index_, mask_, index);
    ++nodeCount_;
    return index;
}

NodeIndex Thread::allocateNode() {
    if (nextNode_ == nodesEnd_) {
        const std::uint64_t first = recording_->nodeCount.fetch_add(kNodesAtOnce);
        if (first >= recording_->nodeCapacity)
            return kLostNode;
        const auto end = std::min<std::uint64_t>(first + kNodesAtOnce, recording_->nodeCapacity);
        Node* view = end <= segment().nodesInView() || end <= affordableNodes() ? segment().nodes(end) : nullptr;
        if (!view) {
            recording_->nodeCapacity = segment().nodesInView();
            return kLostNode;
        }
        nodes_ = view;
        nextNode_ = first;
        nodesEnd_ = end;
    }
    return nextNode_++;
}

bool Thread::growIndex() {
    const std::size_t size = mask_ + std::size_t{1};
    auto* grown = static_cast<NodeIndex*>(mapZeros(2 * size * sizeof(NodeIndex)));
    if (!grown)
        return false;
    for (const NodeIndex node : std::span(index_, size)) {
        if (node != kLostNode)
            insert(grown, 2 * size - 1, node);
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

void Thread::countLostCall() {
    const bool wanted = !isMuted_ && (own_ || standing == Standing::NoRoom);
    if (wanted && isRecording() && *notForkedMask() && recording().state().running())
        ++recording().lostCalls;
}

void Thread::noteName() {
    std::array<char, 16> name{};
    if (prctl(PR_GET_NAME, name.data()) == 0)
        record_->setName(name.data());
}

void Thread::watchThreadEnds() {
    pthread_key_create(&endKey, onThreadEnd);
}

void Thread::onThreadEnd(void* /*thread*/) {
    Thread* thread = upToDate();
    if (!thread)
        return;
    // pthread_exit and cancellation can skip the exit hooks.
    const Ticks now = readClock(thread->program().clock);
    while (thread->top()->stack != kBottom)
        thread->pop(thread->top(), now);
    // Other keys' destructors may still make calls, so stay for the last round.
    if (++thread->endRounds_ < PTHREAD_DESTRUCTOR_ITERATIONS) {
        pthread_setspecific(endKey, thread);
        return;
    }
    Interlude::run([] {
        standing = Standing::Ended;
        std::exchange(own_, nullptr)->retire();
    });
}

/// Where threads come and go without end, new ones add their calls to the trees of ended ones, so that room never runs
/// out.
void Thread::retire() {
    noteName();
    record_->ended = true;
    if (recording_->threadCount >= kMostSeparateThreads || recording_->nodeCount > recording_->nodeCapacity / 2) {
        for (std::atomic<Thread*>& place : retired) {
            if (Thread* none = nullptr; place.compare_exchange_strong(none, this))
                return;
        }
    }
    destroy();
}

void Thread::destroy() {
    for (std::size_t i = 0; grownIndexes_[i]; ++i)
        munmap(grownIndexes_[i], (std::size_t{kFirstIndexSize} << (i + 1)) * sizeof(NodeIndex));
    for (std::size_t array = 1; array < frameArrays_.size() && frameArrays_[array]; ++array)
        munmap(frameArrays_[array], frameCountOf(array) * sizeof(Frame));
    munmap(this, sizeof(Thread));
}

} // namespace capview::recorder
