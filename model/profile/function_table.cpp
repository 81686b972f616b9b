#include "model/profile/function_table.h"

#include "model/base/limits.h"
#include "model/base/pages.h"
#include "model/base/parallel.h"
#include "model/base/room.h"
#include "model/profile/id_index.h"
#include "model/profile/id_map.h"
#include "model/text/demangling.h"

#define XXH_INLINE_ALL
#include <tsl/robin_set.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <mutex>

namespace capview {
namespace {

struct Place {
    const ModuleFile* module;
    std::string_view file;
    Position position;
};

/// Small, because there may be tens of millions.
struct Entry {
    const char* linkerName;
    std::uint32_t size : 24, traits : 8, place;
    /// Null until the name is first asked for. Set through an `atomic_ref`, which leaves the entry free to move.
    const std::string* demangled = nullptr;
};

/// Stands for a linker name that is already readable.
const std::string kNotMangled;

std::uint64_t hashOfPlace(std::string_view module, std::string_view file, Position position) {
    const auto hash = [](std::string_view text) { return text.empty() ? 0 : XXH3_64bits(text.data(), text.size()); };
    return hash(module) + 3 * hash(file) + Scramble()(std::uint64_t{position.line} << 32 | position.column);
}

std::uint8_t traitsOf(std::string_view name) {
    if (name == kUnknownName || name == kNoSymbolName)
        return static_cast<std::uint8_t>(Trait::Unnamed);
    // These names of V8 and dotnet-trace live on in whatever their profiles are converted to.
    if (name == "(idle)")
        return static_cast<std::uint8_t>(Trait::Synthetic) | static_cast<std::uint8_t>(Trait::Idle);
    const bool isSynthetic = name == kNotListedName || name == kSmallerCallsName || name == kNoStackName ||
                             name == kCutOffName || name == "(program)" || name == "CPU_TIME" ||
                             name == "UNMANAGED_CODE_TIME";
    return isSynthetic ? static_cast<std::uint8_t>(Trait::Synthetic) : 0;
}

/// Keeps text in blocks that never move.
class TextStore {
public:
    std::string_view keep(std::string_view text) {
        constexpr std::size_t kFirstBlock = 1 << 10, kStep = 1 << 20, kLargestBlock = 32 << 20;
        if (text.size() > limits::kNameBytes)
            limits::refuse(limits::kNameBytes, "bytes in a name");
        if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < text.size()) {
            const std::size_t bytes = blocks_.empty() ? kFirstBlock : 4 * blocks_.back().capacity();
            blocks_.emplace_back().reserve(std::clamp(bytes, text.size(), kLargestBlock));
        }
        std::vector<char>& block = blocks_.back();
        if (const std::size_t step = (block.size() + text.size()) / kStep; step != block.size() / kStep)
            room_.keep(block, (step + 1) * kStep, (step + 2) * kStep);
        block.insert(block.end(), text.begin(), text.end());
        return {block.data() + block.size() - text.size(), text.size()};
    }

    /// For text that repeats.
    std::string_view keepOnce(std::string_view text) {
        const auto found = repeated_.find(text);
        return found != repeated_.end() ? *found : *repeated_.insert(keep(text)).first;
    }

private:
    std::vector<std::vector<char>> blocks_;
    tsl::robin_set<std::string_view> repeated_;
    RoomAhead room_;
};

} // namespace

struct FunctionTable::Storage {
    TextStore text;
    ModuleTable modules;
    std::vector<Entry> entries;
    RoomAhead room;
    IdIndex<Key, Key::Hash, limits::kFunctions> ids;
    static_assert(decltype(ids)::kAbsent == kNoFunction);
    std::vector<Place> places;
    IdMap<std::uint64_t, std::uint32_t> placeOfHash;
    std::mutex naming;
    std::deque<std::string> demangled;

    std::uint32_t placeFor(std::string_view module, std::string_view file, Position position) {
        // Functions share a module and a file, but so seldom a position that looking for it does not pay.
        if (position == Position()) {
            const auto [place, isNew] = placeOfHash.try_emplace(hashOfPlace(module, file, position), places.size());
            if (!isNew)
                return place->second;
        }
        append(places, {&modules.use(module), text.keepOnce(file), position});
        return places.size() - 1;
    }

    void add(std::string_view module, std::string_view linkerName, std::string_view file, Position position) {
        const std::uint32_t place = placeFor(module, file, position);
        const std::string_view name = text.keep(linkerName);
        // Memory that is not touched yet costs nothing, and copying does.
        if (entries.size() == entries.capacity())
            entries.reserve(std::min(8 * entries.size(), limits::kFunctions + 1));
        room.keep(entries.size(), entries);
        entries.push_back({name.data(), static_cast<std::uint32_t>(name.size()), traitsOf(name), place});
    }
};

FunctionTable::FunctionTable() : storage_(std::make_unique<Storage>()) {
    storage_->add("", "(whole program)", "", {});
}

FunctionTable::FunctionTable(FunctionTable&&) noexcept = default;
FunctionTable& FunctionTable::operator=(FunctionTable&&) noexcept = default;
FunctionTable::~FunctionTable() = default;

