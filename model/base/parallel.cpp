#include "model/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace capview {

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work) {
    std::atomic<std::size_t> next = 0;
    const auto drain = [&] {
        try {
            for (std::size_t index = next++; index < count; index = next++) {
                stopIfCancelled();
                work(index);
            }
        } catch (...) {
            next = count;
            throw;
        }
    };
    std::vector<std::future<void>> helpers;
    for (std::size_t core = 1; core < std::min<std::size_t>(count, std::thread::hardware_concurrency()); ++core)
        helpers.push_back(inBackground(drain));
    drain();
    for (std::future<void>& helper : helpers)
        helper.get();
}

void parallelForMany(std::size_t count, const std::function<void(std::size_t)>& work) {
    constexpr std::size_t kBatch = 2048;
    parallelFor((count + kBatch - 1) / kBatch, [&](std::size_t batch) {
        for (std::size_t index = batch * kBatch; index < std::min(count, (batch + 1) * kBatch); ++index)
            work(index);
    });
}

std::vector<char> flagged(std::size_t count, const std::function<bool(std::size_t)>& test) {
    std::vector<char> flags(count);
    parallelForMany(count, [&](std::size_t index) { flags[index] = static_cast<char>(test(index)); });
    return flags;
}

} // namespace capview
