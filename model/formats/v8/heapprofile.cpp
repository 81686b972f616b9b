// V8's .heapprofile: a tree of the calls that allocated the sampled objects.

#include "model/formats/format.h"
#include "model/formats/memory_metrics.h"
#include "model/formats/v8/v8_parser.h"
#include "model/io/json_reader.h"

namespace capview {
namespace {

class Reader {
public:
    explicit Reader(Profile& profile) : profile_(profile) {}

    void read(Input& input) {
        JsonPlace root;
        attachNode(root["head"]);
        root["samples"][kItems]["nodeId"].onValue = [this](const JsonValue& value) { ++samples_[value.integer()]; };
        root.link("profile", root); // The debugging protocol's reply, saved as it came.
        readJson(input, root, profile_.notices);
        while (!open_.empty())
            closeNode();
        build();
    }

private:
    static constexpr std::size_t kNoParent = ~std::size_t{0};

    struct Node {
        std::size_t parent;
        std::int64_t id = kUnknown;
        Cost bytes = 0;
        FunctionId function = kNoFunction;
    };
    struct Open {
        std::size_t node;
        V8CallFrame frame;
    };

    void attachNode(JsonPlace& node) {
        node.onBegin = [this] {
            nodes_.push_back({open_.empty() ? kNoParent : open_.back().node});
            open_.push_back({nodes_.size() - 1});
        };
        node.onEnd = [this] { closeNode(); };
        node["id"].onValue = [this](const JsonValue& value) { nodes_[open_.back().node].id = value.integer(); };
        node["selfSize"].onValue = [this](const JsonValue& value) {
            const Cost bytes = value.number().value_or(Decimal{-1}).scaled(0);
            badSizes_ += bytes < 0;
            nodes_[open_.back().node].bytes = std::max<Cost>(bytes, 0);
        };
        node["children"].link(kItems, node);
        attachCallFrame(node, [this]() -> V8CallFrame& { return open_.back().frame; });
    }

    void closeNode() {
        V8CallFrame& frame = open_.back().frame;
        // Node.js may give no address for the user's scripts either, so only the number tells the engine's own code.
        if (frame.url.empty() && frame.script == 0)
            frame.url = "<built-in>";
        nodes_[open_.back().node].function = frame.intern(profile_.functions);
        open_.pop_back();
    }

    void build() {
        Metric bytes =
            bytesMetric("heap", Metric::Memory::InUse, "Bytes still in use at the end, estimated from samples");
        bytes.method = Metric::Method::Sampled;
        if (!samples_.empty())
            bytes.sampleCounts = 1;
        profile_.addMetric(std::move(bytes));
        if (!samples_.empty())
            profile_.addMetric({.name = "samples", .unit = "samples", .memory = Metric::Memory::InUse});

        TreeBuilder tree({profile_.metrics.size()});
        std::vector<NodeId> places;
        places.reserve(nodes_.size());
        for (const Node& node : nodes_) {
            const NodeId caller = node.parent == kNoParent ? kRoot : places[node.parent];
            NodeId place =
                places.emplace_back(node.function == kProgramFunction ? caller : tree.child(caller, node.function));
            if (place == kRoot && node.bytes > 0)
                place = tree.child(kRoot, profile_.functions.intern({}, kNoStackName));
            tree.addSelf(place, 0, node.bytes);
            if (const auto found = samples_.find(node.id); found != samples_.end())
                tree.addSelf(place, 1, found->second);
        }
        profile_.addSection({}, {}).tree = tree.finish();
        profile_.notices.addCountedDamage(badSizes_, "sizes that make no sense are left out");
    }

    Profile& profile_;
    std::vector<Node> nodes_; ///< Callers first.
    std::vector<Open> open_;
    IdMap<std::int64_t, Count> samples_; ///< By a node's id.
    Count badSizes_ = 0;
};

bool recognises(std::string_view head) {
    // Where keys are sorted, the root's own size comes after all its callees.
    return hasJsonPath(head, {"head/selfSize", "head/children/[]/selfSize", "profile/head/callFrame"}) ||
           (hasJsonPath(head, {"head/callFrame"}) && contains(head, "\"selfSize\""));
}

} // namespace

extern const Format kHeapProfileFormat{"heapprofile", "V8 heap profiles", recognises,
                                       [](const Reading& reading) { Reader(reading.profile).read(reading.input); }};

} // namespace capview
