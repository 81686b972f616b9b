#pragma once

#include "app/recorder/plan/x86_64/instruction.h"
#include "app/recorder/shared/plan.h"

#include <string>
#include <vector>

namespace capview::recorder {

/// Writes the code that patched functions jump to. A stub tells the recorder, then runs the instructions that the jump
/// has displaced, and goes on with the rest of the function.
class Stubs {
public:
    static constexpr std::uint8_t kJump = 0xe9;

    struct Stub {
        std::uint32_t start;
        std::vector<std::uint32_t> copies; ///< Where each moved instruction now lies.
    };

    /// `moved` are the function's first instructions, which must be movable, and of which only the last may be a call.
    /// `bytes` begin with them.
    Stub add(code::Address function, std::span<const Instruction> moved, std::string_view bytes, bool isCounted);

    const std::string& code() const { return code_; }
    const std::vector<std::uint32_t>& fixups() const { return fixups_; }

private:
    void write(std::initializer_list<std::uint8_t> bytes) { code_.append(bytes.begin(), bytes.end()); }
    void setDistance(std::size_t place, std::uint64_t target, std::size_t from);
    /// Ends an instruction with the distance to a place in the stubs, or in the module.
    void writeDistance(std::size_t place);
    void writeDistanceToModule(code::Address target);

    void copy(const Instruction& instruction, std::string_view bytes);
    void pushReturnAddress(code::Address address);

    std::string code_ = std::string(sizeof(StubExits), '\0');
    std::vector<std::uint32_t> fixups_;
};

} // namespace capview::recorder
