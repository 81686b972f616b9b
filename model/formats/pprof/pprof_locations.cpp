#include "model/formats/pprof/pprof_locations.h"

#include "model/code/binary.h"
#include "model/io/scan.h"
#include "model/text/demangling.h"
#include "model/text/units.h"

#include <QRegularExpression>

#include <ranges>
#include <utility>

namespace capview::pprof {
namespace {

/// As pprof's patterns see a name.
std::string_view withoutArguments(std::string_view name) {
    skipPrefix(name, ".");
    std::size_t open = name.find('(');
    while (open != std::string_view::npos &&
           (name.substr(open).starts_with("(anonymous namespace)") || name.substr(0, open + 2).ends_with("operator()")))
        open = name.find('(', open + 1);
    return name.substr(0, open);
}

/// A mapping gives its offset in the file. Only the file itself knows the address of that, but most have it the same,
/// and a program that is linked for a fixed address lies low in memory.
std::uint64_t biasOf(std::uint64_t start, std::uint64_t offset, std::string_view path, std::string_view buildId) {
    constexpr std::uint64_t kLowMemory = 1ULL << 32, kKernel = 1ULL << 63, kPage = 4096;
    if (start < kLowMemory || start >= kKernel)
        return 0;
    if (!buildId.empty())
        if (const auto binary = code::Binary::open(std::string(path), buildId))
            // The first page may begin with the end of the segment before.
            if (const auto address = binary->file().addressOfOffset(offset + kPage - 1))
                return start + kPage - 1 - *address;
    return start - offset;
}

} // namespace

Locations::Locations(File& file, Profile& profile)
    : file_(file), profile_(profile), denseLocations_(file.records(Location).size() + 1) {
    file_.forEach(Mapping, [&](std::string_view bytes) { readMapping(bytes); });
    readFunctions();
    file_.forEach(Location, [&](std::string_view bytes) { readLocation(bytes); });
    functions_ = decltype(functions_)();
    std::vector<std::optional<SiteId>> siteOfFunction(profile.functions.size());
    for (const auto [function, site] : frames_)
        hasSeveralSites_ |= std::exchange(siteOfFunction[function], site).value_or(site) != site;
}

void Locations::readMapping(std::string_view bytes) {
    const auto [none, id, start, limit, offset, pathText, buildIdText] = numbersOf(bytes);
    const std::string_view path = file_.text(pathText), buildId = file_.text(buildIdText);
    // The first mapping is the program itself.
    if (mappings_.empty())
        profile_.dumps.back().program = lastPathPart(path);
    mappings_[id] = {path.empty() ? path : profile_.functions.addModule(path, buildId),
                     biasOf(start, offset, path, buildId)};
}

void Locations::readFunctions() {
    struct Namesakes {
        std::string_view linkerName;
        std::uint32_t startLine = 0;
        bool areOverloads = false;
    };
    IdMap<std::uint64_t, Namesakes> namesakes(2 * file_.records(Function).size());
    file_.forEach(Function, [&](std::string_view bytes) {
        const auto [none, id, name, linkerName, file, startLine, unused] = numbersOf(bytes);
        Named named{file_.text(name), file_.text(linkerName), file_.text(file), static_cast<std::uint32_t>(startLine)};
        named.name = named.name.empty() ? named.linkerName : named.name;
        named.key = (name == 0 ? linkerName : name) << 32 | file;
        functions_[id] = named;
        Namesakes& others = namesakes.try_emplace(named.key, Namesakes{named.linkerName}).first.value();
        others.areOverloads = others.areOverloads || others.linkerName != named.linkerName;
        others.startLine = others.startLine == 0 ? named.startLine : others.startLine;
    });
    markDropped();
    for (auto entry = functions_.begin(); entry != functions_.end(); ++entry) {
        Named& named = entry.value();
        const Namesakes& others = namesakes[named.key];
        // An inlined copy may lack the line of its function.
        named.startLine = named.startLine == 0 ? others.startLine : named.startLine;
        // pprof takes the arguments off a C++ name, which makes overloads alike.
        if (others.areOverloads && demangle(named.linkerName))
            named.name = named.linkerName;
    }
}

void Locations::markDropped() {
    const auto patternOf = [&](Field field) {
        return QRegularExpression(
            QRegularExpression::anchoredPattern(QString::fromUtf8(file_.text(file_.number(field)))));
    };
    if (file_.number(DropFrames) == 0)
        return;
    const QRegularExpression drop = patternOf(DropFrames), keep = patternOf(KeepFrames);
    if (!drop.isValid() || !keep.isValid())
        return profile_.notices.add("all frames are shown, because its pattern for those to drop cannot be read");
    for (auto entry = functions_.begin(); entry != functions_.end(); ++entry) {
        const QString name = QString::fromUtf8(withoutArguments(entry->second.name));
        entry.value().isDropped = !name.isEmpty() && drop.match(name).hasMatch() && !keep.match(name).hasMatch();
    }
}

void Locations::readLocation(std::string_view bytes) {
    constexpr int kLine = 4;
    const auto location = numbersOf(bytes);
    const auto found = mappings_.find(location[2]);
    const MappedFile mapped = found == mappings_.end() ? MappedFile() : found->second;
    const std::uint64_t address = location[3] > mapped.bias ? location[3] - mapped.bias : 0;
    Frames frames{static_cast<std::uint32_t>(frames_.size())};
    const auto add = [&](const Named& named, std::uint64_t line, bool isInlined) {
        const FunctionId function = profile_.functions.intern(mapped.module, named.name, named.file, {named.startLine});
        if (isInlined)
            profile_.functions.mark(function, Trait::Inlined);
        const Site site{function, profile_.sites.internFile(named.file), static_cast<std::uint32_t>(line), isInlined,
                        address};
        frames_.push_back({function, line == 0 && address == 0 && !isInlined ? kNoSite : profile_.sites.intern(site)});
        ++frames.count;
        frames.dropped = named.isDropped ? frames.count : frames.dropped;
    };
    Message message(bytes.data(), bytes.size());
    for (bool hasLine = message.next(kLine, protozero::pbf_wire_type::length_delimited); hasLine;) {
        const auto line = numbersOf(takeBytes(message));
        hasLine = message.next(kLine, protozero::pbf_wire_type::length_delimited);
        if (const auto function = functions_.find(line[1]); function == functions_.end())
            file_.missing += line[1] != 0;
        else if (!function->second.name.empty())
            add(function->second, line[2], hasLine);
    }
    if (frames.count == 0)
        add({hexAddress(location[3])}, 0, false);
    framesAt(location[1]) = frames;
}

/// Ids are mostly 1, 2, 3 and so on, but need not be.
Locations::Frames& Locations::framesAt(std::uint64_t id) {
    return id < denseLocations_.size() ? denseLocations_[id] : sparseLocations_[id];
}

void Locations::resolve(std::span<const std::uint64_t> ids) {
    path_.clear();
    sitePath_.clear();
    const auto add = [&](Frame frame) {
        path_.push_back(frame.function);
        if (hasSeveralSites_)
            sitePath_.push_back(frame.site);
    };
    // A dropped frame takes its callees with it. As in pprof, those that start a stack stay, or nothing would be left.
    bool isPastStart = false;
    for (const std::uint64_t id : std::views::reverse(ids)) {
        const Frames frames = framesAt(id);
        const bool staysWhole = !isPastStart && frames.dropped == frames.count;
        for (std::uint32_t frame = frames.count; frame-- > (staysWhole ? 0 : frames.dropped);)
            add(frames_[frames.first + frame]);
        if (frames.count == 0) {
            ++file_.missing;
            add({profile_.functions.intern({}, kUnknownName), kNoSite});
        }
        if (frames.dropped > 0 && isPastStart) {
            hasDropped_ = true;
            return;
        }
        isPastStart = isPastStart || frames.dropped == 0;
    }
}

} // namespace capview::pprof
