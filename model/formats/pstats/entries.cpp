#include "model/formats/pstats/entries.h"

#include "model/base/room.h"

#include <algorithm>

namespace capview::pstats {
namespace {

using Value = Marshal::Value;
using Kind = Value::Kind;

Cost nanosecondsOf(const Value& seconds) {
    return roundedCost(Marshal::number(seconds) * 1e9);
}

Count countOf(const Value& count) {
    return std::max<Count>(roundedCost(Marshal::number(count)), 0);
}

/// Writers disagree about which of the two counts comes first.
std::pair<Count, Count> primitiveAndAllCalls(std::span<const Value> figures) {
    return std::minmax({countOf(figures[0]), countOf(figures[1])});
}

} // namespace

void Entries::read(Batch& batch, const std::atomic<bool>& isAwaited) {
    constexpr std::size_t kBatchBytes = 256 << 10;
    std::size_t start = marshal_.position();
    const auto end = [&](std::size_t byte, const char* damage) {
        hasEnded_ = true;
        damage_ = damage ? "byte " + std::to_string(byte) + ": " + damage : "";
    };
    try {
        for (const std::size_t last = start + kBatchBytes; start < last || !isAwaited; start = marshal_.position()) {
            const Value key = marshal_.next();
            if (const std::size_t after = marshal_.position(); key.kind == Kind::End)
                return end(after, after < size_ ? "what follows the end of the profile is left out" : nullptr);
            addEntry(key, marshal_.next(), batch);
            marshal_.forget();
        }
    } catch (const Marshal::Flaw&) {
        end(start, "reading stopped, because the file is cut off or damaged");
    }
}

std::span<const Value> Entries::tuple(const Value& value, std::size_t size) const {
    if (value.size != size)
        throw Marshal::Flaw();
    return marshal_.items(value, Kind::Tuple);
}

Entries::KeyId Entries::idOf(const Value& key, Batch& batch) {
    const std::span<const Value> parts = tuple(key, 3);
    const auto add = [&] {
        append(batch.keys,
               {marshal_.text(parts[0]), marshal_.text(parts[2]), static_cast<std::uint32_t>(countOf(parts[1]))});
        return keys_++;
    };
    if (!key.isKept)
        return add();
    const std::size_t index = key.start / 3;
    if (index >= keptIds_.size())
        keptIds_.resize(2 * index + 1);
    if (keptIds_[index] == 0)
        keptIds_[index] = add() + 1;
    return keptIds_[index] - 1;
}

void Entries::addEntry(const Value& key, const Value& value, Batch& batch) {
    // Python's sampler writes its numbers of samples as calls.
    if (key.size == 1 && marshal_.text(tuple(key, 1)[0]) == "__sampled__") {
        isMarkedAsSampled_ = true;
        return;
    }
    const std::span<const Value> figures = tuple(value, 5), callers = marshal_.items(figures[4], Kind::Dictionary);
    // pyinstrument gives every function -1 calls.
    isOfPyinstrument_ = isOfPyinstrument_ || (Marshal::number(figures[0]) == -1 && Marshal::number(figures[1]) == -1);
    const auto [primitive, calls] = primitiveAndAllCalls(figures);
    const Cost self = nanosecondsOf(figures[2]), total = nanosecondsOf(figures[3]);
    makeRoom(batch.entries);
    const Entry& entry = batch.entries.emplace_back(Entry{idOf(key, batch), primitive, calls, self, total});
    for (std::size_t index = 0; index < callers.size(); index += 2)
        append(batch.arcs, arcOf(idOf(callers[index], batch), entry, callers[index + 1]));
}

Entries::Arc Entries::arcOf(KeyId caller, const Entry& callee, const Value& figures) {
    if (figures.kind != Kind::Number) {
        const std::span<const Value> four = tuple(figures, 4);
        return {caller, callee.key, primitiveAndAllCalls(four).second, nanosecondsOf(four[3])};
    }
    // The module `profile` gives only the number of calls from each caller.
    isSharedByCalls_ = true;
    const Count calls = countOf(figures);
    const double share = static_cast<double>(calls) / static_cast<double>(std::max({callee.calls, calls, Count{1}}));
    return {caller, callee.key, calls, roundedCost(static_cast<double>(callee.total) * share)};
}

} // namespace capview::pstats
