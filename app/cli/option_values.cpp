#include "app/cli/option_values.h"

#include <cmath>

namespace capview::cli {

void refuse(const QString& option, const QString& value, const QString& expected) {
    throw UsageError("--" + option + " takes " + expected + ", not '" + value + "'");
}

std::size_t wholeNumber(const QString& option, const QString& value, std::size_t least, const QString& expected) {
    bool isNumber = false;
    const std::size_t number = value.toULongLong(&isNumber);
    if (!isNumber || number < least)
        refuse(option, value, expected);
    return number;
}

std::optional<std::size_t> choiceOf(const QCommandLineParser& parser, const QString& option,
                                    const QStringList& choices) {
    if (!parser.isSet(option))
        return std::nullopt;
    const qsizetype index = choices.indexOf(parser.value(option));
    if (index < 0)
        refuse(option, parser.value(option), "one of " + choices.join(", "));
    return index;
}

std::optional<double> percentOf(const QCommandLineParser& parser, const QString& option) {
    if (!parser.isSet(option))
        return std::nullopt;
    const QString text = parser.value(option);
    bool isNumber = false;
    const double percent = (text.endsWith('%') ? text.chopped(1) : text).toDouble(&isNumber);
    if (!isNumber || !std::isfinite(percent) || percent < 0)
        refuse(option, text, "a percentage such as 2.5");
    return percent;
}

} // namespace capview::cli
