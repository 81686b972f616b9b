#include "app/recorder/plan/planner.h"

#include "app/recorder/plan/x86_64/stubs.h"
#include "app/recorder/plan/x86_64/survey.h"

#include <algorithm>
#include <cstring>

namespace capview::recorder {
namespace {

using code::Address;
using Routine = ModuleCode::Routine;
using Reference = Survey::Reference;
using Kind = Reference::Kind;

template <typename T>
void append(std::string& bytes, std::span<const T> items) {
    bytes.append(reinterpret_cast<const char*>(items.data()), items.size_bytes());
}

bool isJump(const Reference& reference) {
    return reference.kind == Kind::Jump || reference.kind == Kind::Branch;
}

class Planner {
public:
    explicit Planner(const ModuleCode& module) : module_(module), survey_(survey(module)), routines_(module.routines) {}

    std::string run() && {
        findParts();
        for (std::uint32_t index = 0; index < routines_.size(); ++index) {
            if (routines_[index].kind != Routine::Kind::Part)
                plan(index);
        }
        std::ranges::sort(patches_, {}, &Patch::address);
        header_.verdict = module_.verdict;
        header_.lacksUnwindTables = module_.lacksUnwindTables;
        header_.patchCount = patches_.size();
        header_.fixupCount = stubs_.fixups().size();
        header_.stubSize = stubs_.code().size();
        std::string bytes;
        append<PlanHeader>(bytes, {&header_, 1});
        append<Patch>(bytes, patches_);
        append<std::uint32_t>(bytes, stubs_.fixups());
        return bytes += stubs_.code();
    }

private:
    std::span<const Reference> referencesTo(const Routine& routine) const {
        return survey_.into(routine.address, routine.address + routine.size);
    }
    bool isPart(std::uint32_t index) const {
        return index != Reference::kNoRoutine && routines_[index].kind == Routine::Kind::Part;
    }

    /// Without symbols, the part of a function that has no frame looks like a function itself. But nothing calls it,
    /// and it is reached as no function is: by a conditional jump, or in its middle.
    void findParts() {
        for (const bool byMiddle : {false, true}) {
            for (std::uint32_t index = 0; index < routines_.size(); ++index) {
                Routine& routine = routines_[index];
                const auto isUse = [&](const Reference& reference) {
                    return reference.target == routine.address &&
                           (reference.kind == Kind::Call || reference.kind == Kind::Pointer);
                };
                const auto isSign = [&](const Reference& reference) {
                    const bool isFromOther = reference.routine != index && reference.routine != Reference::kNoRoutine;
                    return isFromOther && (reference.target == routine.address
                                               ? reference.kind == Kind::Branch
                                               : byMiddle && isJump(reference) && !isPart(reference.routine));
                };
                if (routine.kind == Routine::Kind::Unnamed && std::ranges::none_of(referencesTo(routine), isUse) &&
                    std::ranges::any_of(referencesTo(routine), isSign))
                    routine.kind = Routine::Kind::Part;
            }
        }
    }

    /// Whether a reference comes from a routine, or from a part that the routine jumps to.
    bool isFromWithin(const Reference& reference, std::uint32_t index) const {
        return reference.routine == index ||
               (isPart(reference.routine) &&
                std::ranges::any_of(referencesTo(routines_[reference.routine]),
                                    [&](const Reference& other) { return other.routine == index && isJump(other); }));
    }

    /// How much may be overwritten: a short function's own bytes, and the padding that follows them.
    Address endOfRoom(std::uint32_t index, Address wanted) const {
        Address end = routines_[index].address + routines_[index].size;
        while (end < wanted) {
            const auto padding = decode(ModuleCode::bytesAt(module_.code, end), end);
            if (!padding || !padding->isPadding)
                break;
            end = padding->end();
        }
        return index + 1 < routines_.size() ? std::min(end, routines_[index + 1].address) : end;
    }

