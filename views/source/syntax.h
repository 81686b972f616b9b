#pragma once

#include <QColor>

#include <string_view>
#include <vector>

class QPalette;

/// Quiet colours for code. One line is looked at alone, and one set of rules serves all languages.
namespace capview {

struct Token {
    enum class Kind { Plain, Keyword, Literal, Comment };

    std::string_view text;
    Kind kind = Kind::Plain;
};

/// Together they are the whole line.
std::vector<Token> tokensOfSource(std::string_view line);
std::vector<Token> tokensOfInstruction(std::string_view text);

QColor colourOf(Token::Kind kind, const QPalette& palette);

} // namespace capview
