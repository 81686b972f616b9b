// CAP dumps: for each dump a title and free lines, then for each thread a heading and its call tree in rows.

#include "model/formats/cap/cap_batch.h"
#include "model/formats/format.h"
#include "model/io/line_batches.h"
#include "model/io/scan.h"

#include <algorithm>
#include <set>

namespace capview {
namespace {

using cap::Batch;

constexpr auto npos = std::string_view::npos;
constexpr std::string_view kTitle = "Call Profile of";

/// Text with each run of blanks and tabs as one blank.
std::string simplified(std::string_view text) {
    std::string result;
    for (std::string_view word = takeWord(text); !word.empty(); word = takeWord(text))
        result.append(result.empty() ? "" : " ").append(word);
    return result;
}

bool startsThread(std::string_view line) {
    return (line.starts_with("T h r e a d") || line.starts_with("S e c t i o n")) && contains(line, "#");
}

class CapReader {
public:
    explicit CapReader(const Reading& reading) : profile_(reading.profile), lines_(reading.input) {
        dialect_ = cap::dialectOf(reading.input.head());
        profile_.metrics = {{"time", "ns"}};
    }

    void read() {
        readInBatches<Batch>(
            lines_, [this](Batch& batch) { batch.parser.dialect = dialect_; },
            [this](Batch& batch) { readBatch(batch); });
        finishDump();
    }

private:
    enum class Place { Preamble, Headings, Rows, AfterRows, OtherListing, Ended };

    /// An incomplete call whose module is settled once all modules of the dump are known.
    struct CutRow {
        std::size_t section;
        NodeId node;
        std::string module, name;
    };

    bool inSection() const { return place_ == Place::Headings || place_ == Place::Rows || place_ == Place::AfterRows; }
    void notice(std::string_view cause) { profile_.notices.addDamage(lineNumber_, cause); }

    void readBatch(Batch& batch) {
        constexpr std::size_t kLinesAhead = 8;
        const cap::Dialect parsedAs = batch.parser.dialect;
        for (std::size_t index = 0; index < batch.lines.size(); ++index) {
            if (index + kLinesAhead < batch.lines.size())
                profile_.functions.expect(batch.lines[index + kLinesAhead].row.key);
            Batch::Line& line = batch.lines[index];
            ++lineNumber_;
            if (parsedAs != dialect_) {
                batch.parser.dialect = dialect_;
                batch.parse(line = {line.text});
            }
            if (line.isRow && inSection())
                readRow(line.row, line.damage);
            else if (dialect_.adoptHeading(line.text))
                readHeading(line.text);
            else
                readText(unquoted(line.text, scratch_));
        }
    }

    void readText(std::string_view line) {
        if (line.empty()) {
            // Editors add empty rows, so rows that follow one still belong to the section.
            place_ = place_ == Place::Rows ? Place::AfterRows : place_;
        } else if (const std::size_t title = line.find(kTitle);
                   title != npos && (title == 0 || place_ != Place::Preamble)) {
            startDump(line.substr(title + kTitle.size()));
        } else if (startsThread(line)) {
            threadLine_ = line;
            // A chronological listing repeats the thread lines, but not the column heading.
            if (place_ != Place::OtherListing)
                startSection();
        } else if (line.starts_with("<<")) {
            readAngleNotice(line);
        } else if (place_ == Place::Preamble) {
            readFact(line);
        } else if (line.starts_with("CHRONO") || line.starts_with("Chrono") ||
                   (place_ == Place::AfterRows && !contains(line, ":"))) {
            finishSection(Place::OtherListing);
        } else if (place_ == Place::Rows && !line.starts_with("===")) {
            notice("skipped, because the row does not start with a depth");
        }
    }

    void readHeading(std::string_view line) {
        if (!cap::hasUsualColumns(line))
            notice("columns have been added, removed or moved, so the figures below may be wrong");
        if (!inSection())
            startSection();
    }

    void readAngleNotice(std::string_view line) {
        if (contains(line, "END OF LISTINGS"))
            finishSection(Place::Ended);
        else if (!contains(line, "CHRONO"))
            notice(line);
    }

    void readFact(std::string_view line) {
        constexpr std::size_t kMostFacts = 200;
        if (std::string_view rest = line; skipPrefix(rest, "All times are in")) {
            const std::string_view unit = takeWord(rest);
            dialect_.nanosecondExponent =
                nanosecondExponentOf(unit.substr(0, unit.find_first_of(".,;"))).value_or(dialect_.nanosecondExponent);
        }
        if (profile_.dumps.empty() || line.starts_with('('))
            return;
        skipPrefix(line, "Profiler routine's calibration times:");
        const std::size_t split = std::min(line.find(": "), line.find(" = "));
        if (split == npos)
            return;
        const std::string key = simplified(line.substr(0, split));
        const std::string_view value = trimmed(line.substr(split + 2));
        if (readExportFact(key, value))
            return;
        Dump& dump = profile_.dumps.back();
        if (key == "Notice")
            profile_.notices.add(std::string(value));
        else if (dump.facts.size() < kMostFacts)
            dump.facts.emplace_back(key.ends_with("Calls") ? "Calibration, " + key : key, value);
        if (key == "Run")
            dump.run = value;
        else if (key == "Process" || key == "Restarts")
            dump.series.append(value).append("/");
    }

    /// What an export says if its profile is not one of timed and counted calls.
    bool readExportFact(std::string_view key, std::string_view value) {
        constexpr unsigned kMostDecimals = 18;
        Metric& metric = dumpsMetric_;
        if (key == "Metric")
            metric.name = value;
        else if (key == "Unit")
            metric.unit = value;
        else if (key == "Decimals")
            dialect_.nanosecondExponent = metric.decimals =
                std::min(parseInteger<unsigned>(value).value_or(0), kMostDecimals);
        else if (key == "Uncounted calls")
            isZeroUncounted_ = true;
        else
            return false;
        return true;
    }

