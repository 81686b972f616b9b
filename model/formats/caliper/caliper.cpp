// HP Caliper's text reports: titled tables, for each process and thread, among lines of `Key: value`.

#include "model/formats/caliper/caliper_rows.h"
#include "model/formats/format.h"
#include "model/formats/printed_reports.h"
#include "model/io/scan.h"

namespace capview {
namespace {

using namespace caliper;

constexpr auto npos = std::string_view::npos;
constexpr std::string_view kBanner = " Report Summary for ";

enum class Table {
    None,
    Processes,
    Threads,
    Modules,
    Functions,
    Details,
    Paths,
    Graph,
    Places,
    Events,
    Messages,
    Other
};

struct Title {
    Table table;
    std::string_view thread; ///< Empty if the table is about all threads.
};

/// The figures in Caliper's manual, which people paste as samples, number their headings.
std::string_view withoutCallout(std::string_view line) {
    std::string_view rest = line;
    return parseInteger<std::uint8_t>(takeLastWord(rest)) ? trimmed(rest) : line;
}

std::optional<Title> titleIn(std::string_view line) {
    line = withoutCallout(line);
    static constexpr std::pair<std::string_view, Table> kTitles[] = {{"Process Summary", Table::Processes},
                                                                     {"Thread Summary", Table::Threads},
                                                                     {"Load Module Summary", Table::Modules},
                                                                     {"Function Summary", Table::Functions},
                                                                     {"Function Details", Table::Details},
                                                                     {"Hot Call Paths", Table::Paths},
                                                                     {"Call Graph", Table::Graph},
                                                                     {"Load Modules Included", Table::Places},
                                                                     {"Diagnostic Messages", Table::Messages},
                                                                     {"Metrics Summed for Entire Run", Table::Events},
                                                                     {"Function Indexes", Table::Other},
                                                                     {"Blocking Primitives Summary", Table::Other},
                                                                     {"Load Modules Excluded", Table::Other},
                                                                     {"Blocking Primitives Details", Table::Other}};
    for (const auto& [title, table] : kTitles) {
        std::string_view rest = line;
        if (!skipPrefix(rest, title))
            continue;
        if (rest.ends_with(')') && skipPrefix(rest, " (Thread "))
            return Title{table, rest.substr(0, rest.size() - 1)};
        if (rest.empty() || (rest.starts_with(" (") && rest.ends_with(')')))
            return Title{table};
    }
    return std::nullopt;
}

bool isBanner(std::string_view line) {
    return line.starts_with("HP Caliper ") && contains(line, kBanner);
}

/// An excerpt has no banner, but still has a title with a rule under it.
bool recognises(std::string_view head) {
    bool followsTitle = false;
    const auto underlinesTitle = [&](std::string_view line) {
        return std::exchange(followsTitle, titleIn(line).has_value()) && isRule(line);
    };
    return hasPrintedLine(head, "Caliper", isBanner) ||
           (contains(head, "----") && hasPrintedLine(head, "", underlinesTitle));
}

class Reader {
public:
    explicit Reader(const Reading& reading) : profile_(reading.profile), lines_(LineReader(reading.input)) {}

    void read() {
        for (std::string_view line; lines_.next(line);)
            readLine(line);
        if (isTableOpen_)
            profile_.notices.addDamage(lines_.number(), "the report may be cut off: its last table is not closed");
        else if (table_ >= Table::Processes && table_ <= Table::Functions && !hasRows_)
            profile_.notices.addDamage(lines_.number(), "the report is cut off: its last table has no rows");
        build(profile_, std::move(report_));
    }

private:
    Process& process() {
        return report_.processes.empty() ? report_.processes.emplace_back() : report_.processes.back();
    }
    Listing& listing() { return thread_.empty() ? process().whole : process().threads[thread_]; }
    Facts& facts() { return report_.processes.empty() ? report_.facts : process().facts; }

