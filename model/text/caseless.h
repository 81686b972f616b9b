#pragma once

#include <QString>

#include <cstdint>
#include <string>

/// Comparing and finding UTF-8 text whatever its case. Names can take hundreds of megabytes, so none is copied for it.
namespace capview {

/// From A. Only ASCII letters are taken for the same as their other case.
bool sortsBefore(std::string_view a, std::string_view b);

/// The first eight bytes of the text, as a number that sorts as they do.
std::uint64_t sortKey(std::string_view text);

class CaselessPattern {
public:
    explicit CaselessPattern(const QString& text);
    bool isIn(std::string_view text) const;

private:
    QString text_;
    std::string lowered_; ///< Empty unless the pattern is ASCII.
};

} // namespace capview
