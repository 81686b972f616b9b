#pragma once

#include <tsl/robin_map.h>

#include <cstdint>

namespace capview {

/// A hash for ids, whose low bits alone may all be the same.
struct Scramble {
    std::size_t operator()(std::uint64_t key) const {
        key *= 0x9e3779b97f4a7c15;
        return key ^ (key >> 32);
    }
};

/// A key of two halves, so that a table of such keys and ids needs no padding.
struct IdPair {
    std::uint32_t first, second;

    struct Hash {
        std::size_t operator()(IdPair pair) const { return Scramble()(std::uint64_t{pair.first} << 32 | pair.second); }
    };
    bool operator==(const IdPair&) const = default;
};

/// A hash map for numbers, and for keys made of them.
template <typename Key, typename Value, typename Hash = Scramble>
using IdMap = tsl::robin_map<Key, Value, Hash>;

} // namespace capview
