#pragma once

#include "model/base/progress.h"
#include "model/profile/call_graph.h"

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <span>

namespace capview {

/// A line or an instruction. What is not known is empty or 0.
struct CodePlace {
    std::string_view file;
    std::uint32_t line = 0;
    std::uint64_t address = 0; ///< As the module's file has it.

    auto operator<=>(const CodePlace&) const = default;
};

/// What happened at each place in the functions of one call graph. Entries may repeat and come in any order. They are
/// packed as they come, because there may be a hundred million and only one function's are wanted at a time.
class SiteLog {
public:
    struct Entry {
        enum class Kind : std::uint8_t { Self, Call, Jump };

        Kind kind = Kind::Self;
        CodePlace place;
        std::span<const Cost> costs; ///< By metric; those that are missing are 0. A call's are the callee's total.
        GraphRow callee = 0;
        Count count = 0; ///< Of calls, or of jumps taken. May be `kUnknown`.
        CodePlace target;
        Count reached = 0; ///< How often a jump was come to.
    };

    void add(GraphRow function, const Entry& entry);
    /// For a graph whose rows were renumbered or joined: `rows` has the new one for each old one.
    void renumber(std::vector<GraphRow> rows);
    /// The files' names are valid for as long as the log is.
    void forEach(GraphRow function, const std::function<void(const Entry&)>& visit) const;

private:
    void addPlace(std::string& bytes, const CodePlace& place);
    void unpack(std::string_view bytes, const std::function<void(const Entry&)>& visit) const;

    std::vector<std::string> bytesOfRow_;
    std::vector<GraphRow> newRows_; ///< Empty unless they were renumbered.
    std::deque<std::string> files_ = std::deque<std::string>(1);
    std::map<std::string_view, std::uint32_t> fileIds_{{"", 0}};
    std::uint32_t lastFile_ = 0;
};

/// The sites of a section that holds a graph or a flat table.
struct GraphSites {
    /// Gives the log, and may have to read a file for it. Safe on any thread; empty if the input has no sites.
    std::function<std::shared_ptr<const SiteLog>(Progress&)> read;

    struct Column {
        std::size_t metric; ///< As the log counts them.
        int exponent = 0;   ///< From the log's decimals to the profile's.
    };
    std::vector<Column> columns; ///< One for each of the profile's metrics.

    GraphSites() = default;
    GraphSites(decltype(read) reader, std::size_t metrics);
    GraphSites(SiteLog log, std::size_t metrics);

    explicit operator bool() const { return static_cast<bool>(read); }
};

} // namespace capview
