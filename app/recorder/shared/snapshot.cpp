#include "app/recorder/shared/snapshot.h"

#include "app/recorder/shared/files.h"
#include "app/recorder/shared/symbols.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <tuple>
#include <unordered_map>

namespace capview::recorder {
namespace {

using Row = Snapshot::Row;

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

private:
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
        if (index >= segment_->usedModules().size())
            return {module.place, {hexadecimal(address), {}}};
        if (!module.symbols->wasRead()) {
            const std::string notice =
                snapshot_.modules[module.place].label + " was changed or removed, so its functions show as addresses.";
            if (std::ranges::find(snapshot_.notices, notice) == snapshot_.notices.end())
                snapshot_.notices.push_back(notice);
        }
        return {module.place, module.symbols->at(address - segment_->modules[index].bias)};
    }

    const Segment& segment_;
    SymbolCache& symbols_;
    Snapshot& snapshot_;
    ModuleRecord none_{};
    std::unordered_map<std::uint32_t, std::unordered_map<std::uint64_t, std::uint32_t>> byKey_;
    std::map<std::tuple<std::uint32_t, std::string, std::string, unsigned>, std::uint32_t> byName_;
    std::map<std::pair<std::string, std::uint64_t>, Module> modules_;
};

void addLaterCall(Row& row, Ticks time) {
    row.shortest = std::min(row.shortest, time);
    row.longest = std::max(row.longest, time);
}

Row readNode(const Node& node, Ticks threadNow) {
    Row row{.calls = node.calls,
            .total = node.total,
            .first = node.first,
            .shortest = node.shortest,
            .longest = node.longest};
    if (const Ticks started = node.started) {
        const Ticks time = threadNow - started;
        row.unfinished = true;
        row.total += time;
        if (row.calls == 1)
            row.first = time;
        else
            addLaterCall(row, time);
    }
    return row;
}

void join(Row& row, const Row& other) {
    if (other.calls == 0)
        return;
    if (row.calls == 0)
        row.first = other.first;
    else
        addLaterCall(row, other.first);
    row.calls += other.calls;
    row.total += other.total;
    row.shortest = std::min(row.shortest, other.shortest);
    row.longest = std::max(row.longest, other.longest);
    row.unfinished |= other.unfinished;
}

std::string nameOf(const ThreadRecord& thread) {
    const std::string name(thread.name.begin(), thread.name.end());
    return name.substr(0, name.find('\0'));
}

class Reader {
public:
    Reader(const Segment& segment, SymbolCache& symbols)
        : recording_(*segment), threads_(segment.threads()), nodes_(segment.usedNodes()), places_(nodes_.size()),
          routines_(segment, symbols, snapshot_) {
        snapshot_.state = recording_.state();
        end_ = snapshot_.state.running() ? readClock(recording_.program.clock) : Ticks{recording_.stoppedAt};
    }

    Snapshot read() && {
        for (std::uint32_t thread = 0; thread < threads_.size(); ++thread)
            addThread(thread);
        for (NodeIndex index = kLostNode + 1; index < nodes_.size(); ++index)
            addNode(index);
        sumUp();
        std::erase_if(snapshot_.threads, [&](const auto& thread) { return !snapshot_.rows[thread.root].firstChild; });
        return std::move(snapshot_);
    }

private:
    struct Place {
        std::uint32_t row = Snapshot::kNone;
        std::uint32_t thread = 0;
        bool onCurrentPath = false;
    };

    void addThread(std::uint32_t index) {
        const ThreadRecord& thread = *threads_[index];
        const NodeIndex root = thread.root;
        if (root == kLostNode || root >= nodes_.size())
            return;
        places_[root] = {newRow({}), index};
        snapshot_.threads.push_back({index + 1, thread.id, nameOf(thread), places_[root].row, thread.successors});
        for (NodeIndex node = thread.current; node < nodes_.size() && !places_[node].onCurrentPath;
             node = nodes_[node].parent)
            places_[node].onCurrentPath = true;
    }

