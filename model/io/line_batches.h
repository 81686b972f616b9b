#pragma once

#include "model/base/parallel.h"
#include "model/io/line_reader.h"

#include <algorithm>
#include <deque>
#include <thread>

namespace capview {

/// For a format whose lines can be parsed without those before them: parses runs of whole lines on all cores.
/// A `Batch` has a `text`, which is filled here, and a `parse()`, which runs on any thread. `prepare` sees each batch
/// before that, and `consume` after it, both on the calling thread and in the file's order. Batches are used again.
template <typename Batch>
void readInBatches(LineReader& lines, const auto& prepare, const auto& consume) {
    struct Job {
        std::unique_ptr<Batch> batch;
        std::future<void> parsed; ///< Last, so that it is waited for before the batch goes.
    };
    const std::size_t mostJobs = std::clamp(std::thread::hardware_concurrency(), 2U, 8U);
    std::deque<Job> jobs;
    const auto finishOldest = [&] {
        jobs.front().parsed.get();
        std::unique_ptr<Batch> batch = std::move(jobs.front().batch);
        jobs.pop_front();
        consume(*batch);
        return batch;
    };
    for (;;) {
        std::unique_ptr<Batch> batch = jobs.size() > mostJobs ? finishOldest() : std::make_unique<Batch>();
        if (!lines.nextRun(batch->text))
            break;
        prepare(*batch);
        Batch* const parsed = batch.get();
        // A small file is not worth a thread.
        jobs.push_back({std::move(batch), inBackground([parsed] { parsed->parse(); }, !jobs.empty())});
    }
    while (!jobs.empty())
        finishOldest();
}

} // namespace capview