FunctionTable::Key FunctionTable::keyOf(std::string_view module, std::string_view linkerName, std::string_view file,
                                        Position position) {
    const XXH128_hash_t name = XXH3_128bits(linkerName.data(), linkerName.size());
    const std::uint64_t low = name.low64 + hashOfPlace(module, file, position);
    return {{static_cast<std::uint32_t>(low), static_cast<std::uint32_t>(low >> 32),
             static_cast<std::uint32_t>(name.high64)}};
}

std::string_view FunctionTable::addModule(std::string_view path, std::string_view buildId) {
    return storage_->modules.addFile(path, buildId);
}

void FunctionTable::nameModules() {
    storage_->modules.nameFiles();
}

FunctionId FunctionTable::intern(std::string_view module, std::string_view linkerName, std::string_view file,
                                 Position position) {
    module = storage_->modules.keyOf(module);
    return intern(keyOf(module, linkerName, file, position), module, linkerName, file, position);
}

FunctionId FunctionTable::intern(std::string_view module, const FunctionTable& other, FunctionId function) {
    const FunctionId copy = intern(module, other.linkerName(function), other.file(function), other.position(function));
    storage_->entries[copy].traits |= other.storage_->entries[function].traits;
    return copy;
}

std::vector<FunctionId> FunctionTable::internAll(const FunctionTable& other) {
    std::vector<std::string_view> modules; // By place.
    modules.reserve(other.storage_->places.size());
    for (const Place& place : other.storage_->places) {
        const ModuleFile& module = *place.module;
        modules.push_back(
            storage_->modules.keyOf(module.path.empty() ? module.name : addModule(module.path, module.buildId)));
    }
    const std::vector<Entry>& entries = other.storage_->entries;
    std::vector<FunctionId> ids(other.size(), kProgramFunction);
    // A few at a time, so that their slots are fetched together.
    std::array<Key, 16> keys{};
    for (FunctionId first = 1; first < other.size(); first += keys.size()) {
        const FunctionId last = std::min(first + keys.size(), other.size());
        for (FunctionId id = first; id < last; ++id)
            expect(keys[id - first] =
                       keyOf(modules[entries[id].place], other.linkerName(id), other.file(id), other.position(id)));
        for (FunctionId id = first; id < last; ++id) {
            ids[id] = intern(keys[id - first], modules[entries[id].place], other.linkerName(id), other.file(id),
                             other.position(id));
            if (entries[id].traits != 0)
                storage_->entries[ids[id]].traits |= entries[id].traits;
        }
    }
    return ids;
}

void FunctionTable::mark(FunctionId function, Trait trait) {
    storage_->entries[function].traits |= static_cast<std::uint8_t>(trait);
}

FunctionId FunctionTable::intern(const Key& key, std::string_view module, std::string_view linkerName,
                                 std::string_view file, Position position) {
    if (const FunctionId known = storage_->ids.find(key); known != kNoFunction)
        return known;
    if (size() > limits::kFunctions)
        limits::refuse(limits::kFunctions, "functions");
    storage_->add(module, linkerName, file, position);
    storage_->ids.add(key, size() - 1);
    return size() - 1;
}

void FunctionTable::expect(const Key& key) const {
    storage_->ids.expect(key);
}

FunctionId FunctionTable::find(std::string_view module, std::string_view linkerName, std::string_view file,
                               Position position) const {
    return storage_->ids.find(keyOf(storage_->modules.keyOf(module), linkerName, file, position));
}

FunctionId FunctionTable::find(const FunctionTable& other, FunctionId function) const {
    if (&other == this || function == kProgramFunction)
        return function;
    return find(other.module(function), other.linkerName(function), other.file(function), other.position(function));
}

std::size_t FunctionTable::size() const {
    return storage_->entries.size();
}

const ModuleFile& FunctionTable::moduleOf(FunctionId function) const {
    return *storage_->places[storage_->entries[function].place].module;
}

std::string_view FunctionTable::linkerName(FunctionId function) const {
    const Entry& entry = storage_->entries[function];
    return {entry.linkerName, entry.size};
}

std::string_view FunctionTable::file(FunctionId function) const {
    return storage_->places[storage_->entries[function].place].file;
}

Position FunctionTable::position(FunctionId function) const {
    return storage_->places[storage_->entries[function].place].position;
}

bool FunctionTable::has(FunctionId function, Trait trait) const {
    return storage_->entries[function].traits & static_cast<std::uint8_t>(trait);
}

bool FunctionTable::hasFiles() const {
    return std::ranges::any_of(storage_->places, [](const Place& place) { return !place.file.empty(); });
}

bool FunctionTable::hasLines() const {
    return std::ranges::any_of(storage_->places, [](const Place& place) { return place.position.line > 0; });
}

std::string_view FunctionTable::name(FunctionId function) const {
    // Not std::call_once, which makes a system call for each name. Two threads may both demangle one, to no harm.
    const std::atomic_ref known(storage_->entries[function].demangled);
    const std::string* demangled = known.load(std::memory_order_acquire);
    if (!demangled) {
        demangled = &kNotMangled;
        if (std::optional<std::string> readable = demangle(linkerName(function))) {
            const std::lock_guard lock(storage_->naming);
            demangled = &storage_->demangled.emplace_back(std::move(*readable));
        }
        known.store(demangled, std::memory_order_release);
    }
    return demangled->empty() ? linkerName(function) : *demangled;
}

void FunctionTable::demangleAll() const {
    parallelForMany(size(), [this](std::size_t function) { name(function); });
}

} // namespace capview
