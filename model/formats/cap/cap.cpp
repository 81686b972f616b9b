// CAP dumps: for each dump a title and free lines, then for each thread a heading and its call tree in rows.
// Version 2 adds blocks before the first thread and after each thread's rows.

#include "model/formats/cap/cap_batch.h"
#include "model/formats/cap/cap_cut_modules.h"
#include "model/formats/cap/cap_thread.h"
#include "model/formats/format.h"
#include "model/io/line_batches.h"
#include "model/io/scan.h"

#include <algorithm>
#include <map>
#include <set>

namespace capview {
namespace {

using cap::Batch;
using cap::kTitle;

constexpr auto npos = std::string_view::npos;

bool startsThread(std::string_view line) {
    return (line.starts_with("T h r e a d") || line.starts_with("S e c t i o n")) && contains(line, "#");
}

/// From `pid|tid=0x5c|0x5b`.
std::int64_t threadIdIn(std::string_view line) {
    line.remove_prefix(std::min(line.find("|0x"), line.size()));
    return skipPrefix(line, "|0x") ? parseInteger(line.substr(0, line.find_first_of(" )")), 16).value_or(0) : 0;
}

class CapReader {
public:
    explicit CapReader(const Reading& reading)
        : profile_(reading.profile), progress_(reading.progress), lines_(reading.input), tables_(profile_) {
        dialect_ = cap::dialectOf(reading.input.head());
        profile_.metrics = {{"time", "ns"}};
    }

    void read() {
        readInBatches<Batch>(
            lines_, [this](Batch& batch) { batch.parser.dialect = dialect_; },
            [this](Batch& batch) { readBatch(batch); });
        finishBlock();
        finishDump();
        if (isPartDue_ || endsInTitle_)
            notice("the file is cut off: its last dumps are missing");
        else if (!runsDue_.empty())
            notice("the last dumps of a recording are missing: the file is cut off, or the recording has not ended");
        fillMetrics();
    }

private:
    enum class Place { Preamble, Headings, Rows, AfterRows, Blocks, OtherListing, Ended };

    struct Block {
        std::string name;
        cap::BlockReader read; ///< Null if it is skipped.
        std::uint64_t linesDue = 0;
    };

    bool inRows() const { return place_ == Place::Headings || place_ == Place::Rows || place_ == Place::AfterRows; }
    void notice(std::string_view cause) { profile_.notices.addDamage(lineNumber_, cause); }

    void readBatch(Batch& batch) {
        constexpr std::size_t kRowsAhead = 8;
        const cap::Dialect parsedAs = batch.parser.dialect;
        std::size_t rowsRead = 0;
        cap::Row parsedHere;
        for (const auto& [line, isRow] : batch.lines) {
            cap::Row* row = isRow ? &batch.rows[rowsRead++] : &parsedHere;
            if (rowsRead + kRowsAhead < batch.rows.size())
                profile_.functions.expect(batch.rows[rowsRead + kRowsAhead].key);
            ++lineNumber_;
            if (block_.linesDue > 0 && readBlockLine(line))
                continue;
            cap::RowParser::Result parsed{isRow};
            if (inRows() && (!isRow || parsedAs != dialect_)) {
                batch.parser.dialect = dialect_;
                parsed = batch.parser.parse(line, *row);
            }
            if (parsed.isRow && inRows() && !(parsed.damage && contains(line, kTitle)))
                readRow(*row, parsed.damage);
            else if (dialect_.adoptHeading(line))
                readHeading(line);
            else if (!startBlock(line))
                readText(unquoted(line, scratch_));
        }
        // Twice the estimate, because the file has been read further than these lines.
        if (const double fraction = progress_.fraction(); fraction > 0)
            builder_.expect(static_cast<std::size_t>(2 * static_cast<double>(lineNumber_) * (1 / fraction - 1)));
    }

    bool startBlock(std::string_view line) {
        const std::size_t close = line.find(']');
        if (!header_ || !header_->hasBlocks || close == npos || line.find_first_not_of('"') != line.find('['))
            return false;
        // A spreadsheet may have changed the tabs.
        const std::size_t after = line.find_first_not_of('"', close + 1);
        separator_ = after != npos && contains(",;|", line.substr(after, 1)) ? line[after] : '\t';
        cap::Cells cells(line, separator_);
        block_ = {std::string(cells.raw())};
        const std::optional lines = parseInteger<std::uint64_t>(cells.raw());
        if (!lines) {
            notice("a block does not say how many lines it has, as when its tabs have become blanks");
            return true;
        }
        block_.linesDue = *lines;
        if (inRows())
            finishRows();
        if (place_ == Place::Blocks)
            block_.read = thread_->readerOf(block_.name);
        else if (place_ == Place::Preamble)
            block_.read = header_->readerOf(block_.name);
        if (place_ == Place::Preamble && !block_.read)
            block_.read = tables_.readerOf(block_.name);
        return true;
    }

