#include "model/base/notices.h"

#include "model/base/counts.h"

namespace capview {

constexpr std::size_t kNoticesKept = 50;

void Notices::keep(Notice notice) {
    isDamaged_ = isDamaged_ || notice.isDamage;
    if (kept_.size() < kNoticesKept)
        kept_.push_back(std::move(notice));
    else
        ++dropped_;
}

void Notices::addDamage(std::uint64_t line, std::string_view cause) {
    addDamage("line " + std::to_string(line) + ": " + std::string(cause));
}

void Notices::keepCounted(std::int64_t count, std::string_view what, bool isDamage) {
    if (count > 0)
        keep({std::string(what) + " (" + formatCount(count) + ")", isDamage});
}

void Notices::addAll(const Notices& part, const std::string& name) {
    for (const Notice& notice : part.all())
        keep({name + ": " + notice.text, notice.isDamage});
}

std::vector<Notices::Notice> Notices::all() const {
    std::vector<Notice> all = kept_;
    if (dropped_ > 0)
        all.push_back({"and " + formatCount(static_cast<Count>(dropped_)) + " more", isDamaged_});
    return all;
}

std::vector<std::string> Notices::lines() const {
    std::vector<std::string> texts;
    for (Notice& notice : all())
        texts.push_back(std::move(notice.text));
    return texts;
}

} // namespace capview
