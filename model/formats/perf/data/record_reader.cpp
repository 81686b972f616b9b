#include "model/formats/perf/data/record_reader.h"

#include "model/base/counts.h"
#include "model/base/error.h"
#include "model/base/limits.h"

#include <linux/perf_event.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace capview::perf {
namespace {

constexpr std::size_t kHeaderBytes = sizeof(perf_event_header);

/// Cuts bytes into records, which keep their bytes alive.
class Splitter {
public:
    std::span<char> room() {
        constexpr std::size_t kBlockBytes = 512 << 10, kLongestRecord = 64 << 10;
        if (!block_ || kBlockBytes - end_ < kLongestRecord) {
            std::shared_ptr<char[]> fresh(new char[kBlockBytes]);
            std::copy(block_.get() + start_, block_.get() + end_, fresh.get());
            end_ -= std::exchange(start_, 0);
            block_ = std::move(fresh);
        }
        return {block_.get() + end_, kBlockBytes - end_};
    }
    void added(std::size_t bytes) { end_ += bytes; }
    /// For what follows some records without being part of them.
    void skip(std::uint64_t bytes) { toSkip_ = bytes; }
    bool isInsideARecord() const { return start_ != end_ || toSkip_ > 0; }
    bool hasLostItsWay() const { return hasLostItsWay_; }

    bool next(Record& record, bool isBigEndian) {
        const std::size_t skipped = std::min<std::uint64_t>(toSkip_, end_ - start_);
        start_ += skipped;
        toSkip_ -= skipped;
        Fields fields({block_.get() + start_, end_ - start_}, isBigEndian);
        record = {.type = fields.u32(), .flags = fields.u16()};
        const std::size_t size = fields.u16();
        constexpr std::uint32_t kLastLikelyType = 255;
        hasLostItsWay_ =
            !fields.isShort() && (size < kHeaderBytes || record.type == 0 || record.type > kLastLikelyType);
        record.body = fields.part(size - kHeaderBytes);
        if (fields.isShort() || hasLostItsWay_)
            return false;
        record.storage = block_;
        start_ += size;
        return true;
    }

private:
    std::shared_ptr<char[]> block_;
    std::size_t start_ = 0, end_ = 0;
    std::uint64_t toSkip_ = 0;
    bool hasLostItsWay_ = false;
};

struct Part {
    const RecordBytes* bytes;
    Splitter stored, unpacked;
    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> unpacker{nullptr, ZSTD_freeDCtx};
    Time latest = kUnknown;
    bool isMalformed = false;
};

class RecordReader {
public:
    RecordReader(Header& header, Notices& notices, const std::function<void(const Record&)>& use)
        : header_(header), notices_(notices), use_(use) {}

    void read(std::vector<Part> parts) {
        hasRounds_ = parts.size() == 1;
        while (!parts.empty()) {
            const auto part = std::ranges::min_element(parts, {}, &Part::latest);
            if (!readBlock(*part))
                parts.erase(part);
        }
        handOn(std::numeric_limits<Time>::max());
        notices_.addCountedDamage(malformed_, "malformed records were skipped");
        if (hasHardwareTrace_)
            notices_.add("its hardware trace is left out; 'perf inject --itrace' turns that into samples");
    }

private:
    bool readBlock(Part& part) {
        const std::size_t size = (*part.bytes)(part.stored.room());
        part.stored.added(size);
        for (Record record; !part.isMalformed && part.stored.next(record, header_.isBigEndian);) {
            if (record.type == Compressed || record.type == PaddedCompressed)
                unpack(part, record.body.bytes(record.type == Compressed ? record.body.size() : record.body.u64()));
            else
                take(part, part.stored, record);
        }
        if (part.isMalformed || part.stored.hasLostItsWay())
            notices_.addDamage("reading stopped at a malformed record, after " + counted(records_, "record"));
        else if (size == 0 && (part.stored.isInsideARecord() || part.unpacked.isInsideARecord()))
            notices_.addDamage("the recording is cut off inside a record, after " + counted(records_, "record"));
        else
            return size > 0;
        return false;
    }

