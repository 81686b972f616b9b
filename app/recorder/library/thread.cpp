#include "app/recorder/library/thread.h"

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
constexpr std::uint32_t kNeverReady = ~0U;

enum class Standing : char { Normal, Muted, NoRoom, Ended };
[[gnu::tls_model("initial-exec")]] constinit thread_local Standing standing = Standing::Normal;

constinit pthread_key_t endKey;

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

SignalsHeld::SignalsHeld() {
    sigset_t blocked;
    sigfillset(&blocked);
    // The kernel ends a program outright for a fault whose signal is blocked.
    for (const int fault : {SIGSEGV, SIGBUS, SIGSYS, SIGTRAP})
        sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, &before_);
}

Interlude::Interlude() : thread_(Thread::current_), wasMuted_(standing != Standing::Normal), errno_(errno) {
    if (wasMuted_)
        return;
    if (thread_)
        start_ = readClock(thread_->program().clock);
    signalsHeld_.emplace();
    Thread::current_ = nullptr;
    standing = Standing::Muted;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelState_);
}

Interlude::~Interlude() {
    if (!wasMuted_) {
        if (standing == Standing::Muted)
            standing = Standing::Normal;
        Thread::current_ = thread_;
        signalsHeld_.reset();
        pthread_setcancelstate(cancelState_, nullptr);
        if (thread_ && start_ && thread_->isInRecording())
            thread_->addOverhead(readClock(thread_->program().clock) - start_);
    }
    errno = errno_;
}

Thread* Thread::upToDate() {
    if (standing != Standing::Normal || !isRecording())
        return nullptr;
    Thread* thread = current_;
    if (thread && thread->isInRecording() && thread->state_.word == recording().state().word)
        return thread;

    Interlude interlude;
    if (!*notForkedMask())
        adoptFork();
    if (!thread && isRecording())
        thread = create();
    if (thread && !(isRecording() && (thread->isInRecording() || thread->join()))) {
        pthread_setspecific(endKey, nullptr);
        std::exchange(thread, nullptr)->destroy();
    }
    if (thread)
        thread->catchUp();
    else
        standing = Standing::NoRoom;
    interlude.thread_ = thread;
    return thread;
}

Thread* Thread::create() {
    auto* thread = static_cast<Thread*>(mapZeros(sizeof(Thread)));
    if (!thread)
        return nullptr;
    thread->recording_ = &recording();
    thread->nodes_ = recording().nodes();
    thread->notForked_ = notForkedMask();
    thread->frames_[0].stack = ~Address{0};
    thread->top_ = thread->frames_.data();
    thread->index_ = thread->firstIndex_.data();
    thread->costs = recording().program.costs;
    thread->untilCalibration_ = 1 << 12;
    thread->mask_ = kFirstIndexSize - 1;
    std::tie(thread->stackLow_, thread->stackSize_) = ownStack();
    pthread_setspecific(endKey, thread);
    return thread;
}

/// Takes a place in the recording, which after a fork is a new one, and enters the calls under way into it.
bool Thread::join() {
    const std::uint64_t number = recording_->threadCount++;
    if (number >= recording_->threads.size())
        return false;
    token_ = recording_->token;
    record_ = &recording_->threads[number];
    record_->id = gettid();
    nextNode_ = nodesEnd_ = nodeCount_ = hiddenRoot_ = 0;
    std::fill_n(index_, mask_ + 1, kLostNode);
    record_->root = frames_[0].node = allocateNode();
    for (Frame* frame = &frames_[1]; frame <= top(); ++frame)
        frame->node = add(frame[-1].node, frame->key);
    record_->current = top()->node;
    noteName();
    restart(recording_->state());
    return record_->root != kLostNode;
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
    for (const Frame* frame = &frames_[1]; frame <= top(); ++frame)
        start(frame->node, recording_->restartedAt, {});
    std::atomic_thread_fence(std::memory_order_release);
    record_->restarts = state.restarts();
}

NodeIndex Thread::findOrAdd(NodeIndex parent, std::uint64_t key) {
    NodeIndex node = find(parent, key);
    const bool hasRoom = nextNode_ < nodesEnd_ || recording_->nodeCount < recording_->nodeCapacity;
    if (node == kLostNode && parent != kLostNode && hasRoom) {
        const Interlude interlude;
        // A signal handler may have added it just now.
        node = find(parent, key);
        if (node == kLostNode)
            node = add(parent, key);
        noteName();
    }
    return node;
}

NodeIndex Thread::hiddenRoot() {
    if (hiddenRoot_ == kLostNode) {
        const Interlude interlude;
        hiddenRoot_ = allocateNode();
    }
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
        nextNode_ = first;
        nodesEnd_ = std::min<std::uint64_t>(first + kNodesAtOnce, recording_->nodeCapacity);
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
    const bool wanted = current_ || standing == Standing::NoRoom;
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
    while (thread->top() != thread->frames_.data())
        thread->pop(thread->top(), now);
    // Other keys' destructors may still make calls, so stay for the last round.
    if (++thread->endRounds_ < PTHREAD_DESTRUCTOR_ITERATIONS) {
        pthread_setspecific(endKey, thread);
        return;
    }
    Interlude interlude;
    thread->noteName();
    thread->record_->ended = true;
    thread->destroy();
    interlude.thread_ = nullptr;
    standing = Standing::Ended;
}

void Thread::destroy() {
    for (std::size_t i = 0; grownIndexes_[i]; ++i)
        munmap(grownIndexes_[i], (std::size_t{kFirstIndexSize} << (i + 1)) * sizeof(NodeIndex));
    munmap(this, sizeof(Thread));
}

} // namespace capview::recorder
