// What bpftrace, DTrace and bcc's tools print when they sum by stack. Each map is a metric, and each set of other keys,
// such as a program's name, is a section.

#include "model/formats/count_unit.h"
#include "model/formats/format.h"
#include "model/formats/stack_counts/entries.h"
#include "model/io/scan.h"
#include "model/profile/stack_builder.h"
#include "model/text/demangling.h"

#include <algorithm>

namespace capview {
namespace {

using namespace stack_counts;

constexpr auto npos = std::string_view::npos;

/// Without a last `+12` or `+0x1f`, and the source line that may follow that after an `@`.
std::string_view withoutOffset(std::string_view name) {
    const std::size_t plus = findLast(name, '+');
    if (plus == npos || plus == 0)
        return name;
    std::string_view offset = name.substr(plus + 1);
    offset = offset.substr(0, offset.find('@'));
    const int base = skipPrefix(offset, "0x") ? 16 : 10;
    return parseInteger<std::uint64_t>(offset, base) ? name.substr(0, plus) : name;
}

/// `name+12`, DTrace's ``module`name+0x1f``, or `7f01ab name+12 (module)` as in perf.
FunctionId functionOf(std::string_view frame, FunctionTable& functions) {
    std::string_view module, rest = frame;
    const std::string_view address = takeWord(rest);
    if (!rest.empty() && parseInteger<std::uint64_t>(address.substr(address.starts_with("0x") ? 2 : 0), 16)) {
        frame = trimmedLeft(rest);
        constexpr std::string_view kDeleted = " (deleted))";
        const std::size_t close = frame.size() - (frame.ends_with(kDeleted) ? kDeleted.size() : 1);
        if (const std::size_t open = frame.substr(0, close).rfind(" ("); frame.ends_with(')') && open != npos) {
            const std::string_view path = frame.substr(open + 2, close - open - 2);
            module = path.empty() || path == kNoSymbolName ? "" : functions.addModule(path);
            frame = frame.substr(0, open);
        }
    } else if (const std::size_t tick = frame.find('`'); tick != npos) {
        module = frame.substr(0, tick);
        frame.remove_prefix(tick + 1);
    }
    const std::string_view name = frame.empty() ? kUnknownName : withoutOffset(frame);
    // DTrace demangles Rust's names as if they were C++.
    return contains(name, "::h") ? functions.intern(module, unescapeRust(std::string(name)))
                                 : functions.intern(module, name);
}

/// A script may name the kernel's stack before or after the program's, so it is told by where it starts.
bool isOfKernel(std::string_view stack) {
    constexpr std::string_view kEntries[] = {"entry_SYS",    "asm_",        "ret_from_", "el0",     "page_fault",
                                             "do_syscall_",  "system_call", "unix`",     "kernel`", "kernel.",
                                             "mach_kernel`", "vmlinux`",    "ffff"};
    stack.remove_suffix(1);
    stack.remove_prefix(findLast(stack, '\n') + 1);
    return std::ranges::any_of(kEntries, [&](std::string_view entry) { return stack.starts_with(entry); });
}

CountUnit unitOf(const Reading& reading) {
    const std::string_view banner = reading.input.head().substr(0, 500);
    const bool isInMicroseconds =
        contains(banner, "Tracing off-CPU time (us)") || contains(banner, "blocked time (us)");
    if (!reading.source.unit.empty() || !(isInMicroseconds || contains(banner, "nanosecond time in off-CPU")))
        return countUnitOf(reading.source.unit);
    return {{"waiting", "ns", 0, Metric::Kind::Waiting}, isInMicroseconds ? 3 : 0};
}

class StackCountsReader {
public:
    explicit StackCountsReader(const Reading& reading)
        : input_(reading.input), profile_(reading.profile), unit_(unitOf(reading)) {}

    void read() {
        profile_.sectionKind = "keys";
        LineReader lines(input_);
        EntryReader entries(lines, input_.head(), profile_.notices);
        std::vector<Entry> stackless;
        Count uncounted = 0;
        while (const Entry* entry = entries.next()) {
            if (!entry->value)
                uncounted += !entry->stacks.empty();
            else if (entry->stacks.empty())
                stackless.push_back(*entry);
            else
                add(*entry);
        }
        // Only the other entries of a map tell whether its key is a stack.
        for (const Entry& entry : stackless)
            if (metrics_.contains(entry.map))
                add(entry);
        if (profile_.metrics.empty())
            profile_.addMetric(unit_.metric);
        profile_.notices.addCounted(uncounted,
                                    "stacks whose value is no single number, such as a histogram, are left out");
        builder_.finish();
    }

private:
    void add(const Entry& entry) {
        const auto [metric, isNewMap] = metrics_.try_emplace(entry.map, metrics_.size());
        if (isNewMap) {
            profile_.addMetric(unit_.metric);
            if (entry.map.size() > 1)
                profile_.metrics.back().name = entry.map;
        }
        const auto [section, isNewKey] = sections_.try_emplace(entry.keys, sections_.size());
        if (isNewKey)
            profile_.addSection(entry.keys, entry.keys).threadName = entry.keys;

        path_.clear();
        const bool isTurned = entry.stacks.size() == 2 && isOfKernel(entry.stacks[1]) && !isOfKernel(entry.stacks[0]);
        for (std::size_t index = 0; index < entry.stacks.size(); ++index) {
            LineReader frames(entry.stacks[isTurned ? 1 - index : index]);
            for (std::string_view frame; frames.next(frame);)
                path_.push_back(functionOf(frame, profile_.functions));
        }
        std::ranges::reverse(path_);
        builder_.addStack(section->second, path_);
        builder_.addCost(metric->second, unit_.costOf({entry.value.value_or(0)}));
    }

    Input& input_;
    Profile& profile_;
    CountUnit unit_;
    StackBuilder builder_{profile_};
    std::map<std::string, std::size_t> metrics_, sections_;
    std::vector<FunctionId> path_;
};

bool hasBanner(std::string_view head) {
    constexpr std::string_view kBanners[] = {
        "Attaching ", "Attached ", "FUNCTION:NAME", "dtrace: ", "Hit Ctrl-C to end", " Hertz of ", " time (us) "};
    return std::ranges::any_of(kBanners,
                               [&](std::string_view banner) { return contains(head.substr(0, 300), banner); });
}

/// A page that only quotes such output is mostly other lines.
bool recognises(std::string_view head) {
    const bool isAnnounced = hasBanner(head);
    if (!isAnnounced && !contains(head, "]: ") && !contains(head, "`") && !contains(head, "    -    "))
        return false;
    Notices ignored;
    LineReader lines(head);
    EntryReader entries(lines, head, ignored);
    std::uint64_t inEntries = 0;
    bool hasStack = false;
    while (const Entry* entry = entries.next()) {
        if (entry->isMarked || isAnnounced) {
            inEntries += entry->lines;
            hasStack = hasStack || !entry->stacks.empty();
        }
    }
    return hasStack && (isAnnounced || inEntries * 2 >= lines.number());
}

} // namespace

extern const Format kStackCountsFormat{"stack-counts", "stack counts of bpftrace, DTrace and bcc", recognises,
                                       [](const Reading& reading) { StackCountsReader(reading).read(); }};

} // namespace capview
