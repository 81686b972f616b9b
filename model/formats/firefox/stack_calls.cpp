#include "model/formats/firefox/stack_calls.h"

#include "model/base/limits.h"
#include "model/base/progress.h"

#include <utility>

namespace capview::firefox {

StackCalls::StackCalls(const Tables& tables, const NamedFrames& frames, FunctionId unknown)
    : tables_(tables), frames_(frames), unknown_(unknown), size_(tables.stacks.frame.size()),
      pages_(size_ / kPage + 1) {}

/// `kNoRow` for an outermost call. In a damaged table it may be no earlier row.
std::size_t StackCalls::callerOf(std::size_t stack) const {
    const std::size_t offset = tables_.stacks.prefixOffset.index(stack);
    if (offset == kNoRow)
        return tables_.stacks.prefix.index(stack);
    return offset == 0 ? kNoRow : offset <= stack ? stack - offset : stack;
}

void StackCalls::want(std::size_t stack) {
    for (std::size_t callee = size_; stack < callee; callee = std::exchange(stack, callerOf(stack))) {
        std::vector<SectionBuilder::Call>& page = pages_[stack / kPage];
        if (page.empty())
            page.assign(kPage, kUnused);
        if (page[stack % kPage].node != kNoNode)
            return;
        page[stack % kPage] = {};
    }
    missing_ += stack != kNoRow;
}

Count StackCalls::addTo(SectionBuilder& builder) {
    for (std::size_t first = 0; first < size_; first += kPage) {
        stopIfCancelled();
        for (std::size_t next = first; SectionBuilder::Call & call : pages_[first / kPage]) {
            const std::size_t stack = next++;
            if (call.node == kNoNode)
                continue;
            if (const std::size_t caller = callerOf(stack); caller < stack)
                call = (*this)[caller];
            const auto steps = frames_[tables_.stacks.frame.index(stack)];
            for (const auto [function, site] : steps)
                call = builder.child(call, function, site);
            if (steps.empty()) {
                ++missing_;
                call = builder.child(call, unknown_);
            }
            limits::checkDepth(builder.tree().rows().depth[call.node]);
        }
    }
    return missing_;
}

} // namespace capview::firefox