    /// All of a part's compressed records are one stream, which may be cut anywhere.
    void unpack(Part& part, std::string_view packed) {
        if (!part.unpacker)
            part.unpacker.reset(ZSTD_createDCtx());
        ZSTD_inBuffer in{packed.data(), packed.size(), 0};
        for (bool mayHaveMore = true; mayHaveMore && !part.isMalformed;) {
            const std::span<char> room = part.unpacked.room();
            ZSTD_outBuffer out{room.data(), room.size(), 0};
            const bool hasFailed = ZSTD_isError(ZSTD_decompressStream(part.unpacker.get(), &out, &in));
            part.unpacked.added(out.pos);
            unpackedBytes_ += out.pos;
            if (unpackedBytes_ > limits::kInputBytes)
                limits::refuse(limits::kInputBytes >> 30, "GiB of input");
            for (Record record; part.unpacked.next(record, header_.isBigEndian);)
                take(part, part.unpacked, record);
            part.isMalformed = hasFailed || part.unpacked.hasLostItsWay();
            mayHaveMore = in.pos < in.size || out.pos == out.size;
        }
    }

    void take(Part& part, Splitter& splitter, Record& record) {
        ++records_;
        if (record.type >= FirstOfPerf)
            return takeOwn(splitter, record);
        if (!identify(record, header_)) {
            ++malformed_;
            return;
        }
        part.latest = std::max(part.latest, record.time);
        hasRounds_ &= !record.event->isWrittenBackwards;
        waitingBytes_ += record.body.size() + sizeof record;
        waiting_.push_back(std::move(record));
        if (constexpr std::size_t kMostWaitingBytes = 256 << 20; waitingBytes_ > kMostWaitingBytes) {
            sort();
            handOn(waiting_[waiting_.size() / 2].time);
        }
    }

    void takeOwn(Splitter& splitter, const Record& record) {
        constexpr std::uint64_t kUpdatesName = 2;
        Fields body = record.body;
        if (record.type == EndOfRound && hasRounds_) {
            // perf has been round all processors, so nothing older than the previous round's records can follow.
            handOn(endOfLastRound_);
            endOfLastRound_ = waiting_.empty() ? endOfLastRound_ : waiting_.back().time;
        } else if (record.type == EventAttributes) {
            Fields start = body;
            start.u32();
            const Fields attributes = body.part(start.u32());
            header_.addEvent(attributes, body);
        } else if (record.type == HeaderFeature) {
            const std::uint64_t feature = body.u64();
            header_.addFeature(feature, body);
        } else if (record.type == BuildId) {
            header_.addBuildId(record.flags, body);
        } else if (record.type == EventUpdate && body.u64() == kUpdatesName) {
            if (Event* event = header_.eventWithId(body.u64()))
                event->name = body.text();
        } else if (record.type == TracingData) {
            splitter.skip(body.u32());
        } else if (record.type == HardwareTrace) {
            splitter.skip(body.u64());
            hasHardwareTrace_ = true;
        }
    }

    void sort() {
        if (!std::ranges::is_sorted(waiting_, {}, &Record::time))
            std::ranges::stable_sort(waiting_, {}, &Record::time);
    }

    void handOn(Time until) {
        sort();
        const auto end = std::ranges::upper_bound(waiting_, until, {}, &Record::time);
        for (const Record& record : std::span(waiting_.begin(), end)) {
            waitingBytes_ -= record.body.size() + sizeof record;
            use_(record);
        }
        waiting_.erase(waiting_.begin(), end);
    }

    Header& header_;
    Notices& notices_;
    const std::function<void(const Record&)>& use_;
    std::vector<Record> waiting_;
    std::uint64_t waitingBytes_ = 0, unpackedBytes_ = 0;
    Time endOfLastRound_ = kUnknown;
    Count records_ = 0, malformed_ = 0;
    bool hasRounds_ = true, hasHardwareTrace_ = false;
};

} // namespace

void readRecords(std::span<const RecordBytes> parts, Header& header, Notices& notices,
                 const std::function<void(const Record&)>& use) {
    std::vector<Part> states;
    for (const RecordBytes& bytes : parts)
        states.push_back({&bytes});
    RecordReader(header, notices, use).read(std::move(states));
}

} // namespace capview::perf
