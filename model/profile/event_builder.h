#pragma once

#include "model/profile/section_builder.h"

namespace capview {

/// Adds one thread's calls to a section, with their counts, lengths and spans, from events that come in order of time.
class EventBuilder {
public:
    /// Calls and their lengths are noted if the tree has columns for both. Spans are kept if the events' clock is time.
    EventBuilder(SectionBuilder& section, std::size_t metric, bool keepsSpans = true)
        : section_(section), metric_(metric), keepsSpans_(keepsSpans) {}

    /// For an input that gives the line of each call: `enter` is given ids of these sites in place of functions.
    void enterSitesOf(const SiteTable& sites) { sites_ = &sites; }

    /// Says how many calls will come at each depth.
    void expect(std::span<const std::size_t> counts);
    void enter(FunctionId function, Cost time);
    /// Ends the innermost call.
    void leave(Cost time, bool incomplete = false);

private:
    struct Open {
        SectionBuilder::Call path;
        Cost start, inCallees;
    };
    SectionBuilder& section_;
    std::size_t metric_;
    bool keepsSpans_;
    const SiteTable* sites_ = nullptr;
    std::vector<Open> open_;
};

} // namespace capview
