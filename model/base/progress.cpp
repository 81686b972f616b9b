#include "model/base/progress.h"

#include <utility>

namespace capview {
namespace {

thread_local const Progress* currentJob = nullptr;

} // namespace

WorkingFor::WorkingFor(const Progress* job) : outer_(std::exchange(currentJob, job)) {}

WorkingFor::~WorkingFor() {
    currentJob = outer_;
}

const Progress* WorkingFor::current() {
    return currentJob;
}

void stopIfCancelled() {
    if (currentJob)
        currentJob->throwIfCancelled();
}

} // namespace capview
