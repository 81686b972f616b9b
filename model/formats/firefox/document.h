#pragma once

#include "model/io/input.h"

#include <cmath>
#include <deque>
#include <optional>
#include <vector>

/// The Firefox Profiler's JSON. Its many versions hold the same tables in different places, so a reader asks which
/// columns there are, and not which version it is.
namespace capview::firefox {

constexpr std::size_t kNoRow = ~std::size_t{0};

/// Numbers, as JavaScript has them. `null` is NaN, and `true` is 1.
struct Column {
    std::vector<double> cells;

    bool empty() const { return cells.empty(); }
    std::size_t size() const { return cells.size(); }
    std::optional<double> at(std::size_t row) const {
        return row < cells.size() && std::isfinite(cells[row]) ? std::optional(cells[row]) : std::nullopt;
    }
    /// A cell as a row of another table, or as any other whole number. `kNoRow` if it is missing or negative.
    std::size_t index(std::size_t row) const {
        return row < cells.size() && cells[row] >= 0 && cells[row] < 0x1p63 ? static_cast<std::size_t>(cells[row])
                                                                            : kNoRow;
    }
};

struct SampleTable {
    Column stack, time, timeDeltas, weight, cpuDelta;
    std::string weightType;
};

struct Library {
    std::string name, path, breakpadId, codeId;
    double start = 0, end = 0, offset = 0; ///< In a raw profile.
};

/// What stacks are made of. It belongs to a thread, or to a whole profile.
struct Tables {
    std::vector<std::string> strings;
    std::vector<Library> libraries;
    struct {
        Column frame, prefix, prefixOffset;
    } stacks;
    struct {
        Column location, function, address, library, line, inlineDepth, flags;
    } frames;
    struct {
        Column name, resource, fileName, source, line, column, isScript, flags;
    } functions;
    struct {
        Column library, name;
    } resources;
    Column sourceFiles;
};

struct Thread {
    std::string name, processName, id, processId;
    SampleTable samples, scriptAllocations, nativeAllocations;
    double markers = 0, markerRows = 0; ///< A processed table says its length, and a raw one has rows.
    Tables tables;
};

/// A processed profile, or one process of a raw one.
struct Part {
    std::string product, importer, system, cpuUnit, timeUnit;
    double start = 0, interval = 0; ///< In milliseconds.
    double version = 0, processedVersion = 0;
    std::size_t counters = 0;
    Tables shared;
    std::deque<Thread> threads;
};

/// The outermost part comes first.
std::deque<Part> readParts(Input& input, Notices& notices);

} // namespace capview::firefox
