#pragma once

#include "model/io/input.h"

#include <QByteArray>

#include <utility>

namespace capview {

/// All the bytes of the file at `path`, for a format that cannot be streamed. Past the limit, `what` ends the refusal.
QByteArray wholeInput(Input& input, const QString& path, std::uint64_t mostBytes, const char* what);

/// Bytes that are in memory already, and outlive this.
class MemorySource : public ByteSource {
public:
    explicit MemorySource(std::string_view bytes) : bytes_(bytes) {}

    std::string_view read() override { return std::exchange(bytes_, {}); }

private:
    std::string_view bytes_;
};

} // namespace capview
