#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace capview::pstats {

/// Reads the entries of a dictionary that Python's `marshal` wrote, as far as they hold what profiles do.
class Marshal {
public:
    struct Value {
        enum class Kind : std::uint8_t { Nothing, End, Number, Text, Tuple, Dictionary };

        Kind kind = Kind::Nothing;
        bool isKept = false;    ///< Later values may refer to it, so its `start` is its own for good.
        std::uint32_t size = 0; ///< In bytes or items. A dictionary's keys and values take turns.
        union {
            double number = 0;
            std::size_t start; ///< Among the bytes or the items.
        };
    };
    /// Thrown where the bytes end too early or make no sense.
    struct Flaw {};

    /// The bytes start with the dictionary.
    explicit Marshal(std::string_view bytes);

    /// The next key or value, or the `End`.
    Value next() { return read(0); }
    /// Frees the values so far, unless later ones may refer to them.
    void forget() { items_.clear(); }
    std::size_t position() const { return position_; }

    // Each of these is a `Flaw` for a value of another kind.
    static double number(const Value& value);
    std::string_view text(const Value& value) const;
    /// Valid until the next value is read.
    std::span<const Value> items(const Value& value, Value::Kind kind) const;

private:
    Value read(int depth);
    Value readOfType(char type, int depth);
    Value readText(std::size_t size);
    Value readItems(Value::Kind kind, std::size_t most, int depth);
    Value readCode(int depth);
    Value readLongInteger();
    std::string_view take(std::size_t size);
    template <typename Number>
    Number take();

    std::string_view bytes_;
    std::size_t position_ = 1, codeNumbers_ = 0;
    int openKept_ = 0; ///< How many of the values being read are kept.
    std::vector<Value> items_, keptItems_, open_;
    std::vector<Value> flagged_, interned_; ///< What references lead to, since Python 3.4 and in Python 2.
};

} // namespace capview::pstats
