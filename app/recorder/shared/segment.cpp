#include "app/recorder/shared/segment.h"

#include "app/recorder/shared/handshake.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/shm.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

namespace capview::recorder {
namespace {

constexpr const char* kFileName = "capview-recording";
/// The `Recording` and its text.
constexpr std::size_t kHeadSize = 8 << 20;
static_assert(sizeof(Recording) < Window::kFirstSize);

// An odd remainder in the size tells recordings from other programs' memory without attaching to that.
constexpr std::size_t kSizeStep = 4096;
constexpr std::size_t kSizeMark = 0xca9;

std::size_t sizeFor(NodeIndex nodeCapacity) {
    const std::size_t nodeBytes = std::max(nodeCapacity * sizeof(Node), Window::kFirstSize);
    return kHeadSize + (nodeBytes / kSizeStep + 1) * kSizeStep + kSizeMark;
}

bool isSizeOfRecording(std::size_t size) {
    return size >= sizeFor(0) && size % kSizeStep == kSizeMark;
}

std::optional<Segment> ifRecording(std::optional<Segment> segment) {
    return segment && (*segment)->magic == Recording::kMagic ? std::move(segment) : std::nullopt;
}

bool hasSpareIds() {
    shm_info used{};
    shminfo limits{};
    return shmctl(0, SHM_INFO, reinterpret_cast<shmid_ds*>(&used)) >= 0 &&
           shmctl(0, IPC_INFO, reinterpret_cast<shmid_ds*>(&limits)) >= 0 &&
           static_cast<std::uint64_t>(used.used_ids) < limits.shmmni / 4;
}

bool isLinkToRecording(const std::string& path) {
    std::array<char, 64> target{};
    return readlink(path.c_str(), target.data(), target.size() - 1) > 0 &&
           std::string_view(target.data()).starts_with(std::string("/memfd:") + kFileName);
}

} // namespace

Segment Segment::trimmed(void* whole, std::size_t size) {
    char* head = static_cast<char*>(whole);
    munmap(head + Window::kFirstSize, kHeadSize - Window::kFirstSize);
    munmap(head + kHeadSize + Window::kFirstSize, size - kHeadSize - Window::kFirstSize);
    Segment segment;
    segment.head_ = {head, kHeadSize};
    segment.nodes_ = {head + kHeadSize, size - kHeadSize - kSizeMark};
    return segment;
}

std::optional<Segment> Segment::fromFile(int file, std::size_t size) {
    const auto window = [&](off_t offset, std::size_t whole) {
        void* first = mmap(nullptr, Window::kFirstSize, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
        return first == MAP_FAILED ? Window() : Window(first, whole);
    };
    Segment segment;
    segment.head_ = window(0, kHeadSize);
    segment.nodes_ = window(kHeadSize, size - kHeadSize - kSizeMark);
    return segment.head_.first() && segment.nodes_.first() ? std::optional(std::move(segment)) : std::nullopt;
}

void Segment::initialise(NodeIndex nodeCapacity) const {
    Recording& recording = **this;
    recording.token = randomNumber();
    recording.process = getpid();
    recording.nodeCapacity = nodeCapacity;
    recording.nodeCount = kLostNode + 1;
    recording.magic = Recording::kMagic;
}

std::optional<Segment> Segment::createFile(NodeIndex nodeCapacity, Descriptor& forProgram) {
    const std::size_t size = sizeFor(nodeCapacity);
    Descriptor file(memfd_create(kFileName, MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (!file || fchmod(file.get(), 0600) != 0 || ftruncate(file.get(), static_cast<off_t>(size)) != 0 ||
        fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL) != 0)
        return std::nullopt;
    // A mapping keeps its file open, and so this lock lasts exactly as long as the program has the memory.
    Descriptor locked(open(pathOfDescriptor(file.get()).c_str(), O_RDWR | O_CLOEXEC));
    auto segment = locked && flock(locked.get(), LOCK_SH) == 0 ? fromFile(file.get(), size) : std::nullopt;
    if (segment) {
        segment->initialise(nodeCapacity);
        segment->file_ = std::move(file);
        forProgram = std::move(locked);
    }
    return segment;
}

std::optional<Segment> Segment::createSystemV(NodeIndex nodeCapacity) {
    const std::size_t size = sizeFor(nodeCapacity);
    const int id = hasSpareIds() ? shmget(IPC_PRIVATE, size, IPC_CREAT | SHM_NORESERVE | 0600) : -1;
    if (id < 0)
        return std::nullopt;
    void* whole = shmat(id, nullptr, 0);
    // Linux still lets its owner attach to it, and frees it with the last attachment.
    shmctl(id, IPC_RMID, nullptr);
    if (whole == MAP_FAILED)
        return std::nullopt;
    Segment segment = trimmed(whole, size);
    segment.id_ = id;
    segment.initialise(nodeCapacity);
    return segment;
}

std::optional<Segment> Segment::createUnnamed(NodeIndex nodeCapacity) {
    const std::size_t size = sizeFor(nodeCapacity);
    void* whole = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (whole == MAP_FAILED)
        return std::nullopt;
    Segment segment = trimmed(whole, size);
    segment.initialise(nodeCapacity);
    return segment;
}

std::optional<Segment> Segment::map(int file) {
    const off_t size = lseek(file, 0, SEEK_END);
    return size > 0 && isSizeOfRecording(size) ? ifRecording(fromFile(file, size)) : std::nullopt;
}

std::optional<Segment> Segment::attach(int id) {
    shmid_ds status{};
    if (shmctl(id, IPC_STAT, &status) != 0 || !(status.shm_perm.mode & SHM_DEST) ||
        !isSizeOfRecording(status.shm_segsz))
        return std::nullopt;
    void* whole = shmat(id, nullptr, 0);
    if (whole == MAP_FAILED)
        return std::nullopt;
    Segment segment = trimmed(whole, status.shm_segsz);
    segment.id_ = id;
    return ifRecording(std::move(segment));
}

std::vector<Segment> Segment::all() {
    std::vector<Segment> segments;
    const auto addIfRunning = [&](std::optional<Segment> segment, int process) {
        if (segment && (*segment)->state().word != 0 && process > 0 && kill(process, 0) == 0)
            segments.push_back(std::move(*segment));
    };
    shm_info info{};
    const int last = shmctl(0, SHM_INFO, reinterpret_cast<shmid_ds*>(&info));
    for (int index = 0; index <= last; ++index) {
        shmid_ds status{};
        if (const int id = shmctl(index, SHM_STAT, &status); id >= 0 && status.shm_perm.cuid == geteuid())
            addIfRunning(attach(id), status.shm_cpid);
    }
    for (const std::string& entry : namesIn("/proc")) {
        const std::string process = "/proc/" + entry;
        if (readFile(process + "/comm") != std::string(kKeeperName) + '\n')
            continue;
        for (const std::string& number : namesIn(process + "/fd")) {
            const std::string path = (process + "/fd/").append(number);
            const Descriptor file(isLinkToRecording(path) ? open(path.c_str(), O_RDWR | O_CLOEXEC) : -1);
            struct stat status{};
            if (auto segment = map(file.get());
                segment && fstat(file.get(), &status) == 0 && status.st_uid == geteuid()) {
                const int id = (*segment)->process;
                addIfRunning(std::move(segment), id);
            }
        }
    }
    return segments;
}

bool Segment::isShared() const {
    if (file_)
        return flock(file_.get(), LOCK_EX | LOCK_NB) != 0;
    shmid_ds status{};
    return shmctl(id_, IPC_STAT, &status) == 0 && status.shm_nattch > head_.viewCount() + nodes_.viewCount();
}

void Segment::blank() const {
    head_.blank();
    nodes_.blank();
}

std::span<Node> Segment::usedNodes() const {
    const Recording& recording = **this;
    const auto count =
        std::min<std::uint64_t>({recording.nodeCount, recording.nodeCapacity, nodes_.whole() / sizeof(Node)});
    Node* first = nodes(count);
    if (!first)
        throw std::bad_alloc();
    return {first, count};
}

std::vector<ThreadRecord*> Segment::threads() const {
    NodeIndex index = (*this)->lastThread;
    const std::span<Node> used = usedNodes();
    std::vector<ThreadRecord*> records;
    for (; index != kLostNode && index < used.size() && records.size() < used.size(); index = records.back()->previous)
        records.push_back(&ThreadRecord::in(used[index]));
    std::ranges::reverse(records);
    return records;
}

char* Segment::text(std::size_t size) const {
    char* head = head_.covering(sizeof(Recording) + size);
    return head ? head + sizeof(Recording) : nullptr;
}

TextOffset Segment::addText(std::string_view value) const {
    const TextOffset offset = (*this)->textSize + 1;
    char* all = text(offset + value.size() + 1);
    if (!all)
        return 0;
    std::ranges::copy(value, all + offset);
    (*this)->textSize = offset + value.size();
    return offset;
}

void Segment::addNote(std::string_view line) const {
    Recording& recording = **this;
    const auto used = recording.usedNotes();
    if (std::ranges::any_of(used, [&](TextOffset note) { return textAt(note) == line; }))
        return;
    const TextOffset added = used.size() < recording.notes.size() ? addText(line) : 0;
    if (added == 0) {
        ++recording.lostNotes;
        return;
    }
    recording.notes[used.size()] = added;
    ++recording.noteCount;
}

std::string_view Segment::textAt(TextOffset offset) const {
    const std::size_t size = (*this)->textSize;
    const char* all = offset < size ? text(size) : nullptr;
    return all ? std::string_view(all + offset, strnlen(all + offset, size - offset)) : std::string_view();
}

void Segment::inherit(const Segment& parent) const {
    Recording& own = **this;
    own.program = parent->program;
    // The parent runs on and may add more. Whatever a count covers is complete, and so is the text it refers to.
    std::ranges::copy(parent->usedNotes(), own.notes.begin());
    own.noteCount = parent->usedNotes().size();
    const auto modules = parent->usedModules();
    std::ranges::copy(modules, own.modules.begin());
    own.moduleCount = modules.size();
    const std::uint32_t size = parent->textSize;
    if (parent.text(size) && text(size)) {
        std::copy_n(parent.text(size), size, text(size));
        own.textSize = size;
    }
}

} // namespace capview::recorder
