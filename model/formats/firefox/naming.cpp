#include "model/formats/firefox/naming.h"

#include "model/base/parallel.h"
#include "model/code/naming.h"
#include "model/io/json_reader.h"

#include <QFileInfo>
#include <QRegularExpression>

#include <algorithm>
#include <set>

namespace capview::firefox {
namespace {

using code::Address;
using SymbolNames = std::map<Address, std::string>;

/// The 16 bytes that identify a build, in small hexadecimal digits, as Breakpad orders them.
std::string debugIdOf(std::string_view text) {
    return QByteArray::fromHex(QByteArrayView(text).toByteArray().replace('-', "").left(32)).toHex().toStdString();
}

/// Breakpad reads the start of a build id as three little-endian numbers.
std::string debugIdOfBuild(const std::string& buildId) {
    QByteArray bytes = QByteArray::fromHex(QByteArray::fromStdString(buildId)).leftJustified(16, 0, true);
    for (const auto& [first, last] : {std::pair{0, 4}, {4, 6}, {6, 8}})
        std::reverse(bytes.begin() + first, bytes.begin() + last);
    return bytes.toHex().toStdString();
}

/// Empty for the ids of other systems.
std::string buildIdOf(const Library& library) {
    const bool isHex = library.codeId.find_first_not_of("0123456789abcdef") == std::string::npos;
    return isHex && debugIdOfBuild(library.codeId) == debugIdOf(library.breakpadId) ? library.codeId : "";
}

/// In a process that Firefox forked, the program's own file has no name.
const std::string& pathOf(const Library& library) {
    static const std::string kNameless = "(program)";
    return !library.path.empty() ? library.path : !library.name.empty() ? library.name : kNameless;
}

/// The names in the file that `samply record --unstable-presymbolicate` writes beside a profile, by debug id. Its lines
/// and inlined calls are left out, because it has those of only one address in each function.
std::map<std::string, SymbolNames> symbolsBeside(const Reading& reading) {
    const QString stem = QString(reading.source.path).remove(QRegularExpression(R"((\.json)?(\.(gz|zst|xz|bz2))?$)"));
    const QString path = stem + (QFileInfo(stem + ".json.syms.json").isFile() ? ".json" : "") + ".syms.json";
    if (!QFileInfo(path).isFile())
        return {};
    struct Listed {
        std::string id;
        std::vector<std::int64_t> symbols, addressesAndSymbols;
    };
    std::vector<std::string> strings;
    std::vector<Listed> lists;
    JsonPlace root;
    root["string_table"][kItems].onValue = [&](const JsonValue& value) { value.copyTo(strings.emplace_back()); };
    JsonPlace& library = root["data"][kItems];
    library.onBegin = [&] { lists.emplace_back(); };
    library["debug_id"].onValue = [&](const JsonValue& value) { value.copyTo(lists.back().id); };
    library["symbol_table"][kItems]["symbol"].onValue = [&](const JsonValue& value) {
        lists.back().symbols.push_back(value.integer());
    };
    library["known_addresses"][kItems][kItems].onValue = [&](const JsonValue& value) {
        lists.back().addressesAndSymbols.push_back(value.integer());
    };
    Notices notices;
    Progress progress(reading.progress, 0);
    Input input(path, progress, notices);
    readJson(input, root, notices);
    reading.profile.notices.addAll(notices, QFileInfo(path).fileName().toStdString());

    std::map<std::string, SymbolNames> names;
    for (const auto& [id, symbols, pairs] : lists) {
        SymbolNames& ofLibrary = names[debugIdOf(id)];
        for (std::size_t at = 0; at + 1 < pairs.size(); at += 2)
            if (const std::size_t symbol = pairs[at + 1];
                symbol < symbols.size() && std::size_t(symbols[symbol]) < strings.size())
                ofLibrary[pairs[at]] = strings[symbols[symbol]];
    }
    return names;
}

/// One build of a library, which many processes may list.
struct Build {
    const Library* library = nullptr;
    std::string_view module;
    std::vector<Address> addresses; ///< The bare ones, from its base.

    std::unique_ptr<code::Binary> binary;
    Address base = 0;
    code::Lookup lookup;
    const SymbolNames* listed = nullptr;

    void lookUp() {
        std::ranges::sort(addresses);
        addresses.erase(std::ranges::unique(addresses).begin(), addresses.end());
        if (addresses.empty() || library->breakpadId.empty())
            return;
        binary = code::Binary::open(pathOf(*library), buildIdOf(*library));
        if (binary && (binary->file().buildId().empty() || binary->file().segments().empty() ||
                       debugIdOfBuild(binary->file().buildId()) != debugIdOf(library->breakpadId)))
            binary.reset();
        if (!binary)
            return;
        base = binary->file().segments().front().address;
        lookup = {binary.get(), addresses};
        for (Address& address : lookup.addresses)
            address += base;
        lookup.read();
    }
};

class Namer {
public:
    explicit Namer(const Reading& reading)
        : reading_(reading), functions_(reading.profile.functions), sites_(reading.profile.sites) {}

