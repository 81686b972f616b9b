#include "model/formats/callgrind/callgrind_sites.h"

#include "model/formats/callgrind/callgrind_batch.h"
#include "model/io/scan.h"

#include <algorithm>

namespace capview::callgrind {
namespace {

std::uint64_t positionIn(std::string_view word, std::uint64_t last) {
    if (word == "*")
        return last;
    const bool isAfter = skipPrefix(word, "+"), isBefore = skipPrefix(word, "-");
    const int base = skipPrefix(word, "0x") ? 16 : 10;
    const std::uint64_t number = parseInteger<std::uint64_t>(word, base).value_or(0);
    return isAfter ? last + number : isBefore ? last - std::min(number, last) : number;
}

} // namespace

void SiteFollower::readHeader(std::string_view kinds) {
    kinds_.clear();
    place_ = {};
    for (std::string_view word; !(word = takeWord(kinds)).empty();)
        kinds_.push_back(word == "line" ? Kind::Line : word == "instr" ? Kind::Address : Kind::Other);
}

CodePlace SiteFollower::placeIn(std::string_view words, std::string_view file) const {
    CodePlace place{file};
    for (const Kind kind : kinds_) {
        const std::string_view word = takeWord(words);
        if (kind == Kind::Line)
            place.line = static_cast<std::uint32_t>(positionIn(word, place_.line));
        else if (kind == Kind::Address)
            place.address = positionIn(word, place_.address);
    }
    return place;
}

void SiteFollower::moveTo(std::string_view words, std::string_view file) {
    place_ = placeIn(words, file);
}

void SiteFollower::readJump(std::string_view words, bool isConditional, std::string_view targetFile) {
    // Valgrind writes `taken/reached`, and its manual has `reached taken`.
    const std::string_view first = takeWord(words);
    const std::size_t slash = first.find('/');
    SiteLog::Entry jump{.kind = SiteLog::Entry::Kind::Jump};
    jump.count = jump.reached = parseCost(first.substr(0, slash));
    if (slash != std::string_view::npos)
        jump.reached = parseCost(first.substr(slash + 1));
    else if (isConditional)
        jump.count = parseCost(takeWord(words));
    jump.target = placeIn(words, targetFile);
    jump_ = jump;
}

void SiteFollower::add(GraphRow function, SiteLog::Entry entry) {
    if (jump_) {
        jump_->place = place_;
        log_.add(function, *std::exchange(jump_, std::nullopt));
    }
    entry.place = place_;
    const bool isNothing = entry.kind == SiteLog::Entry::Kind::Self &&
                           std::ranges::all_of(entry.costs, [](Cost cost) { return cost == 0; });
    if (!isNothing)
        log_.add(function, entry);
}

} // namespace capview::callgrind
