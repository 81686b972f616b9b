#include "model/base/notices.h"

#include "model/base/counts.h"

namespace capview {

constexpr std::size_t kNoticesKept = 50;

void Notices::add(std::string text) {
    if (kept_.size() < kNoticesKept)
        kept_.push_back(std::move(text));
    else
        ++dropped_;
}

void Notices::add(std::uint64_t line, std::string_view cause) {
    add("line " + std::to_string(line) + ": " + std::string(cause));
}

void Notices::addCounted(std::int64_t count, std::string_view what) {
    if (count > 0)
        add(std::string(what) + " (" + formatCount(count) + ")");
}

std::vector<std::string> Notices::lines() const {
    std::vector<std::string> all = kept_;
    if (dropped_ > 0)
        all.push_back("and " + formatCount(static_cast<Count>(dropped_)) + " more");
    return all;
}

} // namespace capview
