// perf's own file: a header, the kernel's records, and then optional parts. A stream has all of it in records.

#include "model/formats/perf/data/perf_data.h"

#include "model/formats/format.h"
#include "model/formats/perf/data/sections.h"
#include "model/formats/perf/gaps.h"
#include "model/io/tool.h"
#include "model/text/units.h"

#include <QDateTime>
#include <QDir>
#include <QFileInfo>

#include <linux/perf_event.h>

#include <algorithm>
#include <array>
#include <utility>

namespace capview::perf {
namespace {

constexpr std::string_view kMagic = "PERFILE2", kBigEndianMagic = "2ELIFREP";
constexpr std::size_t kStreamHeaderBytes = 16, kFileHeaderBytes = 104;

/// What the kernel says that it could not record.
class Losses {
public:
    void follow(const Record& record) {
        constexpr std::uint16_t kFilteredOut = 1 << 15;
        constexpr std::uint64_t kMost = 1ULL << 32;
        Fields body = record.body;
        if (record.type == PERF_RECORD_SAMPLE)
            ++kept_;
        else if (record.type == PERF_RECORD_LOST)
            lostRecords_ += std::min(countAfterId(body), kMost);
        else if (record.type == PERF_RECORD_LOST_SAMPLES && !(record.flags & kFilteredOut))
            lostSamples_ += std::min(body.u64(), kMost);
        else if (record.type == PERF_RECORD_THROTTLE)
            ++throttled_;
        else if (record.type == PERF_RECORD_MMAP2)
            lacksMappings_ |= (record.flags & PERF_RECORD_MISC_PROC_MAP_PARSE_TIMEOUT) != 0;
    }

    void tell(Profile& profile) const {
        Notices& notices = profile.notices;
        // perf repeats at the end what the kernel has reported on the way.
        noteLosses(profile, std::max(lostRecords_, lostSamples_), kept_);
        if (throttled_ > 0)
            notices.add("the kernel paused sampling " + counted(throttled_, "time") +
                        ", because the rate was above kernel.perf_event_max_sample_rate; the figures may be too low");
        if (lacksMappings_)
            notices.add("perf gave up listing the modules of a process, so some of its code has no name");
    }

private:
    static std::uint64_t countAfterId(Fields body) {
        body.u64();
        return body.u64();
    }

    Count kept_ = 0, lostRecords_ = 0, lostSamples_ = 0, throttled_ = 0;
    bool lacksMappings_ = false;
};

void readParts(std::span<const RecordBytes> parts, Header& header, const LiveRecording* live, Profile& profile,
               Progress& progress) {
    Modules modules(header, live != nullptr);
    Tasks tasks(modules);
    Stacks stacks(header, modules, tasks, live);
    Losses losses;
    Count malformed = 0;
    std::int32_t starting = live ? live->startingProcess : 0;
    readRecords(parts, header, profile.notices, [&](const Record& record) {
        progress.throwIfCancelled();
        losses.follow(record);
        if (starting != 0 && record.process == starting) {
            if (record.type != PERF_RECORD_COMM || !(record.flags & PERF_RECORD_MISC_COMM_EXEC))
                return;
            starting = 0;
        }
        if (record.type == PERF_RECORD_SAMPLE)
            malformed += !stacks.addSample(record);
        else if (record.type == DeferredChain)
            stacks.addDeferredChain(record);
        else
            tasks.follow(record);
    });
    if (header.events.empty())
        throw Error("the recording is cut off or damaged: it does not say what was sampled");
    tasks.finish();
    profile.notices.addCountedDamage(malformed, "malformed samples were skipped");
    if (live) {
        header.command.clear();
        header.savedAt = QDateTime::currentMSecsSinceEpoch();
        if (const Count others = live->startingProcess ? tasks.survivorsOf(live->startingProcess) : 0; others > 0)
            profile.notices.add("sampling ended with the program, but " + counted(others, "process") +
                                " that it started lived on; --pid samples a running process");
    }
    const std::vector<NamedLocation> named = nameLocations(modules, tasks, profile, progress);
    addSections({header, modules, tasks.threads(), stacks.frames(), named}, profile, progress);
    losses.tell(profile);
}

/// A recording that perf wrote to a file, or with `--threads` to a folder.
class FileReader {
public:
    explicit FileReader(const Reading& reading) : reading_(reading), stored_(reading.source.path, reading.input) {
        open(stored_.path());
        header_.isBigEndian = reading.input.head().starts_with(kBigEndianMagic);
        header_.savedAt = QFileInfo(files_.front()).lastModified().toMSecsSinceEpoch();
    }