    /// False if the line is not the block's, which then ends too soon.
    bool readBlockLine(std::string_view line) {
        cap::Cells cells(line, separator_);
        if (cells.atEnd())
            return true;
        const std::string_view start = line.substr(line.starts_with('"'));
        if (start.starts_with('[') || start.starts_with("<<") || startsThread(start) || contains(line, kTitle)) {
            finishBlock();
            return false;
        }
        --block_.linesDue;
        if (block_.read)
            block_.read(cells);
        if (cells.isFlawed())
            notice("this line of " + block_.name + " is damaged, or does not fit the lines before it");
        return true;
    }

    void finishBlock() {
        if (std::exchange(block_.linesDue, 0) > 0)
            notice("lines of " + block_.name + " are missing");
    }

    /// In a dump with blocks.
    bool isFreeText(std::string_view line) const {
        if (place_ == Place::Preamble || place_ == Place::Headings)
            return !contains(line, "\t") || line.starts_with("---");
        return place_ != Place::Blocks && place_ != Place::AfterRows;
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
        } else if (header_ && header_->hasBlocks && !isFreeText(line)) {
            notice("skipped, because the line belongs to no block");
        } else if (place_ == Place::Preamble) {
            if (header_)
                header_->readFreeLine(line);
        } else if (place_ == Place::Ended) {
            endsInTitle_ = kTitle.starts_with(line);
        } else if (line.starts_with("CHRONO") || line.starts_with("Chrono") ||
                   (place_ == Place::AfterRows && !contains(line, ":"))) {
            finishSection(Place::OtherListing);
        } else if (place_ == Place::Rows && !line.starts_with("===")) {
            notice("skipped, because the row does not start with a depth");
            rows_.reset();
        }
    }

    void readHeading(std::string_view line) {
        if (!cap::hasUsualColumns(line))
            notice("columns have been added, removed or moved, so the figures below may be wrong");
        if (!inRows())
            startSection();
    }

    void readAngleNotice(std::string_view line) {
        if (contains(line, "END OF LISTINGS")) {
            requireTitle();
            finishSection(Place::Ended);
        } else if (!contains(line, "CHRONO")) {
            notice(line);
        }
    }

    void requireTitle() {
        if (!header_ || place_ == Place::Ended) {
            notice("the dump is cut off: its first lines are missing");
            startDump({});
        }
    }

    void startDump(std::string_view title) {
        finishDump();
        header_.emplace(profile_, title);
        threads_ = 0;
        endsInTitle_ = false;
        place_ = Place::Preamble;
    }

    /// Once its header has been read.
    void joinDump() {
        if (!header_->joinMetrics(listedMetric_))
            throw Error("line " + std::to_string(lineNumber_) + ": this dump is in another unit than those before it");
        dialect_.nanosecondExponent = header_->exponent.value_or(cap::Dialect().nanosecondExponent);
        listedMetric_ = header_->listedPlace();
        fewestMetrics_ = std::min(fewestMetrics_, header_->places.size());
    }

    void startSection() {
        requireTitle();
        finishSection(Place::Headings);
        if (threads_++ == 0)
            joinDump();
        rows_ = 0;
        constexpr std::string_view kNameKey = "Name: ";
        const std::string line = std::exchange(threadLine_, {});
        const std::size_t start = line.find('#') + 1;
        const std::string number = line.empty() ? "?" : cap::simplified(line.substr(start, line.find(':') - start));
        const std::size_t key = line.find(kNameKey);
        const std::string threadName(key == npos ? "" : trimmed(std::string_view(line).substr(key + kNameKey.size())));
        const std::string& program = profile_.dumps.back().program;
        const std::string thread = program + (program.empty() ? "" : " ") + "Thread: " + number;
        Section& section = profile_.addSection(thread + " <" + std::to_string(++occurrences_[thread]) + ">" +
                                                   (key == npos ? "" : " " + threadName),
                                               threadName.empty() ? "Thread " + number : number + " " + threadName);
        section.threadId = threadIdIn(line);
        section.threadName = threadName;
    }

