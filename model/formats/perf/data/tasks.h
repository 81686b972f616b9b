#pragma once

#include "model/formats/perf/data/modules.h"
#include "model/formats/perf/data/record.h"

namespace capview::perf {

/// Which module's code lies where.
class AddressSpace {
public:
    struct Mapping {
        std::uint64_t start, end, offset;
        Module* module;
    };

    /// It replaces whatever it overlaps.
    void add(const Mapping& mapping);
    /// Null if there is none.
    const Mapping* find(std::uint64_t address) const;

private:
    using Mappings = std::map<std::uint64_t, Mapping>; ///< By their ends.

    /// A forked process shares these with its parent until either changes them.
    std::shared_ptr<Mappings> mappings_ = std::make_shared<Mappings>();
    mutable const Mapping* lastFound_ = nullptr;
};

using StackId = std::uint32_t;

struct Sample {
    Time time;
    Cost period;
    StackId stack;
    std::uint16_t event;
    std::int16_t processor; ///< -1 if it is not known.
};

struct Process {
    std::int32_t id;
    const Process* parent = nullptr;
    std::int32_t parentId = 0;
    std::string name;
    AddressSpace memory;
    bool awaitsProgram = false; ///< Its next file is the program's own.
    bool hasEnded = false;
};

struct Thread {
    std::int32_t id;
    Process* process;
    std::string name; ///< The last: the first is often that of the program that started it.
    std::vector<Sample> samples;
    std::vector<TimeRange> running;
    Time runningSince = kUnknown;
    bool hasSwitched = false;
};

/// The processes and threads of a recording, as its records change them. An id that is used again is another task.
class Tasks {
public:
    explicit Tasks(Modules& modules) : modules_(modules) {}

    /// Takes any record but a sample.
    void follow(const Record& record);
    /// Finds or adds one, and notes that it is running.
    Thread& active(const Record& record);
    /// Stops the threads that are still running.
    void finish();

    /// How many other processes were left when this one had ended; 0 if it never did.
    Count survivorsOf(std::int32_t process) const;

    std::deque<Thread>& threads() { return threads_; }
    const AddressSpace& kernel() const { return kernel_; }
    /// The kernel's own module, and a symbol of it with the address that it had.
    Module& kernelModule();
    const std::pair<std::string, code::Address>& kernelLandmark() const { return kernelLandmark_; }

private:
    Process& process(std::int32_t id);
    Thread& thread(std::int32_t processId, std::int32_t id);
    void map(const Record& record);
    void mapInKernel(AddressSpace::Mapping mapping, std::string_view path, std::string_view buildId);
    void rename(const Record& record);
    void fork(const Record& record);
    static void stop(Thread& thread, Time time);

    Modules& modules_;
    std::deque<Process> processes_;
    std::deque<Thread> threads_;
    IdMap<std::uint32_t, Process*> processOfId_;
    IdMap<std::uint32_t, Thread*> threadOfId_;
    AddressSpace kernel_;
    Module* kernelModule_ = nullptr;
    std::pair<std::string, code::Address> kernelLandmark_;
    Time latest_ = kUnknown;
};

} // namespace capview::perf
