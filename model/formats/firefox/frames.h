#pragma once

#include "model/formats/firefox/document.h"
#include "model/profile/function_table.h"

namespace capview::firefox {

/// What the file says of a frame. What is not known is empty or 0.
struct Frame {
    std::string_view name, file;
    std::string_view module; ///< Where it has no library.
    const Library* library = nullptr;
    std::optional<std::uint64_t> address; ///< From the library's base, if the frame has no name but that.
    Position position;
    std::uint32_t line = 0;
    bool isScript = false, isInlined = false;
};

/// The frames of one table, raw or processed.
class FrameTable {
public:
    FrameTable(const Tables& tables, const Part& part);

    std::size_t size() const { return std::max(tables_.frames.location.size(), tables_.frames.function.size()); }
    /// Without a name if the row refers to something that is missing.
    Frame operator[](std::size_t row) const { return tables_.frames.location.empty() ? processed(row) : raw(row); }

private:
    Frame raw(std::size_t row) const;
    Frame processed(std::size_t row) const;
    std::string_view text(std::size_t index) const {
        return index < strings_.size() ? strings_[index] : std::string_view();
    }

    const Tables &tables_, &shared_;
    const std::vector<std::string>& strings_;
    const std::vector<Library>& libraries_;
    bool knowsFirstLines_;
    std::vector<const Library*> byStart_;
    std::vector<bool> isCaller_; ///< By frame, in a raw table.
};

} // namespace capview::firefox
