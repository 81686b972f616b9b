#pragma once

#include "app/recorder/shared/x86_64/code.h"

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

// How to patch the functions of one module. `capview record` works it out, and the library carries it out.

namespace capview::recorder {

/// A jump into the stubs: at a function's entry, or in place of one that led back to there.
struct Patch {
    static constexpr std::size_t kSize = kJumpSize;

    std::uint64_t address; ///< As the linker gave it.
    std::uint32_t stub;    ///< Where in the plan's stubs.
    std::array<std::uint8_t, kSize> original;
    std::uint8_t opcode;
    std::array<std::uint8_t, 6> unused;
};

/// The stubs begin with this, for the library to fill in.
struct StubExits {
    std::uint64_t count; ///< Counts the call and goes on with the function.
    std::uint64_t pass;  ///< Goes on with a function that must see its true return address.
};

struct PlanHeader {
    /// Changes with the layout, and with whatever makes the planner decide otherwise.
    static constexpr std::uint64_t kMagic = 0x3130'4e41'4c50'4143;

    enum class Verdict : std::uint32_t {
        Patchable,
        HasHooks,    ///< It times the functions that it was compiled to time.
        OwnRuntime,  ///< It has a runtime that walks, moves or checks its stacks or code.
        NoFunctions, ///< It has neither symbols nor unwind tables, or code that the dynamic linker rewrites.
    };

    std::uint64_t magic = kMagic;
    Verdict verdict = Verdict::Patchable;
    /// Its functions have no unwind tables, so that the lack of one is no sign of code with rules of its own.
    std::uint32_t lacksUnwindTables = 0;

    std::uint32_t counted = 0;
    std::uint32_t tooShort = 0;
    std::uint32_t leftAlone = 0;

    std::uint32_t patchCount = 0;
    std::uint32_t fixupCount = 0;
    std::uint32_t stubSize = 0;
};

/// A plan as it is stored and handed over: the header, then the three arrays.
struct PlanView {
    PlanHeader header;
    std::span<const Patch> patches; ///< By address.
    /// The places in the stubs that hold a 32-bit distance to the module, as if the stubs lay at its address zero.
    std::span<const std::uint32_t> fixups;
    std::string_view stubs;

    /// Nothing unless the bytes, which must be aligned, are a whole plan of this version.
    static std::optional<PlanView> of(std::string_view bytes);
};

} // namespace capview::recorder
