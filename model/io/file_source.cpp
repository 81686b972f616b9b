#include "model/io/file_source.h"

#include "model/base/limits.h"
#include "model/base/parallel.h"
#include "model/io/unpacking.h"

#include <QFile>
#include <QFileInfo>

#include <array>
#include <utility>

namespace capview {
namespace {

/// On a page's edge, since AMD's processors copy several times slower to the place just past one that `new` gives.
struct alignas(4096) Block : std::array<char, 256 << 10> {};

/// A file's bytes as they are stored.
class StoredBytes : public ByteSource {
public:
    explicit StoredBytes(const QString& path) : file_(path) {
        if (path != "-" && QFileInfo(path).isDir())
            throw Error("this is a folder, not a file");
        const auto mode = QIODevice::ReadOnly | QIODevice::Unbuffered;
        if (!(path == "-" ? file_.open(stdin, mode) : file_.open(mode)))
            throw Error(file_.errorString());
        size_ = file_.size();
        first_ = readBlock();
    }

    std::string_view read() override { return first_.empty() ? readBlock() : std::exchange(first_, {}); }

    /// Only before the first `read`.
    std::string_view start() const { return first_; }
    /// 0 for a pipe.
    std::uint64_t size() const { return size_; }
    std::uint64_t position() const { return position_; }

private:
    std::string_view readBlock() {
        const qint64 size = ended_ ? 0 : file_.read(buffer_->data(), std::ssize(*buffer_));
        if (size < 0)
            throw Error(file_.errorString());
        ended_ = size == 0;
        position_ += size;
        return {buffer_->data(), static_cast<std::size_t>(size)};
    }

    QFile file_;
    std::unique_ptr<Block> buffer_ = std::make_unique_for_overwrite<Block>();
    std::string_view first_;
    std::uint64_t size_ = 0;
    std::atomic<std::uint64_t> position_ = 0;
    bool ended_ = false;
};

/// Fetches the next block on another core while the last one is parsed.
class ReadAhead : public ByteSource {
public:
    explicit ReadAhead(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

    std::string_view read() override {
        if (fetched_.valid())
            fetched_.get();
        else
            fetch();
        given_.swap(next_);
        if (given_.empty() && failure_)
            std::rethrow_exception(std::exchange(failure_, {}));
        if (given_.size() >= kAheadBytes)
            fetched_ = inBackground([this] { fetch(); });
        return given_;
    }

private:
    static constexpr std::size_t kAheadBytes = 1 << 20;

    void fetch() {
        next_.clear();
        try {
            while (!ended_ && next_.size() < kAheadBytes) {
                const std::string_view block = source_->read();
                next_ += block;
                ended_ = block.empty();
            }
        } catch (const Error&) {
            // What came before the failure is given first.
            failure_ = std::current_exception();
            ended_ = true;
        }
    }

    std::unique_ptr<ByteSource> source_;
    std::string given_, next_;
    std::exception_ptr failure_;
    bool ended_ = false;
    std::future<void> fetched_; ///< Last, so that it is waited for before the rest goes.
};

/// Unpacks a file if need be, keeps it within the limits, and reports progress and damage.
class FileSource : public ByteSource {
public:
    FileSource(const QString& path, Progress& progress, Notices& notices)
        : stored_(path), progress_(progress), notices_(notices), unpacked_(unpackerFor(stored_.start(), stored_)) {
        // A pipe may stall, and reading ahead would then hold up cancelling.
        if (unpacked_ && stored_.size() > 0)
            unpacked_ = std::make_unique<ReadAhead>(std::move(unpacked_));
    }

    std::string_view read() override {
        const std::string_view block = ended_ ? std::string_view() : readUpToDamage();
        ended_ = block.empty();
        noteZeros(block);
        bytes_ += block.size();
        if (std::max(bytes_, stored_.size()) > limits::kInputBytes)
            limits::refuse(limits::kInputBytes >> 30, "GiB of input");
        if (bytes_ > limits::kFreelyUnpackedBytes && bytes_ / limits::kUnpackRatio > stored_.position())
            limits::refuse(limits::kUnpackRatio,
                           "unpacked bytes for each packed byte; unpack it first if you trust it");
        progress_.report(stored_.size() > 0 ? static_cast<double>(stored_.position()) / stored_.size() : 0);
        return block;
    }

private:
    /// A crash or a full disk can leave blocks of zeros in a text, where they would pass for part of a name.
    void noteZeros(std::string_view block) {
        static constexpr std::array<char, 256> kZeros{};
        if (bytes_ == 0)
            isSoundText_ = block.substr(0, kZeros.size()).find('\0') == std::string_view::npos;
        const std::size_t start = isSoundText_ ? block.find({kZeros.data(), kZeros.size()}) : std::string_view::npos;
        if (start != std::string_view::npos) {
            notices_.addDamage("byte " + std::to_string(bytes_ + start) + ": zeros have replaced a part of the file");
            isSoundText_ = false;
        }
    }

    std::string_view readUpToDamage() {
        try {
            return unpacked_ ? unpacked_->read() : stored_.read();
        } catch (const Error& damage) {
            if (bytes_ == 0)
                throw Error(std::string("it cannot be read: ") + damage.what());
            notices_.addDamage("reading stopped after " + std::to_string(bytes_) + " bytes: " + damage.what());
            return {};
        }
    }

    StoredBytes stored_;
    Progress& progress_;
    Notices& notices_;
    std::unique_ptr<ByteSource> unpacked_; ///< Null if the file is not packed.
    std::uint64_t bytes_ = 0;
    bool ended_ = false, isSoundText_ = false;
};

} // namespace

std::unique_ptr<ByteSource> openFile(const QString& path, Progress& progress, Notices& notices) {
    return std::make_unique<FileSource>(path, progress, notices);
}

} // namespace capview
