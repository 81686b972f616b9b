#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace capview {

/// What was wrong with a file, or is worth knowing about it. Past the first few, notices are only counted.
class Notices {
public:
    struct Notice {
        std::string text;
        bool isDamage = false;
    };

    /// For what is worth knowing about a sound file.
    void add(std::string text) { keep({std::move(text), false}); }
    /// For a flaw or a cut, after which the figures may be wrong. No gate passes on such a file.
    void addDamage(std::string text) { keep({std::move(text), true}); }
    void addDamage(std::uint64_t line, std::string_view cause);
    /// One notice for what came `count` times; none if it never did.
    void addCounted(std::int64_t count, std::string_view what) { keepCounted(count, what, false); }
    void addCountedDamage(std::int64_t count, std::string_view what) { keepCounted(count, what, true); }
    /// Those of a part, each after the part's name.
    void addAll(const Notices& part, const std::string& name);

    bool empty() const { return kept_.empty(); }
    bool isDamaged() const { return isDamaged_; }
    std::vector<Notice> all() const;
    std::vector<std::string> lines() const;

private:
    void keep(Notice notice);
    void keepCounted(std::int64_t count, std::string_view what, bool isDamage);

    std::vector<Notice> kept_;
    std::uint64_t dropped_ = 0;
    bool isDamaged_ = false;
};

} // namespace capview