    void start(Table table) {
        table_ = table;
        heading_.clear();
        hasRows_ = false;
        closeBlock();
    }

    void closeBlock() {
        isTableOpen_ = false;
        owner_.reset();
        callers_.clear();
    }

    void readLine(std::string_view line) {
        if (isRule(line)) {
            closeBlock();
        } else if (isRule(line, '=')) {
            start(Table::None);
            followsBar_ = true;
            return;
        } else if (isBanner(line)) {
            report_.facts.emplace_back("Report", withoutCallout(line.substr(line.find(kBanner) + kBanner.size())));
            report_.isEstimated = contains(line, "Call Graph");
        } else if (const std::size_t at = line.find(" Report for "); at != npos && followsBar_) {
            report_.processes.push_back({std::string(withoutCallout(line.substr(at + std::size(" Report for"))))});
            thread_.clear();
        } else if (const auto title = titleIn(line)) {
            start(title->table);
            thread_ = title->thread;
        } else if (line.starts_with("[Minimum")) {
            start(Table::None);
        } else {
            readContent(line);
        }
        followsBar_ = false;
    }

    void readContent(std::string_view line) {
        // The call graph's heading is not known for certain, so its entries are told by their own rows.
        if (line.starts_with('[') && table_ != Table::Graph)
            if (const CallRow row = parseCallRow(line); row.isOwn && row.percents.size() >= 2)
                table_ = Table::Graph;
        if (table_ >= Table::Processes && table_ <= Table::Functions)
            readSummary(line);
        else if (table_ == Table::Details)
            readDetail(line);
        else if (table_ == Table::Paths)
            readPath(parseCallRow(line));
        else if (table_ == Table::Graph)
            readGraph(parseCallRow(line));
        else if (table_ == Table::Messages)
            readMessage(line);
        else if (table_ != Table::Other)
            readFact(line);
    }

    /// A line that is no row is part of the heading, or damage, or the start of something else.
    void readNonRow(std::string_view line) {
        if (!hasRows_ && heading_.size() < 10)
            heading_.emplace_back(line);
        else if (isTableOpen_ || isDigit(line.front()))
            profile_.notices.addDamage(lines_.number(), "skipped, because it is not a row of its table");
        else
            start(Table::None);
    }

    void readSummary(std::string_view line) {
        const bool hasCalls = std::ranges::any_of(heading_, [](const auto& text) { return contains(text, "Call"); });
        std::optional<SummaryRow> row = parseSummaryRow(line, hasCalls, table_ == Table::Functions);
        if (!row)
            return readNonRow(line);
        if (report_.metric.empty())
            report_.metric = metricIn(heading_);
        hasRows_ = isTableOpen_ = true;
        if (row->name == "Total") {
            if (table_ == Table::Modules && listing().total == kUnknown && row->cumulativePercent > 99.99)
                listing().total = row->samples;
        } else if (table_ == Table::Processes) {
            report_.processSummary.push_back(std::move(*row));
        } else if (table_ == Table::Threads) {
            process().threadSummary.push_back(std::move(*row));
        } else {
            (table_ == Table::Modules ? listing().modules : listing().functions).push_back(std::move(*row));
        }
    }

    void readDetail(std::string_view line) {
        std::vector<Detail>& details = listing().details;
        if (std::optional<Detail> detail = parseDetailTitle(line)) {
            sourceFile_ = detail->file;
            details.push_back(std::move(*detail));
        } else if (!details.empty()) {
            readDetailLine(line, details.back(), sourceFile_);
        }
    }

    void readPath(CallRow row) {
        std::vector<Path>& paths = listing().paths;
        if (!row.percents.empty()) {
            paths.push_back({row.percents.front()});
            isTableOpen_ = true;
        }
        if (isTableOpen_ && !row.name.empty() && row.name != "*ROOT*")
            paths.back().frames.push_back(std::move(row.name));
    }

