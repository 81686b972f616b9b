#pragma once

#include "model/formats/stack_addresses.h"
#include "model/profile/heap_builder.h"

#include <QRegularExpression>

#include <deque>

namespace capview::heaptrack {

/// The lines that say where blocks were allocated: texts, addresses in the code, and traces of such addresses.
/// Each `read` takes a line without its letter. It adds an entry even for a damaged line, so that later ones keep their
/// numbers, and then returns false.
class Stacks {
public:
    Stacks(Profile& profile, HeapBuilder& heap) : profile_(profile), heap_(heap) {}

    bool readText(std::string_view text, std::uint64_t version);
    bool readPlace(std::string_view text, std::uint64_t version);
    bool readTrace(std::string_view text);
    /// A rule of LeakSanitizer's that the program came with, as `leak:^cache_*`.
    void suppress(std::string_view rule);

    bool hasPlaces() const { return places_.size() > 1; }
    bool hasTrace(std::uint64_t trace) const { return trace < traces_.size(); }
    /// Finds or adds one in the heap. Trace 0 is the empty one.
    HeapBuilder::StackId stackOf(std::size_t trace);

    /// Gives the heap's stacks their calls. Code without a name can get one only when all its addresses are known.
    void finish();

private:
    static constexpr HeapBuilder::StackId kNoStack = ~0U;

    struct Text {
        std::string text;
        std::optional<bool> isSuppressed;
    };
    struct Frame {
        std::string_view name;
        Site site;
        SiteId siteId = kNoSite;
    };
    /// An address in the code, with the calls that are inlined there.
    struct Place {
        std::string_view module;
        std::size_t framesEnd = 0;
        bool mayLeak = false, isNew = false, hasFiles = false;
    };
    struct Trace {
        std::uint32_t place = 0, caller = 0;
        HeapBuilder::StackId stack = kNoStack;
    };

    std::string_view withoutHost(std::string_view name, std::string_view callers) const;
    bool isSuppressed(Text& text) const;
    void nameFrames();

    Profile& profile_;
    HeapBuilder& heap_;
    // These three count from 1.
    std::deque<Text> texts_{1};
    std::vector<Place> places_{1};
    std::vector<Trace> traces_{1};
    std::vector<Frame> frames_;
    StackAddresses addresses_;
    /// At first, what heaptrack's own reports pass over: the memory that glibc and GLib keep to the end.
    QRegularExpression suppressed_{"__nss_module_allocate|__gconv_read_conf|__new_exitfn|tzset_internal|"
                                   "dl_open_worker|g_main_context_new|g_thread_self"};
};

} // namespace capview::heaptrack
