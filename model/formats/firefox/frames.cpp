#include "model/formats/firefox/frames.h"

#include "model/formats/source_places.h"
#include "model/io/scan.h"

#include <algorithm>
#include <utility>

namespace capview::firefox {
namespace {

constexpr auto npos = std::string_view::npos;

// Since versions 71 and 75, these bits say which cells of a row mean anything.
enum FrameFlag : std::uint8_t { IsInlined = 1, HasAddress = 2, HasLine = 16 };
enum FunctionFlag : std::uint8_t { IsScript = 1, HasResource = 4, HasSource = 8, HasFirstLine = 16, HasColumn = 32 };

std::size_t cellOf(const Column& column, std::size_t row, const Column& flags, unsigned flag) {
    return flags.index(row) & flag ? column.index(row) : kNoRow;
}

std::uint32_t lineOf(std::size_t cell) {
    return std::in_range<std::uint32_t>(cell) ? cell : 0;
}

std::optional<std::uint64_t> addressIn(std::string_view name) {
    return skipPrefix(name, "0x") ? parseInteger<std::uint64_t>(name, 16) : std::nullopt;
}

/// `work (http://mill/a.js:12:3)`, where the name and the column may be missing, and `[7]` may follow. The code outside
/// a script's functions has no line either.
void readScriptPlace(std::string_view text, Frame& frame) {
    if (const std::size_t open = text.rfind('['); text.ends_with(']') && open != npos)
        text = text.substr(0, open);
    std::string_view name = "(script)";
    // The first bracket, because a path may have more of them.
    const std::size_t open = text.ends_with(')') ? text.find(" (") : npos;
    if (open != npos) {
        name = text.substr(0, open);
        text = text.substr(open + 2, text.size() - open - 3);
    } else if (contains(text.substr(0, text.find("://")), " ")) {
        return;
    }
    const auto last = takeLastNumber(text), before = takeLastNumber(text);
    if (!last && (open != npos || !contains(text, "://")))
        return;
    frame.name = name.empty() ? "(anonymous)" : name;
    frame.file = text;
    frame.position = before ? Position{*before, *last} : Position{last.value_or(0)};
    frame.isScript = true;
}

/// A symbol server names a file as `git:github.com/mill/mill:src/a.rs:REVISION`.
std::string_view withoutRepository(std::string_view file) {
    std::string_view rest = file;
    if (!skipPrefix(rest, "git:") && !skipPrefix(rest, "hg:"))
        return file;
    const std::size_t first = rest.find(':'), last = rest.rfind(':');
    return first == last ? file : rest.substr(first + 1, last - first - 1);
}

} // namespace

FrameTable::FrameTable(const Tables& tables, const Part& part)
    : tables_(tables), shared_(part.shared), strings_(tables.strings.empty() ? shared_.strings : tables.strings),
      libraries_(tables.libraries.empty() ? shared_.libraries : tables.libraries),
      // Python's sampler gives the line at which each thread was first seen in a function.
      knowsFirstLines_(!part.importer.starts_with("Tachyon")) {
    if (tables.frames.location.empty())
        return;
    byStart_.reserve(libraries_.size());
    for (const Library& library : libraries_)
        byStart_.push_back(&library);
    std::ranges::sort(byStart_, {}, &Library::start);
    isCaller_.resize(size());
    for (std::size_t stack = 0; stack < tables.stacks.prefix.size(); ++stack)
        if (const std::size_t frame = tables.stacks.frame.index(tables.stacks.prefix.index(stack)); frame < size())
            isCaller_[frame] = true;
}

Frame FrameTable::raw(std::size_t row) const {
    const std::string_view location = text(tables_.frames.location.index(row));
    Frame frame{.name = location, .line = lineOf(tables_.frames.line.index(row))};
    if (const std::optional<std::uint64_t> address = addressIn(location)) {
        const auto inMemory = static_cast<double>(*address);
        const auto after = std::ranges::upper_bound(byStart_, inMemory, {}, &Library::start);
        if (after == byStart_.begin() || inMemory >= after[-1]->end)
            return frame;
        frame.library = after[-1];
        // A caller's address is that of the instruction after its call.
        if (const double offset = inMemory - frame.library->start + frame.library->offset;
            offset >= 1 && offset < 0x1p53)
            frame.address = static_cast<std::uint64_t>(offset) - isCaller_[row];
    } else if (const std::size_t in = location.rfind(" (in "); in != npos) {
        frame.name = location.substr(0, in);
        frame.module = location.substr(in + 5, location.find(')', in) - in - 5);
    } else {
        readScriptPlace(location, frame);
    }
    return frame;
}

Frame FrameTable::processed(std::size_t row) const {
    const auto& frames = tables_.frames;
    const auto& functions = tables_.functions;
    const std::size_t function = frames.function.index(row);
    const auto ofFrame = [&](const Column& column, unsigned flag) { return cellOf(column, row, frames.flags, flag); };
    const auto ofFunction = [&](const Column& column, unsigned flag) {
        return cellOf(column, function, functions.flags, flag);
    };

    const std::size_t resource = ofFunction(functions.resource, HasResource), name = functions.name.index(function);
    Frame frame{
        .name = name < strings_.size() && strings_[name].empty() ? "(anonymous)" : text(name),
        .file = text(functions.source.empty() ? functions.fileName.index(function)
                                              : shared_.sourceFiles.index(ofFunction(functions.source, HasSource))),
        .module = text(tables_.resources.name.index(resource)),
        .position = {lineOf(ofFunction(functions.line, HasFirstLine)), lineOf(ofFunction(functions.column, HasColumn))},
        .line = lineOf(ofFrame(frames.line, HasLine))};
    frame.isScript =
        functions.flags.empty() ? functions.isScript.index(function) == 1 : functions.flags.index(function) & IsScript;
    frame.file = withoutRepository(frame.file);
    if (!knowsFirstLines_)
        frame.position = {};
    // The first versions left a script's place in its name.
    if (frame.isScript && functions.fileName.empty() && functions.source.empty())
        readScriptPlace(frame.name, frame);
    frame.isInlined = frames.flags.empty() ? frames.inlineDepth.at(row) > 0 : frames.flags.index(row) & IsInlined;
    const std::size_t library =
        frames.library.empty() ? tables_.resources.library.index(resource) : ofFrame(frames.library, HasAddress);
    if (library < libraries_.size())
        frame.library = &libraries_[library];
    if (const std::size_t address = ofFrame(frames.address, HasAddress);
        frame.library && address != kNoRow && addressIn(frame.name))
        frame.address = address;
    return frame;
}

} // namespace capview::firefox
