// Windows NT's KernProf: hits by module and function. No heading says which of its options were on.

#include "model/base/counts.h"
#include "model/formats/format.h"
#include "model/formats/printed_reports.h"
#include "model/io/scan.h"

#include <QString>

#include <algorithm>

namespace capview {
namespace {

constexpr std::string_view kModuleMark = "--Total Hits--";
constexpr auto npos = std::string_view::npos;

/// The count of a `479077 Total hits` line.
std::optional<Count> totalIn(std::string_view line) {
    const auto total = parseInteger(takeWord(line));
    return trimmed(line) == "Total hits" && total >= 0 ? total : std::nullopt;
}

bool recognises(std::string_view head) {
    return hasPrintedLine(head, "Total", [](std::string_view line) {
        return totalIn(line) || (contains(line, kModuleMark) && isDigit(line.front()) && !isDigit(line.back()));
    });
}

std::string hex(std::uint64_t number) {
    return "0x" + QString::number(number, 16).toUpper().toStdString();
}

std::optional<std::uint64_t> parseHex(std::string_view word) {
    return skipPrefix(word, "0x") ? parseInteger<std::uint64_t>(word, 16) : std::nullopt;
}

/// Hits by byte offset or, if the buckets' size is unknown, by the offset of their line and their place in it.
using Buckets = std::map<std::pair<std::uint64_t, int>, Count>;

struct FunctionRow {
    std::string module, name;
    Count hits = 0;
    std::optional<Count> density, size;
    std::optional<std::uint64_t> address;
    std::uint64_t bucketBytes = 0;
    Buckets buckets;

    /// Removes the address, size and bucket exponent that -a puts at the end.
    void takePlace(std::string_view& line) {
        std::string_view rest = line;
        const auto exponent = parseInteger<std::uint8_t>(takeLastWord(rest));
        const auto bytes = parseInteger(takeLastWord(rest));
        const auto start = parseHex(takeLastWord(rest));
        if (!exponent || *exponent > 32 || !bytes || !start)
            return;
        line = rest;
        address = start;
        size = bytes;
        bucketBytes = 1ULL << *exponent;
    }
};

class Reader {
public:
    explicit Reader(const Reading& reading) : profile_(reading.profile), lines_(LineReader(reading.input)) {}

    void read() {
        profile_.shape = Shape::Flat;
        profile_.metrics = {{"hits", "hits", 0, Metric::Kind::Processor, Metric::Method::Sampled, 0}};
        for (std::string_view line; lines_.next(line);)
            readLine(line);
        endRun();
        for (const auto& [function, buckets] : buckets_)
            addBuckets(profile_.details[function], buckets);
    }

private:
    static constexpr Count kAllProcessors = -1;
    struct Processor {
        Count total = 0;
        ModuleCosts modules;
        GraphBuilder functions;
        bool isListed = false;
    };

    void readLine(std::string_view line) {
        if (const auto total = totalIn(line)) {
            startTotals();
            total_ = *total;
        } else if (line.starts_with("0x")) {
            readBuckets(line);
        } else if (isDigit(line.front())) {
            if (!readRow(line))
                profile_.notices.addDamage(lines_.number(),
                                           "skipped, because it is not a row of a module or a function");
        } else if (skipPrefix(line, "PROCESSOR ")) {
            endFunction();
            processor_ = parseInteger(trimmed(line)).value_or(kAllProcessors);
            processors_[processor_].isListed = true;
            printed_.clear();
        } else if (skipPrefix(line, "Processor ")) {
            const std::size_t colon = line.find(':');
            const auto number = parseInteger(line.substr(0, colon)), hits = totalIn(line.substr(colon + 1));
            if (number && hits) {
                startTotals();
                processors_[*number].total = *hits;
            }
        } else {
            readFact(line);
        }
    }

    /// Totals after rows belong to another run that was appended to the file.
    void startTotals() {
        if (!module_.empty())
            endRun();
    }

    void readFact(std::string_view line) {
        const auto addModule = [&](std::string_view remark) {
            startTotals();
            const std::string base = "at 0x" + std::string(takeWord(line));
            facts_.emplace_back(trimmed(line), base + std::string(remark));
        };
        if (skipPrefix(line, "Symbols loaded:")) {
            addModule("");
        } else if (skipPrefix(line, "*** Could not load symbols:")) {
            addModule(", without symbols");
        } else if (skipPrefix(line, "delaying for ")) {
            startTotals();
            facts_.emplace_back("Duration", std::string(takeWord(line)) + " seconds");
            if (takeLastWord(line) == "hits")
                facts_.emplace_back("Fewest hits listed", takeLastWord(line));
        } else if (skipPrefix(line, "ProfileSource ")) {
            facts_.emplace_back("Profile source", trimmed(line));
        } else if (line == "Context Switch Information") {
            isInSwitches_ = true;
        } else if (const auto count = parseInteger(takeLastWord(line)); count && isInSwitches_) {
            facts_.emplace_back(trimmed(line), formatCount(*count));
            hasLastLine_ = trimmed(line) == "Total context switches";
        }
    }

