#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace capview {

struct RangeLook {
    std::uint32_t rgb = 0;
    bool whiteText = false;

    bool operator==(const RangeLook&) const = default;
};

/// Colour ranges over shares in percent, from the bottom up. They always cover 0 to 100 without gap or overlap,
/// and each includes its lower bound. An impossible edit throws an `Error` with the reason, and changes nothing.
class ColourRanges {
public:
    static constexpr std::size_t kMost = 64;

    /// Reads a range scheme; throws an `Error` if the text is not one.
    static ColourRanges fromJson(std::string_view text);
    std::string toJson() const;

    std::size_t size() const { return ranges_.size(); }
    double below(std::size_t index) const { return ranges_[index].below; }
    double above(std::size_t index) const { return index + 1 < size() ? below(index + 1) : 100; }
    const RangeLook& look(std::size_t index) const { return ranges_[index].look; }

    /// Shares of 100 and more are in the top range, and negative ones in the bottom one.
    std::size_t indexOf(double percent) const {
        std::size_t index = 0;
        for (std::size_t next = 1; next < size(); ++next)
            index += percent >= below(next);
        return index;
    }

    /// Moves the range's bounds, and its neighbours' with them.
    void setBounds(std::size_t index, double newBelow, double newAbove);
    void setLook(std::size_t index, RangeLook look) { ranges_[index].look = look; }
    /// Makes two ranges of one, both with its look.
    void split(std::size_t index, double bound);
    /// Joins the range to the one below it, or the bottom range to the one above.
    void remove(std::size_t index);

    bool operator==(const ColourRanges&) const = default;

private:
    struct Range {
        double below = 0;
        RangeLook look;

        bool operator==(const Range&) const = default;
    };
    std::vector<Range> ranges_{Range{}};
};

/// A bound with no more digits than it needs: `0.5`, `20`.
std::string formatBound(double percent);

} // namespace capview
