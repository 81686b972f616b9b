#include "app/recorder/shared/snapshot.h"

#include "app/recorder/shared/files.h"
#include "app/recorder/shared/symbols.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace capview::recorder {
namespace {

using Row = Snapshot::Row;

/// Gives each function its place in `Snapshot::routines`.
class Routines {
public:
    Routines(const Recording& recording, Snapshot& snapshot) : recording_(recording), snapshot_(snapshot) {}

    std::uint32_t of(const Node& node) {
        const std::uint64_t key = node.key & ~kRetiredKey;
        const auto [known, isNew] = byKey_[node.module].try_emplace(key);
        if (isNew) {
            const auto [named, isNewName] = byName_.try_emplace(describe(key, node.module), snapshot_.routines.size());
            if (isNewName)
                snapshot_.routines.push_back(named->first);
            known->second = named->second;
        }
        return known->second;
    }

private:
    std::string describe(std::uint64_t key, std::uint32_t moduleIndex) {
        if (key & kImportKey)
            return std::string(recording_.textAt(static_cast<TextOffset>(key)));
        if (moduleIndex >= recording_.usedModules().size())
            return "???:" + hexadecimal(key);
        const ModuleRecord& module = recording_.modules[moduleIndex];
        const std::string path(recording_.textAt(module.path));
        const auto [symbols, isNew] = symbols_.try_emplace({path, module.version}, path, module.version);
        const std::string label = moduleLabel(recording_.textAt(module.name));
        if (isNew && !symbols->second.wasRead())
            snapshot_.notices.push_back(label + " was changed or removed, so its functions show as addresses.");
        return label + ':' + symbols->second.nameAt(key - module.bias);
    }

    const Recording& recording_;
    Snapshot& snapshot_;
    std::unordered_map<std::uint32_t, std::unordered_map<std::uint64_t, std::uint32_t>> byKey_;
    std::unordered_map<std::string, std::uint32_t> byName_;
    std::map<std::pair<std::string, std::uint64_t>, Symbols> symbols_;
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
    explicit Reader(const Segment& segment)
        : recording_(*segment), nodes_(segment.usedNodes()), places_(nodes_.size()), routines_(recording_, snapshot_) {
        snapshot_.state = recording_.state();
        end_ = snapshot_.state.running() ? readClock(recording_.program.clock) : Ticks{recording_.stoppedAt};
    }

    Snapshot read() && {
        for (std::uint32_t thread = 0; thread < recording_.usedThreads(); ++thread)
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
        const ThreadRecord& thread = recording_.threads[index];
        const NodeIndex root = thread.root;
        if (root == kLostNode || root >= nodes_.size())
            return;
        places_[root] = {newRow({}), index};
        snapshot_.threads.push_back({index + 1, thread.id, nameOf(thread), places_[root].row});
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
        const ThreadRecord& thread = recording_.threads[parent.thread];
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

    /// The probes' cost is a mean, so taking it off can leave a tiny function below zero or below its callees.
    void sumUp() {
        for (std::uint32_t index = snapshot_.rows.size() - 1; index != Snapshot::kNone; --index) {
            Row& row = snapshot_.rows[index];
            row.total = std::max(row.total, row.inCallees);
            row.first = row.calls == 1 ? row.total : std::clamp<Ticks>(row.first, 0, row.total);
            if (row.calls > 1) {
                const Ticks laterMean = (row.total - row.first) / static_cast<Ticks>(row.calls - 1);
                row.shortest = std::clamp<Ticks>(row.shortest, 0, laterMean);
                row.longest = std::clamp(row.longest, laterMean, row.total);
            }
            Row& parent = snapshot_.rows[row.parent];
            parent.inCallees += row.total;
            row.nextSibling = std::exchange(parent.firstChild, index);
        }
    }

    const Recording& recording_;
    std::span<const Node> nodes_;
    std::vector<Place> places_;
    Snapshot snapshot_;
    Routines routines_;
    std::unordered_map<std::uint64_t, std::uint32_t> children_;
    Ticks end_;
};

} // namespace

Snapshot takeSnapshot(const Segment& segment) {
    return Reader(segment).read();
}

void refreshThreadNames(Recording& recording) {
    const std::string tasks = "/proc/" + std::to_string(recording.process) + "/task/";
    for (ThreadRecord& thread : std::span(recording.threads).first(recording.usedThreads())) {
        if (thread.ended)
            continue;
        if (const auto name = readFile(tasks + std::to_string(thread.id) + "/comm"))
            thread.setName(name->substr(0, name->rfind('\n')));
    }
}

std::string moduleLabel(std::string_view fileName) {
    std::string label(fileName);
    std::ranges::replace_if(
        label, [](unsigned char letter) { return letter <= ' ' || letter == ':' || letter == '*'; }, '_');
    return label.empty() ? "???" : label;
}

} // namespace capview::recorder