    std::vector<NamedFrames> name(std::span<const FrameTable> tables) {
        for (const FrameTable& table : tables)
            for (std::size_t row = 0; row < table.size(); ++row)
                if (const Frame frame = table[row]; frame.address)
                    buildOf(*frame.library).addresses.push_back(*frame.address);
        lookUpAddresses();
        std::vector<NamedFrames> named(tables.size());
        for (std::size_t index = 0; index < tables.size(); ++index) {
            for (std::size_t row = 0; row < tables[index].size(); ++row) {
                stopIfCancelled(row);
                if (const Frame frame = tables[index][row]; frame.address)
                    addAddress(buildOf(*frame.library), *frame.address, named[index]);
                else if (!frame.name.empty())
                    addNamed(frame, named[index]);
                named[index].starts.push_back(named[index].calls.size());
            }
        }
        noticeMissing();
        return named;
    }

private:
    Build& buildOf(const Library& library) {
        const auto [found, isNew] = buildOfLibrary_.try_emplace(&library);
        if (!isNew)
            return *found->second;
        // The parent of a forked process names the same build.
        if (library.name.empty() && library.path.empty() && !library.breakpadId.empty())
            for (auto& [key, build] : builds_)
                if (key.second == library.breakpadId)
                    return *(found->second = &build);
        Build& build = *(found->second = &builds_[{pathOf(library), library.breakpadId}]);
        build.library = &library;
        build.module = functions_.addModule(pathOf(library), buildIdOf(library));
        return *found->second;
    }

    void lookUpAddresses() {
        if (builds_.empty())
            return;
        listed_ = symbolsBeside(reading_);
        std::vector<Build*> all;
        for (auto& [key, build] : builds_) {
            if (const auto listed = listed_.find(debugIdOf(build.library->breakpadId)); listed != listed_.end())
                build.listed = &listed->second;
            all.push_back(&build);
        }
        parallelFor(all.size(), [&](std::size_t index) { all[index]->lookUp(); });
    }

    void addNamed(const Frame& frame, NamedFrames& named) {
        const std::string_view path = frame.isScript && !frame.file.empty() ? frame.file : frame.module;
        const std::string_view module = frame.library  ? buildOf(*frame.library).module
                                        : path.empty() ? path
                                                       : functions_.addModule(path);
        const FunctionId function =
            functions_.intern(module, frame.name, frame.file, frame.file.empty() ? Position() : frame.position);
        if (frame.isScript)
            functions_.mark(function, Trait::Script);
        if (frame.isInlined)
            functions_.mark(function, Trait::Inlined);
        if (frame.name == "(root)")
            functions_.mark(function, Trait::Synthetic);
        const bool hasSite = (frame.line != 0 && !frame.file.empty()) || frame.isInlined;
        named.calls.push_back(
            {function, hasSite ? sites_.intern({function, sites_.internFile(frame.file), frame.line, frame.isInlined})
                               : kNoSite});
    }

    void addAddress(const Build& build, Address address, NamedFrames& named) {
        const std::size_t index = std::ranges::lower_bound(build.addresses, address) - build.addresses.begin();
        FunctionId function = namer_.functionAt(build.module, build.lookup, index);
        if (function == kNoFunction)
            function = withoutSymbol(build, address);
        if (!build.binary)
            return named.calls.push_back({function, kNoSite});
        for (const SiteId site : namer_.sitesAt(build.module, build.lookup, index, function, build.base + address))
            named.calls.push_back({sites_[site].function, site});
    }

    FunctionId withoutSymbol(const Build& build, Address address) {
        if (build.listed && build.listed->contains(address))
            return functions_.intern(build.module, build.listed->at(address));
        if (!build.binary && !build.listed)
            missing_.insert(lastPathPart(pathOf(*build.library)));
        return namer_.standIn(build.module, pathOf(*build.library), build.binary.get(), build.base + address);
    }

    void noticeMissing() {
        constexpr std::size_t kMostNamed = 5;
        missing_.erase("[vdso]");
        missing_.erase("linux-vdso.so.1");
        std::string list;
        std::size_t count = 0;
        for (const std::string_view file : missing_)
            if (++count <= kMostNamed)
                list.append(list.empty() ? "" : ", ").append(file);
        if (count > kMostNamed)
            list += " and " + std::to_string(count - kMostNamed) + " more";
        if (count > 0)
            reading_.profile.notices.add("no symbols for code in " + list +
                                         ": the file that ran is missing or has been rebuilt. "
                                         "Save the profile from the Firefox Profiler, which adds the names");
    }

    const Reading& reading_;
    FunctionTable& functions_;
    SiteTable& sites_;
    code::Namer namer_{functions_, sites_};
    std::map<std::pair<std::string_view, std::string_view>, Build> builds_; ///< By path and id.
    std::map<const Library*, Build*> buildOfLibrary_;
    std::map<std::string, SymbolNames> listed_;
    std::set<std::string_view> missing_;
};

} // namespace

std::vector<NamedFrames> nameFrames(std::span<const FrameTable> tables, const Reading& reading) {
    return Namer(reading).name(tables);
}

} // namespace capview::firefox
