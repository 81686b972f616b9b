#pragma once

#include "model/base/notices.h"
#include "model/base/progress.h"

#include <functional>
#include <memory>
#include <string_view>

namespace capview {

/// Where an input's bytes come from.
class ByteSource {
public:
    virtual ~ByteSource() = default;
    /// The next block, valid until the next call; empty at the end, and from then on.
    virtual std::string_view read() = 0;
};

/// A stream of bytes, as UTF-8 if it has another encoding's mark.
class Input {
public:
    /// A file, unpacked if it is compressed; `-` is standard input. Damaged packing ends it early, with a notice.
    Input(const QString& path, Progress& progress, Notices& notices);
    explicit Input(std::unique_ptr<ByteSource> source);

    /// The first bytes, for telling the format.
    std::string_view head() const;
    /// The next block, starting with the head; empty at the end. Valid until the next call.
    std::string_view read();
    /// Shows `watcher` each block that is read from now on.
    void watch(std::function<void(std::string_view)> watcher) { watcher_ = std::move(watcher); }

private:
    std::function<void(std::string_view)> watcher_;
    std::unique_ptr<ByteSource> source_;
    std::string head_;
    bool headWasRead_ = false;
};

} // namespace capview
