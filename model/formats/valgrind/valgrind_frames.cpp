#include "model/formats/valgrind/valgrind_frames.h"

#include "model/formats/source_places.h"
#include "model/io/scan.h"
#include "model/text/demangling.h"

namespace capview {
namespace {

/// Where Valgrind did not read inlining, a function's frames name many files. These need none to tell them apart.
bool isUnique(std::string_view name) {
    return name == "main" || (name != "operator()" && (name.ends_with(')') || name.ends_with(") const")));
}

} // namespace

ValgrindFrames::Id ValgrindFrames::intern(std::string_view text) {
    if (const auto found = ids_.find(text); found != ids_.end())
        return found->second;
    frames_.push_back(parse(text));
    return ids_[texts_.emplace_back(text)] = frames_.size() - 1;
}

ValgrindFrames::Frame ValgrindFrames::parse(std::string_view text) {
    Frame frame;
    if (const std::size_t colon = text.find(':'); text.starts_with("0x") && colon != text.npos) {
        frame.address = parseInteger<std::uint64_t>(text.substr(2, colon - 2), 16).value_or(0);
        text = trimmedLeft(text.substr(colon + 1));
    }
    std::string_view module, file;
    std::uint32_t line = 0;
    std::string_view inside = text.ends_with(')') ? text.substr(0, text.size() - 1) : std::string_view();
    if (const std::size_t start = inside.rfind(" (in "); start != text.npos) {
        module = inside.substr(start + 5);
        text = text.substr(0, start);
    } else if (const auto last = takeLastNumber(inside); last && contains(inside, " (")) {
        // dhat-rs adds a column.
        line = takeLastNumber(inside).value_or(*last);
        text = text.substr(0, inside.rfind(" ("));
        file = inside.substr(text.size() + 2);
        file = file == kUnknownName ? std::string_view() : file;
    }
    frame.isStandIn = contains(module, "vgpreload_") || file.starts_with("vg_replace_");
    if (frame.isStandIn)
        return frame;
    FunctionTable& names = profile_.functions;
    frame.function = names.intern(module.empty() ? module : names.addModule(module),
                                  text.empty() ? kUnknownName : withoutRustHash(text), isUnique(text) ? "" : file);
    if (line > 0)
        frame.site = profile_.sites.intern({frame.function, profile_.sites.internFile(file), line});
    return frame;
}

SiteId ValgrindFrames::inlinedSiteOf(Frame& frame) {
    if (frame.inlinedSite == kNoSite && frame.site != kNoSite) {
        Site site = profile_.sites[frame.site];
        site.isInlined = true;
        frame.inlinedSite = profile_.sites.intern(site);
        profile_.functions.mark(frame.function, Trait::Inlined);
    }
    return frame.inlinedSite;
}

SectionBuilder::Call ValgrindFrames::addStack(SectionBuilder& section, std::span<const Id> stack,
                                              SectionBuilder::Call caller) {
    limits::checkDepth(stack.size());
    // An inlined call has the address of its caller. So has a recursive one, but there the first frame comes again.
    isInlined_.assign(stack.size(), false);
    for (std::size_t outer = 1, first = 0; outer < stack.size(); ++outer) {
        const std::uint64_t address = frames_[stack[outer]].address;
        if (address != 0 && address == frames_[stack[first]].address && stack[outer] != stack[first])
            isInlined_[outer - 1] = true;
        else
            first = outer;
    }
    for (std::size_t index = stack.size(); index-- > 0;)
        if (Frame& frame = frames_[stack[index]]; !frame.isStandIn)
            caller = section.child(caller, frame.function, isInlined_[index] ? inlinedSiteOf(frame) : frame.site);
    if (caller.node == kRoot)
        return section.child(caller, profile_.functions.intern({}, kNoStackName));
    return caller;
}

} // namespace capview
