#include "model/formats/pprof/pprof_file.h"

#include <algorithm>

namespace capview::pprof {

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

std::array<std::uint64_t, 7> numbersOf(std::string_view bytes) {
    std::array<std::uint64_t, 7> numbers{};
    for (Message message(bytes.data(), bytes.size()); message.next();)
        if (isNumber(message) && message.tag() < numbers.size())
            numbers[message.tag()] = message.get_uint64();
        else
            message.skip();
    return numbers;
}

File::File(std::string_view bytes, Progress& progress, Notices& notices) : progress_(progress) {
    Message message(bytes.data(), bytes.size());
    std::size_t unread = bytes.size();
    try {
        for (; message.next(); unread = message.length()) {
            times_ += message.tag() == TimeTaken;
            if (message.tag() == Comment)
                takeNumbers(message, comments_);
            else if (message.tag() < FieldCount && isBytes(message))
                records_[message.tag()].push_back(takeBytes(message));
            else if (message.tag() < FieldCount && isNumber(message))
                numbers_[message.tag()] = message.get_int64();
            else
                message.skip();
        }
    } catch (const protozero::exception&) {
        notices.addDamage("byte " + std::to_string(bytes.size() - unread) +
                          ": reading stopped, because the file is cut off or damaged");
    }
    // Nothing marks where one ends, and their ids clash.
    if (holdsSeveralProfiles())
        throw Error("it holds more than one pprof profile, one appended to another. Write each to a file of its own");
}

/// Each profile has one time, and its strings start with the empty one. Some writers repeat that, but no record.
bool File::holdsSeveralProfiles() const {
    const auto repeatsFirst = [&](Field field) {
        return !records_[field].empty() && std::ranges::count(records_[field], records_[field].front()) > 1;
    };
    const auto repeatsFirstId = [&](Field field) {
        const auto idOf = [](std::string_view record) { return record.substr(0, record.starts_with('\x08') ? 2 : 0); };
        return std::ranges::count(records_[field], "\x08\x01", idOf) > 1;
    };
    return times_ > 1 || (repeatsFirst(String) && (repeatsFirst(SampleType) || repeatsFirstId(Location)));
}

std::string_view File::text(std::uint64_t index) {
    if (index < records_[String].size())
        return records_[String][index];
    missing += index > 0;
    return index > 0 ? kUnknownName : "";
}

} // namespace capview::pprof
