#include "model/text/caseless.h"

#include <algorithm>
#include <cstring>

namespace capview {
namespace {

unsigned char lowered(unsigned char c) {
    return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
}

} // namespace

bool sortsBefore(std::string_view a, std::string_view b) {
    // The names of templates start alike for hundreds of bytes.
    constexpr std::size_t kStep = 8;
    while (a.size() >= kStep && b.size() >= kStep && std::memcmp(a.data(), b.data(), kStep) == 0) {
        a.remove_prefix(kStep);
        b.remove_prefix(kStep);
    }
    return std::ranges::lexicographical_compare(a, b, {}, lowered, lowered);
}

std::uint64_t sortKey(std::string_view text) {
    std::uint64_t key = 0;
    for (std::size_t at = 0; at < sizeof key; ++at)
        key = key << 8 | (at < text.size() ? lowered(text[at]) : 0);
    return key;
}

CaselessPattern::CaselessPattern(const QString& text) : text_(text) {
    if (std::ranges::all_of(text, [](QChar c) { return c.unicode() < 0x80; }))
        lowered_ = text.toLower().toStdString();
}

bool CaselessPattern::isIn(std::string_view text) const {
    if (lowered_.empty())
        return QString::fromUtf8(text).contains(text_, Qt::CaseInsensitive);
    // In blocks of one size, which the compiler turns into vector instructions.
    constexpr std::size_t kBlock = 32;
    thread_local std::string scratch;
    scratch.assign(text).append(kBlock, ' ');
    for (char *block = scratch.data(), *end = block + text.size(); block < end; block += kBlock)
        for (std::size_t at = 0; at < kBlock; ++at)
            block[at] = static_cast<char>(lowered(block[at]));
    return std::string_view(scratch.data(), text.size()).find(lowered_) != std::string_view::npos;
}

} // namespace capview
