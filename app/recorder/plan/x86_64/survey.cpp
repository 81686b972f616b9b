#include "app/recorder/plan/x86_64/survey.h"

#include "app/recorder/plan/x86_64/instruction.h"
#include "model/base/parallel.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <queue>
#include <utility>

namespace capview::recorder {
namespace {

using code::Address;
using Flow = Instruction::Flow;
using Base = Instruction::Base;
using Effect = Instruction::Effect;
using Reference = Survey::Reference;
using Kind = Reference::Kind;

template <typename T>
T valueAt(std::string_view bytes, std::size_t offset) {
    T value;
    std::memcpy(&value, bytes.data() + offset, sizeof value);
    return value;
}

/// Follows how far the return address lies above the stack pointer and the frame pointer, down a function's text.
class StackHeight {
public:
    /// To be called for each instruction in turn. Returns whether it uses the return address.
    bool step(const Instruction& instruction) {
        arriveAt(instruction.address);
        const Height base = instruction.base == Base::Stack   ? now_.stack
                            : instruction.base == Base::Frame ? now_.frame
                                                              : kUnknown;
        const bool pops =
            instruction.effect == Effect::Grows && now_.stack == 0 && instruction.growth == -8 && !hasJumped_;
        const bool uses = pops || (base == instruction.offset && !instruction.onlyTakesAddress);
        apply(instruction);
        return uses;
    }

private:
    using Height = std::int64_t;
    static constexpr Height kUnknown = std::numeric_limits<Height>::min();

    struct State {
        Height stack = 0;
        Height frame = kUnknown;

        auto operator<=>(const State&) const = default;
    };

    void arriveAt(Address address) {
        // Code that no branch has led to yet is a case of a switch, a landing pad or the body of a loop.
        if (!isReached_)
            now_ = inBody_;
        for (; !ahead_.empty() && ahead_.top().first <= address; ahead_.pop()) {
            if (ahead_.top().first == address)
                now_ = ahead_.top().second;
        }
    }

    void apply(const Instruction& instruction) {
        if (instruction.effect == Effect::Grows && now_.stack != kUnknown)
            now_.stack += instruction.growth;
        else if (instruction.effect == Effect::SetsFrame && now_.stack == 8)
            now_.frame = now_.stack;
        else if (instruction.effect == Effect::Leaves || instruction.effect == Effect::LosesStack)
            now_.stack = kUnknown;

        const bool isBranch = instruction.flow == Flow::Jump || instruction.flow == Flow::Branch;
        if (isBranch && instruction.target > instruction.address)
            ahead_.emplace(instruction.target, now_);
        if (instruction.flow != Flow::Next && instruction.flow != Flow::End && now_.stack != 0 && inBody_ == State{})
            inBody_ = now_;
        isReached_ = instruction.goesOn();
        hasJumped_ |= instruction.flow != Flow::Next;
    }

    State now_;
    State inBody_;
    bool isReached_ = true;
    bool hasJumped_ = false;
    std::priority_queue<std::pair<Address, State>, std::vector<std::pair<Address, State>>, std::greater<>> ahead_;
};

/// Decodes one routine, or the code between two.
class Sweep {
public:
    Sweep(const ModuleCode& module, std::uint32_t routine, Address begin, Address end, std::vector<Reference>& found)
        : module_(module), routine_(routine), begin_(begin), end_(end), found_(found) {}

    Survey::Habits run() && {
        const std::string_view bytes = ModuleCode::bytesAt(module_.code, begin_).substr(0, end_ - begin_);
        for (std::size_t offset = 0; offset < bytes.size();) {
            const auto instruction = decode(bytes.substr(offset), begin_ + offset);
            if (instruction && !instruction->isPadding)
                see(*instruction, bytes.substr(offset));
            habits_.isIrregular |= !instruction;
            offset += instruction ? instruction->size : 1;
        }
        if (jumpsIndirectly_)
            followTables();
        return habits_;
    }

private:
    bool isOwn(Address address) const { return address >= begin_ && address < end_; }
    bool isCode(Address address) const {
        const ModuleCode::Region& last = module_.code.back();
        return address >= module_.code.front().address && address < last.address + last.bytes.size();
    }

    void add(Address target, Kind kind, const Instruction& direct = {}) {
        const bool isFarInside = routine_ != Reference::kNoRoutine && isOwn(target) && target - begin_ > kLongestMove;
        if (!isFarInside && isCode(target))
            found_.push_back({target, direct.end(), routine_, kind, direct.size >= Patch::kSize});
    }

    void see(const Instruction& instruction, std::string_view bytes) {
        habits_.usesReturnAddress |= height_.step(instruction);
        seeFlags(instruction);
        if (instruction.base == Base::Stack && instruction.offset < 0 && !instruction.onlyTakesAddress &&
            !std::exchange(usesRedZone_, true))
            habits_.isIrregular |= readsMemory(bytes);
        jumpsIndirectly_ |= instruction.flow == Flow::IndirectJump;

        if (instruction.flow == Flow::Call) {
            // A call into its own middle is a way to learn or to replace a return address.
            habits_.usesReturnAddress |= isOwn(instruction.target) && instruction.target != begin_;
            add(instruction.target, Kind::Call, instruction);
        } else if (instruction.isDirect()) {
            add(instruction.target, instruction.flow == Flow::Jump ? Kind::Jump : Kind::Branch, instruction);
        } else if (instruction.base == Base::Code) {
            add(instruction.target, instruction.onlyTakesAddress ? Kind::Pointer : Kind::Read);
            if (instruction.onlyTakesAddress && !isCode(instruction.target))
                relativeTables_.push_back(instruction.target);
            else if (instruction.onlyTakesAddress && isOwn(instruction.target) && instruction.target != begin_)
                takesLabel_ = true;
        } else if (instruction.base == Base::Table) {
            absoluteTables_.push_back(instruction.target);
        }
        hasFrame_ |= instruction.effect == Effect::Grows && instruction.address - begin_ < Patch::kSize + 4;
    }

