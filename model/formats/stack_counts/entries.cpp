#include "model/formats/stack_counts/entries.h"

#include "model/io/scan.h"

#include <algorithm>
#include <utility>

namespace capview::stack_counts {
namespace {

constexpr auto npos = std::string_view::npos;

/// Where the name ends in `@name[`; `npos` for any other line.
std::size_t endOfMapName(std::string_view line) {
    if (!line.starts_with('@'))
        return npos;
    const std::size_t end = line.find_first_of("[ :");
    return end != npos && line[end] == '[' ? end : npos;
}

bool hasMaps(std::string_view head) {
    LineReader lines(head);
    for (std::string_view line; lines.next(line);) {
        skipPrefix(line, "^C");
        if (endOfMapName(line) != npos)
            return true;
    }
    return false;
}

/// DTrace's `  0  64091   :tick-60s`.
bool namesProbe(std::string_view text) {
    return parseInteger(takeWord(text)) && parseInteger(takeWord(text)) && contains(text, ":");
}

/// stackcount's `tar [1234]`.
bool namesProcess(std::string_view text) {
    const std::string_view id = takeLastWord(text);
    return !text.empty() && id.size() > 2 && id.starts_with('[') && parseInteger(id.substr(1, id.size() - 2));
}

} // namespace

EntryReader::EntryReader(LineReader& lines, std::string_view head, Notices& notices)
    : lines_(lines), notices_(notices), hasMaps_(hasMaps(head)),
      isDtrace_(contains(head, "`") || contains(head, "FUNCTION:NAME")) {}

const Entry* EntryReader::next() {
    entry_ = {};
    for (std::string_view line; lines_.next(line);) {
        skipPrefix(line, "^C");
        line = trimmedRight(line);
        entry_.lines += !line.empty();
        if (hasMaps_ ? takeMapLine(line) : takeListLine(line))
            return &entry_;
    }
    if (entry_.value)
        return &entry_;
    if (!entry_.stacks.empty() || !entry_.map.empty())
        notices_.addDamage(lines_.number(), "the file is cut off, before the count of its last stack");
    return nullptr;
}

/// `@name[key, `, then indented frames, then `, key]: 12`, with any number of keys and stacks.
bool EntryReader::takeMapLine(std::string_view line) {
    if (const std::size_t end = endOfMapName(line); end != npos) {
        drop();
        entry_ = {.map = std::string(line.substr(0, end)), .lines = 1, .isMarked = true};
        return takeKeys(line.substr(end + 1));
    }
    if (line.empty())
        return false;
    const std::string_view text = trimmedLeft(line);
    const bool holdsKeys = text.starts_with(',') || text.starts_with(']') || text.starts_with(')');
    if (entry_.map.empty()) {
        if (holdsKeys && contains(text, "]: "))
            notices_.addDamage(lines_.number(), "skipped, because the start of this stack is missing");
        takeRemark(line);
    } else if (holdsKeys) {
        return takeKeys(text);
    } else {
        addFrame(text);
    }
    return false;
}

bool EntryReader::takeKeys(std::string_view text) {
    startsStack_ = true;
    const std::size_t end = text.rfind("]:");
    for (std::string_view keys = text.substr(0, end); !keys.empty();) {
        const std::string_view key = keys.substr(0, keys.find(','));
        keys.remove_prefix(std::min(key.size() + 1, keys.size()));
        addKey(trimmed(key));
    }
    if (end == npos)
        return false;
    const std::string_view value = trimmed(text.substr(end + 2));
    entry_.value = parseInteger(value);
    // A histogram follows on lines of its own, and statistics start with a word or a brace.
    if (!entry_.value && !entry_.stacks.empty() && (value.empty() ? lines_.isUnterminated() : isDigit(value.front())))
        notices_.addDamage(lines_.number(), "skipped, because it does not end in a count such as 12");
    return true;
}

/// Indented keys and frames, then a line that ends in the count.
bool EntryReader::takeListLine(std::string_view line) {
    std::string_view text = trimmedLeft(line);
    const std::size_t indent = line.size() - text.size();
    if (text.empty() || text == "--") {
        startsStack_ = true;
        isInHistogram_ = false;
        return entry_.value.has_value();
    }
    if (isInHistogram_)
        return false;
    if (isDigit(text.back()) && (indent > 0 || !entry_.stacks.empty()) && parseInteger(text))
        return takeNumber(text);
    if (indent == 0 || (isDigit(text.front()) && namesProbe(text))) {
        drop();
        takeRemark(line);
        return false;
    }
    if (const std::optional<std::int64_t> key = std::exchange(entry_.value, {}))
        addKey(std::to_string(*key));
    if (text.starts_with("value ") && contains(text, "- Distribution -"))
        return isInHistogram_ = true;
    // offwaketime goes on from a sleeper's stack to that of its waker, and names a task at each end.
    const bool namesTask = text.starts_with("waker: ") || text.starts_with("target: ");
    if (namesTask && entry_.stacks.empty()) {
        const std::string_view role = takeWord(text);
        addFrame(std::string(role) + " " + std::string(trimmedLeft(text)));
    } else if (text.starts_with('-') && text.find_first_not_of("- ") == npos && text.size() > 2) {
        addFrame("--");
    } else if (namesTask) {
        entry_.isMarked = true;
        takeWord(text);
        addKey(text);
    } else if (skipPrefix(text, "- ") || (text.ends_with(']') && namesProcess(text))) {
        entry_.isMarked = true;
        addKey(trimmed(text));
    } else if (std::string_view keys = text;
               isDigit(text.back()) && parseInteger(takeLastWord(keys)) && keys.ends_with("  ")) {
        // The last keys share the count's line. Without any stack, it is a row of another aggregation.
        if (entry_.stacks.empty()) {
            entry_ = {};
            return false;
        }
        addKey(trimmed(keys));
        return takeNumber(text.substr(keys.size()));
    } else if (isDtrace_ && indent == 2 && !contains(text, "`") && !text.starts_with("0x")) {
        addKey(text);
    } else {
        entry_.isMarked = entry_.isMarked || contains(text, "`");
        addFrame(text);
    }
    return false;
}

/// A number before any frame is a key if a frame follows, and otherwise the count of an empty stack.
bool EntryReader::takeNumber(std::string_view text) {
    if (entry_.value)
        addKey(std::to_string(*entry_.value));
    entry_.value = parseInteger(text);
    return !entry_.stacks.empty();
}

void EntryReader::takeRemark(std::string_view line) {
    entry_ = {};
    const bool isOfDtrace = line.starts_with("dtrace: ") && contains(line, " drop");
    if (isOfDtrace ||
        (line.starts_with("WARNING: ") && (contains(line, " stack traces ") || contains(line, "Map full"))))
        notices_.add("line " + std::to_string(lines_.number()) +
                     ": the tool lost some stacks: " + std::string(line.substr(0, 200)));
}

void EntryReader::addFrame(std::string_view frame) {
    // Some versions of bcc print Python's quotes for bytes.
    if (frame.size() > 2 && frame.starts_with("b'") && frame.ends_with('\''))
        frame = frame.substr(2, frame.size() - 3);
    if (std::exchange(startsStack_, false) || entry_.stacks.empty())
        entry_.stacks.emplace_back();
    entry_.stacks.back().append(frame) += '\n';
}

void EntryReader::addKey(std::string_view key) {
    if (key.empty() || key == "(" || key == ")")
        return;
    entry_.keys += entry_.keys.empty() ? "" : ",";
    for (std::string_view word = takeWord(key); !word.empty(); word = takeWord(key))
        entry_.keys.append(entry_.keys.empty() ? "" : " ").append(word);
}

void EntryReader::drop() {
    if (!entry_.stacks.empty() && (entry_.isMarked || hasMaps_))
        notices_.addDamage(lines_.number(), "the stack before this line is skipped, because it has no count");
}

} // namespace capview::stack_counts
