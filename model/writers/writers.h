#pragma once

#include "model/io/output.h"
#include "model/query/slice.h"

namespace capview {

/// A format in which a slice can be saved for other programs.
struct Writer {
    std::string_view title;     ///< As people name it.
    std::string_view extension; ///< With its first dot.
    /// Throws an `Error` if the format cannot hold the slice's figures.
    void (*write)(Output& out, const Slice& slice);
    bool putsTimeFirst = false; ///< Unless the user chooses a metric.
    bool holdsGraphs = false;   ///< The others get the estimated tree.
    bool holdsFractions = true;
    /// What else the format does to this slice; null if nothing.
    const char* (*noteOn)(const Slice& slice) = nullptr;
};

std::span<const Writer* const> writers();
/// By the file name's extension; null if no writer has it.
const Writer* writerFor(const QString& path);

/// Writes the slice whole or not at all, and never over one of `inputs`. Throws an `Error` that names the file.
/// Returns what the user should know about what was written: usually nothing.
std::vector<std::string> exportProfile(const Slice& slice, const Writer& writer, const QString& path,
                                       const QStringList& inputs);

} // namespace capview
