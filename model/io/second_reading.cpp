#include "model/io/second_reading.h"

#include <QDir>
#include <QFileInfo>

namespace capview {
namespace {

constexpr std::uint64_t kLargestCopy = 2ULL << 30;

class CopySource : public ByteSource {
public:
    CopySource(QFile& file, Progress& progress) : file_(file), progress_(progress) { file_.seek(0); }

    std::string_view read() override {
        constexpr qint64 kBlockBytes = 256 << 10;
        progress_.report(static_cast<double>(file_.pos()) / static_cast<double>(file_.size()));
        block_ = file_.read(kBlockBytes);
        return {block_.constData(), static_cast<std::size_t>(block_.size())};
    }

private:
    QFile& file_;
    Progress& progress_;
    QByteArray block_;
};

} // namespace

SecondReading::SecondReading(const QString& path, Input& input) {
    if (const QFileInfo file(path); path != "-" && file.isFile())
        path_ = file.canonicalFilePath();
    stamp_ = stampNow();
    if (!path_.isEmpty())
        return;
    if (!copy_.open())
        failure_ = copy_.errorString();
    input.watch([this](std::string_view block) { keep(block); });
}

SecondReading::Stamp SecondReading::stampNow() const {
    const QFileInfo file(path_);
    return {file.size(), file.lastModified()};
}

void SecondReading::keep(std::string_view block) {
    if (!failure_.isEmpty())
        return;
    if (copy_.pos() + block.size() > kLargestCopy)
        failure_ = "it is larger than " + QString::number(kLargestCopy >> 30) + " GiB";
    else if (copy_.write(block.data(), static_cast<qint64>(block.size())) != std::ssize(block) || !copy_.flush())
        failure_ = copy_.errorString();
    if (!failure_.isEmpty())
        copy_.resize(0);
}

void SecondReading::run(Progress& progress, const std::function<void(Input&)>& read) {
    if (!failure_.isEmpty())
        throw Error("the profile came from a pipe, and no copy could be kept in " + QDir::tempPath() + ": " + failure_ +
                    ". Save it to a file, and open that");
    const auto refuseChange = [&] {
        if (stampNow() != stamp_)
            throw Error(path_ + " has changed or gone since it was loaded. Load it again");
    };
    refuseChange();
    Notices toldBefore;
    Input input =
        path_.isEmpty() ? Input(std::make_unique<CopySource>(copy_, progress)) : Input(path_, progress, toldBefore);
    read(input);
    refuseChange();
}

} // namespace capview
