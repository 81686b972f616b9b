#pragma once

#include "model/formats/v8/v8_profile.h"
#include "model/io/json_place.h"

namespace capview {

/// What V8 says of a function, in profiles of every kind.
struct V8CallFrame {
    std::string name, url;
    std::int64_t script = 0, line = -1, column = -1;

    /// `kProgramFunction` for V8's own root.
    FunctionId intern(FunctionTable& functions) const;
};

/// Reads a node's function into what `frame` returns. The oldest layout has it in the node itself.
void attachCallFrame(JsonPlace& node, auto frame) {
    for (JsonPlace* place : {&node["callFrame"], &node}) {
        (*place)["functionName"].onValue = [frame](const JsonValue& value) { value.copyTo(frame().name); };
        (*place)["url"].onValue = [frame](const JsonValue& value) { value.copyTo(frame().url); };
        (*place)["scriptId"].onValue = [frame](const JsonValue& value) { frame().script = value.integer(); };
        (*place)["lineNumber"].onValue = [frame](const JsonValue& value) { frame().line = value.integer(); };
        (*place)["columnNumber"].onValue = [frame](const JsonValue& value) { frame().column = value.integer(); };
    }
}

/// Fills a `V8Profile` from places in a JSON document.
class V8Parser {
public:
    explicit V8Parser(FunctionTable& functions);

    /// The object at this place is a profile, or a piece of one.
    void attach(JsonPlace& place);
    /// A trace keeps a piece's times and lines beside the piece.
    void attachTimes(JsonPlace& place);
    /// What has been read so far.
    V8Profile& profile() { return profile_; }
    /// Keeps the nodes that a cut-off file left open.
    void closeNodes();

private:
    struct OpenNode {
        V8Profile::Node node;
        V8CallFrame frame;
        std::vector<std::int64_t> children;
        std::vector<V8Profile::Ticks> ticks;
    };

    void attachNode(JsonPlace& node);
    void closeNode();

    FunctionTable& functions_;
    V8Profile profile_;
    JsonPlace nestedNode_;
    std::vector<OpenNode> open_;
    V8Profile::Ticks ticks_;
};

} // namespace capview
