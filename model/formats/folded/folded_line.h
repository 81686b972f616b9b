#pragma once

#include "model/io/scan.h"

#include <cstdint>
#include <optional>
#include <string_view>

/// What a line of folded stacks is made of.
namespace capview::folded {

inline bool holdsStack(std::string_view line) {
    return !line.empty() && !line.starts_with('#');
}

/// A quick test for the `;` at `at`, which nearly all fail.
inline bool mayBeInArrayType(std::string_view stack, std::size_t at) {
    return at + 1 < stack.size() && (stack[at + 1] == ' ' || isDigit(stack[at + 1]));
}

/// Where the frame that starts at `start` ends: at the next `;` that is not part of a Rust type such as `[u8; 32]`.
std::size_t endOfFrame(std::string_view stack, std::size_t start);

std::string_view innermostOf(std::string_view stack);

/// Whether the text before a line's count is more like a row of a table, a log or a page of metrics than like a stack.
bool looksLikeRecord(std::string_view stack);
/// Whether a frame is several words, none of which makes them a function's signature or its place.
bool looksLikePhrase(std::string_view frame);

struct SourceLine {
    std::string_view file;
    std::uint32_t line = 0;
};

/// The line in py-spy's `work (mill.py:12)` or Austin's `mill.py:work:12`.
std::optional<SourceLine> pythonLineOf(std::string_view frame);

} // namespace capview::folded