    void readGraph(CallRow row) {
        if (!row.index || row.name.empty() || (row.isOwn && row.percents.size() < 2)) {
            if (isTableOpen_)
                profile_.notices.addDamage(lines_.number(), "skipped, because it is not a row of the call graph");
            return;
        }
        isTableOpen_ = true;
        report_.isEstimated = report_.isEstimated || row.hasCalls;
        if (row.isOwn)
            startEntry(row);
        else if (!owner_)
            callers_.push_back(std::move(row));
        else if (*owner_ != kUnknown)
            addArc(*owner_, *row.index, row);
    }

    void startEntry(const CallRow& row) {
        // A cycle's entry only repeats its members.
        const bool isCycle = row.name.starts_with('<') || contains(row.name, " as a whole");
        owner_ = isCycle ? kUnknown : *row.index;
        if (isCycle)
            return;
        listing().entries[*owner_] = {row.name, row.percents.front(), row.percents.back(), row.calls};
        for (const CallRow& caller : std::exchange(callers_, {}))
            addArc(*caller.index, *owner_, caller);
    }

    /// An arc is listed under both of its ends; the caller's figure is kept.
    void addArc(Count caller, Count callee, const CallRow& row) {
        listing().entries.try_emplace(*row.index, Entry{row.name});
        const Arc arc{*owner_, row.percents.empty() ? 0 : row.percents.front(), row.calls};
        if (const auto [known, isNew] = listing().arcs.try_emplace({caller, callee}, arc); caller == *owner_)
            known->second = arc;
    }

    void readMessage(std::string_view line) {
        if (skipPrefix(line, "+ ") || !hasRows_)
            facts().emplace_back("Diagnostic", line);
        else
            facts().back().second.append(" ").append(line);
        hasRows_ = true;
    }

    void readFact(std::string_view line) {
        const std::size_t colon = line.find(": "), address = line.find(" 0x"), formula = line.find("= ");
        const bool isLegend =
            table_ == Table::Events && (contains(line, " : ") || contains(line, " = ") || line.starts_with("PLM:"));
        std::string_view words = line;
        const std::string_view first = takeWord(words), last = takeLastWord(words);
        if (table_ == Table::Places && address != npos)
            facts().emplace_back("Load module " + std::string(line.substr(0, address)), line.substr(address + 1));
        else if (table_ == Table::Events && colon == npos && contains(words, "_") && parseInteger(last))
            facts().emplace_back(first, last);
        else if (table_ == Table::Events && formula != npos && group_.ends_with(':'))
            facts().emplace_back(group_.substr(0, group_.size() - 1), trimmed(line.substr(0, formula)));
        else if (colon != npos && !isLegend)
            readSetting(line.substr(0, colon), line.substr(colon + 2));
        else
            group_ = line;
    }

    void readSetting(std::string_view key, std::string_view value) {
        // Samples of branches count calls, not time.
        const bool isOfBranches = group_.starts_with("Branch");
        if (group_ != "Report Help")
            facts().emplace_back((isOfBranches ? "Branches: " : "") + std::string(key), value);
        if (key == "Process ID")
            process().id = takeWord(value);
        else if (const auto samples = parseInteger(takeWord(value));
                 key == "Number of samples" && !isOfBranches && samples >= 0 && process().whole.total == kUnknown)
            process().whole.total = *samples;
    }

    Profile& profile_;
    PrintedLines lines_;
    Report report_;
    Table table_ = Table::None;
    std::string thread_, group_, sourceFile_;
    std::vector<std::string> heading_;
    bool hasRows_ = false, isTableOpen_ = false, followsBar_ = false;
    std::optional<Count> owner_; ///< Of the call graph's open entry; `kUnknown` for a cycle.
    std::vector<CallRow> callers_;
};

} // namespace

extern const Format kCaliperFormat{"caliper", "HP Caliper", recognises,
                                   [](const Reading& reading) { Reader(reading).read(); }};

} // namespace capview
