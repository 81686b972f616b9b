#pragma once

#include "model/base/metric.h"

namespace capview {

inline Metric bytesMetric(std::string name, Metric::Memory memory, std::string meaning) {
    return {.name = std::move(name), .unit = "bytes", .meaning = std::move(meaning), .memory = memory};
}

inline Metric blocksMetric(std::string name, Metric::Memory memory, std::string meaning) {
    return {.name = std::move(name), .unit = "blocks", .meaning = std::move(meaning), .memory = memory};
}

/// Those that several profilers have. Each has one name, so that their files can be compared.
namespace heap {

inline Metric peak() {
    return bytesMetric("peak", Metric::Memory::Peak, "Bytes in use when the heap was largest");
}
inline Metric leaked() {
    return bytesMetric("leaked", Metric::Memory::Leaked, "Bytes that were not freed by the end");
}
inline Metric bytes() {
    return bytesMetric("bytes", Metric::Memory::Allocated, "Bytes allocated in all, freed or not");
}
inline Metric blocks() {
    return blocksMetric("blocks", Metric::Memory::Allocated, "Allocations in all, freed or not");
}

} // namespace heap
} // namespace capview