    void seeFlags(const Instruction& instruction) {
        if (instruction.flags == Instruction::Flags::Read) {
            habits_.isIrregular |= hasCallersFlags_;
            if (flagsSetBy_)
                add(flagsSetBy_, Kind::CallForFlags);
        }
        if (instruction.flags != Instruction::Flags::Kept) {
            hasCallersFlags_ = false;
            flagsSetBy_ = instruction.flow == Flow::Call ? instruction.target : 0;
        }
    }

    /// Any table that the routine points to may be one of jumps. It is taken to go on while it leads to code.
    void followTables() {
        // With labels at distances from one another there is no telling where it jumps, but never into a prologue.
        habits_.isIrregular |= takesLabel_ && !hasFrame_;
        for (auto* tables : {&relativeTables_, &absoluteTables_}) {
            std::ranges::sort(*tables);
            tables->erase(std::unique(tables->begin(), tables->end()), tables->end());
            for (std::size_t index = 0; index < tables->size(); ++index) {
                const Address table = (*tables)[index];
                const Address next = index + 1 < tables->size() ? (*tables)[index + 1] : ~Address{0};
                followTable(table, next - table, tables == &relativeTables_);
            }
        }
    }

    void followTable(Address table, std::size_t longest, bool isRelative) {
        // Past its end lie other routines' tables, which seem to lead to places near their own.
        constexpr int kMostStrangers = 16;
        const std::string_view bytes = ModuleCode::bytesAt(module_.data, table).substr(0, longest);
        const std::size_t step = isRelative ? 4 : 8;
        std::vector<Address> strangers;
        for (std::size_t offset = 0; offset + step <= bytes.size() && strangers.size() < kMostStrangers;
             offset += step) {
            const Address target =
                isRelative ? table + valueAt<std::int32_t>(bytes, offset) : valueAt<Address>(bytes, offset);
            if (!isCode(target))
                break;
            if (!isOwn(target)) {
                if (std::ranges::find(strangers, target) == strangers.end())
                    strangers.push_back(target);
                continue;
            }
            add(target, Kind::Branch);
            for (const Address stranger : std::exchange(strangers, {}))
                add(stranger, Kind::Branch);
        }
    }

    const ModuleCode& module_;
    std::uint32_t routine_;
    Address begin_;
    Address end_;
    std::vector<Reference>& found_;
    Survey::Habits habits_;
    StackHeight height_;
    std::vector<Address> relativeTables_;
    std::vector<Address> absoluteTables_;
    Address flagsSetBy_ = 0;
    bool hasCallersFlags_ = true;
    bool usesRedZone_ = false;
    bool jumpsIndirectly_ = false;
    bool takesLabel_ = false;
    bool hasFrame_ = false;
};

struct Stretch {
    std::uint32_t routine;
    Address begin;
    Address end;
};

/// The routines and the gaps between them, where code that nothing describes may lie.
std::vector<Stretch> stretchesOf(const ModuleCode& module) {
    std::vector<Stretch> stretches;
    std::uint32_t next = 0;
    for (const ModuleCode::Region& region : module.code) {
        const Address end = region.address + region.bytes.size();
        for (Address at = region.address; at < end; at = stretches.back().end) {
            const Address routine = next < module.routines.size() ? module.routines[next].address : end;
            if (routine == at)
                stretches.push_back({next, at, at + module.routines[next].size}), ++next;
            else
                stretches.push_back({Reference::kNoRoutine, at, std::min(routine, end)});
        }
    }
    return stretches;
}

/// Any word of data may be the address of a label. The addends of relocations and the exported symbols are among them.
void addPointers(const ModuleCode& module, std::vector<Reference>& references) {
    const Address first = module.routines.front().address;
    const Address last = module.routines.back().address + kLongestMove;
    for (const ModuleCode::Region& region : module.data) {
        for (std::size_t offset = -region.address % 8; offset + 8 <= region.bytes.size(); offset += 8) {
            if (const auto word = valueAt<Address>(region.bytes, offset); word > first && word < last)
                references.push_back({word, 0, Reference::kNoRoutine, Kind::Pointer});
        }
    }
}

} // namespace

std::span<const Reference> Survey::into(Address begin, Address end) const {
    const auto first = std::ranges::lower_bound(references, begin, {}, &Reference::target);
    return {first, std::find_if(first, references.end(), [&](const Reference& one) { return one.target >= end; })};
}

Survey survey(const ModuleCode& module) {
    constexpr std::size_t kAtOnce = 256;
    Survey result{.habits = std::vector<Survey::Habits>(module.routines.size())};
    if (module.routines.empty())
        return result;
    const std::vector<Stretch> stretches = stretchesOf(module);
    std::vector<std::vector<Reference>> found((stretches.size() + kAtOnce - 1) / kAtOnce);
    parallelFor(found.size(), [&](std::size_t batch) {
        const auto rest = std::span(stretches).subspan(batch * kAtOnce);
        for (const Stretch& stretch : rest.first(std::min(rest.size(), kAtOnce))) {
            const auto habits = Sweep(module, stretch.routine, stretch.begin, stretch.end, found[batch]).run();
            if (stretch.routine != Reference::kNoRoutine)
                result.habits[stretch.routine] = habits;
        }
    });
    for (const std::vector<Reference>& batch : found)
        result.references.insert(result.references.end(), batch.begin(), batch.end());
    addPointers(module, result.references);
    std::ranges::sort(result.references, {}, &Reference::target);
    return result;
}

} // namespace capview::recorder
