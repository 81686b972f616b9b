#include "model/analysis/waits.h"

#include "model/io/scan.h"
#include "model/text/names.h"

#include <algorithm>

namespace capview {
namespace {

/// Each name has a blank on both sides.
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
     " pthread_rwlock_wrlock pthread_spin_lock pthread_cond_wait pthread_cond_timedwait"
     " pthread_cond_clockwait pthread_barrier_wait sem_wait sem_timedwait sem_clockwait mtx_lock cnd_wait"
     " cnd_timedwait lll_lock_wait futex_wait flock std::mutex::lock std::condition_variable::wait"
     " std::condition_variable::wait_for std::condition_variable::wait_until"
     " std::__atomic_futex_unsigned_base::_M_futex_wait_until QBasicMutex::lockInternal QWaitCondition::wait"
     " QSemaphore::acquire EnterCriticalSection RtlEnterCriticalSection WaitForSingleObject"
     " WaitForSingleObjectEx WaitForMultipleObjects WaitForMultipleObjectsEx NtWaitForSingleObject"
     " SleepConditionVariableCS SleepConditionVariableSRW sync.(*Mutex).Lock sync.(*Cond).Wait"
     " java.lang.Object.wait java/lang/Object.wait System.Threading.Monitor.Wait"
     " sync.(*RWMutex).Lock sync.(*RWMutex).RLock runtime.chanrecv1 runtime.chanrecv2 runtime.chansend1"
     " runtime.selectgo thread.lock.acquire Condition.wait Event.wait "},
    {Wait::InputOutput,
     " read write pread pwrite pread64 pwrite64 readv writev fread fwrite fgets fflush fsync fdatasync"
     " msync sendfile recv recvfrom recvmsg send sendto sendmsg accept accept4 connect getaddrinfo poll"
     " ppoll select pselect epoll_wait epoll_pwait kevent io_getevents io_uring_enter ReadFile WriteFile"
     " FlushFileBuffers NtReadFile NtWriteFile GetMessageA GetMessageW GetQueuedCompletionStatus "},
};

/// Without what C libraries, linkers and interpreters add: `__GI___libc_read`, `_Sleep@4`, ``libc.so`read``,
/// `php::usleep`, `<built-in method time.sleep>`.
std::string_view undecorated(std::string_view name) {
    name = name.substr(name.find('`') + 1);
    name = name.substr(0, name.find_first_of("@+"));
    // Python's tracers add the source place. Only with a scope is such a name sure to be the library's.
    if (const std::size_t place = name.find(" ("); name.find('.') < place)
        name = name.substr(0, place);
    if (skipPrefix(name, "<built-in method "))
        name = name.substr(0, name.find('>'));
    while (skipPrefix(name, "php::") || skipPrefix(name, "posix.") || skipPrefix(name, "_") ||
           skipPrefix(name, "GI_") || skipPrefix(name, "libc_")) {
    }
    return name;
}

} // namespace

Wait waitOf(std::string_view name) {
    const std::string brief = shorten(name, Shortening::NoTemplateArguments);
    const std::string_view word = undecorated(brief);
    if (contains(word, " "))
        return Wait::None;
    const std::string key = std::string(1, ' ').append(word).append(" ");
    const auto* found = std::ranges::find_if(kWaits, [&](const auto& entry) { return contains(entry.second, key); });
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
    for (const FunctionCost& row : slice.functions()) {
        if (names.has(row.function, Trait::Idle))
            kinds_[row.function] = Wait::Sleep;
        else if (shareOf(row.total, total[kRoot]) >= kLeastPercent && !names.has(row.function, Trait::Script))
            kinds_[row.function] = waitOf(names.name(row.function));
    }

    for (NodeId node = 1; node < tree.size();) {
        if (kinds_[tree.function[node]] == Wait::None) {
            ++node;
            continue;
        }
        nodes_.push_back(node);
        addTo(costBefore_.emplace_back(Cost{costBefore_.back()}), total[node]);
        node = tree.end[node];
    }
}

Cost Waits::costBetween(NodeId first, NodeId last) const {
    const auto before = [&](NodeId node) {
        return costBefore_[std::ranges::lower_bound(nodes_, node) - nodes_.begin()];
    };
    return before(last) - before(first);
}

} // namespace capview
