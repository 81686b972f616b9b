#include "model/text/moments.h"

#include "model/base/counts.h"
#include "model/text/units.h"

#include <QRegularExpression>

#include <map>

namespace capview {

std::string formatMoment(std::int64_t moment, std::int64_t step) {
    constexpr const char* kUnits[] = {" ns", " µs", " ms", " s"};
    if (moment == 0)
        return "0";
    int unit = 0, dropped = 0;
    for (std::int64_t rest = std::abs(moment); rest >= 1000 && unit < 3; rest /= 1000)
        ++unit;
    for (; step >= 10 && dropped < 3 * unit; step /= 10)
        ++dropped;
    std::string number = formatExact(shifted(moment, -dropped), 3 * unit - dropped);
    while (number.find('.') != std::string::npos && (number.back() == '0' || number.back() == '.'))
        number.pop_back();
    return grouped(number) + kUnits[unit];
}

std::optional<std::int64_t> parseMoment(std::string_view text) {
    static const QRegularExpression kForm(R"(^(?=\.?\d)(\d*)\.?(\d*) ?(\D*)\z)");
    static const std::map<QString, std::int64_t> kUnits{
        {"ns", 1}, {"us", 1000}, {"µs", 1000}, {"ms", 1'000'000}, {"s", 1'000'000'000}, {"min", 60'000'000'000}};
    if (text == "0")
        return 0;
    const QRegularExpressionMatch parts = kForm.match(QString::fromUtf8(text));
    const auto unit = kUnits.find(parts.captured(3));
    if (unit == kUnits.end())
        return std::nullopt;
    // The whole part stays an integer, since a double cannot hold every nanosecond of a long run.
    bool fits = false;
    std::int64_t moment = ('0' + parts.captured(1)).toLongLong(&fits);
    const qint64 rest = qRound64(("0." + parts.captured(2) + '0').toDouble() * static_cast<double>(unit->second));
    if (!fits || qMulOverflow(moment, unit->second, &moment) || qAddOverflow<std::int64_t>(moment, rest, &moment))
        return std::nullopt;
    return moment;
}

} // namespace capview
