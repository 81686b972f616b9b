#pragma once

#include "model/formats/perf/perf_line.h"
#include "model/profile/stack_builder.h"

namespace capview::perf {

/// Gathers the frames that `perf script` prints for one sample after another, innermost first.
class ScriptStack {
public:
    explicit ScriptStack(Profile& profile) : profile_(profile) {}

    bool empty() const { return path_.empty() && inlined_.empty(); }
    /// False unless this very line has been a frame before, as most lines of a long text have.
    bool addKnown(std::string_view line);
    /// `line` is the frame's, if it has one to itself.
    void add(const Frame& frame, std::string_view line = {});
    /// For the last frame, what `-F +srcline` prints: `file:line`, or something else where perf has none.
    void addSourcePlace(std::string_view place);
    /// Starts a sample with these frames, and forgets them.
    void moveTo(StackBuilder& stacks, std::size_t section, Moment moment);

    /// Once the sections are built.
    void finish();
    Count samples() const { return samples_; }

private:
    struct Call {
        FunctionId function;
        SiteId site;
    };
    struct Inlined {
        std::string symbol, place;
    };
    /// A frame of the path whose function is still to be looked up.
    struct Waiting {
        FunctionTable::Key key;
        std::size_t depth, moduleSize, nameSize;
    };

    Call callAt(const Frame& frame, bool isInlined = false);
    void push(Call call);
    void pushWaiting(const Frame& frame);
    void lookUpWaiting();
    void addInlined(std::string_view path);
    void placeLastFrame(std::string_view place);
    void markIfCut();

    Profile& profile_;
    IdMap<FunctionTable::Key, Call, FunctionTable::Key::Hash> known_; ///< By their lines.
    Count samples_ = 0, cut_ = 0;
    std::size_t frames_ = 0, newCallers_ = 0, deepest_ = 0;
    bool keepsSites_ = true;

    std::vector<FunctionId> path_;
    std::vector<SiteId> sites_;
    std::vector<Waiting> waiting_;
    std::string waitingText_;
    std::vector<Inlined> inlined_; ///< They wait for the frame that names their module.
    std::string inlinedAt_;
    std::size_t inlinedFrames_ = 0;
    bool hasFailed_ = false;
};

} // namespace capview::perf
