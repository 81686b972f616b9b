#pragma once

#include "model/formats/cap/cap_cells.h"
#include "model/profile/profile.h"

namespace capview::cap {

/// What a dump says before its first thread, but for its tables: its title, its free lines, `[Dump]` and `[Metrics]`.
class Header {
public:
    /// Adds a dump to the profile. `title` is what follows `kTitle`.
    Header(Profile& profile, std::string_view title);

    /// Throws an `Error` for a version that is not known.
    void readFreeLine(std::string_view line);
    /// Null for another block than its two.
    BlockReader readerOf(std::string_view block);
    /// Gives its metrics their places among the profile's. False if its rows cannot be added to those before them.
    bool joinMetrics(std::size_t earlierListed);

    bool hasBlocks = false;
    bool isZeroUncounted = false;
    /// Of dumps that were written together.
    std::size_t part = 1, parts = 1;
    /// Whether more dumps of its run follow, if it says.
    std::optional<bool> hasSequel;
    std::optional<std::size_t> threads;
    /// From the rows' figures to costs, if the dump says.
    std::optional<int> exponent;
    /// Indexes into the profile's metrics, from `joinMetrics` on.
    std::vector<std::size_t> places;
    std::size_t listedPlace() const { return places[listed_]; }

private:
    Dump& dump() { return profile_->dumps.back(); }
    bool readFormatLine(std::string_view label, std::string_view value);
    void readDumpLine(Cells& cells);
    void readMetric(Cells& cells);

    Profile* profile_;
    std::vector<Metric> metrics_{{"time", "ns"}};
    bool hasMetricsBlock_ = false;
    std::size_t listed_ = 0, default_ = 0;
};

/// Text with each run of blanks and tabs as one blank.
std::string simplified(std::string_view text);

} // namespace capview::cap
