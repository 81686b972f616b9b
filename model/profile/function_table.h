#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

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

/// Every function of a profile, stored once. A function is its module, linker name and source file.
/// Module and file are empty where the format has none. The const members are safe on any thread.
class FunctionTable {
public:
    FunctionTable();
    FunctionTable(FunctionTable&&) noexcept;
    FunctionTable& operator=(FunctionTable&&) noexcept;
    ~FunctionTable();

    FunctionId intern(std::string_view module, std::string_view linkerName, std::string_view file = {});
    /// `kNoFunction` if there is no such function.
    FunctionId find(std::string_view module, std::string_view linkerName, std::string_view file = {}) const;

    /// Tells functions apart without reading their stored text, which would be a cache miss for each lookup.
    struct Key {
        std::uint32_t bits[3];
        bool operator==(const Key& other) const { return std::memcmp(bits, other.bits, sizeof bits) == 0; }
    };
    /// For readers that hash a name well before they look it up.
    static Key keyOf(std::string_view module, std::string_view linkerName, std::string_view file = {});
    /// Makes a lookup that follows soon quicker.
    void expect(const Key& key) const;
    FunctionId intern(const Key& key, std::string_view module, std::string_view linkerName, std::string_view file = {});

    std::size_t size() const;
    std::string_view module(FunctionId function) const;
    std::string_view linkerName(FunctionId function) const;
    std::string_view file(FunctionId function) const;
    /// The readable name, demangled on first use.
    std::string_view name(FunctionId function) const;
    /// Demangles every name now, on all cores.
    void demangleAll() const;

    /// `???` stands for many functions, so one inside another is not recursion.
    bool canRecurse(FunctionId function) const { return linkerName(function) != kUnknownName; }
    /// Whether two calls of it are known to be calls of the same code.
    bool hasName(FunctionId function) const { return canRecurse(function) && linkerName(function) != kNoSymbolName; }

private:
    struct Storage;
    std::unique_ptr<Storage> storage_;
};

} // namespace capview
