#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace capview {

/// What was wrong with a file, or is worth knowing about it. Past the first few, notices are only counted.
class Notices {
public:
    void add(std::string text);
    void add(std::uint64_t line, std::string_view cause);
    /// One notice for a flaw that came `count` times; none if it never did.
    void addCounted(std::int64_t count, std::string_view what);

    bool empty() const { return kept_.empty(); }
    std::vector<std::string> lines() const;

private:
    std::vector<std::string> kept_;
    std::uint64_t dropped_ = 0;
};

} // namespace capview
