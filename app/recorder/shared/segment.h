#pragma once

#include "app/recorder/shared/recording.h"

#include <optional>
#include <vector>

namespace capview::recorder {

/// An attachment to the System V shared memory that holds a recording.
///
/// The memory is marked for removal as soon as it exists. Linux still lets its owner attach to it, and frees it with
/// the last attachment, so nothing stays behind and the profiled program holds no file descriptor.
class Segment {
public:
    /// Allocates nothing from the heap, so that a forked child can call it.
    static std::optional<Segment> create(NodeIndex nodeCapacity);
    /// Fails unless `id` is a recording of this user.
    static std::optional<Segment> attach(int id);
    /// The recordings of this user's running programs.
    static std::vector<Segment> all();

    Segment(Segment&& other) noexcept;
    Segment& operator=(Segment&& other) noexcept;
    ~Segment();

    int id() const { return id_; }
    Recording& operator*() const { return *recording_; }
    Recording* operator->() const { return recording_; }

    /// Whether anybody else is attached.
    bool isShared() const;
    /// The nodes in use. Never more than the memory holds, even if the program has overwritten its recording.
    std::span<Node> usedNodes() const;

    /// Puts another segment's memory at this one's address.
    bool replaceWith(const Segment& other);

private:
    Segment(int id, void* address, std::size_t size);

    int id_;
    Recording* recording_;
    std::size_t size_;
};

} // namespace capview::recorder
