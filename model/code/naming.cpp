#include "model/code/naming.h"

#include "model/io/scan.h"
#include "model/text/names.h"
#include "model/text/units.h"

#include <algorithm>

namespace capview::code {
namespace {

/// GCC numbers a constructor or destructor one way in its symbol, and another way where it is inlined.
std::string_view commonName(std::string_view symbol, std::string_view inSource) {
    const std::size_t at = std::ranges::mismatch(symbol, inSource).in1 - symbol.begin();
    const bool isVariant = at > 0 && at < symbol.size() && symbol.size() == inSource.size() &&
                           contains("C1 C2 D1 D2", symbol.substr(at - 1, 2)) &&
                           symbol.substr(at + 1) == inSource.substr(at + 1);
    return isVariant ? inSource : symbol;
}

std::span<const SourceFrame> framesOf(const Lookup& lookup, std::size_t index) {
    return lookup.frames.empty() ? std::span<const SourceFrame>() : lookup.frames[index];
}

} // namespace

void Lookup::read() {
    readFrames(binary->debugFile());
    listed = stubNames(*binary, addresses);
    if (!binary->symbols().isComplete())
        binary->unwindRanges();
}

void Lookup::readFrames(const ElfFile& debugFile) {
    debugInfo = std::make_unique<DebugInfo>(debugFile);
    frames = debugInfo->framesAt(addresses);
}

FunctionId Namer::functionAt(std::string_view module, const Lookup& lookup, std::size_t index) {
    if (!lookup.listed.empty() && !lookup.listed[index].name.empty())
        return startingAt(lookup.listed[index].start, module, lookup.listed[index].name);
    const std::span<const SourceFrame> frames = framesOf(lookup, index);
    const SourceFunction* source = frames.empty() ? nullptr : frames.front().function;
    if (const Symbol* symbol = lookup.binary ? lookup.binary->symbols().at(lookup.addresses[index]) : nullptr)
        return ofSymbol(module, *symbol, source);
    return source && !source->name.empty() ? ofSource(module, source->name, *source) : kNoFunction;
}

FunctionId Namer::standIn(std::string_view module, std::string_view path, const Binary* binary, Address address) {
    const UnwindRange* range = binary ? binary->unwindRangeAt(address) : nullptr;
    return functions_.intern(module,
                             std::string(lastPathPart(path)) + "+" + hexAddress(range ? range->address : address));
}

std::vector<SiteId> Namer::sitesAt(std::string_view module, const Lookup& lookup, std::size_t index,
                                   FunctionId function, Address address) {
    const std::span<const SourceFrame> frames = framesOf(lookup, index);
    std::vector<SiteId> sites(std::max<std::size_t>(frames.size(), 1));
    for (std::size_t depth = 0; depth < sites.size(); ++depth) {
        const SourceFrame frame = frames.empty() ? SourceFrame() : frames[depth];
        if (depth > 0) {
            function =
                ofSource(module, frame.function->name.empty() ? kNoSymbolName : frame.function->name, *frame.function);
            functions_.mark(function, Trait::Inlined);
        }
        sites[depth] = sites_.intern(
            {function, frame.file.empty() ? 0 : sites_.internFile(frame.file), frame.line, depth > 0, address});
    }
    return sites;
}

FunctionId Namer::ofSymbol(std::string_view module, const Symbol& symbol, const SourceFunction* source) {
    const auto [found, isNew] = ofSymbol_.try_emplace(&symbol);
    if (isNew)
        found->second = source && !source->file.empty()
                            ? ofSource(module, commonName(symbol.name, source->name), *source)
                            : startingAt(symbol.address, module, symbol.name, symbol.file);
    return found->second;
}

/// Its copies in several object files are one function, and so are its inlined calls.
FunctionId Namer::ofSource(std::string_view module, std::string_view name, const SourceFunction& source) {
    return functions_.intern(module, name, source.file, {source.line});
}

/// Namesakes of which no line is known are numbered.
FunctionId Namer::startingAt(Address start, std::string_view module, std::string_view name, std::string_view file) {
    for (std::uint32_t number = 0;; ++number) {
        const FunctionId function = functions_.intern(module, name, file, {0, number});
        if (starts_.try_emplace(function, start).first->second == start)
            return function;
    }
}

} // namespace capview::code
