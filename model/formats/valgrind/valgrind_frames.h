#pragma once

#include "model/formats/stack_addresses.h"
#include "model/profile/section_builder.h"

namespace capview {

/// Stack frames as massif, DHAT and dhat-rs write them: `0x4A1: parse (read.c:12)` or `0x4A1: parse (in /lib/libz.so)`.
class ValgrindFrames {
public:
    using Id = std::uint32_t;
    using Stack = std::uint32_t;
    static constexpr Stack kEmptyStack = 0;

    explicit ValgrindFrames(Profile& profile) : profile_(profile) {}

    Id intern(std::string_view text);
    /// Stacks are listed from their innermost frame outwards.
    Stack withCaller(Stack inner, Id caller);
    void forgetStacks() { links_.resize(1); }

    /// Call it once, after the last `intern` and before the first `addStack`.
    void nameTheRest();
    /// Finds or adds a stack below `caller`. Several threads may do so at once.
    SectionBuilder::Call addStack(SectionBuilder& section, Stack stack, SectionBuilder::Call caller = {}) const;

private:
    struct Frame {
        std::uint64_t address = 0;
        FunctionId function =
            kNoFunction; ///< None for Valgrind's own `malloc` or `memcpy`, whose cost is its caller's.
        SiteId site = kNoSite, inlinedSite = kNoSite;
    };
    struct Link {
        Id frame, firstAtAddress;
        Stack inner;
        bool isInnerInlined;
    };
    struct TextHash {
        std::size_t operator()(std::string_view text) const;
    };

    Frame parse(std::string_view text);
    void markInlined(Frame& frame);

    Profile& profile_;
    std::vector<Frame> frames_;
    std::vector<Link> links_{1};
    std::deque<std::string> texts_;
    tsl::robin_map<std::string_view, Id, TextHash> ids_;
    StackAddresses addresses_;
    FunctionId noStack_ = kNoFunction;
};

} // namespace capview
