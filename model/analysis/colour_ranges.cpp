#include "model/analysis/colour_ranges.h"

#include "model/base/error.h"
#include "model/io/scan.h"

#include <nlohmann/json.hpp>

namespace capview {
namespace {

constexpr int kSchemeVersion = 1;

std::string percentText(double percent) {
    return formatBound(percent) + " %";
}

RangeLook lookOf(const nlohmann::json& range) {
    const auto colour = range.at("color").get<std::string>();
    const auto text = range.at("text").get<std::string>();
    const auto rgb =
        colour.size() == 7 && colour[0] == '#' ? parseInteger<std::uint32_t>(colour.substr(1), 16) : std::nullopt;
    if (!rgb || (text != "black" && text != "white"))
        throw Error(R"(Each range needs a "color" such as "#a0c4f0", and "black" or "white" for "text".)");
    return {*rgb, text == "white"};
}

} // namespace

std::string formatBound(double percent) {
    return QString::number(percent, 'g', 12).toStdString();
}

ColourRanges ColourRanges::fromJson(std::string_view text) try {
    const auto scheme = nlohmann::json::parse(text);
    if (scheme.at("version") != kSchemeVersion)
        throw Error("This range scheme is from a later version of CapView.");
    const auto& listed = scheme.at("ranges");
    if (listed.at(0).at("from") != 0)
        throw Error("The bottom range must start at 0 %.");
    ColourRanges ranges;
    for (std::size_t index = 0; index < listed.size(); ++index) {
        if (index > 0)
            ranges.split(index - 1, listed[index].at("from").get<double>());
        ranges.setLook(index, lookOf(listed[index]));
    }
    return ranges;
} catch (const nlohmann::json::exception& error) {
    const std::string_view cause = error.what();
    throw Error("This is not a range scheme:" + std::string(cause.substr(cause.find(']') + 1)));
}

std::string ColourRanges::toJson() const {
    nlohmann::ordered_json scheme{{"version", kSchemeVersion}};
    for (const Range& range : ranges_)
        scheme["ranges"].push_back({{"from", range.below},
                                    {"color", QString::asprintf("#%06x", range.look.rgb).toStdString()},
                                    {"text", range.look.whiteText ? "white" : "black"}});
    return scheme.dump(2) + "\n";
}

void ColourRanges::setBounds(std::size_t index, double newBelow, double newAbove) {
    const bool isBottom = index == 0, isTop = index + 1 == size();
    if (isBottom && newBelow != 0)
        throw Error("The bottom range starts at 0 %. To split it at this bound, use Add.");
    if (isTop && newAbove != 100)
        throw Error("The top range ends at 100 %. To split it at this bound, use Add.");
    if (!(newBelow < newAbove))
        throw Error("Below must be less than Above.");
    if (!isBottom && newBelow <= below(index - 1))
        throw Error("Below must be more than " + percentText(below(index - 1)) + ", where the range under it starts.");
    if (!isTop && newAbove >= above(index + 1))
        throw Error("Above must be less than " + percentText(above(index + 1)) + ", where the range over it ends.");
    ranges_[index].below = newBelow;
    if (!isTop)
        ranges_[index + 1].below = newAbove;
}

void ColourRanges::split(std::size_t index, double bound) {
    const bool isInside = bound > below(index) && bound < above(index);
    if (!isInside)
        throw Error("The new bound must lie between " + percentText(below(index)) + " and " +
                    percentText(above(index)) + ".");
    if (size() == kMost)
        throw Error("There can be at most " + std::to_string(kMost) + " ranges.");
    ranges_.insert(ranges_.begin() + index + 1, {bound, look(index)});
}

void ColourRanges::remove(std::size_t index) {
    if (size() == 1)
        throw Error("The last range stays.");
    ranges_.erase(ranges_.begin() + index);
    ranges_.front().below = 0;
}

} // namespace capview
