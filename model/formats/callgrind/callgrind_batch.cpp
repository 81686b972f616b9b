#include "model/formats/callgrind/callgrind_batch.h"

#include "model/base/cache_line.h"
#include "model/base/limits.h"
#include "model/io/line_reader.h"
#include "model/io/scan.h"

#include <array>

namespace capview::callgrind {
namespace {

using enum Line::Kind;

bool startsCosts(char c) {
    return isDigit(c) || c == '+' || c == '-' || c == '*';
}

/// Removes a leading `key=`, and says what it is.
Line::Kind takeKind(std::string_view& line) {
    static constexpr std::pair<std::string_view, Line::Kind> kKeys[] = {
        {"calls=", Call},       {"cfn=", Callee},       {"fn=", Function},    {"cfi=", CalleeFile},
        {"cob=", CalleeObject}, {"fi=", InlinedFile},   {"fe=", InlinedFile}, {"fl=", File},
        {"cfl=", CalleeFile},   {"ob=", Object},        {"jump=", Jump},      {"jcnd=", ConditionalJump},
        {"jfi=", JumpFile},     {"jfn=", JumpFunction}, {"rcalls=", Call}};
    for (const auto& [key, kind] : kKeys)
        if (line.size() >= key.size() && line[1] == key[1] && skipPrefix(line, key))
            return kind;
    return Other;
}

Name parseName(std::string_view text) {
    text = trimmed(text);
    const std::size_t close = text.starts_with('(') ? text.find(')') : std::string_view::npos;
    if (close != std::string_view::npos)
        if (const auto number = parseInteger<std::uint64_t>(text.substr(1, close - 1)))
            return {*number, trimmedLeft(text.substr(close + 1))};
    return {.text = text};
}

} // namespace

Cost parseCost(std::string_view word) {
    if (const auto plain = parseInteger(word))
        return *plain;
    if (word == ".") // Cachegrind's zero.
        return 0;
    if (skipPrefix(word, "0x"))
        return parseInteger(word, 16).value_or(kUnknown);
    // Some writers print a negative cost as unsigned.
    const auto wrapped = parseInteger<std::uint64_t>(word);
    return wrapped && *wrapped > ~0ULL - (1ULL << 56) ? static_cast<Cost>(*wrapped) : kUnknown;
}

void Batch::parse() {
    reclaim(lines_);
    reclaim(figures_);
    lineCount_ = 0;
    currentPositions_ = positions;
    mayJoinCosts_ = false;
    const char separator = separatorOf(text);
    for (const char *at = text.c_str(), *const end = at + text.size(); at < end;) {
        if (mayJoinCosts_)
            at = sumPlainCosts(at);
        if (at == end)
            break;
        std::string_view line(at, end);
        line = line.substr(0, line.find(separator));
        at += line.size() + (at + line.size() < end);
        ++lineCount_;
        parseLine(trimmedLeft(withoutCarriageReturns(line)));
    }
}

Line& Batch::add(Line::Kind kind) {
    mayJoinCosts_ = false;
    return lines_.emplace_back(
        Line{.kind = kind, .firstFigure = static_cast<std::uint32_t>(figures_.size()), .number = lineCount_});
}

/// Adds to the last line those that follow it and are only positions and decimal costs, and returns the first other.
/// The text's final zero ends each loop.
const char* Batch::sumPlainCosts(const char* at) {
    constexpr std::ptrdiff_t kSafeDigits = 18;
    std::array<Cost, limits::kMetrics> costs;
    Line& sum = lines_.back();
    for (const char* start = at;; start = ++at, ++lineCount_) {
        if (!startsCosts(*at))
            return start;
        for (std::size_t position = 0; position < currentPositions_; ++position) {
            while (*at > ' ')
                ++at;
            if (at[0] != ' ' || at[1] <= ' ')
                return start;
            ++at;
        }
        std::size_t count = 0;
        for (;; ++at) {
            const char* const first = at;
            std::uint64_t cost = 0;
            while (isDigit(*at))
                cost = cost * 10 + (*at++ - '0');
            if (at == first || at - first > kSafeDigits || count == costs.size())
                return start;
            costs[count++] = static_cast<Cost>(cost);
            if (*at != ' ')
                break;
        }
        at += *at == '\r';
        if (*at != '\n')
            return start;
        if (sum.figureCount < count) {
            sum.figureCount = count;
            figures_.resize(sum.firstFigure + count);
        }
        for (std::size_t column = 0; column < count; ++column)
            addTo(figures_[sum.firstFigure + column], costs[column]);
    }
}

void Batch::parseLine(std::string_view line) {
    if (line.empty() || line.starts_with('#'))
        return;
    if (startsCosts(line.front()))
        return parseCosts(line);
    Line& added = add(takeKind(line));
    if (added.kind == Call) {
        figures_.push_back(parseCost(takeWord(line)));
        added.figureCount = 1;
    } else if (added.kind != Other) {
        added.name = parseName(line);
    } else {
        added.name.text = line;
        if (skipPrefix(line, "positions:"))
            for (currentPositions_ = 0; !takeWord(line).empty();)
                ++currentPositions_;
    }
}

void Batch::parseCosts(std::string_view words) {
    // The line after a call is that call's own, and the batch before may have ended in one.
    const bool mayBeOfCall = lines_.empty() || lines_.back().kind == Call;
    Line& line = add(Costs);
    if (keepsPositions)
        line.name.text = words;
    for (std::size_t position = 0; position < currentPositions_ && !words.empty(); ++position)
        takeWord(words);
    for (std::string_view word; line.figureCount < limits::kMetrics && !(word = takeWord(words)).empty();) {
        const Cost cost = parseCost(word);
        line.endsInDamage = cost == kUnknown;
        if (line.endsInDamage)
            return;
        line.hasNegativeCost |= cost < 0;
        figures_.push_back(cost);
        ++line.figureCount;
    }
    mayJoinCosts_ = !mayBeOfCall && !keepsPositions;
}

} // namespace capview::callgrind
