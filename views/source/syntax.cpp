#include "views/source/syntax.h"

#include "views/common/colour_scale.h"

#include <QPalette>
#include <QRegularExpression>

namespace capview {
namespace {

/// The groups of `pattern` are the kinds after `Plain`, in their order.
std::vector<Token> tokensOf(std::string_view line, const QRegularExpression& pattern) {
    std::vector<Token> tokens;
    std::size_t done = 0;
    // Latin-1 keeps each byte at its offset.
    for (const QRegularExpressionMatch& match : pattern.globalMatch(QString::fromLatin1(line))) {
        const auto start = static_cast<std::size_t>(match.capturedStart());
        tokens.push_back({line.substr(done, start - done)});
        tokens.push_back({line.substr(start, match.capturedLength()), Token::Kind(match.lastCapturedIndex())});
        done = match.capturedEnd();
    }
    tokens.push_back({line.substr(done)});
    return tokens;
}

} // namespace

std::vector<Token> tokensOfSource(std::string_view line) {
    static const QRegularExpression pattern(
        R"((^\s*#[a-z]+|\b(?:and|async|auto|await|bool|break|case|catch|char|class|const|constexpr|continue|def|defer)"
        R"(|delete|do|double|elif|else|enum|except|false|float|fn|for|foreach|func|function|goto|if|impl|import|in)"
        R"(|inline|int|let|long|match|mut|namespace|new|not|nullptr|or|pub|raise|return|short|sizeof|static|struct)"
        R"(|switch|template|throw|true|try|typename|unsigned|using|var|void|while|with|yield)\b))"
        R"(|("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\b\d[\w.']*))"
        R"(|(//.*|/\*.*?(?:\*/|$)|#(?: .*|$)|^\s*\*(?:[ /].*|$)))");
    return tokensOf(line, pattern);
}

std::vector<Token> tokensOfInstruction(std::string_view text) {
    static const QRegularExpression pattern(R"((^\w+)|(\$-?\w+))");
    return tokensOf(text, pattern);
}

QColor colourOf(Token::Kind kind, const QPalette& palette) {
    const QColor text = palette.text().color();
    switch (kind) {
    case Token::Kind::Keyword:
        return mixed(text, 0x4a7fd6, 0.7);
    case Token::Kind::Literal:
        return mixed(text, 0x3a9a6a, 0.7);
    case Token::Kind::Comment:
        return palette.placeholderText().color();
    default:
        return text;
    }
}

} // namespace capview
