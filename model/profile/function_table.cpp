#include "model/profile/function_table.h"

#include "model/limits.h"
#include "model/names.h"
#include "model/parallel.h"

#define XXH_INLINE_ALL
#include <tsl/robin_map.h>
#include <xxhash.h>

#include <atomic>
#include <deque>
#include <memory_resource>
#include <mutex>

namespace capview {
namespace {

struct KeyHash {
    std::size_t operator()(const FunctionTable::Key& key) const { return key.bits[0]; }
};

struct Entry {
    std::string_view module, linkerName, file;
    mutable std::atomic<bool> isNamed = false;
    mutable std::string demangled; ///< Empty if the linker name is already readable.
};

} // namespace

struct FunctionTable::Storage {
    std::mutex naming;
    std::pmr::monotonic_buffer_resource text;
    std::deque<Entry> entries;
    tsl::robin_map<Key, FunctionId, KeyHash> ids;
    tsl::robin_map<std::string_view, bool> places;

    std::string_view keep(std::string_view name) {
        if (name.size() > limits::kNameBytes)
            limits::refuse(limits::kNameBytes, "bytes in a name");
        if (name.empty())
            return "";
        auto* copy = static_cast<char*>(text.allocate(name.size(), 1));
        return {copy, name.copy(copy, name.size())};
    }

    /// Modules and files repeat, so each is kept once.
    std::string_view keepPlace(std::string_view place) {
        const auto found = places.find(place);
        return found != places.end() ? found->first : places.emplace(keep(place), true).first->first;
    }
};

FunctionTable::FunctionTable() : storage_(std::make_unique<Storage>()) {
    storage_->entries.emplace_back("", "(whole program)", "");
}

FunctionTable::FunctionTable(FunctionTable&&) noexcept = default;
FunctionTable& FunctionTable::operator=(FunctionTable&&) noexcept = default;
FunctionTable::~FunctionTable() = default;

FunctionTable::Key FunctionTable::keyOf(std::string_view module, std::string_view linkerName, std::string_view file) {
    const XXH128_hash_t name = XXH3_128bits(linkerName.data(), linkerName.size());
    const auto hash = [](std::string_view text) { return text.empty() ? 0 : XXH3_64bits(text.data(), text.size()); };
    const std::uint64_t low = name.low64 + hash(module) + 3 * hash(file);
    return {{static_cast<std::uint32_t>(low), static_cast<std::uint32_t>(low >> 32),
             static_cast<std::uint32_t>(name.high64)}};
}

FunctionId FunctionTable::intern(std::string_view module, std::string_view linkerName, std::string_view file) {
    const Key key = keyOf(module, linkerName, file);
    if (const FunctionId known = find(key); known != kNoFunction)
        return known;
    if (size() > limits::kFunctions)
        limits::refuse(limits::kFunctions, "functions");
    storage_->entries.emplace_back(storage_->keepPlace(module), storage_->keep(linkerName), storage_->keepPlace(file));
    return storage_->ids.emplace(key, size() - 1).first->second;
}

FunctionId FunctionTable::find(const Key& key) const {
    const auto found = storage_->ids.find(key);
    return found == storage_->ids.end() ? kNoFunction : found->second;
}

FunctionId FunctionTable::find(std::string_view module, std::string_view linkerName, std::string_view file) const {
    return find(keyOf(module, linkerName, file));
}

std::size_t FunctionTable::size() const {
    return storage_->entries.size();
}

std::string_view FunctionTable::module(FunctionId function) const {
    return storage_->entries[function].module;
}

std::string_view FunctionTable::linkerName(FunctionId function) const {
    return storage_->entries[function].linkerName;
}

std::string_view FunctionTable::file(FunctionId function) const {
    return storage_->entries[function].file;
}

std::string_view FunctionTable::name(FunctionId function) const {
    const Entry& entry = storage_->entries[function];
    // Not std::call_once, which makes a system call for each name.
    if (!entry.isNamed) {
        std::string demangled = demangle(entry.linkerName).value_or("");
        const std::lock_guard lock(storage_->naming);
        if (!entry.isNamed)
            entry.demangled = std::move(demangled);
        entry.isNamed = true;
    }
    return entry.demangled.empty() ? entry.linkerName : entry.demangled;
}

void FunctionTable::demangleAll() const {
    constexpr std::size_t kBatch = 2048;
    parallelFor((size() + kBatch - 1) / kBatch, [this](std::size_t batch) {
        for (std::size_t function = batch * kBatch; function < std::min(size(), (batch + 1) * kBatch); ++function)
            name(function);
    });
}

} // namespace capview
