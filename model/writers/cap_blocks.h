#pragma once

#include "model/io/output.h"
#include "model/writers/stacks.h"

/// The blocks of a `.cap` file. docs/cap-format.md has the layout.
namespace capview::cap {

/// Gathers lines, since a block starts with their number.
class Block {
public:
    /// Starts a line.
    Block& line();
    Block& text(std::string_view cell);
    /// Empty if it is the usual one, unless it starts the line.
    Block& number(std::int64_t cell, std::int64_t usual = 0);
    /// A line of a key and its value, unless that is empty or 0.
    Block& fact(std::string_view key, std::string_view value) {
        return value.empty() ? *this : line().text(key).text(value);
    }
    Block& fact(std::string_view key, std::int64_t value) {
        return value == 0 ? *this : line().text(key).number(value);
    }
    /// Writes nothing if there are no lines.
    void write(Output& out, std::string_view name) const;

private:
    Block& add(std::string_view cell);

    std::string text_;
    std::size_t lines_ = 0, tabsDue_ = 0;
};

/// A tree to write, with what lies beside it if it is still a section's own.
struct Thread {
    const Section* section = nullptr; ///< The first, if it is made of several.
    const CallTree* tree = nullptr;
    std::string name, label;

    bool isWhole() const { return tree == &section->tree; }
};

/// Numbers from 1 the functions, sites and labels that some threads use.
class Numbers {
public:
    Numbers(const Profile& profile, std::span<const Thread> threads);

    void writeTables(Output& out) const;

    std::uint32_t ofFunction(FunctionId function) { return functions_.of(function) + 1; }
    std::uint32_t ofSite(SiteId site) { return site == kNoSite ? 0 : sites_.of(site) + 1; }
    std::uint32_t ofLabels(LabelSetId labels) { return labels == kNoLabels ? 0 : labels_.of(labels) + 1; }
    const std::vector<FunctionId>& functions() const { return functions_.met(); }

private:
    const Profile& profile_;
    mutable Numbering functions_;
    Numbering sites_, labels_;
};

/// `[Site paths]` and the blocks after it.
void writeTimesAndSites(Output& out, const Section& section, Numbers& numbers);

} // namespace capview::cap
