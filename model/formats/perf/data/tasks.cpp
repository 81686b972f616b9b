#include "model/formats/perf/data/tasks.h"

#include "model/io/scan.h"

#include <linux/perf_event.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <utility>

namespace capview::perf {
namespace {

constexpr std::string_view kKernelName = "[kernel.kallsyms]";
constexpr std::uint16_t kHasBuildId = 1 << 14;

bool isAnonymous(std::string_view path) {
    constexpr std::string_view kStarts[] = {"//anon",  "/dev/zero", "/anon_hugepage", "/SYSV",
                                            "/memfd:", "[anon",     "[heap",          "[stack"};
    return path.empty() ||
           std::ranges::any_of(kStarts, [&](std::string_view start) { return path.starts_with(start); });
}

} // namespace

void AddressSpace::add(const Mapping& mapping) {
    if (mapping.end <= mapping.start)
        return;
    if (mappings_.use_count() > 1)
        mappings_ = std::make_shared<Mappings>(*mappings_);
    lastFound_ = nullptr;
    Mappings& all = *mappings_;
    for (auto at = all.upper_bound(mapping.start); at != all.end() && at->second.start < mapping.end;) {
        const Mapping old = at->second;
        at = all.erase(at);
        if (old.start < mapping.start)
            all[mapping.start] = {old.start, mapping.start, old.offset, old.module};
        if (old.end > mapping.end)
            all[old.end] = {mapping.end, old.end, old.offset + (mapping.end - old.start), old.module};
    }
    all[mapping.end] = mapping;
}

const AddressSpace::Mapping* AddressSpace::find(std::uint64_t address) const {
    if (lastFound_ && address >= lastFound_->start && address < lastFound_->end)
        return lastFound_;
    const auto found = mappings_->upper_bound(address);
    return found != mappings_->end() && address >= found->second.start ? lastFound_ = &found->second : nullptr;
}

Process& Tasks::process(std::int32_t id) {
    Process*& found = processOfId_[id];
    return *(found = found ? found : &processes_.emplace_back(Process{.id = id, .name = id == 0 ? "swapper" : ""}));
}

Thread& Tasks::thread(std::int32_t processId, std::int32_t id) {
    Thread*& found = threadOfId_[id];
    // A task that is ending has lost its process's id.
    if (!found || (found->process->id != processId && processId != -1)) {
        Process& owner = process(processId);
        found = &threads_.emplace_back(Thread{id, &owner, owner.name});
    }
    return *found;
}

Thread& Tasks::active(const Record& record) {
    Thread& found = thread(record.process, record.thread);
    latest_ = std::max(latest_, record.time);
    if (found.runningSince == kUnknown && !found.hasSwitched)
        found.runningSince = record.time;
    return found;
}

void Tasks::stop(Thread& thread, Time time) {
    const Time start = std::exchange(thread.runningSince, kUnknown);
    if (start != kUnknown && start < time && (thread.running.empty() || thread.running.back().end <= start))
        thread.running.push_back({start, time});
}

void Tasks::follow(const Record& record) {
    Fields body = record.body;
    switch (record.type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        return map(record);
    case PERF_RECORD_COMM:
        return rename(record);
    case PERF_RECORD_FORK:
        return fork(record);
    case PERF_RECORD_EXIT: {
        Thread& ended = active(record);
        ended.process->hasEnded |= ended.id == ended.process->id;
        return stop(ended, record.time);
    }
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE: {
        Thread& switched = active(record);
        // The idle task runs on every processor at once.
        switched.hasSwitched = switched.id > 0;
        if (record.flags & PERF_RECORD_MISC_SWITCH_OUT)
            stop(switched, record.time);
        else
            switched.runningSince = record.time;
        return;
    }
    case PERF_RECORD_KSYMBOL: {
        const std::uint64_t start = body.u64(), size = body.u32();
        body.u32();
        return kernel_.add({start, start + size, 0, &modules_.add(Module::Kind::KernelProgram, body.text(), 0)});
    }
    default:
        return;
    }
}

void Tasks::finish() {
    const bool hasSwitches = std::ranges::any_of(threads_, &Thread::hasSwitched);
    for (Thread& each : threads_) {
        stop(each, latest_);
        if (!hasSwitches || each.id <= 0)
            each.running.clear();
    }
}

Count Tasks::survivorsOf(std::int32_t process) const {
    const auto found = processOfId_.find(process);
    if (found == processOfId_.end() || !found->second->hasEnded)
        return 0;
    return std::ranges::count_if(processes_, [](const Process& each) { return each.parent && !each.hasEnded; });
}

Module& Tasks::kernelModule() {
    return *(kernelModule_ = kernelModule_ ? kernelModule_ : &modules_.add(Module::Kind::Kernel, kKernelName, 0));
}

void Tasks::map(const Record& record) {
    Fields body = record.body;
    const std::int32_t processId = body.part(8).u32();
    const std::uint64_t start = body.u64();
    AddressSpace::Mapping mapping{start, start + body.u64(), body.u64(), nullptr};
    std::string buildId;
    Module::Inode inode;
    if (record.type == PERF_RECORD_MMAP2) {
        Fields file = body.part(32);
        if (const std::string_view id = record.flags & kHasBuildId ? file.bytes(24) : ""; !id.empty()) {
            buildId = code::hexDigits(id.substr(4, static_cast<std::uint8_t>(id[0])));
        } else {
            const std::uint32_t major = file.u32(), minor = file.u32();
            inode = {makedev(major, minor), file.u64(), file.u64()};
        }
    }
    std::string_view path = body.text();
    const int mode = record.flags & PERF_RECORD_MISC_CPUMODE_MASK;
    if (mode == PERF_RECORD_MISC_KERNEL)
        return mapInKernel(mapping, path, buildId);
    if ((record.flags & PERF_RECORD_MISC_MMAP_DATA) || mode == PERF_RECORD_MISC_GUEST_KERNEL)
        return;

    Process& owner = process(processId);
    if (isAnonymous(path)) {
        mapping.offset = mapping.start;
        mapping.module = &modules_.add(Module::Kind::Jit, "/tmp/perf-" + std::to_string(processId) + ".map", processId);
    } else if (path.starts_with('[')) {
        // A 32-bit program has another vdso than the one that can be found.
        const bool isVdso = path == "[vdso]" && start >> 32 != 0;
        mapping.module = &modules_.add(isVdso ? Module::Kind::Vdso : Module::Kind::Unknown, path, processId);
    } else {
        if (constexpr std::string_view kDeleted = " (deleted)"; path.ends_with(kDeleted))
            path.remove_suffix(kDeleted.size());
        mapping.module = &modules_.add(Module::Kind::File, path, processId, buildId, inode);
        // The kernel keeps only the start of a long name.
        constexpr std::size_t kLongestName = 15;
        if (std::exchange(owner.awaitsProgram, false) && owner.name.size() == kLongestName &&
            lastPathPart(path).starts_with(owner.name))
            owner.name = lastPathPart(path);
    }
    owner.memory.add(mapping);
}

void Tasks::mapInKernel(AddressSpace::Mapping mapping, std::string_view path, std::string_view buildId) {
    if (skipPrefix(path, kKernelName)) {
        kernelLandmark_ = {std::string(path), mapping.offset};
        kernelModule_ = &modules_.add(Module::Kind::Kernel, kKernelName, 0, buildId);
        return;
    }
    const std::string_view name = lastPathPart(path);
    mapping.offset = mapping.start;
    mapping.module = &modules_.add(
        Module::Kind::KernelModule,
        name.starts_with('[') ? std::string(name) : '[' + std::string(name.substr(0, name.find(".ko"))) + ']', 0);
    kernel_.add(mapping);
}

void Tasks::rename(const Record& record) {
    Fields body = record.body;
    const std::int32_t processId = body.u32(), id = body.u32();
    Thread& named = thread(processId, id);
    Process& owner = *named.process;
    named.name = body.text();
    const bool isExec = record.flags & PERF_RECORD_MISC_COMM_EXEC;
    if (isExec) {
        owner.memory = {};
        active(record);
    }
    if (id == processId) {
        owner.name = named.name;
        owner.awaitsProgram = isExec || record.time == kUnknown;
    }
}

void Tasks::fork(const Record& record) {
    Fields body = record.body;
    const std::int32_t processId = body.u32(), parentId = body.u32(), id = body.u32(), parentThread = body.u32();
    // perf makes up such records for the tasks that were there before it.
    if ((record.flags & PERF_RECORD_MISC_FORK_EXEC) || record.time == kUnknown) {
        if (processId != parentId && record.event->marksAllRecords)
            process(processId).parentId = parentId;
        if (record.event->marksAllRecords)
            return;
    }
    const Thread& parent = thread(parentId, parentThread);
    if (processId != parentId)
        processOfId_[processId] =
            &processes_.emplace_back(Process{processId, parent.process, parentId, parent.name, parent.process->memory});
    Thread* child = &threads_.emplace_back(Thread{id, &process(processId), parent.name});
    threadOfId_[id] = child;
}

} // namespace capview::perf
