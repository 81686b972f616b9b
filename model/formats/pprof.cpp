// pprof's protocol buffer. Samples name locations, which name functions, which name strings; they come in any order.

#include "model/base/limits.h"
#include "model/formats/format.h"
#include "model/io/scan.h"
#include "model/profile/stack_builder.h"
#include "model/text/units.h"

#include <QDateTime>
#include <QFileInfo>

#include <protozero/pbf_reader.hpp>

#include <algorithm>
#include <ranges>

namespace capview {
namespace {

using Message = protozero::pbf_reader;
using protozero::pbf_wire_type;

enum Field {
    SampleType = 1,
    Sample,
    Mapping,
    Location,
    Function,
    String,
    DropFrames,
    KeepFrames,
    Time,
    Duration,
    PeriodType,
    Period,
    Comment,
    DefaultType,
    DocumentUrl,
    FieldCount
};

bool isNumber(const Message& message) {
    return message.wire_type() == pbf_wire_type::varint;
}

bool isBytes(const Message& message) {
    return message.wire_type() == pbf_wire_type::length_delimited;
}

std::string_view takeBytes(Message& message) {
    const protozero::data_view view = message.get_view();
    return {view.data(), view.size()};
}

/// A repeated number may be packed or not.
void takeNumbers(Message& message, std::vector<std::uint64_t>& numbers) {
    if (isNumber(message)) {
        numbers.push_back(message.get_uint64());
    } else if (isBytes(message)) {
        const protozero::data_view packed = message.get_view();
        for (const char *at = packed.data(), *end = at + packed.size(); at != end;)
            numbers.push_back(protozero::decode_varint(&at, end));
    } else {
        message.skip();
    }
}

/// A small message's number fields, by tag.
std::array<std::uint64_t, 6> numbersOf(std::string_view bytes) {
    std::array<std::uint64_t, 6> numbers{};
    for (Message message(bytes.data(), bytes.size()); message.next();)
        if (isNumber(message) && message.tag() < numbers.size())
            numbers[message.tag()] = message.get_uint64();
        else
            message.skip();
    return numbers;
}

class PprofReader {
public:
    explicit PprofReader(const Reading& reading) : profile_(reading.profile), progress_(reading.progress) {
        const std::uint64_t stored = QFileInfo(reading.source.path).size();
        for (std::string_view block = reading.input.read(); !block.empty(); block = reading.input.read()) {
            if (std::max<std::uint64_t>(stored, bytes_.size() + block.size()) > limits::kPprofBytes)
                limits::refuse(limits::kPprofBytes >> 30, "GiB in a pprof file");
            bytes_.append(QByteArrayView(block));
        }
    }

    void read() {
        index();
        readMetrics();
        profile_.addSection({}, {});
        forEach(Mapping, [&](std::string_view bytes) { readMapping(bytes); });
        forEach(Function, [&](std::string_view bytes) { functions_[numbersOf(bytes)[1]] = bytes; });
        forEach(Location, [&](std::string_view bytes) { readLocation(bytes); });
        forEach(Sample, [&](std::string_view bytes) { readSample(bytes); });
        stacks_.finish();
        readFacts();
        profile_.notices.addCountedDamage(damaged_, "damaged records are left out");
        profile_.notices.addCountedDamage(missing_, "names and locations that are not in the file are shown as ???");
    }

private:
    struct Frames {
        std::uint32_t first = 0, count = 0; ///< In `frames_`, innermost first.
    };

    void index() {
        Message message(bytes_.constData(), bytes_.size());
        std::size_t unread = bytes_.size();
        try {
            for (; message.next(); unread = message.length())
                if (message.tag() == Comment)
                    takeNumbers(message, comments_);
                else if (message.tag() < FieldCount && isBytes(message))
                    records_[message.tag()].push_back(takeBytes(message));
                else if (message.tag() < FieldCount && isNumber(message))
                    numbers_[message.tag()] = message.get_int64();
                else
                    message.skip();
        } catch (const protozero::exception&) {
            profile_.notices.addDamage("byte " + std::to_string(bytes_.size() - unread) +
                                       ": reading stopped, because the file is cut off or damaged");
        }
    }

    template <typename Read>
    void forEach(Field field, Read read) {
        for (const std::string_view bytes : records_[field]) {
            progress_.throwIfCancelled();
            try {
                read(bytes);
            } catch (const protozero::exception&) {
                ++damaged_;
            }
        }
    }

    std::string_view text(std::uint64_t index) {
        if (index < records_[String].size())
            return records_[String][index];
        missing_ += index > 0;
        return index > 0 ? kUnknownName : "";
    }

    void readMetrics() {
        for (const std::string_view bytes : records_[SampleType]) {
            const auto type = numbersOf(bytes);
            const std::string_view unit = text(type[2]);
            const std::optional<int> exponent = nanosecondExponentOf(unit);
            profile_.addMetric({std::string(text(type[1])), std::string(exponent ? "ns" : unit)});
            exponents_.push_back(exponent.value_or(0));
        }
        if (profile_.metrics.empty())
            profile_.metrics = {{"samples", "count"}};
        const auto chosen = std::ranges::find(profile_.metrics, text(numbers_[DefaultType]), &Metric::name);
        profile_.defaultMetric = std::min<std::size_t>(chosen - profile_.metrics.begin(), profile_.metrics.size() - 1);
    }

