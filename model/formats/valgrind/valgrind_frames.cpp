#include "model/formats/valgrind/valgrind_frames.h"

#include "model/base/room.h"
#include "model/formats/source_places.h"
#include "model/io/scan.h"
#include "model/text/demangling.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace capview {
namespace {

/// Where Valgrind did not read inlining, a function's frames name many files. These need none to tell them apart.
bool isUnique(std::string_view name) {
    return name == "main" || (name != "operator()" && (name.ends_with(')') || name.ends_with(") const")));
}

/// Where the brackets start that end the text, if they are a word of their own. A path in them may have brackets too.
std::size_t lastBrackets(std::string_view text) {
    int depth = 0;
    for (std::size_t at = text.ends_with(')') ? text.size() : 0; at-- > 0;) {
        depth += (text[at] == ')') - (text[at] == '(');
        if (depth == 0)
            return at == 0 || text[at - 1] == ' ' ? at : text.npos;
    }
    return text.npos;
}

struct Described {
    std::string_view name, module, file;
    std::uint32_t line = 0;
};

Described described(std::string_view text) {
    const std::size_t start = lastBrackets(text);
    if (start == text.npos)
        return {text};
    const std::string_view name = trimmedRight(text.substr(0, start));
    std::string_view inside = text.substr(start + 1, text.size() - start - 2);
    // Before 3.5, Valgrind wrote `(within /lib/libz.so)` for code without a name.
    if (skipPrefix(inside, "in ") || skipPrefix(inside, "within "))
        return {name, inside};
    if (const auto last = takeLastNumber(inside)) {
        // dhat-rs adds a column.
        const std::uint32_t line = takeLastNumber(inside).value_or(*last);
        return {name, {}, inside == kUnknownName ? "" : inside, line};
    }
    // heaptrack_print writes `(/lib/libz.so)` or `(???)`.
    if (inside.starts_with('/'))
        return {name, inside};
    return {inside == kUnknownName ? name : text};
}

} // namespace

std::size_t ValgrindFrames::TextHash::operator()(std::string_view text) const {
    return XXH3_64bits(text.data(), text.size());
}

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
    const auto [name, path, file, line] = described(text);
    if (contains(path, "vgpreload_") || lastPathPart(file).starts_with("vg_replace_"))
        return frame;
    const bool needsName = (name.empty() || name == kUnknownName) && line == 0;
    addresses_.add(path, frame.address, frames_.size(), needsName);
    if (needsName)
        return frame;
    FunctionTable& names = profile_.functions;
    frame.function = names.intern(path.empty() ? path : names.addModule(path),
                                  name.empty() ? kUnknownName : withoutRustHash(name), isUnique(name) ? "" : file);
    if (line > 0)
        frame.site = profile_.sites.intern({frame.function, profile_.sites.internFile(file), line});
    return frame;
}

void ValgrindFrames::markInlined(Frame& frame) {
    if (frame.inlinedSite == kNoSite && frame.site != kNoSite) {
        Site site = profile_.sites[frame.site];
        site.isInlined = true;
        frame.inlinedSite = profile_.sites.intern(site);
        profile_.functions.mark(frame.function, Trait::Inlined);
    }
}

ValgrindFrames::Stack ValgrindFrames::withCaller(Stack inner, Id caller) {
    if (links_.size() > limits::kNodes)
        limits::refuse(limits::kNodes, "stack frames");
    // An inlined call has the address of its caller. So has a recursive one, but there the first frame comes again.
    const Id first = links_[inner].firstAtAddress;
    const std::uint64_t address = frames_[caller].address;
    const bool isInlined = inner != kEmptyStack && address != 0 && address == frames_[first].address && caller != first;
    if (isInlined)
        markInlined(frames_[links_[inner].frame]);
    append(links_, {caller, isInlined ? first : caller, inner, isInlined});
    return links_.size() - 1;
}

void ValgrindFrames::nameTheRest() {
    const std::vector<FunctionId> found = addresses_.functions(profile_, frames_.size(), kUnknownName);
    for (Id id = 0; id < frames_.size(); ++id)
        if (found[id] != kNoFunction)
            frames_[id].function = found[id];
    noStack_ = profile_.functions.intern({}, kNoStackName);
}

SectionBuilder::Call ValgrindFrames::addStack(SectionBuilder& section, Stack stack, SectionBuilder::Call caller) const {
    for (bool isInlined = false; stack != kEmptyStack; stack = links_[stack].inner) {
        if (const Frame& frame = frames_[links_[stack].frame]; frame.function != kNoFunction)
            caller = section.child(caller, frame.function, isInlined ? frame.inlinedSite : frame.site);
        isInlined = links_[stack].isInnerInlined;
    }
    return caller.node == kRoot ? section.child(caller, noStack_) : caller;
}

} // namespace capview
