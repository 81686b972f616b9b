#pragma once

#include <atomic>
#include <mutex>
#include <optional>

namespace capview {

/// A value that the first thread to need it works out. If that throws, as when it is cancelled, the next one tries.
template <typename Value>
class Lazy {
public:
    template <typename Make>
    const Value& get(const Make& make) const {
        if (!isMade_.load(std::memory_order_acquire)) [[unlikely]] {
            const std::lock_guard lock(making_);
            if (!value_)
                value_.emplace(make());
            isMade_.store(true, std::memory_order_release);
        }
        return *value_;
    }

private:
    mutable std::mutex making_;
    mutable std::atomic<bool> isMade_ = false;
    mutable std::optional<Value> value_;
};

} // namespace capview
