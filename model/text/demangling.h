#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace capview {

/// The readable form of an Itanium, MSVC or Rust linker name; none if it is not a whole mangled name.
std::optional<std::string> demangle(std::string_view linkerName);

/// The same, or else the name as it is.
std::string readableName(std::string_view linkerName);

/// For a Rust name that was demangled as one of C++. Any other name stays as it is.
std::string unescapeRust(std::string name);

/// Without an ending like `::h0123456789abcdef`.
std::string_view withoutRustHash(std::string_view name);

} // namespace capview
