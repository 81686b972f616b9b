#include "views/common/colour_scale.h"

#include "views/common/text.h"

#include <QFile>

#include <array>

namespace capview {
namespace {

Swatch swatchOf(RangeLook look, const std::string& label, const std::string& briefLabel = {}) {
    return {QColor::fromRgb(look.rgb), look.whiteText ? Qt::white : Qt::black, toQString(label),
            toQString(briefLabel.empty() ? label : briefLabel)};
}

std::string labelOf(const ColourRanges& ranges, std::size_t index) {
    if (index + 1 == ranges.size())
        return "≥ " + formatBound(ranges.below(index)) + " %";
    const std::string above = formatBound(ranges.above(index));
    return index == 0 ? "< " + above : formatBound(ranges.below(index)) + "–" + above;
}

Preset loadPreset(const QString& name, const QString& fileName) {
    QFile file(":/resources/presets/" + fileName + ".json");
    file.open(QIODevice::ReadOnly);
    return {name, ColourRanges::fromJson(file.readAll().toStdString())};
}

} // namespace

ColourScale::ColourScale(ColourRanges ranges) : ranges_(std::move(ranges)), swatches_{swatchOf({0xd3d7dd}, "unknown")} {
    for (std::size_t index = 0; index < ranges_.size(); ++index)
        swatches_.push_back(swatchOf(ranges_.look(index), labelOf(ranges_, index),
                                     index == 0 && ranges_.size() > 1 ? "<" + formatBound(ranges_.above(0))
                                                                      : formatBound(ranges_.below(index)) + "+"));
}

ColourScale ColourScale::ofChange() {
    struct Step {
        double from;
        RangeLook less, more;
    };
    constexpr Step kSteps[] = {
        {0.5, {0xc6dcf2}, {0xfbdcb4}}, {2, {0x7fb2e0}, {0xf5ac55}}, {10, {0x2166ac, true}, {0xb35206, true}}};
    ColourScale scale({});
    scale.isChange_ = true;
    scale.swatches_.back() = swatchOf({0xe3e5e9}, "same", "0");
    for (const Step& step : kSteps) {
        scale.ranges_.split(scale.ranges_.size() - 1, step.from);
        scale.swatches_.push_back(swatchOf(step.less, "−" + formatBound(step.from)));
        scale.swatches_.push_back(swatchOf(step.more, "+" + formatBound(step.from)));
    }
    scale.swatches_.back().label += " %";
    return scale;
}

ColourScale ColourScale::ofKinds(std::vector<std::string> names) {
    constexpr std::array<std::uint32_t, 6> kColours{0xf2b866, 0x8ec6ec, 0x86d1b3, 0xe0a9c8, 0xefe687, 0xb7aeea};
    constexpr std::size_t kLongestLabel = 18;
    ColourScale scale({});
    scale.swatches_.resize(1);
    for (std::size_t index = 0; index < std::min(names.size(), kColours.size()); ++index) {
        const QString name = toQString(names[index]);
        const std::string stem = name.section(".so", 0, 0).left(kLongestLabel).toStdString();
        scale.swatches_.push_back(swatchOf({kColours[index]}, stem));
        scale.kinds_.push_back(std::move(names[index]));
    }
    if (names.size() > kColours.size())
        scale.swatches_.push_back(swatchOf({0xd3d7dd}, "other"));
    return scale;
}

Tone ColourScale::toneOfKind(std::string_view name) const {
    const auto kind = std::ranges::find(kinds_, name);
    return static_cast<Tone>(kind == kinds_.end() ? 0 : kind - kinds_.begin() + 1);
}

std::vector<Swatch> ColourScale::legend() const {
    std::vector<Swatch> entries;
    for (std::size_t tone = 1; tone < swatches_.size(); ++tone)
        entries.insert(isChange_ && tone % 2 == 0 ? entries.begin() : entries.end(), swatches_[tone]);
    return entries;
}

const std::vector<Preset>& presets() {
    static const std::vector<Preset> all{loadPreset("Default", "default"), loadPreset("Classic", "classic"),
                                         loadPreset("Colour-blind safe", "colour-blind")};
    return all;
}

QColor mixed(const QColor& from, const QColor& to, double amount) {
    const auto channel = [amount](int a, int b) { return qRound(a + (b - a) * amount); };
    return {channel(from.red(), to.red()), channel(from.green(), to.green()), channel(from.blue(), to.blue())};
}

} // namespace capview
