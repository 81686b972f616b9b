#pragma once

#include <QStringList>

#include <functional>
#include <string>

class QFileDevice;

namespace capview {

/// Gathers small pieces of output into large writes.
class Output {
public:
    using Sink = std::function<void(std::string_view)>;

    explicit Output(Sink sink) : sink_(std::move(sink)) {}
    /// Writing throws an `Error` with the system's reason if the file takes no more.
    explicit Output(QFileDevice& file);

    Output& operator<<(std::string_view text) {
        buffer_ += text;
        if (buffer_.size() >= kBufferBytes)
            flush();
        return *this;
    }
    /// Must be called at the end: a destructor could not report a failure.
    void flush();

private:
    static constexpr std::size_t kBufferBytes = 64 << 10;

    Sink sink_;
    std::string buffer_;
};

using Writing = std::function<void(Output&)>;

/// All that `write` puts out.
std::string textOf(const Writing& write);

/// Writes a file whole or not at all, and never over one of `inputs`, under whatever name or link; "-" stands for
/// standard input. Throws an `Error` that names the file.
void writeWhole(const QString& path, const QStringList& inputs, const Writing& write);

} // namespace capview
