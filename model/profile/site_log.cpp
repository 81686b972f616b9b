#include "model/profile/site_log.h"

#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

#include <utility>

namespace capview {
namespace {

void put(std::string& bytes, std::uint64_t number) {
    protozero::add_varint_to_buffer(&bytes, number);
}

std::uint64_t take(std::string_view& bytes) {
    const char* at = bytes.data();
    const std::uint64_t number = protozero::decode_varint(&at, at + bytes.size());
    bytes.remove_prefix(at - bytes.data());
    return number;
}

} // namespace

void SiteLog::addPlace(std::string& bytes, const CodePlace& place) {
    if (place.file != files_[lastFile_]) {
        auto found = fileIds_.find(place.file);
        if (found == fileIds_.end())
            found = fileIds_.emplace(files_.emplace_back(place.file), fileIds_.size()).first;
        lastFile_ = found->second;
    }
    put(bytes, lastFile_);
    put(bytes, place.line);
    put(bytes, place.address);
}

void SiteLog::add(GraphRow function, const Entry& entry) {
    if (function >= bytesOfRow_.size())
        bytesOfRow_.resize(function + 1);
    std::string& bytes = bytesOfRow_[function];
    put(bytes, static_cast<std::uint64_t>(entry.kind));
    addPlace(bytes, entry.place);
    put(bytes, entry.costs.size());
    for (const Cost cost : entry.costs)
        put(bytes, cost);
    if (entry.kind != Entry::Kind::Self)
        put(bytes, entry.count);
    if (entry.kind == Entry::Kind::Call)
        put(bytes, entry.callee);
    if (entry.kind == Entry::Kind::Jump) {
        addPlace(bytes, entry.target);
        put(bytes, entry.reached);
    }
}

void SiteLog::unpack(std::string_view bytes, const std::function<void(const Entry&)>& visit) const {
    const auto takePlace = [&] {
        return CodePlace{files_[take(bytes)], static_cast<std::uint32_t>(take(bytes)), take(bytes)};
    };
    std::vector<Cost> costs;
    while (!bytes.empty()) {
        Entry entry{static_cast<Entry::Kind>(take(bytes)), takePlace()};
        costs.resize(take(bytes));
        for (Cost& cost : costs)
            cost = static_cast<Cost>(take(bytes));
        entry.costs = costs;
        if (entry.kind != Entry::Kind::Self)
            entry.count = static_cast<Count>(take(bytes));
        if (entry.kind == Entry::Kind::Call) {
            const auto callee = static_cast<GraphRow>(take(bytes));
            entry.callee = newRows_.empty() ? callee : newRows_[callee];
        }
        if (entry.kind == Entry::Kind::Jump) {
            entry.target = takePlace();
            entry.reached = static_cast<Count>(take(bytes));
        }
        visit(entry);
    }
}

void SiteLog::renumber(std::vector<GraphRow> rows) {
    std::vector<std::string> old = std::exchange(bytesOfRow_, std::vector<std::string>(rows.size()));
    for (GraphRow row = 0; row < old.size(); ++row)
        bytesOfRow_[rows[row]] += std::exchange(old[row], {});
    newRows_ = std::move(rows);
}

void SiteLog::forEach(GraphRow function, const std::function<void(const Entry&)>& visit) const {
    if (function < bytesOfRow_.size())
        unpack(bytesOfRow_[function], visit);
}

GraphSites::GraphSites(decltype(read) reader, std::size_t metrics) : read(std::move(reader)) {
    for (std::size_t metric = 0; metric < metrics; ++metric)
        columns.push_back({metric});
}

GraphSites::GraphSites(SiteLog log, std::size_t metrics)
    : GraphSites([kept = std::make_shared<const SiteLog>(std::move(log))](Progress&) { return kept; }, metrics) {}

} // namespace capview
