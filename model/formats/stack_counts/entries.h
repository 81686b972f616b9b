#pragma once

#include "model/io/line_reader.h"

#include <optional>
#include <vector>

/// The stacks that bpftrace, DTrace and bcc's tools print, each with the value that they summed for it.
namespace capview::stack_counts {

struct Entry {
    std::string map;  ///< bpftrace's, as `@bytes`.
    std::string keys; ///< Those that are no stacks.
    /// A line for each frame, innermost first. There may be a stack of the kernel and one of the program.
    std::vector<std::string> stacks;
    std::optional<std::int64_t> value; ///< None for a histogram and the like.
    std::uint64_t lines = 0;
    bool isMarked = false; ///< It has something that only these tools print.
};

class EntryReader {
public:
    EntryReader(LineReader& lines, std::string_view head, Notices& notices);

    /// Null at the end. Valid until the next call.
    const Entry* next();

private:
    // Each returns whether the line ends an entry.
    bool takeMapLine(std::string_view line);
    bool takeKeys(std::string_view text);
    bool takeListLine(std::string_view line);
    bool takeNumber(std::string_view text);

    void takeRemark(std::string_view line);
    void addFrame(std::string_view frame);
    void addKey(std::string_view key);
    void drop();

    LineReader& lines_;
    Notices& notices_;
    bool hasMaps_, isDtrace_;
    Entry entry_;
    bool startsStack_ = true, isInHistogram_ = false;
};

} // namespace capview::stack_counts
