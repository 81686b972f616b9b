#pragma once

#include "app/recorder/shared/snapshot.h"
#include "app/recorder/shared/text.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <tuple>
#include <unordered_map>

namespace capview::recorder {

/// Gives each function its place in `Snapshot::routines`.
class Routines {
public:
    Routines(const Segment& segment, SymbolCache& symbols, Snapshot& snapshot)
        : segment_(segment), symbols_(symbols), snapshot_(snapshot) {}

    std::uint32_t of(const Node& node) {
        const std::uint64_t key = node.key & ~kRetiredKey;
        const auto [known, isNew] = byKey_[node.module].try_emplace(key);
        if (isNew) {
            Snapshot::Routine routine = key & kImportKey ? imported(key) : compiled(key, node.module);
            const auto [named, isNewName] = byName_.try_emplace(
                {routine.module, routine.function.name, routine.function.file, routine.function.namesake},
                snapshot_.routines.size());
            if (isNewName)
                snapshot_.routines.push_back(std::move(routine));
            known->second = named->second;
        }
        return known->second;
    }

    /// For the time that a thread spends outside all counted calls.
    std::uint32_t otherCode() { return synthetic(otherCode_, "(other code)"); }
    std::uint32_t otherPaths() { return synthetic(otherPaths_, "(other call paths)"); }

private:
    std::uint32_t synthetic(std::optional<std::uint32_t>& place, const char* name) {
        if (!place) {
            place = snapshot_.routines.size();
            snapshot_.routines.push_back({moduleOf(0).place, {name, {}}, true});
            snapshot_.modules[moduleOf(0).place].isSeenInto = true;
        }
        return *place;
    }

    struct Module {
        std::uint32_t place;
        std::shared_ptr<const Symbols> symbols;
    };

    /// A file that was loaded at several addresses is one module.
    const Module& moduleOf(std::uint32_t index) {
        const bool isKnown = index < segment_->usedModules().size();
        const ModuleRecord& record = isKnown ? segment_->modules[index] : none_;
        const std::string path(segment_.textAt(record.path));
        const auto [module, isNew] = modules_.try_emplace({path, record.version});
        if (isNew) {
            module->second = {static_cast<std::uint32_t>(snapshot_.modules.size()), symbols_.of(path, record.version)};
            snapshot_.modules.push_back({moduleLabel(segment_.textAt(record.name)),
                                         std::string(segment_.textAt(record.openedPath)),
                                         module->second.symbols->buildId()});
        }
        return module->second;
    }

    Snapshot::Routine imported(std::uint64_t key) {
        const std::string_view label = segment_.textAt(static_cast<TextOffset>(key));
        std::uint32_t module = kNoModule;
        std::from_chars(label.begin(), label.end(), module);
        return {moduleOf(module).place, {std::string(label.substr(label.find(':') + 1)), {}}};
    }

    Snapshot::Routine compiled(std::uint64_t address, std::uint32_t index) {
        const Module& module = moduleOf(index);
        snapshot_.modules[module.place].isSeenInto = true;
        if (index >= segment_->usedModules().size())
            return {module.place, {hexadecimal(address), {}}};
        if (!module.symbols->wasRead()) {
            const std::string notice =
                snapshot_.modules[module.place].label + " was changed or removed, so its functions show as addresses.";
            if (std::ranges::find(snapshot_.notices, notice) == snapshot_.notices.end())
                snapshot_.notices.push_back(notice);
        }
        Symbols::Function function = module.symbols->at(address - segment_->modules[index].bias);
        if (function.name.starts_with("0x"))
            function.name.insert(0, snapshot_.modules[module.place].label + '+');
        return {module.place, function};
    }

    const Segment& segment_;
    SymbolCache& symbols_;
    Snapshot& snapshot_;
    ModuleRecord none_{};
    std::optional<std::uint32_t> otherCode_;
    std::optional<std::uint32_t> otherPaths_;
    std::unordered_map<std::uint32_t, std::unordered_map<std::uint64_t, std::uint32_t>> byKey_;
    std::map<std::tuple<std::uint32_t, std::string, std::string, unsigned>, std::uint32_t> byName_;
    std::map<std::pair<std::string, std::uint64_t>, Module> modules_;
};

} // namespace capview::recorder