    /// The instructions from `start` that cover the bytes up to `wanted`; none if they cannot all be moved.
    std::vector<Instruction> movable(const Routine& routine, Address start, Address wanted) const {
        const Address end = routine.address + routine.size;
        std::vector<Instruction> moved;
        for (Address at = start; at < std::min(wanted, end); at = moved.back().end()) {
            const auto instruction = decode(ModuleCode::bytesAt(module_.code, at).substr(0, end - at), at);
            if (!instruction || !instruction->isMovable || (!moved.empty() && moved.back().isCall()))
                return {};
            // What follows a return or a jump is reached from somewhere, which must be one of the moved branches.
            const bool isReached = moved.empty() || moved.back().goesOn() || instruction->isPadding ||
                                   std::ranges::any_of(survey_.into(at, at + 1), &Reference::end);
            // A signal handler may throw from a fault, and would find no landing pad for the stub.
            const bool mayFault = instruction->base == Instruction::Base::Other && !instruction->onlyTakesAddress;
            if (!isReached || (routine.catches && mayFault && !instruction->isCall()))
                return {};
            moved.push_back(*instruction);
        }
        const bool runsOn = !moved.empty() && moved.back().end() < wanted && moved.back().goesOn();
        return runsOn ? std::vector<Instruction>() : moved;
    }

    struct Move {
        std::vector<Instruction> instructions;
        std::vector<Reference> redirected; ///< Jumps that stay where they are, and must lead to the copies.
    };

    /// What to move so that nothing but a call enters the patch. A short loop that does is moved whole.
    Move toMove(std::uint32_t index, Address start) const {
        const Routine& routine = routines_[index];
        for (Address wanted = start + Patch::kSize; wanted - routine.address <= kLongestMove;) {
            Move move{movable(routine, start, wanted)};
            if (move.instructions.empty())
                return {};
            const Address end = std::max(wanted, move.instructions.back().end());
            Address needed = end;
            for (const Reference& reference : survey_.into(routine.address, end)) {
                const bool isAtEntry = reference.target == routine.address;
                const bool isAtCopy = std::ranges::count(move.instructions, reference.target, &Instruction::address);
                const bool isOwnJump = isJump(reference) && isFromWithin(reference, index);
                if (reference.kind == Kind::Read || reference.kind == Kind::CallForFlags)
                    return {};
                if (isAtEntry ? !isOwnJump : reference.kind == Kind::Pointer && !isAtCopy)
                    continue;
                if (!isOwnJump || !reference.end || !(isAtEntry || isAtCopy))
                    return {};
                if (reference.isLong && (reference.end > end || reference.routine != index))
                    move.redirected.push_back(reference);
                else if (reference.routine == index)
                    needed = std::max(needed, reference.end);
                else
                    return {};
            }
            if (needed == end)
                return move;
            wanted = needed;
        }
        return {};
    }

    void addPatch(Address address, std::uint32_t stub, bool isEntry) {
        Patch& patch = patches_.emplace_back(Patch{address, stub});
        std::memcpy(patch.original.data(), ModuleCode::bytesAt(module_.code, address).data(), Patch::kSize);
        patch.opcode = isEntry ? Stubs::kJump : patch.original[0];
    }

    void plan(std::uint32_t index) {
        const Routine& routine = routines_[index];
        const Survey::Habits& habits = survey_.habits[index];
        // Indirect calls must still land on the mark.
        const auto first = decode(ModuleCode::bytesAt(module_.code, routine.address), routine.address);
        const Address start = first && first->isLandingMark ? first->end() : routine.address;
        const std::string_view bytes = ModuleCode::bytesAt(module_.code, start);
        const bool fits =
            bytes.size() >= Patch::kSize && endOfRoom(index, start + Patch::kSize) >= start + Patch::kSize;
        const bool isSafe = fits && routine.kind != Routine::Kind::Unsafe && !habits.isIrregular;
        const auto [moved, redirected] = isSafe ? toMove(index, start) : Move();
        const bool isCounted = !moved.empty() && !habits.usesReturnAddress;
        const bool isShort = routine.address + routine.size < start + Patch::kSize;
        ++(isCounted ? header_.counted : isShort ? header_.tooShort : header_.leftAlone);
        if (moved.empty())
            return;
        const Stubs::Stub stub = stubs_.add(routine.address, moved, bytes, isCounted);
        addPatch(start, stub.start, true);
        for (const Reference& jump : redirected) {
            const auto copy = std::ranges::find(moved, std::max(jump.target, start), &Instruction::address);
            addPatch(jump.end - Patch::kSize, stub.copies[copy - moved.begin()], false);
        }
    }

    const ModuleCode& module_;
    Survey survey_;
    std::vector<Routine> routines_;
    PlanHeader header_;
    std::vector<Patch> patches_;
    Stubs stubs_;
};

} // namespace

std::string makePlan(const ModuleCode& module) {
    return Planner(module).run();
}

} // namespace capview::recorder
