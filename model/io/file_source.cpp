#include "model/io/file_source.h"

#include "model/limits.h"

#include <QFile>

#include <archive.h>

#include <cerrno>

namespace capview {
namespace {

constexpr std::size_t kBlockBytes = 256 << 10;

class FileSource : public ByteSource {
public:
    FileSource(const QString& path, Progress& progress, Notices& notices)
        : file_(path), progress_(progress), notices_(notices) {
        const auto mode = QIODevice::ReadOnly | QIODevice::Unbuffered;
        if (!(path == "-" ? file_.open(stdin, mode) : file_.open(mode)))
            throw Error(file_.errorString());
        size_ = file_.size();
        for (const auto support :
             {archive_read_support_filter_gzip, archive_read_support_filter_zstd, archive_read_support_filter_xz,
              archive_read_support_filter_bzip2, archive_read_support_format_raw, archive_read_support_format_empty})
            support(archive_.get());
        archive_entry* entry = nullptr;
        int status = archive_read_open(archive_.get(), this, nullptr, &FileSource::readFile, nullptr);
        if (status == ARCHIVE_OK)
            status = archive_read_next_header(archive_.get(), &entry);
        if (status < ARCHIVE_WARN)
            throw Error("it cannot be read: " + cause());
        ended_ = status == ARCHIVE_EOF;
    }

    std::string_view read() override {
        std::string_view block;
        while (block.empty() && !ended_)
            block = unpacked();
        return block;
    }

private:
    static la_ssize_t readFile(archive* reader, void* self, const void** block) {
        auto& source = *static_cast<FileSource*>(self);
        *block = source.buffer_.get();
        const qint64 size = source.file_.read(source.buffer_.get(), kBlockBytes);
        if (size < 0)
            archive_set_error(reader, EIO, "%s", qUtf8Printable(source.file_.errorString()));
        return size;
    }

    std::string cause() const {
        const char* text = archive_error_string(archive_.get());
        return text ? text : "the compressed data is cut off";
    }

    std::string_view unpacked() {
        const void* block = nullptr;
        std::size_t size = 0;
        la_int64_t offset = 0;
        const int status = archive_read_data_block(archive_.get(), &block, &size, &offset);
        ended_ = status == ARCHIVE_EOF || status < ARCHIVE_WARN;
        if (status < ARCHIVE_WARN)
            notices_.add("reading stopped after " + std::to_string(unpackedBytes_) + " bytes: " + cause());
        if (ended_)
            return {};
        unpackedBytes_ += size;
        const auto packedBytes = static_cast<std::uint64_t>(archive_filter_bytes(archive_.get(), -1));
        if (std::max<std::uint64_t>(unpackedBytes_, size_) > limits::kInputBytes)
            limits::refuse(limits::kInputBytes >> 30, "GiB of input");
        if (unpackedBytes_ > limits::kFreelyUnpackedBytes && unpackedBytes_ / limits::kUnpackRatio > packedBytes)
            limits::refuse(limits::kUnpackRatio,
                           "unpacked bytes for each packed byte; unpack it first if you trust it");
        progress_.report(size_ > 0 ? static_cast<double>(packedBytes) / size_ : 0);
        return {static_cast<const char*>(block), size};
    }

    QFile file_;
    Progress& progress_;
    Notices& notices_;
    qint64 size_ = 0;
    std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(kBlockBytes);
    std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(), &archive_read_free};
    std::uint64_t unpackedBytes_ = 0;
    bool ended_ = false;
};

} // namespace

std::unique_ptr<ByteSource> openFile(const QString& path, Progress& progress, Notices& notices) {
    return std::make_unique<FileSource>(path, progress, notices);
}

} // namespace capview