    void read() {
        const std::uint64_t size = files_.front().size();
        Fields start = fieldsAt(kStreamHeaderBytes, kFileHeaderBytes - kStreamHeaderBytes);
        const std::uint64_t eventBytes = start.u64();
        readEvents(part(start), eventBytes);
        const std::uint64_t first = start.u64(), length = start.u64();
        start.bytes(16);
        if (first > size || header_.events.empty())
            throw Error("the recording is cut off or damaged before its first sample");

        Notices& notices = reading_.profile.notices;
        const bool isWhole = length != 0 && length <= size - first;
        if (length == 0)
            notices.addDamage(
                "the recording is cut off: perf was still running or was killed, and has not finished it");
        else if (!isWhole)
            notices.addDamage("the file is cut off: " + formatShare(shareOf(size - first, length)) +
                              " of its records are there");
        else if (!readFeatures(start, first + length))
            notices.addDamage("the file is cut off after its records, so names of events and build ids may be missing");

        std::vector parts{bytesOf(files_.front(), first, isWhole ? length : size - first)};
        if (header_.isFolder || (!isWhole && QFileInfo(stored_.path()).fileName() == "data"))
            addOtherFiles(parts);
        readParts(parts, header_, nullptr, reading_.profile, reading_.progress);
    }

private:
    QFile& open(const QString& path) {
        QFile& file = files_.emplace_back(path);
        if (!file.open(QIODevice::ReadOnly | QIODevice::Unbuffered))
            throw Error(QFileInfo(path).fileName() + ": " + file.errorString());
        return file;
    }

    /// Empty if the file does not reach so far.
    Fields fieldsAt(std::uint64_t offset, std::uint64_t size) {
        constexpr std::uint64_t kMostBytes = 256 << 20;
        QFile& file = files_.front();
        const auto end = static_cast<std::uint64_t>(file.size());
        if (offset > end || size > std::min(end - offset, kMostBytes - headerBytes_) || !file.seek(offset)) {
            isShort_ = true;
            return {};
        }
        headerBytes_ += size;
        const QByteArray& bytes = pieces_.emplace_back(file.read(size));
        return {{bytes.constData(), static_cast<std::size_t>(bytes.size())}, header_.isBigEndian};
    }

    /// The part whose offset and size come next in a table.
    Fields part(Fields& table) {
        const std::uint64_t offset = table.u64();
        return fieldsAt(offset, table.u64());
    }

    void readEvents(Fields table, std::uint64_t each) {
        constexpr std::size_t kIdsBytes = 16;
        while (each >= PERF_ATTR_SIZE_VER0 + kIdsBytes && table.size() >= each) {
            const Fields attributes = table.part(each - kIdsBytes);
            header_.addEvent(attributes, part(table));
        }
    }

    bool readFeatures(Fields present, std::uint64_t offset) {
        isShort_ = false;
        const std::uint64_t bits = present.u64();
        for (int feature = 0; feature < 64; ++feature) {
            if (bits >> feature & 1) {
                Fields place = fieldsAt(std::exchange(offset, offset + 16), 16);
                header_.addFeature(feature, part(place));
            }
        }
        return !isShort_;
    }

    void addOtherFiles(std::vector<RecordBytes>& parts) {
        const QDir folder = QFileInfo(stored_.path()).dir();
        for (int number = 0; QFileInfo(folder, QString("data.%1").arg(number)).isFile(); ++number) {
            QFile& file = open(folder.filePath(QString("data.%1").arg(number)));
            parts.push_back(bytesOf(file, 0, file.size()));
        }
        if (header_.isFolder && parts.size() == 1)
            reading_.profile.notices.addDamage(
                "its samples are missing: they belong beside it, in data.0, data.1 and so on");
    }

    RecordBytes bytesOf(QFile& file, std::uint64_t offset, std::uint64_t size) {
        file.seek(offset);
        allBytes_ += size;
        return [this, &file, size](std::span<char> room) mutable {
            const qint64 got = file.read(room.data(), std::min(room.size(), size));
            if (got < 0)
                throw Error(file.errorString());
            size -= got;
            reading_.progress.report(static_cast<double>(readBytes_ += got) / (allBytes_ + 1));
            return got;
        };
    }

    const Reading& reading_;
    ToolFile stored_;
    Header header_;
    std::deque<QFile> files_;
    std::deque<QByteArray> pieces_;
    std::uint64_t headerBytes_ = 0, allBytes_ = 0, readBytes_ = 0;
    bool isShort_ = false;
};

void readData(const Reading& reading) {
    const std::string_view head = reading.input.head();
    if (Fields(head.substr(kMagic.size()), head.starts_with(kBigEndianMagic)).u64() != kStreamHeaderBytes)
        return FileReader(reading).read();
    std::string_view block;
    const auto bytes = [&](std::span<char> room) {
        block = block.empty() ? reading.input.read() : block;
        const std::size_t size = block.copy(room.data(), room.size());
        block.remove_prefix(size);
        return size;
    };
    const QFileInfo file(reading.source.path);
    readStream(bytes, nullptr, reading.profile, reading.progress,
               file.isFile() ? file.lastModified().toMSecsSinceEpoch() : 0);
}

} // namespace

void readStream(const RecordBytes& bytes, const LiveRecording* live, Profile& profile, Progress& progress,
                std::int64_t savedAt) {
    std::array<char, kStreamHeaderBytes> start{};
    for (std::size_t size = 0, got = 1; size < start.size() && got > 0; size += got)
        got = bytes(std::span(start).subspan(size));
    Header header{.isBigEndian = std::string_view(start.data(), start.size()).starts_with(kBigEndianMagic),
                  .savedAt = savedAt};
    readParts({&bytes, 1}, header, live, profile, progress);
}

} // namespace capview::perf

namespace capview {

extern const Format kPerfDataFormat{
    "perf-data", "perf.data",
    [](std::string_view head) { return head.starts_with(perf::kMagic) || head.starts_with(perf::kBigEndianMagic); },
    perf::readData};

} // namespace capview
