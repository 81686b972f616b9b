#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace capview {

/// The readable form of an Itanium, MSVC or Rust linker name; none if it is not a whole mangled name.
std::optional<std::string> demangle(std::string_view linkerName);

/// The steps in which a name shortens as room runs out. Each includes those before it.
enum class Shortening { Whole, NoReturnType, NoArguments, NoTemplateArguments, OneScope, NoScopes };

std::string shorten(std::string_view name, Shortening step);

/// The least shortened form that `fits`, or the shortest if none does.
template <typename Fits>
std::string shortenUntil(std::string_view name, Fits fits) {
    std::string text(name);
    for (int step = 1; step <= static_cast<int>(Shortening::NoScopes) && !fits(text); ++step)
        text = shorten(name, static_cast<Shortening>(step));
    return text;
}

/// A name short enough to stand in a sentence or a label.
std::string briefName(std::string_view name);

} // namespace capview
