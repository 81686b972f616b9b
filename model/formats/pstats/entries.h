#pragma once

#include "model/base/cost.h"
#include "model/formats/pstats/marshal.h"

#include <atomic>
#include <string>

namespace capview::pstats {

/// Reads the file's dictionary, which goes from (file, line, name) to (primitive calls, calls, self seconds, total
/// seconds, callers). It looks up no names, so that another core can do that meanwhile.
class Entries {
public:
    /// Keys are numbered in the order in which they come. A function has several unless the file refers back to it.
    using KeyId = std::uint32_t;
    struct Key {
        std::string_view file, name;
        std::uint32_t line;
    };
    struct Entry {
        KeyId key;
        Count primitiveCalls, calls;
        Cost self, total;
    };
    struct Arc {
        KeyId caller = 0, callee = 0;
        Count calls = 0;
        Cost cost = 0;
    };
    struct Batch {
        std::vector<Key> keys;
        std::vector<Entry> entries;
        std::vector<Arc> arcs;
    };

    explicit Entries(std::string_view bytes) : marshal_(bytes), size_(bytes.size()) {}

    /// Fills an empty batch: enough to be worth a thread, and then more until it `isAwaited`.
    void read(Batch& batch, const std::atomic<bool>& isAwaited);
    bool hasEnded() const { return hasEnded_; }

    /// Empty if there is none.
    const std::string& damage() const { return damage_; }
    bool isSampled() const { return isMarkedAsSampled_ || isOfPyinstrument_; }
    /// Its totals may count a recursive function's time at every level.
    bool isOfPyinstrument() const { return isOfPyinstrument_; }
    /// Whether the costs of arcs are worked out from their calls.
    bool isSharedByCalls() const { return isSharedByCalls_; }

private:
    using Value = Marshal::Value;

    std::span<const Value> tuple(const Value& value, std::size_t size) const;
    KeyId idOf(const Value& key, Batch& batch);
    void addEntry(const Value& key, const Value& value, Batch& batch);
    Arc arcOf(KeyId caller, const Entry& callee, const Value& figures);

    Marshal marshal_;
    std::size_t size_;
    std::vector<KeyId> keptIds_; ///< Plus one.
    KeyId keys_ = 0;
    std::string damage_;
    bool hasEnded_ = false, isMarkedAsSampled_ = false, isOfPyinstrument_ = false, isSharedByCalls_ = false;
};

} // namespace capview::pstats
