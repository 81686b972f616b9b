#include "model/analysis/waits.h"

#include "model/analysis/known_functions.h"

#include <algorithm>

namespace capview {
namespace {

constexpr std::pair<Wait, std::string_view> kWaits[] = {
    {Wait::Join,
     " std::thread::join std::jthread::join std::jthread::~jthread boost::thread::join QThread::wait thrd_join"
     " pthread_join pthread_timedjoin_np pthread_clockjoin_np pthread_clockjoin_ex pthread_timedjoin_ex"
     " wait waitpid waitid wait3 wait4 std::thread::JoinHandle::join java.lang.Thread.join"
     " java/lang/Thread.join sync.(*WaitGroup).Wait System.Threading.Thread.Join wait_for_tstate_lock"
     " Thread.join "},
    {Wait::Sleep,
     " sleep usleep nanosleep clock_nanosleep thrd_sleep pause sigsuspend sigwait sigtimedwait Sleep SleepEx"
     " NtDelayExecution std::this_thread::sleep_for std::this_thread::sleep_until std::thread::sleep"
     " QThread::sleep QThread::msleep QThread::usleep time.sleep time.Sleep java.lang.Thread.sleep"
     " java/lang/Thread.sleep System.Threading.Thread.Sleep (idle) "},
    {Wait::Lock,
     " pthread_mutex_lock pthread_mutex_timedlock pthread_mutex_clocklock pthread_rwlock_rdlock"
     " pthread_rwlock_wrlock pthread_spin_lock pthread_barrier_wait mtx_lock lll_lock_wait* futex_wait flock"
     " std::mutex::lock QBasicMutex::lockInternal EnterCriticalSection RtlEnterCriticalSection sync.(*Mutex).Lock"
     " sync.(*RWMutex).Lock sync.(*RWMutex).RLock runtime.chansend1 thread.lock.acquire "},
    {Wait::Condition,
     " pthread_cond_wait pthread_cond_timedwait pthread_cond_clockwait sem_wait sem_timedwait sem_clockwait cnd_wait"
     " cnd_timedwait std::condition_variable::wait* std::condition_variable_any::wait* std::thread::park"
     " std::__atomic_futex_unsigned_base::_M_futex_wait_until QWaitCondition::wait QSemaphore::acquire"
     " WaitForSingleObject WaitForSingleObjectEx WaitForMultipleObjects WaitForMultipleObjectsEx"
     " NtWaitForSingleObject SleepConditionVariableCS SleepConditionVariableSRW sync.(*Cond).Wait"
     " java.lang.Object.wait java/lang/Object.wait System.Threading.Monitor.Wait runtime.chanrecv1"
     " runtime.chanrecv2 runtime.selectgo Condition.wait Event.wait "},
    {Wait::InputOutput,
     " read write pread pwrite pread64 pwrite64 readv writev fread fwrite fgets fflush fsync fdatasync"
     " msync sendfile recv recvfrom recvmsg send sendto sendmsg accept accept4 connect getaddrinfo poll"
     " ppoll select pselect epoll_wait epoll_pwait kevent io_getevents io_uring_enter ReadFile WriteFile"
     " FlushFileBuffers NtReadFile NtWriteFile GetMessageA GetMessageW GetQueuedCompletionStatus "},
};

constexpr std::string_view kWaitsForRequests = " accept accept4 poll ppoll select pselect epoll_wait epoll_pwait kevent"
                                               " GetQueuedCompletionStatus ";
constexpr std::string_view kMains = " main WinMain wmain runtime.main ";
constexpr std::string_view kThreadStarts = " start_thread std::thread::_State_impl::_M_run Thread._bootstrap"
                                           " java.lang.Thread.run java/lang/Thread.run ";

bool hasLaterThreads(const Slice& slice) {
    const std::vector<Section>& sections = slice.profile().sections;
    return std::ranges::any_of(slice.scope().sections, [&](std::size_t index) {
        return index > 0 && sections[index - 1].dump == sections[index].dump;
    });
}

} // namespace

Wait waitOf(std::string_view name) {
    const KnownName known(name);
    const auto* found = std::ranges::find_if(kWaits, [&](const auto& entry) { return known.isIn(entry.second); });
    return found == std::end(kWaits) ? Wait::None : found->first;
}

Waits::Waits(const Slice& slice) : kinds_(slice.names().size(), Wait::None) {
    if (slice.metric().kind != Metric::Kind::Elapsed && slice.metric().kind != Metric::Kind::Waiting)
        return;
    // Spares the demangling of all the small functions.
    constexpr double kLeastPercent = 0.1;
    const CallTree& tree = slice.tree();
    const std::vector<Cost>& total = slice.costs().total;
    const FunctionTable& names = slice.names();
    enum class Role : std::uint8_t { None, Main, ThreadStart, AwaitsWork };
    std::vector roles(names.size(), Role::None);
    for (const FunctionCost& row : slice.functions()) {
        if (names.has(row.function, Trait::Idle)) {
            kinds_[row.function] = Wait::Sleep;
        } else if (shareOf(row.total, total[kRoot]) >= kLeastPercent) {
            const KnownName known(names.name(row.function));
            // A script may call its own function `read`, but `time.sleep` is the library's.
            if (names.has(row.function, Trait::Script) && !known.hasScope())
                continue;
            const Wait wait = kinds_[row.function] = waitOf(names.name(row.function));
            roles[row.function] = wait == Wait::Condition || known.isIn(kWaitsForRequests) ? Role::AwaitsWork
                                  : known.isIn(kMains)                                     ? Role::Main
                                  : known.isIn(kThreadStarts)                              ? Role::ThreadStart
                                                                                           : Role::None;
        }
    }

    NodeId mainEnd = 0, workerEnd = hasLaterThreads(slice) ? tree.size() : 0;
    for (NodeId node = 1; node < tree.size();) {
        const Role role = roles[tree.function[node]];
        if (role == Role::Main)
            mainEnd = std::max(mainEnd, tree.end[node]);
        else if (role == Role::ThreadStart)
            workerEnd = std::max(workerEnd, tree.end[node]);
        if (kinds_[tree.function[node]] == Wait::None) {
            ++node;
            continue;
        }
        const bool isIdle = role == Role::AwaitsWork && node >= mainEnd && node < workerEnd;
        nodes_.push_back(node);
        ends_.push_back(tree.end[node]);
        addTo(idleBefore_.emplace_back(Cost{idleBefore_.back()}), isIdle ? total[node] : 0);
        addTo(costBefore_.emplace_back(Cost{costBefore_.back()}), total[node]);
        node = tree.end[node];
    }
}

bool Waits::isIdle(NodeId node) const {
    const std::optional<std::size_t> place = waitAround(node);
    return place && idleBefore_[*place + 1] != idleBefore_[*place];
}

Cost Waits::sumBetween(const std::vector<Cost>& before, NodeId first, NodeId last) const {
    const auto upTo = [&](NodeId node) { return before[std::ranges::lower_bound(nodes_, node) - nodes_.begin()]; };
    return upTo(last) - upTo(first);
}

std::optional<std::size_t> Waits::waitAround(NodeId node) const {
    const std::size_t next = std::ranges::upper_bound(nodes_, node) - nodes_.begin();
    return next > 0 && node < ends_[next - 1] ? std::optional(next - 1) : std::nullopt;
}

} // namespace capview
