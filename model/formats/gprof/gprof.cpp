// The text that gprof prints: a flat table and a call graph, in either order, among pages of explanation.

#include "model/formats/format.h"
#include "model/formats/gprof/gprof_report.h"
#include "model/formats/printed_reports.h"
#include "model/text/units.h"

#include <algorithm>
#include <set>

namespace capview {
namespace gprof {
namespace {

constexpr auto npos = std::string_view::npos;

/// The last line of the flat table's heading, such as `time seconds seconds calls s/call s/call name`.
bool isFlatHeading(std::string_view line) {
    return line.ends_with("name") && contains(line, "/call") && contains(line, "calls") &&
           (line.starts_with("time") || line.starts_with('%'));
}

bool isGraphHeading(std::string_view line) {
    return takeWord(line) == "index" && trimmedLeft(line).starts_with('%') && contains(line, "self") &&
           contains(line, "called");
}

bool recognises(std::string_view head) {
    return hasPrintedLine(head, "call",
                          [](std::string_view line) { return isFlatHeading(line) || isGraphHeading(line); });
}

/// Removes the next word if it is a number with a fraction.
std::optional<Decimal> takeFigure(std::string_view& text) {
    std::string_view rest = text;
    const std::string_view word = takeWord(rest);
    const bool isUndefined = word == "nan" || word == "-nan" || word == "inf"; // A share of no time.
    if (!isUndefined && (word.find_first_of(".,") == npos || !isDigit(word.front())))
        return std::nullopt;
    const auto figure = isUndefined ? Decimal() : parseDecimal(word, contains(word, ",") ? ',' : '.');
    if (figure)
        text = rest;
    return figure;
}

/// Removes the next word if it is `calls`, `calls/total` or `calls+recursive`.
bool takeCalls(std::string_view& text, Symbol& symbol) {
    std::string_view rest = text;
    const std::string_view word = takeWord(rest);
    const std::size_t mark = word.find_first_of("/+");
    const auto calls = parseInteger(word.substr(0, mark));
    const auto second = mark == npos ? 0 : parseInteger(word.substr(mark + 1));
    if (!calls || !second || *calls < 0)
        return false;
    symbol.calls = *calls;
    symbol.callsToItself = mark != npos && word[mark] == '+' ? *second : 0;
    text = rest;
    return true;
}

/// Removes ` <open>...<close>` from the end, if `accepts` what is inside.
template <typename Accepts>
void takeSuffix(std::string_view& text, std::string_view open, char close, Accepts accepts) {
    const std::size_t start = text.ends_with(close) ? text.rfind(open) : npos;
    if (start != npos && accepts(text.substr(start + open.size(), text.size() - start - open.size() - 1)))
        text = trimmedRight(text.substr(0, start));
}

/// Reads `name (file:line @ address) <cycle 1> [index]`, of which only the name is always there.
bool readName(std::string_view text, Symbol& symbol) {
    text = trimmed(text);
    const auto index = [&](std::string_view inside) {
        const auto number = symbol.index == kNoIndex ? parseInteger<std::uint32_t>(inside) : std::nullopt;
        if (number)
            symbol.index = *number;
        return number.has_value();
    };
    takeSuffix(text, " [", ']', index);
    takeSuffix(text, " (", ')', [&](std::string_view inside) { return symbol.isSuppressed = index(inside); });
    takeSuffix(text, " <cycle ", '>', [&](std::string_view number) {
        symbol.cycle = number;
        return true;
    });
    takeSuffix(text, " (", ')', [&](std::string_view place) {
        const std::size_t at = place.rfind(" @ "), colon = place.rfind(':', at);
        const auto line = colon == npos ? std::nullopt : parseInteger(place.substr(colon + 1, at - colon - 1));
        if (line) {
            symbol.file = place.substr(0, colon);
            symbol.line = *line;
            symbol.address = at == npos ? "" : place.substr(at + 3);
        }
        return line.has_value();
    });
    symbol.name = text;
    return !text.empty();
}

class Reader {
public:
    Reader(Input& input, Profile& profile) : profile_(profile), lines_(LineReader(input)) {}

    void read() {
        for (std::string_view line; lines_.next(line);) {
            if (table_ == Table::Flat ? readFlatRow(line) : table_ == Table::Graph && readGraphRow(line))
                noteRow();
            else
                readOther(line);
        }
        if (awaitsTable_)
            profile_.notices.addDamage(lines_.number(), "the report is cut off: its last title has no table");
        endReport();
    }

private:
    enum class Table { None, Flat, Graph };

    /// Text after a table is explanation; only a row that follows it shows that it was damage.
    void noteRow() {
        if (const std::uint64_t line = std::exchange(firstStrayLine_, 0))
            profile_.notices.addDamage(line, "skipped, because it is not a row of gprof's table");
        hasRows_ = true;
    }

    void readOther(std::string_view line) {
        if (isFlatHeading(line)) {
            startTable(Table::Flat, hasFlat_);
            takeWord(line);
            report_.unit = takeWord(line);
        } else if (isGraphHeading(line)) {
            startTable(Table::Graph, hasGraph_);
        } else if (line.starts_with("Index by function name")) {
            table_ = Table::None;
            hasIndex_ = true;
        } else if (line == "Flat profile:" || line == "Call graph" || line == "Call graph (explanation follows)") {
            awaitsTable_ = true;
        } else if (skipPrefix(line, "Each sample counts as ")) {
            facts_.emplace_back("Each sample counts as", line.substr(0, line.find_last_not_of('.') + 1));
            sample_ = parseDecimal(takeWord(line)).value_or(Decimal());
        } else if (const std::size_t at = line.find("granularity: "); at <= 1) {
            if (Facts::value_type fact("Granularity", line.substr(line.find(' ') + 1)); fact != lastGranularity_)
                facts_.push_back(lastGranularity_ = fact);
        } else if (!hasRows_ && (line.starts_with("(K)") || line.starts_with("(M)") || line.starts_with("(G)"))) {
            report_.unit = std::string(line.substr(1, 1)) + " cycles";
        } else if (hasRows_ && table_ != Table::None && firstStrayLine_ == 0) {
            firstStrayLine_ = lines_.number();
            if (isDigit(line.front()) || line.front() == '[')
                noteRow();
        }
    }

