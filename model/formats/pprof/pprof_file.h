#pragma once

#include "model/base/cost.h"
#include "model/base/progress.h"
#include "model/profile/profile.h"

#include <protozero/pbf_reader.hpp>

#include <array>

/// pprof's protocol buffer. Samples name locations, which name functions, which name strings; they come in any order.
namespace capview::pprof {

using Message = protozero::pbf_reader;

enum Field {
    SampleType = 1,
    Sample,
    Mapping,
    Location,
    Function,
    String,
    DropFrames,
    KeepFrames,
    TimeTaken,
    Duration,
    PeriodType,
    Period,
    Comment,
    DefaultType,
    DocumentUrl,
    FieldCount
};

inline bool isNumber(const Message& message) {
    return message.wire_type() == protozero::pbf_wire_type::varint;
}

inline bool isBytes(const Message& message) {
    return message.wire_type() == protozero::pbf_wire_type::length_delimited;
}

inline std::string_view takeBytes(Message& message) {
    const protozero::data_view view = message.get_view();
    return {view.data(), view.size()};
}

/// A repeated number may be packed or not.
void takeNumbers(Message& message, std::vector<std::uint64_t>& numbers);

/// A small message's number fields, by tag.
std::array<std::uint64_t, 7> numbersOf(std::string_view bytes);

/// A profile's fields, found but not yet read, and the count of their flaws.
class File {
public:
    /// Throws an `Error` if the bytes are those of several profiles.
    File(std::string_view bytes, Progress& progress, Notices& notices);

    /// A record that `read` cannot parse is counted as damaged.
    void forEach(Field field, const auto& read) {
        for (const std::string_view bytes : records_[field]) {
            progress_.throwIfCancelled();
            try {
                read(bytes);
            } catch (const protozero::exception&) {
                ++damaged;
            }
        }
    }
    const std::vector<std::string_view>& records(Field field) const { return records_[field]; }
    std::int64_t number(Field field) const { return numbers_[field]; }
    const std::vector<std::uint64_t>& comments() const { return comments_; }
    std::string_view text(std::uint64_t index);

    Count damaged = 0, missing = 0;

private:
    bool holdsSeveralProfiles() const;

    Progress& progress_;
    std::array<std::vector<std::string_view>, FieldCount> records_;
    std::array<std::int64_t, FieldCount> numbers_{};
    std::vector<std::uint64_t> comments_;
    int times_ = 0;
};

} // namespace capview::pprof
