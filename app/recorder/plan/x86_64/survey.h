#pragma once

#include "app/recorder/plan/module_code.h"

namespace capview::recorder {

/// How far from a function's start its instructions may be moved into the stub.
constexpr code::Address kLongestMove = 64;

/// What decoding a whole module shows.
struct Survey {
    struct Reference {
        enum class Kind : std::uint8_t {
            Call,
            CallForFlags, ///< The caller goes on to read the flags.
            Jump,
            Branch, ///< Conditional, or through a table.
            Read,   ///< As data.
            Pointer,
        };
        static constexpr std::uint32_t kNoRoutine = ~0U;

        code::Address target;
        code::Address end;     ///< Of the instruction; zero if it is no direct call, jump or branch.
        std::uint32_t routine; ///< Where it comes from.
        Kind kind;
        bool isLong = false; ///< The instruction ends in a 32-bit distance, so that it can lead anywhere.
    };

    struct Habits {
        bool usesReturnAddress = false;
        /// It holds data, or relies on more than a call gives it: the flags, or what lies below the stack pointer.
        bool isIrregular = false;
    };

    /// By target. Left out are those within a routine whose target lies beyond `kLongestMove`.
    std::vector<Reference> references;
    std::vector<Habits> habits; ///< For each routine.

    /// Those whose target is `begin` or more, and less than `end`.
    std::span<const Reference> into(code::Address begin, code::Address end) const;
};

Survey survey(const ModuleCode& module);

} // namespace capview::recorder
