#pragma once

#include "model/base/cost.h"

#include <array>
#include <functional>
#include <span>
#include <string>

/// The words of version 2, and the cells of its blocks. docs/cap-format.md has the layout.
namespace capview::cap {

constexpr unsigned kVersion = 2;
constexpr std::string_view kTitle = "Call Profile of", kVersionLabel = "CapView format", kPartLabel = "CapView part";

/// By `Metric::Kind`, `Metric::Method` and `Metric::Memory`.
constexpr std::array<std::string_view, 6> kKinds{"", "elapsed", "processor", "waiting", "events", "bytes"};
constexpr std::array<std::string_view, 5> kMethods{"", "counted", "timed", "sampled", "estimated"};
constexpr std::array<std::string_view, 9> kMemories{"",          "allocated", "in use", "peak",   "leaked",
                                                    "temporary", "copied",    "read",   "written"};
/// A letter for each bit of `Trait` and of `Mark`, from the lowest.
constexpr std::string_view kTraitLetters = "suinc", kMarkLetters = "rftsc";

/// Text as a cell holds it: on one line, and with nothing that a reader gives a meaning.
std::string escaped(std::string_view text);
std::string lettersOf(unsigned bits, std::string_view letters);

/// Takes the cells of a line from the left. One that makes no sense counts as empty, and as a flaw.
class Cells {
public:
    Cells(std::string_view line, char separator);

    bool atEnd() const { return rest_.empty(); }
    bool isFlawed() const { return isFlawed_; }
    /// Counts as a flaw unless `isSound`, which it returns.
    bool check(bool isSound) {
        isFlawed_ |= !isSound;
        return isSound;
    }
    /// Takes the next cell if it is this.
    bool skip(std::string_view cell);

    std::string_view raw();
    std::string text();
    std::int64_t number(std::int64_t usual = 0);
    /// A number from 0 and under `limit`.
    std::size_t below(std::size_t limit, std::size_t usual = 0);
    /// The place of a word among `words`.
    std::size_t oneOf(std::span<const std::string_view> words);
    std::uint8_t bits(std::string_view letters);

private:
    std::string_view rest_;
    char separator_;
    bool isFlawed_ = false;
};

/// Reads one line of a block.
using BlockReader = std::function<void(Cells&)>;

} // namespace capview::cap
