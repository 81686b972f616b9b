#pragma once

#include "model/profile/notices.h"
#include "model/progress.h"

#include <memory>
#include <string_view>

namespace capview {

/// A file's bytes as a stream: unpacked if it is compressed, and as UTF-8 if it has another encoding's mark.
class Input {
public:
    /// `-` is standard input. Damage to the compressed stream ends the input early, with a notice.
    Input(const QString& path, Progress& progress, Notices& notices);
    ~Input();

    /// The first bytes, for telling the format.
    std::string_view head() const;
    /// Whether `head` is the whole input.
    bool isAllHead() const;
    /// The next block, starting with the head; empty at the end. Valid until the next call.
    std::string_view read();

private:
    class Stream;
    std::unique_ptr<Stream> stream_;
    std::string head_;
    bool headWasRead_ = false;
};

} // namespace capview
