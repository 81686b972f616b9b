#pragma once

#include "app/recorder/shared/files.h"
#include "app/recorder/shared/recording.h"
#include "app/recorder/shared/window.h"

#include <optional>
#include <vector>

namespace capview::recorder {

constexpr std::string_view kNotice = "Notice: ";

/// The shared memory that holds a recording: a `Recording`, then its text, then its nodes. It goes away with the last
/// process that maps it, and the profiled program holds no file descriptor for it.
///
/// `capview record` hands each process a file in memory. System V memory serves where no file can be had, and
/// programs that record themselves. What is used inside a program allocates nothing, so that a forked child can call
/// it.
class Segment {
public:
    static constexpr NodeIndex kMostNodes = 200'000'100;

    /// Makes a file in memory, and keeps it open. `forProgram` is what the program is to `map`.
    static std::optional<Segment> createFile(NodeIndex nodeCapacity, Descriptor& forProgram);
    /// Fails if the system is short of ids for such memory, which the program may want itself.
    static std::optional<Segment> createSystemV(NodeIndex nodeCapacity);
    /// No other process can find this.
    static std::optional<Segment> createUnnamed(NodeIndex nodeCapacity);

    /// These fail unless the memory is a recording.
    static std::optional<Segment> map(int file);
    static std::optional<Segment> attach(int id);
    /// The recordings of this user's running programs.
    static std::vector<Segment> all();

    /// Of System V memory.
    int id() const { return id_; }
    Recording& operator*() const { return *operator->(); }
    Recording* operator->() const { return reinterpret_cast<Recording*>(head_.first()); }

    /// For `capview record`: whether a process still has it, and has neither ended nor replaced its program.
    bool isShared() const;
    /// See `Window::blank`.
    void blank() const;

    /// A view of at least so many nodes; null if there is no room for it.
    Node* nodes(std::uint64_t count) const { return reinterpret_cast<Node*>(nodes_.covering(count * sizeof(Node))); }
    std::uint64_t nodesInView() const { return nodes_.size() / sizeof(Node); }
    /// Never more than the memory holds, even if the program has overwritten its recording.
    std::span<Node> usedNodes() const;
    /// In the order in which they began.
    std::vector<ThreadRecord*> threads() const;

    /// Returns zero, the offset of the empty text, when there is no room. One writer at a time, as for `addNote`.
    TextOffset addText(std::string_view value) const;
    void addNote(std::string_view line) const;
    /// A note that the user is shown.
    void addNotice(std::string_view text) const { addNote(std::string(kNotice).append(text)); }
    std::string_view textAt(TextOffset offset) const;

    /// Takes over all but the call trees from the recording of the process that forked this one.
    void inherit(const Segment& parent) const;

private:
    Segment() = default;
    /// Keeps only the start of each part of a whole mapping.
    static Segment trimmed(void* whole, std::size_t size);
    static std::optional<Segment> fromFile(int file, std::size_t size);
    void initialise(NodeIndex nodeCapacity) const;
    /// Null if there is no room for a view of so much.
    char* text(std::size_t size) const;

    Window head_;
    Window nodes_;
    int id_ = -1;
    Descriptor file_;
};

} // namespace capview::recorder
