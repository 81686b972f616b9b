// Folded stacks: `outer;inner 12` on each line. A differential file has two counts, before and after.

#include "model/formats/count_unit.h"
#include "model/formats/facts.h"
#include "model/formats/folded/folded_line.h"
#include "model/formats/folded/folded_survey.h"
#include "model/formats/format.h"
#include "model/io/line_reader.h"
#include "model/io/scan.h"
#include "model/profile/stack_builder.h"

#include <algorithm>
#include <array>

namespace capview {
namespace {

using namespace folded;

constexpr auto npos = std::string_view::npos;

/// Splits stacks into functions. Sorted files repeat most of the line before, and that part is not looked up again.
class StackSplitter {
public:
    StackSplitter(Profile& profile, bool hasLines) : profile_(profile), hasLines_(hasLines) {}

    std::span<const FunctionId> split(std::string_view stack) {
        ends_.erase(std::ranges::lower_bound(ends_, sharedLength(stack)), ends_.end());
        // Whether a `;` ends a frame depends on the text after it.
        if (!ends_.empty() && mayBeInArrayType(stack, ends_.back()))
            if (const std::size_t start = startOf(ends_.size() - 1); endOfFrame(stack, start) != ends_.back())
                ends_.pop_back();
        path_.resize(ends_.size());
        for (std::size_t start = startOf(ends_.size()); start < stack.size(); start = ends_.back() + 1) {
            ends_.push_back(endOfFrame(stack, start));
            const std::string_view name = trimmed(stack.substr(start, ends_.back() - start));
            expectFrame(name.empty() ? kUnknownName : name);
        }
        for (const Frame& frame : frames_)
            addFrame(frame);
        frames_.clear();
        previous_ = stack;
        return path_;
    }

private:
    struct Frame {
        std::string_view name;
        std::optional<SourceLine> place;
        FunctionTable::Key key;

        std::string_view file() const { return place ? place->file : ""; }
    };

    std::size_t startOf(std::size_t frame) const { return frame == 0 ? 0 : ends_[frame - 1] + 1; }

    /// The lookups of a stack's frames wait for memory together.
    void expectFrame(std::string_view name) {
        Frame& frame = frames_.emplace_back();
        frame.name = name;
        if (hasLines_)
            frame.place = pythonLineOf(name);
        profile_.functions.expect(frame.key = FunctionTable::keyOf("", name, frame.file()));
    }

    /// A frame keeps its line in its name, because nothing else tells the methods of two classes apart.
    void addFrame(const Frame& frame) {
        const std::size_t known = profile_.functions.size();
        const FunctionId function =
            path_.emplace_back(profile_.functions.intern(frame.key, "", frame.name, frame.file()));
        if (frame.place && function >= known)
            profile_.sites.intern({function, profile_.sites.internFile(frame.file()), frame.place->line});
    }

    std::size_t sharedLength(std::string_view stack) const {
        constexpr std::size_t kStep = 16;
        const std::size_t most = std::min(stack.size(), previous_.size());
        std::size_t at = 0;
        while (at + kStep <= most && std::memcmp(&stack[at], &previous_[at], kStep) == 0)
            at += kStep;
        while (at < most && stack[at] == previous_[at])
            ++at;
        return at;
    }

    Profile& profile_;
    bool hasLines_;
    std::string previous_;
    std::vector<std::size_t> ends_;
    std::vector<Frame> frames_; ///< Those that are not in the path yet.
    std::vector<FunctionId> path_;
};

/// Once the functions outgrow the processor's cache, several lines' lookups are made to wait for memory together.
void expectInnermostNames(const LineReader& lines, const FunctionTable& functions) {
    constexpr std::size_t kLinesAhead = 16, kManyFunctions = 200'000;
    if (lines.number() % kLinesAhead != 0 || functions.size() < kManyFunctions)
        return;
    LineReader ahead(lines.upcoming());
    for (std::string_view line; ahead.number() < kLinesAhead && ahead.next(line);) {
        takeLastWord(line);
        functions.expect(FunctionTable::keyOf({}, innermostOf(line)));
    }
}

/// The format names no unit, but Austin's first comments say whether it measured microseconds or bytes.
Metric metricOf(std::string_view head) {
    if (!head.starts_with("# austin: "))
        return {"samples", "samples"};
    LineReader lines(head);
    for (std::string_view line; lines.next(line) && line.starts_with('#');) {
        line = trimmedRight(line);
        if (line == "# mode: wall")
            return {"time", "ns", 0, Metric::Kind::Elapsed, Metric::Method::Sampled};
        if (line == "# mode: cpu")
            return {"cpu", "ns", 0, Metric::Kind::Processor, Metric::Method::Sampled};
        if (line == "# mode: memory")
            return {"memory", "bytes", 0, Metric::Kind::Bytes, Metric::Method::Sampled};
    }
    return {"samples", "samples"};
}

void read(const Reading& reading) {
    constexpr int kMicroseconds = 3;
    const std::string& given = reading.source.unit;
    const CountUnit unit =
        given.empty() ? CountUnit{metricOf(reading.input.head()), kMicroseconds} : countUnitOf(given);
    Profile& profile = reading.profile;
    const std::size_t counts = isDifferential(reading.input.head(), profile.notices) ? 2 : 1;
    profile.metrics.assign(counts, unit.metric);
    if (counts == 2) {
        profile.metrics[0].name = "before";
        profile.metrics[1].name = "after";
    }
    profile.defaultMetric = counts - 1;

    profile.addSection({}, {});
    Facts& facts = profile.dumps.back().facts;
    StackBuilder builder(profile);
    StackSplitter splitter(profile, hasSourceLines(reading.input.head()));
    std::string scratch;
    LineReader lines(reading.input);
    for (std::string_view line; lines.next(line);) {
        expectInnermostNames(lines, profile.functions);
        line = unquoted(line, scratch);
        if (!holdsStack(line)) {
            if (const std::size_t colon = line.find(": "); colon != npos && profile.functions.size() == 1)
                addFreeFact(facts, trimmed(line.substr(1, colon - 1)), trimmed(line.substr(colon + 1)));
            continue;
        }
        std::array<std::optional<Decimal>, 2> values;
        for (std::size_t metric = counts; metric-- > 0;)
            values[metric] = parseDecimal(takeLastWord(line));
        if (!values[0] || !values[counts - 1]) {
            profile.notices.addDamage(lines.number(), "skipped, because it does not end in a count such as 12 or 1.5");
            continue;
        }
        builder.addStack(0, splitter.split(trimmedRight(line)));
        for (std::size_t metric = 0; metric < counts; ++metric)
            builder.addCost(metric, unit.costOf(*values[metric]));
    }
    builder.finish();
    addSitePathsOfTree(profile.sections.front(), profile.sites);
}

} // namespace

extern const Format kFoldedFormat{"folded", "folded stacks", folded::recognises, read, folded::canBeRead};

} // namespace capview
