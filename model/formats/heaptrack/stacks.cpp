#include "model/formats/heaptrack/stacks.h"

#include "model/base/room.h"
#include "model/formats/heaptrack/lines.h"
#include "model/io/scan.h"
#include "model/text/demangling.h"

namespace capview::heaptrack {

bool Stacks::readText(std::string_view text, std::uint64_t version) {
    const bool isSound = version < 3 || takeNumber(text) != kNoNumber;
    // heaptrack demangles Rust's names as if they were of C++.
    texts_.push_back({unescapeRust(std::string(trimmed(text)))});
    return isSound;
}

/// An address and its module, then a function, a file and a line for each call, the innermost first.
bool Stacks::readPlace(std::string_view text, std::uint64_t version) {
    const std::uint64_t address = takeNumber(text);
    bool isSound = address != kNoNumber;
    // The first layouts have no inlined calls, and give their files as their callers'.
    Place place{.hasFiles = version > 1};
    const auto takeText = [&]() -> std::string_view {
        const std::uint64_t index = trimmed(text).empty() ? 0 : takeNumber(text);
        isSound = isSound && index < texts_.size();
        Text& found = texts_[index < texts_.size() ? index : 0];
        place.mayLeak = place.mayLeak || isSuppressed(found);
        return found.text;
    };
    const std::string_view path = takeText();
    place.module = path.empty() ? path : profile_.functions.addModule(path);
    std::string_view name;
    do {
        const std::string_view written = takeText(), file = takeText();
        const std::uint64_t line = takeNumber(text);
        const bool isInlined = !trimmed(text).empty();
        name = isInlined ? withoutHost(written, text) : written;
        place.isNew = !isInlined && (name.starts_with("operator new(") || name.starts_with("operator new[]("));
        if (place.isNew)
            break;
        const auto known = static_cast<std::uint32_t>(line == kNoNumber ? 0 : line);
        frames_.push_back({name, {kNoFunction, profile_.sites.internFile(file), known, isInlined}});
    } while (!trimmed(text).empty());
    addresses_.add(path, address, places_.size(), name.empty());
    place.framesEnd = frames_.size();
    places_.push_back(place);
    return isSound;
}

/// heaptrack 1.5 writes a C function that is inlined into `host` as `host::name`. `callers` end with that host.
std::string_view Stacks::withoutHost(std::string_view name, std::string_view callers) const {
    std::uint64_t host = kNoNumber;
    for (; !trimmed(callers).empty(); takeWord(callers), takeWord(callers))
        host = takeNumber(callers);
    const std::size_t first = name.find("::");
    const bool isInHost = first != name.npos && host < texts_.size() && name.substr(0, first) == texts_[host].text;
    return isInHost && !contains(name, "(") ? name.substr(name.rfind("::") + 2) : name;
}

bool Stacks::readTrace(std::string_view text) {
    if (traces_.size() > limits::kNodes)
        limits::refuse(limits::kNodes, "stacks");
    const std::uint64_t place = takeNumber(text), caller = takeNumber(text);
    const bool isSound = place < places_.size() && caller < traces_.size();
    append(traces_, isSound ? Trace{static_cast<std::uint32_t>(place), static_cast<std::uint32_t>(caller)} : Trace());
    return isSound;
}

void Stacks::suppress(std::string_view rule) {
    if (!skipPrefix(rule, "leak:") || rule.empty())
        return;
    const QString pattern = QRegularExpression::escape(QString::fromUtf8(rule));
    suppressed_.setPattern(suppressed_.pattern() + "|" +
                           QString(pattern).replace("\\*", ".*").replace("\\^", "^").replace("\\$", "$"));
}

bool Stacks::isSuppressed(Text& text) const {
    if (!text.isSuppressed)
        text.isSuppressed = !text.text.empty() && suppressed_.match(QString::fromStdString(text.text)).hasMatch();
    return *text.isSuppressed;
}

HeapBuilder::StackId Stacks::stackOf(std::size_t trace) {
    HeapBuilder::StackId& stack = traces_[trace].stack;
    if (stack == kNoStack)
        stack = heap_.addStack();
    return stack;
}

void Stacks::nameFrames() {
    const std::vector<FunctionId> found = addresses_.functions(profile_, places_.size(), kNoSymbolName);
    FunctionTable& names = profile_.functions;
    for (std::size_t index = 1, next = 0; index < places_.size(); ++index)
        for (const Place& place = places_[index]; next < place.framesEnd; stopIfCancelled(++next)) {
            auto& [name, site, siteId] = frames_[next];
            if (!name.empty())
                site.function = names.intern(place.module, name, place.hasFiles ? profile_.sites.path(site.file) : "");
            else
                site.function = site.isInlined ? names.intern(place.module, kNoSymbolName) : found[index];
            if (site.isInlined)
                names.mark(site.function, Trait::Inlined);
            if (site.line > 0 || site.isInlined)
                siteId = profile_.sites.intern(site);
        }
}

void Stacks::finish() {
    nameFrames();
    SectionBuilder& section = heap_.section();
    section.tree().rows().reserve(traces_.size());
    std::vector<HeapBuilder::Origin> origins(traces_.size());
    for (std::size_t index = 0; index < traces_.size(); ++index) {
        const Trace& trace = traces_[index];
        HeapBuilder::Origin origin = origins[trace.caller];
        if (trace.place == 0 && index > 0) {
            origin.call = section.child(origin.call, profile_.functions.intern({}, kNoSymbolName));
        } else if (const Place& place = places_[trace.place]; index > 0 && !place.isNew) {
            origin.mayLeak = origin.mayLeak || place.mayLeak;
            for (std::size_t frame = place.framesEnd; frame-- > places_[trace.place - 1].framesEnd;)
                origin.call = section.child(origin.call, frames_[frame].site.function, frames_[frame].siteId);
        }
        origins[index] = origin;
        if (trace.stack == kNoStack)
            continue;
        if (origin.call.node == kRoot)
            origin.call = section.child({}, profile_.functions.intern({}, kNoStackName));
        heap_.setOrigin(trace.stack, origin);
    }
}

} // namespace capview::heaptrack
