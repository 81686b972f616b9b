#include "model/formats/cap/cap_tables.h"

namespace capview::cap {
namespace {

constexpr std::size_t kLines = std::size_t{1} << 32;

/// Small tables start each line with its number.
template <typename Entry>
void takeOwnNumber(Cells& cells, const std::vector<Entry>& table) {
    cells.check(cells.number() == std::ssize(table));
}

} // namespace

BlockReader Tables::readerOf(std::string_view block) {
    using Entry = std::pair<std::string_view, void (Tables::*)(Cells&)>;
    for (const auto& [name, read] : {Entry{"[Modules]", &Tables::readModule},
                                     {"[Files]", &Tables::readFile},
                                     {"[Functions]", &Tables::readFunction},
                                     {"[Details]", &Tables::readDetail},
                                     {"[Sites]", &Tables::readSite},
                                     {"[Labels]", &Tables::readLabels}})
        if (name == block)
            return std::bind_front(read, this);
    return {};
}

void Tables::readModule(Cells& cells) {
    takeOwnNumber(cells, modules_);
    const std::string name = cells.text(), path = cells.text(), buildId = cells.text();
    moduleOfName_.emplace(name, modules_.size());
    modules_.push_back({name, path.empty() ? name : std::string(profile_->functions.addModule(path, buildId))});
}

void Tables::readFile(Cells& cells) {
    takeOwnNumber(cells, files_);
    files_.push_back(cells.text());
}

void Tables::readFunction(Cells& cells) {
    const Module& module = modules_[cells.below(modules_.size())];
    const std::string name = cells.text();
    const std::string& file = files_[cells.below(files_.size())];
    const Position position{static_cast<std::uint32_t>(cells.below(kLines)),
                            static_cast<std::uint32_t>(cells.below(kLines))};
    const FunctionId function = functions_.emplace_back(profile_->functions.intern(module.key, name, file, position));
    profile_->functions.mark(function, static_cast<Trait>(cells.bits(kTraitLetters)));
    functionOfRoutine_.try_emplace(FunctionTable::keyOf(module.name, name), function);
}

void Tables::readDetail(Cells& cells) {
    FunctionDetails& details = profile_->details[takeFunction(cells)];
    const bool isHits = cells.raw() == "Hits";
    std::string label = cells.text();
    if (isHits)
        details.buckets.emplace_back(std::move(label), cells.number());
    else
        details.facts.emplace_back(std::move(label), cells.text());
}

void Tables::readSite(Cells& cells) {
    Site site{.function = takeFunction(cells)};
    const std::string& file = files_[cells.below(files_.size())];
    site.file = file.empty() ? 0 : profile_->sites.internFile(file);
    site.line = cells.below(kLines);
    if (const std::string_view digits = cells.raw(); !digits.empty()) {
        const std::optional address = parseInteger<std::uint64_t>(digits, 16);
        site.address = cells.check(address.has_value()) ? *address : 0;
    }
    site.isInlined = cells.below(2) == 1;
    sites_.push_back(profile_->sites.intern(site));
}

void Tables::readLabels(Cells& cells) {
    takeOwnNumber(cells, labels_);
    Labels labels;
    while (!cells.atEnd()) {
        std::string key = cells.text();
        labels.emplace_back(std::move(key), cells.text());
    }
    labels_.push_back(profile_->labels.intern(std::move(labels)));
}

FunctionId Tables::takeFunction(Cells& cells) {
    const FunctionId function = functions_[cells.below(functions_.size())];
    return cells.check(function != kNoFunction) ? function : profile_->functions.intern({}, kUnknownName);
}

FunctionId Tables::listedFunctionOf(const Row& row) {
    if (const auto known = functionOfRoutine_.find(row.key);
        known != functionOfRoutine_.end() && !contains(row.name, "#"))
        return known->second;
    std::string_view name = row.name, last = takeLastWord(name);
    if (const std::size_t number = skipPrefix(last, "#") ? parseInteger<std::size_t>(last).value_or(0) : 0;
        number > 0 && number < functions_.size())
        return functions_[number];
    const auto [entry, isNew] = functionOfRoutine_.try_emplace(row.key, kNoFunction);
    if (isNew) {
        const auto module = moduleOfName_.find(row.module);
        entry.value() = profile_->functions.intern(
            module == moduleOfName_.end() ? row.module : std::string_view(modules_[module->second].key), row.name);
    }
    return entry->second;
}

} // namespace capview::cap
