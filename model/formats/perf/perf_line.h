#pragma once

#include "model/base/cost.h"

#include <string_view>

/// The kinds of line that `perf script` prints. Its `-F` option can leave out nearly any field.
namespace capview::perf {

/// `command pid/tid [cpu] time: period event: rest`.
struct SampleHeader {
    std::string_view command, process, thread, event;
    std::optional<Cost> period;
    std::string_view rest; ///< A tracepoint's payload, and the only frame if there is no call chain.
    bool isTimed = false;
    std::int64_t time = kUnknown; ///< In nanoseconds.
    std::optional<std::uint32_t> processor;

    /// Many other lines look like a header that has neither a time nor an event.
    bool isCertain() const { return isTimed || !event.empty(); }
};

/// `address symbol+offset (module)`.
struct Frame {
    std::string_view address, symbol, path;
};

/// A header, a frame or neither. A command such as `dd` looks like an address, and both may be indented or not.
struct Line {
    std::optional<SampleHeader> header;
    std::optional<Frame> frame;

    Line(std::string_view text, bool inSample);
};

bool isComment(std::string_view line);
/// What `-F +srccode` and `--show-round-events` print between samples.
bool isAside(std::string_view line);
/// What `-F +srcline` prints below a frame.
bool isSourcePlace(std::string_view line);

/// None unless the line has a time, or a command and a thread.
std::optional<SampleHeader> parseHeader(std::string_view line);
/// For text that still has perf's own columns, which tell the fields apart however few they are.
SampleHeader parseAlignedHeader(std::string_view line);
/// Where the blanks start before an address that has perf's columns; `npos` if the line has none.
std::size_t findAlignedFrame(std::string_view line);
std::optional<Frame> parseFrame(std::string_view line);
/// The frame that ends a header, if there is one.
std::optional<Frame> frameInHeader(std::string_view rest);

} // namespace capview::perf
