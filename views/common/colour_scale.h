#pragma once

#include "model/analysis/colour_ranges.h"
#include "model/base/cost.h"

#include <QColor>

namespace capview {

/// An index into a colour scale. A greater tone is a greater cost or change; 0 is for a share that is unknown.
using Tone = std::uint8_t;

struct Swatch {
    QColor colour, text;
    QString label;
    QString briefLabel; ///< For a legend that is short of room.
};

/// Gives a share its colour: by the ranges, or in a comparison by the size and sign of the change.
class ColourScale {
public:
    explicit ColourScale(ColourRanges ranges);
    /// Blue for less and orange for more, which colour-blind people can tell apart.
    static ColourScale ofChange();
    /// A colour for each of the first few names, and one for all the rest.
    static ColourScale ofKinds(std::vector<std::string> names);

    Tone toneOfKind(std::string_view name) const;
    Tone tone(Share share) const {
        if (!share)
            return 0;
        if (!isChange_)
            return static_cast<Tone>(ranges_.indexOf(*share) + 1);
        const std::size_t size = ranges_.indexOf(std::abs(*share));
        return static_cast<Tone>(size == 0 ? 1 : size * 2 + (*share > 0));
    }
    const Swatch& swatch(Tone tone) const { return swatches_[tone]; }
    const Swatch& swatch(Share share) const { return swatches_[tone(share)]; }
    std::size_t size() const { return swatches_.size(); }
    bool operator==(const ColourScale& other) const {
        return ranges_ == other.ranges_ && isChange_ == other.isChange_ && kinds_ == other.kinds_;
    }
    /// From the least to the most, without the unknown.
    std::vector<Swatch> legend() const;

private:
    ColourRanges ranges_;
    bool isChange_ = false;
    std::vector<std::string> kinds_;
    std::vector<Swatch> swatches_;
};

struct Preset {
    QString name;
    ColourRanges ranges;
};

/// The first is the default.
const std::vector<Preset>& presets();

/// `amount` of the way from one colour to the other.
QColor mixed(const QColor& from, const QColor& to, double amount);

} // namespace capview
