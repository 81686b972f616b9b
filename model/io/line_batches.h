#pragma once

#include "model/base/cache_line.h"
#include "model/base/work_queue.h"
#include "model/io/line_reader.h"

#include <deque>

namespace capview {

/// For a format whose lines can be parsed without those before them: parses runs of whole lines on all cores.
/// A `Batch` has a `text`, which is filled here, and a `parse()`, which runs on any thread. `prepare` sees each batch
/// before that, and `consume` after it, both on the calling thread and in the file's order. Batches are used again.
template <typename Batch>
void readInBatches(LineReader& lines, const auto& prepare, const auto& consume) {
    struct alignas(kCacheLine) Apart : Batch {};
    std::deque<std::unique_ptr<Apart>> batches;
    WorkQueue parsing;
    const auto finishOldest = [&] {
        parsing.finishOldest().get();
        std::unique_ptr<Apart> batch = std::move(batches.front());
        batches.pop_front();
        consume(*batch);
        return batch;
    };
    for (;;) {
        std::unique_ptr<Apart> batch = parsing.isFull() ? finishOldest() : std::make_unique<Apart>();
        if (!lines.nextRun(batch->text))
            break;
        prepare(*batch);
        parsing.add([parsed = batches.emplace_back(std::move(batch)).get()] { parsed->parse(); });
    }
    while (!batches.empty())
        finishOldest();
}

} // namespace capview
