#include "app/recorder/library/thread.h"

#include "app/recorder/library/interlude.h"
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

/// So many short calls of a thread are timed before any path stops being so, which leaves a small run all its figures.
constexpr std::uint32_t kSpareShortCalls = 50'000;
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

static_assert(offsetof(ThreadCore, top_) == CAP_THREAD_TOP &&
              offsetof(ThreadCore, stateWord_) == CAP_THREAD_STATE_WORD &&
              offsetof(ThreadCore, notForked_) == CAP_THREAD_NOT_FORKED &&
              offsetof(ThreadCore, record_) == CAP_THREAD_RECORD && offsetof(ThreadCore, nodes_) == CAP_THREAD_NODES &&
              offsetof(ThreadCore, index_) == CAP_THREAD_INDEX && offsetof(ThreadCore, mask_) == CAP_THREAD_MASK &&
              offsetof(ThreadCore, countingState_) == CAP_THREAD_COUNTING_STATE &&
              offsetof(ThreadCore, countedCalls) == CAP_THREAD_COUNTED_CALLS &&
              offsetof(ThreadCore, stackLow_) == CAP_THREAD_STACK_LOW &&
              offsetof(ThreadCore, stackSize_) == CAP_THREAD_STACK_SIZE &&
              offsetof(ThreadCore, nodesEnd_) == CAP_THREAD_NODES_END &&
              offsetof(ThreadCore, isLarge_) == CAP_THREAD_IS_LARGE);
static_assert(sizeof(Node) == 1 << CAP_NODE_SHIFT && offsetof(Node, key) == CAP_NODE_KEY &&
              offsetof(Node, calls) == CAP_NODE_CALLS && offsetof(Node, total) == CAP_NODE_CHILDREN &&
              offsetof(Node, parent) == CAP_NODE_PARENT && offsetof(Node, credit) == CAP_NODE_CREDIT &&
              offsetof(ThreadRecord, current) == CAP_RECORD_CURRENT &&
              offsetof(ThreadRecord, activity) == CAP_RECORD_ACTIVITY);

} // namespace

void* mapZeros(std::size_t size) {
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return nullptr;
    madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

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
    } else if (void* fresh = mapZeros(sizeof(Thread))) {
        thread = static_cast<Thread*>(fresh);
        thread->notForked_ = notForkedMask();
        thread->top_ = thread->frames_ = thread->frameArrays_[0] = thread->firstFrames_.data();
        thread->frames_->stack = kBottom;
        thread->limitFrames(kFirstFrameCount);
        thread->spareShortCalls_ = kSpareShortCalls;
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

/// The last frame stays unused, with a key by which the probe knows it.
void Thread::limitFrames(std::size_t count) {
    frames_[count - 1].key = ~std::uint64_t{0};
    frameRoom_ = (count - 2) * sizeof(Frame);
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
            (used + count - 1) * sizeof(Frame) > frameRoom_ && next != frameArrays_.end()) {
            const std::size_t capacity = frameCountOf(next - frameArrays_.begin());
            *next = static_cast<Frame*>(mapZeros(capacity * sizeof(Frame)));
            if (*next) {
                frames_ = *next;
                limitFrames(capacity);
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
    stateWord_ = &recording_->stateWord;
    token_ = recording_->token;
    freeNodes_ = kLostNode;
    foldAt_ = program().foldAt;
    keptByFolding_ = 0;
    isLarge_ = false;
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
        frame->node = add(frame[-1].node, frame->key,
                          frame->wrapped && program().isSampled ? Node::kFullCredit : Node::kAlwaysTimed);
    record_->current = top()->node;
    noteName();
    restart(recording_->state());
    recording_->addThread(place, *record_);
    return true;
}

void Thread::catchUp() {
    state_ = recording_->state();
    if (state_.restarts() != record_->restarts)
        restart(state_);
    countingState_ = state_.running() && program().isSampled ? state_.word : kNeverReady;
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
        frame->seenBefore = record_->seenInProbes;
        frame->countedBefore = countedCalls;
        frame->counted = false;
        start(frame, recording_->restartedAt, {});
    }
    std::atomic_thread_fence(std::memory_order_release);
    record_->restarts = state.restarts();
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
    record_->isReusable =
        recording_->threadCount >= kMostSeparateThreads || recording_->nodeCount > recording_->nodeCapacity / 2;
    record_->ended = true;
    if (record_->isReusable) {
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
