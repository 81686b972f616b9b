#pragma once

#include "app/recorder/shared/plan.h"
#include "model/code/binary.h"

#include <vector>

namespace capview::recorder {

/// What the planner needs to know of a module. It points into the module's file.
struct ModuleCode {
    struct Region {
        code::Address address;
        std::string_view bytes;
    };

    /// A stretch of code that is described as one piece.
    struct Routine {
        enum class Kind {
            Named,   ///< A function, by its symbol.
            Unnamed, ///< It begins as a function does, but may be a part that the compiler moved out of one.
            Unsafe,  ///< A function that is known not to bear patching.
            Part,    ///< It is never called.
        };

        code::Address address;
        std::uint64_t size;
        Kind kind;
        bool catches = false; ///< It has landing pads for exceptions.
    };

    PlanHeader::Verdict verdict = PlanHeader::Verdict::Patchable;
    bool lacksUnwindTables = false;
    /// Each by address, and none overlaps the next. Every routine lies within a region of code.
    std::vector<Region> code;
    std::vector<Region> data;
    std::vector<Routine> routines;

    /// From an address to the end of its region; empty if it lies in none.
    static std::string_view bytesAt(const std::vector<Region>& regions, code::Address address);
};

/// Whether a program is started by the dynamic linker.
bool isDynamic(const code::ElfFile& file);

/// Whether the functions of a module can be patched at all. Quick, since it reads only names.
PlanHeader::Verdict verdictOn(const code::ElfFile& file);

/// Finds the functions from the unwind table, and from the symbols where there is none.
ModuleCode readModuleCode(const code::Binary& binary);

} // namespace capview::recorder