    void readMapping(std::string_view bytes) {
        const auto mapping = numbersOf(bytes);
        const std::string_view module = lastPathPart(text(mapping[5]));
        // The first mapping is the program itself.
        if (modules_.empty())
            profile_.dumps.back().program = module;
        modules_[mapping[1]] = module;
    }

    void readLocation(std::string_view bytes) {
        const auto location = numbersOf(bytes);
        const auto mapped = modules_.find(location[2]);
        const std::string_view module = mapped == modules_.end() ? "" : mapped->second;
        const std::size_t first = frames_.size();
        constexpr int kLine = 4;
        for (Message message(bytes.data(), bytes.size()); message.next(kLine, pbf_wire_type::length_delimited);)
            if (const auto found = functions_.find(numbersOf(takeBytes(message))[1]); found != functions_.end()) {
                const auto function = numbersOf(found->second);
                const std::string_view name = text(function[2]).empty() ? text(function[3]) : text(function[2]);
                if (!name.empty())
                    frames_.push_back(profile_.functions.intern(module, name, text(function[4])));
            }
        if (frames_.size() == first)
            frames_.push_back(profile_.functions.intern(
                module, "0x" + QByteArray::number(qulonglong{location[3]}, 16).toStdString()));
        framesAt(location[1]) = {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(frames_.size() - first)};
    }

    /// Ids are mostly 1, 2, 3 and so on, but need not be.
    Frames& framesAt(std::uint64_t id) {
        if (denseLocations_.empty())
            denseLocations_.resize(records_[Location].size() + 1);
        return id < denseLocations_.size() ? denseLocations_[id] : sparseLocations_[id];
    }

    void readSample(std::string_view bytes) {
        ids_.clear();
        values_.clear();
        for (Message message(bytes.data(), bytes.size()); message.next();)
            if (message.tag() <= 2)
                takeNumbers(message, message.tag() == 1 ? ids_ : values_);
            else
                message.skip();
        if (values_.size() != exponents_.size()) {
            ++damaged_;
            return;
        }
        path_.clear();
        for (const std::uint64_t id : std::views::reverse(ids_)) {
            const Frames frames = framesAt(id);
            for (std::uint32_t frame = frames.count; frame-- > 0;)
                path_.push_back(frames_[frames.first + frame]);
            if (frames.count == 0) {
                ++missing_;
                path_.push_back(profile_.functions.intern({}, kUnknownName));
            }
        }
        stacks_.addStack(0, path_);
        for (std::size_t metric = 0; metric < values_.size(); ++metric)
            stacks_.addCost(metric, {shifted(static_cast<Cost>(values_[metric]), exponents_[metric])});
    }

    void readFacts() {
        constexpr std::size_t kMostComments = 100;
        Facts& facts = profile_.dumps.back().facts;
        if (numbers_[Time] > 0)
            facts.emplace_back(
                "Taken",
                QDateTime::fromMSecsSinceEpoch(numbers_[Time] / 1'000'000).toUTC().toString(Qt::ISODate).toStdString());
        if (numbers_[Duration] > 0)
            facts.emplace_back("Duration", formatCost(numbers_[Duration], {"", "ns"}));
        forEach(PeriodType, [&](std::string_view bytes) {
            if (numbers_[Period] > 0)
                facts.emplace_back("Period",
                                   formatCount(numbers_[Period]).append(" ").append(text(numbersOf(bytes)[2])));
        });
        for (std::size_t index = 0; index < std::min(comments_.size(), kMostComments); ++index)
            facts.emplace_back("Comment", text(comments_[index]));
    }

    Profile& profile_;
    Progress& progress_;
    QByteArray bytes_; ///< It grows in place, where a `std::string` would be copied.
    std::array<std::vector<std::string_view>, FieldCount> records_;
    std::array<std::int64_t, FieldCount> numbers_{};
    std::vector<int> exponents_;
    IdMap<std::uint64_t, std::string_view> modules_, functions_;
    std::vector<FunctionId> frames_, path_;
    std::vector<Frames> denseLocations_;
    IdMap<std::uint64_t, Frames> sparseLocations_;
    std::vector<std::uint64_t> comments_, ids_, values_;
    Count damaged_ = 0, missing_ = 0;
    StackBuilder stacks_{profile_};
};

bool isValueType(Message type) {
    while (type.next()) {
        if (!isNumber(type) || type.tag() > 3)
            return false;
        type.skip();
    }
    return true;
}

/// The format has no signature, so each field of the head must be one that a profile can have.
bool recognises(std::string_view head) {
    constexpr std::size_t kConvincing = 100;
    std::size_t fields = 0;
    bool hasType = false;
    try {
        for (Message message(head.data(), head.size()); fields < kConvincing && message.next(); ++fields) {
            const std::uint32_t tag = message.tag();
            const bool holdsBytes = tag <= String || tag == PeriodType;
            if (tag >= FieldCount || (tag != Comment && !(holdsBytes ? isBytes(message) : isNumber(message))))
                return false;
            if (tag != SampleType && tag != PeriodType)
                message.skip();
            else if (isValueType(message.get_message()))
                hasType = true;
            else
                return false;
        }
    } catch (const protozero::exception&) {
        return hasType && fields > 1;
    }
    return (hasType && fields > 1) || (fields == kConvincing && contains(head, {"\0", 1}));
}

void read(const Reading& reading) {
    try {
        PprofReader(reading).read();
    } catch (const protozero::exception&) {
        throw Error("its list of metrics is damaged");
    }
}

} // namespace

extern const Format kPprofFormat{"pprof", "pprof", recognises, read};

} // namespace capview
