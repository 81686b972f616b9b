#include "model/formats/perf/data/stacks.h"

#include "model/base/limits.h"

#include <linux/perf_event.h>

#include <algorithm>
#include <utility>

namespace capview::perf {
namespace {

constexpr std::uint64_t kPageBytes = 4096;
constexpr auto kDeferredContext = static_cast<std::uint64_t>(-640);

code::StackWalk::Registers registersOf(const code::Processor& processor, std::uint64_t present, Fields values) {
    code::StackWalk::Registers registers{};
    for (std::size_t index = 0; index < registers.size(); ++index) {
        if (!(present >> index & 1))
            continue;
        const std::uint64_t value = values.u64();
        if (processor.perfRegisters.empty())
            registers[index] = value;
        else if (index < processor.perfRegisters.size() && processor.perfRegisters[index] >= 0)
            registers[processor.perfRegisters[index]] = value & processor.addressMask;
    }
    return registers;
}

/// Not every program's first instructions have an unwind table that says that nothing called them.
bool isEntry(const Location& location) {
    constexpr std::uint64_t kEntryBytes = 96;
    return location.module->binary && location.address - location.module->binary->file().entry() < kEntryBytes;
}

} // namespace

bool Stacks::addSample(const Record& record) {
    SampleContent content;
    if (!content.read(record))
        return false;
    Thread& thread = tasks_.active(record);
    const int mode = record.flags & PERF_RECORD_MISC_CPUMODE_MASK;
    path_.clear();
    waits_.reset();
    followChain(content.chain, thread, mode);
    const std::size_t chainLength = path_.size() - (waits_ ? 1 : 0);
    if (mode == PERF_RECORD_MISC_KERNEL && path_.empty())
        path_.push_back(inKernel(record.instruction));
    if (content.registers.size() > 0 && (record.event->sampleFields & PERF_SAMPLE_STACK_USER) &&
        (mode != PERF_RECORD_MISC_USER || path_.empty()))
        unwind(record, content, thread);
    else if (record.event->branchFields & PERF_SAMPLE_BRANCH_CALL_STACK)
        followBranches(record, content, thread);
    else if (const std::size_t most = record.event->mostFrames;
             chainLength == (most ? most : std::size_t{PERF_MAX_STACK_DEPTH}) && !waits_)
        path_.push_back(Modules::kCutOff);
    if (path_.empty() && (record.event->sampleFields & PERF_SAMPLE_IP))
        path_.push_back(mode == PERF_RECORD_MISC_USER ? inProgram(*thread.process, record.instruction)
                                                      : Modules::kNowhere);
    weigh(record, content, thread);
    return true;
}

LocationId Stacks::inKernel(std::uint64_t address) {
    const AddressSpace::Mapping* mapping = tasks_.kernel().find(address);
    return mapping ? modules_.locate(*mapping->module, address - mapping->start + mapping->offset)
                   : modules_.locate(tasks_.kernelModule(), address);
}

LocationId Stacks::inProgram(const Process& process, std::uint64_t address) {
    const AddressSpace::Mapping* mapping = process.memory.find(address);
    return mapping ? modules_.locate(*mapping->module, address - mapping->start + mapping->offset) : Modules::kNowhere;
}

/// A return address may lie in the next line or function, so a caller's place is the byte before it.
void Stacks::followChain(Fields chain, const Thread& thread, int mode) {
    std::uint64_t context = mode == PERF_RECORD_MISC_KERNEL ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
    for (std::uint64_t back = 0; chain.size() > 0;) {
        const std::uint64_t address = chain.u64();
        if (address == kDeferredContext) {
            waits_ = {.cookie = chain.u64()};
            return path_.push_back(Modules::kCutOff);
        }
        if (address >= PERF_CONTEXT_MAX) {
            context = address;
            back = 0;
        } else if (address != 0) {
            const std::uint64_t place = address - std::exchange(back, 1);
            path_.push_back(context == PERF_CONTEXT_KERNEL ? inKernel(place)
                            : context == PERF_CONTEXT_USER ? inProgram(*thread.process, place)
                                                           : Modules::kNowhere);
        }
    }
}

/// The processor's own list of the calls that have not returned.
void Stacks::followBranches(const Record& record, const SampleContent& content, const Thread& thread) {
    if (content.branches.size() == 0)
        return;
    std::erase_if(path_, [&](LocationId id) { return modules_.locations()[id].module->kind < Module::Kind::Kernel; });
    Fields branches = content.branches, innermost = branches;
    innermost.u64();
    path_.push_back(inProgram(*thread.process, path_.empty() ? record.instruction : innermost.u64()));
    while (branches.size() > 0)
        path_.push_back(inProgram(*thread.process, branches.part(24).u64()));
}

void Stacks::unwind(const Record& record, const SampleContent& content, Thread& thread) {
    const Process& process = *thread.process;
    const code::Processor* processor =
        code::processorOf({header_.architecture, record.event->userRegisters, content.isProgram32Bit});
    if (!processor) {
        if (path_.empty())
            path_.push_back(inProgram(process, record.instruction));
        return path_.push_back(Modules::kCutOff);
    }
    const auto registers = registersOf(*processor, record.event->userRegisters, content.registers);
    code::StackWalk walk(*processor, registers, registers[processor->instructionPointer], content.stack);
    const std::uint64_t top = walk.stackPointer();
    // While the kernel starts a program, the registers are still those of the one before.
    if (!path_.empty() && !process.memory.find(walk.instruction()))
        return;
    largeFrames_.clear();
    const std::size_t mostFrames = path_.size() + content.stack.size() / 4 + 2;
    for (bool wasInterrupted = true; path_.size() < mostFrames;) {
        LocationId location = inProgram(process, walk.instruction() - !wasInterrupted);
        if (location == Modules::kNowhere && !wasInterrupted)
            break;
        const code::UnwindRule* rule = modules_.ruleAt(location, *processor);
        if (rule && rule->isSignalFrame)
            location = inProgram(process, walk.instruction());
        path_.push_back(location);
        if (rule ? rule->isOutermost : isEntry(modules_.locations()[location]))
            return finishWaiting(thread, [&](const Unfinished& earlier) {
                const auto found =
                    std::ranges::find(largeFrames_, earlier.outermost, &std::pair<std::size_t, Activation>::second);
                return found == largeFrames_.end() ? std::nullopt : std::optional(found->first);
            });
        const std::uint64_t inner = walk.stackPointer();
        if (!(rule ? walk.step(*rule) : stepWithoutRule(walk, process, wasInterrupted))) {
            const std::uint64_t reach = walk.frameBase() - top;
            if (rule && live_ && reach > content.stack.size() && reach <= content.stackAskedFor) {
                live_->touchStack(process.id, top + content.stack.size(), walk.frameBase());
                waits_ = {activationOf(location, walk.frameBase())};
            }
            break;
        }
        if (walk.instruction() == 0)
            return;
        if (live_ && walk.stackPointer() - inner >= kPageBytes)
            largeFrames_.emplace_back(path_.size(), activationOf(location, walk.stackPointer()));
        wasInterrupted = rule && rule->isSignalFrame;
    }
    if (!isEntry(modules_.locations()[path_.back()]))
        path_.push_back(Modules::kCutOff);
}

bool Stacks::stepWithoutRule(code::StackWalk& walk, const Process& process, bool isInnermost) {
    const Module& module = *modules_.locations()[path_.back()].module;
    // Compiled code without a table is a linker's stub. Code whose file is gone may use the frame pointer for anything.
    if (code::StackWalk trial = walk;
        isInnermost && module.binary && trial.stepOutOfStub() && process.memory.find(trial.instruction()))
        return walk.stepOutOfStub();
    return (module.binary || module.kind != Module::Kind::File) && walk.stepByFramePointer() && walk.instruction() != 0;
}

Stacks::Activation Stacks::activationOf(LocationId id, std::uint64_t base) const {
    const Location& location = modules_.locations()[id];
    return {location.module->binary ? location.module->binary->unwindRangeAt(location.address) : nullptr, base};
}

/// Gives waiting samples the callers that `path_` has from some place on.
void Stacks::finishWaiting(Thread& thread,
                           const std::function<std::optional<std::size_t>(const Unfinished&)>& callersFrom) {
    const auto found = unfinished_.find(&thread);
    if (found == unfinished_.end())
        return;
    std::erase_if(found->second, [&](Unfinished& earlier) {
        const std::optional<std::size_t> first = callersFrom(earlier);
        if (!first)
            return false;
        earlier.path.pop_back();
        earlier.path.insert(earlier.path.end(), path_.begin() + *first, path_.end());
        const StackId stack = intern(earlier.path);
        for (std::size_t index = earlier.firstSample; index < earlier.endOfSamples; ++index)
            thread.samples[index].stack = stack;
        return true;
    });
    if (found->second.empty())
        unfinished_.erase(found);
}

void Stacks::addDeferredChain(const Record& record) {
    Fields body = record.body;
    const std::uint64_t cookie = body.u64();
    Thread& thread = tasks_.active(record);
    path_.clear();
    followChain(body.part(body.u64(), 8), thread, PERF_RECORD_MISC_USER);
    finishWaiting(thread, [&](const Unfinished& earlier) {
        return earlier.cookie == cookie ? std::optional<std::size_t>(0) : std::nullopt;
    });
}

void Stacks::weigh(const Record& record, const SampleContent& content, Thread& thread) {
    const StackId stack = intern(path_);
    const std::size_t first = thread.samples.size();
    const auto add = [&](const Event& event, std::uint64_t period) {
        if (++samples_ > limits::kNodes)
            limits::refuse(limits::kNodes, "samples");
        if (period > std::numeric_limits<Cost>::max())
            refuseOverflow();
        thread.samples.push_back({record.time, static_cast<Cost>(period), stack,
                                  static_cast<std::uint16_t>(event.index),
                                  static_cast<std::int16_t>(record.processor)});
    };
    if (content.counters.empty())
        add(*record.event, content.period);
    for (const auto& [id, count] : content.counters) {
        // Each thread has counters of its own if they are inherited.
        const std::uint64_t counter = record.event->isInherited ? Scramble()(id) + thread.id : id;
        const std::uint64_t before = std::exchange(lastCounts_[counter], count);
        if (const Event* event = header_.eventWithId(id); event && count > before)
            add(*event, count - before);
    }
    if (!waits_)
        return;
    waits_->path = path_;
    waits_->time = record.time;
    waits_->firstSample = first;
    waits_->endOfSamples = thread.samples.size();
    // The longer a sample has waited, the likelier it is that the frame belongs to another call by now.
    constexpr Time kLongestWait = 500'000'000;
    std::deque<Unfinished>& waiting = unfinished_[&thread];
    waiting.push_back(std::move(*waits_));
    while (waiting.front().cookie == 0 && waiting.front().time < std::max<Time>(record.time, 0) - kLongestWait &&
           waiting.size() > 1)
        waiting.pop_front();
}

StackId Stacks::intern(std::span<const LocationId> path) {
    // Neighbouring samples mostly share their outer calls.
    std::size_t depth = 0;
    while (depth < std::min(path.size(), lastInterned_.size()) &&
           frames_[lastInterned_[depth]].location == path[path.size() - 1 - depth])
        ++depth;
    lastInterned_.resize(depth);
    for (; depth < path.size(); ++depth) {
        const Frame frame{depth ? lastInterned_.back() : kEmpty, path[path.size() - 1 - depth]};
        const auto [found, isNew] =
            frameIds_.try_emplace(std::uint64_t{frame.caller} << 32 | frame.location, frames_.size());
        if (isNew && frames_.size() == limits::kNodes)
            limits::refuse(limits::kNodes, "call paths");
        if (isNew)
            frames_.push_back(frame);
        lastInterned_.push_back(found->second);
    }
    return path.empty() ? kEmpty : lastInterned_.back();
}

} // namespace capview::perf
