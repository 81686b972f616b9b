#include "model/io/unpacking.h"

#define ZLIB_CONST
#include <archive.h>
#include <zlib.h>

#include <cerrno>

namespace capview {
namespace {

using namespace std::string_view_literals;

constexpr const char* kCutOff = "the compressed data is cut off";

/// libarchive reads gzip too, but ignores its checksum, and loses the last block of a file that is cut off.
class GzipSource : public ByteSource {
public:
    explicit GzipSource(ByteSource& packed) : packed_(packed) {
        constexpr int kExpectGzipHeader = 16;
        if (inflateInit2(&stream_, kExpectGzipHeader + MAX_WBITS) != Z_OK)
            throw std::bad_alloc();
    }
    ~GzipSource() override { inflateEnd(&stream_); }

    std::string_view read() override {
        stream_.next_out = reinterpret_cast<Bytef*>(buffer_.get());
        stream_.avail_out = kBytes;
        while (stream_.avail_out == kBytes && advance()) {
        }
        return {buffer_.get(), kBytes - stream_.avail_out};
    }

private:
    static constexpr std::size_t kBytes = 256 << 10;

    bool advance() {
        if (status_ != Z_OK && status_ != Z_STREAM_END && status_ != Z_BUF_ERROR)
            throw Error(std::string("the compressed data is damaged, so figures may be wrong: ") +
                        (stream_.msg ? stream_.msg : zError(status_)));
        if (stream_.avail_in == 0) {
            const std::string_view block = packed_.read();
            stream_.next_in = reinterpret_cast<const Bytef*>(block.data());
            stream_.avail_in = block.size();
        }
        if (status_ == Z_STREAM_END) {
            // Files may be joined, or padded with zeros.
            if (stream_.avail_in == 0 || *stream_.next_in == 0)
                return false;
            inflateReset(&stream_);
        }
        status_ = inflate(&stream_, Z_NO_FLUSH);
        if (status_ == Z_BUF_ERROR)
            throw Error(kCutOff);
        return true;
    }

    ByteSource& packed_;
    z_stream stream_{};
    int status_ = Z_OK;
    std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(kBytes);
};

class ArchiveSource : public ByteSource {
public:
    explicit ArchiveSource(ByteSource& packed) : packed_(packed) {
        for (const auto support :
             {archive_read_support_filter_zstd, archive_read_support_filter_xz, archive_read_support_filter_bzip2,
              archive_read_support_format_raw, archive_read_support_format_empty})
            support(archive_.get());
        archive_entry* entry = nullptr;
        status_ = archive_read_open(archive_.get(), this, nullptr, &ArchiveSource::readPacked, nullptr);
        if (status_ == ARCHIVE_OK)
            status_ = archive_read_next_header(archive_.get(), &entry);
    }

    std::string_view read() override {
        const void* block = nullptr;
        std::size_t size = 0;
        for (la_int64_t offset = 0; size == 0 && status_ != ARCHIVE_EOF && status_ >= ARCHIVE_WARN;)
            status_ = archive_read_data_block(archive_.get(), &block, &size, &offset);
        if (status_ < ARCHIVE_WARN) {
            const char* cause = archive_error_string(archive_.get());
            throw Error(cause ? std::string("the compressed data is damaged or cut off: ") + cause : kCutOff);
        }
        return {static_cast<const char*>(block), size};
    }

private:
    static la_ssize_t readPacked(archive* reader, void* self, const void** block) {
        try {
            const std::string_view bytes = static_cast<ArchiveSource*>(self)->packed_.read();
            *block = bytes.data();
            return std::ssize(bytes);
        } catch (const Error& error) {
            archive_set_error(reader, EIO, "%s", error.what());
            return -1;
        }
    }

    ByteSource& packed_;
    std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(), &archive_read_free};
    int status_ = ARCHIVE_OK;
};

} // namespace

std::unique_ptr<ByteSource> unpackerFor(std::string_view start, ByteSource& packed) {
    if (start.starts_with("\x1f\x8b"))
        return std::make_unique<GzipSource>(packed);
    // zstd, zstd as its parallel packer starts it, xz and bzip2.
    for (const std::string_view magic : {"\x28\xb5\x2f\xfd"sv, "\x50\x2a\x4d\x18"sv, "\xfd\x37zXZ"sv, "BZh"sv})
        if (start.starts_with(magic))
            return std::make_unique<ArchiveSource>(packed);
    return nullptr;
}

} // namespace capview
