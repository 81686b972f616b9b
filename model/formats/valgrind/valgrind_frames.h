#pragma once

#include "model/profile/section_builder.h"

namespace capview {

/// Stack frames as massif, DHAT and dhat-rs write them: `0x4A1: parse (read.c:12)` or `0x4A1: parse (in /lib/libz.so)`.
class ValgrindFrames {
public:
    using Id = std::uint32_t;

    explicit ValgrindFrames(Profile& profile) : profile_(profile) {}

    Id intern(std::string_view text);
    /// Finds or adds a stack below `caller`. Its innermost frame comes first.
    SectionBuilder::Call addStack(SectionBuilder& section, std::span<const Id> stack, SectionBuilder::Call caller = {});

private:
    struct Frame {
        std::uint64_t address = 0;
        FunctionId function = kNoFunction;
        SiteId site = kNoSite, inlinedSite = kNoSite;
        bool isStandIn = false; ///< Valgrind's own `malloc` or `memcpy`, whose cost is its caller's.
    };

    Frame parse(std::string_view text);
    SiteId inlinedSiteOf(Frame& frame);

    Profile& profile_;
    std::vector<Frame> frames_;
    std::deque<std::string> texts_;
    tsl::robin_map<std::string_view, Id> ids_;
    std::vector<char> isInlined_;
};

} // namespace capview