    void startTable(Table table, bool& wasSeen) {
        if (wasSeen)
            endReport();
        wasSeen = true;
        awaitsTable_ = false;
        table_ = table;
        hasRows_ = false;
        firstStrayLine_ = 0;
        report_.sample = sample_;
        std::ranges::move(std::exchange(facts_, {}), std::back_inserter(report_.facts));
    }

    bool readFlatRow(std::string_view line) {
        const auto percent = takeFigure(line), cumulative = takeFigure(line), self = takeFigure(line);
        Symbol row{.hasFigures = true, .self = self.value_or(Decimal())};
        if (takeCalls(line, row)) {
            takeFigure(line);
            takeFigure(line);
        }
        if (!percent || !cumulative || !self || !readName(line, row))
            return false;
        percentListed_ += percent->toDouble();
        report_.flat.push_back(std::move(row));
        return true;
    }

    bool readGraphRow(std::string_view line) {
        if (isRule(line)) {
            endEntry();
            return true;
        }
        if (line == "<spontaneous>")
            return true;
        const bool isOwn = line.starts_with('[');
        if (isOwn && (takeWord(line), !takeFigure(line)))
            return false;
        const auto self = takeFigure(line), children = takeFigure(line);
        Symbol row{.self = self.value_or(Decimal()), .children = children.value_or(Decimal())};
        const bool hasCalls = takeCalls(line, row);
        if (self.has_value() != children.has_value() || (!self && (isOwn || !hasCalls)) || !readName(line, row) ||
            row.index == kNoIndex)
            return false;
        if (isOwn)
            startEntry(std::move(row));
        else if (!owner_)
            callers_.push_back(std::move(row));
        else if (*owner_ != kNoIndex)
            addArc(*owner_, row.index, row);
        return true;
    }

    void startEntry(Symbol own) {
        // A cycle's entry only repeats its members.
        owner_ = own.name.starts_with("<cycle") ? kNoIndex : own.index;
        if (*owner_ == kNoIndex)
            return callers_.clear();
        own.hasFigures = true;
        report_.graph[*owner_] = std::move(own);
        for (const Symbol& caller : std::exchange(callers_, {}))
            addArc(caller.index, *owner_, caller);
    }

    void endEntry() {
        owner_.reset();
        callers_.clear();
    }

    /// An arc is listed under both of its ends, with the same figures.
    void addArc(Index caller, Index callee, const Symbol& row) {
        report_.graph.try_emplace(
            row.index, Symbol{row.name, row.file, row.address, row.line, row.index, row.cycle, row.isSuppressed});
        report_.arcs.try_emplace({caller, callee}, Arc{row.self, row.children, row.calls});
    }

    /// Every function that was called has an entry, unless gprof was told to leave it out.
    bool lacksEntries() const {
        std::set<std::string_view> entered;
        for (const auto& [index, symbol] : report_.graph)
            if (symbol.hasFigures)
                entered.insert(symbol.name);
        return report_.graph.empty() ||
               std::ranges::any_of(report_.arcs,
                                   [&](const auto& arc) {
                                       const Symbol& callee = report_.graph.at(arc.first.second);
                                       return !callee.hasFigures && !callee.isSuppressed;
                                   }) ||
               std::ranges::any_of(report_.flat,
                                   [&](const Symbol& row) { return row.calls > 0 && !entered.contains(row.name); });
    }

    void endReport() {
        const double rounding = 2 + 0.005 * static_cast<double>(report_.flat.size());
        if (percentListed_ > 0 && percentListed_ < 100 - rounding)
            profile_.notices.addDamage("the flat profile is incomplete: its rows cover " + formatShare(percentListed_) +
                                       " of the run");
        if (owner_ || !callers_.empty())
            profile_.notices.addDamage(lines_.number(), "the call graph may be cut off: its last entry is not closed");
        else if (hasGraph_ && !hasIndex_ && lacksEntries())
            profile_.notices.addDamage(lines_.number(), "the call graph is cut off: entries and the index are missing");
        addReport(profile_, std::exchange(report_, {}));
        endEntry();
        hasFlat_ = hasGraph_ = hasIndex_ = false;
        percentListed_ = 0;
    }

    Profile& profile_;
    PrintedLines lines_;
    Report report_;
    // These precede their table's heading, which may start another report.
    Facts facts_;
    Decimal sample_;
    Facts::value_type lastGranularity_;
    Table table_ = Table::None;
    bool hasFlat_ = false, hasGraph_ = false, hasRows_ = false, hasIndex_ = false, awaitsTable_ = false;
    std::uint64_t firstStrayLine_ = 0;
    double percentListed_ = 0;
    std::optional<Index> owner_;
    std::vector<Symbol> callers_;
};

} // namespace

void readText(Input& input, Profile& profile) {
    Reader(input, profile).read();
}

} // namespace gprof

extern const Format kGprofFormat{"gprof", "gprof reports", gprof::recognises,
                                 [](const Reading& reading) { gprof::readText(reading.input, reading.profile); }};

} // namespace capview