    void readRow(cap::Row& row, const char* damage) {
        place_ = Place::Rows;
        const std::uint32_t depth = row.figures.depth;
        if (damage) {
            notice(std::string("skipped, because ") + damage);
            builder_.closeFrom(depth);
            rows_.reset();
            return;
        }
        if (!builder_.hasParentFor(depth)) {
            notice("the row's caller is missing, and is shown as ???");
            builder_.add({.depth = depth - 1, .function = profile_.functions.intern(kUnknownName, kUnknownName)});
            rows_.reset();
        }
        // A later dump says in its own words why a figure is unknown.
        if ((row.figures.self == kUnknown || row.figures.total == kUnknown) && !header_->hasBlocks)
            notice("the timer did not measure this row, so sums that include it are too low");
        if (header_->isZeroUncounted && row.figures.calls == 0)
            row.figures.calls = kUnknown;
        const bool mayBeCut = row.moduleMayBeCut && !header_->hasBlocks;
        if (!mayBeCut)
            row.figures.function = tables_.functionOf(row);
        const NodeId node = builder_.add(row.figures);
        if (mayBeCut)
            cutRows_.push_back({profile_.sections.size() - 1, node, std::string(row.module), std::string(row.name)});
        if (rows_)
            ++*rows_;
    }

    void finishRows() {
        Section& section = profile_.sections.back();
        CallTree& tree = section.tree = builder_.finish();
        if (header_->isZeroUncounted && std::ranges::count(tree.calls, kUnknown) == tree.size())
            tree.calls.clear();
        const bool mayLackLengths = header_->isZeroUncounted || header_->hasBlocks;
        if (listedMetric_ != 0 ||
            (mayLackLengths && std::ranges::count(tree.lengths, kUnknown, &CallLengths::first) == tree.size()))
            tree.lengths.clear();
        tree.fillMetrics(profile_.metrics.size());
        std::swap(tree.costs.front(), tree.costs[listedMetric_]);
        thread_.emplace(section, *header_, tables_, rows_);
        place_ = Place::Blocks;
    }

    void finishSection(Place next) {
        if (inRows())
            finishRows();
        if (thread_)
            thread_->finish();
        thread_.reset();
        place_ = next;
    }

    void finishDump() {
        if (!header_)
            return;
        const bool isCutOff = place_ != Place::Ended;
        if (isCutOff)
            notice("the dump is cut off: its END OF LISTINGS line is missing");
        else if (header_->threads.value_or(threads_) != threads_)
            notice("threads of the dump are missing");
        profile_.dumps.back().isIncomplete |= isCutOff;
        finishSection(Place::Ended);
        if (!cutRows_.empty())
            cap::restoreCutModules(profile_, std::exchange(cutRows_, {}));

        if (header_->part != (isPartDue_ ? lastPart_ + 1 : 1))
            notice("a dump is missing before the one that ends here");
        if (header_->hasSequel == true)
            runsDue_.insert(profile_.dumps.back().run);
        else if (header_->hasSequel == false)
            runsDue_.erase(profile_.dumps.back().run);
        lastPart_ = header_->part;
        isPartDue_ = header_->part < header_->parts;
        if (!isPartDue_)
            tables_ = cap::Tables(profile_);
    }

    void fillMetrics() {
        for (Section& section : profile_.sections) {
            section.tree.fillMetrics(profile_.metrics.size());
            if (!section.shareBases.empty())
                section.shareBases.resize(profile_.metrics.size());
        }
        if (fewestMetrics_ < profile_.metrics.size())
            profile_.notices.add(
                "the dumps have different metrics, and each counts for nothing in those that it lacks");
    }

    Profile& profile_;
    const Progress& progress_;
    LineReader lines_;
    cap::Dialect dialect_;
    std::uint64_t lineNumber_ = 0;
    Place place_ = Place::Preamble;
    std::string threadLine_, scratch_;
    std::map<std::string, int> occurrences_;
    std::size_t listedMetric_ = 0, fewestMetrics_ = ~std::size_t{0}, lastPart_ = 0;
    std::set<std::string> runsDue_; ///< Those whose latest dump says that more follow.
    bool isPartDue_ = false, endsInTitle_ = false;

    // Of the dump that is being read.
    std::optional<cap::Header> header_;
    cap::Tables tables_;
    std::size_t threads_ = 0;
    std::vector<cap::CutRow> cutRows_;

    // Of the thread.
    RowBuilder builder_;
    std::optional<std::size_t> rows_; ///< None once one is lost.
    std::optional<cap::ThreadBlocks> thread_;

    Block block_;
    char separator_ = '\t';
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
