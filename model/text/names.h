#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace capview {

/// The steps in which a name shortens as room runs out. Each includes those before it.
enum class Shortening { Whole, NoReturnType, NoArguments, NoTemplateArguments, OneScope, NoScopes };

std::string shorten(std::string_view name, Shortening step);

/// The end of the name, from where a reader would look it up.
std::string_view withoutReturnType(std::string_view name);

/// Without the ending that a compiler gives to a copy or a part of a function, as in `parse.part.0`.
std::string_view withoutCopyMark(std::string_view name);

/// The least shortened form that `fits`, or the shortest if none does.
template <typename Fits>
std::string shortenUntil(std::string_view name, Fits fits) {
    std::string text(name);
    for (int step = 1; step <= static_cast<int>(Shortening::NoScopes) && !fits(text); ++step)
        text = shorten(name, static_cast<Shortening>(step));
    return text;
}

/// Names that start with a path or a package, as in Go, Java, .NET and Python, differ at their end. These are ever
/// shorter ends of such a name, and none for another.
std::vector<std::string_view> tailsOf(std::string_view name);

/// What a name ends in to tell it from its namesakes. Each number is 0 if it has none.
struct NameParts {
    /// Of `(anonymous):7:2`, `work (mill.py:7)` or `{closure:mill.php:7-9}`.
    std::string_view beforeLine;
    std::uint32_t line = 0, column = 0;
    /// Of `init #2`.
    std::string_view beforeNumber;
    std::uint32_t number = 0;
};
NameParts partsOf(std::string_view name);

/// A name short enough to stand in a sentence or a label.
std::string briefName(std::string_view name);

} // namespace capview
