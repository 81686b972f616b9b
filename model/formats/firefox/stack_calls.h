#pragma once

#include "model/formats/firefox/naming.h"
#include "model/profile/section_builder.h"

namespace capview::firefox {

/// The calls for those rows of a stack table that one thread uses. A caller's row comes before its callees', so one
/// pass in order adds them all.
class StackCalls {
public:
    /// `unknown` stands for a frame that is missing.
    StackCalls(const Tables& tables, const NamedFrames& frames, FunctionId unknown);

    /// Marks a stack, with its callers.
    void want(std::size_t stack);
    /// Adds all that is marked, and returns how many stacks and frames were missing from their tables.
    Count addTo(SectionBuilder& builder);
    /// Without a node if there is no such stack.
    const SectionBuilder::Call& operator[](std::size_t stack) const {
        return stack < size_ && !pages_[stack / kPage].empty() ? pages_[stack / kPage][stack % kPage] : kUnused;
    }

private:
    /// Thousands of threads may share a table, so each makes only the pages that it uses.
    static constexpr std::size_t kPage = 1024;
    static constexpr SectionBuilder::Call kUnused{kNoNode};

    std::size_t callerOf(std::size_t stack) const;

    const Tables& tables_;
    const NamedFrames& frames_;
    FunctionId unknown_;
    std::size_t size_;
    std::vector<std::vector<SectionBuilder::Call>> pages_;
    Count missing_ = 0;
};

} // namespace capview::firefox
