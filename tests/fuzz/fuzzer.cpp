// What libFuzzer calls.

#include "tests/fuzz/target.h"

#include <algorithm>
#include <array>
#include <random>
#include <string>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size, std::size_t room);

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    using namespace capview::test;
    exercise(QByteArray(reinterpret_cast<const char*>(bytes), static_cast<qsizetype>(size)), Uses::One);
    return 0;
}

/// Most changes to single bytes only spoil the syntax, so half of the changes replace a whole number.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size, std::size_t room, unsigned seed) {
    constexpr std::array kExtremes{"-1",
                                   "2147483647",
                                   "4294967295",
                                   "9223372036",
                                   "9223372036854",
                                   "9223372036854775",
                                   "4611686018427387904",
                                   "9223372036854775807",
                                   "-9223372036854775807"};
    constexpr const char* kDigits = "0123456789";
    std::minstd_rand random(seed);
    std::string text(bytes, bytes + size);
    const std::size_t start = text.find_first_of(kDigits, random() % (size + 1));
    if (start == std::string::npos || random() % 2)
        return LLVMFuzzerMutate(bytes, size, room);
    text.replace(start, text.find_first_not_of(kDigits, start) - start,
                 random() % 3 ? kExtremes[random() % kExtremes.size()] : std::to_string(random() % 8));
    return std::copy_n(text.begin(), std::min(text.size(), room), bytes) - bytes;
}
