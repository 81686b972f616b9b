#pragma once

#include "model/io/json_place.h"

namespace capview::json {

/// An array or object that has begun and not ended.
struct Open {
    const JsonPlace* place; ///< Null if nothing in it is wanted.
    const JsonPlace* items;
    bool isArray;

    bool hasEntries() const { return isArray && place && !place->entryKey().empty(); }
    bool operator==(const Open&) const = default;
};

/// A point in a document, between two members or items.
struct Position {
    std::vector<Open> open;
    bool isAfterDocument = false;

    bool operator==(const Position&) const = default;
};

/// Something for a place to be told.
struct Token {
    enum Kind : std::uint8_t { Begin, End, Damage, Key, Text, Number };

    const JsonPlace* place;
    std::int64_t first; ///< A number's digits, or where a text starts in `Run::strings`.
    int second;         ///< A number's exponent, or a text's size.
    Kind kind;
};

struct Flaw {
    enum Kind { Comma, String, Damage };

    Kind kind;
    std::uint64_t line; ///< From 0, within the run.
    std::string damage;
};

/// A stretch of a document, which any core can parse if it is told where it starts.
struct alignas(kCacheLine) Run {
    const JsonPlace* root = nullptr;
    std::string text;
    Position position; ///< At the start; after parsing, at `used`.
    bool isLast = false;
    bool isLines = false; ///< The document is entries alone, without the array's brackets and commas.

    std::vector<Token> tokens;
    std::string strings;
    std::vector<Flaw> flaws;
    std::size_t used = 0;    ///< The rest of the text cannot be parsed without what follows it.
    std::uint64_t lines = 0; ///< In what was used.
    bool isStopped = false;  ///< By a flaw after which nothing can be read.

    std::string scratch; ///< Kept so that its memory is used again.

    void parse();
    /// Tells the places what was found.
    void deliver() const;
};

} // namespace capview::json
