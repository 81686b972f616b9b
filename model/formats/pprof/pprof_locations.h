#pragma once

#include "model/formats/pprof/pprof_file.h"

namespace capview::pprof {

/// Turns a sample's locations into functions and sites.
class Locations {
public:
    Locations(File& file, Profile& profile);

    /// The ids come innermost first, and the result outermost first.
    void resolve(std::span<const std::uint64_t> ids);
    std::span<const FunctionId> functions() const { return path_; }
    /// Empty unless some function has several sites.
    std::span<const SiteId> sites() const { return sitePath_; }

    /// Whether `drop_frames` has shortened a stack.
    bool hasDropped() const { return hasDropped_; }

private:
    struct MappedFile {
        std::string_view module;
        std::uint64_t bias = 0; ///< How much higher its addresses were in memory than they are in the file.
    };
    struct Named {
        std::string_view name, linkerName, file;
        std::uint32_t startLine = 0;
        bool isDropped = false;
        std::uint64_t key = 0; ///< The same for all that have its name and file.
    };
    struct Frame {
        FunctionId function;
        SiteId site;
    };
    struct Frames {
        std::uint32_t first = 0, count = 0; ///< In `frames_`, innermost first.
        std::uint32_t dropped = 0;          ///< How many of them, from the innermost.
    };

    void readMapping(std::string_view bytes);
    void readFunctions();
    void markDropped();
    void readLocation(std::string_view bytes);
    Frames& framesAt(std::uint64_t id);

    File& file_;
    Profile& profile_;
    IdMap<std::uint64_t, MappedFile> mappings_;
    IdMap<std::uint64_t, Named> functions_;
    std::vector<Frame> frames_;
    std::vector<Frames> denseLocations_;
    IdMap<std::uint64_t, Frames> sparseLocations_;
    std::vector<FunctionId> path_;
    std::vector<SiteId> sitePath_;
    bool hasSeveralSites_ = false, hasDropped_ = false;
};

} // namespace capview::pprof
