#include "model/text/units.h"

#include <array>
#include <charconv>
#include <cmath>
#include <span>

namespace capview {
namespace {

struct Unit {
    const char* name;
    double size;
};

constexpr Unit kTimeUnits[] = {{"ns", 1}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}};
constexpr Unit kLargeNumbers[] = {{"P", 1e15}, {"T", 1e12}, {"G", 1e9}, {"M", 1e6}};
constexpr Unit kByteUnits[] = {{"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}};

std::span<const Unit> unitsOf(const Metric& metric) {
    if (metric.isTime())
        return kTimeUnits;
    if (metric.unit == "bytes")
        return kByteUnits;
    return {};
}

std::string fixed(double value, int decimals) {
    std::array<char, 400> text{};
    return {text.data(), std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed, decimals).ptr};
}

std::string threeDigits(double value) {
    const double size = std::abs(value);
    if (size < 0.0005)
        return value > 0 ? "<0.001" : ">-0.001";
    return grouped(fixed(value, size >= 99.95 ? 0 : size >= 9.995 ? 1 : size >= 0.1 ? 2 : 3));
}

} // namespace

std::string formatCost(Cost cost, const Metric& metric) {
    if (cost == kUnknown)
        return kDash;
    return unitsOf(metric).empty() ? grouped(formatExact(cost, metric.decimals)) : formatMean(cost, metric);
}

std::string formatBriefCost(Cost cost, const Metric& metric) {
    const double value = static_cast<double>(cost) / std::pow(10, metric.decimals);
    if (cost != kUnknown && unitsOf(metric).empty())
        for (const Unit& unit : kLargeNumbers)
            if (std::abs(value) >= unit.size * 0.9995)
                return threeDigits(value / unit.size) + " " + unit.name;
    return formatCost(cost, metric);
}

std::string formatMean(std::optional<double> cost, const Metric& metric) {
    if (!cost)
        return kDash;
    const double value = *cost / std::pow(10, metric.decimals);
    const std::span<const Unit> units = unitsOf(metric);
    std::size_t unit = 0;
    while (unit + 1 < units.size() && std::abs(value) >= units[unit + 1].size * 0.9995)
        ++unit;
    const bool isWhole = unit == 0 && value == std::round(value);
    const std::string number =
        isWhole ? grouped(fixed(value, 0)) : threeDigits(unit ? value / units[unit].size : value);
    return units.empty() ? number : number + " " + units[unit].name;
}

std::string formatCostWithUnit(Cost cost, const Metric& metric) {
    const std::string figure = formatCost(cost, metric);
    std::string_view unit = metric.unit;
    // pprof and speedscope have these words for a plain number.
    const bool isPlain = unit.empty() || unit == "count" || unit == "none";
    if (figure == "1" && (unit == "samples" || unit == "hits"))
        unit.remove_suffix(1);
    return cost == kUnknown || isPlain || !unitsOf(metric).empty() ? figure : figure + " " + std::string(unit);
}

std::string formatShare(Share share) {
    if (!share)
        return kDash;
    const double size = std::abs(*share);
    if (size > 0 && size < 0.005)
        return *share > 0 ? "<0.01 %" : ">-0.01 %";
    return grouped(fixed(size == 0 ? 0 : *share, size == 0 || size >= 99.95 ? 0 : size >= 0.995 ? 1 : 2)) + " %";
}

std::string formatChange(Cost change, const Metric& metric) {
    return std::string(change > 0 ? "+" : "").append(formatCost(change, metric));
}

std::string formatGrowth(Share growth) {
    if (!growth || *growth == 0)
        return formatShare(growth);
    return std::string(*growth > 0 ? "+" : "-").append(formatShare(std::abs(*growth)));
}

std::string formatExact(Cost cost, int decimals) {
    if (decimals == 0)
        return std::to_string(cost);
    std::string digits = std::to_string(std::abs(cost));
    digits.insert(0, std::max<int>(0, decimals + 1 - static_cast<int>(digits.size())), '0');
    digits.insert(digits.size() - decimals, 1, '.');
    digits.erase(digits.find_last_not_of('0') + 1);
    if (digits.ends_with('.'))
        digits.pop_back();
    return cost < 0 ? "-" + digits : digits;
}

std::string hexAddress(std::uint64_t address) {
    std::array<char, 16> digits{};
    return std::string("0x").append(digits.data(), std::to_chars(digits.begin(), digits.end(), address, 16).ptr);
}

} // namespace capview
