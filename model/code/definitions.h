#pragma once

#include <cstdint>
#include <span>
#include <string>

/// What the looks of a source text tell, in any of the usual languages.
namespace capview::code {

/// Lines, counted from 1. Both are 0 for none.
struct LineRange {
    std::uint32_t first = 0, last = 0;

    bool contains(std::uint32_t line) const { return first > 0 && first <= line && line <= last; }
};

/// A function's name as its source spells it, without scopes, types or a compiler's suffix.
std::string spelledName(std::string_view name);

/// Whether the line calls, or defines, a function of that spelled name.
bool namesFunction(std::string_view line, std::string_view name);

/// The definition that starts on a line, as far as its indentation reaches.
LineRange blockAt(std::span<const std::string> lines, std::uint32_t first);

/// The definition of a spelled name. If `inside` is a line, it must hold that; else it is the first.
LineRange definitionOf(std::span<const std::string> lines, std::string_view name, std::uint32_t inside);

} // namespace capview::code
