#pragma once

#include "model/profile/modules.h"

#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

namespace capview {

using FunctionId = std::uint32_t;

/// The function of every tree's root.
constexpr FunctionId kProgramFunction = 0;
constexpr FunctionId kNoFunction = ~FunctionId{0};

constexpr std::string_view kUnknownName = "???";
/// An address without a symbol in a sampled stack, as perf and its folded stacks name it.
constexpr std::string_view kNoSymbolName = "[unknown]";
/// Holds cost that a report's total includes but its rows leave out.
constexpr std::string_view kNotListedName = "(not listed)";
/// Holds the cost of the calls that an estimated tree has no room for.
constexpr std::string_view kSmallerCallsName = "(smaller calls)";
/// Holds samples whose stack is empty.
constexpr std::string_view kNoStackName = "(no stack)";
/// Holds the stacks whose outer calls are not known.
constexpr std::string_view kCutOffName = "(cut off)";

/// Where a function starts in its file, or any other number that tells it from its namesakes there; else nothing.
struct Position {
    std::uint32_t line = 0, column = 0;

    auto operator<=>(const Position&) const = default;
};

/// What is special about a function. The names above have their traits from the start.
enum class Trait : std::uint8_t {
    Synthetic = 1, ///< Cost is only booked under its name, and no such code ran.
    Unnamed = 2,   ///< It stands for any code without a name, so two calls of it need not be of the same code.
    Idle = 4,      ///< The thread had nothing to do.
    Inlined = 8,   ///< Some or all of its calls were compiled into their callers.
    Script = 16,   ///< An interpreter ran it, so it is no system function even if it has the name of one.
};

/// Every function of a profile, stored once. A function is its module, linker name, source file and position, of which
/// all but the name may be empty. The const members are safe on any thread.
class FunctionTable {
public:
    FunctionTable();
    FunctionTable(FunctionTable&&) noexcept;
    FunctionTable& operator=(FunctionTable&&) noexcept;
    ~FunctionTable();

    /// For a module that is known by its file. Returns what to give `intern` as its `module`.
    std::string_view addModule(std::string_view path, std::string_view buildId = {});
    /// Ends loading: the modules of `addModule` go by their short names from here on.
    void nameModules();

    FunctionId intern(std::string_view module, std::string_view linkerName, std::string_view file = {},
                      Position position = {});
    /// Copies a function of another table, with its traits, into a module of this one.
    FunctionId intern(std::string_view module, const FunctionTable& other, FunctionId function);
    /// The same for all its functions, each in its own module. Returns the id here for each id there.
    std::vector<FunctionId> internAll(const FunctionTable& other);
    void mark(FunctionId function, Trait trait);

    /// `kNoFunction` if there is no such function.
    FunctionId find(std::string_view module, std::string_view linkerName, std::string_view file = {},
                    Position position = {}) const;
    FunctionId find(const FunctionTable& other, FunctionId function) const;

    /// Tells functions apart without reading their stored text, which would be a cache miss for each lookup.
    struct Key {
        std::uint32_t bits[3];

        struct Hash {
            std::size_t operator()(const Key& key) const { return key.bits[0]; }
        };
        bool operator==(const Key& other) const { return std::memcmp(bits, other.bits, sizeof bits) == 0; }
    };
    /// For readers that hash a name well before they look it up.
    static Key keyOf(std::string_view module, std::string_view linkerName, std::string_view file = {},
                     Position position = {});
    /// Makes a lookup that follows soon quicker.
    void expect(const Key& key) const;
    FunctionId intern(const Key& key, std::string_view module, std::string_view linkerName, std::string_view file = {},
                      Position position = {});

    std::size_t size() const;
    const ModuleFile& moduleOf(FunctionId function) const;
    std::string_view module(FunctionId function) const { return moduleOf(function).name; }
    std::string_view linkerName(FunctionId function) const;
    std::string_view file(FunctionId function) const;
    Position position(FunctionId function) const;
    bool has(FunctionId function, Trait trait) const;
    /// Whether any function has one.
    bool hasFiles() const;
    bool hasLines() const;
    /// The readable name, demangled on first use.
    std::string_view name(FunctionId function) const;
    /// Demangles every name now, on all cores.
    void demangleAll() const;

    /// Whether two calls of it are known to be calls of the same code.
    bool hasName(FunctionId function) const { return !has(function, Trait::Unnamed); }

private:
    struct Storage;
    std::unique_ptr<Storage> storage_;
};

} // namespace capview
