#include "model/io/input.h"

#include "model/io/file_source.h"

#include <QStringDecoder>

namespace capview {
namespace {

constexpr std::size_t kHeadBytes = 128 << 10;

/// Another source's text, converted to UTF-8.
class DecodedSource : public ByteSource {
public:
    DecodedSource(std::unique_ptr<ByteSource> source, QStringConverter::Encoding encoding)
        : source_(std::move(source)), decoder_(encoding) {}

    std::string_view read() override {
        for (std::string_view bytes = source_->read(); !bytes.empty(); bytes = source_->read())
            if (const std::string_view text = decoded(bytes); !text.empty())
                return text;
        return {};
    }

    std::string_view decoded(std::string_view bytes) {
        text_ = encoder_(QString(decoder_(QByteArrayView(bytes.data(), bytes.size()))));
        return {text_.constData(), static_cast<std::size_t>(text_.size())};
    }

private:
    std::unique_ptr<ByteSource> source_;
    QStringDecoder decoder_;
    QStringEncoder encoder_{QStringConverter::Utf8};
    QByteArray text_;
};

/// Leaves `head` longer than `kHeadBytes` unless the source has ended.
void fill(std::string& head, ByteSource& source) {
    while (head.size() <= kHeadBytes) {
        const std::string_view block = source.read();
        if (block.empty())
            return;
        head += block;
    }
}

} // namespace

Input::Input(const QString& path, Progress& progress, Notices& notices) : Input(openFile(path, progress, notices)) {}

Input::Input(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {
    fill(head_, *source_);
    if (const auto encoding = QStringConverter::encodingForData(head_); encoding == QStringConverter::Utf8) {
        head_.erase(0, 3);
    } else if (encoding) {
        auto decoder = std::make_unique<DecodedSource>(std::move(source_), *encoding);
        head_ = std::string(decoder->decoded(head_));
        source_ = std::move(decoder);
    }
    fill(head_, *source_);
}

std::string_view Input::head() const {
    return std::string_view(head_).substr(0, kHeadBytes);
}

std::string_view Input::read() {
    const std::string_view block = std::exchange(headWasRead_, true) || head_.empty() ? source_->read() : head_;
    if (watcher_)
        watcher_(block);
    return block;
}

} // namespace capview
