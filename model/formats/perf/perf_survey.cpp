#include "model/formats/perf/perf_survey.h"

#include "model/formats/perf/perf_line.h"
#include "model/io/line_reader.h"
#include "model/io/scan.h"

#include <algorithm>
#include <utility>

namespace capview::perf {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr int kLinesSearched = 200;

/// Whether it is more than a row of a table that happens to be as wide as an address.
bool namesCode(std::string_view frame) {
    constexpr std::size_t kFewestDigits = 6;
    return std::ranges::any_of(frame, [](char c) { return c >= 'A'; }) && takeWord(frame).size() >= kFewestDigits;
}

/// An indented line may start with a word such as `add`, or with a small number, and be no frame.
bool isProse(std::string_view line, const Frame& frame) {
    constexpr std::size_t kFewestDigits = 4;
    if (frame.path.starts_with('/') || frame.path.starts_with('[') ||
        (line.starts_with('\t') && findAlignedFrame(line) != npos))
        return false;
    return frame.address.size() < kFewestDigits ||
           std::ranges::none_of(
               frame.address, [](char c) { return isDigit(c); }) ||
           (frame.path.empty() && !line.starts_with('\t'));
}

} // namespace

bool recognisesScript(std::string_view head) {
    int searched = 0;
    bool afterHeader = false, hasPerfsHeading = false;
    LineReader lines(head);
    for (std::string_view text; searched < kLinesSearched && lines.next(text);) {
        hasPerfsHeading |= text.starts_with("# perf version");
        if (text.starts_with('#') || trimmed(text).empty())
            continue;
        ++searched;
        const Line line(text, afterHeader);
        if (afterHeader && line.frame && !isProse(text, *line.frame))
            return true;
        afterHeader = line.header.has_value();
        if (afterHeader && line.header->isCertain() && !line.header->thread.empty()) {
            // With no call chains, a whole header is all there is.
            const auto frame = frameInHeader(line.header->rest);
            if ((frame && !frame->path.empty()) ||
                (!line.header->event.empty() && (line.header->isTimed || findAlignedFrame(text) != npos)))
                return true;
        }
    }
    return (hasPerfsHeading && searched == 0) || goesByColumns(head);
}

bool goesByColumns(std::string_view head) {
    int searched = 0, aligned = 0;
    bool isInChain = false, mayBeHeader = false;
    LineReader lines(head);
    for (std::string_view text; searched < kLinesSearched && lines.next(text);) {
        const bool followsFrame = std::exchange(isInChain, text.starts_with('\t'));
        if (isComment(text) || isAside(text) || trimmed(text).empty() || (followsFrame && isSourcePlace(text)))
            continue;
        ++searched;
        if (const auto header = isInChain ? std::nullopt : parseHeader(text);
            header && !header->thread.empty() && !header->event.empty() &&
            (header->isTimed || !parseAlignedHeader(text).thread.empty()))
            return false;
        const std::size_t frame = findAlignedFrame(text);
        if (frame != npos && (isInChain || namesCode(text.substr(frame))))
            aligned += 1 + (isInChain && mayBeHeader);
        mayBeHeader = frame == npos;
    }
    return aligned > 0 && aligned * 10 >= searched * 9;
}

} // namespace capview::perf