    bool readRow(std::string_view line) {
        const auto hits = parseInteger(takeWord(line));
        if (!hits)
            return false;
        FunctionRow row{.hits = *hits};
        // The percentage has a fraction, and the density has none.
        for (std::string_view rest = line;; line = rest) {
            const std::string_view word = takeWord(rest);
            if (word == module_ || !parseDecimal(word))
                break;
            row.density = parseInteger(word);
        }
        line = trimmed(line);
        if (const std::size_t mark = line.find(kModuleMark); mark != npos) {
            endFunction();
            module_ = trimmed(line.substr(0, mark));
            addTo(processors_[processor_].modules[module_], *hits);
            return !module_.empty();
        }
        row.module = skipPrefix(line, module_ + " ") ? module_ : takeWord(line);
        row.takePlace(line);
        row.name = trimmed(line);
        if (row.name.empty())
            return false;
        // After a hit without a symbol, the row before is printed again with its running count.
        if (!last_ || last_->module != row.module || last_->name != row.name || last_->address != row.address)
            endFunction();
        last_ = std::move(row);
        return true;
    }

    void readBuckets(std::string_view line) {
        hasBuckets_ = true;
        const std::size_t colon = line.find(':');
        const auto offset = parseHex(line.substr(0, colon));
        line.remove_prefix(colon == npos ? line.size() : colon + 1);
        for (int place = 0; offset && last_; ++place) {
            const std::string_view word = takeWord(line);
            if (word.empty())
                return;
            const auto hits = parseInteger(word);
            if (!hits)
                break;
            const std::uint64_t bytes = last_->bucketBytes;
            last_->buckets[{*offset + place * bytes, bytes ? -1 : place}] = *hits;
        }
        profile_.notices.addDamage(lines_.number(), "it is not a whole line of a function's buckets");
    }

    /// Namesakes differ in their address or, if that is not printed, in their order.
    FunctionId functionOf(const FunctionRow& row) {
        const std::uint64_t mark = row.address.value_or(printed_[{row.module, row.name}]++);
        const auto [found, isNew] = functions_.try_emplace({row.module, row.name, mark});
        if (isNew)
            found->second = distinct_.add(row.module, row.name);
        return found->second;
    }

    void endFunction() {
        const std::optional<FunctionRow> row = std::exchange(last_, std::nullopt);
        if (!row || row->hits == 0)
            return;
        const FunctionId function = functionOf(*row);
        Count inBuckets = 0;
        GraphBuilder& builder = processors_[processor_].functions;
        builder.addSelf(builder.row(function), 0, row->hits);
        for (const auto& [place, hits] : row->buckets) {
            addTo(buckets_[function][place], hits);
            addTo(inBuckets, hits);
        }
        lacksBuckets_ = hasBuckets_ && inBuckets < row->hits;
        if (!row->address && !row->density)
            return;
        Facts& facts = profile_.details[function].facts;
        if (row->address && facts.empty())
            facts = {{"Address", hex(*row->address)},
                     {"Size", formatCount(*row->size) + " bytes"},
                     {"Bucket size", std::to_string(row->bucketBytes) + " bytes"}};
        if (row->density)
            facts.emplace_back(processor_ < 0 ? "Density" : "Density on processor " + std::to_string(processor_),
                               formatCount(*row->density) + " hits per 100 bytes");
    }

    /// Empty buckets run on past the function's end, and are left out there.
    static void addBuckets(FunctionDetails& details, const Buckets& buckets) {
        for (const auto& [place, hits] : buckets) {
            const auto [offset, index] = place;
            details.buckets.emplace_back("+" + hex(offset) + (index < 0 ? "" : " [" + std::to_string(index) + "]"),
                                         hits);
        }
        while (!details.buckets.empty() && details.buckets.back().second == 0)
            details.buckets.pop_back();
    }

    void endRun() {
        endFunction();
        const auto isMissing = [](const auto& entry) {
            return entry.first != kAllProcessors && !entry.second.isListed;
        };
        const bool lacksProcessors =
            !processors_.contains(kAllProcessors) && std::ranges::any_of(processors_, isMissing);
        if (!hasLastLine_ && (module_.empty() || lacksProcessors || lacksBuckets_ || isInSwitches_))
            profile_.notices.addDamage(lines_.number(), "the report is cut off: rows that it announces are missing");
        profile_.sectionKind = "processors";
        if (processors_.empty() || processors_.contains(kAllProcessors)) {
            processors_[kAllProcessors].total = total_;
            processors_.erase(processors_.upper_bound(kAllProcessors), processors_.end());
        }
        const std::string run = profile_.dumps.empty() ? "" : "Run " + std::to_string(profile_.dumps.size() + 1);
        profile_.dumps.push_back({.title = run, .facts = std::exchange(facts_, {})});
        for (auto& [number, processor] : std::exchange(processors_, {})) {
            addUnlisted(processor.functions, profile_.functions, 0, processor.modules, processor.total);
            const std::string label = number < 0 ? run : "Processor " + std::to_string(number);
            profile_.addSection(label, label).graph = processor.functions.finish();
        }
        module_.clear();
        processor_ = kAllProcessors;
        total_ = 0;
        isInSwitches_ = hasLastLine_ = hasBuckets_ = lacksBuckets_ = false;
        printed_.clear();
    }

    Profile& profile_;
    PrintedLines lines_;
    std::map<Count, Processor> processors_;
    Count processor_ = kAllProcessors, total_ = 0;
    std::string module_;
    std::optional<FunctionRow> last_;
    std::map<FunctionId, Buckets> buckets_;
    Facts facts_;
    DistinctFunctions distinct_{profile_.functions};
    std::map<std::tuple<std::string, std::string, std::uint64_t>, FunctionId> functions_;
    std::map<std::pair<std::string, std::string>, std::uint64_t> printed_; ///< How often, for this processor.
    bool isInSwitches_ = false, hasLastLine_ = false, hasBuckets_ = false, lacksBuckets_ = false;
};

} // namespace

extern const Format kKernProfFormat{"kernprof", "KernProf", recognises,
                                    [](const Reading& reading) { Reader(reading).read(); }};

} // namespace capview
