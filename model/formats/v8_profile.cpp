#include "model/formats/v8_profile.h"

#include <algorithm>

namespace capview {
namespace {

/// Finds the tree's node for a frame's id, adding its callers first.
class NodeFinder {
public:
    NodeFinder(const V8Profile& v8, TreeBuilder& tree, Profile& profile) : tree_(tree), profile_(profile) {
        frames_.reserve(v8.nodes.size());
        for (const V8Profile::Node& node : v8.nodes)
            frames_[node.id] = {node.parent, node.function};
        for (const auto& [child, parent] : v8.parentOfChild)
            if (const auto found = frames_.find(child); found != frames_.end())
                found.value().parent = parent;
    }

    void add(std::int64_t id, std::size_t metric, Cost cost) {
        NodeId node = find(id);
        if (node == kRoot)
            node = tree_.child(kRoot, profile_.functions.intern({}, kNoStackName));
        tree_.addSelf(node, metric, cost);
    }

    void reportFlaws() const {
        profile_.notices.addCountedDamage(lost_,
                                          "stack frames that are missing, or their own callers, are shown as ???");
    }

private:
    struct Frame {
        std::int64_t parent;
        FunctionId function;
        NodeId node = kNoNode;
        bool isVisited = false;
    };

    NodeId find(std::int64_t id) {
        NodeId node = kNoNode;
        while (node == kNoNode) {
            const auto found = frames_.find(id);
            if (found == frames_.end() || (found->second.isVisited && found->second.node == kNoNode)) {
                ++lost_;
                node = tree_.child(kRoot, profile_.functions.intern({}, kUnknownName));
            } else if (found->second.isVisited) {
                node = found->second.node;
            } else {
                found.value().isVisited = true;
                unplaced_.push_back(&found.value());
                id = found->second.parent;
                node = id == kUnknown ? kRoot : kNoNode;
            }
        }
        for (; !unplaced_.empty(); unplaced_.pop_back()) {
            Frame& frame = *unplaced_.back();
            frame.node = node = frame.function == kProgramFunction ? node : tree_.child(node, frame.function);
        }
        return node;
    }

    TreeBuilder& tree_;
    Profile& profile_;
    IdMap<std::int64_t, Frame> frames_;
    std::vector<Frame*> unplaced_;
    Count lost_ = 0;
};

template <typename Value>
void moveOver(std::vector<Value>& from, std::vector<Value>& to) {
    to.insert(to.end(), from.begin(), from.end());
    from.clear();
}

} // namespace

void V8Profile::append(V8Profile& piece) {
    // A piece with too few or too many gaps must not shift those of all later pieces.
    piece.gaps.resize(piece.samples.size());
    moveOver(piece.nodes, nodes);
    moveOver(piece.parentOfChild, parentOfChild);
    moveOver(piece.samples, samples);
    moveOver(piece.gaps, gaps);
}

void V8Profile::addTimesTo(TreeBuilder& tree, std::size_t metric, Profile& profile) const {
    profile.notices.addCountedDamage(std::ssize(samples) - std::ssize(gaps), "samples without a time are left out");
    struct Sample {
        Cost time;
        std::int64_t id;
    };
    std::vector<Sample> timed;
    Cost time = 0;
    for (std::size_t index = 0; index < std::min(samples.size(), gaps.size()); ++index) {
        addTo(time, gaps[index]);
        timed.push_back({time, samples[index]});
    }
    // A negative gap means that the samples were written out of order.
    std::ranges::stable_sort(timed, {}, &Sample::time);
    NodeFinder finder(*this, tree, profile);
    for (std::size_t index = 0; index < timed.size(); ++index)
        finder.add(timed[index].id, metric,
                   difference(timed[std::min(index + 1, timed.size() - 1)].time, timed[index].time));
    finder.reportFlaws();
}

void V8Profile::addCountsTo(TreeBuilder& tree, std::size_t metric, Profile& profile) const {
    NodeFinder finder(*this, tree, profile);
    for (const std::int64_t id : samples)
        finder.add(id, metric, 1);
    for (const Node& node : nodes)
        if (samples.empty() && node.hits > 0)
            finder.add(node.id, metric, node.hits);
    finder.reportFlaws();
}

V8Parser::V8Parser(FunctionTable& functions) : functions_(functions) {
    node_.onBegin = [this] { open_.assign(1, {}); };
    nestedNode_.onBegin = [this] { open_.emplace_back(); };
    for (JsonPlace* place : {&node_, &nestedNode_}) {
        JsonPlace& node = *place;
        node.onEnd = [this] { closeNode(); };
        node["id"].onValue = [this](const JsonValue& value) { open_.back().node.id = value.integer(); };
        node["parent"].onValue = [this](const JsonValue& value) { open_.back().node.parent = value.integer(); };
        node["hitCount"].onValue = [this](const JsonValue& value) { open_.back().node.hits = value.integer(); };
        node["children"].link(kItems, nestedNode_);
        attachFrame(node["callFrame"]);
        attachFrame(node);
    }
    nestedNode_.onValue = [this](const JsonValue& value) {
        if (!open_.empty())
            open_.back().children.push_back(value.integer());
    };
}

void V8Parser::attachFrame(JsonPlace& frame) {
    frame["functionName"].onValue = [this](const JsonValue& value) { value.copyTo(open_.back().name); };
    frame["url"].onValue = [this](const JsonValue& value) { value.copyTo(open_.back().url); };
    frame["lineNumber"].onValue = [this](const JsonValue& value) { open_.back().line = value.integer(); };
    frame["columnNumber"].onValue = [this](const JsonValue& value) { open_.back().column = value.integer(); };
}

void V8Parser::attach(JsonPlace& place) {
    place["nodes"].link(kItems, node_);
    place["nodes"].afterFlaw = JsonPlace::AfterFlaw::Resume;
    place.link("head", node_);
    place["samples"][kItems].onValue = [this](const JsonValue& value) { profile_.samples.push_back(value.integer()); };
    place["timeDeltas"][kItems].onValue = [this](const JsonValue& value) {
        profile_.gaps.push_back(value.number().value_or(Decimal()).scaled(3));
    };
}

void V8Parser::closeNode() {
    OpenNode& last = open_.back();
    if (last.name.empty()) {
        // Only its place tells one nameless function from another.
        last.name = "(anonymous)";
        for (const std::int64_t place : {last.line, last.column})
            if (place >= 0 && !last.url.empty())
                last.name += ":" + std::to_string(static_cast<std::uint64_t>(place) + 1);
    }
    const std::string_view script = std::string_view(last.url).substr(0, last.url.find('?'));
    last.node.function =
        last.name == "(root)" ? kProgramFunction : functions_.intern(lastPathPart(script), last.name, last.url);
    // The oldest layout nests its nodes, and may leave their ids out.
    const std::int64_t id = last.node.id = last.node.id == kUnknown ? -1 - std::ssize(profile_.nodes) : last.node.id;
    for (const std::int64_t child : last.children)
        profile_.parentOfChild.emplace_back(child, id);
    profile_.nodes.push_back(last.node);
    open_.pop_back();
    if (!open_.empty())
        open_.back().children.push_back(id);
}

void V8Parser::closeNodes() {
    while (!open_.empty())
        closeNode();
}

} // namespace capview