    void addNode(NodeIndex index) {
        const Node& node = nodes_[index];
        const NodeIndex parentIndex = node.parent;
        if (parentIndex >= index || places_[parentIndex].row == Snapshot::kNone)
            return;
        const Place& parent = places_[parentIndex];
        const ThreadRecord& thread = *threads_[parent.thread];
        Row figures;
        if (thread.restarts == snapshot_.state.restarts()) {
            figures = readNode(node, end_ - thread.overhead);
        } else if (places_[index].onCurrentPath) {
            // The thread has made no call since the restart, so it has spent all the time in this one.
            const Ticks time = end_ - recording_.restartedAt;
            figures = {.calls = 1, .total = time, .first = time, .unfinished = true};
        }
        if (figures.calls == 0)
            return;
        const std::uint32_t routine = routines_.of(node);
        const auto [row, isNew] = children_.try_emplace(std::uint64_t{parent.row} << 32 | routine);
        if (isNew) {
            row->second = newRow({.routine = routine, .parent = parent.row});
            ++snapshot_.paths;
        }
        join(snapshot_.rows[row->second], figures);
        places_[index] = {row->second, parent.thread};
    }

    std::uint32_t newRow(const Row& row) {
        snapshot_.rows.push_back(row);
        return snapshot_.rows.size() - 1;
    }

    /// The probes' cost is a mean, so taking it off can leave a total below what the calls and their callees must have
    /// taken.
    void makePossible(Row& row) const {
        const Ticks least = leastCallTime(recording_.program.clock);
        const auto later = static_cast<Ticks>(row.calls - 1);
        row.first = std::max(row.first, least);
        row.total = std::max(row.total, row.inCallees + least * (later + 1));
        if (later == 0) {
            row.first = row.total = std::max(row.total, row.first);
            return;
        }
        row.shortest = row.shortest == kNoShortest ? least : std::max(row.shortest, least);
        // The lengths are kept from zero one by one, and the total only here.
        const Ticks laterSum = std::max(row.total - row.first, row.shortest * later);
        row.total = row.first + laterSum;
        row.longest = std::clamp(row.longest, (laterSum + later - 1) / later, laterSum - row.shortest * (later - 1));
        if (later == 1)
            row.shortest = row.longest;
    }

    void sumUp() {
        for (std::uint32_t index = snapshot_.rows.size() - 1; index != Snapshot::kNone; --index) {
            Row& row = snapshot_.rows[index];
            if (row.calls > 0)
                makePossible(row);
            Row& parent = snapshot_.rows[row.parent];
            parent.inCallees += row.total;
            row.nextSibling = std::exchange(parent.firstChild, index);
        }
    }

    const Recording& recording_;
    std::vector<ThreadRecord*> threads_;
    std::span<const Node> nodes_;
    std::vector<Place> places_;
    Snapshot snapshot_;
    Routines routines_;
    std::unordered_map<std::uint64_t, std::uint32_t> children_;
    Ticks end_;
};

} // namespace

Snapshot takeSnapshot(const Segment& segment, SymbolCache& symbols) {
    return Reader(segment, symbols).read();
}

void refreshThreadNames(const Segment& segment, const std::string& process) {
    const std::string tasks = "/proc/" + process + "/task/";
    for (ThreadRecord* thread : segment.threads()) {
        if (const auto name = thread->ended ? std::nullopt : readFile(tasks + std::to_string(thread->id) + "/comm"))
            thread->setName(name->substr(0, name->rfind('\n')));
    }
}

std::string moduleLabel(std::string_view fileName) {
    std::string label(fileName);
    std::ranges::replace_if(
        label, [](unsigned char letter) { return letter <= ' ' || letter == ':' || letter == '*'; }, '_');
    return label.empty() ? "???" : label;
}

} // namespace capview::recorder
