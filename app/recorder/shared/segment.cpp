#include "app/recorder/shared/segment.h"

#include <sys/mman.h>
#include <sys/random.h>
#include <sys/shm.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <utility>

namespace capview::recorder {
namespace {

// An odd remainder in the size tells recordings from other programs' memory without attaching to that.
constexpr std::size_t kSizeStep = 4096;
constexpr std::size_t kSizeMark = 0xca9;

bool looksLikeRecording(const shmid_ds& status) {
    return status.shm_perm.cuid == geteuid() && (status.shm_perm.mode & SHM_DEST) &&
           status.shm_segsz > sizeof(Recording) && status.shm_segsz % kSizeStep == kSizeMark;
}

bool failed(const void* address) {
    return reinterpret_cast<std::intptr_t>(address) == -1;
}

std::uint64_t newToken() {
    std::uint64_t token = 0;
    if (getrandom(&token, sizeof token, GRND_NONBLOCK) != sizeof token)
        token = static_cast<std::uint64_t>(getpid()) << 40 ^ readClock(Clock::Monotonic);
    return token;
}

} // namespace

Segment::Segment(int id, void* address, std::size_t size)
    : id_(id), recording_(static_cast<Recording*>(address)), size_(size) {
    // A core dump would otherwise write out every untouched page.
    madvise(address, size, MADV_DONTDUMP);
}

Segment::Segment(Segment&& other) noexcept
    : id_(other.id_), recording_(std::exchange(other.recording_, nullptr)), size_(other.size_) {}

Segment& Segment::operator=(Segment&& other) noexcept {
    std::swap(id_, other.id_);
    std::swap(recording_, other.recording_);
    std::swap(size_, other.size_);
    return *this;
}

Segment::~Segment() {
    if (recording_)
        shmdt(recording_);
}

std::optional<Segment> Segment::create(NodeIndex nodeCapacity) {
    const std::size_t size =
        ((sizeof(Recording) + nodeCapacity * sizeof(Node)) / kSizeStep + 1) * kSizeStep + kSizeMark;
    const int id = shmget(IPC_PRIVATE, size, IPC_CREAT | SHM_NORESERVE | 0600);
    if (id < 0)
        return std::nullopt;
    void* address = shmat(id, nullptr, 0);
    shmctl(id, IPC_RMID, nullptr);
    if (failed(address))
        return std::nullopt;
    Segment segment(id, address, size);
    segment->token = newToken();
    segment->process = getpid();
    segment->nodeCapacity = nodeCapacity;
    segment->nodeCount = kLostNode + 1;
    return segment;
}

std::optional<Segment> Segment::attach(int id) {
    shmid_ds status{};
    if (shmctl(id, IPC_STAT, &status) != 0 || !looksLikeRecording(status))
        return std::nullopt;
    void* address = shmat(id, nullptr, 0);
    if (failed(address))
        return std::nullopt;
    Segment segment(id, address, status.shm_segsz);
    if (segment->magic != Recording::kMagic)
        return std::nullopt;
    return segment;
}

std::vector<Segment> Segment::all() {
    std::vector<Segment> segments;
    shm_info info{};
    const int last = shmctl(0, SHM_INFO, reinterpret_cast<shmid_ds*>(&info));
    for (int index = 0; index <= last; ++index) {
        shmid_ds status{};
        const int id = shmctl(index, SHM_STAT, &status);
        if (auto segment = attach(id); segment && status.shm_cpid > 0 && kill(status.shm_cpid, 0) == 0)
            segments.push_back(std::move(*segment));
    }
    return segments;
}

bool Segment::isShared() const {
    shmid_ds status{};
    return shmctl(id_, IPC_STAT, &status) == 0 && status.shm_nattch > 1;
}

std::span<Node> Segment::usedNodes() const {
    const std::uint64_t room = (size_ - sizeof(Recording)) / sizeof(Node);
    return {recording_->nodes(), std::min(recording_->nodeCount.load(), room)};
}

bool Segment::replaceWith(const Segment& other) {
    if (failed(shmat(other.id_, recording_, SHM_REMAP)))
        return false;
    id_ = other.id_;
    madvise(recording_, size_, MADV_DONTDUMP);
    return true;
}

} // namespace capview::recorder