    void startDump(std::string_view title) {
        finishDump();
        isZeroUncounted_ = false;
        dumpsMetric_ = {"time", "ns"};
        const std::string text = simplified(title);
        const std::size_t dash = text.rfind(" - ");
        Dump& dump = profile_.dumps.emplace_back();
        dump.program = text.substr(0, dash);
        if (dash != npos) {
            dump.title = text.substr(dash + 3);
            dump.facts.emplace_back("Taken", dump.title);
        }
        place_ = Place::Preamble;
    }

    void startSection() {
        finishSection(Place::Headings);
        Metric& metric = profile_.metrics.front();
        if (profile_.sections.empty())
            metric = dumpsMetric_;
        else if (metric.unit != dumpsMetric_.unit || metric.decimals != dumpsMetric_.decimals)
            throw Error("line " + std::to_string(lineNumber_) + ": this dump is in another unit than those before it");
        constexpr std::string_view kNameKey = "Name: ";
        const std::string line = std::exchange(threadLine_, {});
        const std::size_t start = line.find('#') + 1;
        const std::string number = line.empty() ? "?" : simplified(line.substr(start, line.find(':') - start));
        const std::size_t key = line.find(kNameKey);
        const std::string threadName(key == npos ? "" : trimmed(std::string_view(line).substr(key + kNameKey.size())));
        const std::string program = profile_.dumps.empty() ? "" : profile_.dumps.back().program + " ";
        const std::string thread = program + "Thread: " + number;
        profile_.addSection(thread + " <" + std::to_string(++occurrences_[thread]) + ">" +
                                (key == npos ? "" : " " + threadName),
                            threadName.empty() ? "Thread " + number : number + " " + threadName);
    }

    void readRow(cap::Row& row, const char* damage) {
        place_ = Place::Rows;
        const std::uint64_t depth = row.figures.depth;
        if (damage) {
            notice(std::string("skipped, because ") + damage);
            builder_.closeFrom(depth);
            return;
        }
        if (!builder_.hasParentFor(depth)) {
            notice("the row's caller is missing, and is shown as ???");
            builder_.add({.depth = depth - 1, .function = profile_.functions.intern(kUnknownName, kUnknownName)});
        }
        if (row.figures.self == kUnknown || row.figures.total == kUnknown)
            notice("the timer did not measure this row, so sums that include it are too low");
        if (isZeroUncounted_ && row.figures.calls == 0)
            row.figures.calls = kUnknown;
        if (!row.moduleMayBeCut)
            row.figures.function = profile_.functions.intern(row.key, row.module, row.name);
        const NodeId node = builder_.add(row.figures);
        if (row.moduleMayBeCut)
            cutRows_.push_back({profile_.sections.size() - 1, node, std::string(row.module), std::string(row.name)});
    }

    void finishSection(Place next) {
        if (inSection()) {
            CallTree& tree = profile_.sections.back().tree = builder_.finish();
            if (isZeroUncounted_ && std::ranges::count(tree.calls, kUnknown) == tree.size())
                tree.calls.clear();
            if (isZeroUncounted_ && std::ranges::count(tree.lengths, kUnknown, &CallLengths::first) == tree.size())
                tree.lengths.clear();
        }
        place_ = next;
    }

    void finishDump() {
        if (place_ != Place::Ended && !profile_.dumps.empty())
            notice("the dump is cut off: its END OF LISTINGS line is missing");
        finishSection(Place::Ended);
        if (!cutRows_.empty())
            restoreCutModules();
    }

    void restoreCutModules() {
        std::set<std::string_view> modules;
        const std::size_t dump = profile_.sections.back().dump;
        for (auto section = profile_.sections.rbegin(); section != profile_.sections.rend() && section->dump == dump;
             ++section)
            for (const FunctionId function : section->tree.function)
                if (function != kNoFunction && !profile_.functions.module(function).empty())
                    modules.insert(profile_.functions.module(function));
        for (const CutRow& row : std::exchange(cutRows_, {})) {
            const auto fits = [&](std::string_view module) { return module.substr(1) == row.module; };
            const bool restore = !modules.contains(row.module) && std::ranges::count_if(modules, fits) == 1;
            const std::string_view module =
                restore ? *std::ranges::find_if(modules, fits) : std::string_view(row.module);
            profile_.sections[row.section].tree.function[row.node] = profile_.functions.intern(module, row.name);
        }
    }

    Profile& profile_;
    LineReader lines_;
    cap::Dialect dialect_;
    std::uint64_t lineNumber_ = 0;
    RowBuilder builder_;
    Place place_ = Place::Preamble;
    bool isZeroUncounted_ = false;
    Metric dumpsMetric_{"time", "ns"};
    std::string threadLine_, scratch_;
    std::map<std::string, int> occurrences_;
    std::vector<CutRow> cutRows_;
};

bool recognises(std::string_view head) {
    constexpr std::uint64_t kLinesSearched = 100;
    std::string scratch;
    LineReader lines(head);
    for (std::string_view line; lines.number() < kLinesSearched && lines.next(line);) {
        const std::string plain = cap::withPlainSpaces(std::string(line));
        line = unquoted(plain, scratch);
        if (line.starts_with(kTitle) || startsThread(line))
            return true;
    }
    return false;
}

} // namespace

extern const Format kCapFormat{"cap", "CAP dumps", recognises,
                               [](const Reading& reading) { CapReader(reading).read(); }};

} // namespace capview
